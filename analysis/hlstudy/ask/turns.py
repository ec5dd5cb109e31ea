"""Runs under one name take turns, so that no question is paid for twice."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hlstudy.ask.saved import Respondent
from hlstudy.writing import writing_to


@contextmanager
def turn(answers: Path, by: Respondent) -> Iterator[None]:
    """Wait for any other run of this name and task. The operating system frees the lock of a killed one."""
    key = hashlib.sha256(f"{by.task} {by.name}".encode()).hexdigest()[:12]
    lock = FileLock(answers.with_name(f".ask-{key}.lock"))
    with writing_to(answers):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print(f"Another run is asking {by.name!r} in this study. Waiting for it to end.", flush=True)
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
