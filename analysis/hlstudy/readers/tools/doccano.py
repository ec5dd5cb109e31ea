"""doccano's JSON Lines: one file per annotator."""

from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.opening.shapes import Shape
from hlstudy.readers.opening.sheets import Sheet
from hlstudy.readers.tools.passes import PassCollector, Span, labels_of, span_at
from hlstudy.study.schema import ROW
from hlstudy.text.countings import counting_of, graphemes, older_graphemes, utf16_units

_TOOL = "doccano"
_SPAN_KEYS = ("entities", "label", "labels", "annotations")
_ITS_FIELDS = (*_SPAN_KEYS, "id", "relations", "cats", "Comments", "comments", "annotation_approver")
_SHARED_FILES = ("all", "unknown")
_GRAPHEMES = "Offsets taken as graphemes (a project option), since they would otherwise cut words."


def read(sheet: Sheet, context: Context) -> Export | None:
    """A document is its text, since ids differ between annotators' projects."""
    field = sheet.find("text", "data")
    keys = [key for key in _SPAN_KEYS if key in sheet.frame and any(isinstance(c, list) for c in sheet.frame[key])]
    if not field or not keys:
        return None
    stem = PurePosixPath(sheet.name).stem
    owner = context.nobody(sheet.name) if stem.lower() in _SHARED_FILES else stem
    lines = sheet.records()
    texts = [str(line.get(field, "")) for line in lines]
    names = [
        context.catalogue.id_of(_TOOL, text, text, str(line.get("id", line[ROW])))
        for line, text in zip(lines, texts, strict=True)
    ]
    items = [item for line in lines for key in keys if isinstance(line.get(key), list) for item in line[key]]
    holds_classes = bool(items) and not any(map(_is_span, items))

    def standard() -> None:
        found = [_spans(line, field, keys, owner, Shape(_TOOL, sheet.name, line[ROW])) for line in lines]
        marked = [(text, [span[:2] for _, span in spans]) for text, spans in zip(texts, found, strict=True)]
        counting = counting_of(marked, utf16_units, graphemes, older_graphemes)
        passes = PassCollector(context, sheet.name, _TOOL)
        for line, name, (text, offsets), spans in zip(lines, names, marked, found, strict=True):
            by_user: dict[str, list[Span]] = {}
            for (user, span), (start, end) in zip(spans, counting(text, offsets), strict=True):
                by_user.setdefault(user, []).append(span._replace(start=start, end=end))
            for user, theirs in (by_user or {owner: []}).items():
                passes.add(line[ROW], user, (name, text), theirs, empty_means="unseen")
        passes.finish("" if counting is utf16_units else _GRAPHEMES)

    defaults = {"annotator": pd.Series(owner, sheet.frame.index), "document": pd.Series(names, sheet.frame.index)}
    own = tuple(column for column in sheet.columns if column not in (*_ITS_FIELDS, field))
    return Export(_TOOL, sheet, defaults, None if holds_classes else standard, own_columns=own)


def _is_span(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, dict) and ("start_offset" in item or "end_offset" in item))


def _spans(line: dict[str, Any], field: str, keys: list[str], owner: str, shape: Shape) -> list[tuple[str, Span]]:
    """A line's spans, each with its annotator."""
    shape.text(line.get(field), field)
    spans = []
    for item in (item for key in keys for item in shape.items(line.get(key), key)):
        if isinstance(item, list) and len(item) >= 2:
            start, end, *label = item[-3:]
            spans.append((owner, span_at(shape, start, end, labels_of(label))))
        elif isinstance(item, dict):
            span = span_at(shape, item.get("start_offset"), item.get("end_offset"), labels_of(item.get("label")))
            spans.append((shape.id(item.get("user", owner), "user"), span))
        elif not isinstance(item, str):  # a string is a class of the whole text
            raise shape.fault("a span is not [start, end, label]")
    return spans
