"""Ratings, votes and preferences in two common shapes: views of one system, and pairs of them."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError, suggest
from hlstudy.measures.columns import codes, measure
from hlstudy.stats.arrays import Ints, ranges
from hlstudy.stats.intervals import Clusters
from hlstudy.stats.system_means import Views
from hlstudy.study.model import Study

By = Literal["rating", "vote", "preference"]
_KEY = ["comparison", "annotator", "document", "system", "side"]


def judged_by(study: Study, *, first: By = "rating") -> list[By]:
    """The kinds of judgement that the study has, starting with ``first`` if it has that."""
    return [by for by in dict.fromkeys((first, *get_args(By))) if study.has(f"{by}s")]


def resolve(study: Study, by: By | None) -> By:
    """``by`` if the study has it; by default its first kind of judgement."""
    if by is None:
        if not (kinds := judged_by(study)):
            raise MissingData("The study has no ratings, votes or preferences table.")
        return kinds[0]
    if by not in get_args(By):
        raise StudyError(f"by cannot be {by!r}. {suggest(str(by), get_args(By))}")
    study.require(f"{by}s")
    return by


@measure
def view_scores(study: Study, *, by: By | None = None) -> pd.DataFrame:
    """One row for each view: one person's judgement of one system on one document.

    Returns
    -------
    DataFrame
        comparison, annotator, document, system, side, score: the rating, the mean vote, or 1, 0.5 or 0 for
        a preference. Votes also have net_votes, ups minus downs, which grows with the number of highlights.
    """
    kind = resolve(study, by)
    return study.remember(("view scores", kind), lambda: _view_scores(study, kind)).copy(deep=False)


def _view_scores(study: Study, by: By) -> pd.DataFrame:
    if by == "rating":
        return study.ratings[_KEY].assign(score=study.ratings["rating"])
    if by == "vote":
        votes = study.votes.groupby(_KEY, sort=False, dropna=False, as_index=False)
        return votes.agg(score=("vote", "mean"), net_votes=("vote", "sum"))
    choices = study.preferences
    choices["comparison"] = "p" + (choices.index + 1).astype("str")
    left_won = np.select([choices["winner"] == choices["left"], choices["winner"] == choices["right"]], [1.0, 0.0], 0.5)
    sides = [
        choices.assign(system=choices[side], side=side, score=score)[[*_KEY, "score"]]
        for side, score in (("left", left_won), ("right", 1 - left_won))
    ]
    return pd.concat(sides).sort_index(kind="stable").reset_index(drop=True)


def coded_views(study: Study, by: By) -> tuple[Views, pd.Index]:
    """The views as arrays, and the systems' names in alphabetical order."""

    def compute() -> tuple[Views, pd.Index]:
        frame = view_scores(study, by=by)
        system, names = pd.factorize(frame["system"], sort=True)
        side = (frame["side"] == "left").to_numpy(float) - (frame["side"] == "right").to_numpy(float)
        clusters = Clusters(codes(frame["annotator"]), codes(frame["document"]))
        return Views(
            frame["score"].to_numpy(float), system, len(names), codes(frame["comparison"]), side, clusters
        ), names

    return study.remember(("views", by), compute)


def paired_views(study: Study, by: By) -> tuple[Ints, Ints]:
    """The two views of every pair of different systems that met in a comparison."""
    views, _ = coded_views(study, by)
    order = np.argsort(views.comparison, kind="stable")
    later = np.searchsorted(views.comparison[order], views.comparison[order], side="right") - np.arange(len(order)) - 1
    first, second = np.repeat(order, later), order[ranges(np.arange(len(order)) + 1, later)]
    differ = views.system[first] != views.system[second]
    if not differ.any():
        raise MissingData(f"Nobody gave {by}s to two systems on the same document, so there are no wins to count.")
    return first[differ], second[differ]
