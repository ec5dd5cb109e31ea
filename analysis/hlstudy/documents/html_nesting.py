"""A check before parsing, whose time grows with the number of tags times their depth."""

import re
from collections import Counter

from hlstudy.documents.model import Unusable

MAX_NESTING = 10_000
_MAX_STEPS = 300_000_000
_MAX_REOPENED = 2_000_000

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][a-z0-9:-]*)([^<>]*)",
    re.IGNORECASE | re.DOTALL,
)
_VOID = re.compile(r"area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr")
_ENDS_ITS_LIKE = re.compile(r"a|d[dt]|li|option|p|r[pt]|t[dhr]")
_FORMATTING = re.compile(r"b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u")
_HOLDS_ITEMS = ("ul", "ol", "dl", "table")


def check_nesting(source: str) -> None:
    """Follow the parser roughly: an element ends with the one around it, and a paragraph or item at the next."""
    stack: list[str] = []
    places: dict[str, list[int]] = {name: [] for name in _HOLDS_ITEMS}
    # The parser reopens unclosed formatting in each later block of its cell, up to three of each spelling.
    unclosed: dict[str, list[str]] = {}
    spellings: Counter[str] = Counter()
    steps = reopened = 0

    def close(name: str) -> None:
        depth = places[name][-1]
        while len(stack) > depth:
            places[stack.pop()].pop()

    for tag in _TAG.finditer(source):
        name = (tag[3] or "").lower()
        if not name or _VOID.fullmatch(name):
            continue
        open_at = places.setdefault(name, [])
        if tag[2]:
            if open_at:
                close(name)
            if unclosed.get(name):
                spellings[unclosed[name].pop()] -= 1
        elif name == "div" or not tag[4].endswith("/"):
            is_like = open_at and _ENDS_ITS_LIKE.fullmatch(name)
            if is_like and all(places[holder][-1:] < open_at[-1:] for holder in _HOLDS_ITEMS):
                close(name)
            open_at.append(len(stack))
            stack.append(name)
            if name in ("td", "th"):
                unclosed.clear()
                spellings.clear()
            elif name in ("p", "li", "div", "dd", "dt"):
                reopened += sum(map(len, unclosed.values()))
            elif _FORMATTING.fullmatch(name) and spellings[tag[0]] < 3:
                spellings[tag[0]] += 1
                unclosed.setdefault(name, []).append(tag[0])
        steps += len(stack)
        if len(stack) > MAX_NESTING:
            raise Unusable(f"nests elements deeper than the limit of {MAX_NESTING:,}", "Save its text as .txt.")
        if steps > _MAX_STEPS or reopened > _MAX_REOPENED:
            raise Unusable("has too many tags inside unclosed ones to be read in good time", "Save its text as .txt.")
