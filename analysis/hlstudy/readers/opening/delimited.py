"""Text with a separator between its cells: where its header is, which separator it has, and what its quotes mean."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv

from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.plain.names import ALIASES, plain

HEADER_WITHIN = 30
MAX_COLUMNS = 20_000

_SEPARATORS = ",\t;|"
_SPARE_CELLS = 4
_BLOCK_BYTES = 2**23
_TEXT = pa.large_string()
_CODES = pa.dictionary(pa.int32(), _TEXT)
_BLANK = pa.scalar("", _TEXT)
_QUOTED = r'(?<![^,;\t|\r\n]) ?"(?:[^"]++|"")*+"(?![^,;\t|\r\n])'
_RECORD = re.compile(rf"(?:{_QUOTED}|[^\r\n][^\r\n\" ]*+)*+(?:\r\n|\r|\n|\Z)".encode())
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


@dataclass(frozen=True)
class Delimited:
    """A file from its header down, as UTF-8, and how it is laid out."""

    data: bytes
    above: int
    """How many rows stand above the header."""
    width: int
    separator: str
    is_quoted: bool
    titles: list[str]
    """The header's, unless a quote keeps a separator inside one."""

    @classmethod
    def of(cls, name: str, data: bytes, vocabulary: Collection[str]) -> "Delimited":
        """``data`` is the whole file, as UTF-8."""
        found = list(islice(_RECORD.finditer(data), HEADER_WITHIN))
        records = [record[0].decode() for record in found]
        cells = [re.split(f"[{_SEPARATORS}]", record[:100_000], maxsplit=2000) for record in records]
        above = header_index(cells, vocabulary)
        header, *below = (re.sub(_QUOTED, _as_one_word, record) for record in records[above:])
        separator = _separator(header, below)
        width = header.count(separator) + 1
        if width == 1:
            remedy = "Separate the columns with commas, semicolons or tabs, under a row of column names."
            raise Unreadable(name, f"no columns found in {records[above].strip()[:60]!r}", remedy, above + 1)
        if width > MAX_COLUMNS:
            raise Unreadable(
                name, f"more than the limit of {MAX_COLUMNS:,} columns", "Delete the empty ones.", above + 1
            )
        data = data[found[above].start() :].replace(b"\0", b" ")
        if (too_wide := data.find(separator.encode() * MAX_COLUMNS)) >= 0:
            message = f"a row has more than the limit of {MAX_COLUMNS:,} cells"
            raise Unreadable(name, message, "Delete the empty ones.", data.count(b"\n", 0, too_wide) + above + 1)
        if header.count(f"{separator} ") == width - 1:
            data = _without_leading_spaces(data.decode(), separator).encode()
        is_quoted = b'"' in data and not _quotes_are_text(name, data.decode(), separator, above)
        titles = [title.strip(' "\r\n') for title in records[above].split(separator)]
        return cls(data, above, width, separator, is_quoted, titles)

    @property
    def is_large(self) -> bool:
        return len(self.data) > _BLOCK_BYTES

    def cells(self, *, as_codes: bool = False) -> pd.DataFrame:
        """The cells as text, indexed by their row in the file from 0. Short rows are filled up with blanks.

        With ``as_codes``, a file whose rows are all as wide as its header gives categorical columns.
        """
        uneven: defaultdict[int, dict[int, str]] = defaultdict(dict)

        def set_aside(row: csv.InvalidRow) -> str:
            uneven[row.actual_columns][row.number - 1] = row.text
            return "skip"

        try:
            table = self._parsed(self.data, self.width, kind=_CODES if as_codes else _TEXT)
        except pa.ArrowInvalid:  # Some rows are shorter or longer than the header.
            table = self._with_uneven_rows(self._parsed(self.data, self.width, set_aside), uneven)
        if not as_codes:  # To take rows from a column in pieces, Arrow joins the pieces each time.
            table = table.combine_chunks()
        frame = table.to_pandas(types_mapper={_TEXT: pd.StringDtype(na_value=np.nan)}.get)
        return frame.set_axis(pd.RangeIndex(self.above, self.above + len(frame)))

    def _parsed(
        self, data: bytes, width: int, on_uneven_row: Callable[[Any], str] | None = None, kind: pa.DataType = _TEXT
    ) -> pa.Table:
        names = list(map(str, range(width)))
        # Blocks need less memory, but Arrow refuses a row that is longer than one, and can lose a quoted line
        # break that lies between two.
        starts = range(0, len(data), _BLOCK_BYTES)
        in_blocks = not self.is_quoted and all(data.find(b"\n", at, at + _BLOCK_BYTES) >= 0 for at in starts[:-1])
        return csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(
                column_names=names,
                use_threads=len(data) > _BLOCK_BYTES and not on_uneven_row,  # Rows have numbers only without threads.
                block_size=_BLOCK_BYTES if in_blocks else len(data),
            ),
            csv.ParseOptions(
                delimiter=self.separator,
                quote_char='"' if self.is_quoted else False,
                newlines_in_values=self.is_quoted,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven_row,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, kind), check_utf8=False),
        )

    def _with_uneven_rows(self, even: pa.Table, uneven: dict[int, dict[int, str]]) -> pa.Table:
        """Arrow reads rows of one width at a time. ``uneven`` has the others' text, by width and row."""
        tables = [even]
        for width, rows in uneven.items():
            table = self._parsed("".join(f"{row}\n" for row in rows.values()).encode(), width)
            if width > (last := self.width + _SPARE_CELLS):  # Of these, it matters only whether any is filled.
                rest = compute.binary_join_element_wise(*table.columns[last:], _BLANK)
                table = table.select(range(last)).append_column(str(last), rest)
            tables.append(table)
        whole = pa.concat_tables(tables, promote_options="default")
        places = np.array([row for rows in uneven.values() for row in rows])
        order = np.argsort(np.concatenate([np.delete(np.arange(len(whole)), places), places]))
        return pa.table([column.take(order).fill_null(_BLANK) for column in whole.columns], whole.column_names)


def _without_leading_spaces(text: str, separator: str) -> str:
    """For a file with a space after each separator, behind which a quote would not open its cell."""
    quoted = r'("(?:[^"]++|"")*+")?'
    return re.sub(rf"(?<![^{re.escape(separator)}\r\n]) *{quoted}", r"\1", text)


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
        if not found["closed"] and (spans_lines or found.end() == len(text)):
            message = f"the quote that opens {found[0][:30]!r} does not close its cell, and would swallow rows"
            remedy = 'Double the quotes inside a cell, and close every quote, as in """Yes,"" she said."'
            raise Unreadable(name, message, remedy, text.count("\n", 0, found.start()) + above + 1)
    return False
