"""Any file of rows (CSV, Excel, Parquet, JSON, JSON Lines) as a DataFrame, each row with its number."""

import ast
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import from_json

from hlstudy.readers.opening.delimited import HEADER_WITHIN, Delimited, header_index
from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.readers.opening.workbooks import read_tabs
from hlstudy.readers.plain.names import plain as plain
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.schema import ROW, TABLES

EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
ROW_FORMATS = (".csv", ".tsv", ".tab", ".parquet", *EXCEL, *JSON)

_FENCE = re.compile(r"\A\s*```\w*[ \t]*(?=[\r\n])(.*)```\s*\Z", re.DOTALL)
_WORDS_OR_STRING = re.compile(r'"(?:[^"\\]|\\.)*"|\b(True|False|None)\b')
_AS_JSON = {"True": "true", "False": "false", "None": "null"}


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of one file, or of one sheet of a workbook. JSON values stay as they are; the rest is text.

    A large file that is our table of votes, and that no mapping reads, has its text as categories.
    """

    name: str
    frame: pd.DataFrame
    workbook: str | None = None
    """The file that it shares with other sheets."""
    repeated: dict[str, list[str]] = field(default_factory=dict)
    """Each title that several columns have, with the names that tell them apart: ``Title #1``, ``Title #2``."""
    separator: str | None = None

    @cached_property
    def columns(self) -> list[str]:
        return [column for column in self.frame.columns.tolist() if column != ROW]

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.columns)

    @cached_property
    def _by_plain_name(self) -> dict[str, str]:
        return {plain(column): column for column in reversed(self.columns)}

    def find(self, *names: str) -> str | None:
        """The first of these columns that the sheet has, however it spells it."""
        spelt = (name if name in self._names else self._by_plain_name.get(plain(name)) for name in names)
        return next(filter(None, spelt), None)

    def cells(self, *names: str) -> pd.Series:
        """That column as stripped text, or missing values if the sheet has none of them."""
        column = self.find(*names)
        return as_text(self.frame[column]) if column else pd.Series(np.nan, self.frame.index, dtype="str")

    def keywords(self, *names: str) -> pd.Series:
        """That column as `plain` words."""
        return self.cells(*names).str.normalize("NFKC").str.lower().str.replace(r"[\W_]+", "", regex=True)

    def records(self) -> list[dict[str, Any]]:
        """Each row as a dict, without its blank cells."""
        names = list(self.frame.columns)
        rows = zip(*(self.frame[name].tolist() for name in names), strict=True)
        return [{k: v for k, v in zip(names, row, strict=True) if v is not None and v == v and v != ""} for row in rows]

    def where(self, keep: Any) -> "Sheet":
        return replace(self, frame=self.frame[keep])

    def without_copies(self) -> "Sheet":
        """The sheet with one column in place of several that have the same title and the same cells."""
        frame, repeated = self.frame, {}
        for title, (first, *others) in self.repeated.items():
            if all(frame[first].equals(frame[other]) for other in others):
                frame = frame.drop(columns=others).rename(columns={first: title})
            else:
                repeated[title] = [first, *others]
        return replace(self, frame=frame, repeated=repeated)


def read_sheets(file: File, vocabulary: Collection[str], *, is_mapped: bool = False) -> list[Sheet]:
    """The file's sheets. Its header is the first row that names columns from the `plain` ``vocabulary``."""
    if not file.start.strip() and not file.data.strip():
        raise Unreadable(file.name, "the file is empty", "Export it again, or take it out of raw/.")
    if file.suffix == ".parquet":
        return [_parquet(file)]
    if file.suffix in EXCEL:
        return _tabs(file, vocabulary)
    fenced = _FENCE.match(file.text) if file.head.startswith("```") else None
    if file.suffix in JSON or (file.suffix not in ROW_FORMATS and file.head.startswith(("[", "{"))):
        return [from_records(file.name, *_json_records(file, fenced[1] if fenced else file.text))]
    table = Delimited.of(file.name, fenced[1].encode() if fenced else file.as_utf8, vocabulary)
    cells = table.cells(as_codes=table.is_large and not is_mapped and _is_table_of_votes(table.titles))
    return [replace(_below_header(file.name, cells), separator=table.separator)]


def _is_table_of_votes(titles: list[str]) -> bool:
    """Whether these are its columns and no others. There can be millions of votes, which a study holds as codes."""
    votes = TABLES["votes"]
    return set(votes.required) <= {title.lower() for title in titles} <= set(votes.columns)


def from_records(name: str, records: Sequence[dict[str, Any]], rows: Iterable[int]) -> Sheet:
    frame = pd.DataFrame(list(records), dtype=object)
    frame[ROW] = np.fromiter(rows, dtype=np.int64)
    return Sheet(name, frame)


def parse_cell(cell: Any) -> Any:
    """A cell that holds JSON, or a Python literal as re-saved files do, as data. Other cells are unchanged."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    try:
        return from_json(cell)
    except ValueError:
        pass
    try:
        return from_json(_WORDS_OR_STRING.sub(lambda word: _AS_JSON.get(word[0], word[0]), cell))
    except ValueError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell.strip())
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return cell


def parse_json(file: File, text: str, row: int | None = None) -> Any:
    """Parsed JSON. The parser refuses nesting deeper than 200 levels."""
    try:
        return from_json(text)
    except ValueError as error:
        reason = str(error).replace("recursion limit exceeded", "nested deeper than the limit of 200 levels")
        raise Unreadable(file.name, f"not valid JSON: {reason}", "Export it again.", row) from None


def _json_records(file: File, text: str) -> tuple[list[dict[str, Any]], Iterable[int]]:
    if re.match(r"\s*\{[^\r\n]*\}\s*[\r\n]\s*\{", text):
        lines = [(n, line) for n, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1) if line.strip()]
        records, rows = [parse_json(file, line, n) for n, line in lines], [n for n, _ in lines]
    else:
        whole = parse_json(file, text)
        records = whole if isinstance(whole, list) else [whole]
        rows = list(range(1, len(records) + 1))
    for row, record in zip(rows, records, strict=True):
        if not isinstance(record, dict):
            remedy = "Give one JSON object per row, or list the file under `ignore` in study.toml's [read]."
            raise Unreadable(file.name, "not a JSON object", remedy, row)
    return records, rows


def _below_header(name: str, cells: pd.DataFrame) -> Sheet:
    """A sheet from text cells whose first row is the header. Their index is their row in the file, from 0."""
    # Column by column, since each operation on a whole frame costs more than a small file does.
    columns = [whole.array for _, whole in cells.items()]
    names = [whole[0].strip() for whole in columns]
    rows = cells.index[1:].to_numpy(np.int32) + 1
    width = max((i + 1 for i, title in enumerate(names) if title), default=0)
    blank = np.ones(len(rows), dtype=bool)
    for i in range(len(names)):
        if i >= width or blank.any():
            column = pd.Series(columns[i][1:], copy=False)
            filled = ((column != "") & ~column.str.isspace()).to_numpy()
            blank &= ~filled
            if i >= width and filled.any():
                remedy = "Put quotes around cells that hold the separator, or give the column a name."
                raise Unreadable(name, "more cells than the header has names", remedy, rows[filled][0])
    names, repeated = _told_apart([title or f"column {i + 1}" for i, title in enumerate(names[:width])])
    if len({*names, ROW}) <= len(names):
        raise Unreadable(name, "two columns have one name, even when numbered", "Rename one.", cells.index[0] + 1)
    body = pd.DataFrame({title: columns[i][1:] for i, title in enumerate(names)} | {ROW: rows}, copy=False)
    return Sheet(name, body[~blank].reset_index(drop=True) if blank.any() else body, repeated=repeated)


def _told_apart(titles: list[str]) -> tuple[list[str], dict[str, list[str]]]:
    repeated: dict[str, list[str]] = {title: [] for title, count in Counter(titles).items() if count > 1}
    names = []
    for title in titles:
        if title in repeated:
            repeated[title].append(f"{title} #{len(repeated[title]) + 1}")
        names.append(repeated[title][-1] if title in repeated else title)
    return names, repeated


def _parquet(file: File) -> Sheet:
    try:
        frame = pd.read_parquet(io.BytesIO(file.data))
        frame = frame.reset_index(drop=not any(frame.index.names))
    except Exception as error:  # only the library runs here, and it has exception types of its own
        raise Unreadable(file.name, f"not a readable {file.suffix} file ({error})", "Save it again.") from None
    return Sheet(file.name, frame.rename(columns=str).assign(**{ROW: np.arange(1, len(frame) + 1)}))


def _tabs(file: File, vocabulary: Collection[str]) -> list[Sheet]:
    book = read_tabs(file)
    sheets = []
    for tab, cells in book.items():
        above = header_index(cells.head(HEADER_WITHIN).to_numpy().tolist(), vocabulary)
        # In a workbook, a cell cannot have spilt into the next, so an unnamed column is just a note.
        for i in np.flatnonzero(cells.iloc[above] == ""):
            cells.iat[above, i] = f"column {int(cells.columns[i]) + 1}"
        sheet = _below_header(f"{file.name}/{tab}" if len(book) > 1 else file.name, cells.iloc[above:])
        sheets.append(replace(sheet, workbook=file.name if len(book) > 1 else None))
    return sheets
