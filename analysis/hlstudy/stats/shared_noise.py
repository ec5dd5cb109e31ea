"""Generalised least squares weights that take out what scores share: an easy document, a lenient rater.

The scores' covariance is I + b Zb Zb' + r Zr Zr', where Zb and Zr say which block and rater each score has, and b and r
are variance ratios. The estimate of a design X is then (X'WX)^-1 X'Wy, with W the inverse of that covariance. See
Searle, Casella and McCulloch (1992), Variance Components, chapter 7.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from hlstudy.stats.arrays import Floats, Ints, combined, mean_by, total

_LEAST_NOISE = 0.01
"""The share of the variance that is always left to single scores, so that the weights stay finite."""
_COLUMNS_AT_ONCE = 32
_ENOUGH_DF = 20
SWEEPS = 20
"""Rounds of backfitting. They only set the weights, so they need not converge."""


def membership(group: Ints) -> csr_array:
    """A row for each group, with 1 in the columns of its members."""
    return csr_array((np.ones(len(group)), (group, np.arange(len(group)))))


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

    @classmethod
    def estimated(cls, residual: Floats, block: Ints, rater: Ints, *, leniency: bool) -> "SharedNoise":
        """By the method of moments, from the products of residuals that share a block or a rater."""
        variance = float(np.mean(residual**2))
        if variance < 1e-20:
            return cls(block, rater)

        def products(group: Ints) -> tuple[float, float]:
            """Their sum and their number, over pairs of different scores in one group."""
            size = total(group)
            return float((total(group, residual) ** 2).sum() - residual @ residual), float(size @ (size - 1))

        in_block, block_pairs = products(block)
        in_rater, rater_pairs = products(rater)
        in_both, both_pairs = products(combined(block, rater))
        lenient = shared = 0.0
        if leniency and rater_pairs > both_pairs:
            lenient = max((in_rater - in_both) / (rater_pairs - both_pairs), 0)
        if block_pairs:
            shared = max((in_block - lenient * both_pairs) / block_pairs, 0)
        noise = variance - shared - lenient
        df = len(residual) - (block.max() + 1) - rater.max()
        if lenient and df >= _ENOUGH_DF:
            # Beside strong leniency that subtraction is rough, so measure what is left without raters and blocks.
            for group in (rater, block) * SWEEPS:
                residual = residual - mean_by(group, residual)[group]
            noise = float(residual @ residual / df)
            shared = max(variance - lenient - noise, shared)
        noise = max(noise, _LEAST_NOISE * variance)
        return cls(block, rater, shared / noise, lenient / noise)

    @property
    def correlation(self) -> float:
        """The share of a score's variance that it has in common with others."""
        return 1 - 1 / (1 + self.block_ratio + self.rater_ratio)

    def gram(self, x: csr_array) -> Floats:
        """X'WX, by Woodbury's identity: first for the blocks, then for the raters."""
        gram: Floats = self._within_blocks(x, x).toarray()
        if self.rater_ratio:
            by_rater = self._within_blocks(membership(self.rater).T, x).tocsc()
            for start in range(0, x.shape[1], _COLUMNS_AT_ONCE):
                columns = slice(start, start + _COLUMNS_AT_ONCE)
                gram[:, columns] -= by_rater.T @ self._leniency(by_rater[:, columns].toarray())
        return gram

    def removed(self, values: Floats) -> Floats:
        """W times the values: what is left of them without the predicted effects of blocks and raters."""
        if self.rater_ratio:
            sums = total(self.rater, self._without_blocks(values))
            values = values - self._leniency(sums[:, None])[self.rater, 0]
        return self._without_blocks(values)

    def _shrinkage(self) -> Floats:
        """A block's predicted effect is this times the sum of its scores."""
        size = total(self.block)
        if self.block_ratio == 0:
            return np.zeros(len(size))
        return 1 / (size + 1 / self.block_ratio)

    def _without_blocks(self, values: Floats) -> Floats:
        left: Floats = values - (self._shrinkage() * total(self.block, values))[self.block]
        return left

    def _within_blocks(self, left: csr_array, right: csr_array) -> csr_array:
        """left' W right, with the blocks' effects alone."""
        if self.block_ratio == 0:
            return left.T @ right
        blocks = membership(self.block)
        return left.T @ right - (blocks @ left).T @ (diags_array(self._shrinkage()) @ (blocks @ right))

    def _leniency(self, sums: Floats) -> Floats:
        """Henderson's mixed-model equations for the raters, with the blocks absorbed, for each column of ``sums``.

        Conjugate gradients solve them without forming a matrix of raters by raters.
        """
        counts = csr_array((np.ones(len(self.block)), (self.block, self.rater)))
        shrunk = (diags_array(self._shrinkage()) @ counts).T.tocsr()
        own = total(self.rater) + 1 / self.rater_ratio

        def times(flat: Floats) -> Floats:
            effects = flat.reshape(sums.shape)
            product: Floats = own[:, None] * effects - shrunk @ (counts @ effects)
            return product.ravel()

        equations = LinearOperator((sums.size, sums.size), times, dtype=float)
        jacobi = diags_array(np.repeat(1 / own, sums.shape[1]))
        solution: Floats = cg(equations, sums.ravel(), rtol=1e-12, M=jacobi)[0]
        return solution.reshape(sums.shape)
