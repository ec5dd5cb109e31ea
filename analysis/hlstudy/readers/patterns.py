"""Patterns for column names, as in ``match``: reading one, and finding the one that a header follows."""

import re
from collections import defaultdict

from hlstudy.readers.files import Unreadable
from hlstudy.readers.names import FILL_IN, one_line
from hlstudy.study.settings import SETTINGS_FILE

_MOST_BLANKS = 4
_BREAK = re.compile(r"(\s*[\[\]_:|/]\s*|\s+[-–—]\s+|,\s+| #)")
_ROLES = {
    "document": r"\b(doc|document|article|story|passage)\W*(\d\w*|[a-z])?$|\bd\d+$",
    "system": r"\b(sys|system|model|summary|method)\W*(\d\w*|[a-z])?$",
    "criterion": r"\b(fluen|coheren|relevan|consisten|informative|faithful|accura|adequa|grammatical|readab)",
}


def compiled(template: str) -> re.Pattern[str]:
    """``Answer.{sentence}.on`` as a regular expression. ``*`` matches anything, and a space any spaces or breaks."""
    pieces = re.split(r"\{([A-Za-z]\w*)\}", template, flags=re.ASCII)
    names = pieces[1::2]
    if len(set(names)) < len(names) or len(names) + template.count("*") > _MOST_BLANKS:
        raise Unreadable(SETTINGS_FILE, f"match = {template!r} has too many blanks", "Use up to four, each once.")
    parts = (f"(?P<{piece}>.+?)" if i % 2 else _literal(piece) for i, piece in enumerate(pieces))
    return re.compile("".join(parts), re.IGNORECASE | re.DOTALL)


def _literal(text: str) -> str:
    return r"\s+".join(re.escape(word).replace(r"\*", ".*") for word in re.split(r"\s+", text))


def inferred(columns: list[str]) -> tuple[str, dict[str, list[str]]] | None:
    """The pattern that most of the columns follow, and the values of its blanks.

    A blank is named only where the header's own words say what it is. The others are left to fill in.
    """
    shapes = defaultdict(list)
    for column in columns:
        fields = _BREAK.split(one_line(column))
        shapes[tuple(fields[1::2])].append(fields)
    usual = max(shapes.values(), key=len, default=[])
    if len(usual) < 2:
        return None
    template = ""
    blanks: dict[str, list[str]] = {}
    for field in zip(*usual, strict=True):
        before = ""
        for piece in _pieces(list(field)):
            values = list(dict.fromkeys(piece))
            if len(values) == 1:
                before += values[0]
                template += values[0]
                continue
            name = _role(before, values)
            if name is None or name in blanks:
                name = f"{FILL_IN}_{len(blanks) + 1}"
            blanks[name] = values
            template += f"{{{name}}}"
            before = ""
    if not 0 < len(blanks) <= _MOST_BLANKS - template.count("*") or template.count("{") > len(blanks):
        return None
    return template, blanks


def _pieces(texts: list[str]) -> list[list[str]]:
    """The texts cut at the same places, so that the words they share are apart from those that vary."""
    words = [re.findall(r"\w+(?:[-.]\w+)*|\W", text) for text in texts]
    if len(set(map(len, words))) == 1:
        return [list(place) for place in zip(*words, strict=True)]
    start = _shared_start(words)
    end = _shared_start([row[start:][::-1] for row in words])
    cuts = [(row[:start], row[start : len(row) - end], row[len(row) - end :]) for row in words]
    return [["".join(part) for part in place] for place in zip(*cuts, strict=True)]


def _shared_start(rows: list[list[str]]) -> int:
    differing = (i for i, words in enumerate(zip(*rows, strict=False)) if len(set(words)) > 1)
    return next(differing, min(map(len, rows)))


def _role(before: str, values: list[str]) -> str | None:
    for role in ("document", "system"):
        named_before = re.search(_ROLES[role], before.strip(), re.IGNORECASE) and not re.search(r"\d\W*$", before)
        if named_before or all(re.search(_ROLES[role], value, re.IGNORECASE) for value in values):
            return role
    return "criterion" if any(re.search(_ROLES["criterion"], value, re.IGNORECASE) for value in values) else None
