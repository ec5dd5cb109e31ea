"""A copy of a PDF with highlight annotations."""

import codecs
import io
import re
from collections.abc import Collection

import numpy as np
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Highlight
from pypdf.errors import DependencyError, PyPdfError
from pypdf.generic import ArrayObject, ByteStringObject, FloatObject, NameObject, TextStringObject

from hlstudy.documents.copies import AUTHOR
from hlstudy.documents.model import Unusable
from hlstudy.documents.pdf import Drawn
from hlstudy.documents.pdf_glyphs import Box, upright
from hlstudy.documents.pdf_lines import MAX_CHARACTERS, NOWHERE
from hlstudy.progress import progress

_AS_PAGE = "Give --out a name that ends in .html."


def is_signed(data: bytes) -> bool:
    """A signature covers the file's bytes, so no copy keeps it. It is never compressed (ISO 32000-1, 12.8.1)."""
    return bool(re.search(rb"/ByteRange\s*\[\s*\d", data))


def highlighted(data: bytes, text: str, drawn: Drawn, passages: Collection[slice]) -> bytes:
    """Each passage of the text gets one annotation on each of its pages."""
    out = io.BytesIO()
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted:
            raise Unusable("is protected against changes", _AS_PAGE)
        writer = PdfWriter(clone_from=reader)
        for passage in progress(passages, "drawing highlights"):
            places = np.array(drawn.places[passage])
            numbers, indices = np.divmod(places[places != NOWHERE], MAX_CHARACTERS)
            for number in np.unique(numbers).tolist():
                page = drawn.pages[number]
                boxes = page.boxes[indices[numbers == number]].tolist()
                writer.add_annotation(number, _annotation(_strips(boxes), page.turns, text[passage]))
        writer.write(out)
    except (PyPdfError, DependencyError) as error:
        raise Unusable(f"cannot be copied with annotations ({error})", _AS_PAGE) from None
    return out.getvalue()


def _strips(boxes: list[Box]) -> list[Box]:
    """The box around each run of boxes that are beside one another."""
    strips = []
    west, south, east, north = boxes[0]
    for left, bottom, right, top in boxes[1:]:
        reach = 3 * (north - south)
        if not (south < (bottom + top) / 2 < north and left - east < reach and west - right < reach):
            strips.append((west, south, east, north))
            west, south, east, north = left, bottom, right, top
        elif left < west or bottom < south or top > north:
            west, south, east, north = _around([(west, south, east, north), (left, bottom, right, top)])
        elif right > east:
            east = right
    return [*strips, (west, south, east, north)]


def _annotation(strips: list[Box], turns: int, words: str) -> Highlight:
    points: list[float] = []
    for left, bottom, right, top in strips:
        # The order that viewers expect, which is not the one in ISO 32000's figure.
        for x, y in ((left, top), (right, top), (left, bottom), (right, bottom)):
            points += upright((x, y, x, y), -turns % 4)[:2]
    quads = ArrayObject(map(FloatObject, points))
    rect = upright(_around(strips), -turns % 4)
    annotation = Highlight(rect=rect, quad_points=quads, highlight_color="ffe95c", printing=True)
    annotation[NameObject("/T")] = TextStringObject(AUTHOR)
    annotation[NameObject("/Contents")] = ByteStringObject(codecs.BOM_UTF16_BE + words.encode("utf-16-be"))
    return annotation


def _around(boxes: list[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)
