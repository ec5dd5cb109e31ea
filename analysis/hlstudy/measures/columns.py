"""What the tables of all measures share."""

from typing import Any

import numpy as np
import pandas as pd

from hlstudy.stats.arrays import Ints
from hlstudy.stats.intervals import Estimate, holm, share_interval
from hlstudy.study.marks import Marks


def codes(column: pd.Series) -> Ints:
    numbers: Ints = pd.factorize(column)[0]
    return numbers


def with_interval(name: str, estimate: Estimate, confidence_level: float, *, share: bool = False) -> dict[str, Any]:
    """The value under ``name``, then ci_low, ci_high and note. A ``share`` stays within 0 and 1."""
    low, high = share_interval(estimate, confidence_level) if share else estimate.interval(confidence_level)
    return {name: estimate.value, "ci_low": low, "ci_high": high, "note": estimate.note}


def with_holm(tests: pd.DataFrame) -> pd.DataFrame:
    """Add p_adjusted after p."""
    tests.insert(tests.columns.get_loc("p") + 1, "p_adjusted", holm(tests["p"].to_numpy(dtype=np.float64)))
    return tests


def with_scope(table: pd.DataFrame, marks: Marks) -> pd.DataFrame:
    """Add which marks a measure of highlights was computed on: unit, and label ("" for any)."""
    return table.assign(unit=marks.layout.unit, label=marks.label or "")
