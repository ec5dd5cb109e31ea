"""Choosing a study's judgements, and running a measure on each criterion."""

from collections.abc import Callable

import pandas as pd

from hlstudy.errors import MissingData, StudyError, suggest
from hlstudy.measures.columns import measure
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import KINDS, By
from hlstudy.study.model import Study


def judged_by(study: Study, *, first: By = "rating") -> list[By]:
    """The kinds of judgement that the study has, starting with ``first`` if it has that."""
    return [KINDS[by].name for by in dict.fromkeys((first, *KINDS)) if study.has(KINDS[by].table)]


def criteria(study: Study, *, by: By | None = None) -> list[str]:
    """The criteria of one kind of judgement. An unnamed one is called after its kind, such as "rating"."""
    return [judged.criterion for judged in each_criterion(study, by, None)]


def each_criterion(study: Study, by: By | None, criterion: str | None) -> list[Judged]:
    """The judgements asked for: by default, every criterion of the study's first kind."""
    if by is None:
        kinds = judged_by(study)
        if not kinds:
            raise MissingData("The study has no ratings, votes, preferences or rankings table.")
        by = next((kind for kind in kinds if criterion is None or criterion in study.judged(kind)), kinds[0])
    if by not in KINDS:
        raise StudyError(f"by cannot be {by!r}. {suggest(str(by), KINDS)}")
    study.require(KINDS[by].table)
    found = study.judged(by)
    if criterion is None:
        return list(found.values())
    if criterion not in found:
        raise StudyError(f"The {by}s have no criterion {criterion!r}. {suggest(str(criterion), found)}")
    return [found[criterion]]


def one_criterion(study: Study, by: By | None, criterion: str | None) -> Judged:
    """For a result that is not a table, and so cannot hold several criteria."""
    found = each_criterion(study, by, criterion)
    if len(found) > 1:
        raise StudyError(
            f"The study has several criteria. Give criterion= one of: {', '.join(criteria(study, by=by))}."
        )
    return found[0]


def per_criterion(
    study: Study, by: By | None, criterion: str | None, compute: Callable[[Judged], pd.DataFrame]
) -> pd.DataFrame:
    """``compute`` for each criterion, stacked, with columns that say what was scored.

    Those are criterion, by, score_name and best. A criterion that lacks the data is left out, unless all do.
    """
    tables, reasons = [], []
    for judged in each_criterion(study, by, criterion):
        try:
            table = compute(judged)
        except MissingData as reason:
            reasons.append(reason)
            continue
        about = {"by": judged.kind.name, "score_name": judged.kind.mean, "best": judged.best}
        tables.append(table.assign(criterion=judged.criterion, **about))
    if not tables:
        raise reasons[0]
    stacked = pd.concat(tables, ignore_index=True)
    stacked.attrs["one_of_several"] = len(study.judged(judged.kind.name)) > 1  # for the names of files
    return stacked


@measure
def view_scores(study: Study, *, by: By | None = None, criterion: str | None = None) -> pd.DataFrame:
    """One row for each view: one person's judgement of one system on one document.

    Returns
    -------
    DataFrame
        criterion, annotator, document, comparison, system, side, score: the rating, the rank, the mean vote,
        1, 0.5 or 0 for a preference, or 1, 0 or -1 for best, neither and worst. Votes also have net_votes, ups
        minus downs, which grows with the number of highlights.
    """
    return per_criterion(study, by, criterion, lambda judged: judged.frame)
