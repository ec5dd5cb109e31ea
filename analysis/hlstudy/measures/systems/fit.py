"""The one fit of each criterion, made once for a study."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from hlstudy.errors import StudyError, suggest
from hlstudy.stats.arrays import Bools, Ints
from hlstudy.stats.fit import Fit
from hlstudy.stats.race import Race
from hlstudy.stats.system_means import Model, against_an_average_opponent, on_all_documents, plain_means
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.memory import handed_over, remembered
from hlstudy.study.model import Study

Raters = Literal["sample", "fixed"]


@remembered
def fit_of(study: Study, judged: Judged, raters: Raters) -> Fit:
    if _are_fixed(raters):
        return replace(fit_of(study, judged, "sample"), fixed=True)
    return like_for_like(judged)


@handed_over
def places_of(study: Study, by: By, criterion: str) -> Ints:
    """Each system's place, like for like, from 1. Equal systems share one."""
    fit = fit_of(study, study.judged(by)[criterion], "sample")
    places: Ints = pd.Series(-fit.sign * fit.values).rank(method="min", na_option="bottom").to_numpy(np.int64)
    return places


def like_for_like(judged: Judged) -> Fit:
    """On all of the criterion's documents, against an average opponent."""
    model = model_of(judged)
    # A part of a study may be too small to show what the whole does.
    in_the_whole = judged.of_all_groups is not None and judged.of_all_groups.views.order_tracks()
    tracks = model.practice == "inseparable" or model.views.order_tracks() or in_the_whole
    return Fit(model, judged.sign, order_tracks=tracks)


def model_of(judged: Judged) -> Model:
    views = judged.with_ties.views
    if judged.kind.relative:
        return against_an_average_opponent(views)
    return on_all_documents(views, judged.with_ties.unasked)


def plain_fit(study: Study, judged: Judged, raters: Raters) -> Fit:
    """The plain means, which papers print. They do not say which system is ahead."""
    tracks = judged.kind.name == "reading" and fit_of(study, judged, "sample").order_tracks
    return Fit(plain_means(judged.views), judged.sign, _are_fixed(raters), tracks)


def is_time(judged: Judged) -> bool:
    """Whether the scores are log seconds."""
    return judged.kind.name == "reading" and judged.criterion == "time"


def race_of(
    study: Study, judged: Judged, tolerance: float, confidence_level: float = 0.95, contenders: Bools | None = None
) -> Race:
    return Race(fit_of(study, judged, "sample"), tolerance, 1 - confidence_level, contenders)


def _are_fixed(raters: Raters) -> bool:
    if raters not in get_args(Raters):
        raise StudyError(f"raters cannot be {raters!r}. {suggest(str(raters), get_args(Raters))}")
    return raters == "fixed"
