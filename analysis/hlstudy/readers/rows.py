"""Files of rows. A sheet is read by its mappings, as a tool's export, as one of our tables, or by common names."""

from hlstudy.progress import progress
from hlstudy.readers.context import Context, Export
from hlstudy.readers.mappings.apply import apply_mapping, list_unread, mapped_columns
from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.readers.opening.sheets import ROW_FORMATS, Sheet, plain, read_sheets
from hlstudy.readers.plain import experiments, rating_sheets, tables
from hlstudy.readers.plain.unknown import not_understood
from hlstudy.readers.tools import (
    doccano,
    label_studio,
    mqm,
    mturk,
    potato,
    prodigy,
    prolific,
    qualtrics,
)
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.memory import release_memory
from hlstudy.study.schema import TABLES

_TOOLS = (
    mqm.read,
    qualtrics.read,
    prolific.read,
    mturk.read,
    prodigy.read,
    label_studio.read,
    doccano.read,
    potato.for_mapping,
)
"""The tools that export rows, in order. A sheet is the export of the first that knows its columns."""
_VOCABULARY = {
    plain(name)
    for names in (
        *(table.columns for table in tables.KNOWN_BY_NAME.values()),
        *(tool.VOCABULARY for tool in (qualtrics, prolific, mturk, label_studio)),
    )
    for name in names
}


def claim(files: list[File], context: Context) -> list[File]:
    return [file for file in files if file.suffix in ROW_FORMATS or context.mappings_of(file.name) or _has_rows(file)]


def read(files: list[File], context: Context) -> None:
    # A file takes several times its size while it is parsed, so the largest goes while nothing else is held.
    largest_first = sorted(files, key=lambda file: -file.size_if_large)
    parsed = {file: _sheets(file, context) for file in progress(largest_first, "reading files")}
    sheets = [sheet for file in files for sheet in parsed[file]]
    mapped = [sheet for sheet in sheets if context.mappings_of(sheet.name)]
    unmapped = [sheet for sheet in sheets if not context.mappings_of(sheet.name)]
    # Potato has the texts in one file and the marks in others, so it takes its sheets together.
    unmapped = context.read_past_faults(potato.read, unmapped) or []
    unknown = []
    for sheet in mapped + unmapped:
        with context.problems_of(sheet.name):
            unknown += _read_sheet(sheet, context)
    _read_unknown(unknown, context)


def _has_rows(file: File) -> bool:
    """Whether a file with another ending starts as a table or as JSON does."""
    first_cells = file.head.partition("\n")[0].replace("\t", ",").replace(";", ",").split(",")
    has_header = sum(plain(cell) in _VOCABULARY for cell in first_cells) > 1
    has_records = file.suffix in ("", ".txt") and file.head.startswith(("[{", '{"', "[\n"))
    return has_header or has_records


def _sheets(file: File, context: Context) -> list[Sheet]:
    mappings = context.mappings_of(file.name)
    with context.problems_of(file.name):
        if published := mqm.as_published(file):
            return [published]
        vocabulary = _VOCABULARY | {plain(column) for mapping in mappings for column in mapped_columns(mapping)}
        sheets = read_sheets(file, vocabulary, is_mapped=bool(mappings))
        if file.size_if_large:
            release_memory()
        if not sheets:
            context.leave_out(file.name, "no rows")
        context.reading.with_semicolons.update(sheet.name for sheet in sheets if sheet.separator == ";")
        return [_with_titles_settled(sheet, context) for sheet in sheets]
    return []


def _with_titles_settled(sheet: Sheet, context: Context) -> Sheet:
    """Columns with one title stay numbered for a mapping that goes by position. Else only differing ones do."""
    if any("#" in f"{mapping.columns}{mapping.match}" for mapping in context.mappings_of(sheet.name)):
        return sheet
    sheet = sheet.without_copies()
    for title in sheet.repeated:
        if plain(title) in _VOCABULARY:
            remedy = f'Rename one, or name each by its position in a mapping, as "{title} #1" and "{title} #2".'
            raise Unreadable(sheet.name, f"two columns are named {title!r}", remedy)
    return sheet


def _read_sheet(sheet: Sheet, context: Context) -> list[Export]:
    """Read the sheet, or else return it as not understood."""
    if sheet.repeated and not context.mappings_of(sheet.name):
        return [Export("table", sheet)]
    export = next(filter(None, (tool(sheet, context) for tool in _TOOLS)), Export("table", sheet))
    mappings = context.mappings_of(sheet.name)
    columns_read: set[str] = set()
    if export.standard and not any(mapping.table in export.tables for mapping in mappings):
        export.standard()
        columns_read.update(export.own_columns or ())
    for mapping in mappings:
        with context.problems_of(sheet.name):
            columns_read |= apply_mapping(mapping, export, context)
    if mappings:
        list_unread(export, mappings, columns_read, context)
    if mappings or export.standard:
        return []
    if not export.defaults and (table := tables.table_of(sheet)):
        _read_table(sheet, table, context)
    elif export.sheet.frame.empty:
        context.leave_out(sheet.name, "no rows")
    else:
        return [export]
    return []


def _read_table(sheet: Sheet, table: str, context: Context) -> None:
    complete = rating_sheets.is_complete(sheet, table, context)
    # One person's votes have all the columns of a system's highlights.
    votes = table == "systems" and context.settings.annotator_per_file and sheet.find("vote")
    if (votes or not complete) and (found := rating_sheets.understand(sheet, context)):
        rating_sheets.add(found, context)
    elif not complete and table in JUDGEMENT_TABLES and not all(map(sheet.find, TABLES[table].filled)):
        context.reading.problems.append(not_understood(Export("table", sheet)))
    else:
        tables.add_table(sheet, table, context)


def _read_unknown(exports: list[Export], context: Context) -> None:
    """These come last: beside tables that are named as such, a sheet of a workbook may be a copy or a summary."""
    books = _workbooks_read(context)
    rest = []
    for export in exports:
        with context.problems_of(export.sheet.name):
            if not _read_by_common_names(export, export.sheet.workbook in books, context):
                rest.append(export)
    books = _workbooks_read(context)
    for export in rest:
        if export.sheet.workbook in books and not export.sheet.repeated and not _is_named(export.sheet):
            context.leave_out(export.sheet.name, "a sheet that is not a table or an export")
        else:
            context.reading.problems.append(not_understood(export))


def _workbooks_read(context: Context) -> set[str]:
    return {part.file.rpartition("/")[0] for part in context.reading.parts}


def _read_by_common_names(export: Export, beside_tables: bool, context: Context) -> bool:
    sheet = export.sheet
    if export.defaults or sheet.repeated:
        return False
    may_be_a_copy = beside_tables and not context.settings.annotator_per_file and not _is_named(sheet)
    found = None
    if experiments.named_after(sheet) or not may_be_a_copy:
        found = experiments.as_experiment(sheet, context)
    if not found and not may_be_a_copy:
        found = rating_sheets.understand(sheet, context)
    if found:
        rating_sheets.add(found, context)
    return found is not None


def _is_named(sheet: Sheet) -> bool:
    return tables.table_named(sheet.name.rpartition("/")[2]) in JUDGEMENT_TABLES
