"""Unfolding each row of a file into rows of a table, as a mapping says."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from hlstudy.errors import suggest
from hlstudy.readers.context import Context, Export
from hlstudy.readers.mappings.fields import ITEM_FIELDS, Fields, Row
from hlstudy.readers.mappings.patterns import compiled
from hlstudy.readers.opening.sheets import parse_cell
from hlstudy.readers.plain.names import one_line
from hlstudy.readers.plain.rating_sheets import common_name
from hlstudy.readers.plain.tables import less_blank_rows
from hlstudy.readers.plain.ticks import SEPARATOR
from hlstudy.readers.tools.passes import labels_of, passes_filter
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import PLACE, ROW, TABLES
from hlstudy.study.settings.read import TableMapping

_UNMARKED = ("false", "0", "0.0", "no", "off", "n", "unchecked")
_MARKS = ("highlights", "summary_highlights", "systems", "gold")


class Mapper:
    def __init__(self, mapping: TableMapping, export: Export, context: Context) -> None:
        self._mapping, self._sheet, self._context = mapping, export.sheet, context
        self._schema = TABLES[mapping.table]
        self.notes: list[str] = []
        self._defaults = {k: v.tolist() for k, v in export.defaults.items() if k in self._schema.columns}
        patterns = (mapping.match,) if isinstance(mapping.match, str) else mapping.match
        self._patterns = [compiled(pattern) for pattern in patterns]
        self._captures = [name for pattern in self._patterns for name in pattern.groupindex]
        self._matches: dict[str, dict[str, str] | None] = {}
        self._fields = Fields(mapping, self._sheet, self._captures)
        self.used = self._fields.used
        self._each = list(map(self._fields.getter, (mapping.each,) if isinstance(mapping.each, str) else mapping.each))
        self._where = self._fields.getter(mapping.where) if mapping.where else None
        sources = dict(mapping.columns)
        for column in self._schema.columns:
            given = column in (*sources, *mapping.constants, *self._defaults)
            if not given and (column in self._captures or self._sheet.find(column)):
                sources[column] = column
        describes = mapping.table == "documents" and "value" in sources.values()
        if self._patterns and self._schema.present and self._schema.present[0] not in sources and not describes:
            sources[self._schema.present[0]] = "value"
        if self._patterns and mapping.table == "survey" and "item" not in mapping.constants:
            sources.setdefault("item", "key")
        if mapping.table in JUDGEMENT_TABLES and self._schema.present[0] not in (*sources, *mapping.constants):
            sources |= {name: name for name in context.criteria if self._sheet.find(name)}
        self.has_default_document = "document" in self._defaults and "document" not in (*sources, *mapping.constants)
        self._take_common_names(sources)
        self._getters = {
            part: {column: self._fields.joined(source, part) for column, source in sources.items()}
            for part in mapping.parts or [""]
        }
        self._value_is_place = any(sources.get(column) in ("value", "item") for column in PLACE)
        self._annotator = self._unnamed_annotator(sources)
        self._skipped = {one_line(name) for name in mapping.skip}
        if mapping.table in JUDGEMENT_TABLES and not self._each:
            # A column that says who or what was judged is not also an answer.
            described = (source for column, source in sources.items() if column not in self._schema.present)
            found = (self._fields.column(source) for source in described if isinstance(source, str))
            self._skipped |= {one_line(column) for column in found if column in self.used and column}
        for title, numbered in self._sheet.repeated.items():
            if self._patterns and self._match(title) is not None and self._match(numbered[0]) is None:
                raise self._fields.repeated(title)

    def _take_common_names(self, sources: dict[str, Any]) -> None:
        for column in self._schema.filled:
            if column in (*sources, *self._mapping.constants, *self._defaults):
                continue
            if column == "annotator" and self._context.study.ids_per_document:
                continue
            if found := common_name(self._sheet, column):
                sources[column] = found
                self.notes.append(f"Column {found!r} is taken as {column}.")

    def _unnamed_annotator(self, sources: dict[str, Any]) -> str | None:
        """The annotator of all rows, where nothing names one. In a form, gives each row its own."""
        given = (*sources, *self._mapping.constants, *self._defaults)
        if "annotator" not in self._schema.filled or "annotator" in given:
            return None
        from_header = (*self._captures, "key", "part")
        judged = [sources[column] for column in self._schema.filled if column in sources]
        a_form = not self._each and all(source in from_header for source in judged)
        if a_form and not self._context.settings.annotator_per_file and not self._context.study.ids_per_document:
            self._defaults["annotator"] = [f"{self._sheet.name} row {row}" for row in self._sheet.frame[ROW]]
            self.notes.append("No column names the annotator, so each row counts as one person.")
            return None
        return self._context.only_annotator(self._sheet.name)

    def frame(self) -> pd.DataFrame:
        rows: list[Row] = []
        for index, record in enumerate(self._sheet.records()):
            base = {ROW: record[ROW], **{k: v[index] for k, v in self._defaults.items()}, **self._mapping.constants}
            fields = record | {name: parse_cell(record[name]) for name in self._fields.parsed if name in record}
            if self._where and not self._where(fields):
                self._context.leave_out(self._sheet.name, "not selected by `where`", record[ROW], self._mapping.table)
                continue
            found = self._rows(base, record, fields)
            if not found:
                reason = "no answer where the mapping looks"
                self._context.leave_out(self._sheet.name, reason, record[ROW], self._mapping.table)
            rows += found
        if self._patterns and len(self._sheet.frame) and not any(m is not None for m in self._matches.values()):
            raise self._fields.error(f"match = {self._mapping.match!r} fits nothing", suggest("", self._matches))
        if self._each and len(self._sheet.frame) and not any("_item" in row for row in rows):
            raise self._fields.error(f"each = {self._mapping.each!r} finds nothing in any row", "Check the path.")
        frame = pd.DataFrame(rows, dtype=object) if rows else pd.DataFrame(columns=[*self._schema.columns, ROW])
        frame = self._translated(frame.drop(columns="_item", errors="ignore"))
        frame = less_blank_rows(frame, self._mapping.table, self._sheet.name, self._context)
        if self._mapping.table == "ratings" and "rating" in frame:
            frame = frame.assign(rating=self._context.ratings(frame["rating"]))
        if self._patterns and not self._each:
            matched = [column for column in self._sheet.columns if self._match(column) is not None]
            self.used.update(matched)
            self.notes.append(f"`match` fits {len(matched):,} of {len(self._sheet.columns):,} columns.")
        return frame.assign(annotator=self._annotator) if self._annotator else frame

    def _rows(self, base: Row, record: Row, fields: Row) -> list[Row]:
        mapping, rows = self._mapping, []
        if mapping.table == "highlights" and (self._each or self._patterns or mapping.split):
            base["pass"] = record[ROW]  # the row holds all that the person marked
        items: list[Row | None] = list(self._items(record, fields))
        if mapping.table in _MARKS and self._patterns and not self._each:
            items += self._without_marks(record, fields)
            if not items:
                return []
        for part, getters in self._getters.items():
            for item in items or ([None] if mapping.table in _MARKS else []):
                known = {**fields, "part": part, **(item or {})}
                row = base | {column: get(known) for column, get in getters.items()}
                if mapping.table in _MARKS and (item is None or not self._is_marked(item, row)):
                    row |= {column: None for column in PLACE if column in row}
                rows.append(row if item is None else row | {"_item": True})
        shown = sorted({str(row.get("system")) for row in rows}) if mapping.parts else []
        if len(shown) > 1 and "comparison" in self._schema.columns:
            rows = [{"comparison": "|".join(shown), **row} for row in rows]
        return rows

    def _without_marks(self, record: Row, fields: Row) -> list[Row]:
        """A blank item for each document whose columns are all blank in this row, if that means it was read."""
        getters = next(iter(self._getters.values()))
        blank: dict[tuple[str, ...], Row] = {}
        filled = set()
        for column in self._sheet.columns:
            if (captured := self._match(column)) is not None:
                item = {"item": None, "key": column, "value": None, **captured}
                owner = tuple(str(getters[c](fields | item)) for c in self._schema.filled if c in getters)
                if column in record:
                    filled.add(owner)
                else:
                    blank.setdefault(owner, item)
        unmarked = [item for owner, item in blank.items() if owner not in filled]
        empty = self._context.settings.empty
        if not unmarked or empty == "unmarked" or (empty is None and len(unmarked) + len(filled) == 1):
            return unmarked
        if empty is None:
            # A form with several documents may have shown each person only some.
            remedy = (
                'Under [read], put empty = "unmarked" if everyone was shown every document, '
                'or empty = "unseen" if a blank means that it was not shown.'
            )
            raise self._fields.error(
                f"nothing is marked in {unmarked[0]['key']!r}, which may be unread", remedy, record
            )
        if filled:
            reason = "a document with nothing marked, taken as unseen"
            self._context.leave_out(self._sheet.name, reason, record[ROW], self._mapping.table)
        return []

    def _items(self, record: Row, fields: Row) -> Iterator[Row]:
        """What one row of the file unfolds into: list items, matching keys or columns, or itself."""
        if not self._each and not self._patterns:
            yield {}
            return
        if self._each:
            yield from self._descend(record, fields, {}, 0)
        else:
            yield from self._elements(record, matching=True)

    def _descend(self, record: Row, fields: Row, outer: Row, level: int) -> Iterator[Row]:
        """Follow the paths of ``each`` from this level inwards. A path starts from what the one before it found."""
        found = parse_cell(self._each[level](fields | outer))
        if isinstance(found, str):
            raise self._fields.error(
                f"each = {self._mapping.each!r} is not a list or an object", "Check the cell.", record
            )
        innermost = level == len(self._each) - 1
        for element in self._elements(found, matching=innermost):
            numbered = {f"{name}{level + 1}": element.get(name) for name in ("item", "index", "key", "value")}
            if innermost:
                yield {name: value for name, value in outer.items() if name not in ITEM_FIELDS} | numbered | element
            else:
                yield from self._descend(record, fields, outer | numbered | element, level + 1)

    def _elements(self, found: Any, *, matching: bool) -> Iterator[Row]:
        if isinstance(found, dict):
            for index, (key, value) in enumerate(found.items()):
                captured = self._match(str(key)) if matching else {}
                if key != ROW and captured is not None:
                    yield {"item": value, "index": index, "key": key, "value": value, **captured}
        elif isinstance(found, list | tuple):
            yield from ({"item": item, "index": index, "value": item} for index, item in enumerate(found))

    def _match(self, key: str) -> dict[str, str] | None:
        if key not in self._matches:
            found = next(filter(None, (pattern.fullmatch(key) for pattern in self._patterns)), None)
            if one_line(key) in self._skipped or (self._patterns and not found):
                self._matches[key] = None
            else:
                self._matches[key] = found.groupdict() if found else {}
        return self._matches[key]

    def _is_marked(self, item: Row, row: Row) -> bool:
        if row.get("label") is not None and not passes_filter(labels_of(row["label"]), self._context):
            self._context.leave_out(self._sheet.name, "label not in read.labels", row[ROW], self._mapping.table)
            return False
        if "key" not in item and "marked" not in row:
            return True
        if self._value_is_place and "marked" not in row and not (self._mapping.marked or self._mapping.unmarked):
            return item["value"] is not None  # 0 is then a sentence, and "No" a quote.
        value = row.pop("marked") if "marked" in row else item["value"]
        if isinstance(value, dict):  # a checkbox: {"on": true}
            value = any(value.values())
        word = "" if value is None else str(value).strip().lower()
        if self._mapping.marked:
            return word in map(str.lower, self._mapping.marked)
        return word not in ("", *map(str.lower, self._mapping.unmarked or _UNMARKED))

    def _translated(self, frame: pd.DataFrame) -> pd.DataFrame:
        for column, separator in self._mapping.split.items():
            if column == "quote" and column in frame and column not in self._mapping.values:
                frame = frame.assign(**{SEPARATOR: separator})
            elif column in frame:
                frame = frame.assign(**{column: as_text(frame[column]).str.split(separator, regex=False)})
                frame = frame.explode(column, ignore_index=True)
        for column, values in self._mapping.values.items():
            if column in frame:
                cells = as_text(frame[column])
                table = {key.strip().lower(): value for key, value in values.items()}
                frame[column] = cells.str.lower().map(table).fillna(cells)
        return frame
