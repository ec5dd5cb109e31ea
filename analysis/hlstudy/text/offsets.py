"""Offsets as annotation tools count them, turned into code points of the text as it was saved."""

import html
import re
from collections.abc import Iterator

import numpy as np

from hlstudy.stats.arrays import Ints
from hlstudy.text.quotes import QuoteFinder, fold

_MARKUP = re.compile(r"</?[a-zA-Z!][^<>]*>|&#?\w+;")
_BREAKS = re.compile(r"</?(br|p|div|li|h\d|tr)\b", re.IGNORECASE)


def from_utf16(text: str, start: int, end: int) -> tuple[int, int]:
    """Offsets in UTF-16 units as code points. An offset past the end stays past the end."""
    if text.isascii() or max(text) <= "\uffff":
        return start, end
    units = text.encode("utf-16-le")
    first, last = (
        len(units[: 2 * at].decode("utf-16-le", "ignore")) + max(0, at - len(units) // 2) for at in (start, end)
    )
    return first, last


def anchor(text: str, start: int, end: int, stored: str | None, *, utf16: bool) -> tuple[int, int] | None:
    """Where a span lies, in code points. If the export stores the span's text, that decides how to count.

    None means that the stored text is nowhere in the document.
    """
    if not stored or not fold(stored):
        return from_utf16(text, start, end) if utf16 else (start, end)
    readings = list(_readings(text, start, end, utf16))
    for same in (str.strip, lambda piece: fold(piece.replace("\\n", " "))):
        for first, last in readings:
            if same(text[first:last]) == same(stored):
                return first, min(last, len(text))
    matches = QuoteFinder(text, []).find(stored.replace("\\n", " "))
    return min(matches, key=lambda match: abs(match[0] - start), default=None)


def _readings(text: str, start: int, end: int, utf16: bool) -> Iterator[tuple[int, int]]:
    readings = [from_utf16(text, start, end), (start, end)]
    yield from readings if utf16 else reversed(readings)
    if "\r\n" in text:  # some tools count a Windows line end as one character
        breaks = [match.start() - n for n, match in enumerate(re.finditer("\r\n", text))]
        first, last = np.searchsorted(breaks, [start, end]).tolist()
        yield start + first, end + last


def without_markup(source: str) -> tuple[str, Ints]:
    """The text that HTML or SGML shows, and for each offset into the source the offset into that text."""
    pieces, cursor = [], 0
    shown = np.ones(len(source), dtype=np.int64)
    for match in _MARKUP.finditer(source):
        tag = match[0]
        if tag.startswith("&"):
            text = html.unescape(tag)
        else:
            text = "\n\n" if _BREAKS.match(tag) else ""
        pieces += [source[cursor : match.start()], text]
        shown[match.start() : match.end()] = 0
        shown[match.start()] = len(text)
        cursor = match.end()
    return "".join([*pieces, source[cursor:]]), np.concatenate([[0], np.cumsum(shown)])
