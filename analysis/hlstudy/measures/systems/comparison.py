"""Which system do people score higher?"""

import warnings
from collections.abc import Collection
from typing import Literal, get_args

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError, suggest
from hlstudy.measures.columns import measure, with_holm, with_interval
from hlstudy.measures.judgements import per_criterion
from hlstudy.measures.systems.looks import Looks, is_adaptive, looks_for, tolerance_for
from hlstudy.stats.arrays import Bools, Ints, mean_by, ratio, total
from hlstudy.stats.intervals import Estimate, Estimates, t_quantile
from hlstudy.stats.power import ADJUST_BELOW
from hlstudy.stats.sequential import always_valid_p, always_valid_radius, for_any_look
from hlstudy.stats.system_errors import SystemErrors
from hlstudy.stats.system_means import MeansModel
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study

Raters = Literal["sample", "fixed"]
_WORTH_ADJUSTING = 0.05
"""Where scores share less of their variance than this, there is nothing to take out."""


@measure
def scores(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    raters: Raters = "sample",
    looks: Looks | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Each system's mean score over its views, best first, with an interval that stays on the scale.

    If some systems stood on one side too often for chance, the means are adjusted to even sides.

    Parameters
    ----------
    raters : "sample" or "fixed"
        Whether the interval holds for new raters and new documents, or for these raters on new documents.

    Returns
    -------
    DataFrame
        system, n (views), mean, ci_low, ci_high, note, comparable (False if one rater alone judged the system, in
        a study with other raters), raters, n_raters (people who judged the criterion).

    Examples
    --------
    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> hl.scores(study)[["system", "mean"]].round(2)
      system  mean
    0      x   7.0
    1      y   5.0
    """
    _check(raters)
    chosen = looks_for(study, looks)
    return per_criterion(study, by, criterion, lambda judged: _scores(study, judged, raters, chosen, confidence_level))


def scores_without(study: Study, by: By, annotators: Collection[str]) -> pd.DataFrame:
    """`scores` from everyone else's views. Unlike `Study.without`, it needs no copy of the study's table."""
    looks = looks_for(study, None)
    return per_criterion(
        study, by, None, lambda judged: _means(study, judged.without(annotators), "sample", looks, 0.95)
    )


def _means(study: Study, judged: Judged, raters: Raters, looks: Looks, confidence_level: float) -> pd.DataFrame:
    views = judged.views
    shared = None
    if is_adaptive(study):
        shared = views.within_comparisons if judged.kind.relative else views.shared_noise
    found = SystemErrors(MeansModel(views, shared), fixed=raters == "fixed").means(confidence_level)
    means = [found[system] for system in range(views.systems)]
    if is_adaptive(study) and judged.kind.relative:
        means = [_against_even_opponents(mean, judged) for mean in means]
    if looks == "any":
        means = [for_any_look(mean, 2 * tolerance_for(study, judged), confidence_level) for mean in means]
    share = judged.kind.bounds == (0, 1)
    table = pd.DataFrame(
        {"system": name, "n": n} | with_interval("mean", means[system], confidence_level, share=share)
        for system, (name, n) in enumerate(zip(judged.systems, np.bincount(views.system), strict=True))
    )
    on_scale = ["mean", "ci_low", "ci_high"]
    # Rounding drops the last bits, which depend on the order of rows and would decide between equal systems.
    table[on_scale] = table[on_scale].round(12).clip(*judged.scale)
    return judged.best_first(
        table.assign(comparable=~views.panel.lone, raters=raters, n_raters=views.panel.raters, looks=looks)
    )


_scores = remembered(_means)


def _against_even_opponents(mean: Estimate, judged: Judged) -> Estimate:
    """From a system's lead over the average one, to the mean score that it would get against random opponents.

    In a comparison of m out of K systems, that lead shows (m - 1) / m times K / (K - 1) as large.
    """
    views = judged.views
    size, centre = len(views.score) / len(np.unique(views.comparison)), views.score.mean()
    shows = (size - 1) / size * views.systems / max(views.systems - 1, 1)
    return mean._replace(value=centre + shows * (mean.value - centre), error=shows * mean.error)


@measure
def compare(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    raters: Raters = "sample",
    looks: Looks | None = None,
    adjust: bool | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """The difference between each two systems, with errors clustered by annotator and by document.

    A system that one rater alone judged gets no interval or p-value against systems that others judged.

    Parameters
    ----------
    raters : "sample" or "fixed"
        Whether the answer holds for new raters and new documents, or for these raters on new documents. If everyone
        judged everything, "fixed" is a paired t-test over documents.
    looks : "one" or "any", optional
        With "any", intervals and p-values hold however often they are looked at. That is the default while
        collection is open, and after one whose goal was "best".
    adjust : bool, optional
        Whether to take out what scores share: a lenient rater, an easy document. By default it is done where it
        cuts the squared error by 15% or more; otherwise the difference is that of `scores`.
        Preferences and rankings are always compared within their comparisons, preferences as wins minus losses.
        So are the answers to `hlstudy serve` where some picks were identical: those pairs count as no difference.

    Returns
    -------
    DataFrame
        system_a, system_b, difference (a minus b), ci_low, ci_high, note, p, p_adjusted (Holm), separated
        (p_adjusted is below 1 - ``confidence_level``), method, limited_by ("documents" or "raters": doubling
        which would narrow the interval more), raters, n_raters (people who judged the criterion).

    Examples
    --------
    With a new rater and document for each pair, it is the paired t-test.

    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> hl.compare(study)[["system_a", "system_b", "difference", "p", "separated"]].round(3)
      system_a system_b  difference      p  separated
    0        x        y         2.0  0.225      False
    """
    _check(raters)
    chosen = looks_for(study, looks)
    if adjust is None and is_adaptive(study):
        adjust = True

    def compute(judged: Judged) -> pd.DataFrame:
        tuned_to = 2 * tolerance_for(study, judged) if chosen == "any" else None
        return _compare(study, judged, raters, adjust, tuned_to, confidence_level).assign(looks=chosen)

    return per_criterion(study, by, criterion, compute)


@remembered
def _compare(
    study: Study, judged: Judged, raters: Raters, adjust: bool | None, tuned_to: float | None, confidence_level: float
) -> pd.DataFrame:
    """With a difference to be ``tuned_to``, intervals and p-values hold under repeated looks."""
    judged = judged.with_ties
    views, names = judged.views, judged.systems
    if len(names) < 2:
        raise MissingData(f"Only one system has {judged.kind.table}, so there is nothing to compare.")
    a, b = _pairs(judged)

    def differences(model: MeansModel) -> tuple[Estimates, Bools]:
        return SystemErrors(model, fixed=raters == "fixed").differences(a, b, confidence_level)

    if judged.kind.relative:
        method = "within pairs" if judged.kind.name == "preference" else "within comparisons"
        found, short_of_raters = differences(MeansModel(views, views.within_comparisons))
    elif adjust:
        method = "adjusted means"
        found, short_of_raters = differences(MeansModel(views, views.shared_noise))
    else:
        method = "means"
        found, short_of_raters = differences(MeansModel(views))
        if adjust is None and views.shared_noise.correlation > _WORTH_ADJUSTING:
            adjusted = differences(MeansModel(views, views.shared_noise))
            if _adjusting_helps(found, adjusted[0], leniency=views.shared_noise.rater_ratio > 0):
                method = "adjusted means"
                found, short_of_raters = adjusted

    width = judged.scale[1] - judged.scale[0]
    half, p = t_quantile(found.df, confidence_level) * found.error, found.p
    if tuned_to:
        half = always_valid_radius(found.error, found.df, tuned_to, 1 - confidence_level)
        # Where every answer is alike there is no error to go by, and the sign test is taken as if it were the scale.
        p = always_valid_p(p, np.nan_to_num(found.error, nan=tuned_to), tuned_to)
    tests = pd.DataFrame(
        {
            "system_a": names[a],
            "system_b": names[b],
            "difference": np.clip(found.value, -width, width),
            "ci_low": np.clip(found.value - half, -width, width),
            "ci_high": np.clip(found.value + half, -width, width),
            "note": found.notes,
            "p": p,
        }
    )
    tests = with_holm(tests)
    return tests.assign(
        separated=tests["p_adjusted"] < 1 - confidence_level,
        method=method,
        limited_by=np.where(short_of_raters, "raters", "documents"),
        raters=raters,
        n_raters=views.panel.raters,
    )


def _adjusting_helps(plain: Estimates, adjusted: Estimates, *, leniency: bool) -> bool:
    before, after = np.nansum(plain.error**2), np.nansum(adjusted.error**2)
    if leniency:
        # A system that drew the lenient raters is off on every document, which its variance need not show.
        tested = np.isfinite(plain.error)
        before = max(before, after + ((plain.value - adjusted.value)[tested] ** 2).sum())
    return bool(after < ADJUST_BELOW * before)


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
    from scipy.stats import kruskal, ttest_ind_from_stats

    views, names = judged.views, judged.systems
    if len(names) < 2:
        raise MissingData("Only one system was judged, so there is nothing to test.")
    a, b = _pairs(judged)
    n, mean = total(views.system), mean_by(views.system, views.score)
    sd = np.sqrt(ratio(total(views.system, (views.score - mean[views.system]) ** 2), n - 1))
    by_system = [scores.to_numpy() for _, scores in pd.Series(views.score).groupby(views.system)]
    with warnings.catch_warnings(action="ignore"):  # constant or single scores give NaN
        h, p = kruskal(*by_system) if np.ptp(views.score) else (np.nan, np.nan)
        welch = ttest_ind_from_stats(mean[a], sd[a], n[a], mean[b], sd[b], n[b], equal_var=False)
    omnibus = {"test": "Kruskal-Wallis (paper's protocol)", "system_a": "all", "system_b": "", "statistic": h, "p": p}
    pairs = {"test": "Welch t (paper's protocol)", "system_a": names[a], "system_b": names[b]}
    pairs |= {"statistic": welch.statistic, "p": welch.pvalue}
    return pd.concat([pd.DataFrame([omnibus]), pd.DataFrame(pairs)], ignore_index=True)


def _pairs(judged: Judged) -> tuple[Ints, Ints]:
    a, b = np.triu_indices(len(judged.systems), 1)
    return a, b


def _check(raters: Raters) -> None:
    if raters not in get_args(Raters):
        raise StudyError(f"raters cannot be {raters!r}. {suggest(str(raters), get_args(Raters))}")
