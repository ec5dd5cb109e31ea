"""The value that a name in a mapping stands for. Paths into cells are JMESPath, which runs no code."""

import re
from collections.abc import Iterator
from typing import Any

import jmespath

from hlstudy.errors import suggest
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.opening.sheets import Sheet
from hlstudy.readers.plain.names import one_line
from hlstudy.study.schema import ROW
from hlstudy.study.settings.read import TableMapping

ITEM_FIELDS = ("item", "index", "key", "value", "part")
_OUTER_FIELD = re.compile(r"(item|index|key|value)[1-9]")
"""What each level of a nested ``each`` found, numbered from the outside."""

Row = dict[str, Any]


class Fields:
    """Resolves one mapping's names in one sheet: its columns, the blanks that ``match`` captures, and paths."""

    def __init__(self, mapping: TableMapping, sheet: Sheet, captures: list[str]) -> None:
        self._mapping, self._sheet, self._captures = mapping, sheet, captures
        self._columns = {one_line(column): column for column in sheet.columns}
        self.used: set[str] = set()
        self.parsed: set[str] = set()
        """The columns that a path leads into, whose cells hold JSON."""

    def joined(self, source: str | tuple[str, ...], part: str) -> Any:
        if isinstance(source, str):
            return self.getter(source.replace("{part}", part))
        getters = [self.getter(name.replace("{part}", part)) for name in source]
        return lambda fields: "|".join(_id_part(get(fields)) for get in getters)

    def getter(self, source: str) -> Any:
        """A function from a row's fields to the value that a column name or a JMESPath gives."""
        if source in self._captures or (self._is_item_field(source) and source not in self._sheet.columns):
            return lambda fields: fields.get(source)
        for title in self._sheet.repeated:
            if one_line(title) == one_line(source):
                raise self.repeated(title)
        if column := self.column(source):
            self.used.add(column)
            return lambda fields: fields.get(column)
        path = jmespath.compile(source)
        for root in _roots(path.parsed):
            if root not in (*self._sheet.columns, *self._captures) and not self._is_item_field(root):
                raise self.error(f"no column {source!r}", suggest(source, self._sheet.columns))
            self.parsed.add(root)
            self.used.add(root)
        return path.search

    def column(self, source: str) -> str | None:
        """The column that ``source`` names. One that may be a JMESPath must be spelt out, but for line breaks."""
        if source in self._sheet.frame:
            return source
        may_be_path = "'" in source or "[" in source
        return self._columns.get(one_line(source)) or (None if may_be_path else self._sheet.find(source))

    def repeated(self, title: str) -> Unreadable:
        first, second = map(one_line, self._sheet.repeated[title][:2])
        remedy = f'Name each by its position, as "{first}" and "{second}", or end a pattern in " #{{document}}".'
        return self.error(f"two columns are named {title!r}", remedy)

    def _is_item_field(self, name: str) -> bool:
        nested = not isinstance(self._mapping.each, str) and len(self._mapping.each) > 0
        return name in ITEM_FIELDS or bool(nested and _OUTER_FIELD.fullmatch(name))

    def error(self, message: str, remedy: str, record: Row | None = None) -> Unreadable:
        message = f"{message}, in study.toml's mapping for {self._mapping.table}"
        return Unreadable(self._sheet.name, message, remedy, record[ROW] if record else None)


def _id_part(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def _roots(node: dict[str, Any]) -> Iterator[str]:
    """The fields of the row itself that a parsed JMESPath starts from."""
    if node["type"] == "field":
        yield node["value"]
    elif node["type"] != "expref":
        chained = node["type"] in ("subexpression", "index_expression", "pipe") or "projection" in node["type"]
        for child in node["children"][: 1 if chained else None]:
            if isinstance(child, dict):
                yield from _roots(child)
