"""Array types, and sums by group."""

from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_DENSE = 2
"""Keys up to this many times their number are ticked off in a table, which needs less time and memory than sorting."""


def total(group: NDArray[np.integer], values: Any = None, size: int = 0) -> Floats:
    """The sum of ``values`` in each group, or the group's size."""
    return np.bincount(group, values, size).astype(float, copy=False)


def ratio(top: Any, bottom: Any) -> Floats:
    """``top / bottom``, and NaN where ``bottom`` is 0."""
    result: Floats = np.divide(top, np.where(bottom == 0, np.nan, bottom))
    return result


def from_logs(logs: Any) -> Floats:
    """An interval that says next to nothing may be too wide for a float. Its end is then infinite."""
    with np.errstate(over="ignore"):
        values: Floats = np.exp(np.asarray(logs, dtype=float))
    return values


def mean_by(group: Ints, values: Any, size: int = 0) -> Floats:
    """The mean of the defined ``values`` in each group, and NaN where there are none."""
    defined = np.isfinite(values)
    if defined.all():
        return ratio(total(group, values, size), total(group, None, size))
    return ratio(total(group, np.where(defined, values, 0), size), total(group, defined, size))


def combined(*codes: Ints) -> Ints:
    """A code from 0 for each distinct combination of codes, in their sorted order."""
    key = codes[0]
    for more in codes[1:]:
        key = dense_ranks(_paired(key, more))
    return key.astype(np.int64, copy=False)


def _paired(first: Ints, second: Ints) -> Ints:
    """One number for each pair of codes."""
    key: Ints = np.multiply(first, int(second.max(initial=0)) + 1, dtype=np.int64)
    key += second
    return key


def any_repeat(first: Ints, second: Ints) -> bool:
    """Whether some pair of codes occurs twice. It takes a fraction of the time and memory of `combined`."""
    keys = _paired(first, second)
    keys.sort()
    return bool((keys[1:] == keys[:-1]).any())


def narrow(codes: Ints) -> Ints:
    """The codes in half the memory, for those that are kept and seldom used. NumPy widens them at each use."""
    return cast(Ints, codes.astype(np.int32, copy=False))


def dense_ranks(keys: Ints) -> Ints:
    """The place of each key among the distinct ones, from 0 for the lowest."""
    highest = keys.max(initial=0)
    if keys.min(initial=0) < 0 or (int(highest) + 1) << len(keys).bit_length() > np.iinfo(np.int64).max:
        return np.unique(keys, return_inverse=True)[1]
    if highest > _DENSE * len(keys):
        return _ranks_by_sorting(keys)
    occurs = np.zeros(highest + 1, dtype=bool)
    occurs[keys] = True
    if occurs.all():
        return keys.astype(np.int64, copy=False)
    rank_of_key = np.cumsum(occurs)
    rank_of_key -= 1
    ranks: Ints = rank_of_key[keys]
    return ranks


def _ranks_by_sorting(keys: Ints) -> Ints:
    """Each key carries its place in its lowest bits, since sorting is several times faster than `np.argsort`."""
    bits = len(keys).bit_length()
    ordered = np.left_shift(keys, bits, dtype=np.int64)
    ordered |= np.arange(len(keys))
    ordered.sort()
    place = ordered & ((1 << bits) - 1)
    ordered >>= bits
    is_new = ordered[1:] != ordered[:-1]
    ranks = ordered  # The keys have done their work, and their memory is used again.
    ranks[place[0]] = 0
    ranks[place[1:]] = np.cumsum(is_new)
    return ranks


def places_among(keys: Ints, wanted: Ints) -> Ints:
    """The place of each wanted key among ``keys``, which are distinct and not negative. -1 if it is not there."""
    highest = int(max(keys.max(initial=0), wanted.max(initial=0)))
    if highest > _DENSE * (len(keys) + len(wanted)):
        hashed: Ints = pd.Index(keys).get_indexer(wanted)
        return hashed
    place_of_key = np.full(highest + 2, -1)  # The key -1 takes the last place.
    place_of_key[keys] = np.arange(len(keys))
    return place_of_key[wanted]


def mid_ranks(values: Floats, group: Ints | None = None) -> Floats:
    """From 1 for the lowest. Equal values share the mean of their ranks.

    With a ``group``, each is ranked by itself, going on from where the last one's ranks stopped.
    """
    which = np.unique(values, return_inverse=True)[1]
    if group is not None:
        which = combined(group, which)
    tied = np.bincount(which)
    ranks: Floats = (np.cumsum(tied) - (tied - 1) / 2)[which]
    return ranks


def distinct(keys: Ints) -> Ints:
    """In order. On millions of different integers, sorting is many times faster than `np.unique`, which hashes."""
    ordered = np.sort(keys)
    is_first = np.ones(len(ordered), dtype=bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def code_of_each(group: Ints, codes: Ints | Bools) -> Ints:
    """The code that the members of each group share."""
    shared = np.zeros(group.max(initial=-1) + 1, dtype=np.int64)
    shared[group] = codes
    return shared


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """``arange(start, start + length)`` for each pair, end to end."""
    ends = np.cumsum(lengths)
    numbers: Ints = np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
    return numbers


def rank_within(group: Ints, scores: Floats, rng: np.random.Generator) -> Ints:
    """Each score's rank in its group, 0 for the highest, with ties broken at random. Groups are sorted."""
    tie_breaks, sizes = rng.random(len(scores)), np.bincount(group)
    starts = np.cumsum(sizes) - sizes
    ranks = np.empty(len(scores), dtype=np.int64)
    for size in np.unique(sizes):  # Groups of one size are the rows of a matrix, and short rows sort quickly.
        first = starts[sizes == size, None]
        rows = first + np.arange(size)
        ranks[first + np.lexsort((tie_breaks[rows], -scores[rows]))] = np.arange(size)
    return ranks
