"""Which system wins when two are judged side by side?"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.measures.columns import measure, with_interval
from hlstudy.measures.judgements import By, coded_views, paired_views, resolve, view_scores
from hlstudy.stats.arrays import Floats, Ints
from hlstudy.stats.bradley_terry import Ranking, bradley_terry
from hlstudy.stats.intervals import Clusters
from hlstudy.study.model import Study


class _Games(NamedTuple):
    first: Ints
    second: Ints
    outcome: Floats
    side: Floats
    systems: int
    clusters: Clusters


def _games(study: Study, by: By) -> _Games:
    views, names = coded_views(study, by)
    a, b = paired_views(study, by)
    outcome = (np.sign((views.score[a] - views.score[b]).round(12)) + 1) / 2
    clusters = Clusters(views.clusters.annotator[a], views.clusters.document[a])
    side = np.sign(views.side[a] - views.side[b])
    return _Games(views.system[a], views.system[b], outcome, side, len(names), clusters)


@measure
def wins(study: Study, *, by: By | None = None, confidence_level: float = 0.95) -> pd.DataFrame:
    """How often each system won the pairs that it was in, best first. A tie is half a win.

    A win rate depends on a system's opponents and sides. `rank` allows for both.

    Returns
    -------
    DataFrame
        system, views (pairs), wins, win_rate, ci_low, ci_high, note.
    """
    by = resolve(study, by)
    games = _games(study, by)
    rows = []
    for system, name in enumerate(coded_views(study, by)[1]):
        won = np.select([games.first == system, games.second == system], [games.outcome, 1 - games.outcome], np.nan)
        row = {"system": name, "views": int(np.isfinite(won).sum()), "wins": np.nansum(won)}
        rows.append(row | with_interval("win_rate", games.clusters.mean(won), confidence_level, share=True))
    return pd.DataFrame(rows).sort_values("win_rate", ascending=False, kind="stable", ignore_index=True)


@measure
def deltas(study: Study, *, by: By | None = None) -> pd.DataFrame:
    """The margin of each win. Ties have no winner, and are not listed.

    Returns
    -------
    DataFrame
        comparison, winner, loser, delta (the winner's score minus the loser's; 1 for a preference).
    """
    by = resolve(study, by)
    views, names = coded_views(study, by)
    a, b = paired_views(study, by)
    margin = (views.score[a] - views.score[b]).round(12)
    winner, loser = (np.where(margin > 0, *order)[margin != 0] for order in ((a, b), (b, a)))
    return pd.DataFrame(
        {
            "comparison": view_scores(study, by=by)["comparison"].array.take(winner),
            "winner": names[views.system[winner]],
            "loser": names[views.system[loser]],
            "delta": np.abs(margin[margin != 0]),
        }
    )


@measure
def rank(study: Study, *, by: By | None = None, side: bool = True, confidence_level: float = 0.95) -> pd.DataFrame:
    """Bradley-Terry strengths, strongest first. Without a side term they equal `choix`'s.

    Strengths are log-odds around zero: a system that is 1 stronger wins 73% of the time. A tie is half a win.

    Parameters
    ----------
    side : bool
        Whether to fit an advantage of the left side, where sides are known.

    Returns
    -------
    DataFrame
        system, strength, ci_low, ci_high (two-way cluster-robust), note (an undefeated system, a
        disconnected graph).
    """
    by = resolve(study, by)
    strengths = zip(coded_views(study, by)[1], _ranking(study, by, side).strengths, strict=True)
    table = pd.DataFrame({"system": name} | with_interval("strength", s, confidence_level) for name, s in strengths)
    return table.sort_values("strength", ascending=False, kind="stable", ignore_index=True)


@measure
def side_bias(study: Study, *, by: By | None = None, confidence_level: float = 0.95) -> pd.DataFrame:
    """How often the left side would win between equal systems, from the model of `rank`.

    Returns
    -------
    DataFrame
        One row: left_wins, ci_low, ci_high, note.
    """
    side = _ranking(study, resolve(study, by), True).side
    if np.isnan(side.value):
        raise MissingData("The sides are unknown, or were never swapped.")
    row = with_interval("left_wins", side, confidence_level)
    return pd.DataFrame([{key: v if key == "note" else 1 / (1 + np.exp(-v)) for key, v in row.items()}])


def _ranking(study: Study, by: By, side: bool) -> Ranking:
    def fit() -> Ranking:
        games = _games(study, by)
        return bradley_terry(*games._replace(side=games.side * side))

    return study.remember(("ranking", by, side), fit)
