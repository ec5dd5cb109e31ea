"""A race through the real server."""

import random
import time

import httpx
import pandas as pd

import hlstudy as hl
from builders import frame, write
from hlstudy.cli import main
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


def test_the_server_finds_the_best_and_then_stops_recruiting(tmp_path, capsys):
    documents = [(f"d{d}", " ".join(f"Item {d} has part {s} of tin." for s in range(5))) for d in range(30)]
    files = {
        "raw/documents.csv": frame("document text", *documents),
        "raw/systems.csv": frame(
            "system document sentence", *((f"s{k}", d, k) for d, _ in documents for k in range(5))
        ),
        "study.toml": '[collect]\ngoal = "best"\ntolerance = 0.3\nties = true\ndocuments_per_person = 8',
    }
    folder, rng = write(tmp_path / "study", files), random.Random(0)
    with serving(folder, "compare") as (address, process), httpx.Client(base_url=address, trust_env=False) as client:
        assert hl.collection(hl.load(folder))["serving"].item()
        for person in range(150):
            # The server may turn someone away before it has looked at the last answers, which can reopen the race.
            if take_part(client, f"p{person}", rng) == "full" and hl.best(hl.load(folder))["needs"].iloc[0] == "":
                break
            time.sleep(0.4)  # People take longer than the race does to catch up with them.
        process.terminate()
        process.wait()
    assert person < 149
    study = hl.load(folder)
    race = hl.best(study).set_index("system")
    assert race.index[0] == "s0"
    # However long the first two take to part, the losers stop at about 20 views.
    assert race.loc[["s2", "s3", "s4"], "views"].mean() < 32
    assert hl.collection(study)[["serving", "adaptive"]].iloc[0].tolist() == [False, True]
    sides = pd.crosstab(study.ratings["system"], study.ratings["side"])
    assert (sides["left"] - sides["right"]).abs().max() <= 4
    per_document = study.ratings.groupby("document")["comparison"].nunique()
    assert per_document.max() - per_document.min() <= 1

    main(["status", str(folder)])
    assert "settled: no system can be ahead of s0" in capsys.readouterr().out
    main(["export", str(folder), str(tmp_path / "public")])
    assert hl.collection(hl.load(tmp_path / "public"))["adaptive"].item()
