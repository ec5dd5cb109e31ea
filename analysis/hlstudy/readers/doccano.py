"""doccano's JSON Lines: one file per annotator."""

from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.passes import Passes, Span, labels_of
from hlstudy.readers.sheets import Sheet
from hlstudy.study.schema import ROW

_SPAN_KEYS = ("entities", "label", "labels", "annotations")
_SHARED_FILES = ("all", "unknown")


def read(sheet: Sheet, context: Context) -> Export | None:
    """A document is its text, since ids differ between annotators' projects. Offsets are UTF-16."""
    field = sheet.find("text", "data")
    keys = [key for key in _SPAN_KEYS if key in sheet.frame]
    if not field or not any(isinstance(cell, list) for key in keys for cell in sheet.frame[key]):
        return None
    stem = PurePosixPath(sheet.name).stem
    owner = context.nobody(sheet.name) if stem.lower() in _SHARED_FILES else stem
    lines = sheet.records()
    texts = [str(line.get(field, "")) for line in lines]
    names = [
        context.catalogue.id_of("doccano", text, text, str(line.get("id", line[ROW])))
        for line, text in zip(lines, texts, strict=True)
    ]
    items = [[item for key in keys if isinstance(line.get(key), list) for item in line[key]] for line in lines]
    holds_classes = any(items) and not any(_span(item) for found in items for item in found)

    def standard() -> None:
        passes = Passes(context, sheet.name, "doccano", utf16=True)
        for line, name, text, found in zip(lines, names, texts, items, strict=True):
            by_user: dict[str, list[Span]] = {}
            for item in found:
                if span := _span(item):
                    user = item.get("user", owner) if isinstance(item, dict) else owner
                    by_user.setdefault(str(user), []).append(span)
            for user, spans in (by_user or {owner: []}).items():
                passes.add(line[ROW], user, (name, text), spans, empty_means="unseen")
        passes.finish()

    defaults = {"annotator": pd.Series(owner, sheet.frame.index), "document": pd.Series(names, sheet.frame.index)}
    return Export("doccano", sheet, defaults, None if holds_classes else standard)


def _span(item: Any) -> Span | None:
    if isinstance(item, dict) and "start_offset" in item:
        return Span(int(item["start_offset"]), int(item["end_offset"]), labels_of(item.get("label")))
    if isinstance(item, list) and len(item) >= 2:
        start, end, *label = item[-3:]
        return Span(int(start), int(end), labels_of(label))
    return None
