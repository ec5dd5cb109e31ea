"""Judgement tables with a column for each criterion, made long."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from hlstudy.errors import shortened
from hlstudy.study.building.cells.cells import NO_NUMBER, as_numbers, as_text
from hlstudy.study.building.reading import Part
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import ROW, TABLES
from hlstudy.study.settings.whole import Settings

_SCALE_TOPS = (10, 100)
"""Columns are on one scale if the same one of these is the first to hold each of them."""
_ENOUGH_COMPARISONS = 8
_STEP = "trial|row|round|batch|block|session|page|screen|sequence|seq"
_NUMBERED = f"{_STEP}|presentation|presented|display|shown|item|task|question|pair|response"
_NUMBER = "order|position|pos|index|idx|number|num|no|nr"
_BOOKKEEPING = re.compile(rf"{_STEP}|({_NUMBERED})?({_NUMBER}|id)|order(shown|presented)|age|unnamed0|column1")
"""Columns that number the rows or describe the rater, by their letters and digits. "Word order" is not one.
The last two are what an index without a title is called."""


def made_long(part: Part, settings: Settings) -> Part:
    """The part with a row for each criterion, if it has no column of answers and its criteria are clear."""
    if part.table not in JUDGEMENT_TABLES:
        return part
    schema = TABLES[part.table]
    (answer,) = schema.present
    names = {column: str(column).strip().casefold() for column in part.frame.columns if column != ROW}
    if {answer, "criterion"} & set(names.values()) or part.frame.columns.has_duplicates:
        return part
    attributes = {name.casefold() for name in settings.groups}
    own = [column for column, name in names.items() if name not in (*schema.columns, *attributes)]
    stated = {name.casefold() for name in settings.criteria}
    criteria = [column for column in own if names[column] in stated]
    passed_over = []
    if part.table == "ratings":
        bookkeeping = [column for column in own if column not in criteria and _is_bookkeeping(column)]
        candidates = [column for column in own if column not in bookkeeping]
        # A section may be there only to give one criterion's scale, so it does not hide the others.
        if _are_ratings(part.frame, candidates, settings):
            criteria, passed_over = candidates, bookkeeping
    if not criteria:
        return part
    frame = part.frame if ROW in part.frame else part.frame.assign(**{ROW: np.arange(1, len(part.frame) + 1)})
    kept = frame.drop(columns=criteria).reset_index(drop=True)
    each = [kept.assign(criterion=str(c).strip(), **{answer: as_text(frame[c]).array}) for c in criteria]
    note = f"Each of these columns is a criterion: {shortened(', '.join(map(str, criteria)), 300)}."
    if passed_over:
        note += f" Not a criterion, unless study.toml gives it a section: {', '.join(map(str, passed_over))}."
    return replace(part, frame=pd.concat(each).sort_index(kind="stable"), note=f"{part.note} {note}".strip())


def _is_bookkeeping(column: str) -> bool:
    if re.search(r"[\W_]id$", str(column).strip().casefold()):
        return True
    return _BOOKKEEPING.fullmatch(re.sub(r"[\W_]+", "", str(column)).casefold()) is not None


def _are_ratings(frame: pd.DataFrame, columns: list[str], settings: Settings) -> bool:
    """Whether the columns are all numbers on one scale, and none merely describes a rater or a document."""
    sizes, ranges, values = set(), [], {}
    for column in columns:
        cells = as_text(frame[column])
        cells = cells.mask(cells.str.lower().isin(NO_NUMBER) | settings.read.is_missing(cells))
        numbers = values[column] = as_numbers(cells)
        if numbers.isna().all() or (numbers.isna() & cells.notna()).any():
            return False
        # Not the maximum: one stray code should be refused as such, and not change how the file is read.
        sizes.add(int(np.searchsorted(_SCALE_TOPS, numbers.abs().quantile(0.9, interpolation="lower"))))
        ranges.append((numbers.min(), numbers.max()))
    if len(sizes) != 1 or len(_SCALE_TOPS) in sizes:
        return False
    key = [frame[column] for column in frame if str(column).strip().lower() in ("annotator", "document")]
    if not key:
        return True
    comparisons = pd.DataFrame(values).groupby(key, sort=False)
    if (comparisons.size() > 1).sum() < _ENOUGH_COMPARISONS:
        return True
    tells_systems_apart = (comparisons.nunique() > 1).any()
    return all(tells_systems_apart[c] or low == high for c, (low, high) in zip(columns, ranges, strict=True))
