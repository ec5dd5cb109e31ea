"""Mappings that would run, but cannot be what the analyst meant."""

from collections.abc import Iterator

import pandas as pd

from hlstudy.errors import Problem
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.plain.names import FILL_IN, abridged
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.settings.read import TableMapping
from hlstudy.study.settings.whole import SETTINGS_FILE


def refuse_placeholders(mapping: TableMapping) -> None:
    given = {"match": mapping.match, **{f"values.{k}": v for k, v in mapping.values.items()}}
    given |= {f"constants.{k}": v for k, v in mapping.constants.items()}
    left = [key for key, value in given.items() if FILL_IN in str(value)]
    left += [f"columns.{key}" for key, value in mapping.columns.items() if value in (FILL_IN, "?")]
    if left:
        message = f"the mapping for {mapping.file} still has a placeholder in {', '.join(left)}"
        raise Unreadable(SETTINGS_FILE, message, f"Replace each {FILL_IN} with a name from the file.")


def unshared_documents(context: Context) -> Iterator[Problem]:
    """A tool's default document may be one task, and so one system's output. Systems then never meet."""
    for table in JUDGEMENT_TABLES:
        mapped = [(part, export) for part, export in context.default_documents if part.table == table]
        if not mapped:
            continue
        frame = pd.concat([part.frame for part, _ in mapped], ignore_index=True)
        shown = [as_text(frame[column]) for column in ("system", "left", "right") if column in frame]
        if not shown:
            continue
        systems, documents = pd.concat(shown), pd.concat([as_text(frame["document"])] * len(shown))
        if systems.nunique() > 1 and systems.groupby(documents.to_numpy()).nunique().max() == 1:
            fault = "no two systems share a document"
        elif systems.nunique() > 1 and documents.isin(systems).all():
            fault = "each document is named after a system"
        else:
            continue
        part, export = mapped[0]
        columns = export.own_columns or [c for c in export.sheet.columns if c.startswith("Input.")]
        remedy = (
            'In the mapping, name the column that says what the systems worked on, as columns.document = "...". '
            f"The file has {abridged(columns or export.sheet.columns)}."
        )
        yield Problem(part.file, None, f"{fault}, as {export.tool} gives the documents of {table}", remedy)
