"""Which sentences, or words, a set of character spans marks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlstudy.stats.arrays import Bools, Ints, ranges


class Stretches(NamedTuple):
    """Stretches of text: the index of each one's text, and its offsets in code points."""

    text: Ints
    start: NDArray[np.integer]
    end: NDArray[np.integer]


def covered_units(
    texts: Sequence[str], units: Stretches, spans: Stretches, owner: Ints, min_coverage: float = 0
) -> tuple[Ints, Ints]:
    """The distinct (owner, unit) pairs in which an owner's spans cover a letter or digit of the unit.

    ``units`` are in reading order and do not overlap. With ``min_coverage``, the owner's spans together must
    cover at least that share of the unit's letters and digits.
    """
    units, spans = _in_letters(texts, units, spans)
    order = np.lexsort((spans.start, owner))
    owner, start, end = owner[order], spans.start[order], spans.end[order]
    # Trim what an earlier span of the same owner covers, so that no letter counts twice.
    shift = owner * (int(end.max(initial=0)) + 1)
    start[1:] = np.maximum(start[1:], np.maximum.accumulate(end + shift)[:-1] - shift[1:])

    # A row for each unit that a span reaches into. They are in the order of owners, then units.
    first = np.searchsorted(units.end, start, side="right")
    count = np.maximum(np.searchsorted(units.start, end, side="left") - first, 0)
    owner, unit = np.repeat(owner, count), ranges(first, count)
    letters = np.minimum(np.repeat(end, count), units.end[unit])
    letters -= np.maximum(np.repeat(start, count), units.start[unit])

    is_new = np.ones(len(unit), dtype=bool)
    is_new[1:] = (owner[1:] != owner[:-1]) | (unit[1:] != unit[:-1])
    covered = np.add.reduceat(letters.clip(0), np.flatnonzero(is_new))
    owner, unit = owner[is_new], unit[is_new]
    keep = covered > 0
    if min_coverage:
        keep &= covered >= min_coverage * (units.end - units.start)[unit] - 1e-9
    return owner[keep], unit[keep]


def _in_letters(texts: Sequence[str], *all_stretches: Stretches) -> list[Stretches]:
    """With offsets that count only letters and digits, from the start of the first text."""
    base = np.cumsum([0, *map(len, texts)])
    before = _letters_before(texts)
    return [Stretches(text, before[base[text] + start], before[base[text] + end]) for text, start, end in all_stretches]


def _letters_before(texts: Sequence[str]) -> NDArray[np.int32]:
    """For each offset into the joined texts, how many letters and digits precede it."""
    counts = _is_letter("".join([" ", *texts])).astype(np.int32)
    return np.cumsum(counts, out=counts)


def _is_letter(text: str) -> Bools:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    by_code = np.strings.isalnum(np.arange(codes.max() + 1, dtype=np.uint32).view("U1"))
    return by_code[codes]
