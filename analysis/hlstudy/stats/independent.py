"""The tests of the paper's protocol, which take every score as independent of the others.

They are tested against `scipy.stats`, which is slow to import, and which nothing else in a usual run needs.
"""

import numpy as np
from scipy.special import chdtrc

from hlstudy.stats.arrays import Floats, Ints, mean_by, mid_ranks, ratio, total
from hlstudy.stats.intervals import Estimates


def kruskal_wallis(group: Ints, scores: Floats) -> tuple[float, float]:
    """H and its p (Kruskal and Wallis, 1952), or NaN if all scores are the same.

    H is n - 1 times the share of the ranks' variance that lies between the groups. In this form it allows for ties.
    """
    centred = mid_ranks(scores) - (len(scores) + 1) / 2
    sizes = total(group)
    between = (total(group, centred) ** 2 / sizes).sum()
    h = float((len(scores) - 1) * ratio(between, centred @ centred))
    return h, float(chdtrc(len(sizes) - 1, h))


def welch(group: Ints, scores: Floats, a: Ints, b: Ints) -> tuple[Floats, Floats]:
    """t and its p for each group a against its b (Welch, 1947), or NaN where a group has one score."""
    n, mean = total(group), mean_by(group, scores)
    of_mean = ratio(total(group, (scores - mean[group]) ** 2), n - 1) / n
    variance = of_mean[a] + of_mean[b]
    df = ratio(variance**2, ratio(of_mean[a] ** 2, n[a] - 1) + ratio(of_mean[b] ** 2, n[b] - 1))
    gaps = Estimates(mean[a] - mean[b], np.sqrt(variance), np.where(variance == 0, 1, df))
    with np.errstate(divide="ignore", invalid="ignore"):  # Between constant groups, t is infinite or undefined.
        return gaps.value / gaps.error, gaps.p
