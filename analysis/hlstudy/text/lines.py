"""Which line breaks in plain text the writer meant, and which only wrap a long line."""

import re
from itertools import groupby, pairwise

LIST_MARKER = re.compile(r"\s*(?:[-*+–—·]\s|[•‣◦▪●■・]|\(?(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{2,4})[.)]\s)")
_SPEAKER = re.compile(r"\s*(?:[\[(]?\d[\d:/., -]{3,22}(?:[AP]M)?[\])]?[ -]*)?(?:<\w+>|[\w.@-]+(?: [A-Z\d]\w*){0,2}:)\s")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_CLOSED = re.compile(r"[.!?。．！？؟।][\"“”„«»「」『』'‘’)\]]*$")
_STOP = re.compile(r"[.!?](?:\s|$)")
_WIDEST_WRAP = 130
_USUAL_WRAP = 60
_SHORT_ITEM = 20


def passages(text: str) -> list[tuple[int, int]]:
    """The stretches between the line breaks that were meant. No sentence crosses their ends."""
    if "\n" not in text and "\r" not in text:
        return [(0, len(text))]
    matches = list(_LINE.finditer(text))
    lines = [match.group().rstrip() for match in matches]
    wraps = _wraps(lines)
    has_capitals = not text.islower()
    ends = []
    for filled, group in groupby(range(len(lines)), key=lambda i: bool(lines[i])):
        if filled:
            rows = list(group)
            paragraph = slice(rows[0], rows[-1] + 1)
            goes_on = _goes_on(lines[paragraph], wraps[paragraph], has_capitals)
            ends += [matches[row].end() for row, on in zip(rows, [*goes_on, False], strict=True) if not on]
    return list(pairwise([0, *ends]))


def _goes_on(lines: list[str], wraps: list[bool], has_capitals: bool) -> list[bool]:
    """For each line of a paragraph but the last, whether the next line continues it."""
    lower = [line.lstrip()[0].islower() for line in lines]
    if len(lines) > 2 and any(lower[1:]) and has_capitals:  # It may be wrapped narrower than the rest of the text.
        wraps = [in_text or alone for in_text, alone in zip(wraps, _wraps(lines), strict=True)]
    if _is_bare_list(lines):
        return [False] * (len(lines) - 1)

    items = [bool(LIST_MARKER.match(line)) for line in lines]
    turns = [bool(_SPEAKER.match(line)) for line in lines]
    # One such line may be a chance of wrapping.
    is_list = sum(items) > 1
    is_chat = sum(turns) > 1 and (turns[0] or 2 * sum(turns) >= len(lines))
    goes_on, in_item = [], items[0]
    for row in range(1, len(lines)):
        opens_item = items[row] and (is_list or lines[row - 1].endswith(":"))
        if opens_item or (is_chat and turns[row]):
            goes_on.append(False)
        else:
            hangs = in_item and _indent(lines[row]) > _indent(lines[0])
            goes_on.append(hangs or wraps[row - 1] or (lower[row] and (has_capitals or wraps[row])))
        in_item = opens_item or (in_item and goes_on[-1])
    return goes_on


def _is_bare_list(lines: list[str]) -> bool:
    """A list without markers has no full stops. Its lines begin with capitals, or are a few words each."""
    if len(lines) < 3 or any(map(_STOP.search, lines)):
        return False
    return all(line.lstrip()[0].isupper() for line in lines) or all(
        len(line) <= _SHORT_ITEM and line[0].isalnum() for line in lines[1:]
    )


def _wraps(lines: list[str]) -> list[bool]:
    """For each line, whether the text is wrapped at a fixed width and the next word did not fit."""
    following = [(line.split(maxsplit=1) or [""])[0] for line in [*lines[1:], ""]]
    width = max((len(line) for line in lines if " " in line), default=max(map(len, lines)))
    full = [len(line) + 1 + len(word) > 0.9 * width for line, word in zip(lines, following, strict=True)]
    unfinished = [i for i, line in enumerate(lines) if line and following[i] and not _CLOSED.search(line[-20:])]
    wrapped = (
        width <= _WIDEST_WRAP
        and 2 * sum(full[i] for i in unfinished) >= len(unfinished)
        and (width >= _USUAL_WRAP or len(unfinished) >= 3 or any(following[i][0].islower() for i in unfinished))
    )
    return full if wrapped else [False] * len(lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
