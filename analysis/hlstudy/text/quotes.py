"""Finding a quotation in a document, whatever its case, spacing, punctuation and diacritics."""

import unicodedata
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from hlstudy.text.tokens import UNSPACED

_Rank = tuple[bool, bool, bool]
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

    def find(self, quote: str, prefix: str = "", suffix: str = "") -> list[tuple[int, int]]:
        """Start and end of the best matches, in reading order.

        A match between ``prefix`` and ``suffix`` beats one beside either, which beats the rest. Then a whole sentence
        beats whole words, which beat part of a word. Among those, an exact match wins.
        """
        before, after = fold(prefix), fold(suffix)
        ranked: dict[tuple[int, _Rank], list[tuple[int, int]]] = {}
        for rank, span in self._matches(quote):
            fits = 0
            if before or after:
                start, end = np.searchsorted(self._origin, span).tolist()
                fits = self._folded.endswith(before, 0, start) + self._folded.startswith(after, end)
            ranked.setdefault((fits, rank), []).append(span)
        return ranked[max(ranked)] if ranked else []

    def nearest(self, quote: str, start: float) -> tuple[int, int] | None:
        """The match that starts closest to an offset."""
        return min((span for _, span in self._matches(quote)), key=lambda span: abs(span[0] - start), default=None)

    def _matches(self, quote: str) -> Iterator[tuple[_Rank, tuple[int, int]]]:
        needle, exact = fold(quote), quote.strip()
        # "NA" is not a quotation of "national". Scripts without spaces have no whole words to ask for.
        needs_whole_word = len(exact.split()) == 1 and not UNSPACED.search(exact)
        at = self._folded.find(needle) if needle else -1
        while at >= 0:
            start, end = int(self._origin[at]), int(self._origin[at + len(needle) - 1]) + 1
            whole_words = not (self._continues(start - 1, -1) or self._continues(end, 1))
            verbatim = self._text.find(exact, max(0, end - len(exact)), start + len(exact))
            rank = ((at, at + len(needle)) in self._sentences, whole_words, verbatim >= 0)
            if whole_words or not needs_whole_word:
                yield rank, (verbatim, verbatim + len(exact)) if verbatim >= 0 else (start, end)
            at = self._folded.find(needle, at + 1)

    def _continues(self, at: int, step: int) -> bool:
        """Whether the word goes on at this offset, past any accents and vowel signs."""
        while 0 <= at < len(self._text) and unicodedata.category(self._text[at]).startswith("M"):
            at += step
        return 0 <= at < len(self._text) and self._text[at].isalnum() and not UNSPACED.match(self._text[at])
