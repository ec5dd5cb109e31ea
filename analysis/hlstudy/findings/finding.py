"""A finding is a value: a claim, the systems it is about, and its numbers. It is worded last."""

import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.views.words import count, listed, percent

FINDING = "hlstudy_sentence"
"""The metadata key of a displayed `Sentence`."""
_OPEN, _CLOSE = "\ue000", "\ue001"
"""Around a system's name, until it is known whether the sentence becomes text or HTML."""


class Interval(NamedTuple):
    value: float
    low: float
    high: float
    level: float

    @classmethod
    def of(cls, row: Any, column: str, low: str = "ci_low", high: str = "ci_high") -> "Interval":
        return cls(row[column], row[low], row[high], row["confidence_level"])


@dataclass(frozen=True)
class Finding:
    claim: Claim
    systems: tuple[str, ...] = ()
    numbers: Mapping[str, Any] = field(default_factory=dict)
    """Also the words that come from the table, such as its unit or criterion."""

    def worded(self) -> str:
        names = listed(f"{_OPEN}{name}{_CLOSE}" for name in self.systems)
        return _Words().format(self.claim.wording, systems=names, many=len(self.systems), **self.numbers)


def finding(claim: Claim, systems: Iterable[str] = (), /, **numbers: Any) -> Finding:
    return Finding(claim, tuple(systems), numbers)


class _Words(string.Formatter):
    """``{n:#rater}`` counts a noun, ``{n:?is/are}`` agrees with a number, and an `Interval` brings its range."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("#"):
            return count(value, *format_spec[1:].split("/"))
        if format_spec.startswith("?"):
            one, several = format_spec[1:].split("/")
            return one if value == 1 else several
        if isinstance(value, tuple) and not isinstance(value, Interval):
            return listed(value)
        if not isinstance(value, Interval):
            return format(value, format_spec)
        if np.isnan(value.low):
            return f"{value.value:{format_spec}} (no interval can be given)"
        low, high = (format(end, format_spec) for end in (value.low, value.high))
        return f"{value.value:{format_spec}} ({percent(value.level)} interval {low} to {high})"


Clauses = Finding | Sequence[Finding]
"""One sentence: a finding, or several whose wordings join up."""


class Sentence(str):
    """Findings as text. In a notebook it shows with the names of systems in bold."""

    findings: tuple[Finding, ...]
    topic: str
    """The function that made it."""
    answers: str
    """The report's question that its first sentence answers, if any: agree, best, rouge, trust or warning."""
    tables: tuple[pd.DataFrame, ...] = ()
    """The tables that it was worded from."""
    _first: str
    html: str

    def __new__(cls, sentences: Iterable[Clauses] = (), topic: str = "", answers: str = "") -> Self:
        groups = [[clauses] if isinstance(clauses, Finding) else clauses for clauses in sentences]
        worded = ["".join(clause.worded() for clause in clauses) + "." for clauses in groups]
        worded = [sentence[0].upper() + sentence[1:] for sentence in worded]
        self = super().__new__(cls, " ".join(worded).replace(_OPEN, "").replace(_CLOSE, ""))
        self.findings = tuple(clause for clauses in groups for clause in clauses)
        self.topic, self.answers, self._first = topic, answers, _as_html("".join(worded[:1]))
        # Each criterion starts a line.
        gaps = ["<br>" if clauses[0].claim is Claim.ON else " " for clauses in groups]
        self.html = "".join(gap + _as_html(text) for gap, text in zip(gaps, worded, strict=True))
        self.html = self.html.removeprefix("<br>").lstrip()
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


def _as_html(text: str) -> str:
    return escape(text).replace(_OPEN, '<b class="system"><bdi>').replace(_CLOSE, "</bdi></b>")
