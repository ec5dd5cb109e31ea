"""Systems' mean scores and their differences, as a regression with two-way cluster-robust errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from hlstudy.stats.arrays import Floats, Ints, mean_by, total
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Clusters, Estimate

_UNBALANCED_BELOW = 0.01


@dataclass(frozen=True, eq=False)
class Views:
    """One score for each time that a person judged a system on a document."""

    score: Floats
    system: Ints
    systems: int
    comparison: Ints
    side: Floats
    """1 for left, -1 for right, 0 if unknown."""
    clusters: Clusters

    @cached_property
    def sides_unbalanced(self) -> bool:
        """Whether some systems stood on one side more often than random placement explains."""
        shown = total(self.system, np.abs(self.side))
        lean = total(self.system, self.side)[shown > 0]
        return len(lean) > 1 and chdtrc(len(lean), (lean**2 / shown[shown > 0]).sum()) < _UNBALANCED_BELOW

    @cached_property
    def block(self) -> Ints:
        """The groups of scores that share noise: comparisons, or documents if most systems were judged alone."""
        alone = total(self.comparison)[self.comparison] == 1
        return self.clusters.document if alone.mean() > 0.5 else self.comparison

    @cached_property
    def correlation(self) -> float:
        """How alike the scores within one block are, beyond their systems' means."""
        residual = self.score - mean_by(self.system, self.score)[self.system]
        size = total(self.block)
        pairs, squares = size @ (size - 1), residual @ residual
        if pairs == 0 or squares < 1e-20:
            return 0.0
        products = (total(self.block, residual) ** 2).sum() - squares
        return float(np.clip(products / pairs / (squares / len(residual)), 0, 0.99))


class MeansModel:
    """Score = system, plus side if the sides are unbalanced and can be told apart from the systems.

    With a ``correlation``, part of each block's mean is taken out first (generalised least squares),
    which removes the noise of lenient raters and easy documents. At 1, only differences within it count.
    """

    def __init__(self, views: Views, correlation: float = 0) -> None:
        self._views = views
        x = np.zeros((len(views.score), views.systems + 1), order="F")
        x[np.arange(len(x)), views.system] = 1
        x[:, -1] = views.side
        y = views.score
        if correlation:
            size = total(views.block)[views.block]
            share = 1 - np.sqrt((1 - correlation) / (1 - correlation + size * correlation))
            y = y - share * mean_by(views.block, y)[views.block]
            for column in x.T:
                column -= share * mean_by(views.block, column)[views.block]
        gram = x.T @ x
        separable = np.linalg.matrix_rank(gram, rtol=1e-9) > np.linalg.matrix_rank(gram[:-1, :-1], rtol=1e-9)
        self.side_adjusted = bool(views.sides_unbalanced and separable)
        self.side_confounded = bool(views.sides_unbalanced and not separable)
        if not self.side_adjusted:
            x, gram = x[:, :-1], gram[:-1, :-1]
        self._x, self._inverse = x, np.linalg.pinv(gram, rtol=1e-10, hermitian=True)
        self._projection = self._inverse @ gram
        self._coefficients = self._inverse @ (x.T @ y)
        self._residual = y - x @ self._coefficients

    def estimate(self, system: int, minus: int | None = None) -> Estimate:
        """One system's mean, or its difference from another's."""
        contrast = np.zeros(len(self._coefficients))
        contrast[system] = 1
        if minus is not None:
            contrast[minus] = -1
        if np.abs(self._projection @ contrast - contrast).max() > 1e-6:
            return Estimate(np.nan).noting(Caveat.NOT_LINKED)
        weight = self._x @ (self._inverse @ contrast)
        weight[np.abs(weight) < 1e-12 * np.abs(weight).max()] = 0
        value = float(contrast @ self._coefficients)
        return self._views.clusters.estimate(value, weight * self._residual, weight**2)
