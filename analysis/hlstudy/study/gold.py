"""The marks that the researcher trusts, as arrays."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hlstudy.stats.arrays import Bools
from hlstudy.study.layout import Layout
from hlstudy.study.marks import Text, covered, with_label


class Gold(NamedTuple):
    """The gold table on one layout."""

    documents: Bools
    """For each document, whether it has gold. That may be that nothing is to be marked."""
    units: Bools
    """For each unit, whether it is to be marked."""


def gold_on(text: Text, layout: Layout, gold: pd.DataFrame, label: str | None) -> Gold:
    """A sentence or word is gold by the rule by which a person marks it."""
    marks = gold.dropna(subset="start").astype({"start": np.int64, "end": np.int64})
    has_gold = layout.documents.isin(gold["document"])
    if label is not None:
        # A mark without a label may or may not be of this one, so its document cannot be scored.
        has_gold &= ~layout.documents.isin(marks.loc[marks["label"].isna(), "document"])
    marks = with_label(marks, label).sort_values(["start", "end"])
    units = np.zeros(len(layout.document), dtype=bool)
    units[covered(text, layout, marks, layout.documents.get_indexer(marks["document"]))[1]] = True
    return Gold(has_gold, units & has_gold[layout.document])
