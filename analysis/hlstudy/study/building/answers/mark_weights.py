"""Whether the criteria that are scored from marks fit the marks."""

from typing import Any

import numpy as np
import pandas as pd

from hlstudy.errors import Problem, suggest
from hlstudy.study.building.reading import Reading
from hlstudy.study.mark_scores import mark_criteria, weights_of
from hlstudy.study.settings.whole import SETTINGS_FILE, Settings
from hlstudy.study.summary_marks import is_mark


def refuse_unscored_marks(rows: pd.DataFrame, settings: Settings, reading: Reading) -> None:
    """A mark with no weight, or a misspelt label, would pass for a text with fewer errors."""
    given = rows["label"].dropna().unique().tolist()
    # A label that our own task offers is not misspelt, though nobody may have chosen it yet.
    folded = {label.casefold() for label in (*given, *settings.collect.labels)}
    for name, stated in mark_criteria(settings.criteria).items():
        reading.refuse(
            rows,
            np.isnan(weights_of(rows, stated)),
            _no_weight,
            f"Give its severity or label a weight under [criteria.{name}] in study.toml. A weight may be 0.",
        )
        listed = {label.casefold() for label in stated.labels}
        unlisted = [label for label in given if label.casefold() not in listed]
        none_is_given = is_mark(rows).any() and not listed & folded
        for label in (label for label in stated.labels if label.casefold() not in folded):
            remedy = suggest(label, unlisted) if unlisted else "Remove it from labels."
            if none_is_given or remedy.startswith("Did"):
                message = f"[criteria.{name}]: no mark has the label {label!r}"
                reading.problems.append(Problem(SETTINGS_FILE, None, message, remedy))


def _no_weight(row: Any) -> str:
    has = [f"the {column} {row[column]!r}" for column in ("severity", "label") if pd.notna(row[column])]
    return f"a mark with {' and '.join(has) or 'no severity or label'} has no weight"
