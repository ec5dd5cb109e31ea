"""Text with a separator between its cells: where its header is, which separator it has, and what its quotes mean."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from itertools import islice

import pandas as pd

from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.plain.names import ALIASES, plain

HEADER_WITHIN = 30
MAX_COLUMNS = 20_000

_SEPARATORS = ",\t;|"
_SPARE_CELLS = 4
_CELLS_AT_ONCE = 2_000_000
"""While they are parsed, cells take several times their final memory."""
_QUOTED = r'(?<![^,;\t|\r\n]) ?"(?:[^"]++|"")*+"(?![^,;\t|\r\n])'
_RECORD = re.compile(rf"(?:{_QUOTED}|[^\r\n][^\r\n\" ]*+)*+(?:\r\n|\r|\n|\Z)")
"""One row, which goes on past a line break inside quotes."""
_COMMON_NAMES = {alias for aliases in ALIASES.values() for alias in aliases}
_ALSO_ANSWERS = ("left", "right")


def header_index(rows: Sequence[Sequence[object]], vocabulary: Collection[str]) -> int:
    """The first row that names two known columns, or failing that the first with two cells."""

    def likeness(i: int) -> tuple[bool, bool, int, int, int]:
        words = [word for word in map(plain, rows[i]) if word]
        known = sum(word in vocabulary and word not in _ALSO_ANSWERS for word in words)
        common = len(_COMMON_NAMES.intersection(words))
        return known >= 2, known + common >= 2, min(2, len(words)), min(2, known) if i == 0 else 0, -i

    return max(range(len(rows)), key=likeness)


def read_cells(name: str, text: str, vocabulary: Collection[str]) -> tuple[pd.DataFrame, str]:
    """The cells from the header down, indexed by their row in the file from 0, and their separator."""
    records = list(islice(_RECORD.finditer(text), HEADER_WITHIN))
    cells = [re.split(f"[{_SEPARATORS}]", record[0][:100_000], maxsplit=2000) for record in records]
    above = header_index(cells, vocabulary)
    header, *below = (re.sub(_QUOTED, _as_one_word, record[0]) for record in records[above:])
    separator = _separator(header, below)
    width = header.count(separator) + 1
    if width == 1:
        remedy = "Separate the columns with commas, semicolons or tabs, under a row of column names."
        raise Unreadable(name, f"no columns found in {records[above][0].strip()[:60]!r}", remedy, above + 1)
    if width > MAX_COLUMNS:
        raise Unreadable(name, f"more than the limit of {MAX_COLUMNS:,} columns", "Delete the empty ones.", above + 1)
    text = text[records[above].start() :].replace("\0", " ")
    if separator * MAX_COLUMNS in text:
        message = f"a row has more than the limit of {MAX_COLUMNS:,} cells"
        line = text.count("\n", 0, text.index(separator * MAX_COLUMNS)) + above + 1
        raise Unreadable(name, message, "Delete the empty ones.", line)
    try:
        batches = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            skipinitialspace=header.count(f"{separator} ") == width - 1,
            quoting=csv.QUOTE_NONE if _quotes_are_text(name, text, separator, above) else csv.QUOTE_MINIMAL,
            names=range(width + _SPARE_CELLS),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            index_col=False,
            chunksize=_CELLS_AT_ONCE // width,
        )
        frames = [_less_empty_spares(batch, width, above) for batch in batches]
    except pd.errors.ParserError as error:
        message = str(error).strip().removeprefix("Error tokenizing data. C error: ")
        remedy = "Put quotes around cells that hold the separator, and close every quote."
        raise Unreadable(name, message, remedy) from None
    return pd.concat(frames).fillna("") if len(frames) > 1 else frames[0], separator


def _less_empty_spares(batch: pd.DataFrame, width: int, above: int) -> pd.DataFrame:
    """The spare columns are there to catch rows that have more cells than the header."""
    cells = batch.to_numpy()
    if (cells[:, width:] == "").all():
        cells = cells[:, :width]
    return pd.DataFrame(cells, batch.index + above, dtype="str")


def _as_one_word(quoted: re.Match[str]) -> str:
    return " x" if quoted[0].startswith(" ") else "x"


def _separator(header: str, below: list[str]) -> str:
    """The header's separator that most rows have as often as it does. A question may well hold a comma."""

    def fit(separator: str) -> tuple[bool, int, int]:
        count = header.count(separator)
        return count > 0, sum(row.count(separator) == count for row in below), count

    return max(_SEPARATORS, key=fit)


def _quotes_are_text(name: str, text: str, separator: str, above: int) -> bool:
    """Whether this is a TSV whose writer quoted nothing. Refuses any other file in which a quote swallows rows."""
    mark = re.escape(separator)
    opening = rf'"(?:(?<![^{mark}\r\n]")|(?<={mark} "))' if separator != "\t" else r'"(?<![^\t\r\n]")'
    cell = re.compile(rf'{opening}(?:[^"]++|"")*+(?P<closed>" *(?![^{mark}\r\n]))?')
    plain_tsv = None
    for found in cell.finditer(text):
        if found["closed"] and separator != "\t":
            continue
        spans_lines = "\n" in found[0] or "\r" in found[0]
        if found["closed"] and not spans_lines:
            continue
        if plain_tsv is None:
            tabs = {line.count("\t") for line in re.split(r"[\r\n]+", text) if line.strip()}
            plain_tsv = separator == "\t" and len(tabs) == 1
        if plain_tsv:
            return True
        if spans_lines and not found["closed"]:
            message = f"the quote that opens {found[0][:30]!r} does not close its cell, and would swallow rows"
            remedy = 'Double the quotes inside a cell, and close every quote, as in """Yes,"" she said."'
            raise Unreadable(name, message, remedy, text.count("\n", 0, found.start()) + above + 1)
    return False
