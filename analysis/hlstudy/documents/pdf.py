"""A PDF's text in reading order, and where each of its characters is drawn."""

import re
from collections import Counter
from itertools import pairwise

import regex

from hlstudy.documents.model import GAP, Document, Piece, Unusable, assemble
from hlstudy.documents.pdf_layout import columns, without_furniture
from hlstudy.documents.pdf_lines import UNKNOWN, Line, Place, read_lines
from hlstudy.documents.pdf_paragraphs import Paragraph, paragraphs

_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}。，、]{2}")
_RECOGNISE = "Run text recognition (OCR) on it, or use the file that it was made from."


def read_pdf(data: bytes) -> tuple[Document, list[Place]]:
    """The document, and a place for each character of its text."""
    pages = read_lines(data)
    _check_text(pages)
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    body_size = max(sizes.most_common(1)[0][0], 1)
    pages = _without_code(without_furniture(pages, body_size))
    found = paragraphs([column for lines in pages for column in columns(lines)], body_size)
    words = _whole_words(found)
    heading_sizes = sorted({paragraph.size for paragraph in found if paragraph.is_heading}, reverse=True)
    pieces, places = [], list[Place]()
    for paragraph in found:
        text, own = _joined(paragraph.lines, words)
        if not any(map(str.isalpha, text)):
            continue
        if paragraph.is_heading:
            piece = Piece(text, "heading", min(heading_sizes.index(paragraph.size) + 1, 6))
        elif marker := paragraph.marker:
            piece = Piece(text[len(marker) + 1 :], "item", 1, marker if len(marker) > 1 else "•")
        else:
            piece = Piece(text)
        pieces.append(piece)
        places += own[len(text) - len(piece.text) :] + [None] * len(GAP)
    return assemble(pieces), places[: -len(GAP)]


def _check_text(pages: list[list[Line]]) -> None:
    texts = ["".join(line.text for line in lines).replace(" ", "") for lines in pages]
    empty = sum(len(text) < 10 for text in texts)
    if not pages or 2 * empty > len(pages):
        raise Unusable(f"has no text on {empty} of its {len(pages)} pages, as in a scan", _RECOGNISE)
    text = "".join(texts)
    letters = len(regex.findall(r"[\p{L}\p{M}]", text))
    if text.count(UNKNOWN) > 0.05 * len(text) or letters < 0.4 * len(text):
        raise Unusable("has garbled text, or hardly any words: its fonts may not name their letters", _RECOGNISE)


def _without_code(pages: list[list[Line]]) -> list[list[Line]]:
    """Lines in a typewriter's face are code, unless most lines are so."""
    monospaced = [line.monospaced for lines in pages for line in lines]
    if 2 * sum(monospaced) > len(monospaced):
        return pages
    return [[line for line in lines if not line.monospaced] for lines in pages]


def _whole_words(found: list[Paragraph]) -> set[str]:
    """The document's words, less those that a line's end breaks."""
    text = "\n".join(line.text for paragraph in found for line in paragraph.lines).lower()
    return {word for word in re.findall(r"\w+(?:-\n?\w+)*", text) if "\n" not in word}


def _joined(lines: list[Line], words: set[str]) -> tuple[str, list[Place]]:
    characters, places = list(lines[0].text), list(lines[0].places)
    for above, line in pairwise(lines):
        if re.search(r"\w-$", above.text):
            if _is_broken_word(above.text, line.text, words):
                characters.pop()
                places.pop()
        elif not _UNSPACED.fullmatch(above.text[-1] + line.text[0]) and not re.search(r"\w[–—]$", above.text):
            characters.append(" ")
            places.append(None)
        characters += line.text
        places += line.places
    return "".join(characters), places


def _is_broken_word(above: str, below: str, words: set[str]) -> bool:
    """Whether the hyphen that ends a line is the typesetter's. The document's own spelling elsewhere decides."""
    start, end = _WORD.findall(above)[-1], _WORD.match(below)
    if not end:
        return False
    first, second = start.lower(), end[0].lower()
    if first + second in words:
        return True
    if f"{first}-{second}" in words or "-" in first + second or not (start.isalpha() and end[0][0].islower()):
        return False
    is_compound = min(len(first), len(second)) > 3 and first in words and second in words
    return not is_compound
