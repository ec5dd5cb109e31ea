"""Cells that list the ticked options of a form, where the options are quotes and may hold the separator themselves."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

from hlstudy.errors import Problem
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.reading import Part, Reading
from hlstudy.study.schema import ROW

SEPARATOR = "_separator"
"""The column in which a mapping leaves the separator of its quotes, until the documents have been read."""


def split_quotes(reading: Reading) -> None:
    """Give each ticked option a row. A separator that the document has at that place is part of the option."""
    if any(SEPARATOR in part.frame for part in reading.parts):
        texts = _texts(reading)
        reading.parts = [_split(part, texts, reading) if SEPARATOR in part.frame else part for part in reading.parts]


def _comparable(text: str) -> str:
    """Without what a form may have retyped: case, spaces, quotation marks and dashes."""
    return re.sub(r"[\s\"'‘’“”„«»\-‐–—]+", "", unicodedata.normalize("NFKC", text).casefold())


def _texts(reading: Reading) -> dict[str, str]:
    pieces = defaultdict(list)
    for part in reading.parts:
        frame = part.frame.rename(columns=lambda name: str(name).strip().lower())
        if part.table in ("documents", "sentences") and {"document", "text"} <= set(frame):
            for document, text in zip(as_text(frame["document"]), as_text(frame["text"]).fillna(""), strict=True):
                pieces[document].append(_comparable(text))
    return {document: "\n".join(texts) for document, texts in pieces.items()}


def _split(part: Part, texts: dict[str, str], reading: Reading) -> Part:
    frame = part.frame
    if "document" not in frame:
        return replace(part, frame=frame.drop(columns=SEPARATOR))
    quotes = []
    cells = zip(as_text(frame["quote"]).fillna(""), as_text(frame["document"]), frame[SEPARATOR], strict=True)
    for row, (cell, document, separator) in zip(frame[ROW], cells, strict=True):
        text = texts.get(document, "")
        options = _options(cell.split(separator), separator, text)
        lost = [option for option in options if _comparable(option) not in text]
        # The pieces beside one that is not found may be the rest of it, and would mark some other place.
        if lost and len(options) > 1 and separator.strip() and _comparable(separator) in text:
            message = f"{lost[0]!r} is not in the document, so it is unclear which {separator!r} part the options"
            reading.problems.append(Problem(part.file, int(row), message, "Spell each option as the document does."))
        quotes.append(options)
    return replace(part, frame=frame.drop(columns=SEPARATOR).assign(quote=quotes).explode("quote", ignore_index=True))


def _options(pieces: list[str], separator: str, text: str) -> list[str]:
    options = pieces[:1]
    for piece in pieces[1:]:
        longer = f"{options[-1]}{separator}{piece}"
        if _comparable(separator) and _comparable(longer) in text:
            options[-1] = longer
        else:
            options.append(piece)
    return options
