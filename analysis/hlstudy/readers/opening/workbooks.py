"""The cells of a spreadsheet, at a cost that follows the cells that are filled."""

import io
import re
import warnings
import zipfile
import zlib
from string import ascii_uppercase

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.study.building.cells.cells import as_text

_FILLED_CELL = re.compile(rb'(<(?:\w+:)?c\b[^<>]*? r=")([A-Z]{1,3})(\d{1,7})(?="[^<>]*(?<!/)>)')
_SMALL_AREA = 200_000
_LARGE_AREA = 4_000_000
_AREA_PER_CELL = 200


def read_tabs(file: File) -> dict[str, pd.DataFrame]:
    """Each sheet's text, less its empty rows and columns. The others keep their numbers, from 0."""
    try:
        data, rows, columns = _closed_up(file)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about merged cells
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            names = [tab.name for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
            sheets = ((name, book.get_sheet_by_name(name)) for name in names)
            tabs = {name: (tab.to_python(skip_empty_area=False), tab.merged_cell_ranges) for name, tab in sheets}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise Unreadable(file.name, f"not a readable {file.suffix} file ({error})", "Save it again.") from None
    frames = {}
    for name, (values, merged) in tabs.items():
        cells = pd.DataFrame(values, dtype=object).rename(index=rows, columns=columns)
        filled = cells.to_numpy() != ""
        if filled.any():
            cells = _filled_down(cells.loc[filled.any(axis=1), filled.any(axis=0)], merged or [])
            frames[name] = cells.apply(as_text, strip=False).fillna("")
    return frames


def _filled_down(cells: pd.DataFrame, merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> pd.DataFrame:
    """A cell that is merged over several rows belongs to each of them, though the file has it only in the first."""
    if not merged:
        return cells
    values = cells.to_numpy(copy=True)
    for (top, left), (bottom, _) in merged:
        if top in cells.index and left in cells.columns:
            first, end = cells.index.searchsorted([top, bottom + 1])
            column = cells.columns.get_loc(left)
            values[first:end, column] = values[first, column]
    return pd.DataFrame(values, cells.index, cells.columns, dtype=object)


def _closed_up(file: File) -> tuple[bytes, dict[int, int], dict[int, int]]:
    """The workbook without its empty rows and columns, and where each of the others was.

    The library lays out the whole rectangle up to the last cell, which one stray cell can make gigabytes.
    """
    if not file.data.startswith(b"PK"):
        return file.data, {}, {}
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheets = [name for name in members if "worksheets/" in name]
    cells = [cell for name in sheets for cell in _FILLED_CELL.findall(members[name])]
    rows = sorted(map(int, {cell[2] for cell in cells}))
    columns = sorted({cell[1] for cell in cells}, key=_column_number)
    if not cells or rows[-1] * _column_number(columns[-1]) <= max(_SMALL_AREA, 4 * len(cells)):
        return file.data, {}, {}
    if len(rows) * len(columns) > max(_LARGE_AREA, _AREA_PER_CELL * len(cells)):
        message = f"its {len(cells):,} cells are scattered over {len(rows):,} rows and {len(columns):,} columns"
        raise Unreadable(file.name, message, "Put the table in a workbook of its own.")
    new_row = {row: b"%d" % (i + 1) for i, row in enumerate(rows)}
    new_column = {column: _column_letters(i + 1) for i, column in enumerate(columns)}
    for name in sheets:
        members[name] = _FILLED_CELL.sub(lambda c: c[1] + new_column[c[2]] + new_row[int(c[3])], members[name])
    closed = io.BytesIO()
    with zipfile.ZipFile(closed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    old_rows = {i: row - 1 for i, row in enumerate(rows)}
    return closed.getvalue(), old_rows, {i: _column_number(column) - 1 for i, column in enumerate(columns)}


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.decode():
        number = 26 * number + ascii_uppercase.index(letter) + 1
    return number


def _column_letters(number: int) -> bytes:
    letters = ""
    while number:
        number, last = divmod(number - 1, 26)
        letters = ascii_uppercase[last] + letters
    return letters.encode()
