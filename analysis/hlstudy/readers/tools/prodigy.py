"""Prodigy's ``db-out`` JSON Lines."""

from typing import Any

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.opening.shapes import Shape
from hlstudy.readers.opening.sheets import Sheet
from hlstudy.readers.tools.passes import PassCollector, Span, labels_of, span_at
from hlstudy.study.schema import ROW

_TOOL = "Prodigy"
_SPAN_VIEWS = ("ner_manual", "spans_manual", "pos_manual")
_MIXED_VIEWS = ("blocks", "relations", "review")
_UNNAMED_SESSION = r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d"  # when the server was started


def read(sheet: Sheet, context: Context) -> Export | None:
    """Span tasks need no mapping. In a binary task, accept and reject are votes, so they do."""
    if "_input_hash" not in sheet.frame:
        return None
    sessions = sheet.cells("_session_id")  # before version 1.11, the only trace of who answered
    sessions = sessions.mask(sessions.str.fullmatch(_UNNAMED_SESSION))
    annotators = sheet.cells("_annotator_id").fillna(sessions).fillna(context.nobody(sheet.name))
    sheet = context.keep(sheet, sheet.keywords("answer") == "ignore", annotators, "skipped")
    tasks = sheet.records()
    names = [_document(task, Shape(_TOOL, sheet.name, task[ROW]), context) for task in tasks]
    defaults = {
        "annotator": annotators[sheet.frame.index],
        "document": pd.Series(names, sheet.frame.index, dtype="str"),
        "modified": sheet.cells("_timestamp"),
    }
    views = sheet.cells("_view_id")
    marks_spans = views.isin(_SPAN_VIEWS)
    if sheet.find("spans", "tokens"):
        marks_spans |= views.isna() | views.isin(_MIXED_VIEWS)

    def standard() -> None:
        passes = PassCollector(context, sheet.name, _TOOL)
        for task, manual, who, name, modified in zip(tasks, marks_spans, *defaults.values(), strict=True):
            shape = Shape(_TOOL, sheet.name, task[ROW])
            answer = shape.text(task.get("answer", "accept"), "answer").strip().lower()
            if not manual:
                context.leave_out(sheet.name, "not a task of marking spans", task[ROW], annotator=who, document=name)
            elif answer == "reject":
                context.leave_out(sheet.name, "rejected", task[ROW], annotator=who, document=name)
            elif answer == "accept":
                text = shape.text(task.get("text"), "text")
                passes.add(task[ROW], who, (name, text), _spans(task, shape), modified=modified)
            else:
                raise shape.fault("answer is not accept, reject or ignore")
        passes.finish()

    own = ("meta",) if "meta" in sheet.frame else ()
    return Export(_TOOL, sheet, defaults, standard if marks_spans.any() else None, own_columns=own)


def _document(task: dict[str, Any], shape: Shape, context: Context) -> str:
    key = shape.id(task.get("_input_hash"), "_input_hash")
    text = shape.optional_text(task.get("text"), "text")
    return context.catalogue.id_of("prodigy", (key, text), text, key)


def _spans(task: dict[str, Any], shape: Shape) -> list[Span]:
    spans = []
    for span in shape.objects(task.get("spans"), "spans"):
        stored = shape.optional_text(span.get("text"), "a span's text")
        spans.append(span_at(shape, span.get("start"), span.get("end"), labels_of(span.get("label")), stored))
    return spans
