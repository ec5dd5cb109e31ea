"""A copy of a PDF with highlight annotations."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from itertools import groupby

import pypdfium2
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Highlight
from pypdf.errors import DependencyError, PyPdfError
from pypdf.generic import ArrayObject, FloatObject, NameObject, TextStringObject

from hlstudy.documents.copies import AUTHOR
from hlstudy.documents.model import Unusable
from hlstudy.documents.pdf_glyphs import Box, opened, quarter_turns, upright
from hlstudy.documents.pdf_lines import Place

_AS_PAGE = "Give --out a name that ends in .html."


def is_signed(data: bytes) -> bool:
    """A signature covers the file's bytes, so no copy keeps it. It is never compressed (ISO 32000-1, 12.8.1)."""
    return bool(re.search(rb"/ByteRange\s*\[\s*\d", data))


def highlighted(data: bytes, passages: Iterable[tuple[str, list[Place]]]) -> bytes:
    """Each passage, given as its text and its characters' places, gets one annotation on each of its pages."""
    on_page: defaultdict[int, list[tuple[str, list[int]]]] = defaultdict(list)
    for words, places in passages:
        for number, own in groupby(filter(None, places), key=lambda place: place[0]):
            on_page[number].append((words, [index for _, index in own]))
    out = io.BytesIO()
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted:
            raise Unusable("is protected against changes", _AS_PAGE)
        writer = PdfWriter(clone_from=reader)
        with opened(data) as pdf:
            for number, marks in on_page.items():
                with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
                    for words, indices in marks:
                        writer.add_annotation(number, _annotation(text, indices, words))
        writer.write(out)
    except (PyPdfError, DependencyError) as error:
        raise Unusable(f"cannot be copied with annotations ({error})", _AS_PAGE) from None
    return out.getvalue()


def _annotation(text: pypdfium2.PdfTextPage, indices: list[int], words: str) -> Highlight:
    turns = quarter_turns(text, indices[0])
    strips: list[Box] = []
    for index in indices:
        box = upright(text.get_charbox(index, loose=True), turns)
        if strips and _is_beside(strips[-1], box):
            strips[-1] = _around([strips[-1], box])
        else:
            strips.append(box)
    points: list[float] = []
    for left, bottom, right, top in strips:
        # The order that viewers expect, which is not the one in ISO 32000's figure.
        for x, y in ((left, top), (right, top), (left, bottom), (right, bottom)):
            points += upright((x, y, x, y), -turns % 4)[:2]
    quads = ArrayObject(map(FloatObject, points))
    rect = upright(_around(strips), -turns % 4)
    annotation = Highlight(rect=rect, quad_points=quads, highlight_color="ffe95c", printing=True)
    annotation[NameObject("/T")] = TextStringObject(AUTHOR)
    annotation[NameObject("/Contents")] = TextStringObject(words)
    return annotation


def _is_beside(strip: Box, box: Box) -> bool:
    middle, height = (box[1] + box[3]) / 2, strip[3] - strip[1]
    return strip[1] < middle < strip[3] and max(box[0] - strip[2], strip[0] - box[2]) < 3 * height


def _around(boxes: list[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)
