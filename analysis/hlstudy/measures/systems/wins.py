"""Which system wins when two are judged side by side?"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from hlstudy.errors import MissingData
from hlstudy.measures.columns import with_interval
from hlstudy.measures.measure import measure
from hlstudy.measures.systems.fit import fit_of, places_of
from hlstudy.measures.systems.looks import is_adaptive, looks_for
from hlstudy.stats.arrays import Floats, Ints, ratio, total
from hlstudy.stats.bradley_terry import Ranking, bradley_terry
from hlstudy.stats.fit import Fit
from hlstudy.stats.intervals import Clusters, Estimate, interval_on_scale
from hlstudy.stats.sequential import for_any_look
from hlstudy.stats.system_means import against_an_average_opponent
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study

_RATE_SCALE, _STRENGTH_SCALE = 0.1, 0.4
"""The sizes of effect to which intervals for repeated looks are tuned: 60 wins in 100."""


class _Games(NamedTuple):
    first: Ints
    second: Ints
    outcome: Floats
    side: Floats
    systems: int
    clusters: Clusters


def _margins(judged: Judged) -> Floats:
    """By how much the first view of each pair is better than the second."""
    a, b = judged.pairs
    return (judged.merit[a] - judged.merit[b]).round(12)


def _games(judged: Judged) -> _Games:
    judged = judged.with_ties
    views, (a, b) = judged.views, judged.pairs
    outcome = (np.sign(_margins(judged)) + 1) / 2
    clusters = Clusters(views.clusters.annotator[a], views.clusters.document[a])
    side = np.sign(views.side[a] - views.side[b])
    return _Games(views.system[a], views.system[b], outcome, side, views.systems, clusters)


@measure(each="criterion", named_by="by", caption="Win rates by {by}, with {interval}s.")
def wins(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """How often each system won the pairs that it was in, in the order of `scores`. A tie is half a win.

    A win rate depends on a system's opponents and sides. The estimate allows for both. After adaptive collection,
    win_rate is that estimate too.

    Returns
    -------
    DataFrame
        system, views (pairs), wins, ties, win_rate, ci_low, ci_high, note, opponents ("as met" or "even"), estimate
        (the rate against an average opponent), estimate_low, estimate_high, place (in `scores`), component (rates
        compare only among systems that comparisons link, which have the same number), criterion.

    Examples
    --------
    A tie is half a win.

    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> hl.wins(study)["win_rate"].round(2).tolist()
    [0.83, 0.17]
    """
    judged = study.judgement
    views, (played, won, tied) = judged.with_ties.views, _records(judged)
    share = ratio(won, played)
    if judged.kind.relative and np.array_equal(share, views.score):  # A preference's score is its share of a win.
        even = fit_of(study, judged, "sample")
    else:
        even = Fit(against_an_average_opponent(replace(views, score=np.nan_to_num(share, nan=0.5))))
    estimates, rows = even.errors.means(confidence_level), []
    for system, name in enumerate(judged.systems):
        own = views.system == system
        rate = _as_looked_at(study, views.clusters.mean(share, played * own), _RATE_SCALE, confidence_level)
        estimate = estimates[system]._replace(value=even.values[system])
        estimate = _as_looked_at(study, estimate, _RATE_SCALE, confidence_level)
        low, high = interval_on_scale(estimate, (0, 1), (0, 1), confidence_level)
        rows.append(
            {"system": name, "views": int(played[own].sum()), "wins": won[own].sum(), "ties": int(tied[own].sum())}
            | with_interval("win_rate", rate, confidence_level, share=True)
            | {"opponents": "as met", "estimate": estimate.value, "estimate_low": low, "estimate_high": high}
        )
    table = pd.DataFrame(rows).assign(
        place=places_of(study, judged.kind.name, judged.criterion), component=even.model.group + 1
    )
    if is_adaptive(study):
        table[["win_rate", "ci_low", "ci_high"]] = table[["estimate", "estimate_low", "estimate_high"]].clip(0, 1)
        table["opponents"] = "even"
    return table.sort_values("place", kind="stable")


@measure(each="criterion", named_by="by")
def deltas(study: Study, *, by: By | None = None, criterion: str | None = None, per: str | None = None) -> pd.DataFrame:
    """The margin of each win. Ties have no winner, and are not listed.

    Returns
    -------
    DataFrame
        comparison, winner, loser, delta (by how much the winner's score is better; 1 for a preference), criterion.

    Examples
    --------
    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> table = hl.deltas(study)
    >>> table[["winner", "loser", "delta"]]
      winner loser  delta
    0      x     y    2.0
    1      x     y    4.0
    """
    judged = study.judgement
    (a, b), margin = judged.pairs, _margins(judged)
    decided = margin != 0
    winner, loser = np.where(margin > 0, a, b)[decided], np.where(margin > 0, b, a)[decided]
    return pd.DataFrame(
        {
            "comparison": judged.frame["comparison"].array.take(winner),
            "winner": judged.systems[judged.views.system[winner]],
            "loser": judged.systems[judged.views.system[loser]],
            "delta": np.abs(margin[decided]),
        }
    )


def rank_methods(study: Study, *, side: bool = True, **_: Any) -> list[str]:
    term = " and, if sides are known, a side term" if side else ""
    return [
        "Where systems met in pairs, strengths are Bradley-Terry estimates (Bradley and Terry, 1952) with ties as "
        f"half wins{term}."
    ]


@measure(
    each="criterion",
    named_by="by",
    caption="Bradley-Terry log-strengths by {by}, with {interval}s.",
    methods=rank_methods,
)
def rank(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    side: bool = True,
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """Bradley-Terry strengths, strongest first. Without a side term they equal `choix`'s.

    Strengths are log-odds around zero: a system that is 1 stronger wins 73% of the time. A tie is half a win.

    Parameters
    ----------
    side : bool
        Whether to fit an advantage of the left side, where sides are known.

    Returns
    -------
    DataFrame
        system, strength, ci_low, ci_high (two-way cluster-robust), note (an undefeated system), views (pairs), place
        (in `scores`), component (strengths compare only among systems that comparisons link, which have the same
        number), criterion.

    Examples
    --------
    >>> table = hl.rank(hl.simulate())
    >>> table[["system", "strength", "ci_low", "ci_high"]].head(3).round(1)
          system  strength  ci_low  ci_high
    0      crowd       0.7     0.5      0.9
    1  frequency       0.2     0.1      0.4
    2      facts       0.1    -0.1      0.2
    """
    judged = study.judgement
    fitted = _fit(study, judged, side)
    strengths = [_as_looked_at(study, strength, _STRENGTH_SCALE, confidence_level) for strength in fitted.strengths]
    table = pd.DataFrame(with_interval("strength", strength, confidence_level) for strength in strengths)
    table.insert(0, "system", judged.systems)
    pairs = total(judged.with_ties.views.system, _records(judged)[0]).astype(int)
    table = table.assign(
        views=pairs, place=places_of(study, judged.kind.name, judged.criterion), component=fitted.group + 1
    )
    return table.sort_values("strength", ascending=False, kind="stable")


@measure(each="criterion", named_by="by")
def side_bias(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """How often the left side would win between equal systems, from the model of `rank`.

    Returns
    -------
    DataFrame
        A row for each criterion: left_wins, ci_low, ci_high, note, criterion.

    Examples
    --------
    >>> table = hl.side_bias(hl.simulate())
    >>> table[["left_wins", "ci_low", "ci_high"]].round(2)
       left_wins  ci_low  ci_high
    0       0.49    0.46     0.52
    """
    judged = study.judgement
    log_odds = _as_looked_at(study, _fit(study, judged, True).side, _STRENGTH_SCALE, confidence_level)
    if np.isnan(log_odds.value):
        raise MissingData("The sides are unknown, or were never swapped.")
    low, high = expit(log_odds.interval(confidence_level))
    row = {"left_wins": expit(log_odds.value), "ci_low": low, "ci_high": high, "note": log_odds.note}
    return pd.DataFrame([row])


def _as_looked_at(study: Study, estimate: Estimate, scale: float, confidence_level: float) -> Estimate:
    repeated = looks_for(study, None) == "any"
    return for_any_look(estimate, scale, confidence_level) if repeated else estimate


def _records(judged: Judged) -> tuple[Floats, Floats, Floats]:
    """For each view, how many pairs it was in, won and tied."""
    judged = judged.with_ties
    (a, b), size, margin = judged.pairs, len(judged.frame), _margins(judged)
    played = total(a, None, size) + total(b, None, size)
    tied = total(a, margin == 0, size) + total(b, margin == 0, size)
    won = total(a, margin > 0, size) + total(b, margin < 0, size) + tied / 2
    return played, won, tied


@remembered
def _fit(study: Study, judged: Judged, side: bool) -> Ranking:
    games = _games(judged)
    if not side:
        games = games._replace(side=np.zeros(len(games.side)))
    return bradley_terry(*games)
