"""SMMRY's published recipe: group word forms, count them, and sum each sentence's counts."""

from hlstudy.highlighters.corpus import Corpus
from hlstudy.stats.arrays import Floats


def score(corpus: Corpus) -> Floats:
    scores: Floats = corpus.counts @ corpus.counts.sum(axis=0)
    return scores
