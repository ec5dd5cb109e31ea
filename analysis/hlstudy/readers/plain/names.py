"""What people call hlstudy's columns, and how they write a rating."""

import re
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from hlstudy.study.building.cells.cells import as_numbers, as_text

_PEOPLE = ("rater", "worker", "participant", "judge", "coder", "evaluator", "reviewer", "respondent", "user")
ALIASES = {
    "annotator": ("annotatorid", "annotatorname", *(who + end for who in _PEOPLE for end in ("", "id", "name"))),
    "document": ("doc", "docid", "documentid", "article", "articleid", "storyid", "passageid"),
    "system": ("model", "modelid", "modelname", "sys", "systemid", "systemname", "method"),
    "left": ("systema", "modela", "leftsystem", "leftmodel"),
    "right": ("systemb", "modelb", "rightsystem", "rightmodel"),
    "rating": ("score", "grade"),
    "modified": ("timestamp",),
}
"""Names that mean one thing, as `plain` words. They are taken without a mapping."""

LIKELY = {
    "annotator": ("emailaddress", "email", "username", "name", "yourname", "who", "subject"),
    "criterion": ("aspect", "dimension", "criteria", "attribute", "question"),
}
"""Names that may mean something else. A sheet with one of them takes a mapping."""

FILL_IN = "FILL_IN"
"""Marks what an example of a mapping leaves to the analyst."""

_SHOWN, _LONGEST = 25, 80
_LABELLED = re.compile(r"(-?\d+)\s*[-–—:=.()]\s*[^\W\d]\D*|[^\W\d]\D*\((-?\d+)\)")
_PLACE = re.compile(
    r"(answer)?((span|char|token)?(start|begin)(offset|char|token|index|idx|pos|position)?"
    r"|sent(ence)?(id|index|idx|number|no)|sentence|quote|offsets?|entities|(span|highlight)(s|text|edtext)?)"
)


def plain(name: object) -> str:
    """A column name or keyword without case, spaces or punctuation."""
    return _plain_text(str(name))


@lru_cache(maxsize=1024)  # Every reader asks every file for the same few names.
def _plain_text(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def names_places(columns: Iterable[str]) -> bool:
    """Whether some column is named for a place in a text, as in a file of spans."""
    return any(_PLACE.fullmatch(plain(column)) for column in columns)


def one_line(name: str) -> str:
    return " ".join(name.split())


def abridged(names: Iterable[str], most: int = _SHOWN) -> str:
    """A list for a message, however many and however long the names are."""
    lines = [one_line(str(name)) for name in names]
    shown = ", ".join(line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..." for line in lines[:most])
    return shown if len(lines) <= most else f"{shown} and {len(lines) - most:,} more"


def without_labels(cells: pd.Series) -> pd.Series:
    """The cells as text, with "4 - Good" and "Good (4)" as "4"."""
    text = as_text(cells)
    matches = (_LABELLED.fullmatch(cell) for cell in text.unique() if isinstance(cell, str))
    numbers = {found[0]: found[1] or found[2] for found in matches if found}
    return text.map(numbers).fillna(text).astype("str") if numbers else text


def holds_numbers(cells: pd.Series) -> bool:
    """Whether some cells are filled, and all of those are numbers, with or without a label."""
    filled = without_labels(cells).dropna()
    return len(filled) > 0 and bool(as_numbers(filled).notna().all())
