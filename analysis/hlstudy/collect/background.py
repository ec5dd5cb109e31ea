"""Work that goes on beside the server."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hlstudy.collect.store import Store
from hlstudy.study.responses import SERVING_UNTIL

_SECONDS_BETWEEN_BEATS = 5


@contextmanager
def repeating(work: Callable[[], None], seconds: float) -> Iterator[None]:
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(seconds):
            with suppress(OSError, sqlite3.OperationalError):  # Busy or full. The next turn tries again.
                work()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=10)


@contextmanager
def marked_as_serving(store: Store, task: str) -> Iterator[None]:
    """Tell readers of the store that collection is open. The mark runs out soon, in case the server is killed."""
    fact = SERVING_UNTIL.format(task=task)

    def beat() -> None:
        store.note(fact, time.time() + 3 * _SECONDS_BETWEEN_BEATS)

    beat()
    try:
        with repeating(beat, _SECONDS_BETWEEN_BEATS):
            yield
    finally:
        store.note(fact, 0)
