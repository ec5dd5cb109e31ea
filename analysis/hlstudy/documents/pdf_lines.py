"""A PDF's lines of text, each with its place and type."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple, TypeAlias

import numpy as np
import pypdfium2

from hlstudy.documents.model import LeftOut, Unusable
from hlstudy.documents.pdf_direction import RIGHT_TO_LEFT, as_read, from_the_left
from hlstudy.documents.pdf_glyphs import (
    Box,
    Glyph,
    Glyphs,
    all_upright,
    are_level,
    font_name,
    font_size,
    is_drawn_space,
    quarter_turns,
    read_glyphs,
    turning,
    upright,
)
from hlstudy.documents.pdf_scripts import with_scripts
from hlstudy.stats.arrays import Floats

MAX_CHARACTERS = 5_000_000

Places: TypeAlias = "array[int]"
"""For each character, its page times `MAX_CHARACTERS`, plus its index there. A list takes five times the memory."""
NOWHERE = -1
"""The place of a space."""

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
    places: Places
    size: float = 0
    bold: bool = False
    in_margin: bool = False
    """Whether it is in the top or bottom twelfth of the page."""
    ends_in_space: bool = False


class Page(NamedTuple):
    lines: list[Line]
    """In the order in which they are drawn."""
    left_out: list[LeftOut]
    """The text that is in none of them."""
    turns: int
    """How far its text is turned, in right angles."""
    boxes: Floats
    """Each character's, by its index on the page, turned upright."""


def as_places(places: Iterable[int] = ()) -> Places:
    return array("q", places)


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise Unusable(f"has more than the limit of {MAX_CHARACTERS:,} characters", "Split it.")


def read_page(pdf: pypdfium2.PdfDocument, number: int) -> Page:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
        check_characters(text.count_chars())
        paper = page.get_bbox()
        shown, outside = read_glyphs(text, paper)
        turns, boxes = _usual_turns(shown, text), np.zeros((text.count_chars(), 4))
        boxes[shown.at] = shown.boxes = all_upright(shown.boxes, turns)
        lines, sideways = _lines(shown, text, number, turns, paper) if shown else ([], [])
    left_out = []
    if outside:
        left_out.append(LeftOut(f"text outside the visible page, on page {number + 1}", outside.words))
    if sideways:
        left_out.append(LeftOut(f"sideways text, on page {number + 1}", Glyphs.of(sideways).words))
    return Page(lines, left_out, turns, boxes)


def _usual_turns(glyphs: Glyphs, text: pypdfium2.PdfTextPage) -> int:
    counts = Counter(quarter_turns(text, index) for index in glyphs.at[:: 1 + len(glyphs) // 100])
    return max(counts, key=counts.__getitem__, default=0)


def _lines(
    glyphs: Glyphs, text: pypdfium2.PdfTextPage, page: int, turns: int, paper: Box
) -> tuple[list[Line], list[Glyph]]:
    """The lines, and the glyphs that run another way than most: a stamp, or the label of an axis."""
    letters = "".join(glyphs.texts)
    rtl_letters = len(RIGHT_TO_LEFT.findall(letters))
    is_rtl = rtl_letters > 0 and 2 * rtl_letters > sum(map(str.isalpha, letters))
    _, foot, _, head = upright(paper, turns)
    lines, sideways = [], list[Glyph]()
    for run, box in _runs(from_the_left(glyphs) if rtl_letters else glyphs):
        askew = (turning(text, run.at[0]) - turns) % 4
        if 0.3 < askew < 3.7:  # any less may be italics, or a crooked scan
            sideways += run
            continue
        line = Line(page, *box, *_spelt(_with_accents(with_scripts(run, text, turns)), page))
        _set_type(line, text, run)
        line.in_margin = min(head - line.top, line.bottom - foot) < (head - foot) / 12
        line.ends_in_space = is_drawn_space(text, run.at[-1] + 1)
        if rtl_letters:
            read = as_read(line.text, is_rtl)
            line.text = "".join(character for _, character in read)
            line.places = as_places(line.places[index] for index, _ in read)
        if is_rtl:
            line.left, line.right = -line.right, -line.left
        lines.append(line)
    return lines, sideways


def _runs(glyphs: Glyphs) -> list[tuple[Glyphs, Box]]:
    """Glyphs that are level with each other and nearer than the next column would be, with the box around them."""
    found = []
    boxes = zip(*glyphs.boxes.T.tolist(), strict=True)
    start, (left, bottom, right, top) = 0, next(boxes)
    for index, box in enumerate(boxes, 1):
        length = index - start
        if length >= 4 and bottom < (box[1] + box[3]) / 2 < top and left <= box[0] <= right + top - bottom:
            goes_on = True  # nearly every glyph, so it is settled first
        else:
            height = max(box[3] - box[1], top - bottom)
            widest_gap = 3 * height if length < 8 else 1.5 * height  # a bullet or a number stands further off
            goes_on = are_level((left, bottom, right, top), box) and max(box[0] - right, left - box[2]) < widest_gap
            if goes_on:
                left = min(left, box[0])
                if length < 4 and box[3] - box[1] > 0.9 * (top - bottom):  # past a bullet or a footnote's number
                    bottom, top = box[1], box[3]
        if not goes_on:
            found.append((glyphs[start:index], (left, bottom, right, top)))
            start, (left, bottom, right, top) = index, box
        elif box[2] > right:
            right = box[2]
    return [*found, (glyphs[start:], (left, bottom, right, top))]


def _with_accents(run: Glyphs) -> Glyphs:
    """TeX draws an accent, then its letter under it. The two become one glyph."""
    if _ACCENTS.keys().isdisjoint(run.texts):
        return run
    found: list[Glyph] = []
    for glyph in run:
        if found and found[-1].text in _ACCENTS and not glyph.spaced and glyph.box[0] < found[-1].box[2] - 1:
            accent = found.pop()
            letter = unicodedata.normalize("NFC", glyph.text.replace("ı", "i") + _ACCENTS[accent.text])
            found.append(glyph._replace(text=letter, spaced=accent.spaced))
        else:
            found.append(glyph)
    return Glyphs.of(found)


def _spelt(run: Glyphs, page: int) -> tuple[str, Places]:
    first, places = page * MAX_CHARACTERS, list[int]()
    for text, index, spaced in zip(run.texts, run.at, run.spaced, strict=True):
        if spaced and places:
            places.append(NOWHERE)
        if len(text) == 1:
            places.append(first + index)
        else:
            places += [first + index] * len(text)
    return run.words, as_places(places)


def _set_type(line: Line, text: pypdfium2.PdfTextPage, run: Glyphs) -> None:
    """From five characters along the line."""
    indices = [run.at[(len(run) - 1) * step // 4] for step in range(5)]
    sizes = [font_size(text, index) for index in indices[:3]]
    if min(sizes) < max(sizes):  # Otherwise the other two cannot change the median.
        sizes += [font_size(text, index) for index in indices[3:]]
    line.size = round(median(sizes), 1)
    if line.size < 2:  # a bitmap font has no size of its own
        line.size = round(line.top - line.bottom)
    line.bold = all(_BOLD.search(font_name(text, index)) for index in indices)
