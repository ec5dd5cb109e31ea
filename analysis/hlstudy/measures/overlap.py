"""How close do systems come to the people who highlighted?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.measures.columns import measure, with_interval
from hlstudy.measures.highlight import FROM_MARKS, Method, available_methods
from hlstudy.measures.hits import (
    chance_hits,
    crowd_overlaps,
    documents_with,
    equal_budget_hits,
    held_out_hits,
    is_from_marks,
    over_passes,
    person_hits,
    system_hits,
)
from hlstudy.measures.picks import Picks, all_picks
from hlstudy.stats.arrays import Bools, mean_by, ratio, total
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Estimate, sample_mean, share_interval
from hlstudy.study.model import Study

REFERENCE = "reference"
CHANCE, ONE_PERSON, THE_OTHERS = "chance", "one person", "crowd of the others"
Methods = Sequence[Method] | Method | None


@measure
def overlap(study: Study, *, methods: Methods = None, confidence_level: float = 0.95) -> pd.DataFrame:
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
        hit rate of crowd and uncommon leaves the scored annotator out.
    """
    study.require("highlights")
    table = pd.DataFrame(_row(study, picks, confidence_level) for picks in all_picks(study, methods))
    return table.sort_values("hit_rate", ascending=False, kind="stable", ignore_index=True)


@measure
def leaderboard(study: Study, *, methods: Methods = None, confidence_level: float = 0.95) -> pd.DataFrame:
    """`overlap` for the study's systems and every built-in method, with three lines to read them against.

    Those have the source "reference": chance, one person against the others, and the crowd of the others.
    """
    study.require("highlights")
    methods = [m for m in available_methods(study) if m != "crowd"] if methods is None else methods
    table = overlap(study, methods=methods, confidence_level=confidence_level)
    lines = {CHANCE: chance_hits(study), ONE_PERSON: person_hits(study), THE_OTHERS: held_out_hits(study, "crowd")}
    rows = [
        {"system": name, "source": REFERENCE, "documents": documents_with(study, hits)}
        | _columns("hit_rate", over_passes(study, hits), confidence_level)
        for name, hits in lines.items()
        if np.isfinite(hits).any()
    ]
    return pd.concat([table, pd.DataFrame(rows).assign(note="")], ignore_index=True)


@measure
def overlap_by_document(study: Study, *, methods: Methods = None) -> pd.DataFrame:
    """The values behind `overlap`: system, document, crowd_overlap, hit_rate."""
    study.require("highlights")
    size = len(study.layout.documents)
    frames = [
        pd.DataFrame(
            {
                "system": picks.name,
                "document": study.layout.documents,
                "crowd_overlap": crowd_overlaps(study, picks),
                "hit_rate": mean_by(study.grid.pass_document, system_hits(study, picks), size),
            }
        )[_scored(study, picks)]
        for picks in all_picks(study, methods)
    ]
    return pd.concat(frames, ignore_index=True)


@measure
def versus_people(
    study: Study, *, methods: Methods = None, margin: float = 0.05, confidence_level: float = 0.95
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
        "better", "as good", "worse" (by more than the margin) or "undecided".
    """
    study.require("highlights")
    people = person_hits(study)
    if not np.isfinite(people).any():
        raise MissingData("Holding a person out needs a document with two annotators.")
    methods = [m for m in available_methods(study) if m not in FROM_MARKS] if methods is None else methods
    rows = []
    for picks in all_picks(study, methods):
        if is_from_marks(study, picks):
            continue
        system = np.where(picks.ran[study.grid.pass_document], equal_budget_hits(study, picks), np.nan)
        gaps = system - people
        row = {"system": picks.name, "source": picks.source, "documents": documents_with(study, gaps)}
        means = {"hit_rate": people + gaps, "people": system - gaps}
        difference = with_interval("difference", over_passes(study, gaps), confidence_level)
        rows.append(row | {name: over_passes(study, hits).value for name, hits in means.items()} | difference)
    if not rows:
        raise MissingData("The study has no system to set against its annotators.")
    table = pd.DataFrame(rows).sort_values("difference", ascending=False, kind="stable", ignore_index=True)
    cases = [table["ci_low"] > 0, table["ci_low"] > -margin, table["ci_high"] < -margin]
    return table.assign(margin=margin, verdict=np.select(cases, ["better", "as good", "worse"], "undecided"))


def _row(study: Study, picks: Picks, confidence_level: float) -> dict[str, Any]:
    layout, scored = study.layout, _scored(study, picks)
    share = ratio(total(layout.document[picks.rows], None, len(scored)), layout.lengths)[scored]
    hits = system_hits(study, picks)
    shared, hit_rate = sample_mean(crowd_overlaps(study, picks)[scored]), over_passes(study, hits)
    if is_from_marks(study, picks):
        hit_rate = hit_rate.noting(Caveat.HELD_OUT)
    by_definition = is_from_marks(study, picks) and shared.value in (0, 1)
    return {
        "system": picks.name,
        "source": picks.source,
        "documents": int(scored.sum()),
        "share_picked": sample_mean(share).value,
        **_columns("crowd_overlap", shared, confidence_level),
        **dict.fromkeys(("crowd_overlap_low", "crowd_overlap_high") * by_definition, shared.value),
        "crowd_overlap_chance": sample_mean(share).value,
        **_columns("hit_rate", hit_rate, confidence_level),
        "hit_rate_chance": over_passes(study, chance_hits(study) + 0 * hits).value,
        "note": hit_rate.note,
    }


def _columns(name: str, share: Estimate, confidence_level: float) -> dict[str, float]:
    low, high = share_interval(share, confidence_level)
    return {name: share.value, f"{name}_low": low, f"{name}_high": high}


def _scored(study: Study, picks: Picks) -> Bools:
    return picks.ran & (study.grid.panel > 0) & (study.layout.lengths > 0)
