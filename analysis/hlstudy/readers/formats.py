"""The readers of files, in order. A file goes to the first that claims it, and to no other."""

from collections.abc import Callable
from typing import NamedTuple

from hlstudy.readers import rows
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File
from hlstudy.readers.plain import tables
from hlstudy.readers.tools import (
    brat,
    conll,
    duc,
    inception,
)


class Reader(NamedTuple):
    """Both functions take many files, since a format may spread one study over them, as brat does."""

    claim: Callable[[list[File], Context], list[File]]
    """Which of these files are its own. It adds nothing to the context."""
    read: Callable[[list[File], Context], None]


READERS = (
    Reader(inception.claim, inception.read),
    Reader(brat.claim, brat.read),
    Reader(duc.claim, duc.read),
    Reader(tables.claim_texts, tables.read_texts),
    Reader(conll.claim, conll.read),
    Reader(rows.claim, rows.read),  # CSV, Excel, Parquet and JSON, whose columns say which tool wrote them
)


def read_files(files: list[File], context: Context) -> None:
    """Give each file to its reader, and list those that have none."""
    for reader in READERS:
        claimed = set(reader.claim(files, context))
        context.read_past_faults(reader.read, [file for file in files if file in claimed])
        files = [file for file in files if file not in claimed]
    for file in files:
        context.leave_out(file.name, "not a table or an export")
