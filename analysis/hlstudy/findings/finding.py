"""A finding's sentences, as text and as HTML, and the phrases that all findings use."""

from collections.abc import Iterable, Mapping, Sized
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

from hlstudy.words import interval_name, listed, number

FINDING = "hlstudy_sentence"
"""The metadata key of a displayed `Sentence`."""
_OPEN, _CLOSE, NEW_LINE = "\ufdd0", "\ufdd1", "\ufdd2"
"""Marks that become tags once the text is escaped. Unicode keeps these code points for a program's own use."""


def bold(systems: Iterable[str]) -> str:
    """ "a, b and c", with each name in bold where the sentence is shown as HTML."""
    return listed(f"{_OPEN}{name}{_CLOSE}" for name in systems)


def are(systems: Sized) -> str:
    return "is" if len(systems) == 1 else "are"


def with_interval(row: Any, column: str, spec: str, ends: str = "ci") -> str:
    """ "0.41 (95% interval 0.30 to 0.52)", from a row with the columns ``<ends>_low`` and ``<ends>_high``."""
    value, low, high = row[column], row[f"{ends}_low"], row[f"{ends}_high"]
    if np.isnan(low):
        return f"{number(value, spec)} (no interval can be given)"
    return f"{number(value, spec)} ({interval_name(row)} {number(low, spec)} to {number(high, spec)})"


class Sentence(str):
    """A finding as text. In a notebook it shows with the names of systems in bold."""

    topic: str = ""
    """The function that made it."""
    tables: tuple[pd.DataFrame, ...] = ()
    """The tables that it was worded from."""
    answers: str
    """The report's question that its first sentence answers, if any: agree, best, rouge, trust or warning."""
    html: str
    _first: str
    _marked: str

    def __new__(cls, *sentences: str, answers: str = "") -> Self:
        """Each sentence gets its capital and its full stop here, so that a clause can also be put before it."""
        finished = [f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences]
        return cls._of_finished(finished, answers)

    @classmethod
    def of_groups(cls, findings: Mapping[str, "Sentence"], *notes: str) -> Self:
        """A line for each group's finding, led by its name. Each note is a whole sentence, and gets a line too."""
        lines = [f"{group}: {finding._marked.removeprefix(NEW_LINE)}" for group, finding in findings.items()]
        return cls._of_finished([f"{NEW_LINE}{line}" for line in (*lines, *notes) if line], "")

    @classmethod
    def _of_finished(cls, finished: list[str], answers: str) -> Self:
        marked = " ".join(finished)
        self = super().__new__(cls, marked.replace(_OPEN, "").replace(_CLOSE, "").replace(NEW_LINE, ""))
        self.answers, self.html, self._first = answers, _as_html(marked), _as_html("".join(finished[:1]))
        self._marked = marked
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        if not self:
            return {"text/html": ""}, {}
        style = "border-left:3px solid #e69f00;padding-left:.7em"
        html = f'<p class="finding tex2jax_ignore mathjax_ignore" style="{style}">{self.html}</p>'
        about = {"topic": self.topic, "answers": self.answers, "first": self._first, "all": self.html}
        return {"text/plain": str(self), "text/html": html}, {FINDING: about}


def _as_html(marked: str) -> str:
    html = escape(marked).removeprefix(NEW_LINE).replace(f" {NEW_LINE}", "<br>")
    return html.replace(_OPEN, '<b class="system"><bdi>').replace(_CLOSE, "</bdi></b>")
