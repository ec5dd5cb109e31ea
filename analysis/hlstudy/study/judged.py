"""One criterion of one kind of judgement: what every measure of judgements is written for."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.stats.arrays import Bools, Floats, Ints, ranges
from hlstudy.stats.intervals import Clusters
from hlstudy.stats.scores import Scores
from hlstudy.study.keys import numbered
from hlstudy.study.kinds import Best, Kind, plural
from hlstudy.study.nesting import independent_units
from hlstudy.study.responses import IDENTICAL
from hlstudy.study.settings.whole import Criterion

_HEAPED = 10
"""Where this many answers lie on the highest or lowest one given, that is an end of the scale."""


@dataclass(frozen=True, eq=False)
class Judged:
    kind: Kind
    criterion: str
    answers: pd.DataFrame
    """Its rows of the kind's table. For marks, a row for each view."""
    stated: Criterion
    """What study.toml says of it."""
    part_of: pd.Series | None = None
    """By document, what it is part of."""
    of_all_groups: "Judged | None" = None
    """If these are one group's answers, those of the whole study. The scale is a fact about them all."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each view, with its score."""
        return self.kind.to_scores(self.answers).reset_index(drop=True)

    @property
    def best(self) -> Best:
        return self.stated.best or self.kind.best

    @property
    def called_best(self) -> str:
        """The column ``best`` of its tables. Marks need not be faults, so fewest is best only if study.toml says so."""
        return "unstated" if self.kind.name == "marks" and not self.stated.best else self.best

    @property
    def is_count(self) -> bool:
        """Whether scores start at 0 and have no upper end."""
        return self.kind.name == "marks" and not self.kind.bounds

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The lowest and highest possible score. If nothing states them, the lowest and highest given."""
        if self.of_all_groups:
            return self.of_all_groups.scale
        given = self.frame["score"]
        if self.is_count:
            return 0.0, float(given.max())
        return self.kind.bounds or self.stated.scale or (float(given.min()), float(given.max()))

    @cached_property
    def ends(self) -> tuple[float, float]:
        """Where the scale that people were shown stops. An end that is not known is infinite.

        The range of a few answers says nothing about it, but answers heap up against an end.
        """
        if self.of_all_groups:
            return self.of_all_groups.ends
        given, (low, high) = self.views.score, self.scale
        if self.is_count:
            return low, np.inf
        if self.kind.name == "reading":
            return self.kind.bounds or (-np.inf, np.inf)
        if self.kind.bounds or self.stated.scale or self.kind.relative or np.isin(given, (0, 1)).all():
            return low, high
        return low if (given == low).sum() >= _HEAPED else -np.inf, high if (given == high).sum() >= _HEAPED else np.inf

    @property
    def sign(self) -> int:
        """Makes higher better."""
        return 1 if self.best == "high" else -1

    @cached_property
    def merit(self) -> Floats:
        return self.sign * self.views.score

    @cached_property
    def systems(self) -> pd.Index:
        """In alphabetical order, as ``views`` numbers them."""
        return pd.Index(self.frame["system"].unique()).sort_values()

    @cached_property
    def views(self) -> Scores:
        frame = self.frame
        annotator, comparison = (pd.factorize(frame[column])[0] for column in ("annotator", "comparison"))
        document, documents = pd.factorize(frame["document"])
        side = np.select([frame["side"] == "left", frame["side"] == "right"], [1.0, -1.0], 0.0)
        system = numbered(frame["system"], self.systems)
        score = frame["score"].to_numpy(float)
        clusters = Clusters(annotator, independent_units(documents, self.part_of)[document])
        position = frame["position"].to_numpy(float, na_value=np.nan) if self.kind.name == "reading" else None
        return Scores(score, system, len(self.systems), comparison, side, document, clusters, position)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """The two views of every pair of different systems that met in a comparison."""
        if self.kind.name == "reading":
            raise MissingData("Each reading stands alone, so there are no wins or sides. See hl.reading_effects.")
        order = np.argsort(self.views.comparison, kind="stable")
        comparison, place = self.views.comparison[order], np.arange(len(order))
        later = np.searchsorted(comparison, comparison, side="right") - place - 1
        first, second = np.repeat(order, later), order[ranges(place + 1, later)]
        differ = self.views.system[first] != self.views.system[second]
        if not differ.any():
            answers = plural(self.kind.name)
            raise MissingData(
                f"Nobody gave {answers} to two systems on the same document, so there are no wins to count."
            )
        return first[differ], second[differ]

    @cached_property
    def with_ties(self) -> "Judged":
        """With a comparison for each pair that was not asked because its picks were identical. Itself, if none.

        Both of its views get the same, arbitrary score. So only differences within comparisons mean anything in the
        result: it is for wins and differences, never for means, agreement or screening.
        """
        if IDENTICAL not in self.answers:
            return self
        turns = self.answers[["annotator", "comparison", IDENTICAL]].dropna().drop_duplicates()
        views = [
            {"annotator": annotator, "document": document, "comparison": f"{turn} tie {number}", "system": system}
            for annotator, turn, cell in turns.to_numpy()
            for number, (document, *pair) in enumerate(json.loads(cell))
            if all(system in self.systems for system in pair)
            for system in pair
        ]
        if not views:
            return self
        ties = pd.DataFrame(views).assign(criterion=self.criterion, score=self.scale[0], unasked=True)
        frame = pd.concat([self.frame.assign(unasked=False), ties])
        return replace(self, kind=replace(self.kind, to_scores=lambda _: frame))

    @property
    def unasked(self) -> Bools | None:
        """Which views `with_ties` added."""
        return self.frame["unasked"].to_numpy(bool) if "unasked" in self.frame else None

    def without(self, annotators: Collection[str]) -> "Judged":
        """The views of everyone else. Of its ``answers``, which may be millions of votes, only ties are kept."""
        frame = self.frame[~self.frame["annotator"].isin(annotators)]
        if frame.empty:
            raise MissingData(f"Nobody else gave {plural(self.kind.name)}.")
        ties = self.answers.dropna(subset=IDENTICAL) if IDENTICAL in self.answers else self.answers.iloc[:0]
        ties = ties[~ties["annotator"].isin(annotators)]
        return replace(self, answers=ties, kind=replace(self.kind, to_scores=lambda _: frame))
