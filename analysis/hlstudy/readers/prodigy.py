"""Prodigy's ``db-out`` JSON Lines."""

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.passes import Passes, Span, labels_of
from hlstudy.readers.sheets import Sheet
from hlstudy.study.schema import ROW

_MANUAL_VIEWS = ("ner_manual", "spans_manual", "blocks", "relations", "pos_manual", "review")


def read(sheet: Sheet, context: Context) -> Export | None:
    """Span tasks need no mapping. In a binary task, accept and reject are votes, so they do."""
    if "_input_hash" not in sheet.frame:
        return None
    annotators = sheet.cells("_annotator_id").fillna(context.nobody(sheet.name))
    sheet = context.keep(sheet, sheet.keywords("answer") == "ignore", annotators, "skipped")
    tasks = sheet.records()
    names = [
        context.catalogue.id_of("prodigy", key, task.get("text"), key)
        for task, key in zip(tasks, sheet.cells("_input_hash"), strict=True)
    ]
    defaults = {
        "annotator": annotators[sheet.frame.index],
        "document": pd.Series(names, sheet.frame.index, dtype="str"),
        "modified": sheet.cells("_timestamp"),
    }
    views = sheet.cells("_view_id").dropna()
    manual = views.isin(_MANUAL_VIEWS).any() if len(views) else bool(sheet.find("spans", "tokens"))

    def standard() -> None:
        passes = Passes(context, sheet.name, "Prodigy")
        for task, who, name, modified in zip(tasks, *defaults.values(), strict=True):
            if task.get("answer") == "reject":
                context.leave_out(sheet.name, "rejected", task[ROW], annotator=who, document=name)
                continue
            spans = [
                Span(int(span["start"]), int(span["end"]), labels_of(span.get("label")), span.get("text"))
                for span in task.get("spans", [])
            ]
            passes.add(task[ROW], who, (name, task.get("text", "")), spans, modified=modified)
        passes.finish()

    return Export("Prodigy", sheet, defaults, standard if manual else None)
