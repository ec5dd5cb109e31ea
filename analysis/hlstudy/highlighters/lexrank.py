"""LexRank (Erkan and Radev, 2004), with sumy's weights, threshold and stopping rule."""

import numpy as np
from scipy import sparse

from hlstudy.highlighters.corpus import Corpus, unit_rows
from hlstudy.stats.arrays import Floats, total

_THRESHOLD = 0.1
_SETTLED = 0.1
_ROWS_AT_ONCE = 2_000


def score(corpus: Corpus) -> Floats:
    counts = corpus.counts
    size = np.repeat(corpus.lengths[corpus.document], np.diff(counts.indptr))
    idf = np.log(size / (1 + total(counts.indices)[counts.indices]))
    vectors = unit_rows(sparse.csr_array((counts.data * idf, counts.indices, counts.indptr), shape=counts.shape))
    across = vectors.T.tocsr()
    blocks = []
    for first in range(0, vectors.shape[0], _ROWS_AT_ONCE):
        block = vectors[first : first + _ROWS_AT_ONCE] @ across
        block.data = block.data > _THRESHOLD
        block.eliminate_zeros()
        blocks.append(block)
    graph = sparse.vstack(blocks, format="csr")
    degree = np.maximum(np.diff(graph.indptr), 1)
    scores = 1 / corpus.lengths[corpus.document]
    moving = np.ones(len(scores), dtype=bool)
    while moving.any():
        flowed = graph @ (scores / degree)
        flowed /= np.maximum(np.sqrt(corpus.by_document(flowed**2)), 1e-300)
        change = np.sqrt(corpus.by_document((flowed - scores) ** 2))
        scores = np.where(moving, flowed, scores)
        moving &= change > _SETTLED
    return scores
