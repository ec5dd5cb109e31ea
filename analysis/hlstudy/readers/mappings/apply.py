"""Adding a file's rows by a mapping, with an account of the columns that it did not read."""

from collections.abc import Iterator

from jmespath.exceptions import JMESPathError

from hlstudy.errors import shortened
from hlstudy.readers.context import Context, Export
from hlstudy.readers.mappings.checks import refuse_placeholders
from hlstudy.readers.mappings.mapper import Mapper
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.plain.names import one_line
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import ROW
from hlstudy.study.settings.read import TableMapping
from hlstudy.study.settings.whole import SETTINGS_FILE


def mapped_columns(mapping: TableMapping) -> Iterator[str]:
    """Names that the mapping may expect in the header."""
    for source in mapping.columns.values():
        for name in (source,) if isinstance(source, str) else source:
            yield from (name.replace("{part}", part) for part in mapping.parts or [""])


def apply_mapping(mapping: TableMapping, export: Export, context: Context) -> set[str]:
    """Add the export's rows to the mapping's table. Returns the columns that it read."""
    refuse_placeholders(mapping)
    try:
        mapper = Mapper(mapping, export, context)
        frame = mapper.frame()
    except (JMESPathError, RecursionError) as error:
        remedy = "Give a column of the file, or a JMESPath in which names with dots or spaces are in double quotes."
        message = f"in the mapping for {mapping.table}: {' '.join(str(error).split())}"
        raise Unreadable(SETTINGS_FILE, message, remedy) from None
    context.add(mapping.table, frame, export.sheet.name, f"{export.tool}, by mapping", " ".join(mapper.notes))
    _record_own_columns(mapping.table, export, mapper.used, context)
    if mapper.has_default_document and mapping.table in JUDGEMENT_TABLES:
        context.default_documents.append((context.reading.parts[-1], export))
    return mapper.used


def list_unread(export: Export, mappings: list[TableMapping], read: set[str], context: Context) -> None:
    """Record each column that none of the file's mappings read."""
    # Where titles name people, one that is passed over gets no pseudonym, so the report must not show it.
    titles_are_people = context.study.anonymize and any(map(_annotator_from_title, mappings))
    positions = {column: i for i, column in enumerate(export.sheet.columns, start=1)}
    for column in export.study_columns:
        if column not in read:
            name = f"at position {positions[column]}" if titles_are_people else repr(shortened(one_line(column), 80))
            context.leave_out(export.sheet.name, f"no mapping reads the column {name}")


def _annotator_from_title(mapping: TableMapping) -> bool:
    source = mapping.columns.get("annotator", "annotator")
    names = (source,) if isinstance(source, str) else source
    return any(name in ("key", "part") or f"{{{name}}}" in str(mapping.match) for name in names)


def _record_own_columns(table: str, export: Export, used: set[str], context: Context) -> None:
    """Keep the user's own columns that no mapping of this file to this table has used."""
    sheet, own = export.sheet, export.own_columns
    if own is None:
        own = () if export.defaults else tuple(sheet.columns)
    earlier = context.reading.own_columns.get((sheet.name, table))
    unused = [c for c in own if c in sheet.frame and c not in used and (earlier is None or c in earlier)]
    cells = sheet.frame[[ROW, *unused]].drop_duplicates(ROW).set_index(ROW)
    context.reading.own_columns[sheet.name, table] = cells
