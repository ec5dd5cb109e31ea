"""The one fit of each criterion, made once for a study."""

from dataclasses import replace
from typing import Literal, get_args

from hlstudy.errors import StudyError, suggest
from hlstudy.stats.arrays import Bools
from hlstudy.stats.fit import Fit
from hlstudy.stats.race import Race
from hlstudy.stats.system_means import against_an_average_opponent, on_all_documents, plain_means
from hlstudy.study.judged import Judged
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study

Raters = Literal["sample", "fixed"]


@remembered
def fit_of(study: Study, judged: Judged, raters: Raters) -> Fit:
    if _are_fixed(raters):
        return replace(fit_of(study, judged, "sample"), fixed=True)
    return like_for_like(judged)


def like_for_like(judged: Judged) -> Fit:
    """On all of the criterion's documents, against an average opponent."""
    views = judged.with_ties.views
    if judged.kind.relative:
        return Fit(against_an_average_opponent(views), judged.sign)
    return Fit(on_all_documents(views, judged.with_ties.unasked), judged.sign)


def plain_fit(judged: Judged, raters: Raters) -> Fit:
    """The plain means, which papers print. They do not say which system is ahead."""
    return Fit(plain_means(judged.views), judged.sign, _are_fixed(raters))


def race_of(
    study: Study, judged: Judged, tolerance: float, confidence_level: float = 0.95, contenders: Bools | None = None
) -> Race:
    return Race(fit_of(study, judged, "sample"), tolerance, 1 - confidence_level, contenders)


def _are_fixed(raters: Raters) -> bool:
    if raters not in get_args(Raters):
        raise StudyError(f"raters cannot be {raters!r}. {suggest(str(raters), get_args(Raters))}")
    return raters == "fixed"
