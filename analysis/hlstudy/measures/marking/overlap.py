"""How close do systems come to the people who highlighted?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.highlighters.protocol import Request
from hlstudy.highlighters.registry import CROWD, FROM_MARKS, available_methods
from hlstudy.measures.columns import measure, with_interval, with_scope
from hlstudy.measures.marking.highlight import request_for
from hlstudy.measures.marking.hits import (
    chance_hits,
    crowd_overlaps,
    documents_with,
    equal_budget_hits,
    held_out_hits,
    is_from_marks,
    over_passes,
    person_hits,
    picked_by_document,
    system_hits,
)
from hlstudy.measures.marking.picks import Methods, Picks, all_picks, less_twins
from hlstudy.stats.arrays import Bools, mean_by, ratio
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Estimate, sample_mean, share_interval
from hlstudy.study.layout import Unit
from hlstudy.study.model import Study

REFERENCE = "reference"
CHANCE, ONE_PERSON, THE_OTHERS = "chance", "one person", "crowd of the others"
_MOST_DOCUMENTS = 0.8


@measure
def overlap(
    study: Study,
    *,
    methods: Methods = None,
    unit: Unit | None = None,
    label: str | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Each system's closeness to the annotators, best first.

    Parameters
    ----------
    methods : list of str or callable, optional
        Methods to score beside the study's own systems. By default crowd and uncommon.

    Returns
    -------
    DataFrame
        system, source ("study", "built-in" or "function"), documents, share_picked, crowd_overlap (sentences
        shared with the crowd's top k, over k), hit_rate (the share of annotators who marked a picked
        sentence), each with _low, _high and _chance columns, and note. Both are means over documents. The
        hit rate of crowd and uncommon leaves the scored annotator out. Last comes comparable: false for a
        system that ran on too few documents to be ranked with the others, and is listed after them.
    """
    study.require("highlights")
    request = request_for(study, unit, label)
    rows = [_row(request, picks, confidence_level) for picks in all_picks(request, methods)]
    if not rows:
        raise MissingData("Nobody marked anything, so there is no crowd, and the study has no systems of its own.")
    return with_scope(best_first(pd.DataFrame(rows), "hit_rate"), request.marks)


def best_first(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """A score on a few documents is no rival to one on all of them, so such systems go last."""
    table = table.assign(comparable=table["documents"] >= _MOST_DOCUMENTS * table["documents"].max())
    return table.sort_values(["comparable", column], ascending=False, kind="stable", ignore_index=True)


def default_methods(request: Request, *, without: Sequence[str]) -> list[str]:
    """The built-in methods that suit the unit. Sentence highlighters say nothing about a choice of words."""
    fitting = available_methods(request.study, request.unit)
    return less_twins(request, [method for method in fitting if method not in without])


@measure
def leaderboard(
    study: Study,
    *,
    methods: Methods = None,
    unit: Unit | None = None,
    label: str | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """`overlap` for the study's systems and every built-in method, with three lines to read them against.

    Those have the source "reference": chance, one person against the others, and the crowd of the others.
    """
    study.require("highlights")
    request = request_for(study, unit, label)
    marks = request.marks
    if not marks.marks.any():
        raise MissingData("Nobody marked anything, so no system can be closer to people than another.")
    methods = default_methods(request, without=[CROWD.name]) if methods is None else methods
    table = overlap(study, methods=methods, unit=unit, label=label, confidence_level=confidence_level)
    lines = {CHANCE: chance_hits(marks), ONE_PERSON: person_hits(marks), THE_OTHERS: held_out_hits(request, most=True)}
    rows = [
        {"system": name, "source": REFERENCE, "documents": documents_with(marks, hits), "comparable": True, "note": ""}
        | _columns("hit_rate", over_passes(marks, hits), confidence_level)
        for name, hits in lines.items()
        if np.isfinite(hits).any()
    ]
    return with_scope(pd.concat([table, pd.DataFrame(rows)], ignore_index=True), marks)


@measure
def overlap_by_document(
    study: Study, *, methods: Methods = None, unit: Unit | None = None, label: str | None = None
) -> pd.DataFrame:
    """The values behind `overlap`: system, document, crowd_overlap, hit_rate."""
    study.require("highlights")
    request, size = request_for(study, unit, label), len(study.layout.documents)
    frames = [
        pd.DataFrame(
            {
                "system": picks.name,
                "document": study.layout.documents,
                "crowd_overlap": crowd_overlaps(request, picks),
                "hit_rate": mean_by(request.marks.pass_document, system_hits(request, picks), size),
            }
        )[_scored(request, picks)]
        for picks in all_picks(request, methods)
    ]
    if not frames:
        raise MissingData("The study has no system to set against its annotators.")
    return with_scope(pd.concat(frames, ignore_index=True), request.marks)


@measure
def versus_people(
    study: Study,
    *,
    methods: Methods = None,
    unit: Unit | None = None,
    label: str | None = None,
    margin: float = 0.05,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Is a system as good as an annotator? Each person is held out in turn, and both are scored on the others.

    The system gets as many sentences as the person marked: its best ones if it has scores, otherwise a random
    share of its picks, filled up at random if it has too few. A document in which it picks nothing scores 0.

    Parameters
    ----------
    margin : float
        How far a hit rate may fall below a person's and still count as as good.

    Returns
    -------
    DataFrame
        system, source, documents, hit_rate, people, difference, ci_low, ci_high, note, margin, verdict:
        "better", "as good", "worse" (by more than the margin), "behind" (below a person, perhaps within the
        margin) or "undecided".
    """
    study.require("highlights")
    request = request_for(study, unit, label)
    marks = request.marks
    people = person_hits(marks)
    if not np.isfinite(people).any():
        raise MissingData("Holding a person out needs a document with two annotators, and some marks.")
    methods = default_methods(request, without=FROM_MARKS) if methods is None else methods
    rows = []
    for picks in all_picks(request, methods):
        if is_from_marks(request, picks):
            continue
        system = np.where(picks.ran[marks.pass_document], equal_budget_hits(marks, picks), np.nan)
        gaps = system - people
        gap = over_passes(marks, gaps)
        row = {"system": picks.name, "source": picks.source, "documents": documents_with(marks, gaps)}
        both = np.isfinite(gaps)
        row["hit_rate"] = over_passes(marks, np.where(both, system, np.nan)).value
        row["people"] = over_passes(marks, np.where(both, people, np.nan)).value
        row |= with_interval("difference", gap, confidence_level)
        rows.append(row | {"margin": margin, "verdict": _verdict(gap, margin, confidence_level)})
    if not rows:
        raise MissingData("The study has no system to set against its annotators.")
    return with_scope(best_first(pd.DataFrame(rows), "difference"), marks)


def _verdict(gap: Estimate, margin: float, confidence_level: float) -> str:
    low, high = gap.interval(confidence_level)
    if Caveat.NO_VARIATION in gap.caveats and 0.5 ** round(gap.df + 1) < 1 - confidence_level:
        low = high = gap.value  # The same gap everywhere, and often enough for a one-sided sign test.
    if low > 0:
        return "better"
    if low > -margin:
        return "as good"
    if high < -margin:
        return "worse"
    return "behind" if high < 0 else "undecided"


def _row(request: Request, picks: Picks, confidence_level: float) -> dict[str, Any]:
    marks, scored = request.marks, _scored(request, picks)
    share = sample_mean(ratio(picked_by_document(marks, picks), marks.units)[scored]).value
    hits = system_hits(request, picks)
    shared, hit_rate = sample_mean(crowd_overlaps(request, picks)[scored]), over_passes(marks, hits)
    row = {"system": picks.name, "source": picks.source, "documents": int(scored.sum()), "share_picked": share}
    row |= _columns("crowd_overlap", shared, confidence_level)
    if is_from_marks(request, picks):
        hit_rate = hit_rate.noting(Caveat.HELD_OUT)
        if shared.value in (0, 1):  # The crowd matches itself exactly.
            row["crowd_overlap_low"] = row["crowd_overlap_high"] = shared.value
    row |= {"crowd_overlap_chance": share, **_columns("hit_rate", hit_rate, confidence_level)}
    chance = over_passes(marks, np.where(np.isnan(hits), np.nan, chance_hits(marks)))
    return row | {"hit_rate_chance": chance.value, "note": hit_rate.note}


def _columns(name: str, share: Estimate, confidence_level: float) -> dict[str, float]:
    low, high = share_interval(share, confidence_level)
    return {name: share.value, f"{name}_low": low, f"{name}_high": high}


def _scored(request: Request, picks: Picks) -> Bools:
    return picks.ran & (request.marks.panel > 0) & (request.marks.units > 0)
