"""The responses that `hlstudy serve` stores."""

import json
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from hlstudy.readers.context import Context
from hlstudy.readers.files import File, Unreadable
from hlstudy.study.cells import typed_table
from hlstudy.study.reading import Reading
from hlstudy.study.responses import APPLICATION_ID, COLLECTED, FORMAT, RETIRED
from hlstudy.study.schema import COLLECTED_HERE, ROW

READ_AS = "hlstudy responses"
_SIDES = ("left", "right")
Row = dict[str, Any]


def is_store(file: File) -> bool:
    return file.data.startswith(b"SQLite format 3\0") and int.from_bytes(file.data[68:72]) == APPLICATION_ID


def read(file: File, context: Context) -> None:
    """Read one consistent state of the store, even while the server writes to it."""
    if (version := int.from_bytes(file.data[60:64])) > FORMAT:
        raise Unreadable(file.name, f"format {version} is newer than this hlstudy knows", "Upgrade hlstudy.")
    try:
        with closing(sqlite3.connect(":memory:")) as copy:
            _copy(file, copy)
            add_responses(copy, file.name, context)
    except sqlite3.Error as error:
        raise Unreadable(file.name, f"not a readable store of responses ({error})", "Restore a backup.") from None


def _copy(file: File, copy: sqlite3.Connection) -> None:
    if file.path is None:
        copy.deserialize(file.data)
        return
    try:
        with closing(sqlite3.connect(f"{file.path.as_uri()}?mode=ro", uri=True, timeout=30)) as store:
            store.execute("BEGIN")
            store.execute("SELECT count(*) FROM facts")
            store.backup(copy)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
            raise
        # The server was killed in mid-write. Roll that back in a copy, since raw/ is not ours to change.
        with tempfile.TemporaryDirectory() as folder:
            for ending in ("-journal", ""):
                shutil.copyfile(f"{file.path}{ending}", Path(folder, f"store{ending}"))
            with closing(sqlite3.connect(Path(folder, "store"))) as store:
                store.backup(copy)


def add_responses(store: sqlite3.Connection, file: str, context: Context) -> None:
    """Add a store's answers to the tables, with the texts and picks that people saw."""
    cursor = store.cursor()
    cursor.row_factory = sqlite3.Row
    steps = cursor.execute("SELECT * FROM steps ORDER BY id").fetchall()
    texts = {text["id"]: text for text in cursor.execute("SELECT * FROM texts").fetchall()}
    tables = _Tables(context)
    for step in steps:
        if step["answer"] is not None:
            tables.add(step, texts.get(step["text"]))
        elif step["kind"] in ("highlight", "compare"):
            who = {"annotator": step["annotator"], "document": step["document"]}
            if step["text"] in texts:  # The answer may yet come, with these ids: the document keeps their split.
                who["sentence"] = json.loads(texts[step["text"]]["sentences"])[0][0]
            context.leave_out(file, "shown, but not finished", step["id"], **who)
    for table, rows in tables.rows.items():
        if rows:
            context.add(table, pd.DataFrame(rows), file, READ_AS, " ".join(tables.notes[table]))


class _Tables:
    """What people saw keeps its name if the study still has it unchanged, and else gets a name of its own."""

    def __init__(self, context: Context) -> None:
        self.rows: defaultdict[str, list[Row]] = defaultdict(list)
        self.notes: defaultdict[str, list[str]] = defaultdict(list)
        self._names: dict[int, str] = {}
        others = Reading(context.reading.parts)
        documents, sentences, systems = (typed_table(name, others) for name in ("documents", "sentences", "systems"))
        self._texts = {} if documents is None else dict(zip(documents["document"], documents["text"], strict=True))
        self._sentences: dict[str, dict[str, str]] = {}
        if sentences is not None:
            for document, sentence, text in sentences[["document", "sentence", "text"]].fillna("").to_numpy():
                self._sentences.setdefault(document, {})[sentence] = text.strip()
        self._picks: dict[tuple[str, str], set[str] | None] = {}
        if systems is not None:
            for key, rows in systems.groupby(["system", "document"]):
                placed_otherwise = rows["start"].notna().any() or rows["quote"].notna().any()
                self._picks[key] = None if placed_otherwise else set(rows["sentence"].dropna())

    def add(self, step: sqlite3.Row, text: sqlite3.Row | None) -> None:
        content, answer, kind = json.loads(step["content"]), json.loads(step["answer"]), step["kind"]
        base = {ROW: step["id"], "annotator": step["annotator"], "modified": step["answered_at"]}
        base[COLLECTED_HERE] = True
        if kind == "profile":
            self.rows["survey"] += [base | {"phase": kind, "item": k, "answer": v} for k, v in answer.items()]
        elif kind == "ranking":
            ranks = enumerate((content["options"][option] for option in answer), start=1)
            self.rows["survey"] += [base | {"phase": step["name"], "item": item, "answer": n} for n, item in ranks]
        if text is None:
            return
        base["document"] = self._document(text)
        ids = [sentence for sentence, _, _ in json.loads(text["sentences"])]
        timed = base | {"seconds": round(step["answered_at"] - step["shown_at"], 2)}
        if kind == "why" and answer:
            self.rows["intentions"].append(
                {key: base[key] for key in (ROW, "annotator", "document")} | {"text": answer}
            )
        elif kind == "highlight":
            self.rows["highlights"] += [timed | {"sentence": ids[position]} for position in answer]
        elif kind == "compare":
            for side, picks, votes, rating in zip(
                _SIDES, content["picks"], answer["votes"], answer["ratings"], strict=True
            ):
                picked = [ids[position] for position in picks]
                view = timed | {"system": self._system(step[f"{side}_system"], base["document"], picked), "side": side}
                self.rows["ratings"].append(view | {"rating": rating})
                self.rows["votes"] += [view | {"sentence": s, "vote": v} for s, v in zip(picked, votes, strict=True)]

    def _document(self, stored: sqlite3.Row) -> str:
        if stored["id"] in self._names:
            return self._names[stored["id"]]
        text, places = stored["text"], json.loads(stored["sentences"])
        shown = [(sentence, text[start:end]) for sentence, start, end in places]

        def fits(name: str) -> bool:
            if name in self._sentences:
                return list(self._sentences[name].items()) == shown
            return bool(self._texts.get(name, text) == text)

        name = self._names[stored["id"]] = self._first_free(stored["document"], fits, "documents")
        if name not in self._sentences:
            if name not in self._texts:
                self.rows["documents"].append({"document": name, "text": text, "title": stored["title"], RETIRED: True})
            self._sentences[name] = dict(shown)
            self.rows["sentences"] += [
                {"document": name, "sentence": sentence, "text": text[start:end], "start": start, COLLECTED_HERE: True}
                for sentence, start, end in places
            ]
        return name

    def _system(self, system: str, document: str, picked: list[str]) -> str:
        name = self._first_free(system, lambda n: self._picks.get((n, document)) in (None, set(picked)), "systems")
        if (name, document) not in self._picks:
            self._picks[name, document] = set(picked)
            row = {"system": name, "document": document, COLLECTED: True}
            self.rows["systems"] += [row | {"sentence": sentence} for sentence in picked or [""]]
        return name

    def _first_free(self, wanted: str, fits: Callable[[str], bool], table: str) -> str:
        name, version = wanted, 0
        while not fits(name):
            version += 1
            name = f"{wanted} (as shown{f' {version}' * (version > 1)})"
        note = f"{wanted!r} has changed since people saw it, so what they saw is {name!r}."
        if version and note not in self.notes[table]:
            self.notes[table].append(note)
        return name
