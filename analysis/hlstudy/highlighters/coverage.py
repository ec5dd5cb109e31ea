"""A stand-in for Recollect: take the sentence that gains most with its neighbours, discount them, repeat."""

import numpy as np

from hlstudy.highlighters.corpus import Corpus, unit_rows
from hlstudy.stats.arrays import Floats


def score(corpus: Corpus) -> Floats:
    """Each pick's gain when it was picked, and for the other sentences the gain that is left after the budget."""
    vectors = unit_rows(corpus.counts)
    across = vectors.T.tocsr()
    reward = (corpus.counts > 0) @ np.log1p(corpus.counts.sum(axis=0))
    picked = np.full(len(reward), np.nan)
    for round_ in range(corpus.budget.max()):
        gain = np.where(np.isnan(picked), vectors @ (across @ reward), -1)
        tops = np.flatnonzero(gain == np.maximum.reduceat(gain, corpus.starts)[corpus.document])
        best = tops[np.searchsorted(tops, corpus.starts)][corpus.budget > round_]
        picked[best] = gain[best]
        chosen = np.zeros(len(reward))
        chosen[best] = 1
        reward = reward * np.maximum(1 - vectors @ (across @ chosen), 0)
    return np.where(np.isnan(picked), (1 - 1e-9) * (vectors @ (across @ reward)), picked)
