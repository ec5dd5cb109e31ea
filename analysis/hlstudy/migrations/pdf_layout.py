"""Which of a PDF's lines are page furniture, and the order in which the others are read."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import replace

from hlstudy.migrations.pdf_lines import Line

_PAGE_NUMBER = re.compile(r"\W*(page )?(\d{1,4}|[ivx]{1,5})( ?(of|/) ?\d+)?\W*", re.IGNORECASE)
_COLUMN_LINE = 20
"""Characters. Shorter lines side by side are a table's cells."""


def without_furniture(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """Less page numbers and running heads: rows set apart at a page's top or foot that recur or are in the margin."""
    outer = [line for lines in pages for line in _outer_lines(lines)]
    pages_with: defaultdict[tuple[str, int, float], set[int]] = defaultdict(set)
    for line in outer:
        pages_with[_likeness(line)].add(line.page)
    sure = {line for line in outer if len(pages_with[_likeness(line)]) > 1 or _PAGE_NUMBER.fullmatch(line.text)}
    # A head that names the section changes, but stays level with the page number or with the other heads.
    heights = {round(line.bottom) for line in sure}
    furniture = sure | {
        line
        for line in outer
        if line.size <= body_size and not line.text.endswith(".") and (line.in_margin or round(line.bottom) in heights)
    }
    return [[line for line in lines if line not in furniture] for lines in pages]


def _likeness(line: Line) -> tuple[str, int, float]:
    words = line.text if line.bold and not line.in_margin else re.sub(r"\d+", "#", line.text)  # not "Chapter 2"
    return words, round(line.bottom / 3), line.size


def _outer_lines(lines: list[Line]) -> list[Line]:
    """The first and last one or two rows, where a gap parts them from the rest."""
    rows = _rows(lines)
    outer = []
    for inward in (rows, rows[::-1]):
        for depth in range(1, min(3, len(rows))):
            last, following = inward[depth - 1][0], inward[depth][0]
            gap = max(last.bottom - following.top, following.bottom - last.top)
            if gap > 0.9 * last.size:
                outer += [line for row in inward[:depth] for line in row]
                break
    return outer


def _rows(lines: list[Line]) -> list[list[Line]]:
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
    kinds = Counter(map(unicodedata.bidirectional, " ".join(line.text for line in lines)[:400]))
    right_to_left = kinds["R"] + kinds["AL"] > kinds["L"]
    gutter = _gutter(lines)
    if gutter is None:
        return [[_joined(row, right_to_left) for row in _rows(lines)]]
    bands: list[tuple[bool, list[Line]]] = []
    for row in _rows(lines):
        spans = any(line.left < gutter < line.right for line in row)
        if not bands or bands[-1][0] != spans:
            bands.append((spans, []))
        bands[-1][1].extend(row)
    found = []
    for spans, band in bands:
        if spans:
            found.append([_joined(row, right_to_left) for row in _rows(band)])
            continue
        sides = [[line for line in band if line.left < gutter], [line for line in band if line.left >= gutter]]
        for side in reversed(sides) if right_to_left else sides:
            found += columns(side)
    return found


def _gutter(lines: list[Line]) -> float | None:
    """The x with the most long lines wholly to one side or the other, if there are some on both."""
    long = [line for line in lines if len(line.text) >= _COLUMN_LINE]
    lefts, rights = sorted(line.left for line in long), sorted(line.right for line in long)
    best, most = None, 0
    for x in (left - 1 for left in lefts):
        before, after = bisect_right(rights, x), len(lefts) - bisect_left(lefts, x)
        if before >= 3 and before + after > most:
            best, most = x, before + after
    return best


def _joined(row: list[Line], right_to_left: bool) -> Line:
    """The parts of a row, which wide spaces had parted, as one line."""
    if len(row) == 1:
        return row[0]
    row = sorted(row, key=lambda part: part.left, reverse=right_to_left)
    return replace(
        max(row, key=lambda part: len(part.text)),
        left=min(part.left for part in row),
        right=max(part.right for part in row),
        text=" ".join(part.text for part in row),
        places=[place for part in row for place in (None, *part.places)][1:],
    )
