"""The splitter of hlstudy 0.1.0, which says what a plain sentence number in a stored table means."""

import re
from itertools import pairwise

import sentencex

_QUOTES = "\"“”„«»「」『』'‘’"
_QUOTE = re.compile(r"[\"“”„«»「」『』]|(?<!\w)['‘’]|['‘’](?!\w)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_CLOSED = re.compile(rf"[.!?。！？؟।][{_QUOTES})\]]*$")
_GAP = re.compile(r"[”’」』\"'»“]*(?=\s|\Z)(?:\s»(?=\s|\Z))?|[”’」』]*")
_WIDEST_WRAP = 130


def split_as_0_1(text: str, language: str = "en") -> list[tuple[int, int]]:
    """The start and end of each sentence, in code points, without the space around it.

    A hard wrap does not end a sentence. A line break that the writer meant does, as does a full stop inside
    a quotation.
    """
    cuts = [0]
    for start, end in _blocks(text):
        cuts.extend(start + cut for cut in _cuts(text[start:end], language))
    spans: list[tuple[int, int]] = []
    for start, end in pairwise(cuts):
        piece = text[start:end]
        if not (core := piece.strip()):
            continue
        start += len(piece) - len(piece.lstrip())
        if spans and not any(map(str.isalnum, core)):
            spans[-1] = (spans[-1][0], start + len(core))
        else:
            spans.append((start, start + len(core)))
    return spans


def _cuts(block: str, language: str) -> list[int]:
    """Where sentences end. sentencex never splits a quotation, so it sees spaces for quotation marks."""
    masked = _QUOTE.sub(" ", block).replace("\r", " ").replace("\n", " ")
    cuts = []
    for found in sentencex.get_sentence_boundaries(language, masked)[:-1]:
        stop = found["start_index"] + len(found["text"].rstrip())
        gap = _GAP.match(block, stop)
        cut = gap.end() if gap else stop
        reported_speech = cut > stop and block[cut : cut + 8].lstrip()[:1].islower()
        if not reported_speech:
            cuts.append(cut)
    return [*cuts, len(block)]


def _blocks(text: str) -> list[tuple[int, int]]:
    """Stretches between the line breaks that are not hard wraps."""
    if "\n" not in text and "\r" not in text:
        return [(0, len(text))]
    matches = list(_LINE.finditer(text))
    lines = [match.group().rstrip() for match in matches]
    following = [(line.split(maxsplit=1) or [""])[0] for line in [*lines[1:], ""]]
    width = max((len(line) for line in lines if " " in line), default=max(map(len, lines)))
    full = [len(line) + 1 + len(word) > 0.9 * width for line, word in zip(lines, following, strict=True)]
    open_lines = [i for i, line in enumerate(lines) if line and following[i] and not _CLOSED.search(line)]
    runs_on = [word[:1].islower() for word in following]
    wrapped = (
        width <= _WIDEST_WRAP
        and 2 * sum(full[i] for i in open_lines) >= len(open_lines)
        and (width >= 60 or len(open_lines) >= 3 or any(runs_on[i] for i in open_lines))
    )
    cased = wrapped or not text.islower()
    ends = [
        match.end()
        for i, match in enumerate(matches)
        if not (lines[i] and following[i] and ((wrapped and full[i]) or (cased and runs_on[i])))
    ]
    return list(pairwise([0, *ends]))
