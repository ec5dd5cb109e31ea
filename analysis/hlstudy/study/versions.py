"""A system's highlights in one document, or its summary of it, as the comparison task shows them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Version(NamedTuple):
    """Two versions look the same exactly when they are equal."""

    picks: list[int]
    """Positions of sentences."""
    spans: list[list[int]] | None = None
    """[position, start, end] within `one_line` of that sentence. None if the sentences are highlighted whole."""

    @property
    def is_empty(self) -> bool:
        return not self.picks


@dataclass(frozen=True)
class Summary:
    """Two summaries are equal when they look the same. A screen keeps line breaks, but not runs of spaces."""

    lines: tuple[str, ...]

    @property
    def is_empty(self) -> bool:
        return not self.lines


def summary_of(text: str) -> Summary:
    return Summary(tuple(map(one_line, text.strip().splitlines())))


def one_line(text: str) -> str:
    return " ".join(text.split())


def version_of(
    text: str, sentences: Sequence[tuple[str, int, int]], picked: Iterable[str], spans: Iterable[Sequence[int]]
) -> Version:
    """From the ids of the picked sentences, and the system's spans as offsets in the whole text."""
    ids, ordered = set(picked), sorted(map(tuple, spans))
    picks, shown, wholes = [], [], []
    for position, (sentence, start, end) in enumerate(sentences):
        if sentence in ids:
            within = [(max(a, start) - start, min(b, end) - start) for a, b in ordered if a < end and b > start]
            whole = [position, 0, len(one_line(text[start:end]))]
            picks.append(position)
            wholes.append(whole)
            shown += [[position, *stretch] for stretch in _stretches(text[start:end], within)] or [whole]
    return Version(picks, None if shown == wholes else shown)


def _stretches(sentence: str, spans: list[tuple[int, int]]) -> list[list[int]]:
    """Sorted spans of a sentence as offsets in its `one_line`, trimmed, and joined where no word parts them."""
    stretches: list[list[int]] = []
    line = one_line(sentence)
    for a, b in spans:
        end = len(one_line(sentence[:b]))
        start = end - len(one_line(sentence[a:b]))
        if start == end:
            continue
        if stretches and not line[stretches[-1][1] : start].strip():
            stretches[-1][1] = max(stretches[-1][1], end)
        else:
            stretches.append([start, end])
    return stretches
