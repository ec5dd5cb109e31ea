"""Sentence splitting that keeps offsets into the untouched text."""

import re
from collections.abc import Iterable
from itertools import pairwise

import sentencex

from hlstudy.text.blocks import Block
from hlstudy.text.lines import LIST_MARKER, passages

_OTHER_STOPS = re.compile("[。．！？؟।]")
_NO_SPACE = re.compile(r"[.!?](?<=[A-Za-z][a-z]{2}.)(?=[A-Z][a-z]*,? )")
_FOREIGN_CLOSING_QUOTE = re.compile(r"[“‘«»](?<=[.!?].)(?= )")
_THAI_SPACE = re.compile(r"(?<=[ก-๎]{20}) +(?=[ก-๎]{20})")
_QUOTED_IN_PASSING = re.compile(
    r"[\"“](?<=\w .)[^\"“”]{1,60}[\"”](?=[,;]| [a-z])"
    r"|「[^「」]{1,200}」(?=[とがをはにのもで、]|って|など)|『[^『』]{1,200}』(?=[とがをはにのもで、]|って|など)"
)
"""A quotation that is a part of the sentence around it. In Japanese, the particle after it shows that."""
_GOES_ON = re.compile(r"(?<=[」』])(?:と|って)|[\"”’'»」』)\]]*[,;:、，،]")
_NOTE_MARK = re.compile(
    r"(?=[\[\d⁰¹²³⁴-⁹])(?:"  # Most places fail this first test, which is quicker than looking behind.
    r"(?:(?<=[.!?])|(?<=[.!?][\"”’)]))(?:(?:\[\d{1,3}(?:[,–-] ?\d{1,3})*\])+|[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻–]*)(?= |$)"
    r"|(?:(?<=[a-zß-ÿ]{3}\.)|(?<=[)%”]\.)|(?<=[a-z]\.[\"”]))\d{1,3}(?:[,–-]\d{1,3})*(?= +[\"“]?[A-ZÀ-Þ]))"
)
"""The number of a footnote or a reference, after a full stop."""
_WORD_OR_ABBREVIATION = re.compile(
    r"(?<![\w.-])(?:[Nn]o|art|fig|ill|sat|sun|wed|mar|miss|mass|wash)\.[\"”’]?(?= +[\"“]?(?:[A-Z][a-z]|I ))"
)
"""Before a word with a capital, these are words. As abbreviations they have a capital, or stand before a number."""
_ARABIC_TITLE = re.compile(r"(?<!\w)(?<!\d )(?:و[دأ]|[ء-ي])\.$")
"""One letter, as for doctor or professor. After a year it names the calendar, and may end a sentence."""
_QUOTE = re.compile(r"[\"“”„«»「」『』]|(?<!\w)['‘’]|['‘’](?!\w)")
_CLOSING_QUOTES = re.compile(r"[”’」』\"'»“]*(?=\s|\Z)(?:\s»(?=\s|\Z))?|[”’」』]*")
_GERMAN_ORDINAL = re.compile(r"(?i)\b(?:d(?:er|ie|as|en|em|es)|[ai]m|vom|zu[mr]|beim|[ms]?eine?[mnrs]?) \d{1,3}\.$")


def split_sentences(text: str, language: str = "en") -> list[tuple[int, int]]:
    """The start and end of each sentence of plain text, in code points, without the space around it.

    A hard wrap does not end a sentence. A line break that the writer meant does, as does a full stop inside
    a quotation.
    """
    return _sentences(text, passages(text), language)


def split_blocks(text: str, blocks: list[Block], language: str = "en") -> list[tuple[int, int]]:
    """The sentences of a document that has blocks. A heading holds none, and a line break ends nothing."""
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
    past_note = {mark.start(): mark.end() for mark in _NOTE_MARK.finditer(line)}
    bare = _NOTE_MARK.sub(lambda mark: " " * len(mark[0]), line) if past_note else line
    is_english = language_alone == "en" and not _OTHER_STOPS.search(line)
    cuts = _english_cuts(bare) if is_english else _other_cuts(bare, language)
    cuts = {past_note.get(cut, cut) for cut in cuts if not _ARABIC_TITLE.search(line, max(0, cut - 3), cut)}
    if language_alone == "th":  # Thai has no full stop. Short runs between spaces are names and listed things.
        cuts.update(space.start() for space in _THAI_SPACE.finditer(line))
    if language_alone == "de":
        cuts = {cut for cut in cuts if not _GERMAN_ORDINAL.search(line, max(0, cut - 15), cut)}
    if marker := LIST_MARKER.match(line):
        cuts.difference_update(range(marker.end() + 1))
    for quoted in _QUOTED_IN_PASSING.finditer(line):
        cuts.difference_update(range(quoted.start() + 1, quoted.end() + 1))
    return sorted(cut for cut in cuts if not _GOES_ON.match(line, cut))


def _other_cuts(line: str, language: str) -> set[int]:
    """sentencex never splits a quotation, so it sees spaces for quotation marks."""
    cuts = set()
    for found in sentencex.get_sentence_boundaries(language, _QUOTE.sub(" ", line))[:-1]:
        stop = found["start_index"] + len(found["text"].rstrip())
        closing = _CLOSING_QUOTES.match(line, stop)
        cut = closing.end() if closing else stop
        reported_speech = cut > stop and line[cut : cut + 8].lstrip()[:1].islower()
        if not reported_speech:
            cuts.add(cut)
    return cuts


def _english_cuts(line: str) -> set[int]:
    from nupunkt import sent_spans

    line = _FOREIGN_CLOSING_QUOTE.sub("”", line)
    cuts = {start + len(line[start:end].rstrip()) for start, end in sent_spans(line)[:-1]}
    cuts.update(word.end() for word in _WORD_OR_ABBREVIATION.finditer(line))
    for stop in _NO_SPACE.finditer(line):  # Scraped text loses spaces. Would the stop end a sentence with one?
        before, after = line[max(0, stop.end() - 30) : stop.end()], line[stop.end() : stop.end() + 30]
        if len(sent_spans(f"{before.split()[-1]} {after.split()[0]}")) > 1:
            cuts.add(stop.end())
    return cuts
