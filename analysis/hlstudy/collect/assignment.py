"""Who sees what next: always the least-seen document, pair and side, with ties broken at random.

A view counts while it is held, and for good once it is finished. One that someone abandons stops counting
when its hold runs out, so others make up for it.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

Pair = tuple[str, str]


class Load(NamedTuple):
    """The views of a document with a pair of systems: those finished or still held, and those finished."""

    document: str
    left: str | None
    right: str | None
    seen: int
    finished: int


class Loads:
    """How often each document, pair and side has been seen, from `Store.loads`."""

    def __init__(self, rows: Iterable[Load]) -> None:
        self._seen: Counter[object] = Counter()
        self._finished: Counter[object] = Counter()
        for row in rows:
            self.add(row)

    def add(self, load: Load) -> None:
        document, left, right, seen, finished = load
        pair = frozenset((left, right))
        for key in (document, pair, (document, pair), (left, right), (document, left, right)):
            self._seen[key] += seen
            self._finished[key] += finished

    def of_text(self, document: str, system: str | None) -> int:
        """The views of a document, or of one system's text for it."""
        return self._seen[_text_key(document, system)]

    def of_pair(self, pair: Pair) -> int:
        return self._seen[frozenset(pair)]

    def least_seen_first(self, documents: Sequence[str], texts: Callable[[str], Sequence[str | None]]) -> list[str]:
        """A document stands where its least-seen text does."""

        def order(document: str) -> tuple[float, ...]:
            return min(self._order(_text_key(document, system)) for system in texts(document))

        return sorted(documents, key=order)

    def even_system(self, document: str, systems: Sequence[str]) -> str:
        """For a view that shows one system alone."""
        return min(systems, key=lambda system: self._order((document, system, None), (system, None)))

    def even_pair(self, document: str, pairs: Sequence[Pair]) -> Pair:
        return min(pairs, key=lambda pair: self._order((document, frozenset(pair)), frozenset(pair)))

    def sides(self, document: str, pair: Pair) -> Pair:
        a, b = pair
        return min([(a, b), (b, a)], key=lambda sides: self._order(sides, (document, *sides)))

    def _order(self, *keys: object) -> tuple[float, ...]:
        return *(self._seen[key] for key in keys), *(self._finished[key] for key in keys), random.random()


def _text_key(document: str, system: str | None) -> object:
    return document if system is None else (document, system, None)
