"""A PDF's lines of text, each with its place and type."""

import re
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from statistics import median

import pypdfium2

from hlstudy.documents.model import LeftOut, Unusable
from hlstudy.documents.pdf_direction import RIGHT_TO_LEFT, as_read, from_the_left
from hlstudy.documents.pdf_glyphs import (
    Box,
    Glyph,
    are_level,
    font_name,
    font_size,
    is_drawn_space,
    opened,
    quarter_turns,
    read_glyphs,
    turning,
    upright,
    words_of,
)
from hlstudy.documents.pdf_scripts import with_scripts

MAX_PAGES = 1000
MAX_CHARACTERS = 5_000_000

Place = tuple[int, int] | None
"""A character's page, and its index there. None for a space."""

_BOLD = re.compile(r"bold|black|demi|-medi|cmbx|sfbx", re.IGNORECASE)
_ACCENTS = dict(zip("´`¨ˆ˜ˇ˚¸", "\u0301\u0300\u0308\u0302\u0303\u030c\u030a\u0327", strict=True))


@dataclass(eq=False)
class Line:
    """Its edges are as the page is read: whichever way that is turned, and mirrored if it is read from the right."""

    page: int
    left: float
    bottom: float
    right: float
    top: float
    text: str
    places: list[Place]
    size: float = 0
    bold: bool = False
    in_margin: bool = False
    """Whether it is in the top or bottom twelfth of the page."""
    ends_in_space: bool = False


def read_lines(data: bytes) -> tuple[list[list[Line]], list[LeftOut]]:
    """Each page's lines, in the order in which they are drawn, and the text that is in none of them."""
    pages, left_out, characters = [], [], 0
    with opened(data) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Unusable(f"has {len(pdf):,} pages, more than the limit of {MAX_PAGES:,}", "Split it.")
        for number in range(len(pdf)):
            with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
                characters += text.count_chars()
                if characters > MAX_CHARACTERS:
                    raise Unusable(f"has more than the limit of {MAX_CHARACTERS:,} characters", "Split it.")
                paper = page.get_bbox()
                shown, outside = read_glyphs(text, paper)
                lines, sideways = _lines(shown, text, number, paper) if shown else ([], [])
            pages.append(lines)
            for reason, glyphs in (("text outside the visible page", outside), ("sideways text", sideways)):
                if glyphs:
                    left_out.append(LeftOut(f"{reason}, on page {number + 1}", words_of(glyphs)))
    return pages, left_out


def _lines(glyphs: list[Glyph], text: pypdfium2.PdfTextPage, page: int, paper: Box) -> tuple[list[Line], list[Glyph]]:
    """The lines, and the glyphs that run another way than most: a stamp, or the label of an axis."""
    sample = glyphs[:: 1 + len(glyphs) // 100]
    turns = Counter(quarter_turns(text, glyph.at) for glyph in sample).most_common(1)[0][0]
    if turns:
        glyphs = [glyph._replace(box=upright(glyph.box, turns)) for glyph in glyphs]
    words = words_of(glyphs)
    rtl_letters = len(RIGHT_TO_LEFT.findall(words))
    is_rtl = rtl_letters > 0 and 2 * rtl_letters > sum(map(str.isalpha, words))
    _, foot, _, head = upright(paper, turns)
    lines, sideways = [], []
    for run, box in _runs(from_the_left(glyphs) if rtl_letters else glyphs):
        askew = (turning(text, run[0].at) - turns) % 4
        if 0.3 < askew < 3.7:  # any less may be italics, or a crooked scan
            sideways += run
            continue
        line = Line(page, *box, *_spelt(with_scripts(run, text, turns), page))
        _set_type(line, text, run)
        line.in_margin = min(head - line.top, line.bottom - foot) < (head - foot) / 12
        line.ends_in_space = is_drawn_space(text, run[-1].at + 1)
        if rtl_letters:
            read = as_read(line.text, is_rtl)
            line.text = "".join(character for _, character in read)
            line.places = [line.places[index] for index, _ in read]
        if is_rtl:
            line.left, line.right = -line.right, -line.left
        lines.append(line)
    return lines, sideways


def _runs(glyphs: list[Glyph]) -> list[tuple[list[Glyph], Box]]:
    """Glyphs that are level with each other and nearer than the next column would be, with the box around them."""
    found = []
    run, (left, bottom, right, top) = glyphs[:1], glyphs[0].box
    for glyph in glyphs[1:]:
        box = glyph.box
        if len(run) >= 4 and bottom < (box[1] + box[3]) / 2 < top and left <= box[0] <= right + top - bottom:
            goes_on = True  # nearly every glyph, so it is settled first
        else:
            height = max(box[3] - box[1], top - bottom)
            widest_gap = 3 * height if len(run) < 8 else 1.5 * height  # a bullet or a number stands further off
            goes_on = are_level((left, bottom, right, top), box) and max(box[0] - right, left - box[2]) < widest_gap
            if goes_on:
                left = min(left, box[0])
                if len(run) < 4 and box[3] - box[1] > 0.9 * (top - bottom):  # past a bullet or a footnote's number
                    bottom, top = box[1], box[3]
        if goes_on:
            run.append(glyph)
            if box[2] > right:
                right = box[2]
        else:
            found.append((run, (left, bottom, right, top)))
            run, (left, bottom, right, top) = [glyph], box
    return [*found, (run, (left, bottom, right, top))]


def _spelt(run: list[Glyph], page: int) -> tuple[str, list[Place]]:
    characters: list[str] = []
    places: list[Place] = []
    accent_end = None
    for character, index, box, spaced in run:
        if spaced and characters:
            characters.append(" ")
            places.append(None)
        elif accent_end is not None and box[0] < accent_end - 1:  # TeX draws an accent, then its letter under it
            character = unicodedata.normalize("NFC", character.replace("ı", "i") + _ACCENTS[characters.pop()])
            places.pop()
        characters.append(character)
        places += [(page, index)] * len(character)
        accent_end = box[2] if character in _ACCENTS else None
    return "".join(characters), places


def _set_type(line: Line, text: pypdfium2.PdfTextPage, run: list[Glyph]) -> None:
    """From five characters along the line."""
    indices = [run[(len(run) - 1) * step // 4].at for step in range(5)]
    line.size = round(median(font_size(text, index) for index in indices), 1)
    if line.size < 2:  # a bitmap font has no size of its own
        line.size = round(line.top - line.bottom)
    line.bold = all(_BOLD.search(font_name(text, index)) for index in indices)
