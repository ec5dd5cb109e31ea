"""Ridge regression in which only differences within documents teach."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from hlstudy.stats.arrays import Floats, Ints, total

_PENALTY = 3.0
_LEVEL = 3.0
"""The scale of the column that takes up each document's level. It is large, so that the penalty hardly acts."""
_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Design:
    """A row for each sentence. Weights are in the order of the columns: dense, then words."""

    dense: Floats
    words: sparse.csr_array
    document: Ints

    def predict(self, weights: Floats) -> Floats:
        cut = self.dense.shape[1]
        predicted: Floats = self.dense @ weights[:cut] + self.words @ weights[cut:]
        return predicted

    def weights(self, target: Floats) -> Floats:
        """By LSQR (Paige and Saunders 1982), in time proportional to the data."""
        document = np.unique(self.document, return_inverse=True)[1]
        columns = self.dense.shape[1] + self.words.shape[1]
        with_levels = LinearOperator(
            (len(target), columns + document.max() + 1),
            matvec=lambda weights: self.predict(weights[:columns]) + _LEVEL * weights[columns:][document],
            rmatvec=lambda rows: np.concatenate([self._transposed(rows), _LEVEL * total(document, rows)]),
            dtype=float,
        )
        weights: Floats = lsqr(with_levels, target, damp=np.sqrt(_PENALTY), atol=_TOLERANCE, btol=_TOLERANCE)[0]
        return weights[:columns]

    def weights_without(self, target: Floats, fold: Ints, held_out: Ints) -> Iterator[Floats]:
        """For each held-out fold, the weights from the other rows: exactly, and from one inverse of rows by rows.

        The weights are X'a, with a = (XX' + penalty I)^-1 y. The inverse without a fold's rows follows from the
        whole one by the block inversion formula (An, Liu and Venkatesh 2007).
        """
        kernel = self.dense @ self.dense.T + (self.words @ self.words.T).toarray()
        kernel[self.document[:, None] == self.document] += _LEVEL**2
        kernel[np.diag_indices_from(kernel)] += _PENALTY
        inverse = linalg.inv(kernel, overwrite_a=True)
        # A fold's own targets would cancel. They are zeroed, so that not even rounding errors carry them.
        duals = np.where(fold == held_out[:, None], 0, target) @ inverse
        for one, dual in zip(held_out, duals, strict=True):
            own = np.flatnonzero(fold == one)
            correction = np.linalg.solve(inverse[np.ix_(own, own)], dual[own]) @ inverse[own]
            yield self._transposed(dual - correction)

    def _transposed(self, rows: Floats) -> Floats:
        return np.concatenate([rows @ self.dense, self.words.T @ rows])
