"""Which system do people score higher?"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from hlstudy.measures.contenders import may_be_best
from hlstudy.measures.measure import for_each, measure, stacked
from hlstudy.measures.systems.comparison import tests_of, tuning
from hlstudy.measures.systems.fit import Raters, fit_of, is_time, like_for_like, places_of, plain_fit, race_of
from hlstudy.measures.systems.looks import Looks, looks_for, tolerance_for
from hlstudy.measures.systems.methods import estimate_methods
from hlstudy.stats.arrays import from_logs
from hlstudy.stats.caveats import Caveat, worded
from hlstudy.stats.fit import Fit
from hlstudy.stats.intervals import interval_on_scale
from hlstudy.stats.letters import letter_groups
from hlstudy.stats.sequential import for_any_look
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.memory import handed_over, remembered
from hlstudy.study.model import Study

FEW_RATERS = 10
"""With at most this many, the report also says what these raters themselves think."""
_CIRCUMSTANCES = {
    "documents": ("easier documents", "harder documents"),
    "opponents": ("weaker opponents", "stronger opponents"),
    "raters": ("more lenient raters", "stricter raters"),
    "practice": ("more favourable places in the order", "less favourable places in the order"),
    "readers": ("stronger readers", "weaker readers"),
    "sides": ("more turns on the favoured side", "fewer turns on the favoured side"),
    "ties": ("a different share of unasked ties",) * 2,
}
"""For each cause, what a system had if it flatters the plain mean, and if it does the opposite."""


@measure(
    each="criterion",
    named_by="by",
    caption="Each system's {score_name}, plain and like for like, with {interval}s{raters}.{measured_in}",
    methods=estimate_methods,
)
def scores(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    raters: Raters = "sample",
    looks: Looks | None = None,
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """Each system's plain mean, and its estimate like for like, best first.

    The estimate is what a system would score on all of the documents, against an average opponent and with even sides.
    It orders the systems. Where everyone judged every system on every document, it is the mean.

    For reading time, the mean is geometric and in seconds, and the estimate is in log seconds, at the average position.

    Parameters
    ----------
    raters : "sample" or "fixed"
        Whether the intervals hold for new raters and new documents, or for these raters on new documents.

    Returns
    -------
    DataFrame
        system, n (views), mean, ci_low, ci_high, estimate, estimate_low, estimate_high, may_be_best (the best is among
        these), had (what most sets its mean apart from its estimate, such as "easier documents"), note, comparable
        (False if it has one view, met no other system, or had one rater in a study with others), raters, n_raters.

    Examples
    --------
    y was judged only on the easy documents, where x did better.

    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "s"],
    ...     "document": ["a", "a", "b", "b", "c", "d"],
    ...     "system": ["x", "y", "x", "y", "x", "x"],
    ...     "rating": [9, 7, 8, 7, 3, 2],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> hl.scores(study)[["system", "mean", "estimate"]]
      system  mean  estimate
    0      x   5.5       5.5
    1      y   7.0       4.0
    """
    return _scores(study, study.judgement, raters, looks_for(study, looks), confidence_level)


@measure(each="criterion", named_by="by", methods=estimate_methods)
def results(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    raters: Raters = "sample",
    looks: Looks | None = None,
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """`scores`, with letters.

    Returns
    -------
    DataFrame
        The columns of `scores`, n_documents, and group: systems that share a letter are not separated by `compare`.
        `side_by_side` gives it a column for each criterion.

    Examples
    --------
    >>> table = hl.results(hl.simulate())
    >>> table[["system", "estimate", "group"]].round(1)
          system  estimate group
    0      crowd       6.7     a
    1  frequency       6.2    ab
    2   coverage       5.9     b
    3      facts       5.9     b
    4   uncommon       4.6     c
    """
    chosen = looks_for(study, looks)
    judged = study.judgement
    fit = fit_of(study, judged, raters)
    separated, (a, b) = np.zeros((len(fit.order), len(fit.order)), dtype=bool), fit.pairs
    separated[a, b] = separated[b, a] = tests_of(study, judged, fit, chosen, confidence_level)["separated"]
    table = _scores(study, judged, raters, chosen, confidence_level).assign(
        criterion=judged.criterion,
        group=letter_groups(separated[np.ix_(fit.order, fit.order)]),
        n_documents=judged.frame["document"].nunique(),
    )
    first = ["system", "criterion", "mean", "ci_low", "ci_high", "group"]
    return table[[*first, *table.columns.drop(first)]]


def rater_views(study: Study, *, by: By | None = None) -> list[Raters]:
    """The values of ``raters=`` that are worth reporting: "fixed" too where there are only a few raters.

    Examples
    --------
    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> hl.rater_views(study)
    ['sample', 'fixed']
    """
    people = [part.judgement.frame["annotator"].nunique() for part in study.where(by=by).split("criterion")]
    few = 1 < max(people) <= FEW_RATERS
    return ["sample", "fixed"] if few and not study.settings.ids_per_document else ["sample"]


def estimates_without(study: Study, annotators: Collection[str]) -> pd.DataFrame:
    """The estimates from everyone else's views. Unlike `Study.without`, it needs no copy of the study's table."""

    def compute(part: Study) -> pd.DataFrame:
        judged, looks = part.judgement, looks_for(study, None)
        if not len(annotators):
            estimates = _estimates(study, judged.kind.name, judged.criterion, "sample", looks, 0.95)
            return estimates.sort_values("place", kind="stable").drop(columns="place")
        judged = judged.without(annotators)
        fit = like_for_like(judged)
        return with_intervals(study, judged, fit, looks, 0.95).iloc[fit.order]

    return stacked(for_each(study.split("criterion"), compute))


def with_intervals(study: Study, judged: Judged, fit: Fit, looks: Looks, confidence_level: float) -> pd.DataFrame:
    """A row for each system, in alphabetical order: system, value, low, high, caveats."""
    found, tuned_to = fit.errors.means(confidence_level), tuning(study, judged, fit)
    rows = []
    for system, name in enumerate(judged.systems):
        estimate = found[system]._replace(value=fit.values[system])
        if looks == "any":
            estimate = for_any_look(estimate, tuned_to[system], confidence_level)
        low, high = interval_on_scale(estimate, judged.scale, judged.ends, confidence_level)
        if estimate.value < judged.ends[0] or estimate.value > judged.ends[1]:
            estimate = estimate.noting(Caveat.BEYOND_THE_SCALE)
        else:
            low, high = np.clip([low, high], *judged.ends)
        rows.append({"system": name, "value": estimate.value, "low": low, "high": high, "caveats": estimate.caveats})
    return pd.DataFrame(rows)


@handed_over
def _estimates(
    study: Study, by: By, criterion: str, raters: Raters, looks: Looks, confidence_level: float
) -> pd.DataFrame:
    """`with_intervals`, like for like, and each system's place."""
    judged = study.judged(by)[criterion]
    estimates = with_intervals(study, judged, fit_of(study, judged, raters), looks, confidence_level)
    return estimates.assign(place=places_of(study, by, criterion))


@remembered
def _scores(study: Study, judged: Judged, raters: Raters, looks: Looks, confidence_level: float) -> pd.DataFrame:
    fit = fit_of(study, judged, raters)
    means = with_intervals(study, judged, plain_fit(study, judged, raters), looks, confidence_level)
    if is_time(judged):
        means[["value", "low", "high"]] = from_logs(means[["value", "low", "high"]])
    estimates = _estimates(study, judged.kind.name, judged.criterion, raters, looks, confidence_level)
    tests = tests_of(study, judged, fit, looks, confidence_level)
    contenders = may_be_best(judged.systems, tests, confidence_level, judged.best)
    if looks == "any" and len(judged.systems) > 1 and judged.kind.name != "reading":
        # The race's bounds are one-sided, so they can put a system out a little sooner.
        contenders &= ~race_of(study, judged, tolerance_for(study, judged), confidence_level).out
    views = np.bincount(judged.views.system)
    caveats = [dict.fromkeys(both) for both in means["caveats"] + estimates["caveats"]]
    table = pd.DataFrame(
        {
            "system": judged.systems,
            "n": views,
            "mean": means["value"],
            "ci_low": means["low"],
            "ci_high": means["high"],
            "estimate": estimates["value"],
            "estimate_low": estimates["low"],
            "estimate_high": estimates["high"],
            "may_be_best": contenders,
            "had": _circumstances(judged, fit),
            "note": map(worded, caveats),
            "comparable": ~fit.model.panel.lone & (views > 1) & np.isfinite(fit.values),
        }
    )
    return table.iloc[fit.order].assign(raters=raters, n_raters=fit.model.panel.raters, looks=looks)


def _circumstances(judged: Judged, fit: Fit) -> list[str]:
    """For each system, the cause that does most to move its plain mean against those of the others."""
    names = ["readers" if judged.kind.name == "reading" and name == "raters" else name for name in fit.model.advantages]
    advantages = fit.sign * np.nan_to_num(list(fit.model.advantages.values())).T
    had = []
    for causes in advantages - advantages.mean(axis=0):
        if abs(causes.sum()) < 1e-9:
            had.append("")
        elif causes.sum() > 0:
            had.append(_CIRCUMSTANCES[names[causes.argmax()]][0])
        else:
            had.append(_CIRCUMSTANCES[names[causes.argmin()]][1])
    return had
