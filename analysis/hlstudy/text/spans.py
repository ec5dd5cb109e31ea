"""Which sentences, or words, a set of character spans marks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlstudy.stats.arrays import Ints, ranges


class Stretches(NamedTuple):
    """Stretches of text: the index of each one's text, and its offsets in code points."""

    text: Ints
    start: Ints
    end: Ints


def covered_units(
    texts: Sequence[str], units: Stretches, spans: Stretches, owner: Ints, min_coverage: float = 0
) -> tuple[Ints, Ints]:
    """The distinct (owner, unit) pairs in which an owner's spans cover a letter or digit of the unit.

    ``units`` are in reading order and do not overlap. With ``min_coverage``, the owner's spans together must
    cover at least that share of the unit's letters and digits.
    """
    base = np.cumsum([0, *map(len, texts)])
    letters_before = _letters_before(texts)

    def in_letters(stretches: Stretches) -> tuple[Ints, Ints]:
        origin = base[stretches.text]
        start, end = letters_before[origin + stretches.start], letters_before[origin + stretches.end]
        return start.astype(np.int64), end.astype(np.int64)

    unit_start, unit_end = in_letters(units)
    start, end = in_letters(spans)
    order = np.lexsort((start, owner))
    owner, start, end = owner[order], start[order], end[order]
    # Trim what an earlier span of the same owner covers, so that no letter counts twice.
    shift = owner * (int(letters_before[-1]) + 1)
    start[1:] = np.maximum(start[1:], np.maximum.accumulate(end + shift)[:-1] - shift[1:])

    first = np.searchsorted(unit_end, start, side="right")
    count = np.maximum(np.searchsorted(unit_start, end, side="left") - first, 0)
    span, unit = np.repeat(np.arange(len(start)), count), ranges(first, count)
    shared = np.minimum(end[span], unit_end[unit]) - np.maximum(start[span], unit_start[unit])
    pairs, pair = np.unique(owner[span] * max(len(unit_start), 1) + unit, return_inverse=True)
    covered = np.bincount(pair, np.maximum(shared, 0), len(pairs))
    owner, unit = np.divmod(pairs, max(len(unit_start), 1))
    keep = (covered > 0) & (covered >= min_coverage * (unit_end - unit_start)[unit] - 1e-9)
    return owner[keep], unit[keep]


def _letters_before(texts: Sequence[str]) -> NDArray[np.int32]:
    """For each offset into the joined texts, how many letters and digits precede it."""
    codes = np.frombuffer("".join([" ", *texts]).encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    is_letter = np.strings.isalnum(np.arange(codes.max() + 1, dtype=np.uint32).view("U1"))
    return np.cumsum(is_letter[codes], dtype=np.int32)
