"""Finding a quotation in a document, whatever its case, spacing, punctuation and diacritics."""

import unicodedata
from collections.abc import Collection
from functools import cache

import numpy as np

_TATWEEL = "\u0640"


@cache
def _fold(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character).casefold()
    return "".join(part for part in parts if part.isalnum() and part != _TATWEEL)


def fold(text: str) -> str:
    """Only the letters and digits, without case or diacritics."""
    return "".join(map(_fold, text))


class QuoteFinder:
    """Locates quotations in one text, whose sentences start and end at the given offsets."""

    def __init__(self, text: str, sentences: Collection[tuple[int, int]]) -> None:
        pieces = list(map(_fold, text))
        self._text = text
        self._folded = "".join(pieces)
        self._origin = np.repeat(np.arange(len(text)), list(map(len, pieces)))
        self._sentences = {tuple(pair) for pair in np.searchsorted(self._origin, list(sentences)).tolist()}

    def find(self, quote: str) -> list[tuple[int, int]]:
        """Start and end of the best matches, in reading order.

        A whole sentence beats whole words, which beat part of a word. Among those, an exact match wins.
        """
        needle = fold(quote)
        ranked: dict[tuple[bool, bool, bool], list[tuple[int, int]]] = {}
        exact = quote.strip()
        at = self._folded.find(needle) if needle else -1
        while at >= 0:
            start, end = int(self._origin[at]), int(self._origin[at + len(needle) - 1]) + 1
            whole_words = not (self._text[start - 1 : start].isalnum() or self._text[end : end + 1].isalnum())
            verbatim = self._text.find(exact, max(0, end - len(exact)), start + len(exact))
            rank = ((at, at + len(needle)) in self._sentences, whole_words, verbatim >= 0)
            span = (verbatim, verbatim + len(exact)) if verbatim >= 0 else (start, end)
            ranked.setdefault(rank, []).append(span)
            at = self._folded.find(needle, at + 1)
        return ranked[max(ranked)] if ranked else []
