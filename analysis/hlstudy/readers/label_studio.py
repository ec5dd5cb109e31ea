"""Label Studio's JSON, JSON-MIN and CSV exports: spans, paragraphs, pairwise choices and ratings."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from hlstudy.readers.context import DOCUMENT_ID_FIELDS, Context, Export
from hlstudy.readers.files import Unreadable
from hlstudy.readers.label_studio_judgements import Record, field_named, judgements
from hlstudy.readers.passes import Passes, Span, labels_of
from hlstudy.readers.sheets import Sheet, from_records, parse_cell
from hlstudy.study.schema import ROW
from hlstudy.text.offsets import without_markup
from hlstudy.text.quotes import fold

VOCABULARY = ("annotation_id", "annotator", "lead_time")
_TOOL = "Label Studio"
_OWN = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_GAP = "\n\n"


def read(sheet: Sheet, context: Context) -> Export | None:
    """One row per annotation, as in JSON-MIN: the task's data, and a list of values under each control."""
    if "data" in sheet.frame and sheet.find("annotations", "completions") and _holds_tasks(sheet):
        flat = list(_annotations(sheet, context))
        sheet = from_records(sheet.name, flat, (record[ROW] for record in flat))
    elif not (sheet.find("annotation_id") and sheet.find("annotator", "lead_time")):
        return None
    unannotated = sheet.cells("annotation_id").isna() & sheet.cells("annotator").isna()
    sheet = context.keep(sheet, unannotated, sheet.cells("annotator"), "a task with no annotation")
    own = {sheet.find(name) for name in _OWN} | {ROW}
    records = [{k: parse_cell(v) for k, v in row.items() if k not in own} for row in sheet.records()]
    controls = {key for record in records for key, value in record.items() if _is_result(value)}
    spanned = {key for record in records for key in controls if any("start" in v for v in _values(record.get(key)))}
    for record, row in zip(records, sheet.frame[ROW], strict=True):
        for key in (key for key in spanned if isinstance(record.get(key), str) and record[key].strip()):
            remedy = "Use the file as it was exported: spreadsheets cut long cells short."
            raise Unreadable(sheet.name, f"{key} is not JSON as in the other rows", remedy, row)
    results = [[(k, v) for k in record if k in controls for v in _values(record[k])] for record in records]
    data = [{key: value for key, value in record.items() if key not in controls} for record in records]
    spans = [[value for _, value in found if "start" in value and "end" in value] for found in results]
    field = _text_field(data, spans)
    texts = [_text(task.get(field)) for task in data]
    if any(_is_xpath(span) for found in spans for span in found):
        texts = [without_markup(text)[0] for text in texts]
    defaults = {
        "annotator": sheet.cells("annotator").fillna(context.nobody(sheet.name)),
        "document": _documents(sheet, data, texts, any(spans), context),
        "seconds": sheet.cells("lead_time"),
        "modified": sheet.cells("updated_at").fillna(sheet.cells("created_at")),
    }
    rows = pd.DataFrame({ROW: sheet.frame[ROW], **defaults}).to_dict("records")
    judged = judgements(rows, data, results)

    def standard() -> None:
        if any(spans):
            _add_spans(sheet.name, rows, [task.get(field) for task in data], texts, spans, context)
        for table, found in judged.items():
            context.add(table, pd.DataFrame(found), sheet.name, _TOOL)

    tables = (*["highlights"] * any(spans), *judged)
    return Export(_TOOL, sheet, defaults, standard if tables else None, tables)


def _holds_tasks(sheet: Sheet) -> bool:
    return any(isinstance(data, dict) for data in sheet.frame["data"].head(20))


def _annotations(sheet: Sheet, context: Context) -> Iterator[Record]:
    for task in sheet.records():
        row = task[ROW]
        for kind in ("drafts", "predictions"):
            for _ in task.get(kind, []):
                context.leave_out(sheet.name, f"a {kind[:-1]}, not an annotation", row)
        annotations = task.get("annotations") or task.get("completions") or []
        if not annotations:
            context.leave_out(sheet.name, "a task with no annotation", row)
        for number, annotation in enumerate(annotations):
            who = annotation.get("completed_by")
            who = who.get("email") or who.get("id") if isinstance(who, dict) else who
            if annotation.get("was_cancelled") or annotation.get("skipped"):
                context.leave_out(sheet.name, "cancelled", row, annotator=who, document=task.get("id"))
                continue
            controls: dict[str, list[Record]] = {}
            for result in annotation.get("result") or []:
                if "value" in result:
                    value = {**result["value"], "to_name": result.get("to_name")}
                    controls.setdefault(result.get("from_name", "label"), []).append(value)
            data = {f"data.{k}" if k in controls or k in _OWN else k: v for k, v in task["data"].items()}
            own = {key: annotation.get(key) for key in ("created_at", "updated_at", "lead_time")}
            own |= {"id": task.get("id", row), "annotator": who, "annotation_id": annotation.get("id", number)}
            yield {**data, **controls, **own, ROW: row}


def _is_result(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    if not isinstance(first, dict):
        return False
    labelled = any(key.endswith("labels") for key in first)
    return labelled or not {"to_name", "rating", "selected", "choices", "taxonomy"}.isdisjoint(first)


def _values(cell: Any) -> list[Record]:
    return [value for value in cell if isinstance(value, dict)] if isinstance(cell, list) else []


def _is_xpath(span: Record) -> bool:
    return not re.fullmatch(r"\d+(\.0)?", str(span["start"]))


def _paragraphs(value: Any) -> list[str]:
    """The texts in a field of the Paragraphs tag, whose text key is the user's."""
    paragraphs = _values(value)
    sizes: Counter[str] = Counter()
    for paragraph in paragraphs:
        sizes.update({key: len(text) for key, text in paragraph.items() if isinstance(text, str)})
    key = "text" if "text" in sizes else max(sizes, key=sizes.__getitem__, default="")
    return [str(paragraph.get(key, "")) for paragraph in paragraphs]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else _GAP.join(_paragraphs(value))


def _text_field(data: list[Record], spans: list[list[Record]]) -> str:
    """The field that the spans lie in: the one with their stored text, or named by them, or the longest."""
    evidence: dict[str, list[int]] = {}
    for task, found in sorted(zip(data, spans, strict=True), key=lambda pair: not pair[1])[:200]:
        for field, value in task.items():
            text, score = _text(value), evidence.setdefault(field, [0, 0, 0, 0])
            for span in found[:20]:
                stored = fold(str(span.get("text") or ""))
                if stored and not _is_xpath(span):
                    score[0] += fold(text[int(float(span["start"])) : int(float(span["end"]))]) == stored
                score[1] += bool(stored) and str(span["text"]).strip() in text
                score[2] += span.get("to_name") == field
            score[3] += len(text)
    return max(evidence, key=evidence.__getitem__, default="text")


def _documents(sheet: Sheet, data: list[Record], texts: list[str], marked: bool, context: Context) -> pd.Series:
    """For spans, a document is all of a task's prose. For judgements, tasks that share a source share it."""
    names = []
    for task, text, number in zip(data, texts, sheet.cells("id").fillna("task"), strict=True):
        own = field_named(task, DOCUMENT_ID_FIELDS)
        own = None if own is None or str(own) == text or len(str(own)) > 100 else str(own)
        if marked:
            key = (text, own, *sorted(v for v in map(_text, task.values()) if " " in v.strip()))
            names.append(context.catalogue.id_of("label-studio", key, text, own or number))
        else:
            names.append(own or context.catalogue.id_of("label-studio judged", text or number, text, number))
    return pd.Series(names, sheet.frame.index, dtype="str")


def _add_spans(
    file: str, rows: list[Record], fields: list[Any], texts: list[str], spans: list[list[Record]], context: Context
) -> None:
    passes = Passes(context, file, _TOOL)
    target = Counter(span.get("to_name") for found in spans for span in found).most_common(1)[0][0]
    for row, value, text, found in zip(rows, fields, texts, spans, strict=True):
        if not text or re.fullmatch(r"(https?://|s3://|gs://|/data/)\S+", text):
            remedy = "Export a project whose tasks hold the text itself, or add a mapping and a documents table."
            raise Unreadable(file, "the task holds no text, or only a link to it", remedy, row[ROW])
        for _ in (span for span in found if span.get("to_name") != target):
            context.leave_out(file, f"a span outside {target!r}", row[ROW], annotator=row["annotator"])
        passes.add(
            row[ROW],
            row["annotator"],
            (row["document"], text),
            [_span(span, value) for span in found if span.get("to_name") == target],
            seconds=row["seconds"],
            modified=row["modified"],
        )
    passes.finish()


def _span(span: Record, field: Any) -> Span:
    labels = labels_of(*(value for key, value in span.items() if key.endswith("labels")))
    stored = span.get("text") if isinstance(span.get("text"), str) else None
    if _is_xpath(span):
        near = span.get("globalOffsets") or {"start": 0, "end": 0}
        return Span(near["start"], near["end"], labels, stored)
    start, end = int(float(span["start"])), int(float(span["end"]))
    if "startOffset" in span and (paragraphs := _paragraphs(field)):
        before = [sum(len(text) + len(_GAP) for text in paragraphs[:index]) for index in (start, end)]
        start, end = before[0] + int(span["startOffset"]), before[1] + int(span["endOffset"])
    return Span(start, end, labels, stored)
