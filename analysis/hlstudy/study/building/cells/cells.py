"""Turning each part's cells into ids, text, numbers and times, and joining the parts of a table."""

import json
import unicodedata
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa

from hlstudy.errors import Problem, suggest, toml_key
from hlstudy.study.building.reading import Part, Reading
from hlstudy.study.coded import CODED, is_coded, plain, respelt
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import FILE, NUMBERS, ROW, STUDY_COLUMNS, TABLES

_COUNTS = ("position", "start", "end", "vote", "row", "rows")
_VERBATIM = ("text", "quote")
_FEW_CELLS, _MANY_CELLS = 200, 10_000
_BLANKS_IN_A_PIECE = 2**20
_SHORT_SCALE = 10
_DECIMAL_COMMA = r"[-−]?(\d+,(\d{1,2}|\d{4,})|0,\d+|[\d.]+\.\d{3},\d+)"
_THOUSANDS_DOT = r"[-−]?[1-9]\d{0,2}\.\d{3}"
NO_NUMBER = ("na", "n/a", "nan", "null", "none", "-")


def typed_table(name: str, reading: Reading) -> pd.DataFrame | None:
    """All rows of one table, if any, with every known column present and typed. Blanks are missing values."""
    schema = TABLES[name]
    # Files with the same columns are typed together, so that the time follows the rows and not the files.
    alike = groupby(reading.take(name), key=lambda part: (part.frame.columns.tolist(), part.frame.dtypes.tolist()))
    batches = [list(parts) for _, parts in alike]
    del alike
    frames = [frame for parts in batches if (frame := _with_text_cells(parts, reading)) is not None]
    if not frames:
        return None
    frame = pd.concat(frames, ignore_index=True)
    for column in frame.columns.intersection([FILE, *CODED.get(name, ())]) if len(frames) > 1 else ():
        frame[column] = frame[column].astype("str").astype("category")
    del frames  # so that each column's cells go as its numbers come
    given = [column for column in schema.columns if column in NUMBERS and column in frame]
    no_text, no_number = _no_text(frame.index), pd.Series(np.nan, frame.index)  # The absent columns share these.
    for column in schema.columns:
        if column not in frame:
            frame[column] = no_number if column in NUMBERS else no_text
    for column in schema.filled:
        if (name, column) != ("votes", "sentence"):  # A blank there can stand for a version with no picks.
            frame = _filled(frame, name, column, reading)
    frame = _without_ambiguous_numbers(frame, given, reading)
    for column in given:
        frame = with_numbers(frame, column, reading)
    return frame


def _no_text(index: pd.Index) -> pd.Series:
    """Blanks. Each takes eight bytes, so a long column repeats one piece."""
    piece = pa.nulls(min(len(index), _BLANKS_IN_A_PIECE), pa.large_string())
    pieces = pa.chunked_array([piece] * (len(index) // _BLANKS_IN_A_PIECE + 1))
    return pd.Series(pd.array(pieces[: len(index)], dtype="str"), index, copy=False)


def empty_table(name: str) -> pd.DataFrame:
    """A table of a built Study, with its columns and no rows."""
    return _empty_table(name).copy(deep=False)


@cache
def _empty_table(name: str) -> pd.DataFrame:
    kinds = dict.fromkeys((*NUMBERS, "rank"), "float64") | dict.fromkeys(_COUNTS, "int64") | {"passed": "bool"}
    return pd.DataFrame({column: pd.array([], dtype=kinds.get(column, "str")) for column in STUDY_COLUMNS[name]})


def as_text(cells: pd.Series, *, strip: bool = True) -> pd.Series:
    """Cells as strings, with blanks missing. A whole number that a spreadsheet made a float loses its .0."""
    if len(cells) <= _FEW_CELLS and cells.dtype == "str" and all(map(_is_clean, cells.tolist())):
        return cells  # The steps below cost a millisecond however few the cells are.
    cells = plain(cells)
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = cells.astype(object) if isinstance(cells.dtype, pd.CategoricalDtype) else cells
        if pd.api.types.infer_dtype(cells) not in ("string", "integer"):
            whole = [int(c) if isinstance(c, float) and c.is_integer() else c for c in cells.tolist()]
            cells = pd.Series(whole, cells.index, dtype=object)
    cells = cells.astype("str")
    if _recur(cells) and all(map(_is_clean, cells.unique().tolist())):
        return cells
    stripped = cells.str.strip()
    blank = stripped == ""
    if strip and not (stripped.str.isascii() | stripped.isna()).all():
        stripped = stripped.str.normalize("NFC")
    if strip and not stripped.equals(cells):  # Most columns are clean, and then need no second copy.
        cells = stripped
    return cells.mask(blank) if blank.any() else cells


def _recur(cells: pd.Series) -> bool:
    """Whether a long column starts as ids and answers do, so that it is quicker to look at each spelling once."""
    return len(cells) > _MANY_CELLS and cells.iloc[:_FEW_CELLS].nunique() < _FEW_CELLS / 2


def _is_clean(cell: object) -> bool:
    return isinstance(cell, str) and cell != "" and cell == cell.strip() and unicodedata.is_normalized("NFC", cell)


def _with_text_cells(parts: list[Part], reading: Reading) -> pd.DataFrame | None:
    """The rows of parts that have the same columns. The parts are emptied, so that cells can go as codes come."""
    frame = pd.concat([one.frame for one in parts], ignore_index=True)
    parts[:] = [one.emptied() for one in parts]
    part, schema = parts[0], TABLES[parts[0].table]
    known = {column: str(column).strip().lower() for column in frame.columns}
    frame = frame.rename(columns={old: new for old, new in known.items() if new in schema.columns})
    if problems := _column_problems(part, frame):
        reading.problems.extend(replace(problem, file=one.file) for one in parts for problem in problems)
        return None
    sizes = [len(one.frame) for one in parts]
    frame[FILE] = pd.Categorical([one.file for one in parts]).repeat(sizes)
    if ROW not in frame:
        frame[ROW] = np.concatenate([np.arange(1, size + 1) for size in sizes])
    for column in frame.columns.intersection(schema.columns):
        frame = _without_lists(frame, column, part, reading)
        if column in NUMBERS and pd.api.types.is_numeric_dtype(frame[column]):
            frame[column] = frame[column].astype(float)
        elif column in CODED.get(part.table, ()) or (part.table, column) == ("votes", "vote"):
            cells = frame[column]
            if cells.dtype != "str" and not is_coded(cells):
                cells = as_text(cells)
            frame[column] = respelt(cells, as_text, as_codes=True)
        else:
            frame[column] = as_text(frame[column], strip=column not in _VERBATIM)
    is_filled = np.zeros(len(frame), dtype=bool)
    for column in frame.columns.intersection(schema.columns):
        is_filled |= frame[column].notna().to_numpy()
    return frame if is_filled.all() else frame[is_filled]


def _without_lists(frame: pd.DataFrame, column: str, part: Part, reading: Reading) -> pd.DataFrame:
    """As text, a JSON list or object would become its Python spelling."""
    if frame[column].dtype != object or not pd.api.types.infer_dtype(frame[column]).startswith("mixed"):
        return frame
    nested = np.array([isinstance(cell, list | tuple | dict | np.ndarray) for cell in frame[column].tolist()])
    if column == "label":  # One span with several labels.
        cells = zip(frame[column], nested, strict=True)
        joined = [" + ".join(sorted(map(str, cell))) if is_list else cell for cell, is_list in cells]
        return frame.assign(label=pd.Series(joined, frame.index, dtype=object))
    if column == "options":  # As text, a list is JSON.
        cells = zip(frame[column], nested, strict=True)
        listed = [json.dumps(cell, default=np.ndarray.tolist) if is_list else cell for cell, is_list in cells]
        return frame.assign(options=pd.Series(listed, frame.index, dtype=object))
    remedy = (
        f'Give one value for each row. In study.toml, a mapping with each = "{column}" makes a row of each element.'
    )
    if part.table == "documents" and column == "text":
        remedy = (
            "If they are its sentences, add to study.toml:\n\n[[read.tables]]\n"
            f'file = {json.dumps(part.file, ensure_ascii=False)}\ntable = "sentences"\neach = "text"\n'
            'columns = { sentence = "index", text = "item" }\n'
        )
    reading.refuse(frame, nested, lambda _: f"{column} is a list or an object, not one value", remedy)
    return frame[~nested]


def _column_problems(part: Part, frame: pd.DataFrame) -> list[Problem]:
    schema = TABLES[part.table]
    columns = [str(column) for column in frame.columns if column != ROW]
    others = [column for column in columns if column not in schema.columns]
    layout = f"The {part.table} table has the columns {', '.join(schema.required)}."
    faults = [
        (f"no column {column!r} among {', '.join(columns)}", f"{layout} {_rename(column, others)}")
        for column in schema.required
        if column not in columns
    ]
    if part.table in JUDGEMENT_TABLES and schema.present[0] not in columns and others:
        example = f"[criteria.{toml_key(others[0])}]"
        hint = f"If it has a column for each criterion, give each a section in study.toml, such as {example}."
        faults[-1] = (faults[-1][0], f"{faults[-1][1].strip()} {hint}")
    faults += [(f"two columns are named {c!r}", "Rename one.") for c in schema.columns if columns.count(c) > 1]
    places = {"sentence", "quote"} & set(columns) or {"start", "end"} <= set(columns)
    if "quote" in schema.optional and not places:
        remedy = f"Add a column sentence, or start and end, or quote. {_rename('sentence', others)}"
        faults.append((f"no column says what was marked, among {', '.join(columns)}", remedy))
    return [Problem(part.file, None, message, remedy) for message, remedy in faults]


def _rename(column: str, others: list[str]) -> str:
    hint = suggest(column, others)
    return f"{hint} If so, rename it to {column!r}." if hint.startswith("Did") else ""


def _without_ambiguous_numbers(frame: pd.DataFrame, columns: list[str], reading: Reading) -> pd.DataFrame:
    """Refuse the cells that their own file does not show how to read: 1.250, and a rating of 4,5."""
    spelt = {column: pd.Series(frame[column].unique()) for column in columns if frame[column].dtype == "str"}
    typed = [column for column, cells in spelt.items() if cells.str.contains("[.,]").any()]
    if not any(spelt[column].str.contains(rf",|^{_THOUSANDS_DOT}$").any() for column in typed):
        return frame

    def file_has(pattern: str) -> pd.Series:
        found = pd.concat([frame[column].str.fullmatch(pattern) for column in typed], axis=1).any(axis=1)
        return frame[FILE].isin(frame.loc[found, FILE].unique())

    for column in typed:
        if (dotted := frame[column].str.fullmatch(_THOUSANDS_DOT)).any():
            may_be_thousands = file_has(_DECIMAL_COMMA)
            if column == "seconds":
                has_decimal_point = file_has(r"-?(\d*\.(\d{1,2}|\d{4,})|0\.\d+|\d{4,}\.\d+)")
                may_be_thousands |= frame[FILE].isin(reading.with_semicolons) & ~has_decimal_point
            frame = reading.refuse(
                frame,
                dotted & may_be_thousands,
                partial(_dot_message, column),
                "Write thousands without a dot, as 1250, and decimals as the rest of the file does.",
            )
    if "rating" in typed:
        frame = reading.refuse(
            frame,
            _may_be_two_ticks(frame, reading),
            lambda row: f"rating is {row['rating']!r}, which may be two ticked answers or one decimal number",
            "Keep one answer, or write a decimal with a point, as 4.5.",
        )
    return frame


def _dot_message(column: str, row: dict[str, object]) -> str:
    return f"{column} is {row[column]!r}, whose dot may mark thousands or decimals"


def _may_be_two_ticks(frame: pd.DataFrame, reading: Reading) -> pd.Series:
    """Which ratings are like 4,5, in a file with nothing to show that its comma is decimal."""
    cells, files = frame["rating"], frame[FILE]
    pairs = cells.str.fullmatch(r"[0-9]+,[0-9]+") & ~files.isin(reading.with_semicolons)
    if not pairs.any():
        return pairs
    first, _, second = (part for _, part in cells[pairs].str.partition(",").items())
    # Nobody ticks one answer twice, or one far off the scale: 3,3 and 4,25 are decimals. So is 2,0.
    top = max(_SHORT_SCALE, plain_numbers(cells).max())
    decimal = (first == second) | second.str.startswith("0") | (second.astype(float) > top)
    return pairs & ~files.isin(files[pairs][decimal].unique())


def as_numbers(cells: pd.Series, files: pd.Series | None = None) -> pd.Series:
    """Cells as numbers, however they are typed. NaN where a cell is none, or could be read two ways."""
    numbers = plain_numbers(cells)
    unread = cells.notna() & ~np.isfinite(numbers)
    if unread.any():
        typed = cells[unread].astype("str").str.normalize("NFKC").str.replace("−", "-")
        typed = typed.str.replace(r"(?<=\d) (?=\d{3}\b)|,(?=[\d,]+\.\d)|\.(?=[\d.]+,\d)", "", regex=True)
        # 1,234 is left alone, unless other cells of its file show that the comma is a decimal one.
        decimal = typed.str.fullmatch(_DECIMAL_COMMA)
        file = np.zeros(len(typed)) if files is None else files[unread].to_numpy()
        typed = typed.mask(decimal.groupby(file).transform("any"), typed.str.replace(",", "."))
        numbers[unread] = pd.to_numeric(typed, errors="coerce").astype(float).array
    return numbers.where(np.isfinite(numbers))


def plain_numbers(cells: pd.Series) -> pd.Series:
    if not isinstance(cells.dtype, pd.StringDtype):
        return pd.to_numeric(cells, errors="coerce").astype(float)
    cell, spellings = pd.factorize(cells, use_na_sentinel=False)  # A million ratings have few spellings.
    return pd.Series(pd.to_numeric(spellings, errors="coerce").to_numpy(float)[cell], cells.index, name=cells.name)


def with_numbers(frame: pd.DataFrame, column: str, reading: Reading) -> pd.DataFrame:
    cells = frame[column]
    numbers = as_numbers(cells, frame[FILE])
    bad = cells.notna() & numbers.isna()
    if bad.any():
        bad &= ~cells.astype("str").str.lower().isin(NO_NUMBER)
    frame = reading.refuse(
        frame,
        bad,
        lambda row: f"{column} is {row[column]!r}, which is not a plain number",
        "Write a number such as 7 or 3.5, or translate the values with a mapping in study.toml.",
    )
    return frame.assign(**{column: numbers[~bad]})


def _filled(frame: pd.DataFrame, table: str, column: str, reading: Reading) -> pd.DataFrame:
    remedy = "Fill it in, or delete the row."
    if (table, column) == ("readings", "system"):
        remedy = "Name the condition, as none if nothing was highlighted. pandas reads None as a blank by default."
    return reading.refuse(frame, frame[column].isna(), lambda _: f"no {column}", remedy)
