"""Precision, recall and F1 of systems' marks, beside one person's."""

from typing import Any

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.highlighters.registry import FROM_MARKS
from hlstudy.measures.columns import with_interval
from hlstudy.measures.marking.highlight import request_for
from hlstudy.measures.marking.hits import Counts, is_from_marks, person_counts, system_counts
from hlstudy.measures.marking.overlap import ONE_PERSON, default_methods, standings, with_references
from hlstudy.measures.marking.picks import Methods, all_picks
from hlstudy.measures.measure import measure
from hlstudy.stats.arrays import ratio
from hlstudy.study.layout import Unit
from hlstudy.study.marks import Marks
from hlstudy.study.model import Study


@measure(caption="Precision, recall and F1 against annotators' {unit}s, with {interval}s of F1.")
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
        (of as many random picks), and the columns of `overlap` from estimate on. The last row, "one person", scores
        each annotator on each other one.
    """
    study.require("highlights")
    request = request_for(study, unit, label)
    marks = request.marks
    if not marks.marks.any():
        raise MissingData("Nobody marked anything, so there is nothing to score systems on.")
    if methods is None:
        methods = [] if study.has("systems") else default_methods(request, without=FROM_MARKS)
    rows, scores = [], {}
    for picks in all_picks(request, methods):
        if not is_from_marks(request, picks):  # The crowd would be scored on its own members.
            counts = system_counts(marks, picks)
            rows.append({"system": picks.name, "source": picks.source} | _row(marks, counts, confidence_level))
            scores[picks.name] = counts.f1
    person = person_counts(marks)
    lines = [{"system": ONE_PERSON} | _row(marks, person, confidence_level)] if person.scored.any() else []
    if not rows and not lines:
        raise MissingData("The study has no system, and no two annotators, to score.")
    table = standings(request, pd.DataFrame(rows), "f1", scores, confidence_level) if rows else None
    return with_references(request, table, lines)


def _row(marks: Marks, counts: Counts, confidence_level: float) -> dict[str, Any]:
    both, picked, marked, units = (np.where(counts.scored, count, 0) for count in counts[1:])
    return {
        "documents": len(np.unique(marks.pass_document[counts.scored])),
        "share_picked": float(ratio(picked.sum(), units.sum())),
        "precision": float(ratio(both.sum(), picked.sum())),
        "recall": float(ratio(both.sum(), marked.sum())),
        **with_interval("f1", marks.clusters.mean(*counts.f1), confidence_level, share=True),
        "f1_chance": float(ratio(2 * np.nansum(ratio(picked * marked, units)), (picked + marked).sum())),
    }
