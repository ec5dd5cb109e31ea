"""What each system scores: its plain mean, and its estimate like for like.

Both are weighted sums of the scores, so `system_errors.py` gives the errors of either in the same way.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import connected_components

from hlstudy.stats.arrays import Bools, Floats, Ints, combined, mean_by, total
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.panel import Panel
from hlstudy.stats.scores import Scores
from hlstudy.stats.shared_noise import SWEEPS, GroupMeans, SharedNoise, indicators, membership, scaled_rows

Practice = Literal["none", "taken out", "absorbed", "inseparable"]
"""What became of the trend in log position. Documents absorb it if everyone read them in the same order."""


@dataclass(frozen=True, eq=False)
class Model:
    """A value for each system. Its error is ``bread`` times the sums of the columns of ``errors``."""

    views: Scores
    values: Floats
    errors: csr_array
    """A row for each view."""
    bread: Floats
    bread_across_raters: Floats
    """For sums over some of a rater's views, in which their predicted leniency does not cancel."""
    panel: Panel
    group: Ints
    """Systems have the same number if they were compared like for like, directly or through others."""
    unit_variance: Floats | None = None
    """The regression's own covariance of the systems' effects, if each score's noise had a variance of 1."""
    noise_floor: float = 0.0
    """No difference has less variance than this much noise would give it."""
    method: Literal["means", "within documents", "within comparisons"] = "means"
    sides: Caveat | None = None
    practice: Practice = "none"
    practice_effect: float = 0.0
    stretch: Floats | float = 1.0
    """How large a head-to-head difference shows in the values."""
    advantages: dict[str, Floats] = field(default_factory=dict)
    """What each cause adds to each system's plain mean."""


def plain_means(views: Scores) -> Model:
    means, bread = mean_by(views.system, views.score), np.diag(1 / total(views.system))
    return Model(
        views,
        values=means,
        errors=indicators(views.system, views.score - means[views.system]),
        bread=bread,
        bread_across_raters=bread,
        panel=Panel(views.system, views.clusters),
        group=np.zeros(views.systems, dtype=np.int64),
    )


def on_all_documents(views: Scores, unasked: Bools | None = None) -> Model:
    """For ratings, votes and readings: what each system would score on every document, each counting once.

    Systems are compared within documents, so easy ones favour nobody. These are the marginal means of a model with
    a fixed effect for each document (Searle, Speed and Milliken, 1980). Readings are also put at the average
    position.

    ``unasked`` marks the views of pairs that tied without being shown. Their scores say only that the two are equal,
    so systems are then compared within comparisons.
    """
    asked = np.ones(len(views.score), dtype=bool) if unasked is None else ~unasked
    if asked.all():
        fit = _Regression(views, views.document, _shared_within_documents(views))
    else:
        fit = _Regression(views, views.comparison, _within_comparisons(views))

    # The regression gives only differences. A group's level is the mean over its documents of what they leave.
    group = fit.group[views.system]
    document = combined(group, views.document)
    weight = asked / np.maximum(total(document, asked), 1)[document]
    weight /= total(group, weight)[group]
    averaging = indicators(group, weight)
    level = averaging.T @ fit.unexplained
    left_over = fit.unexplained - level[group]

    # An error in the coefficients moves the level the other way, by the average row of the design.
    in_group = np.eye(len(level))[fit.group]
    average_row = (averaging.T @ fit.x).toarray()
    to_values = np.eye(views.systems, fit.x.shape[1]) - in_group @ average_row

    def of_each_system(values: Floats) -> Floats:
        return mean_by(views.system[asked], values[asked], views.systems)

    ease = mean_by(document, np.where(asked, left_over, np.nan))[document]
    advantages = {
        "documents": of_each_system(ease),
        "sides": of_each_system(views.side * fit.side_effect),
        "practice": of_each_system(views.practice * fit.practice_effect),
        "raters" if asked.all() else "ties": of_each_system(left_over - ease),
    }
    # Taking out both raters and documents also takes noise that neither clustering sees, so the variance of
    # generalised least squares itself is a floor.
    needs_a_floor = views.judged_alone and fit.shared.rater_ratio > 0
    return Model(
        views,
        values=views.score.mean() + fit.effects + level[fit.group],
        errors=hstack([fit.errors, indicators(group, weight * left_over)], format="csr"),
        bread=np.hstack([to_values @ fit.bread, in_group]),
        bread_across_raters=np.hstack([to_values @ fit.bread_across_raters, in_group]),
        panel=fit.panel,
        group=fit.group,
        unit_variance=fit.systems_variance,
        noise_floor=fit.noise if needs_a_floor else 0,
        method="within documents" if asked.all() else "within comparisons",
        sides=fit.sides,
        practice=fit.practice,
        practice_effect=fit.practice_effect,
        advantages=advantages,
    )


def against_an_average_opponent(views: Scores) -> Model:
    """For preferences and ranks: what each system would score against others drawn evenly from the rest.

    Systems are compared within comparisons. A score is its comparison's mean, plus the system's effect less the mean
    effect of the m systems there. With the other m - 1 drawn from the K - 1 rivals, a lead over the average system
    therefore shows (m - 1) / m times K / (K - 1) as large.
    """
    fit = _Regression(views, views.comparison, _within_comparisons(views))
    rivals = total(fit.group)[fit.group] - 1
    size = total(views.comparison)
    opponents_share = (size[size > 1] - 1).sum() / max(size[size > 1].sum(), 1)  # (m - 1) / m, averaged over views
    stretch = opponents_share * (rivals + 1) / np.maximum(rivals, 1)
    same_group = fit.group[:, None] == fit.group
    to_leads = stretch[:, None] * (np.eye(views.systems) - same_group / (rivals + 1))
    values = views.score.mean() + to_leads @ fit.effects

    from_sides = mean_by(views.system, views.side * fit.side_effect)
    advantages = {"opponents": mean_by(views.system, views.score) - values - from_sides, "sides": from_sides}
    return Model(
        views,
        values=np.where(rivals > 0, values, np.nan),
        errors=fit.errors,
        bread=to_leads @ fit.bread[: views.systems],
        bread_across_raters=to_leads @ fit.bread_across_raters[: views.systems],
        panel=fit.panel,
        group=fit.group,
        unit_variance=fit.systems_variance,
        method="within comparisons",
        sides=fit.sides,
        stretch=stretch,
        advantages=advantages,
    )


class _Regression:
    """Score = system + block, plus a covariate where it can be told apart from both.

    For readings that is the practice trend. Other judgements have the side, if the sides are unbalanced.

    By generalised least squares, with weights W that take out the blocks and whatever else is ``shared``.
    """

    def __init__(self, views: Scores, block: Ints, shared: SharedNoise) -> None:
        self.shared = shared
        systems = slice(views.systems)
        of_system = indicators(views.system)
        in_blocks = membership(block) @ of_system
        self.group: Ints = connected_components(in_blocks.T @ in_blocks)[1].astype(np.int64)

        has_practice = bool(views.practice.any())
        covariate = views.practice if has_practice else views.side
        x = hstack([of_system, indicators(np.zeros_like(views.system), covariate)], format="csr")
        gram, lenient = shared.gram(x)
        # Blocks absorb each group's level. Fixing it at 0 makes X'WX invertible, and changes no difference.
        gram[systems, systems] += self.group[:, None] == self.group
        self.sides: Caveat | None = None
        self.practice: Practice = "none"
        separable = False
        if has_practice or views.sides_unbalanced:
            rounding = 1e-9 * (covariate @ covariate)
            explained = gram[-1, systems] @ np.linalg.solve(gram[systems, systems], gram[systems, -1])
            separable = gram[-1, -1] - explained > rounding
            if not has_practice:
                self.sides = Caveat.SIDES_ADJUSTED if separable else Caveat.SIDES_FIXED
            elif separable:
                self.practice = "taken out"
            else:
                self.practice = "inseparable" if gram[-1, -1] > rounding else "absorbed"
        if not separable:
            x, gram, lenient = x[:, :-1], gram[:-1, :-1], lenient[:, :-1]
        self.x = x
        inverse = np.linalg.inv(gram).astype(float)
        self.systems_variance: Floats = inverse[systems, systems]

        # Centring keeps rounding errors small on a scale that lies far from zero.
        centred = views.score - views.score.mean()
        coefficients = inverse @ (x.T @ shared.removed(centred))
        self.effects: Floats = coefficients[systems]
        self.side_effect = float(coefficients[-1]) if self.sides is Caveat.SIDES_ADJUSTED else 0.0
        self.practice_effect = float(coefficients[-1]) if self.practice == "taken out" else 0.0
        self.unexplained: Floats = centred - x @ coefficients
        residual = shared.removed(self.unexplained)
        # A view counts by its row of the design, less what its document shares, and across raters also less what
        # passes for leniency. To keep ``errors`` sparse, those two get columns of their own.
        of_rater = indicators(shared.rater)[:, : len(lenient)]
        in_document = csr_array((0, len(residual))) if shared.within is None else membership(shared.within)
        document_mean = scaled_rows(in_document, 1 / np.maximum(in_document.sum(axis=1), 1))
        common = (document_mean @ x).toarray()
        common_but_leniency = common - document_mean @ of_rater @ lenient
        self.errors = scaled_rows(hstack([x, in_document.T.tocsr(), of_rater], format="csr"), residual)
        own = np.eye(len(gram))
        self.bread: Floats = inverse @ np.vstack([own, -common, np.zeros_like(lenient)]).T
        self.bread_across_raters: Floats = inverse @ np.vstack([own, -common_but_leniency, -lenient]).T
        df = len(residual) - in_blocks.shape[0] - len(gram) + self.group.max() + 1
        self.noise = float(self.unexplained @ residual) / max(df, 1)
        """The variance of a single score's own noise, if the weights are right."""

        # A view tells about its system as far as other systems fill its block. One that never shares a block is
        # known by its plain mean alone.
        cell = combined(block, views.system)
        telling = 1 - total(cell)[cell] / total(block)[block]
        telling[total(self.group)[self.group[views.system]] == 1] = 1
        self.panel = Panel(views.system, views.clusters, telling)


def _within_comparisons(views: Scores) -> SharedNoise:
    return SharedNoise(views.comparison, views.clusters.annotator, block_ratio=np.inf)


def _shared_within_documents(views: Scores) -> SharedNoise:
    """Documents are taken out whole. What a comparison's scores share, and leniency, are taken out in part."""
    rater = views.clusters.annotator
    by_system, by_rater = GroupMeans(views.system), GroupMeans(rater)
    score = views.score
    if views.practice.any():
        # Left in, the trend would pass for noise.
        practice = views.practice
        score = score - practice * (practice @ (score - score.mean())) / (practice @ practice)
    residual = score - by_system.of(score)
    # The mean of a system that drew lenient raters hides their leniency. Backfitting gives it back to them.
    for _ in range(SWEEPS):
        residual = residual - by_system.of(residual - by_rater.of(residual))
    block = views.document if views.judged_alone else views.comparison
    return SharedNoise.estimated(residual, block, rater, views.document)
