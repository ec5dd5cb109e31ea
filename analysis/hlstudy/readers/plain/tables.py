"""Files that are already one of hlstudy's tables, and ``documents/<id>.txt``."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from hlstudy.documents.copies import is_our_copy
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File
from hlstudy.readers.opening.sheets import Sheet
from hlstudy.readers.plain.names import ALIASES
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.texts.descriptions import less_blank_texts
from hlstudy.study.coded import is_coded, respelt
from hlstudy.study.schema import EXPERIMENT_TABLES, PART_OF, ROW, TABLES

KNOWN_BY_NAME = {name: table for name, table in TABLES.items() if name not in EXPERIMENT_TABLES}
"""The tables that a name or its columns settle. `experiments` has the rule for the others."""
_TABLE_NAME = re.compile(
    "|".join(name.replace("_", "[^a-z]") + "(?![a-z])" for name in sorted(KNOWN_BY_NAME, key=len, reverse=True))
)
"""A table's name as whole words. The longest is tried first, since one name may start with another."""


def table_named(name: str) -> str | None:
    """The table that a file, sheet or folder is named after: ``ratings.csv``, ``ratings-2.csv``, ``ratings/``."""
    for part in reversed(PurePosixPath(name.lower()).parts[-2:]):
        if found := _TABLE_NAME.match(part):
            return re.sub("[^a-z]", "_", found[0])
    return None


def table_by_name(sheet: Sheet) -> str | None:
    """`table_named`, except that "gold" does not count on a sheet that has no places, or that says whose they are.

    Nor does "annotators" on a sheet that names no people, or that has their work on documents.
    """
    named = table_named(sheet.name)
    if named == "annotators":
        has_people = sheet.find("annotator", *ALIASES["annotator"])
        if not has_people or sheet.find("document", *ALIASES["document"]) or _fits(sheet, "survey"):
            return None
    if named == "gold":
        # A saved consensus has a column "method", which elsewhere names a system.
        owners = {"annotator", "system", *ALIASES["annotator"], *ALIASES["system"]} - {"method"}
        if sheet.find(*owners) or not sheet.find("sentence", "quote", "start"):
            return None
    return named


def table_of(sheet: Sheet) -> str | None:
    """The table that the sheet is named after, or else the only one that its columns fit best."""
    fitting = {name: len(table.required) for name, table in KNOWN_BY_NAME.items() if _fits(sheet, name)}
    named = table_by_name(sheet)
    if named != "gold":  # Any file of marks has its columns, so only the name makes one gold.
        fitting.pop("gold", None)
    if named != "annotators":  # Nearly every table has its one column.
        fitting.pop("annotators", None)
    if named in fitting or (named and PurePosixPath(sheet.name).stem.lower() == named):
        return named
    if not fitting and _only_describes(sheet, named):
        return "documents"
    # These columns may as well be marks on a document, beside a system's highlights. Only the name tells.
    if fitting.pop("summary_highlights", None):
        fitting.pop("systems", None)
    if "highlights" in fitting and sheet.find("system"):
        del fitting["highlights"]
    if "documents" in fitting and len(fitting) > 2:
        del fitting["documents"], fitting["references"]
    best = [name for name, size in fitting.items() if size == max(fitting.values())]
    return best[0] if len(best) == 1 and best[0] != "intentions" else None


def add_table(sheet: Sheet, table: str, context: Context, note: str = "", annotator: str | None = None) -> None:
    """Add a sheet that has the table's own columns, or all but the ``annotator`` of its every row."""
    if table == "documents":
        sheet = replace(sheet, frame=less_blank_texts(sheet.frame))
    if table == "documents" and _fits(sheet, table):
        for name, text in zip(sheet.cells("document"), sheet.frame[sheet.find("text")], strict=True):
            context.catalogue.id_of("table", name, str(text), name)
    frame = less_blank_rows(sheet.frame, table, sheet.name, context)
    if table == "ratings" and (rating := sheet.find("rating")):
        cells = frame[rating]
        if (numbers := context.ratings(cells)) is not cells:
            frame = frame.assign(**{rating: numbers})
    context.add(table, frame.assign(annotator=annotator) if annotator else frame, sheet.name, "table", note)


def less_blank_rows(frame: pd.DataFrame, table: str, file: str, context: Context) -> pd.DataFrame:
    """The rows that fill some column of the table. The others, such as a note below it, are listed."""
    columns = [column for column in frame.columns if str(column).strip().lower() in TABLES[table].columns]
    blank = frame
    for column in columns:
        cells = blank[column]
        is_blank = (respelt(cells, as_text) if is_coded(cells) else as_text(cells)).array.isna()
        if not is_blank.any():
            return frame
        blank = blank[is_blank]
    if not columns:
        return frame
    context.reading.drop(table, blank[[ROW]], "blank in every column of the table", file=file)
    return frame.drop(blank.index)


def claim_texts(files: list[File], context: Context) -> list[File]:
    return [file for file in files if file.suffix == ".txt" and file.place.parent.name.lower() == "documents"]


def read_texts(files: list[File], context: Context) -> None:
    """Read each ``documents/<id>.txt`` as a document."""
    by_folder: dict[PurePosixPath, list[File]] = {}
    for file in files:
        if is_our_copy(file.name, file.data):
            context.leave_out(file.name, "a copy that `hlstudy highlight` wrote")
        else:
            by_folder.setdefault(file.place.parent, []).append(file)
    for folder in sorted(by_folder):
        rows = [(file.place.stem, file.text, None) for file in by_folder[folder]]
        add_table(Sheet(f"{folder}/", pd.DataFrame(rows, columns=["document", "text", ROW])), "documents", context)


def _only_describes(sheet: Sheet, named: str | None) -> bool:
    """Whether the sheet is a documents table without texts: by its name, or since it has only that table's columns."""
    if not sheet.find("document"):
        return False
    if named:
        return named == "documents"
    ours = {sheet.find(column) for column in TABLES["documents"].columns}
    return bool(sheet.find(PART_OF)) and ours.issuperset(sheet.columns)


def _fits(sheet: Sheet, table: str) -> bool:
    placed = "quote" not in TABLES[table].optional or sheet.find("sentence", "quote", "start")
    return bool(placed) and all(sheet.find(column) for column in TABLES[table].required)
