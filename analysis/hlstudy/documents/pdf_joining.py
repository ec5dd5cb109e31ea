"""What a line's end in a PDF stands for: a space, nothing, or a break within a word."""

import re
from itertools import pairwise

import regex

from hlstudy.documents.model import Unusable
from hlstudy.documents.pdf_direction import RIGHT_TO_LEFT
from hlstudy.documents.pdf_lines import NOWHERE, Line, Places, as_places
from hlstudy.documents.pdf_paragraphs import Paragraph

_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = regex.compile(r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\uff01-\uff60]{2}")
_RANGE_START = re.compile(r"(?<= )-\d+$")
"""How "1990-" comes from the end of a right-to-left line, where it looks just like a negative number."""
_HANGUL = regex.compile(r"\p{Hangul}{2}")
_KOREAN_ENDING = re.compile(
    r"(다\.|(을|를|는|의|에|에서|으로|로|고|며|니다|습니다|었다|했다|했습니다|았다|였다|았고|었고)\b)"
)
"""Particles and endings, with which no word starts."""
_KOREAN_LAST = "을를은는이가의에고다며로서와과도만게한된인할던면지께터"
"""The syllables with which most words end."""


class Joiner:
    """Joins a paragraph's lines, by what the whole document shows of its words and its typesetting."""

    def __init__(self, paragraphs: list[Paragraph]) -> None:
        text = "\n".join(line.text for paragraph in paragraphs for line in paragraph.lines).lower()
        self._words = {word for word in re.findall(r"\w+(?:-\n?\w+)*", text) if "\n" not in word}
        breaks = [pair for paragraph in paragraphs for pair in pairwise(paragraph.lines)]
        # Korean has spaces between words, but a line may end after any syllable.
        korean = [(above, below) for above, below in breaks if _HANGUL.fullmatch(above.text[-1] + below.text[0])]
        self._spaces_are_drawn = bool(korean) and any(above.ends_in_space for above, _ in breaks)
        if korean and not self._spaces_are_drawn and self._may_break_korean_words(korean, paragraphs):
            reason = "seems to break Korean words across lines, and does not show which breaks are spaces"
            raise Unusable(reason, "Use the file that it was made from, or save its text as .txt.")

    def joined(self, lines: list[Line]) -> tuple[str, Places]:
        characters, places = list(lines[0].text), as_places(lines[0].places)
        for above, line in pairwise(lines):
            if re.fullmatch(r"\w-", above.text[-2:]):
                if self._is_broken_word(above.text, line.text):
                    characters.pop()
                    places.pop()
            elif (
                line.text[0].isdigit()
                and RIGHT_TO_LEFT.search(above.text)
                and (start := _RANGE_START.search(above.text))
            ):
                at = -len(start[0])
                characters.append(characters.pop(at))
                places.append(places.pop(at))
            elif self._is_space(above, line):
                characters.append(" ")
                places.append(NOWHERE)
            characters += line.text
            places += line.places
        return "".join(characters), places

    def _may_break_korean_words(self, breaks: list[tuple[Line, Line]], paragraphs: list[Paragraph]) -> bool:
        """With no spaces drawn at the ends of lines, the text is known only if every line ends with a whole word."""
        for above, below in breaks:
            across = _WORD.findall(above.text)[-1] + _WORD.findall(below.text)[0]
            if _KOREAN_ENDING.match(below.text) or across in self._words:
                return True
        # A program that breaks after any syllable fills its lines. One that keeps words whole leaves some short.
        for paragraph in paragraphs:
            for above, below in pairwise(paragraph.lines):
                is_same_column = above.page == below.page and above.bottom > below.bottom
                if is_same_column and below.right - above.right > 2 * above.size:
                    return False
        return any(above.text[-1] not in _KOREAN_LAST for above, _ in breaks)

    def _is_space(self, above: Line, below: Line) -> bool:
        around = above.text[-1] + below.text[0]
        if self._spaces_are_drawn and _HANGUL.fullmatch(around):
            return above.ends_in_space
        return not _UNSPACED.fullmatch(around) and not re.fullmatch(r"\w[–—־]", above.text[-2:])

    def _is_broken_word(self, above: str, below: str) -> bool:
        """Whether the hyphen that ends a line is the typesetter's. The document's own spelling elsewhere decides."""
        start, end, words = _WORD.findall(above)[-1], _WORD.match(below), self._words
        if not end:
            return False
        first, second = start.lower(), end[0].lower()
        if first + second in words and not end[0].isdigit():
            return True
        if f"{first}-{second}" in words or "-" in first + second or not (start.isalpha() and end[0][0].islower()):
            return False
        is_compound = min(len(first), len(second)) > 3 and first in words and second in words
        return not is_compound
