"""A stand-in for Recollect: take the sentence that gains most with its neighbours, discount them, repeat."""

import numpy as np
from scipy import sparse

from hlstudy.highlighters.corpus import Corpus, unit_rows
from hlstudy.stats.arrays import Floats, Ints, ranges, total


def score(corpus: Corpus) -> Floats:
    """Each pick's gain when it was picked, and for the other sentences the gain that is left after the budget.

    A sentence's reward starts as the sum of log(1 + count in the document) over its terms. Its gain is the sum of
    every sentence's reward times their cosine. A pick multiplies each reward by 1 - the cosine with that pick.
    All documents take their next pick at once.
    """
    vectors = unit_rows(corpus.counts)
    across = vectors.T.tocsr()
    reward = (corpus.counts > 0) @ np.log1p(corpus.counts.sum(axis=0))
    picked = np.full(len(reward), np.nan)
    for round_ in range(corpus.budget.max()):
        gain = np.where(np.isnan(picked), vectors @ (across @ reward), -1)
        tops = np.flatnonzero(gain == np.maximum.reduceat(gain, corpus.starts)[corpus.document])
        best = tops[np.searchsorted(tops, corpus.starts)][corpus.budget > round_]
        picked[best] = gain[best]
        reward *= np.maximum(1 - _cosines_with(best, vectors, across), 0)
    left = (1 - 1e-9) * (vectors @ (across @ reward))  # just short of a tie with the last pick
    return np.where(np.isnan(picked), left, picked)


def _cosines_with(picks: Ints, vectors: sparse.csr_array, across: sparse.csr_array) -> Floats:
    """Each sentence's cosine with the pick of its document: ``(vectors[picks] @ across).sum(axis=0)``.

    It is needed once for each pick, and setting up that product takes several times as long as its sums do.
    """
    of_picks = _entries(vectors, picks)[0]
    sharing, counts = _entries(across, vectors.indices[of_picks])
    products = across.data[sharing] * np.repeat(vectors.data[of_picks], counts)
    return total(across.indices[sharing], products, vectors.shape[0])


def _entries(matrix: sparse.csr_array, rows: Ints) -> tuple[Ints, Ints]:
    """Where the entries of these rows are stored, and how many each has."""
    counts = matrix.indptr[rows + 1] - matrix.indptr[rows]
    return ranges(matrix.indptr[rows], counts), counts
