"""What goes wrong for a user, said so that they can put it right."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice


@dataclass(frozen=True)
class Problem:
    """One fault in the input: where it is, what is wrong and what to do."""

    file: str
    row: int | None
    message: str
    remedy: str

    def __str__(self) -> str:
        place = self.file if self.row is None else f"{self.file}, row {self.row}"
        return f"{place}: {self.message}. {self.remedy}".strip()


class StudyError(ValueError):
    """Bad input. ``problems`` holds every fault that was found."""

    def __init__(self, problems: str | Iterable[Problem]) -> None:
        if isinstance(problems, str):
            self.problems: tuple[Problem, ...] = ()
            super().__init__(problems)
            return
        self.problems = tuple(problems)
        count = len(self.problems)
        heading = "1 problem in the study:" if count == 1 else f"{count} problems in the study:"
        super().__init__("\n".join([heading, *(f"- {problem}" for problem in self.problems)]))


class MissingData(StudyError):
    """The study is sound, but lacks what one analysis needs. The workbook skips that step and says why."""


class NotebookFailed(Exception):
    """A notebook did not finish."""


def first_few(values: Collection[object], most: int) -> str:
    shown = ", ".join(map(str, islice(values, most)))
    return f"{shown}, ..." if len(values) > most else shown


def suggest(name: str, known: Iterable[str]) -> str:
    """A remedy for a misspelt name: the nearest known one, or else the choices."""
    choices = list(known)
    if close := get_close_matches(name, choices, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Use one of: {first_few(choices, 20)}." if choices else ""


def toml_key(name: str) -> str:
    """A name as a remedy must write it in study.toml."""
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
