"""Which of a PDF's lines are page numbers and running heads. A line's place alone never makes it one."""

import re
from collections import Counter, defaultdict

from hlstudy.documents.model import LeftOut
from hlstudy.documents.pdf_layout import rows_of
from hlstudy.documents.pdf_lines import Line

_PAGE_NUMBER = re.compile(r"[-–—\[( |]*(?:page )?(\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–—\]) |]*", re.IGNORECASE)
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMAN_VALUES = {"x" * tens + ones: 10 * tens + n for tens in range(4) for n, ones in enumerate(["", *_ROMAN])}


def without_furniture(pages: list[list[Line]], body_size: float) -> tuple[list[list[Line]], list[LeftOut]]:
    """Furniture is set apart at a page's top or foot, and counts the pages, recurs, or is beside a line that does."""
    rows = [row for lines in pages for row in _outer_rows(lines)]
    numbers = _page_numbers(rows)
    heads = _recurring([line for row in rows for line in row if _may_be_head(line, body_size)]) - numbers
    for row in rows:
        if numbers.intersection(row):  # a head that names the section changes, but stays beside the number
            heads.update(line for line in row if line not in numbers and _may_be_head(line, body_size))
    in_order = [line for lines in pages for line in lines]
    words = dict.fromkeys(line.text for line in in_order if line in heads)
    left_out = [LeftOut("a running head or foot", text) for text in words]
    if numbers:
        left_out.append(LeftOut("page numbers", ", ".join(line.text for line in in_order if line in numbers)))
    return [[line for line in lines if line not in numbers and line not in heads] for lines in pages], left_out


def _outer_rows(lines: list[Line]) -> list[list[Line]]:
    """The first and last one or two rows, where a gap parts them from the rest."""
    rows = rows_of(lines)
    outer = []
    for inward in (rows, rows[::-1]):
        for depth in range(1, min(3, len(rows))):
            last, following = inward[depth - 1][0], inward[depth][0]
            gap = max(last.bottom - following.top, following.bottom - last.top)
            if gap > 0.9 * last.size:
                outer += inward[:depth]
                break
    return outer


def _page_numbers(rows: list[list[Line]]) -> set[Line]:
    """Numbers that keep step with the pages. One with no other to go by must stand alone, or be in the margin."""
    offsets: dict[Line, int] = {}
    for line in (line for row in rows for line in row):
        if match := _PAGE_NUMBER.fullmatch(line.text):
            number = int(match[1]) if match[1].isdecimal() else _ROMAN_VALUES.get(match[1].lower(), 0)
            offsets[line] = number - line.page
    pages_with = Counter(offset for offset, _ in {(offset, line.page) for line, offset in offsets.items()})
    alone = {row[0] for row in rows if len(row) == 1}
    return {
        line
        for line, offset in offsets.items()
        if pages_with[offset] > 1 or (offset == 1 and (line in alone or line.in_margin))
    }


def _may_be_head(line: Line, body_size: float) -> bool:
    """Outside the margin, large type is a heading, and a sentence in the body's type is the body."""
    is_sentence = line.text.endswith((".", "?", "!", "。")) and line.size >= body_size
    return line.in_margin or (line.size <= 1.12 * body_size and not is_sentence)


def _recurring(lines: list[Line]) -> set[Line]:
    """Those that another page has at the same height, in the same words but for the page's number."""
    alike: defaultdict[tuple[str, int, float], list[Line]] = defaultdict(list)
    for line in lines:
        wordings = [line.text]
        if line.in_margin or not (line.bold or line.text.endswith(".")):  # not "Chapter 2"
            for number in re.finditer(r"\d{1,4}", line.text):
                wordings.append(
                    f"{line.text[: number.start()]}#{int(number[0]) - line.page}{line.text[number.end() :]}"
                )
        for wording in wordings:
            alike[wording, round(line.bottom / 3), line.size].append(line)
    return {line for group in alike.values() if len({line.page for line in group}) > 1 for line in group}
