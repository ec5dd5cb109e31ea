"""Potato: version 1's ``annotated_instances.jsonl``, and version 2's user states and annotations."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.opening.shapes import Shape
from hlstudy.readers.opening.sheets import Sheet
from hlstudy.readers.tools.passes import PassCollector, Span, labels_of, passes_filter
from hlstudy.readers.tools.potato_display import as_saved, displayed
from hlstudy.study.schema import ROW
from hlstudy.text.countings import code_points, counting_of, utf16_units
from hlstudy.text.offsets import without_markup

_TOOL = "Potato"
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_UTF16 = "Offsets taken as UTF-16 units (an earlier Potato 2), since they would otherwise cut words."


class _Pass(NamedTuple):
    row: int
    user: str
    instance: str
    spans: list[Span]
    has_labels: bool
    text: str = ""
    seconds: int | None = None
    fields: tuple[str, ...] = ()
    """The fields of the instance that its spans say they are in."""


def read(sheets: list[Sheet], context: Context) -> list[Sheet]:
    """Read Potato's files, and return the sheets that were not its own."""
    first = {s: list(_version_1(s, context)) for s in sheets if _is_version_1(s)}
    second = {s: list(_version_2(s, context)) for s in sheets if s not in first and _is_version_2(s)}
    others = [sheet for sheet in sheets if sheet not in first and sheet not in second]
    sources: list[Sheet] = []
    note = ""
    if second:
        field = _marked_field(second)
        texts, sources = _texts(others, {one.instance for found in second.values() for one in found}, field)
        second, note = _in_their_texts(second, texts, field)
    for sheet in sources:
        context.add("documents", pd.DataFrame(columns=["document", "text"]), sheet.name, "Potato data file")

    files = first | second
    with_spans = {_project(sheet) for sheet, found in files.items() if any(one.spans for one in found)}
    seen: dict[tuple[object, ...], Sheet] = {}
    for sheet, found in files.items():
        passes = PassCollector(context, sheet.name, _TOOL)
        marks_spans = _project(sheet) in with_spans or context.settings.empty == "unmarked"
        for one in found:
            if one.instance.endswith(".html") and not one.spans:
                context.leave_out(sheet.name, "a page of Potato's survey, not a document", one.row, annotator=one.user)
                continue
            document = context.catalogue.id_of("potato", (one.instance, one.text), one.text, one.instance), one.text
            if seen.setdefault((one.user, document[0], *(span[:2] for span in one.spans)), sheet) is not sheet:
                passes.leave_out(one.row, one.user, document, "a copy of a pass in another of Potato's files")
            elif one.has_labels and not marks_spans:
                passes.leave_out(one.row, one.user, document, "labels only, in a project where nobody marked a span")
            else:
                passes.add(one.row, one.user, document, one.spans, seconds=one.seconds)
        unread = "Answers other than spans are not read." if any(one.has_labels for one in found) else ""
        passes.finish(f"{unread} {note}" if sheet in second else unread)
    return [sheet for sheet in others if sheet not in sources]


def for_mapping(sheet: Sheet, context: Context) -> Export | None:
    """What Potato supplies to a mapping of its other answers."""
    if _is_version_1(sheet):
        passes = list(_version_1(sheet, context))
        given = {
            "annotator": [one.user for one in passes],
            "document": [one.instance for one in passes],
            "seconds": [one.seconds for one in passes],
        }
        defaults = {name: pd.Series(cells, sheet.frame.index, dtype=object) for name, cells in given.items()}
    elif _is_version_2(sheet) and sheet.find("instance_id"):
        defaults = {"annotator": sheet.cells("user_id"), "document": sheet.cells("instance_id")}
    else:
        return None
    supplied = ("id", "instance_id", "user_id", "behavioral_data")
    return Export(_TOOL, sheet, defaults, own_columns=(), answers=tuple(c for c in sheet.columns if c not in supplied))


def _is_version_1(sheet: Sheet) -> bool:
    return {"displayed_text", "span_annotations"} <= {*sheet.columns}


def _project(sheet: Sheet) -> PurePosixPath:
    """The folder that holds each user's folder."""
    return PurePosixPath(sheet.name).parent.parent


def _labels(span: dict[str, Any]) -> tuple[str, ...]:
    return labels_of(*(span.get(key) for key in ("annotation", "name", "label", "schema", "target_field")))


def _version_1(sheet: Sheet, context: Context) -> Iterator[_Pass]:
    """Offsets count the HTML that was shown, which the document's text is without."""
    folder = PurePosixPath(sheet.name).parent.name
    for line in sheet.records():
        shape = Shape(_TOOL, sheet.name, line[ROW])
        text, offsets = without_markup(shape.text(line.get("displayed_text", ""), "displayed_text"))
        spans = []
        for span in shape.objects(line.get("span_annotations") or None, "span_annotations"):
            start, end = offsets.take(shape.offsets(span.get("start"), span.get("end")), mode="clip").tolist()
            stored = shape.optional_text(span.get("span"), "a span's text") or ""
            spans.append(Span(start, end, _labels(span), without_markup(stored)[0]))
        instance = shape.id(line.get("id", line.get("instance_id")), "id")
        behaviour = shape.fields(line.get("behavioral_data"), "behavioral_data")
        clock = re.findall(r"(\d{1,9})([dhms])\b", str(behaviour.get("time_string")))
        seconds = sum(int(n) * _SECONDS[unit] for n, unit in clock) if clock else None
        user = shape.id(line.get("user_id", folder or context.nobody(sheet.name)), "user_id")
        yield _Pass(line[ROW], user, instance, spans, bool(line.get("label_annotations")), text, seconds)


def _is_version_2(sheet: Sheet) -> bool:
    columns = set(sheet.columns)
    return "instance_id_to_span_to_value" in columns or {"instance_id", "user_id", "spans"} <= columns


def _version_2(sheet: Sheet, context: Context) -> Iterator[_Pass]:
    for line in sheet.records():
        shape = Shape(_TOOL, sheet.name, line[ROW])
        user = shape.id(line.get("user_id"), "user_id")
        for instance, given, has_labels in _instances(line, shape):
            spans, fields = [], []
            for span in given:
                if span.get("target_field") and passes_filter(_labels(span), context):
                    fields.append(shape.text(span["target_field"], "target_field"))
                for part in (span, *shape.objects(span.get("additional_parts"), "additional_parts")):
                    start, end = shape.offsets(part.get("start"), part.get("end"))
                    stored = shape.optional_text(part.get("text"), "a span's text")
                    spans.append(Span(start, end, _labels(span), stored))
            yield _Pass(line[ROW], user, instance, spans, has_labels, fields=tuple(fields))


def _instances(line: dict[str, Any], shape: Shape) -> Iterator[tuple[str, list[dict[str, Any]], bool]]:
    """Each instance of an exported line or a user's state: its id, its spans, and whether it has other answers."""
    if "instance_id_to_span_to_value" not in line:
        spans = line.get("spans")
        if isinstance(spans, dict):
            spans = [{"schema": name, **span} for name, found in spans.items() for span in shape.objects(found, name)]
        yield shape.id(line.get("instance_id"), "instance_id"), shape.objects(spans, "spans"), bool(line.get("labels"))
        return
    marked = shape.fields(line["instance_id_to_span_to_value"], "instance_id_to_span_to_value")
    labelled = shape.fields(line.get("instance_id_to_label_to_value"), "instance_id_to_label_to_value")
    for instance in labelled | marked:
        pairs = [shape.items(pair, "a span") for pair in shape.items(marked.get(instance), "an instance's spans")]
        yield instance, shape.objects([next(iter(pair), None) for pair in pairs], "spans"), bool(labelled.get(instance))


def _marked_field(files: dict[Sheet, list[_Pass]]) -> str | None:
    """The one field that the spans are in, if they name it."""
    fields = {field: sheet for sheet, found in files.items() for one in found for field in one.fields}
    if len(fields) > 1:
        field, sheet = next(iter(fields.items()))
        remedy = f'Choose one, with labels = ["{field}"] under [read] in study.toml.'
        raise Unreadable(sheet.name, f"Potato's spans are in several texts: {', '.join(fields)}", remedy)
    return next(iter(fields), None)


def _texts(sheets: list[Sheet], instances: set[str], marked: str | None) -> tuple[dict[str, object], list[Sheet]]:
    """Each instance's text, and the data files that held them."""
    texts: dict[str, object] = {}
    sources = []
    for sheet in sheets:
        keys = [column for column in sheet.columns if column.lower().endswith("id")]
        key = max(keys, key=lambda column: len(instances.intersection(sheet.cells(column))), default=None)
        if not key or instances.isdisjoint(sheet.cells(key)) or sheet.find("annotator", "user_id", "system"):
            continue
        rest = [column for column in sheet.columns if column not in keys]
        field = sheet.find(marked or "text", "text") or (rest[0] if len(rest) == 1 else None)
        if field:
            texts |= dict(zip(sheet.cells(key), sheet.frame[field], strict=True))
            sources.append(sheet)
    return texts, sources


def _in_their_texts(
    files: dict[Sheet, list[_Pass]], texts: dict[str, object], field: str | None
) -> tuple[dict[Sheet, list[_Pass]], str]:
    """The passes with their texts and with offsets into those, and a note if the offsets were counted unusually."""
    displays = {}
    for sheet, found in files.items():
        for one in (one for one in found if one.instance not in displays):
            text = texts.get(one.instance)
            if not isinstance(text, str):
                remedy = "Put the project's data file in raw/ too, with the text that was shown in a field `text`."
                raise Unreadable(sheet.name, f"Potato's instance {one.instance!r} has no text", remedy, one.row)
            displays[one.instance] = as_saved(text) if field else displayed(text)

    def marked(one: _Pass) -> tuple[str, list[tuple[int, int]]]:
        return displays[one.instance].shown, [span[:2] for span in one.spans]

    counting = counting_of([marked(one) for found in files.values() for one in found], code_points, utf16_units)

    def placed(one: _Pass) -> _Pass:
        display = displays[one.instance]
        offsets = zip(one.spans, counting(*marked(one)), strict=True)
        spans = [Span(*display.in_text(*place), span.labels, span.stored) for span, place in offsets]
        return one._replace(spans=spans, text=display.text)

    note = "" if counting is code_points else _UTF16
    return {sheet: list(map(placed, found)) for sheet, found in files.items()}, note
