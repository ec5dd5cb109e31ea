"""Generalised least squares weights that take out what scores share: an easy document, a lenient rater.

The scores' covariance is I + b Zb Zb' + r Zr Zr', where Zb and Zr say which block and rater each score has, and b and r
are variance ratios. The estimate of a design X is then (X'WX)^-1 X'Wy, with W the inverse of that covariance. See
Searle, Casella and McCulloch (1992), Variance Components.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack
from scipy.sparse.linalg import LinearOperator, cg

from hlstudy.stats.arrays import Floats, Ints, combined, narrow, total

_LEAST_NOISE = 0.01
"""The share of the variance that is always left to single scores, so that the weights stay finite."""
_COLUMNS_AT_ONCE = 32
_ENOUGH_DF = 20
SWEEPS = 10
"""Rounds of backfitting. They only set the weights, so they need not converge."""


def indicators(group: Ints, weight: Floats | None = None) -> csr_array:
    """A column for each group, with 1 or their weight in the rows of its members."""
    cells = np.ones(len(group)) if weight is None else weight
    return csr_array((cells, narrow(group), np.arange(len(group) + 1, dtype=np.int32)))


def membership(group: Ints, weight: Floats | None = None) -> csr_array:
    """A row for each group, with 1 or their weight in the columns of its members."""
    return indicators(group, weight).T.tocsr()


def scaled_rows(matrix: csr_array, factor: Floats) -> csr_array:
    """As ``diags_array(factor) @ matrix``, without the search for its entries that a product of matrices makes."""
    cells = matrix.data * np.repeat(factor, np.diff(matrix.indptr))
    return csr_array((cells, matrix.indices, matrix.indptr), shape=matrix.shape)


class GroupMeans:
    """For taking the means of the same groups many times."""

    def __init__(self, group: Ints) -> None:
        self._group, self._size = group, np.maximum(total(group), 1)

    def of(self, values: Floats) -> Floats:
        """For each value, the mean of its group."""
        means: Floats = (total(self._group, values) / self._size)[self._group]
        return means


@dataclass(frozen=True, eq=False)
class SharedNoise:
    """Random effects of blocks and of raters. W is the inverse of the covariance that they give the scores.

    Each ratio is an effect's variance over that of a single score's own noise. At 0 the effect stays in, and with an
    infinite ``block_ratio`` only differences within a block count.
    """

    block: Ints
    rater: Ints
    block_ratio: float = 0
    rater_ratio: float = 0
    within: Ints | None = None
    """Groups of whole blocks, such as documents. If given, only differences within a group count."""

    @classmethod
    def estimated(cls, residual: Floats, block: Ints, rater: Ints, within: Ints) -> "SharedNoise":
        """By the method of moments, from the products of residuals that share a block or a rater."""
        variance = float(np.mean(residual**2))
        if variance < 1e-20:
            return cls(block, rater, within=within)

        def products(group: Ints) -> tuple[float, float]:
            """Their sum and their number, over pairs of different scores in one group."""
            size = total(group)
            return float((total(group, residual) ** 2).sum() - residual @ residual), float(size @ (size - 1))

        in_block, block_pairs = products(block)
        in_rater, rater_pairs = products(rater)
        in_both, both_pairs = products(combined(block, rater))
        in_group, group_pairs = products(within)
        lenient = shared = in_common = 0.0
        if group_pairs > block_pairs:
            in_common = max((in_group - in_block) / (group_pairs - block_pairs), 0)
        if rater_pairs > both_pairs:
            lenient = max((in_rater - in_both) / (rater_pairs - both_pairs), 0)
        if block_pairs:
            shared = max((in_block - lenient * both_pairs) / block_pairs, 0)
        noise = variance - shared - lenient
        df = len(residual) - (block.max() + 1) - rater.max()
        if lenient and df >= _ENOUGH_DF:
            # Beside strong leniency that subtraction is rough, so measure what is left without raters and blocks.
            residual = residual.copy()
            for means in (GroupMeans(rater), GroupMeans(block)) * SWEEPS:
                residual -= means.of(residual)
            noise = float(residual @ residual / df)
            shared = max(variance - lenient - noise, shared)
        noise = max(noise, _LEAST_NOISE * variance)
        # What a whole group has in common is taken out anyway, so it is no part of the blocks' own effect.
        return cls(block, rater, max(shared - in_common, 0) / noise, lenient / noise, within)

    def gram(self, x: csr_array) -> tuple[Floats, Floats]:
        """X'WX, by Woodbury's identity: first for the blocks, then for the raters.

        Beside it, with a row for each rater, how much of each column passes for that rater's leniency.
        """
        absorbed = self._absorbing @ x
        gram: Floats = (x.T @ x - absorbed.T @ absorbed).toarray()
        if not self.rater_ratio:
            return gram, np.zeros((0, x.shape[1]))
        by_rater = (membership(self.rater) @ x - self._absorbed_raters[1] @ absorbed).tocsc()
        starts = range(0, x.shape[1], _COLUMNS_AT_ONCE)
        lenient = np.hstack([self._leniency(by_rater[:, i : i + _COLUMNS_AT_ONCE].toarray()) for i in starts])
        return gram - by_rater.T @ lenient, lenient

    def removed(self, values: Floats) -> Floats:
        """W times the values: what is left of them without the predicted effects of blocks and raters."""
        if self.rater_ratio:
            sums = total(self.rater, self._without_blocks(values))
            values = values - self._leniency(sums[:, None])[self.rater, 0]
        return self._without_blocks(values)

    @cached_property
    def _absorbing(self) -> csr_array:
        """The matrix A for which W = I - A'A, with the effects of blocks and groups alone.

        A block's predicted effect is the sum of its n scores over n + 1 / ratio. That leaves each score the weight
        1 / (1 + n ratio) in the mean of its group.
        """
        size = total(self.block)
        shrinkage = 1 / (size + 1 / self.block_ratio) if self.block_ratio else np.zeros(len(size))
        of_blocks = membership(self.block, np.sqrt(shrinkage)[self.block])
        if self.within is None:
            return of_blocks
        weight = (1 - size * shrinkage)[self.block]
        scaled = weight / np.sqrt(total(self.within, weight))[self.within]
        return vstack([of_blocks, membership(self.within, scaled)], format="csr")

    def _without_blocks(self, values: Floats) -> Floats:
        left: Floats = values - self._absorbing.T @ (self._absorbing @ values)
        return left

    @cached_property
    def _absorbed_raters(self) -> tuple[csr_array, csr_array]:
        """A Zr, and its transpose."""
        absorbed = self._absorbing @ indicators(self.rater)
        return absorbed, absorbed.T.tocsr()

    def _leniency(self, sums: Floats) -> Floats:
        """Henderson's mixed-model equations for the raters, with the blocks absorbed, for each column of ``sums``.

        Conjugate gradients solve them without forming a matrix of raters by raters.
        """
        absorbed, transposed = self._absorbed_raters
        own = total(self.rater) + 1 / self.rater_ratio

        def times(flat: Floats) -> Floats:
            effects = flat.reshape(sums.shape)
            product: Floats = own[:, None] * effects - transposed @ (absorbed @ effects)
            return product.ravel()

        equations = LinearOperator((sums.size, sums.size), times, dtype=float)
        jacobi = diags_array(np.repeat(1 / own, sums.shape[1]))
        solution: Floats = cg(equations, sums.ravel(), rtol=1e-12, atol=1e-12, M=jacobi)[0]
        return solution.reshape(sums.shape)
