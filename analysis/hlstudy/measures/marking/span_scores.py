"""Precision, recall and F1 of systems' marks, beside one person's."""

from typing import Any

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.highlighters.registry import FROM_MARKS
from hlstudy.measures.columns import measure, with_interval, with_scope
from hlstudy.measures.marking.highlight import request_for
from hlstudy.measures.marking.hits import chosen, is_from_marks, picked_by_document
from hlstudy.measures.marking.overlap import ONE_PERSON, REFERENCE, best_first, default_methods
from hlstudy.measures.marking.picks import Methods, all_picks
from hlstudy.stats.arrays import Bools, Floats, ratio
from hlstudy.study.layout import Unit
from hlstudy.study.marks import Marks
from hlstudy.study.model import Study


@measure
def span_scores(
    study: Study,
    *,
    methods: Methods = None,
    unit: Unit | None = None,
    label: str | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Each system's F1 against the annotators, best first. Unlike a hit rate, it does not reward picking little.

    The units marked by both, by the system and by the person are counted over every person's pass on each
    document that the system ran on, and the counts are pooled.

    Parameters
    ----------
    methods : list of str or callable, optional
        Methods to score beside the study's own systems. By default none, or the built-in ones if it has no systems.

    Returns
    -------
    DataFrame
        system, source, documents, share_picked, precision, recall, f1, ci_low, ci_high (of F1), note, f1_chance
        (of as many random picks), comparable. The last row, "one person", scores each annotator on each other one.
    """
    study.require("highlights")
    request = request_for(study, unit, label)
    marks = request.marks
    if not marks.marks.any():
        raise MissingData("Nobody marked anything, so there is nothing to score systems on.")
    if methods is None:
        methods = [] if study.has("systems") else default_methods(request, without=FROM_MARKS)
    d, rows = marks.pass_document, []
    for picks in all_picks(request, methods):
        if is_from_marks(request, picks):  # It would be scored on its own members.
            continue
        both = marks.by_pass(chosen(marks, picks)[marks.mark_unit])
        counts = (both, picked_by_document(marks, picks)[d], marks.pass_marks, marks.units[d].astype(float))
        rows.append(
            {"system": picks.name, "source": picks.source} | _row(marks, picks.ran[d], counts, confidence_level)
        )
    tables = [best_first(pd.DataFrame(rows), "f1")] if rows else []
    others = marks.people[d] - 1
    if others.any():
        counts = (
            marks.pass_support,
            marks.marks[d] - marks.pass_marks,
            others * marks.pass_marks,
            others * marks.units[d],
        )
        person = {"system": ONE_PERSON, "source": REFERENCE} | _row(marks, others > 0, counts, confidence_level)
        tables.append(pd.DataFrame([person | {"comparable": True}]))
    if not tables:
        raise MissingData("The study has no system, and no two annotators, to score.")
    return with_scope(pd.concat(tables, ignore_index=True), marks)


def _row(marks: Marks, counted: Bools, counts: tuple[Floats, ...], confidence_level: float) -> dict[str, Any]:
    """``counts`` has, for each pass, the units marked by both, by the system and by the person, and all units."""
    both, picked, marked, units = (np.where(counted, count, 0) for count in counts)
    # F1 = 2 both / (picked + marked) is the mean of the passes' own F1, weighted by their denominators.
    size = picked + marked
    f1 = marks.clusters.mean(ratio(2 * both, size), size)
    return {
        "documents": len(np.unique(marks.pass_document[counted])),
        "share_picked": float(ratio(picked.sum(), units.sum())),
        "precision": float(ratio(both.sum(), picked.sum())),
        "recall": float(ratio(both.sum(), marked.sum())),
        **with_interval("f1", f1, confidence_level, share=True),
        "f1_chance": float(ratio(2 * np.nansum(ratio(picked * marked, units)), size.sum())),
    }
