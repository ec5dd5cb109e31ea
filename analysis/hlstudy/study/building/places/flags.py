"""A table of marks may list every sentence, with a column that says which of them are marked."""

import json

import pandas as pd

from hlstudy.errors import Problem
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.places.labels import mark_columns
from hlstudy.study.building.reading import Reading
from hlstudy.study.schema import FILE, PLACE, ROW, TABLES
from hlstudy.study.settings.read import ReadSettings

_YES = ("1", "1.0", "yes", "y", "true", "t", "x", "on", "checked")
_NO = ("0", "0.0", "no", "n", "false", "f", "off", "unchecked")
_CLEAR_NAMES = ("highlighted", "highlight", "marked", "mark", "selected", "picked", "chosen", "checked")


def without_unmarked_rows(table: str, frame: pd.DataFrame, settings: ReadSettings, reading: Reading) -> pd.DataFrame:
    """Blank the place of each row that says "no", which then means read but not marked."""
    if settings.marked is False:
        return frame
    own = [c for c in frame.columns if c not in (*TABLES[table].columns, "severity") and not str(c).startswith("_")]
    for column in [*own, "label"] if frame["label"].notna().any() else own:
        words = as_text(frame[column]).str.lower().str.rstrip(".")
        in_use = frame[FILE].isin(frame.loc[words.notna(), FILE].unique()) & frame[list(PLACE)].notna().any(axis=1)
        if column == "label":  # A tool's export lists only marks, even if its labels are "yes" and "no".
            in_use &= frame[FILE].isin(reading.plain_files)
        name = str(column).strip().lower()
        named = name == (settings.marked or "").lower() or name.removeprefix("is_") in _CLEAR_NAMES
        is_flag = words.isin([*_YES, *_NO]) | words.isna()
        unmarked = in_use & ~words.isin(_YES)
        if named and not is_flag.all() and (settings.marked or words.isin(_NO).any()):
            odd = frame[~is_flag].iloc[0]
            remedy = (
                "Write 1 or 0, or yes or no. If every row is a mark, put marked = false under [read] in study.toml."
            )
            reading.problems.append(Problem(odd[FILE], int(odd[ROW]), f"{column} is {odd[column]!r}", remedy))
        elif not is_flag.all() or not unmarked.any():
            continue
        elif named:
            frame = frame.assign(**{place: frame[place].mask(unmarked) for place in mark_columns(table)})
        elif not settings.marked and _varies_within_a_pass(table, frame[in_use], unmarked[in_use]):
            remedy = (
                f"If it says whether a row is a mark, put marked = {json.dumps(str(column), ensure_ascii=False)} "
                "under [read] in study.toml. If every row is a mark, put marked = false."
            )
            message = f"the column {column!r} says yes or no of each place, so not every row may be a mark"
            reading.problems.append(Problem(frame.loc[unmarked, FILE].iloc[0], None, message, remedy))
    return frame


def _varies_within_a_pass(table: str, frame: pd.DataFrame, unmarked: pd.Series) -> bool:
    """A column that describes a person or a document does not."""
    return bool((unmarked.groupby([frame[key] for key in TABLES[table].filled]).nunique() > 1).any())
