"""Wilcoxon's (1945) signed-rank test, exact also where changes are tied, as they nearly always are on a short scale.

SciPy's is approximate with ties and over 13 people. If 4 of 20 go up a point and the rest stay, it gives 0.046, though
four changes have one sign by chance 0.125 of the time.
"""

import numpy as np
from scipy.special import ndtr

from hlstudy.stats.arrays import Floats, mid_ranks

_MOST_EXACT = 100
"""People who changed. The exact test takes time by their cube, and for more the normal curve is close."""


def signed_rank_p(changes: Floats) -> float:
    """Two-sided. Those who did not change are left out, and if nobody changed it is 1."""
    if len(changes) == 0:
        return np.nan
    changes = changes[changes != 0]
    ranks = mid_ranks(np.abs(changes))
    smaller_sum = min(ranks[changes > 0].sum(), ranks[changes < 0].sum())
    if len(ranks) <= _MOST_EXACT:
        tail = _chance_of_at_most(smaller_sum, ranks)
    else:  # Each rank r counts with a chance of a half, so it adds r / 2 to the mean and r² / 4 to the variance.
        tail = ndtr((smaller_sum - ranks.sum() / 2) / np.sqrt(ranks @ ranks / 4))
    return float(min(2 * tail, 1))


def _chance_of_at_most(rank_sum: float, ranks: Floats) -> float:
    """If each rank counts with a chance of a half. They are doubled, since tied ranks may end in .5."""
    chance_of_sum = np.ones(1)
    for doubled in (2 * ranks).astype(int):
        zeros = np.zeros(doubled)
        left_out, counted = np.concatenate([chance_of_sum, zeros]), np.concatenate([zeros, chance_of_sum])
        chance_of_sum = (left_out + counted) / 2
    return float(chance_of_sum[: int(2 * rank_sum) + 1].sum())
