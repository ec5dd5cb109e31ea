"""The tables as a Study holds them, and its account of what was read."""

import pandas as pd

from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.reading import Reading
from hlstudy.study.schema import STUDY_COLUMNS, TABLES

_INPUT_OF = {"assignments": "highlights", "spans": "highlights", "system_runs": "systems", "system_spans": "systems"}


def accounts(reading: Reading) -> dict[str, pd.DataFrame]:
    sources = [(part.file, part.read_as, part.table, len(part.frame), part.note) for part in reading.parts]
    tables = {"sources": pd.DataFrame(sources, columns=STUDY_COLUMNS["sources"])}
    tables["collection"] = pd.DataFrame(reading.collection, columns=STUDY_COLUMNS["collection"])
    dropped = reading.dropped()
    if dropped.empty:
        return tables
    text = {column: as_text(dropped[column]) for column in dropped.columns if column != "row"}
    return tables | {"dropped": dropped.assign(**text, row=pd.to_numeric(dropped["row"]).astype("Int64"))}


def finished(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    """The standard columns, then the user's own."""
    standard = STUDY_COLUMNS[name]
    source = TABLES.get(_INPUT_OF.get(name, name))
    spent = (*source.columns, "text") if source and name != "documents" else ()
    extra = [c for c in frame.columns if c not in (*standard, *spent) and not str(c).startswith("_")]
    frame = frame[[*standard, *([] if name in ("assignments", "system_runs") else extra)]]
    return frame.reset_index(drop=True)
