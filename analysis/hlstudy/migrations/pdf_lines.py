"""A PDF's lines of text, each with its place and type."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from statistics import median

import pypdfium2
from pypdfium2 import raw

from hlstudy.documents.model import Unusable
from hlstudy.documents.pdf_glyphs import opened  # for its lock: PDFium is not safe in two threads at once

MAX_PAGES = 1000
MAX_CHARACTERS = 5_000_000
UNKNOWN = "\ufffd"

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, with y going up."""
Place = tuple[int, int] | None
"""A character's page, and its index there. None for a space."""

_BOLD = re.compile(r"bold|black|demi|-medi|cmbx|sfbx", re.IGNORECASE)
_MONOSPACED = re.compile(r"mono|courier|consolas|nimbusmon|cmtt|sftt", re.IGNORECASE)
_ACCENTS = dict(zip("´`¨ˆ˜ˇ˚¸", "\u0301\u0300\u0308\u0302\u0303\u030c\u030a\u0327", strict=True))


@dataclass(eq=False)
class Line:
    """Its edges are as the page is read, whichever way that is turned."""

    page: int
    left: float
    bottom: float
    right: float
    top: float
    text: str = ""
    places: list[Place] = field(default_factory=list)
    size: float = 0
    bold: bool = False
    monospaced: bool = False
    in_margin: bool = False
    """Whether it is in the top or bottom twelfth of the page."""


def read_lines(data: bytes) -> list[list[Line]]:
    """Each page's lines, in the order in which they are drawn."""
    pages, characters = [], 0
    with opened(data) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Unusable(f"has {len(pdf):,} pages, more than the limit of {MAX_PAGES:,}", "Split it.")
        for number in range(len(pdf)):
            with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
                characters += text.count_chars()
                if characters > MAX_CHARACTERS:
                    raise Unusable(f"has more than the limit of {MAX_CHARACTERS:,} characters", "Split it.")
                pages.append(_lines(text, number, page.get_bbox()))
    return pages


def quarter_turns(text: pypdfium2.PdfTextPage, index: int) -> int:
    """How far a character is turned clockwise."""
    return round(float(raw.FPDFText_GetCharAngle(text, index)) / (math.pi / 2)) % 4


def upright(box: Box, turns: int) -> Box:
    for _ in range(turns):
        box = (-box[3], box[0], -box[1], box[2])
    return box


def _lines(text: pypdfium2.PdfTextPage, page: int, paper: Box) -> list[Line]:
    count = text.count_chars()
    if count <= 0:
        return []
    turns = Counter(quarter_turns(text, index) for index in range(0, count, 7)).most_common(1)[0][0]
    lines: list[Line] = []
    rect, spaced = raw.FS_RECTF(), False
    for index in range(count):
        character = _character(raw.FPDFText_GetUnicode(text.raw, index))
        if character.isspace():
            spaced = True
            continue
        raw.FPDFText_GetLooseCharBox(text.raw, index, rect)
        box = upright((rect.left, rect.bottom, rect.right, rect.top), turns)
        if not lines or not _goes_on(lines[-1], box):
            lines.append(Line(page, *box))
        elif character.isdigit() and _is_footnote_mark(lines[-1], box):
            continue
        elif spaced:
            lines[-1].text += " "
            lines[-1].places.append(None)
        _append(lines[-1], character, (page, index), box)
        spaced = False
    _, foot, _, head = upright(paper, turns)
    kept = []
    for line in lines:
        indices = [place[1] for place in line.places if place]
        # Text that runs another way is a stamp, or the label of an axis.
        if quarter_turns(text, indices[0]) == turns:
            _set_type(line, text, indices)
            line.in_margin = min(head - line.top, line.bottom - foot) < (head - foot) / 12
            kept.append(line)
    return kept


def _character(code: int) -> str:
    if code in (0x02, 0xAD, 0xFFFE):  # how PDFium gives a hyphen at the end of a line
        return "-"
    if 0xFB00 <= code <= 0xFB06:  # ligatures
        return unicodedata.normalize("NFKC", chr(code))
    if code in (0xF0B7, 0xF0A7):  # Word's bullets
        return "•"
    if code > 0x10FFFF or (unicodedata.category(chr(code)) in ("Cc", "Co", "Cs") and chr(code) not in "\t\r\n"):
        return UNKNOWN
    return chr(code)


def _goes_on(line: Line, box: Box) -> bool:
    """Whether the character is level with the line, and nearer than the next column would be."""
    left, bottom, right, top = box
    height = max(top - bottom, line.top - line.bottom)
    level = min(top, line.top) - max(bottom, line.bottom) >= 0.3 * min(top - bottom, line.top - line.bottom)
    widest_gap = 3 * height if len(line.text) < 8 else 1.5 * height  # a bullet or a number stands further off
    return level and max(left - line.right, line.left - right) < widest_gap


def _is_footnote_mark(line: Line, box: Box) -> bool:
    """A raised digit after punctuation. One after a letter or a digit may be a power."""
    return line.text[-1] in ".,;:!?”" and box[1] > line.bottom + 0.25 * (line.top - line.bottom)


def _append(line: Line, character: str, place: Place, box: Box) -> None:
    if line.text[-1:] in _ACCENTS and box[0] < line.right - 1:  # TeX draws an accent, then its letter under it
        character = unicodedata.normalize("NFC", character.replace("ı", "i") + _ACCENTS[line.text[-1]])
        line.text = line.text[:-1]
        line.places.pop()
    if len(line.text) < 4:  # past a bullet or a footnote's number
        line.bottom, line.top = box[1], box[3]
    line.text += character
    line.places += [place] * len(character)
    line.left, line.right = min(line.left, box[0]), max(line.right, box[2])


def _set_type(line: Line, text: pypdfium2.PdfTextPage, indices: list[int]) -> None:
    """From five characters along the line."""
    sizes, fonts = [], []
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    for index in (indices[(len(indices) - 1) * step // 4] for step in range(5)):
        raw.FPDFText_GetMatrix(text, index, matrix)
        sizes.append(abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d))
        raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
        fonts.append(name.value.decode("latin-1"))
    line.size = round(median(sizes), 1)
    if line.size < 2:  # a bitmap font has no size of its own
        line.size = round(line.top - line.bottom)
    line.bold = all(map(_BOLD.search, fonts))
    line.monospaced = all(map(_MONOSPACED.search, fonts))
