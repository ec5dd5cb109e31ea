"""Differences between groups in agreement, by subtracting alphas and their influences."""

from typing import NamedTuple

import numpy as np

from hlstudy.stats.arrays import Floats, Ints
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Clusters, Estimate

WIDEST_ALPHA_GAP = 2.0
"""Alpha lies between -1 and 1."""


class GroupAlpha(NamedTuple):
    """An alpha, with an entry for each answer or pass behind it. All groups number people and documents alike."""

    value: float
    influence: Floats
    weight: Floats
    annotator: Ints
    document: Ints


def alpha_difference(a: GroupAlpha | None, b: GroupAlpha | None) -> Estimate:
    """a minus b. What a shared person or document adds to both alphas cancels within its cluster.

    The degrees of freedom are those of the group with the fewer clusters: a large crowd tells nothing of three experts.
    """
    if a is None or b is None or np.isnan(a.value - b.value):
        return Estimate(np.nan).noting(Caveat.NO_ALPHA_IN_GROUP)
    clusters = Clusters(np.append(a.annotator, b.annotator), np.append(a.document, b.document))
    if np.ptp(clusters.document) > 0 and min(np.ptp(a.document), np.ptp(b.document)) == 0:
        return Estimate(a.value - b.value).noting(Caveat.GROUP_OF_ONE)
    weight = np.append(a.weight / a.weight.sum(), b.weight / b.weight.sum())
    found = clusters.estimate(a.value - b.value, np.append(a.influence, -b.influence), weight)
    own = [Clusters(side.annotator, side.document).estimate(side.value, side.influence, side.weight) for side in (a, b)]
    return found._replace(df=min(side.df for side in own))


def difference_interval(difference: Estimate, widest: float, confidence_level: float) -> tuple[float, float]:
    """Student's interval, cut where the possible range ends, unless the estimate itself has left it."""
    low, high = difference.interval(confidence_level)
    if abs(difference.value) > widest:
        return low, high
    return float(np.maximum(low, -widest)), float(np.minimum(high, widest))
