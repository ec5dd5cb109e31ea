"""A PDF's text in reading order."""

import re
from collections import Counter
from itertools import pairwise

import regex

from hlstudy.documents.model import Document, Unusable
from hlstudy.migrations.pdf_layout import columns, without_furniture
from hlstudy.migrations.pdf_lines import UNKNOWN, Line, read_lines
from hlstudy.migrations.pdf_paragraphs import Paragraph, paragraphs
from hlstudy.migrations.pieces import Piece, assemble

_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}。，、]{2}")
_RECOGNISE = "Run text recognition (OCR) on it, or use the file that it was made from."


def read_pdf(data: bytes) -> Document:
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
    pieces = []
    for paragraph in found:
        text = _joined(paragraph.lines, words)
        if not any(map(str.isalpha, text)):
            continue
        if paragraph.is_heading:
            piece = Piece(text, "heading", min(heading_sizes.index(paragraph.size) + 1, 6))
        elif marker := paragraph.marker:
            piece = Piece(text[len(marker) + 1 :], "item", 1, marker if len(marker) > 1 else "•")
        else:
            piece = Piece(text)
        pieces.append(piece)
    return assemble(pieces)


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


def _joined(lines: list[Line], words: set[str]) -> str:
    characters = list(lines[0].text)
    for above, line in pairwise(lines):
        if re.search(r"\w-$", above.text):
            if _is_broken_word(above.text, line.text, words):
                characters.pop()
        elif not _UNSPACED.fullmatch(above.text[-1] + line.text[0]) and not re.search(r"\w[–—]$", above.text):
            characters.append(" ")
        characters += line.text
    return "".join(characters)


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
