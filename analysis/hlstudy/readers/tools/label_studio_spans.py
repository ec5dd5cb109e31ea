"""Label Studio's Labels, ParagraphLabels, HyperTextLabels and Taxonomy: which field spans lie in, and where."""

import json
import re
from collections import Counter
from typing import Any

from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.tools.label_studio_fields import GAP, Record, is_prose, named_document, paragraphs, text_of
from hlstudy.readers.tools.label_studio_formats import Annotation, Project
from hlstudy.readers.tools.passes import PassCollector, Span, labels_of
from hlstudy.text.html import WebPage
from hlstudy.text.quotes import fold

_LINK = re.compile(r"(https?://|s3://|gs://|azure-blob://|/data/)\S+")
_NOT_ON_TEXT = frozenset({"x", "points", "rle", "sequence", "ranges", "channel", "instant", "timeserieslabels"})
_SAMPLE = 500

Source = tuple[str, str | None]
"""A control, and the tag that it marks if the export says."""


def is_on_other_media(value: Record) -> bool:
    """Whether this is a region of an image, a recording or a time series."""
    in_seconds = any(isinstance(at, float) and not at.is_integer() for at in (value.get("start"), value.get("end")))
    return in_seconds or not _NOT_ON_TEXT.isdisjoint(value)


def is_span(value: Record) -> bool:
    """Whether this marks text. A rating or comment on a region repeats the region's place, and is no second mark."""
    if is_on_other_media(value) or ("start" not in value and "end" not in value):
        return False
    is_remark = isinstance(value.get("text"), list) or not {"rating", "choices", "number"}.isdisjoint(value)
    return _has_labels(value) or not is_remark


def _has_labels(value: Record) -> bool:
    return any(str(key).endswith("labels") for key in value)


class ProjectSpans:
    """A project's spans. Where people marked several fields, the one with the most spans is the document."""

    def __init__(self, project: Project) -> None:
        self._project, self._file = project, project.sheet.name
        self._spans = [_spans_of(annotation) for annotation in project.annotations]
        by_source: dict[Source, list[tuple[Record, Record]]] = {}
        for annotation, found in zip(project.annotations, self._spans, strict=True):
            for source, span in found:
                by_source.setdefault(source, []).append((annotation.data, span))
        self.controls = {control for control, _ in by_source}
        self._fields = {s: self._marked_field(s, found[:_SAMPLE], len(by_source)) for s, found in by_source.items()}
        counts = Counter(self._fields[source] for found in self._spans for source, _ in found)
        self._field = max(sorted(counts), key=counts.__getitem__, default="")
        self._is_html = any(
            self._fields[source] == self._field and _is_xpath(span) for found in self._spans for source, span in found
        )

    def documents(self, context: Context) -> list[str]:
        """Each annotation's document: its text and the task's other prose, such as a question about that text."""
        annotations, unsure = self._project.annotations, self._project.unsure
        tasks_with: dict[str, set[str]] = {}
        for annotation in annotations:
            tasks_with.setdefault(text_of(annotation.data.get(self._field)), set()).add(annotation.task)
        shown = {source: WebPage(source).text if self._is_html else source for source in tasks_with}
        names = []
        for annotation in annotations:
            source = text_of(annotation.data.get(self._field))
            own = named_document({k: v for k, v in annotation.data.items() if k != self._field})
            prose = {k: text for k, v in annotation.data.items() if k != self._field and " " in (text := text_of(v))}
            layout = "label-studio"
            # What may be a comment counts only where this export has no other way to tell two tasks apart.
            if len(tasks_with[source]) == 1 and not unsure.isdisjoint(prose):
                layout, prose = "label-studio, in part", {k: text for k, text in prose.items() if k not in unsure}
            key = (shown[source], own, *sorted(prose.values()))
            names.append(context.catalogue.id_of(layout, key, shown[source], own or annotation.task))
        return names

    def add(self, rows: list[Record], tool: str, context: Context) -> None:
        """Add a pass for each annotation. ``rows`` give its annotator, document and times."""
        passes = PassCollector(context, self._file, tool)
        for annotation, row, found in zip(self._project.annotations, rows, self._spans, strict=True):
            value = annotation.data.get(self._field)
            page = WebPage(text_of(value)) if self._is_html else None
            text = page.text if page else text_of(value)
            if not text or _LINK.fullmatch(text):
                message = "this Label Studio task holds no text, or only a link to a file or recording"
                remedy = "Export a project whose tasks hold the text itself, or add a mapping and a documents table."
                raise Unreadable(self._file, message, remedy, annotation.row)
            spans = []
            for source, span in found:
                if self._fields[source] != self._field or self._lies_elsewhere(span, annotation.data):
                    reason = f"a span outside {self._field!r}"
                    context.leave_out(self._file, reason, annotation.row, annotator=row["annotator"])
                elif placed := _placed(span, value, page):
                    spans.append(placed)
                else:
                    fault = f"{_described(span)} is not in {self._field!r}"
                    spans.append(Span(0, 0, _labels(span), fault=fault))
            times = {"seconds": row["seconds"], "modified": row["modified"]}
            passes.add(annotation.row, row["annotator"], (row["document"], text), spans, **times)
        passes.finish()

    def _marked_field(self, source: Source, sample: list[tuple[Record, Record]], sources: int) -> str:
        """The field that has the spans' stored text, or that they name, or else the longest that they fit."""

        def evidence(field: str) -> tuple[int, ...]:
            values = [(data.get(field), span) for data, span in sample]
            return (
                sum(_is_at_its_offsets(span, value) for value, span in values),
                sum(_is_of_its_kind(span, value) for value, span in values),
                sum(bool(_stored(span)) and _stored(span).strip() in text_of(value) for value, span in values),
                source[1] == field,
                any(is_prose(text_of(value)) for value, _ in values),
            )

        scores = {field: evidence(field) for field in self._project.fields}
        top = max(scores.values(), default=None)
        best = [field for field, score in scores.items() if score == top]
        if len(best) > 1 and sources > 1 and not any(_stored(span) for _, span in sample):
            message = f"the spans of {source[0]!r} keep no text, so they could lie in any of {', '.join(best)}"
            remedy = f"Give each text tag the name of its field. {self._project.export_again}".strip()
            raise Unreadable(self._file, message, remedy)
        return max(best, key=lambda field: sum(len(text_of(data.get(field))) for data, _ in sample), default="")

    def _lies_elsewhere(self, span: Record, data: Record) -> bool:
        """One control may mark several fields, and only the JSON export says which."""
        if "to_name" in span or _is_at_its_offsets(span, data.get(self._field)):
            return False
        return any(_is_at_its_offsets(span, value) for value in data.values())


def _spans_of(annotation: Annotation) -> list[tuple[Source, Record]]:
    found = [
        ((control, str(span["to_name"]) if "to_name" in span else None), span)
        for control, values in sorted(annotation.answers.items())
        for span in filter(is_span, values)
    ]
    # Taxonomy either makes a region, or says more about one that another control made.
    regions = {_region(span) for _, span in found if "taxonomy" not in span or _has_labels(span)}
    spans = []
    for source, span in found:
        if "taxonomy" in span and not _has_labels(span):
            if _region(span) in regions:
                continue
            regions.add(_region(span))
        spans.append((source, _checked(span, source[0])))
    return spans


def _region(span: Record) -> tuple[str, ...]:
    return tuple(str(span.get(key)) for key in ("to_name", "start", "end", "startOffset", "endOffset"))


def _checked(span: Record, control: str) -> Record:
    """The span. One without a place gets an empty one, and the reason as ``fault``."""
    ends = [span.get("start"), span.get("end")]
    placed = all(isinstance(at, str) for at in ends) or None not in map(_whole, ends)
    if placed and all(_whole(span.get(key, 0)) is not None for key in ("startOffset", "endOffset")):
        return span
    fault = f"in {control!r}, {_described(span)} has no whole numbers for its start and end"
    return {**span, "start": 0, "end": 0, "fault": fault}


def _described(span: Record) -> str:
    ends = (
        f"{json.dumps(span.get(end)):.60}" + (f" + {span[f'{end}Offset']!s:.20}" if f"{end}Offset" in span else "")
        for end in ("start", "end")
    )
    return f"the span from {' to '.join(ends)}"


def _labels(span: Record) -> tuple[str, ...]:
    """A path in a taxonomy is one label, as Event/Closure. Each of its steps is a name for it too."""
    paths = [labels_of(path) for path in span["taxonomy"]] if isinstance(span.get("taxonomy"), list) else []
    own = labels_of(*(names for key, names in span.items() if str(key).endswith("labels")))
    return (*own, *map("/".join, paths), *(step for path in paths for step in path))


def _whole(value: Any) -> int | None:
    digits = re.fullmatch(r"(\d{1,12})(\.0)?", str(value))
    return int(digits[1]) if digits else None


def _stored(span: Record) -> str:
    text = span.get("text")
    return text if isinstance(text, str) else ""


def _is_xpath(span: Record) -> bool:
    return _whole(span["start"]) is None


def _is_at_its_offsets(span: Record, value: Any) -> bool:
    placed = _placed(span, value, None) if fold(_stored(span)) else None
    return placed is not None and fold(text_of(value)[placed.start : placed.end]) == fold(_stored(span))


def _is_of_its_kind(span: Record, value: Any) -> bool:
    if _is_xpath(span):
        return "<" in text_of(value)
    return isinstance(value, list) if "startOffset" in span else isinstance(value, str)


def _placed(span: Record, value: Any, page: WebPage | None) -> Span | None:
    """The span in the field's text, or None if it cannot be there."""
    labels = _labels(span)
    if "fault" in span:
        return Span(0, 0, labels, fault=span["fault"])
    into_first, into_last = (_whole(span.get(key)) or 0 for key in ("startOffset", "endOffset"))
    start, end = _whole(span["start"]), _whole(span["end"])
    if page:
        place = _in_page(span, page, into_first, into_last)
        if place is None and fold(_stored(span)):
            place = (0, 0)  # its text alone will find it
        return Span(*place, labels, _stored(span)) if place else None
    if start is None or end is None:
        return None
    if "startOffset" in span and (texts := paragraphs(value)):  # start and end are numbers of paragraphs
        before = [sum(len(text) + len(GAP) for text in texts[:index]) for index in (start, end)]
        start, end = before[0] + into_first, before[1] + into_last
    return Span(start, end, labels, _stored(span))


def _in_page(span: Record, page: WebPage, into_first: int, into_last: int) -> tuple[int, int] | None:
    """By XPath, or else by ``globalOffsets``, which count as `WebPage` does (see findGlobalOffset in Label Studio)."""
    start, end = page.position(str(span["start"]), into_first), page.position(str(span["end"]), into_last)
    if (start is None or end is None) and isinstance(offsets := span.get("globalOffsets"), dict):
        start, end = _whole(offsets.get("start")), _whole(offsets.get("end"))
    return None if start is None or end is None else page.stretch(start, end)
