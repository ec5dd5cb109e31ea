"""LexRank (Erkan and Radev, 2004), with sumy's weights, threshold and stopping rule."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hlstudy.highlighters.corpus import Corpus, unit_rows
from hlstudy.stats.arrays import Floats, total

_THRESHOLD = 0.1
_SETTLED = 0.1
_PAIRS_AT_ONCE = 10_000_000
_PAIRS_KEPT = 50_000_000
"""Beyond this many pairs of sentences, the links are found again at each step, so that memory stays bounded."""


def score(corpus: Corpus) -> Floats:
    """The power method on the graph that links sentences whose tf-idf cosine is above the threshold."""
    counts = corpus.counts
    size = np.repeat(corpus.lengths[corpus.document], np.diff(counts.indptr))
    idf = np.log(size / (1 + total(counts.indices)[counts.indices]))
    vectors = unit_rows(sparse.csr_array((counts.data * idf, counts.indices, counts.indptr), shape=counts.shape))
    rows_at_once = max(_PAIRS_AT_ONCE // int(corpus.lengths.max()), 1)
    kept = list(_links(vectors, rows_at_once)) if (corpus.lengths**2).sum() <= _PAIRS_KEPT else None

    def sum_over_neighbours(values: Floats) -> Floats:
        return np.concatenate([block @ values for block in kept or _links(vectors, rows_at_once)])

    scores = 1 / corpus.lengths[corpus.document]
    degree = np.maximum(sum_over_neighbours(np.ones(len(scores))), 1)
    moving = np.ones(len(scores), dtype=bool)
    while moving.any():
        flowed = sum_over_neighbours(scores / degree)
        flowed /= np.maximum(np.sqrt(corpus.by_document(flowed**2)), 1e-300)
        change = np.sqrt(corpus.by_document((flowed - scores) ** 2))
        scores = np.where(moving, flowed, scores)
        moving &= change > _SETTLED
    return scores


def _links(vectors: sparse.csr_array, rows_at_once: int) -> Iterator[sparse.csr_array]:
    """The graph's adjacency matrix, some rows at a time."""
    across = vectors.T.tocsr()
    for first in range(0, vectors.shape[0], rows_at_once):
        block = vectors[first : first + rows_at_once] @ across
        block.data = block.data > _THRESHOLD
        block.eliminate_zeros()
        yield block
