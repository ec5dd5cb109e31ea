"""A notebook's sections, and how a run skips those that the study lacks the data for."""

import re
import symtable
from contextlib import suppress
from typing import Any

from hlstudy.errors import MissingData

HEADING = re.compile(r"\s*##? (.+)")
"""At the start of a Markdown cell, it begins a section."""


class Skipping:
    """A cell that lacks data ends its section. So does a later cell that needs a name from a skipped one."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._never_set: set[str] = set()
        self._in_a_section = False
        self.rest = ""
        """Why the rest of the section is skipped, if it is."""

    def read(self, markdown: str) -> None:
        if heading := HEADING.match(markdown):
            self.rest = ""
            self._in_a_section = "##" in heading[0].split()[0]

    def reason(self, error: BaseException) -> str | None:
        """Why the cell is skipped. None if the error is a fault."""
        if isinstance(error, MissingData):
            reason = str(error)
        elif isinstance(error, NameError) and error.name in self._never_set:
            reason = f"It needs {error.name}, from a cell that was skipped."
        else:
            return None
        if self._in_a_section:  # Outside any, each cell stands alone.
            self.rest = reason
        return reason

    def forget(self, code: str, before: dict[str, Any]) -> None:
        """Unset what the skipped code would have set, so that no later cell takes an earlier value for it."""
        with suppress(SyntaxError):
            for symbol in symtable.symtable(code, "<cell>", "exec").get_symbols():
                name = symbol.get_name()
                if symbol.is_assigned() or symbol.is_imported():
                    self._never_set.add(name)
                if symbol.is_assigned() and name in before and self._namespace.get(name) is before[name]:
                    self._namespace.pop(name, None)
