"""The opening sentences."""

from hlstudy.highlighters.corpus import Corpus
from hlstudy.stats.arrays import Floats


def score(corpus: Corpus) -> Floats:
    return 1 / (1.0 + corpus.position)
