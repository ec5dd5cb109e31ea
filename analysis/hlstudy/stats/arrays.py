"""Array types, and sums by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def total(group: NDArray[np.integer], values: Any = None, size: int = 0) -> Floats:
    """The sum of ``values`` in each group, or the group's size."""
    return np.bincount(group, values, size).astype(float)


def ratio(top: Any, bottom: Any) -> Floats:
    """``top / bottom``, and NaN where ``bottom`` is 0."""
    result: Floats = np.divide(top, np.where(bottom == 0, np.nan, bottom))
    return result


def mean_by(group: Ints, values: Any, size: int = 0) -> Floats:
    """The mean of the defined ``values`` in each group, and NaN where there are none."""
    defined = np.isfinite(values)
    return ratio(total(group, np.where(defined, values, 0), size), total(group, defined, size))


def combined(*codes: Ints) -> Ints:
    """A code from 0 for each distinct combination of codes."""
    key = codes[0].astype(np.int64)
    for more in codes[1:]:
        key = np.unique(key * (more.max(initial=0) + 1) + more, return_inverse=True)[1]
    return key


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """``arange(start, start + length)`` for each pair, end to end."""
    ends = np.cumsum(lengths)
    numbers: Ints = np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
    return numbers


def rank_within(group: Ints, scores: Floats, rng: np.random.Generator) -> Ints:
    """Each score's rank in its group, 0 for the highest, with ties broken at random. Groups are sorted."""
    order = np.lexsort((rng.random(len(scores)), -scores, group))
    ranks = np.empty(len(scores), dtype=np.int64)
    ranks[order] = np.arange(len(scores)) - np.searchsorted(group, group)
    return ranks
