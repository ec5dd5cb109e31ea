"""Systems' mean scores, as a regression on system and side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import chdtrc

from hlstudy.stats.arrays import Floats, Ints, mean_by, total
from hlstudy.stats.intervals import Clusters
from hlstudy.stats.panel import Panel
from hlstudy.stats.shared_noise import SWEEPS, SharedNoise, membership

_UNBALANCED_BELOW = 0.01


@dataclass(frozen=True, eq=False)
class Scores:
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
        """Whether some systems stood on one side more often than random placement explains.

        Pearson's chi-squared test: the sum over systems of (left - right)² / (left + right).
        """
        shown = total(self.system, np.abs(self.side))
        lean = total(self.system, self.side)[shown > 0]
        return len(lean) > 1 and chdtrc(len(lean), (lean**2 / shown[shown > 0]).sum()) < _UNBALANCED_BELOW

    @cached_property
    def panel(self) -> Panel:
        return Panel(self.system, self.clusters)

    @cached_property
    def judged_alone(self) -> bool:
        """Whether most views are the only one of their comparison."""
        return bool(np.mean(total(self.comparison)[self.comparison] == 1) > 0.5)

    @cached_property
    def shared_noise(self) -> SharedNoise:
        """What the scores of one comparison share, or of one document if systems were judged alone, and leniency.

        Among many raters, comparisons have already taken out nearly all leniency, so it gets no term of its own.
        """
        rater = self.clusters.annotator
        block = self.clusters.document if self.judged_alone else self.comparison
        leniency = self.judged_alone or bool(self.panel.few.any())
        residual = self.score - mean_by(self.system, self.score)[self.system]
        if leniency:
            # The mean of a system that drew lenient raters hides their leniency. Backfitting gives it back to them.
            for _ in range(SWEEPS):
                within_rater = residual - mean_by(rater, residual)[rater]
                residual = residual - mean_by(self.system, within_rater)[self.system]
        return SharedNoise.estimated(residual, block, rater, leniency=leniency)

    @property
    def within_comparisons(self) -> SharedNoise:
        """Takes out all that a comparison's scores share, so that only differences within it count."""
        return SharedNoise(self.comparison, self.clusters.annotator, block_ratio=np.inf)


class MeansModel:
    """Score = system, plus side if the sides are unbalanced and can be told apart from the systems.

    Without ``shared`` noise to take out, this is ordinary least squares, which gives the plain means.
    """

    def __init__(self, views: Scores, shared: SharedNoise | None = None) -> None:
        self.views = views
        self.adjusted = shared is not None
        self.shared = shared or SharedNoise(views.comparison, views.clusters.annotator)
        x = hstack([membership(views.system).T, csr_array(views.side[:, None])], format="csr")
        gram = self.shared.gram(x)
        separable = views.sides_unbalanced and _rank(gram) > _rank(gram[:-1, :-1])
        self.side_adjusted = bool(separable)
        self.side_confounded = bool(views.sides_unbalanced and not separable)
        if not self.side_adjusted:
            x, gram = x[:, :-1], gram[:-1, :-1]
        self.x = x
        inverse = np.linalg.pinv(gram, rtol=1e-10, hermitian=True).astype(float)
        systems = slice(views.systems)
        self.bread: Floats = inverse[systems]
        """The systems' rows of the inverse of X'WX, which is the outside of a sandwich estimate of variance."""
        self.unknowable: Floats = (np.eye(len(gram)) - inverse @ gram)[systems, systems]
        """Projects onto the combinations of systems about which the data says nothing."""
        # Centring keeps rounding errors small on a scale that lies far from zero.
        centre = views.score.mean()
        coefficients = inverse @ (x.T @ self.shared.removed(views.score - centre))
        self.means: Floats = centre + coefficients[systems]
        unexplained = views.score - centre - x @ coefficients
        self.residual = self.shared.removed(unexplained)
        self.noise = float(unexplained @ self.residual) / max(len(unexplained) - len(gram), 1)
        """The variance of a single score's own noise, if the weights are right."""


def _rank(gram: Floats) -> int:
    return int(np.linalg.matrix_rank(gram, rtol=1e-9, hermitian=True))
