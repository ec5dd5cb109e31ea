"""Repeated answers: whether rows with one key really are repeats, and which of them counts."""

import re

import numpy as np
import pandas as pd

from hlstudy.errors import Problem
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.reading import Reading
from hlstudy.study.coded import with_text
from hlstudy.study.keys import is_repeated, key_codes
from hlstudy.study.schema import COLLECTED_HERE, FILE, PLACE, ROW, TABLES
from hlstudy.study.settings.read import ReadSettings

_ZONES = {"PST": "-0800", "PDT": "-0700", "EST": "-0500", "EDT": "-0400", "CET": "+0100", "CEST": "+0200"}
_DAY_OR_MONTH = r"^(\d{1,2})[/.-](\d{1,2})[/.-]"
_BOOKKEEPING = re.compile(
    r"_.*|pass|choice|id|index|row|(unnamed:|column) \d+|(assignment|hit|response|submission|session|annotation).?id"
    r"|.*(time|timestamp|date|[_ ]at)|seconds|duration|(comment|note|remark|reason|feedback|explanation)s?",
    re.IGNORECASE,
)
"""Columns that differ between real repeats too."""
_MANY = ((2, 1 / 3), (5, 0.1), (50, 0.02))
"""Repeats are many from any one of these counts, if they are also that share of their file."""
_REALLY_REPEATS = 'If they really are repeats, put repeats = "latest" under [read] in study.toml.'


def superseded(
    table: str, frame: pd.DataFrame, key: list[str], answer: str, settings: ReadSettings, reading: Reading
) -> pd.Series:
    """Whether each row is followed by a later one with the same key: by ``modified``, then file, then ``pass``."""
    repeated = pd.Series(is_repeated(frame, key), frame.index)
    if not repeated.any():
        return repeated
    rows = with_text(table, frame[repeated])
    passes = pd.to_numeric(rows.get("pass", pd.Series(np.nan, rows.index)), errors="coerce").astype(float)
    order = pd.DataFrame({"file": pd.factorize(rows[FILE])[0], "pass": passes}, index=rows.index)
    readings = _possible_times(rows["modified"])
    verdicts = []
    for times in readings:
        in_order = order.assign(time=times).sort_values(["time", "file", "pass"], kind="stable", na_position="first")
        earlier = rows.loc[in_order.index].duplicated(key, keep="last")
        verdicts.append(earlier.reindex(frame.index, fill_value=False))
    reading.refuse(
        frame,
        verdicts[0] != verdicts[-1],
        lambda row: f"which repeat is later depends on whether {row['modified']!r} is day or month first",
        "Write the dates as 2024-12-31.",
    )
    if not settings.repeats and not refuse_told_apart(table, rows, key, reading):
        clues = pd.DataFrame({"time": readings[0], "pass": rows.get("pass"), "answer": rows[answer]})
        distinct = clues.groupby([rows[column] for column in key], dropna=False).transform("nunique")
        unordered = (distinct["answer"] > 1) & (distinct["time"] < 2) & (distinct["pass"] < 2)
        _refuse_many(table, rows[unordered & verdicts[0][repeated]], frame[FILE].value_counts(), key, reading)
    return verdicts[0]


def refuse_told_apart(table: str, rows: pd.DataFrame, key: list[str], reading: Reading) -> bool:
    """Make a problem of a column of the user's own that differs between rows with one key. Returns whether any does."""
    if COLLECTED_HERE in rows:
        rows = rows[rows[COLLECTED_HERE].isna()]
    own = rows.drop(columns=rows.columns.intersection(TABLES[table].columns))
    for file, numbers in rows.groupby(FILE)[ROW]:
        if (unused := reading.own_columns.get((file, table))) is not None:
            beside = unused[~unused.index.duplicated()].reindex(numbers).set_axis(numbers.index)
            own = own.combine_first(beside.astype(object))
    groups = rows.groupby(key, dropna=False, sort=False).ngroup()
    for column in own.columns:
        if _BOOKKEEPING.fullmatch(str(column).strip()):
            continue
        values = as_text(own[column])
        differing = values.groupby(groups).transform("nunique") > 1
        if differing.any():
            first = groups == groups[differing].iloc[0]
            one, other = values[first].dropna().unique()[:2]
            row = rows[first].iloc[-1]
            message = (
                f"rows with the same {_named(rows, key)} differ in {column!r} ({one!r}, {other!r}), so are not repeats"
            )
            remedy = "If it says what was shown, make it part of the document's id."
            if "criterion" in TABLES[table].columns:
                remedy = f"If it says what was judged, call it criterion. {remedy}"
            reading.problems.append(Problem(row[FILE], _number(row), message, f"{remedy} {_REALLY_REPEATS}"))
            return True
    return False


def _refuse_many(table: str, lost: pd.DataFrame, sizes: pd.Series, key: list[str], reading: Reading) -> None:
    if COLLECTED_HERE in lost:
        lost = lost[lost[COLLECTED_HERE].isna()]
    for file, rows in lost.groupby(FILE, sort=False):
        if any(len(rows) >= count and len(rows) >= share * sizes[file] for count, share in _MANY):
            message = (
                f"{len(rows):,} of its {sizes[file]:,} answers would be dropped for a different one with the same "
                f"{_named(rows, key)}, with no time or pass to say which is later"
            )
            causes = "two people share an id, or two documents do"
            if "criterion" in TABLES[table].columns:
                causes = f"a criterion or comparison column is missing, {causes}"
            remedy = f"Most likely {causes}. {_REALLY_REPEATS}"
            reading.problems.append(Problem(file, _number(rows.iloc[0]), message, remedy))


def _named(rows: pd.DataFrame, key: list[str]) -> str:
    *others, last = (c for c in key if not c.startswith("_") and c != "criterion" and rows[c].notna().any())
    return f"{', '.join(others)} and {last}"


def _number(row: pd.Series) -> int | None:
    return None if pd.isna(row[ROW]) else int(row[ROW])


def latest_passes(
    highlights: pd.DataFrame, settings: ReadSettings, reading: Reading, table: str = "highlights"
) -> pd.DataFrame:
    """The rows of each person's latest pass over each text. Rows of one file and ``pass`` are a pass."""
    key = list(TABLES[table].filled)
    mark = [*PLACE, "label", "severity"] if "severity" in highlights else list(PLACE)
    number = pd.Series(key_codes(highlights, [*key, FILE, "pass"]), highlights.index)
    has_own_columns = any(c not in TABLES[table].columns and c[0] != "_" for c in map(str, highlights))
    if not settings.repeats and (has_own_columns or reading.own_columns):
        same_place = highlights.assign(_pass=number).dropna(subset=list(PLACE), how="all")
        place_key = [*key, "_pass", *mark]
        refuse_told_apart(table, same_place[same_place.duplicated(place_key, keep=False)], place_key, reading)
    passes = highlights[~number.duplicated(keep="last")]
    if not passes.duplicated(key).any():
        return highlights
    marks = pd.util.hash_pandas_object(highlights[mark], index=False).groupby(number).transform("sum")
    earlier = superseded(table, passes.assign(_marks=marks[passes.index]), key, "_marks", settings, reading)
    dropped = number.isin(number[passes.index[earlier]])
    listed = highlights[dropped & ~highlights[[FILE, ROW]].assign(number=number).duplicated()]
    reading.drop(table, listed, "repeated: a later pass by the same person counts")
    return highlights[~dropped]


def _possible_times(cells: pd.Series) -> list[pd.Series]:
    """The times in the cells: two readings where 01/02/2024 could be either day first or month first."""
    cells = cells.str.replace(r"\b(?:P[SD]T|E[SD]T|CES?T)\b", lambda zone: _ZONES[zone[0]], regex=True)
    cells = cells.str.replace(r"(?<=\d) (?!AM|PM)[A-Z]{2,5} (?=\d{4}$)", " ", regex=True)
    epoch = pd.to_numeric(cells, errors="coerce").astype(float)
    epoch = pd.to_datetime(epoch.where(epoch < 1e11, epoch / 1000), unit="s", utc=True, errors="coerce")
    leading = cells.str.extract(_DAY_OR_MONTH).astype(float)
    swapped = cells.str.replace(_DAY_OR_MONTH, r"\2/\1/", regex=True)
    readings = [text for text, month in ((cells, 0), (swapped, 1)) if not (leading[month] > 12).any()]
    if not (leading[0].notna().any() and readings):
        readings = [cells]
    written = (pd.to_datetime(text.mask(epoch.notna()), utc=True, format="mixed", errors="coerce") for text in readings)
    return [times.dt.as_unit("us").fillna(epoch.dt.as_unit("us")) for times in written]
