"""Lets a notebook that is being recorded hear of the tables and figures that its own cells ask for."""

import sys
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

Listener = Callable[[str, tuple[Any, ...], Mapping[str, Any], Any], None]
"""Takes a function's name, arguments, keywords and result."""
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def announce(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any], result: Any) -> None:
    """Call this from a decorator's wrapper. What one measure asks of another is not the notebook's business."""
    heard_by = listener.get()
    if heard_by and sys._getframe(2).f_globals.get("__name__") == "__main__":
        heard_by(name, args, kwargs, result)
