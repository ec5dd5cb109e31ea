"""The responses on disk. A transaction that has ended is durable."""

import hashlib
import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hlstudy.errors import StudyError
from hlstudy.study.responses import APPLICATION_ID, FORMAT, SCHEMA


class Text(NamedTuple):
    """A document as it is shown."""

    document: str
    title: str | None
    text: str
    sentences: list[tuple[str, int, int]]


class Step(NamedTuple):
    """A screen to show. ``content`` goes to the browser; the names of the systems never do."""

    name: str
    kind: str
    content: dict[str, Any]
    text: Text | None = None
    systems: tuple[str, str] | tuple[None, None] = (None, None)


class Store:
    """One SQLite file, with a rollback journal so that the file alone is always whole. None means in memory."""

    def __init__(self, path: Path | None) -> None:
        self._lock = threading.Lock()
        try:
            self.db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False, timeout=30)
            self.db.row_factory = sqlite3.Row
            self.db.execute("PRAGMA synchronous = EXTRA")
            with self.transaction():
                if not self._one("SELECT count(*) FROM sqlite_master"):
                    for statement in SCHEMA.split(";"):
                        self.db.execute(statement)
                    self.db.execute("INSERT INTO facts VALUES ('code', ?)", [secrets.token_hex(4).upper()])
        except sqlite3.Error as error:
            raise StudyError(f"{path} cannot hold responses ({error}). Move it away, or restore a backup.") from None
        if (self._one("PRAGMA application_id"), self._one("PRAGMA user_version")) != (APPLICATION_ID, FORMAT):
            raise StudyError(f"{path} is not a store of responses in format {FORMAT}. Upgrade hlstudy, or move it.")
        self.code: str = self._one("SELECT value FROM facts WHERE name = 'code'")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and one at a time, even between two servers on one study."""
        with self._lock, self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def steps(self, annotator: str, task: str) -> dict[str, sqlite3.Row]:
        rows = self.db.execute("SELECT * FROM steps WHERE annotator = ? AND task = ? ORDER BY id", [annotator, task])
        return {row["name"]: row for row in rows}

    def seen(self, annotator: str) -> set[str]:
        """The documents shown to this person, in either task."""
        return {row[0] for row in self.db.execute("SELECT document FROM steps WHERE annotator = ?", [annotator])}

    def text(self, text_id: int | None) -> Text | None:
        row = self.db.execute("SELECT document, title, text, sentences FROM texts WHERE id = ?", [text_id]).fetchone()
        return Text(row[0], row[1], row[2], json.loads(row[3])) if row else None

    def loads(self, kind: str, held_since: float) -> list[sqlite3.Row]:
        """For each document and pair of systems: views that are finished or still held, and those finished."""
        query = """SELECT document, left_system, right_system, sum(answered_at IS NOT NULL OR shown_at > ?),
            count(answered_at) FROM steps WHERE kind = ? GROUP BY document, left_system, right_system"""
        return self.db.execute(query, [held_since, kind]).fetchall()

    def show(self, annotator: str, task: str, step: Step, assignment: str | None) -> None:
        text_id = document = None
        if step.text:
            document, digest = step.text.document, hashlib.sha256(json.dumps(step.text).encode()).hexdigest()
            row = [digest, *step.text[:3], json.dumps(step.text.sentences)]
            self.db.execute("INSERT OR IGNORE INTO texts VALUES (NULL, ?, ?, ?, ?, ?)", row)
            text_id = self._one("SELECT id FROM texts WHERE digest = ?", digest)
        what = [step.name, step.kind, json.dumps(step.content), text_id, document, *step.systems]
        self.db.execute(
            "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
            [annotator, task, *what, assignment, time.time()],
        )

    def answer(self, step_id: int, answer: Any) -> None:
        self.db.execute(
            "UPDATE steps SET answer = ?, answered_at = ? WHERE id = ?", [json.dumps(answer), time.time(), step_id]
        )

    def _one(self, query: str, *values: Any) -> Any:
        return self.db.execute(query, values).fetchone()[0]
