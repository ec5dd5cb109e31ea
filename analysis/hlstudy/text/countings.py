"""Which unit a tool counted offsets in, where that depends on its version or on an option that it does not export."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import regex

from hlstudy.text.offsets import from_utf16

Offsets = list[tuple[int, int]]
Counting = Callable[[str, Offsets], Offsets]
"""Turns a text's spans into code points."""

_INSIDE_A_WORD = regex.compile(r"\w\w")
# Before Unicode 15.1, a cluster ended after a virama (UAX #29, rule GB9c).
_BEFORE_CONJUNCT = regex.compile(r"(?<=[\p{ccc=Virama}]\u200d?)(?=\p{L})")
# The usual counting gives way only if it cuts a word in many spans, and another does in almost none.
_MANY, _ALMOST_NONE = 0.3, 0.1


def code_points(text: str, spans: Offsets) -> Offsets:
    return spans


def utf16_units(text: str, spans: Offsets) -> Offsets:
    return [from_utf16(text, start, end) for start, end in spans]


def graphemes(text: str, spans: Offsets) -> Offsets:
    return _by_clusters(regex.findall(r"\X", text), spans)


def older_graphemes(text: str, spans: Offsets) -> Offsets:
    pieces = _BEFORE_CONJUNCT.split(text)
    return _by_clusters([cluster for piece in pieces for cluster in regex.findall(r"\X", piece)], spans)


def counting_of(marked: Sequence[tuple[str, Offsets]], usual: Counting, *others: Counting) -> Counting:
    """The counting under which the spans of these texts begin and end between words."""
    marked = [(text, spans) for text, spans in marked if spans and (not text.isascii() or "\r" in text)]
    best, fewest = usual, _ALMOST_NONE
    for other in others:
        disputed = [
            (_cuts_a_word(text, as_usual), _cuts_a_word(text, as_other))
            for text, spans in marked
            for as_usual, as_other in zip(usual(text, spans), other(text, spans), strict=True)
            if as_usual != as_other
        ]
        if disputed:
            usual_share, other_share = (cuts.count(True) / len(cuts) for cuts in zip(*disputed, strict=True))
            if usual_share >= _MANY and other_share < fewest:
                best, fewest = other, other_share
    return best


def _by_clusters(clusters: list[str], spans: Offsets) -> Offsets:
    edges = [0, *accumulate(map(len, clusters))]
    past_the_end = edges[-1] + 1
    return [(edges[start], edges[end]) if end < len(edges) else (start, past_the_end) for start, end in spans]


def _cuts_a_word(text: str, span: tuple[int, int]) -> bool:
    return span[1] > len(text) or any(cuts_a_word(text, at) for at in span)


def cuts_a_word(text: str, at: int) -> bool:
    return at > 0 and bool(_INSIDE_A_WORD.match(text, at - 1))
