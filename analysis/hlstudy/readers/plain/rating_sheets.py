"""Tables as people make them: with common names for the columns, or with a file or sheet for each annotator."""

from dataclasses import dataclass, replace

from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.opening.sheets import Sheet
from hlstudy.readers.plain.names import ALIASES, LIKELY, holds_numbers, names_places, plain
from hlstudy.readers.plain.tables import add_table, table_by_name, table_named
from hlstudy.study.building.cells.wide import made_long
from hlstudy.study.building.reading import Part
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import PART_OF, TABLES

_BY_COLUMNS = ("votes", "preferences", "rankings", "ratings", "highlights")
"""The tables that a file of any name may be, the most particular first."""


@dataclass(frozen=True)
class Understood:
    """A sheet with the table's own column names, and which of its names became which."""

    table: str
    sheet: Sheet
    taken: dict[str, str]


def is_complete(sheet: Sheet, table: str, context: Context) -> bool:
    """Whether the sheet is that table as it stands. Common names are then not looked at."""
    lacking = set(TABLES[table].required) - {str(column).strip().lower() for column in sheet.columns}
    if context.study.ids_per_document:
        lacking.discard("annotator")
    if table in JUDGEMENT_TABLES and lacking == set(TABLES[table].present):
        return bool(_criteria(sheet, table, context))
    return not lacking


def common_name(sheet: Sheet, column: str) -> str | None:
    """The sheet's one column that has a common name for this one."""
    found = [name for name in sheet.columns if plain(name) in ALIASES.get(column, ())]
    if len(found) > 1:
        remedy = f"Rename the right one to {column!r}, or name it in a mapping as columns.{column}."
        raise Unreadable(sheet.name, f"both {found[0]!r} and {found[1]!r} could be the {column}", remedy)
    return found[0] if found else None


def understand(sheet: Sheet, context: Context) -> Understood | None:
    """The table that the sheet plainly is, going by common names. It may still lack an annotator."""
    named = table_by_name(sheet)
    for table in (named,) if named else _BY_COLUMNS:
        if _may_be(sheet, table, named=bool(named)) and (found := _as_table(sheet, table, context)):
            return found
    return None


def add(found: Understood, context: Context) -> None:
    """Add the sheet's rows, and say how its columns were taken."""
    notes = [f"Column {old!r} is taken as {new}." for old, new in found.taken.items() if old.lower() != new]
    annotator = None
    if "annotator" in TABLES[found.table].filled and not found.sheet.find("annotator"):
        annotator = context.only_annotator(found.sheet.name)
        if annotator:
            notes.append("All its rows are one annotator's.")
    add_table(found.sheet, found.table, context, " ".join(notes), annotator)


def _may_be(sheet: Sheet, table: str, *, named: bool) -> bool:
    def has(column: str) -> bool:
        return sheet.find(column, *ALIASES.get(column, ())) is not None

    if table == "highlights" and not named and (has("system") or not sheet.find("sentence", "quote", "start")):
        return False
    if table == "ratings" and not named and not sheet.find("rating") and names_places(sheet.columns):
        return False  # Offsets are numbers, but no ratings.
    return all(has(column) for column in TABLES[table].filled if column != "annotator")


def _as_table(sheet: Sheet, table: str, context: Context) -> Understood | None:
    schema = TABLES[table]
    if table != "ratings" and table != table_named(sheet.name) and not all(map(sheet.find, schema.present)):
        return None
    sources = {c: sheet.find(c) or common_name(sheet, c) for c in schema.columns if c != "rating"}
    taken = {source: column for column, source in sources.items() if source}
    sheet = replace(sheet, frame=sheet.frame.rename(columns=taken))
    if table not in JUDGEMENT_TABLES:
        describes = table == "documents" and sheet.find(PART_OF)
        return Understood(table, sheet, taken) if describes or all(map(sheet.find, schema.present)) else None
    # A column that may be the criterion or the annotator takes a mapping: ignoring it would pool what it parts.
    for column in ("criterion", "annotator"):
        if not sheet.find(column) and sheet.cells(*LIKELY[column]).nunique() > 1:
            return None
    if answer := sheet.find(schema.present[0]):
        return _with_answer(Understood(table, sheet, taken), answer)
    numeric = [c for c in sheet.columns if c not in schema.columns and holds_numbers(sheet.frame[c])]
    wide = replace(sheet, frame=sheet.frame.assign(**{c: context.ratings(sheet.frame[c]) for c in numeric}))
    criteria = _criteria(wide, table, context)
    score = common_name(sheet, schema.present[0])
    if score and criteria in ([], [score]):
        return _with_answer(Understood(table, sheet, taken), score)
    if criteria:
        return Understood(table, wide, taken)
    return None


def _with_answer(found: Understood, source: str) -> Understood:
    (answer,) = TABLES[found.table].present
    sheet = replace(found.sheet, frame=found.sheet.frame.rename(columns={source: answer}))
    return Understood(found.table, sheet, found.taken | {source: answer})


def _criteria(sheet: Sheet, table: str, context: Context) -> list[str]:
    """The columns that the study will take for criteria."""
    part = Part(table, sheet.frame, sheet.name, "table")
    long = made_long(part, context.study).frame
    return [column for column in sheet.columns if column not in long]
