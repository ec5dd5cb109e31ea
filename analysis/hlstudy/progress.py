"""Progress of long loops. Quick ones show nothing."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 3


def progress(items: Collection[T], doing: str) -> Iterator[T]:
    """The items, with a line on standard error every few seconds."""
    shown = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - shown > _SECONDS_BETWEEN_LINES:
            print(f"  {doing}: {done / len(items):.0%}", file=sys.stderr)
            shown = time.monotonic()
        yield item
