"""Who gave each answer, in studies whose ids do not follow a person from one document to the next."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.reading import Part
from hlstudy.study.schema import TABLES


def with_a_person_per_row(part: Part) -> Part:
    """Where a table of judgements has no ids at all, nothing links two rows, so each is someone else's."""
    has_ids = "annotator" in [str(column).strip().lower() for column in part.frame.columns]
    if has_ids or part.table not in JUDGEMENT_TABLES or part.table == "rankings":
        return part
    numbers = np.arange(1, len(part.frame) + 1)
    return replace(part, frame=part.frame.assign(annotator=[f"{part.file} #{number}" for number in numbers]))


def with_ids_per_document(given: dict[str, pd.DataFrame]) -> set[str]:
    """Make each id ``<document>/<id>``, so that rater 1 of two documents is two people. Returns the ids as given."""
    as_given = set()
    for name, frame in given.items():
        if {"annotator", "document"} <= set(TABLES[name].filled):
            as_given.update(frame["annotator"].unique())
            given[name] = frame.assign(annotator=frame["document"] + "/" + frame["annotator"])
    return as_given
