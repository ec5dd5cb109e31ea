"""What the readers of one study share: its settings, its account, and its documents' ids."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TypeVar

import pandas as pd

from hlstudy.errors import Problem, StudyError
from hlstudy.readers.opening.files import File, Unreadable, names_file
from hlstudy.readers.opening.sheets import EXCEL, Sheet
from hlstudy.readers.plain.names import without_labels
from hlstudy.study.building.reading import Part, Reading
from hlstudy.study.building.texts.kept_texts import KeptTexts
from hlstudy.study.schema import ROW
from hlstudy.study.settings.read import ReadSettings, TableMapping
from hlstudy.study.settings.whole import Settings

Input = TypeVar("Input", File, Sheet)
Result = TypeVar("Result")

_ENOUGH_PROBLEMS = 20
UNIDENTIFIED = "(no identity)"
NO_IDENTITY = "This export names no annotator, so it counts as one person. Agreement needs an identity for each."
DOCUMENT_ID_FIELDS = ("document", "document_id", "doc_id")
"""Fields of a task in which the analyst names its document."""


class Catalogue:
    """Gives each document one id, across batches and tools.

    A tool's own id is often not the document, so each reader says what is: a ``key`` within a ``layout``.
    Equal keys are one document. Across layouts, equal texts are.
    """

    def __init__(self) -> None:
        self._by_key: dict[tuple[Hashable, Hashable], str] = {}
        self._by_text: dict[str, list[str]] = {}
        self._layouts: dict[str, set[Hashable]] = {}

    def id_of(self, layout: Hashable, key: Hashable, text: str | None, wanted: str) -> str:
        """The document's id: ``wanted``, unless it has one already or another document has that one."""
        if (name := self._by_key.get((layout, key))) is None:
            same_text = self._by_text.setdefault(text, []) if text else []
            free = [known for known in same_text if layout not in self._layouts[known]]
            if free:
                name = wanted if wanted in free else free[0]
            else:
                name = self._unused(wanted)
                same_text.append(name)
            self._by_key[layout, key] = name
            self._layouts.setdefault(name, set()).add(layout)
        return name

    def _unused(self, wanted: str) -> str:
        name, copy = wanted, 1
        while name in self._layouts:
            copy += 1
            name = f"{wanted} ({copy})"
        return name


@dataclass
class Context:
    settings: ReadSettings
    criteria: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)
    catalogue: Catalogue = field(default_factory=Catalogue)
    model_systems: set[str] = field(default_factory=set)
    """The systems that `hlstudy ask` made."""
    labels_seen: set[str] = field(default_factory=set)
    default_documents: list[tuple[Part, "Export"]] = field(default_factory=list)
    """Mapped judgements whose documents came from the tool."""
    study: Settings = field(default_factory=Settings)
    """All of study.toml, of which ``settings`` is the [read] section."""
    texts: KeptTexts = field(default_factory=KeptTexts)

    def add(self, table: str, frame: pd.DataFrame, file: str, read_as: str, note: str = "") -> None:
        """Add rows to a table."""
        if read_as != "table" and "annotator" in frame.columns and frame["annotator"].eq(UNIDENTIFIED).any(axis=None):
            note = f"{NO_IDENTITY} {note}".strip()
        self.reading.parts.append(Part(table, frame, file, read_as, note))

    def leave_out(
        self, file: str, reason: str, row: int | None = None, table: str | None = None, **who: object
    ) -> None:
        """Record one file or row as left out. ``who`` may give its annotator and document."""
        self.reading.notes.append({"table": table, "file": file, "row": row, **who, "reason": reason})

    @contextmanager
    def problems_of(self, file: str) -> Iterator[None]:
        """Turn a file's failure into a problem, so that the other files are still checked."""
        try:
            yield
        except StudyError as error:
            self.reading.problems.extend(error.problems or [Problem(file, None, str(error).rstrip("."), "")])
        except Exception as error:
            if not hasattr(error, "__notes__"):
                error.add_note(f"This is a bug in hlstudy, met while reading {file}. Please report it.")
            raise

    def read_past_faults(self, read: Callable[[list[Input], "Context"], Result], inputs: list[Input]) -> Result | None:
        """Call a reader of several files. After a fault, it goes on without that file, to find the others' faults."""
        while inputs:
            before = len(self.reading.problems)
            with self.problems_of(f"{inputs[0].name} or a file after it"):
                return read(inputs, self)
            faulty = {problem.file for problem in self.reading.problems[before:]}
            inputs = [one for one in inputs if one.name not in faulty] if before < _ENOUGH_PROBLEMS else []
        return None

    def mappings_of(self, file: str) -> list[TableMapping]:
        return [mapping for mapping in self.settings.tables if names_file(mapping.file, file)]

    def keep(self, sheet: Sheet, unwanted: pd.Series, annotators: pd.Series, reason: str) -> Sheet:
        """The sheet less its unwanted rows, which are recorded as left out."""
        if not unwanted.any():
            return sheet
        rows = pd.DataFrame({ROW: sheet.frame[ROW], "annotator": annotators})
        self.reading.drop(None, rows[unwanted], reason, file=sheet.name)
        return sheet.where(~unwanted)

    def nobody(self, file: str) -> str:
        """The annotator of an export that names none."""
        if not self.settings.annotator_per_file:
            return UNIDENTIFIED
        place = PurePosixPath(file)
        return file if place.parent.suffix.lower() in EXCEL else str(place.with_suffix(""))

    def only_annotator(self, file: str) -> str | None:
        """The annotator of a table that has no column for one. None where each of its rows is someone else's."""
        if self.settings.annotator_per_file:
            return self.nobody(file)
        if self.study.ids_per_document:
            return None
        remedy = (
            "Add that column. Or, if each file or sheet is one person's, put `annotator_per_file = true` "
            "under [read] in study.toml."
        )
        raise Unreadable(file, "no column 'annotator' says whose answers these are", remedy)

    def ratings(self, cells: pd.Series) -> pd.Series:
        """Ratings without their labels. A code for no answer stays as `read.missing` spells it."""
        if pd.api.types.is_numeric_dtype(cells):
            return cells
        if not self.settings.missing:
            return without_labels(cells)
        return without_labels(cells).mask(self.settings.is_missing(cells), cells.astype("str"))


@dataclass(frozen=True)
class Export:
    """A tool's rows, less those that do not count.

    ``defaults`` has the columns that the tool itself supplies to a mapping, such as annotator. ``standard``
    reads the tool's standard layouts into ``tables``; it is None if the file holds none of them.
    """

    tool: str
    sheet: Sheet
    defaults: dict[str, pd.Series] = field(default_factory=dict)
    standard: Callable[[], None] | None = None
    tables: tuple[str, ...] = ("highlights",)
    own_columns: tuple[str, ...] | None = None
    """The sheet's columns that the user made to describe a task, as against the tool's ids and times and people's
    answers. None means all of a plain table's, and none of a tool's."""
    answers: tuple[str, ...] = ()
    """The tool's columns of people's answers that ``standard`` does not read."""

    @property
    def study_columns(self) -> list[str]:
        """The sheet's columns, less the tool's own bookkeeping."""
        if self.own_columns is None and not self.defaults:
            return self.sheet.columns
        return [column for column in (*self.answers, *(self.own_columns or ())) if column in self.sheet.frame]
