"""Which system do people score higher?"""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.measures.columns import measure, with_holm, with_interval
from hlstudy.measures.judgements import per_criterion
from hlstudy.progress import progress
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Estimate
from hlstudy.stats.power import ADJUST_BELOW
from hlstudy.stats.system_means import MeansModel
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.model import Study

_TEST_COLUMNS = ["test", "system_a", "system_b", "statistic", "p"]


@measure
def scores(
    study: Study, *, by: By | None = None, criterion: str | None = None, confidence_level: float = 0.95
) -> pd.DataFrame:
    """Each system's mean score over its views, best first, with a two-way cluster-robust interval.

    If some systems stood on one side too often for chance, the means are adjusted to even sides.

    Returns
    -------
    DataFrame
        system, n (views), mean, ci_low, ci_high, note.
    """
    return per_criterion(study, by, criterion, lambda judged: _scores(judged, confidence_level))


def _scores(judged: Judged, confidence_level: float) -> pd.DataFrame:
    views, names = judged.views, judged.systems
    model = MeansModel(views)
    rows = []
    for system, (name, n) in enumerate(zip(names, np.bincount(views.system), strict=True)):
        mean = _noted(model.estimate(system), model)
        rows.append(
            {"system": name, "n": n} | with_interval("mean", mean, confidence_level, share=judged.kind.bounds == (0, 1))
        )
    return judged.best_first(pd.DataFrame(rows))


@measure
def compare(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    adjust: bool | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """The difference between each two systems, with errors clustered by annotator and by document.

    Parameters
    ----------
    adjust : bool, optional
        Whether to take out what the scores in one comparison share, such as a lenient rater, or on one
        document if most systems were judged alone. By default it is done where it cuts the variance by 15%
        or more; otherwise the difference is that of `scores`.
        Preferences are always compared within their pairs, as the margin of wins over losses.

    Returns
    -------
    DataFrame
        system_a, system_b, difference (a minus b), ci_low, ci_high, note, p, p_adjusted (Holm), separated
        (p_adjusted is below 1 - ``confidence_level``), method.
    """
    return per_criterion(study, by, criterion, lambda judged: _compare(judged, adjust, confidence_level))


def _compare(judged: Judged, adjust: bool | None, confidence_level: float) -> pd.DataFrame:
    views, names = judged.views, judged.systems
    pairs = list(combinations(range(len(names)), 2))
    if not pairs:
        raise MissingData(f"Only one system has {judged.kind.table}, so there is nothing to compare.")

    def differences(correlation: float) -> list[Estimate]:
        model = MeansModel(views, correlation)
        return [_noted(model.estimate(a, b), model) for a, b in progress(pairs, "comparing systems")]

    if judged.kind.relative:
        found, method = differences(1), "within pairs"
    elif adjust:
        found, method = differences(views.correlation), "adjusted means"
    else:
        found, method = differences(0), "means"
        if adjust is None and views.correlation > 0.05:
            adjusted = differences(views.correlation)
            before, after = (np.nansum([e.error**2 for e in estimates]) for estimates in (found, adjusted))
            if after < ADJUST_BELOW * before:
                found, method = adjusted, "adjusted means"
    rows = [
        {"system_a": names[a], "system_b": names[b], **with_interval("difference", e, confidence_level), "p": e.p}
        for (a, b), e in zip(pairs, found, strict=True)
    ]
    tests = with_holm(pd.DataFrame(rows))
    return tests.assign(separated=tests["p_adjusted"] < 1 - confidence_level, method=method)


@measure
def paper_tests(study: Study, *, by: By | None = None, criterion: str | None = None) -> pd.DataFrame:
    """The paper's protocol: Kruskal-Wallis and Welch's t on pooled views, unadjusted.

    They treat views as independent, so they often call equal systems different. Rely on `compare`.

    Returns
    -------
    DataFrame
        test, system_a, system_b, statistic, p.
    """
    return per_criterion(study, by, criterion, _paper_tests)


def _paper_tests(judged: Judged) -> pd.DataFrame:
    from scipy.stats import kruskal, ttest_ind

    views, names = judged.views, judged.systems
    pooled = {name: views.score[views.system == system] for system, name in enumerate(names)}
    if len(pooled) < 2:
        raise MissingData("Only one system was judged, so there is nothing to test.")
    with warnings.catch_warnings(action="ignore"):  # constant or single scores give NaN
        omnibus = kruskal(*pooled.values()) if np.ptp(views.score) else (np.nan, np.nan)
        rows = [("Kruskal-Wallis (paper's protocol)", "all", "", *omnibus)]
        for a, b in combinations(pooled, 2):
            rows.append(("Welch t (paper's protocol)", a, b, *ttest_ind(pooled[a], pooled[b], equal_var=False)))
    return pd.DataFrame(rows, columns=_TEST_COLUMNS)


def _noted(estimate: Estimate, model: MeansModel) -> Estimate:
    if model.side_adjusted:
        return estimate.noting(Caveat.SIDES_ADJUSTED)
    if model.side_confounded:
        return estimate.noting(Caveat.SIDES_FIXED)
    return estimate
