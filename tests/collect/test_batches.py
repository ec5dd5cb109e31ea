"""Requests that share a commit. All answers are simulated."""

import random
import sqlite3
import threading
from contextlib import closing
from functools import partial

import pytest

from builders import frame, write
from hlstudy.collect.batches import Batches
from hlstudy.collect.platforms import Visitor
from hlstudy.collect.rules import Refused
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import load_with_real_ids
from serving import any_answer


def together(store, works):
    """Submit these while the writer is busy, so that they are one batch."""
    batches, busy, free = Batches(store), threading.Event(), threading.Event()
    batches.submit(lambda: (busy.set(), free.wait()))
    busy.wait()
    replies = [batches.submit(work) for work in works]
    free.set()
    return [reply.exception() for reply in replies]


def noting(store, name, value="", error=None):
    store.db.execute("INSERT INTO facts VALUES (?, ?)", [name, value])
    if error:
        raise error


def on_disk(path):
    with closing(sqlite3.connect(path)) as store:
        return {name for (name,) in store.execute("SELECT name FROM facts")} - {"code", "salt"}


def test_a_refusal_undoes_only_its_own_writes(tmp_path):
    store, refusal = Store(tmp_path / "s"), Refused("no")
    works = [partial(noting, store, "a"), partial(noting, store, "b", error=refusal), partial(noting, store, "c")]
    assert together(store, works) == [None, refusal, None]
    assert on_disk(tmp_path / "s") == {"a", "c"}


def test_nobody_is_acknowledged_when_the_disk_fills(tmp_path):
    store = Store(tmp_path / "s")
    store.db.execute("PRAGMA max_page_count = 1")
    works = [partial(noting, store, "a"), partial(noting, store, "b", "x" * 100_000), partial(noting, store, "c")]
    assert [type(error) for error in together(store, works)] == [OSError] * 3
    assert on_disk(tmp_path / "s") == set()


@pytest.mark.parametrize("seed", range(3))
def test_the_running_tally_equals_a_fresh_count(tmp_path, seed):
    documents = [(f"d{d}", " ".join(f"Item {d} has part {s}." for s in range(5))) for d in range(6)]
    picks = [(f"s{k}", name, k % (2 + d % 3)) for d, (name, _) in enumerate(documents) for k in range(4)]
    files = {
        "raw/documents.csv": frame("document text", *documents),
        "raw/systems.csv": frame("system document sentence", *picks),
        "study.toml": 'language = "en"\n[checks]\nworst = ["s3"]',
    }
    task, rng, screens = (
        Task(load_with_real_ids(StudyPaths.of(write(tmp_path, files))), "compare"),
        random.Random(seed),
        {},
    )
    for _ in range(6):
        with task.store.transaction():
            task.store.db.execute("UPDATE steps SET shown_at = 0 WHERE answer IS NULL AND id % 7 = 0")
            for who in rng.choices("abcdefghijkl", k=20):
                screen = screens.get(who)
                message = {"step": screen["step"], "answer": any_answer(screen, rng)} if screen else {}
                screens[who] = task.take(Visitor(who), message, 0)
            kept = task.store.tally("compare", 1)
        with task.store.transaction():
            fresh = task.store.tally("compare", 1)
        assert (vars(kept.loads), kept.ties) == (vars(fresh.loads), fresh.ties)
    assert fresh.ties and fresh.loads.of_text("d0", None)
