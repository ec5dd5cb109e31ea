"""What people call hlstudy's columns, and how they write a rating."""

import re
from collections.abc import Iterable

import pandas as pd

from hlstudy.study.cells import as_numbers, as_text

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
    "document": ("item", "itemid", "textid", "sampleid", "exampleid", "instanceid", "story", "source", "prompt"),
    "system": ("condition", "summarizer", "variant"),
    "winner": ("preferred", "preference", "better", "choice"),
    "criterion": ("aspect", "dimension", "criteria", "attribute", "question"),
    "modified": ("completiontime",),
}
"""Names that may mean something else. They are only proposed, in a printed mapping."""

FILL_IN = "FILL_IN"
"""Marks what a printed mapping leaves to the analyst."""

_SHOWN, _LONGEST = 25, 80
_LABELLED = r"^(-?\d+)\s*[-–—:=.()]\s*[^\W\d]\D*$|^[^\W\d]\D*\((-?\d+)\)$"


def plain(name: object) -> str:
    """A column name or keyword without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name)).lower()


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
    labels = pd.Series(text.dropna().unique(), dtype="str")
    found = labels.str.extract(_LABELLED)
    numbers = dict(zip(labels, found[0].fillna(found[1]).fillna(labels), strict=True))
    return text.map(numbers).astype("str")


def holds_numbers(cells: pd.Series) -> bool:
    """Whether some cells are filled, and all of those are numbers, with or without a label."""
    filled = without_labels(cells).dropna()
    return len(filled) > 0 and bool(as_numbers(filled).notna().all())
