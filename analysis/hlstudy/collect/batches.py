"""Requests that wait at the same time share one commit, since reaching the disk is the slowest part of each."""

import sqlite3
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from hlstudy.collect.screens import Screen
from hlstudy.collect.store import Store

Work = Callable[[], Screen]


class Batches:
    def __init__(self, store: Store) -> None:
        self._store, self._writer = store, ThreadPoolExecutor(1)
        self._waiting: deque[tuple[Work, Future[Screen]]] = deque()

    def submit(self, work: Work) -> Future[Screen]:
        """Run it in a transaction. Its result is given only once that is on disk."""
        reply: Future[Screen] = Future()
        self._waiting.append((work, reply))
        self._writer.submit(self._write)
        return reply

    def _write(self) -> None:
        waiting = [self._waiting.popleft() for _ in range(len(self._waiting))]
        batch = [(work, reply) for work, reply in waiting if reply.set_running_or_notify_cancel()]
        if not batch:  # An earlier turn took them.
            return
        try:
            with self._store.transaction():
                outcomes = [self._attempt(work) for work, _ in batch]
        except Exception as error:
            outcomes = [error] * len(batch)
        for (_, reply), outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Exception):
                reply.set_exception(outcome)
            else:
                reply.set_result(outcome)

    def _attempt(self, work: Work) -> Screen | Exception:
        """One request's failure undoes only its own writes. SQLite's may have undone them all, so it fails them all."""
        try:
            with self._store.savepoint():
                return work()
        except sqlite3.Error:
            raise
        except Exception as error:
            return error
