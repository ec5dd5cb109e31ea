"""A race through the server."""

import random
import shutil
from pathlib import Path

import httpx
import pandas as pd
from starlette.testclient import TestClient

import hlstudy as hl
from builders import frame, write
from hlstudy.cli import main
from hlstudy.collect.racing import Racing
from hlstudy.collect.server import create_app
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from hlstudy.paths import StudyPaths
from serving import any_answer, serving

WORTH = (7.5, 6.6, 3, 3, 3)
"""System k picks sentence k, so a simulated rater can tell it by its picks."""


def take_part(client, name, rng):
    screen = client.post(f"api?participant={name}", json={}).json()
    while screen["kind"] not in ("done", "full"):
        answer = any_answer(screen, rng)
        if screen["kind"] == "compare":
            answer["ratings"] = [min(max(round(rng.gauss(WORTH[picks[0]], 1.5)), 1), 10) for picks in screen["picks"]]
        screen = client.post(f"api?participant={name}", json={"step": screen["step"], "answer": answer}).json()
    return screen["kind"]


def test_the_server_finds_the_best_and_then_stops_recruiting(tmp_path, capsys, monkeypatch):
    """Nothing plans ahead of need here, as on a machine that is too busy to."""
    for module in ("assignment", "racing"):
        monkeypatch.setattr(f"hlstudy.collect.{module}.random", random.Random(0))
    documents = [(f"d{d}", " ".join(f"Item {d} has part {s} of tin." for s in range(5))) for d in range(30)]
    files = {
        "raw/documents.csv": frame("document text", *documents),
        "raw/systems.csv": frame(
            "system document sentence", *((f"s{k}", d, k) for d, _ in documents for k in range(5))
        ),
        "study.toml": '[collect]\ngoal = "best"\ntolerance = 0.3\nties = true\ndocuments_per_person = 8',
    }
    folder, rng = write(tmp_path / "study", files), random.Random(0)
    task = Task(hl.load(folder), "compare", Store(folder / "raw/responses.sqlite"))
    task.follow(Racing(StudyPaths.of(folder), hl.load(folder).settings, task.protocol.racers(), task.store))
    client = TestClient(create_app(task))
    assert any(take_part(client, f"p{person}", rng) == "full" for person in range(150))
    study = hl.load(folder)
    race = hl.best(study).set_index("system")
    assert race.index[0] == "s0"
    # However long the first two take to part, the losers stop at about 20 views.
    assert race.loc[["s2", "s3", "s4"], "views"].mean() < 32
    assert hl.collection(study)[["open", "adaptive"]].iloc[0].tolist() == [False, True]
    sides = pd.crosstab(study.ratings["system"], study.ratings["side"])
    assert (sides["left"] - sides["right"]).abs().max() <= 4
    per_document = study.ratings.groupby("document")["comparison"].nunique()
    assert per_document.max() - per_document.min() <= 1

    main(["status", str(folder)])
    assert "settled: no system can be ahead of s0" in capsys.readouterr().out
    main(["export", str(folder), str(tmp_path / "public")])
    assert hl.collection(hl.load(tmp_path / "public"))["adaptive"].item()


def test_the_real_server_turns_newcomers_away_from_a_settled_race_and_plans_in_another_process(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "cases/race-after-edit", tmp_path / "study")
    with (
        serving(folder, "compare") as (address, _),
        httpx.Client(base_url=address, trust_env=False, timeout=None) as client,
    ):
        assert take_part(client, "first", random.Random(0)) == "full"
        # Ratings that favour nobody reopen the race. One more answer makes the server look before it refuses.
        store = Store(folder / "raw/responses.sqlite")
        with store.transaction():
            store.db.execute(
                """UPDATE steps SET answer = json_set(answer, '$.ratings', json_array(1 + id % 9, 1 + id % 7))
                WHERE kind = 'compare' """
            )
            store.db.execute(
                """INSERT INTO steps SELECT NULL, 'other', task, name, kind, content, text, document, left_system,
                right_system, assignment, shown_at, answer, answered_at FROM steps WHERE kind = 'compare' LIMIT 1"""
            )
        assert client.post("api?participant=second", json={}).json()["kind"] == "consent"
