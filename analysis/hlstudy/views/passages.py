"""One document as highlighted HTML: by an annotator, by the crowd, or by systems with their votes."""

from collections.abc import Mapping
from functools import cached_property
from html import escape

import pandas as pd

from hlstudy.errors import StudyError, suggest
from hlstudy.measures.highlight import highlight_one
from hlstudy.measures.picks import AS_BUILT_IN
from hlstudy.study.model import Study
from hlstudy.text.language import direction
from hlstudy.views.words import count

_YELLOW, _GREEN, _RED = "#ffe95c", "#b4e6bd", "#f7bdb7"
_BOX = (
    "flex:1 1 18em;min-width:0;padding:.7em 1em;border:1px solid #d5d5d5;border-radius:6px;background:#fff;color:#222"
)
_TEXT = "white-space:pre-line;overflow-wrap:anywhere;font:15px/1.7 Georgia,serif;text-align:start"
_SMALL = "font:12px system-ui,sans-serif;color:#555"

Marks = Mapping[str, tuple[str, str]]
"""For each marked sentence's id, its colour and a short note to show after it."""


class Passage:
    """One document of a study. Only that document's rows are read, so it opens at once in any study."""

    def __init__(self, study: Study, document: str) -> None:
        self._study, self.name = study, str(document)
        self._document = self._rows("documents")
        if self._document.empty:
            raise StudyError(f"No document {document!r}. {suggest(self.name, study.documents['document'])}")
        self._sentences = self._rows("sentences")

    @cached_property
    def annotators(self) -> list[str]:
        return list(self._rows("assignments")["annotator"])

    @cached_property
    def systems(self) -> list[str]:
        """The study's own systems that ran on this document."""
        return sorted(self._rows("system_runs")["system"])

    def by_annotator(self, annotator: str) -> str:
        marks = self._rows("highlights")
        own = marks.loc[marks["annotator"] == annotator, "sentence"]
        return self.frame(self._box(f"{annotator}: {count(len(own), 'sentence')}", dict.fromkeys(own, (_YELLOW, ""))))

    def by_crowd(self) -> str:
        people = len(self.annotators)
        counts = self._rows("highlights")["sentence"].value_counts()
        marks = {sentence: (f"rgba(255,159,10,{0.9 * n / people:.2f})", f"{n}") for sentence, n in counts.items()}
        return self.frame(self._box(f"{count(people, 'annotator')}: the darker a sentence, the more marked it", marks))

    def by_systems(self, *systems: str, budget: float | None = None) -> str:
        """Side by side. A name that ends in " (built-in)" is a method, run at that ``budget``."""
        return self.frame("".join(self._box(*self._picks(system, budget)) for system in systems))

    def by_picks(self, picks: pd.DataFrame) -> str:
        """From a `highlight` table."""
        own = picks[picks["document"] == self.name]
        heading = f"{len(own)} of {count(len(self._sentences), 'sentence')}"
        return self.frame(self._box(heading, dict.fromkeys(own["sentence"], (_YELLOW, ""))))

    def frame(self, boxes: str) -> str:
        title = self._document["title"].fillna(self.name).iloc[0]
        simulated = (
            ' <span style="color:#b34700;font-weight:400">Simulated data</span>' * self._study.settings.simulated
        )
        return (
            '<div class="passage tex2jax_ignore mathjax_ignore" style="line-height:1.4">'
            f'<p style="font:600 15px system-ui,sans-serif;margin:.6em 0"><bdi>{escape(title)}</bdi>{simulated}</p>'
            f'<div style="display:flex;flex-wrap:wrap;gap:1em">{boxes}</div></div>'
        )

    def _rows(self, table: str) -> pd.DataFrame:
        return self._study.rows_of(table, self.name)

    def _picks(self, system: str, budget: float | None) -> tuple[str, Marks]:
        if system not in self.systems:
            chosen = highlight_one(self._study, self.name, system.removesuffix(AS_BUILT_IN), budget)
            return system, dict.fromkeys(chosen, (_YELLOW, ""))
        picks, votes = (rows[rows["system"] == system] for rows in map(self._rows, ("systems", "votes")))
        marks = dict.fromkeys(picks["sentence"], (_YELLOW, ""))
        for sentence, cast in votes.groupby("sentence")["vote"]:
            up, down = (cast > 0).sum(), (cast < 0).sum()
            marks[sentence] = (_GREEN if up > down else _RED if down > up else _YELLOW, f"▲{up} ▼{down}")
        return system + ": green if most votes are up ▲, red if down ▼" * bool(len(votes)), marks

    def _box(self, heading: str, marks: Marks) -> str:
        text, pieces, cursor = self._document["text"].iloc[0], [], 0
        for sentence, start, end in self._sentences[["sentence", "start", "end"]].itertuples(index=False):
            shown = escape(" ".join(text[start:end].split()))
            if sentence in marks:
                colour, note = marks[sentence]
                shown = f'<mark style="background:{colour};color:inherit;border-radius:2px">{shown}</mark>'
                shown += f' <bdi dir="ltr" style="{_SMALL};white-space:nowrap">{note}</bdi>' * bool(note)
            pieces += [escape(text[cursor:start]), shown]
            cursor = end
        return (
            f'<div style="{_BOX}"><div style="{_SMALL};margin-bottom:.5em">{escape(heading)}</div>'
            f'<div dir="{direction(text)}" style="{_TEXT}">{"".join(pieces).strip()}</div></div>'
        )
