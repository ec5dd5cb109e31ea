"""Checks that a tool's JSON is laid out as the tool writes it."""

from dataclasses import dataclass
from typing import Any

from hlstudy.readers.opening.files import Unreadable


@dataclass(frozen=True)
class Shape:
    """Checks the values of one row. Each method takes a value, and what to call it if it is wrong."""

    tool: str
    file: str
    row: int | None = None

    def fault(self, message: str) -> Unreadable:
        remedy = f"Correct it, or export it from {self.tool} again."
        return Unreadable(self.file, f"not as {self.tool} writes it: {message}", remedy, self.row)

    def text(self, value: object, name: str) -> str:
        if not isinstance(value, str):
            raise self.fault(f"{name} is missing or is not text")
        return value

    def optional_text(self, value: object, name: str) -> str | None:
        return None if value is None else self.text(value, name)

    def id(self, value: object, name: str) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
            raise self.fault(f"{name} is missing or is not an id")
        return str(value)

    def items(self, value: object, name: str) -> list[Any]:
        """A list. One that is missing is empty."""
        if value is not None and not isinstance(value, list):
            raise self.fault(f"{name} is not a list")
        return value or []

    def fields(self, value: object, name: str) -> dict[str, Any]:
        """An object. One that is missing is empty."""
        if value is not None and not isinstance(value, dict):
            raise self.fault(f"{name} is not an object")
        return value or {}

    def objects(self, value: object, name: str) -> list[dict[str, Any]]:
        return [self.fields(item, f"an entry of {name}") for item in self.items(value, name)]

    def offsets(self, start: object, end: object) -> tuple[int, int]:
        digits = [str(value).removesuffix(".0") for value in (start, end)]
        if not all(number.isdecimal() and len(number) < 12 for number in digits):
            raise self.fault("a span's start or end is missing or is not a whole number")
        if int(digits[0]) > int(digits[1]):
            raise self.fault("a span ends before it starts")
        return int(digits[0]), int(digits[1])
