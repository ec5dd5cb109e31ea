"""Where a row's offsets count from, and what becomes of a row whose place is not in the text."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hlstudy.study.building.reading import Reading
from hlstudy.study.schema import FILE
from hlstudy.study.settings.read import ReadSettings

COUNTED_FROM = "_counted_from"
"""In rows whose offsets the user wrote: what they counted from. Missing in a tool's own offsets."""
OR_LIST = 'To leave out such rows and list them, put bad_rows = "list" under [read] in study.toml.'
_USERS_OWN = re.compile(r"table.*|DataFrame|(?!Label Studio|doccano|Prodigy).*, by mapping")
"""How a file was read if its offsets are the user's. The tools named here count from 0, whatever reads them."""


def count_from_zero(given: dict[str, pd.DataFrame], settings: ReadSettings, reading: Reading) -> None:
    """Apply ``read.offsets_from`` to the offsets that the user wrote."""
    for table in given.keys() & {"highlights", "summary_highlights", "systems", "gold", "sentences"}:
        frame = given[table]
        if frame["start"].notna().any():
            files = [part.file for part in reading.parts if part.table == table and _USERS_OWN.fullmatch(part.read_as)]
            first = pd.Series(settings.offsets_from, frame.index).where(frame[FILE].isin(files))
            shifted = {column: frame[column] - first.fillna(0) for column in ("start", "end")}
            given[table] = frame.assign(**shifted, **{COUNTED_FROM: first})


class BadPlaces:
    """Refuses or lists one table's rows whose place is not in the text, as ``read.bad_rows`` says."""

    def __init__(self, table: str, settings: ReadSettings, reading: Reading) -> None:
        self.reading = reading
        self._table, self._lists = table, settings.bad_rows == "list"

    def text_of(self, row: Any) -> str:
        """What a message calls the text that the row's place is in."""
        document = f"document {row['document']!r}"
        return f"what {row['system']!r} wrote for {document}" if self._table == "summary_highlights" else document

    def without(self, frame: pd.DataFrame, bad: Any, message: Callable[[Any], str], remedy: str) -> pd.DataFrame:
        """``frame`` less the rows where ``bad`` holds."""
        if self._lists:
            return self.reading.without(self._table, frame, np.asarray(bad), "its place is not in the text")
        return self.reading.refuse(frame, bad, message, f"{remedy} {OR_LIST}")
