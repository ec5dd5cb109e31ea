"""Turning the spans of any tool into rows of the highlights and documents tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.opening.shapes import Shape
from hlstudy.study.building.places.bad_places import OR_LIST
from hlstudy.study.schema import ROW
from hlstudy.text.offsets import anchor


class Span(NamedTuple):
    """A span as a tool saved it. ``labels`` are its label, then any other names that a filter may use."""

    start: int
    end: int
    labels: tuple[str, ...] = ()
    stored: str | None = None
    fault: str = ""
    """Why the span has no place in the text, if it has none."""


def span_at(shape: Shape, start: Any, end: Any, labels: tuple[str, ...], stored: str | None = None) -> Span:
    """The span between two offsets that a file gives, which may be no offsets at all."""
    try:
        return Span(*shape.offsets(start, end), labels, stored)
    except Unreadable as error:
        return Span(0, 0, labels, fault=error.problems[0].message)


class PassCollector:
    """Collects one file's passes: each is one person's spans in one document."""

    def __init__(self, context: Context, file: str, tool: str, *, utf16: bool = False) -> None:
        self._context, self._file, self._tool, self._utf16 = context, file, tool, utf16
        self._texts: dict[str, tuple[str, int | None]] = {}
        self._rows: list[tuple[Any, ...]] = []
        self._passes = 0
        self._empty_note = ""
        self._empty = 0

    def add(
        self,
        row: int | None,
        annotator: str,
        document: tuple[str, str],
        spans: Sequence[Span],
        *,
        seconds: object = None,
        modified: object = None,
        empty_means: str | None = None,
    ) -> None:
        """Add a pass over ``document``, an id and a text.

        Give ``empty_means`` if the tool saves an unopened document just like an unmarked one.
        """
        name, text = document
        self._texts.setdefault(name, (text, row))
        who = {"table": "highlights", "annotator": annotator, "document": name}
        if empty_means and not spans and not self._counts_when_empty(empty_means):
            self._context.leave_out(self._file, "no spans: taken as never opened", row, **who)
            return
        places: list[tuple[int | None, int | None, str | None]] = []
        lost = False
        for span in spans:
            if not passes_filter(span.labels, self._context):
                self._context.leave_out(self._file, "label not in read.labels", row, **who)
            elif span.fault and self._context.settings.bad_rows == "list":
                lost = True
                self._context.leave_out(self._file, "its place is not in the text", row, **who)
            elif span.fault:
                raise Unreadable(self._file, span.fault, f"Correct or delete that span. {OR_LIST}", row)
            elif found := anchor(text, span.start, span.end, span.stored, utf16=self._utf16):
                places.append((*found, span.labels[0] if span.labels else None))
            else:
                lost = True
                self._context.leave_out(self._file, "the span's text is not in the document", row, **who)
        self._passes += 1
        for place in places or ([] if lost else [(None, None, None)]):
            self._rows.append((row, annotator, name, *place, seconds, modified, self._passes))

    def leave_out(self, row: int | None, annotator: str, document: tuple[str, str], reason: str) -> None:
        """List a pass that does not count. Its document is still one of the study's."""
        name, text = document
        self._texts.setdefault(name, (text, row))
        self._context.leave_out(self._file, reason, row, "highlights", annotator=annotator, document=name)

    def finish(self, note: str = "") -> None:
        """Hand the rows over, with a note on how the file was read."""
        columns = [ROW, "annotator", "document", "start", "end", "label", "seconds", "modified", "pass"]
        texts = [(name, text, row) for name, (text, row) in self._texts.items()]
        self._context.add("documents", pd.DataFrame(texts, columns=["document", "text", ROW]), self._file, self._tool)
        frame = pd.DataFrame(self._rows, columns=columns)
        self._context.add("highlights", frame, self._file, self._tool, f"{self._empty_note} {note}".strip())

    def _counts_when_empty(self, default: str) -> bool:
        unmarked = (self._context.settings.empty or default) == "unmarked"
        self._empty += 1
        taken, other = ("read, with nothing marked", "unseen") if unmarked else ("never opened", "unmarked")
        self._empty_note = (
            f"{self._empty} without spans: the tool saves unopened and unmarked documents alike. "
            f'Taken as {taken}; empty = "{other}" under [read] changes that.'
        )
        return unmarked


def passes_filter(labels: Sequence[str], context: Context) -> bool:
    """Whether a span with these labels counts."""
    wanted = context.settings.labels
    if not wanted:
        return True
    context.labels_seen.update(labels)
    return not {label.lower() for label in wanted}.isdisjoint(label.lower() for label in labels)


def labels_of(*values: object) -> tuple[str, ...]:
    """Labels from values that may each be missing, one label, or a list of them."""
    flat = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return tuple(str(item) for item in flat if item is not None)
