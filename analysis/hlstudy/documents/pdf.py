"""A PDF's text in reading order, and where each of its characters is drawn."""

from collections import Counter
from typing import NamedTuple

import regex

from hlstudy.documents.model import GAP, Document, LeftOut, Piece, Unusable, assemble
from hlstudy.documents.pdf_direction import RIGHT_TO_LEFT, UNORDERED
from hlstudy.documents.pdf_furniture import without_furniture
from hlstudy.documents.pdf_glyphs import UNKNOWN
from hlstudy.documents.pdf_joining import Joiner
from hlstudy.documents.pdf_layout import columns
from hlstudy.documents.pdf_lines import NOWHERE, Line, Page, Places, as_places
from hlstudy.documents.pdf_pages import read_pages
from hlstudy.documents.pdf_paragraphs import paragraphs

_RECOGNISE = "Run text recognition (OCR) on it, or use the file that it was made from."
_USE_SOURCE = "Use the file that it was made from, or save its text as .txt."
_STRAY_VOWEL = regex.compile(r"(?<!\S)(?=\p{M})[\u0900-\u0dff\u1000-\u109f\u1780-\u17ff]")
"""An Indic vowel sign that starts a word: it is stored where it is drawn, before the consonant that it follows."""


class Drawn(NamedTuple):
    """Where a document's text is in its PDF."""

    places: Places
    """One for each character of the text."""
    pages: list[Page]


def read_pdf(data: bytes, processes: int = 1) -> tuple[Document, Drawn]:
    drawn_pages = read_pages(data, processes)
    pages, left_out = [page.lines for page in drawn_pages], [one for page in drawn_pages for one in page.left_out]
    _check_order([line for lines in pages for line in lines])
    _check_text(pages)
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    body_size = max(sizes.most_common(1)[0][0], 1)
    pages, furniture = without_furniture(pages, body_size)
    left_out = _unread(pages) + left_out + furniture
    found = paragraphs([column for lines in pages for column in columns(lines)], body_size)
    joiner = Joiner(found)
    heading_sizes = sorted({paragraph.size for paragraph in found if paragraph.is_heading}, reverse=True)
    pieces, places = [], as_places()
    for paragraph in found:
        text, own = joiner.joined(paragraph.lines)
        if not any(map(str.isalnum, text)):
            left_out.append(LeftOut(f"signs with no words, on page {paragraph.lines[0].page + 1}", text))
            continue
        if paragraph.is_heading:
            piece = Piece(text, "heading", min(heading_sizes.index(paragraph.size) + 1, 6))
        elif marker := paragraph.marker:
            piece = Piece(text[len(marker) + 1 :], "item", 1, marker if len(marker) > 1 else "•")
        else:
            piece = Piece(text)
        pieces.append(piece)
        places += own[len(text) - len(piece.text) :] + as_places([NOWHERE] * len(GAP))
    return assemble(pieces, left_out=left_out), Drawn(places[: -len(GAP)], drawn_pages)


def _check_order(lines: list[Line]) -> None:
    """Refuse writing whose letters would come out in the wrong order."""
    for line in lines:
        if RIGHT_TO_LEFT.search(line.text) and UNORDERED.search(line.text):
            reason = f"has Arabic script or pointed Hebrew on page {line.page + 1}, which cannot be read in order"
            raise Unusable(reason, _USE_SOURCE)
        if _STRAY_VOWEL.search(line.text):
            raise Unusable(f"has vowel signs apart from their letters on page {line.page + 1}", _USE_SOURCE)
    if 2 * sum(len(line.text) == 1 for line in lines) > sum(len(line.text) for line in lines) > 20:
        raise Unusable("has its letters one below another, as in vertical writing", _USE_SOURCE)


def _check_text(pages: list[list[Line]]) -> None:
    texts = ["".join(line.text for line in lines).replace(" ", "") for lines in pages]
    empty = sum(len(text) < 10 for text in texts)
    if not pages or 2 * empty > len(pages):
        raise Unusable(f"has no text on {empty} of its {len(pages)} pages, as in a scan", _RECOGNISE)
    text = "".join(texts)
    letters = len(regex.sub(r"[^\p{L}\p{M}]+", "", text))
    if text.count(UNKNOWN) > 0.05 * len(text) or letters < 0.4 * len(text):
        raise Unusable("has garbled text, or hardly any words: its fonts may not name their letters", _RECOGNISE)


def _unread(pages: list[list[Line]]) -> list[LeftOut]:
    found = []
    for number, lines in enumerate(pages, 1):
        if not any(character.isalpha() for line in lines for character in line.text):
            found.append(LeftOut(f"page {number} has no text: it is blank, a picture or a scan", ""))
        # One that starts a line is a bullet.
        if unnamed := [line.text for line in lines if UNKNOWN in line.text.removeprefix(UNKNOWN + " ")]:
            found.append(LeftOut(f"characters that their font does not name, on page {number}", " ".join(unnamed)))
    return found
