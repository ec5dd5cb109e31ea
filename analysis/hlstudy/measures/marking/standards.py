"""Scores against one standard for each document: the gold, or the consensus."""

from typing import Any

import numpy as np

from hlstudy.highlighters.protocol import Request
from hlstudy.measures.marking.consensus import consensus_units
from hlstudy.measures.marking.hits import Counts
from hlstudy.measures.paired import DocumentClusters, paired_gap
from hlstudy.stats.arrays import Bools, total
from hlstudy.study.gold import Gold
from hlstudy.study.layout import Layout
from hlstudy.study.marks import Marks

MAJORITY, CONSENSUS = "majority", "consensus"


def crowd_standard(request: Request, name: str) -> Gold:
    """The majority or the consensus, on the documents that someone read."""
    marks = request.marks
    units = consensus_units(request.study, marks, "majority" if name == MAJORITY else "weighted")
    return Gold(marks.panel > 0, units)


def document_counts(layout: Layout, standard: Gold, ran: Bools, picked: Bools) -> Counts:
    """A value for each document. Those count that have a standard and that the picker ``ran`` on."""
    both, own, wanted = (
        total(layout.document[units], None, len(ran)) for units in (picked & standard.units, picked, standard.units)
    )
    return Counts(ran & standard.documents, both, own, wanted, layout.lengths.astype(float))


def pass_counts(marks: Marks, standard: Gold) -> Counts:
    """A value for each person's pass over a document."""
    d = marks.pass_document
    wanted = total(marks.layout.document[standard.units], None, len(marks.units))
    both = marks.by_pass(standard.units[marks.mark_unit])
    return Counts(standard.documents[d], both, marks.pass_marks, wanted[d], marks.units[d].astype(float))


def repeats(request: Request, name: str, counts: Counts, clusters: DocumentClusters) -> dict[str, Any]:
    """How many documents have marks that are exactly the gold, and the F1 on the others.

    The marks cannot say whether such gold was made apart from the crowd or copied from it, so both are given.
    Gold is copied on the study's own unit, with all labels or with one, so it is compared in those ways.
    """
    study, same = request.study, np.zeros(len(counts.scored), dtype=bool)
    for label in {None, request.label}:
        own = Request(study, study.unit, label)
        gold = study.gold_marks(label=label)
        scored, both, picked, wanted, _ = document_counts(own.layout, gold, *crowd_standard(own, name))
        same |= counts.scored & scored & (both > 0) & (both == picked) & (both == wanted)
    others = counts._replace(scored=counts.scored & ~same)
    return {"same_as_gold": int(same.sum()), "f1_elsewhere": clusters.mean(*others.f1).value}


def gain(consensus: Counts, majority: Counts, clusters: DocumentClusters, confidence_level: float) -> dict[str, float]:
    """The F1 of the consensus minus that of the majority, paired by document."""
    gap = paired_gap(consensus.f1, majority.f1, clusters)
    low, high = gap.interval(confidence_level)
    return {"gain": gap.value, "gain_low": low, "gain_high": high}
