"""The order in which a page's lines are read."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise

from hlstudy.documents.pdf_lines import NOWHERE, Line, as_places

_COLUMN_LINE = 20
"""Characters. Shorter lines side by side are a table's cells."""


def rows_of(lines: list[Line]) -> list[list[Line]]:
    """Lines that are level with each other, from the top."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: -(line.top + line.bottom)):
        if rows and (line.top + line.bottom) / 2 > rows[-1][0].bottom:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def columns(lines: list[Line]) -> list[list[Line]]:
    """A page's columns in reading order, each from the top. What spans columns parts those above from those below."""
    if not lines:
        return []
    gutter = _gutter(lines)
    if gutter is None:
        return [[_joined(row) for row in rows_of(lines)]]
    bands: list[tuple[bool, list[Line]]] = []
    for row in rows_of(lines):
        spans = any(line.left < gutter < line.right for line in row)
        if not bands or bands[-1][0] != spans:
            bands.append((spans, []))
        bands[-1][1].extend(row)
    found = []
    for spans, band in bands:
        if spans:
            found.append([_joined(row) for row in rows_of(band)])
            continue
        sides = [[line for line in band if line.left < gutter], [line for line in band if line.left >= gutter]]
        for side in sides:
            found += columns(side)
    return found


def _gutter(lines: list[Line]) -> float | None:
    """The x with the most long lines wholly to one side or the other, if there are some on both."""
    long = [line for line in lines if len(line.text) >= _COLUMN_LINE]
    lefts, rights = sorted(line.left for line in long), sorted(line.right for line in long)
    best, most = None, 0
    for x in (left - 1 for left in lefts):
        before, after = bisect_right(rights, x), len(lefts) - bisect_left(lefts, x)
        if before + after > most and (before >= 3 or (before and _is_drawn_by_column(lines, x))):
            best, most = x, before + after
    return best


def _is_drawn_by_column(lines: list[Line], x: float) -> bool:
    """Whether one side of x is drawn to its end before the other starts. A table is drawn row by row."""
    before, after = [line for line in lines if line.right < x], [line for line in lines if line.left > x]
    if not before or not after:
        return False
    top = min(max(line.top for line in side) for side in (before, after))
    foot = max(min(line.bottom for line in side) for side in (before, after))
    if top <= foot:
        return False
    sides = [line.left > x for line in lines if not line.left <= x <= line.right and line.bottom < top]
    return len(sides) > 2 and not sides[0] and sum(a != b for a, b in pairwise(sides)) == 1


def _joined(row: list[Line]) -> Line:
    """The parts of a row, which wide spaces had parted, as one line."""
    if len(row) == 1:
        return row[0]
    row = sorted(row, key=lambda part: part.left)
    return replace(
        max(row, key=lambda part: len(part.text)),
        left=min(part.left for part in row),
        right=max(part.right for part in row),
        text=" ".join(part.text for part in row),
        ends_in_space=row[-1].ends_in_space,
        places=as_places(place for part in row for place in (NOWHERE, *part.places))[1:],
    )
