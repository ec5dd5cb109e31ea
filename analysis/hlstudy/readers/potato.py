"""Potato: version 1's ``annotated_instances.jsonl``, and version 2's user states and annotations."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from hlstudy.readers.context import Context
from hlstudy.readers.files import Unreadable
from hlstudy.readers.passes import Passes, Span, labels_of
from hlstudy.readers.sheets import Sheet
from hlstudy.study.schema import ROW
from hlstudy.text.offsets import without_markup

_TOOL = "Potato"


class _Pass(NamedTuple):
    row: int
    user: str
    instance: str
    spans: list[dict[str, Any]]


def read(sheets: list[Sheet], context: Context) -> list[Sheet]:
    """Read Potato's files, and return the sheets that were not its own."""
    first = [s for s in sheets if "displayed_text" in s.frame and "span_annotations" in s.frame]
    second = {s: list(_version_2(s)) for s in sheets if _is_version_2(s)}
    others = [sheet for sheet in sheets if sheet not in first and sheet not in second]
    for sheet in first:
        _read_version_1(sheet, context)
    everyone = [one for found in second.values() for one in found]
    texts, sources = _texts(others, everyone) if everyone else ({}, [])
    for sheet in sources:
        context.add("documents", pd.DataFrame(columns=["document", "text"]), sheet.name, "Potato data file")
    for sheet, found in second.items():
        passes = Passes(context, sheet.name, _TOOL, utf16=True)
        for one in found:
            if one.instance not in texts:
                remedy = "Put the project's data file, with each instance's id and text, in raw/ too."
                raise Unreadable(sheet.name, f"instance {one.instance!r} has no text", remedy, one.row)
            text = texts[one.instance]
            spans = [
                Span(int(part["start"]), int(part["end"]), _labels(span), part.get("text"))
                for span in one.spans
                for part in (span, *(span.get("additional_parts") or []))
            ]
            name = context.catalogue.id_of("potato", (one.instance, text), text, one.instance)
            passes.add(one.row, one.user, (name, text), spans)
        passes.finish()
    return [sheet for sheet in others if sheet not in sources]


def _labels(span: dict[str, Any]) -> tuple[str, ...]:
    return labels_of(*(span.get(key) for key in ("annotation", "name", "label", "schema")))


def _read_version_1(sheet: Sheet, context: Context) -> None:
    """Offsets count the HTML that was shown, which the document's text is without."""
    passes = Passes(context, sheet.name, _TOOL)
    folder = PurePosixPath(sheet.name).parent.name
    for line in sheet.records():
        text, offsets = without_markup(line.get("displayed_text", ""))
        spans = []
        for span in line.get("span_annotations") or []:
            start, end = offsets.take([int(span["start"]), int(span["end"])], mode="clip").tolist()
            spans.append(Span(start, end, _labels(span), without_markup(span.get("span") or "")[0]))
        instance = str(line.get("id", line.get("instance_id")))
        clock = re.findall(r"(\d+)([dhms])\b", str((line.get("behavioral_data") or {}).get("time_string")))
        seconds = sum(int(n) * {"d": 86400, "h": 3600, "m": 60, "s": 1}[unit] for n, unit in clock)
        name = context.catalogue.id_of("potato", (instance, text), text, instance)
        user = str(line.get("user_id") or folder or context.nobody(sheet.name))
        passes.add(line[ROW], user, (name, text), spans, seconds=seconds if clock else None)
    passes.finish()


def _is_version_2(sheet: Sheet) -> bool:
    columns = set(sheet.columns)
    return "instance_id_to_span_to_value" in columns or {"instance_id", "user_id", "spans"} <= columns


def _version_2(sheet: Sheet) -> Iterator[_Pass]:
    for line in sheet.records():
        user = str(line["user_id"])
        if "instance_id" in line:
            spans = line.get("spans") or []
            if isinstance(spans, dict):
                spans = [{"schema": schema, **span} for schema, found in spans.items() for span in found]
            yield _Pass(line[ROW], user, str(line["instance_id"]), spans)
            continue
        marked = line.get("instance_id_to_span_to_value", {})
        for instance in {**line.get("instance_id_to_label_to_value", {}), **marked}:
            yield _Pass(line[ROW], user, instance, [pair[0] for pair in marked.get(instance, [])])


def _texts(sheets: list[Sheet], passes: list[_Pass]) -> tuple[dict[str, str], list[Sheet]]:
    """Each instance's text, and the data files that held them."""
    instances = {one.instance for one in passes}
    targets = [span["target_field"] for one in passes for span in one.spans if span.get("target_field")]
    texts: dict[str, str] = {}
    sources = []
    for sheet in sheets:
        keys = [column for column in sheet.columns if column.lower().endswith("id")]
        key = next((column for column in keys if sheet.cells(column).isin(instances).any()), None)
        if key and not sheet.find("annotator", "user_id", "system") and len(sheet.columns) > 1:
            longest = max(sheet.columns, key=lambda column: sheet.cells(column).str.len().sum())
            field = sheet.find(*targets[:1], "text") or longest
            texts |= dict(zip(sheet.cells(key), map(str, sheet.frame[field]), strict=True))
            sources.append(sheet)
    return texts, sources
