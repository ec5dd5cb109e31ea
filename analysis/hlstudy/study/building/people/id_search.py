"""Finding people's ids inside other text."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from hlstudy.stats.arrays import Bools
from hlstudy.text.lexicon import usual_tags

_PREFIX = 8
_ALTERNATIVES_AT_ONCE = 2_000
_SHORTEST_NAME, _SHORTEST_CODE, _SHORTEST_NUMBER = 4, 5, 7
_LONG_NAME = 7
"""From this length, a name that runs into other letters is still that name. "Alice" in "malice" is not."""
_NUMBERED_ROLE = re.compile(r"[a-z]?[\W_]?\d{1,4}|[\d.,/-]{1,6}")


def lower(text: str) -> str:
    """Lower case of the same length, so that offsets hold."""
    return text.replace("İ", "i").lower()


def identifies(id_: str) -> bool:
    """Whether an id could tell a reader who someone is. ``120``, ``ann`` and ``expert`` could not."""
    if id_.isdigit():
        return len(id_) >= _SHORTEST_NUMBER
    if not id_.isalpha():
        return len(id_) >= _SHORTEST_CODE and not _NUMBERED_ROLE.fullmatch(id_)
    if id_.lower() == id_.upper():  # a script without case, in which names are short
        return len(id_) >= 2
    return len(id_) >= _SHORTEST_NAME and id_.lower() not in usual_tags()


class IdSearch:
    """Finds the ids in any letter case, whatever stands beside them, in time that does not grow with their number."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = set(map(lower, ids))
        self._lengths: dict[str, set[int]] = {}
        for start, length in {(id_[:2], len(id_)) for id_ in self._ids}:
            self._lengths.setdefault(start, set()).add(length)
        # Ignoring case makes every letter match its capital, but for this one.
        prefixes = sorted(re.escape(prefix).replace("i", "[iİ]") for prefix in {id_[:_PREFIX] for id_ in self._ids})
        starts = range(0, len(prefixes), _ALTERNATIVES_AT_ONCE)
        self._patterns = ["|".join(prefixes[start : start + _ALTERNATIVES_AT_ONCE]) for start in starts]

    @property
    def is_empty(self) -> bool:
        return not self._ids

    def may_hold_one(self, texts: pd.Series) -> Bools:
        """A quick first pass, which leaves `find` only a few texts."""
        found = np.zeros(len(texts), dtype=bool)
        for pattern in self._patterns:
            found |= texts.str.contains(pattern, case=False).to_numpy(dtype=bool)
        return found

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """Start and end of each id, from the left, and the longest where several start together."""
        lowered, start = lower(text), 0
        while start < len(text):
            end = start + 1
            for length in sorted(self._lengths.get(lowered[start : start + 2], ()), reverse=True):
                piece = lowered[start : start + length]
                if piece in self._ids and _stands_out(text, start, start + len(piece)):
                    end = start + len(piece)
                    yield start, end
                    break
            start = end


def _stands_out(text: str, start: int, end: int) -> bool:
    name, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    if not name.isalpha() or len(name) >= _LONG_NAME:
        return True
    return (name[0].isupper() or not before.islower()) and not after.islower()
