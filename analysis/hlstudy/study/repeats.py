"""Which of a person's repeated answers counts: the one modified last, or else the later in the files."""

import pandas as pd

from hlstudy.study.reading import Reading
from hlstudy.study.schema import FILE

_ZONES = {"PST": "-0800", "PDT": "-0700", "EST": "-0500", "EDT": "-0400", "CET": "+0100", "CEST": "+0200"}
_DAY_OR_MONTH = r"^(\d{1,2})[/.-](\d{1,2})[/.-]"


def superseded(frame: pd.DataFrame, key: list[str], reading: Reading) -> pd.Series:
    """Whether each row is followed by a later one with the same key."""
    repeated = frame.duplicated(key, keep=False)
    if not repeated.any():
        return repeated
    rows = frame[repeated]
    verdicts = [
        rows.loc[times.sort_values(kind="stable", na_position="first").index]
        .duplicated(key, keep="last")
        .reindex(frame.index, fill_value=False)
        for times in _possible_times(rows["modified"])
    ]
    reading.refuse(
        frame,
        verdicts[0] != verdicts[-1],
        lambda row: f"which repeat is later depends on whether {row['modified']!r} is day or month first",
        "Write the dates as 2024-12-31.",
    )
    return verdicts[0]


def latest_passes(highlights: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """The rows of each person's latest pass over each document. Rows of one file and ``pass`` are a pass."""
    key = ["annotator", "document"]
    number = highlights.groupby([*key, FILE, "pass"], sort=False, dropna=False).ngroup()
    passes = highlights[~number.duplicated(keep="last")]
    earlier = superseded(passes, key, reading)
    reading.drop("highlights", passes[earlier], "repeated: a later pass by the same person counts")
    return highlights[~number.isin(number[passes.index[earlier]])]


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
