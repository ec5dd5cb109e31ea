"""What the tables of all measures share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
import pandas as pd

from hlstudy.stats.arrays import Ints
from hlstudy.stats.intervals import Estimate, holm, share_interval
from hlstudy.study.marks import Marks
from hlstudy.study.model import Study
from hlstudy.watching import announce

P = ParamSpec("P")


def measure(function: Callable[P, pd.DataFrame]) -> Callable[P, pd.DataFrame]:
    """Make a measure's table say what it was computed with.

    Its ``confidence_level`` becomes a column, so that it survives a merge and every label can read it. What only
    styles a figure goes in ``attrs``: whether the data is simulated, the study's systems, and which
    are model-labelled.
    """
    level = inspect.signature(function).parameters.get("confidence_level")

    @wraps(function)
    def labelled(*args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
        table = function(*args, **kwargs)
        if level:
            table["confidence_level"] = kwargs.get("confidence_level", level.default)
        source = args[0] if args else kwargs.get("study", kwargs.get("scores"))
        if isinstance(source, Study):
            table.attrs |= {"simulated": source.settings.simulated, "systems": source.systems_in_order}
            table.attrs["model_labelled"] = source.model_labelled
        elif isinstance(source, pd.DataFrame):
            table.attrs |= source.attrs
        announce(function.__name__, args, kwargs, table)
        return table

    return labelled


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
