"""Label Studio's JSON, JSON-MIN and CSV exports, brought to one form: a task's data apart from people's answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from hlstudy.readers.context import DOCUMENT_ID_FIELDS, Context
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.opening.sheets import Sheet, from_records, parse_cell, plain
from hlstudy.readers.tools.label_studio_fields import Record, is_prose, names_a_system, text_of
from hlstudy.study.schema import ROW

EXPORT_AGAIN = "In Label Studio, choose Export and then JSON, and use the file as it is."
_OWN = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_RESULT_KEYS = frozenset({"rating", "selected", "choices", "taxonomy", "number", "ranker", "datetime"})
_PLACE_KEYS = ("to_name", "start", "end", "text", "startOffset", "endOffset", "globalOffsets")


@dataclass(frozen=True)
class Annotation:
    """One person's work on one task. ``answers`` has the values of each control, as the JSON export has them."""

    row: int
    task: str
    data: Record
    answers: dict[str, list[Record]]


@dataclass(frozen=True)
class Project:
    """One export. ``sheet`` has a row for each of the ``annotations``, for mappings to read."""

    sheet: Sheet
    annotations: list[Annotation]
    unsure: set[str] = field(default_factory=set)
    """Fields taken as data that could be answers, since JSON-MIN and CSV write both alike."""
    export_again: str = ""
    """The advice to export JSON, unless this is JSON."""

    @property
    def fields(self) -> list[str]:
        return sorted({name for annotation in self.annotations for name in annotation.data})

    @property
    def controls(self) -> list[str]:
        return sorted({name for annotation in self.annotations for name in annotation.answers})


def project_in(sheet: Sheet, context: Context) -> Project | None:
    """The sheet's annotations, or None if Label Studio did not write it."""
    if {"images", "categories", "annotations"} <= set(sheet.columns):
        message = "a COCO file, as Label Studio exports for images, and hlstudy reads only work on text"
        raise Unreadable(sheet.name, message, f"For a project on text: {EXPORT_AGAIN}")
    has_tasks = "data" in sheet.frame and any(isinstance(data, dict) for data in sheet.frame["data"].head(20))
    if has_tasks and sheet.find("annotations", "completions"):
        return _from_tasks(sheet, context)
    if sheet.find("annotation_id") and sheet.find("annotator", "lead_time"):
        return _from_rows(sheet, context)
    return None


def _from_tasks(sheet: Sheet, context: Context) -> Project:
    annotations, records = [], []
    for task in sheet.records():
        for annotation, own in _annotations_of(task, sheet.name, context):
            annotations.append(annotation)
            records.append({**annotation.data, **annotation.answers, **own})
    return Project(from_records(sheet.name, records, (one.row for one in annotations)), annotations)


def _annotations_of(task: Record, file: str, context: Context) -> Iterator[tuple[Annotation, Record]]:
    """Each annotation that counts, with the columns that JSON-MIN would add to it."""
    row = task[ROW]

    def require(holds: bool, fault: str) -> None:
        if not holds:
            remedy = "Correct the task, or export the project again and use the file as it is."
            raise Unreadable(file, f"in this Label Studio task, {fault}", remedy, row)

    def objects(value: Any, name: str) -> list[Record]:
        found = value or []
        require(isinstance(found, list) and all(isinstance(x, dict) for x in found), f"{name} is not a list of objects")
        return found

    require(isinstance(task.get("data"), dict), "data is not an object")
    for kind in ("draft", "prediction"):
        if isinstance(others := task.get(f"{kind}s"), list):
            for _ in others:
                context.leave_out(file, f"a {kind}, not an annotation", row)
    annotations = objects(task.get("annotations") or task.get("completions"), "annotations")
    if not annotations:
        context.leave_out(file, "a task with no annotation", row)
    for annotation in annotations:
        who = annotation.get("completed_by")
        if isinstance(who, dict):
            who = who.get("email") or who.get("id")
        own = {key: annotation.get(key) for key in ("created_at", "updated_at", "lead_time")}
        own |= {"id": task.get("id", row), "annotator": who, "annotation_id": annotation.get("id")}
        for key, value in own.items():
            require(not isinstance(value, list | dict), f"{key} is not a single value")
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            context.leave_out(file, "cancelled", row, annotator=who, document=task.get("id"))
            continue
        answers: dict[str, list[Record]] = {}
        for result in objects(annotation.get("result"), "result"):
            if result.get("type") == "relation":
                continue
            require(isinstance(result.get("value"), dict), "a result has no value")
            value = {**result["value"], "to_name": str(result.get("to_name"))}
            answers.setdefault(str(result.get("from_name", "label")), []).append(value)
        data = {f"data.{k}" if k in answers or k in _OWN else k: v for k, v in task["data"].items()}
        data = {name: value for name, value in data.items() if value not in (None, "")}
        yield Annotation(row, str(own["id"]), data, answers), own


def _from_rows(sheet: Sheet, context: Context) -> Project:
    unannotated = sheet.cells("annotation_id").isna() & sheet.cells("annotator").isna()
    sheet = context.keep(sheet, unannotated, sheet.cells("annotator"), "a task with no annotation")
    own = {sheet.find(name) for name in _OWN} | {ROW}
    records = [{k: parse_cell(v) for k, v in row.items() if k not in own} for row in sheet.records()]
    rows = sheet.frame[ROW].tolist()
    tasks = [str(row) if pd.isna(task) else task for task, row in zip(sheet.cells("id"), rows, strict=True)]
    structured = {name for record in records for name, value in record.items() if _is_result(value)}
    differing, agreed = _compare_within_tasks(tasks, records)
    controls = structured | differing
    unsure = {name for record in records for name in record} - controls - agreed
    choices = _possible_choices(records, controls)
    # People did answer, so the only field that can be a choice is one. Not so a number, which may count batches.
    if not controls and len(choices) == 1:
        controls = {name for name in choices if not any(str(record.get(name))[:1].isdigit() for record in records)}
    annotations = []
    for row, task, record in zip(rows, tasks, records, strict=True):
        for name in structured.intersection(record):
            if isinstance(record[name], str) and record[name].lstrip().startswith(("[", '{"')):
                remedy = "Use the file as it was exported: spreadsheets cut long cells short."
                raise Unreadable(sheet.name, f"{name} is not JSON as in the other rows", remedy, row)
        data = {name: value for name, value in record.items() if name not in controls}
        answers = {name: _as_values(value) for name, value in record.items() if name in controls}
        annotations.append(Annotation(row, task, data, answers))
    return Project(sheet, annotations, (unsure | choices) - controls, EXPORT_AGAIN)


def _is_result(cell: Any) -> bool:
    first = cell[0] if isinstance(cell, list) and cell else cell
    if not isinstance(first, dict):
        return False
    if any(str(key).endswith("labels") for key in first):
        return isinstance(cell, list)
    # An object in the task's own data may have such a key too, but it then has others beside it.
    return not _RESULT_KEYS.isdisjoint(first) and set(first) <= {*_RESULT_KEYS, *_PLACE_KEYS}


def _compare_within_tasks(tasks: list[str], records: list[Record]) -> tuple[set[str], set[str]]:
    """The fields that differ between two annotations of some task, and those that are equal in two."""
    first: dict[str, Record] = {}
    differing, agreed = set(), set()
    for task, record in zip(tasks, records, strict=True):
        other = first.setdefault(task, record)
        if other is not record:
            for name in {*record, *other}:
                if record.get(name) == other.get(name):
                    agreed.add(name)
                else:
                    differing.add(name)
    return differing, agreed


def _possible_choices(records: list[Record], controls: set[str]) -> set[str]:
    """Fields with only short values, which all of a task's annotators may have chosen alike."""
    names = {name for record in records for name in record} - controls
    names = {name for name in names if not names_a_system(name) and plain(name) not in map(plain, DOCUMENT_ID_FIELDS)}
    return {name for name in names if not any(is_prose(text_of(record.get(name))) for record in records)}


def _as_values(cell: Any) -> list[Record]:
    """Undoes `prettify_result` of Label Studio's converter, which writes a lone choice or comment as bare text."""
    items = cell if isinstance(cell, list) else [cell]
    return [item if isinstance(item, dict) else {"choices": [item]} for item in items]
