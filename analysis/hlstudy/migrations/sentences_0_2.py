"""The splitter of hlstudy 0.2.0, which says what an id such as s3 means."""

import re
from collections.abc import Iterable
from itertools import pairwise

from hlstudy.migrations.lines import LIST_MARKER, passages
from hlstudy.migrations.sentences_0_1 import split_as_0_1
from hlstudy.text.blocks import Block

_OTHER_STOPS = re.compile("[。．！？؟।]")
_NO_SPACE = re.compile(r"[.!?](?<=[A-Za-z][a-z]{2}.)(?=[A-Z][a-z]*,? )")
_FOREIGN_CLOSING_QUOTE = re.compile(r"[“‘«»](?<=[.!?].)(?= )")
_THAI_SPACE = re.compile(r"(?<=[ก-๎]{20}) +(?=[ก-๎]{20})")
_QUOTED_IN_PASSING = re.compile(r"[\"“](?<=\w .)[^\"“”]{1,60}[\"”](?= [a-z])")
_JAPANESE_QUOTATIVE = re.compile("(?<=[」』])(?:と|って)")
_GERMAN_ORDINAL = re.compile(r"(?i)\b(?:d(?:er|ie|as|en|em|es)|[ai]m|vom|zu[mr]|beim|[ms]?eine?[mnrs]?) \d{1,3}\.$")


def split_as_0_2(text: str, blocks: list[Block], language: str) -> list[tuple[int, int]]:
    if not blocks:
        return _sentences(text, passages(text), language)
    prose = (block for block in blocks if block.kind != "heading")
    return [span for block in prose for span in _sentences(text, [(block.start, block.end)], language)]


def _sentences(text: str, stretches: Iterable[tuple[int, int]], language: str) -> list[tuple[int, int]]:
    """The sentences of adjoining stretches. Punctuation alone joins the sentence before it."""
    spans: list[tuple[int, int]] = []
    for first, last in stretches:
        line = text[first:last].replace("\r", " ").replace("\n", " ")
        for start, end in pairwise([0, *_cuts(line, language), len(line)]):
            piece = line[start:end]
            if not (core := piece.strip()):
                continue
            start += first + len(piece) - len(piece.lstrip())
            if spans and not any(map(str.isalnum, core)):
                spans[-1] = (spans[-1][0], start + len(core))
            else:
                spans.append((start, start + len(core)))
    return spans


def _cuts(line: str, language: str) -> list[int]:
    """Where one sentence ends and another begins: as a library says, less the places where they go wrong."""
    language_alone = re.split("[-_]", language.lower())[0]
    if language_alone == "en" and not _OTHER_STOPS.search(line):
        cuts = _english_cuts(line)
    else:
        cuts = {end for _, end in split_as_0_1(line, language)[:-1]}
    if language_alone == "th":  # Thai has no full stop. Short runs between spaces are names and listed things.
        cuts.update(space.start() for space in _THAI_SPACE.finditer(line))
    if language_alone == "de":
        cuts = {cut for cut in cuts if not _GERMAN_ORDINAL.search(line, max(0, cut - 15), cut)}
    if marker := LIST_MARKER.match(line):
        cuts.difference_update(range(marker.end() + 1))
    for quoted in _QUOTED_IN_PASSING.finditer(line):
        cuts.difference_update(range(quoted.start() + 1, quoted.end() + 1))
    return sorted(cut for cut in cuts if not _JAPANESE_QUOTATIVE.match(line, cut))


def _english_cuts(line: str) -> set[int]:
    from nupunkt import sent_spans

    line = _FOREIGN_CLOSING_QUOTE.sub("”", line)
    cuts = {start + len(line[start:end].rstrip()) for start, end in sent_spans(line)[:-1]}
    for stop in _NO_SPACE.finditer(line):  # Scraped text loses spaces. Would the stop end a sentence with one?
        before, after = line[max(0, stop.end() - 30) : stop.end()], line[stop.end() : stop.end() + 30]
        if len(sent_spans(f"{before.split()[-1]} {after.split()[0]}")) > 1:
            cuts.add(stop.end())
    return cuts
