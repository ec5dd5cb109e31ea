"""Comparing summaries, from the task to the loaded study."""

import json
import random
from collections import Counter

import pytest

import hlstudy as hl
from builders import frame, rows, write
from hlstudy.cli import main
from hlstudy.collect.racing import Racing
from hlstudy.collect.rules import Refused
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from hlstudy.errors import StudyError
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import load_with_real_ids

WORTH = {"alpha": 9, "beta": 6, "gamma": 4, "junk": 1}


def summaries(documents=4, systems=("alpha", "beta", "gamma")):
    """A text ends in its worth, so that a simulated rater can tell it."""
    return {(name, f"d{d}"): f"Story {d} is worth {WORTH[name]}" for name in systems for d in range(documents)}


def folder_of(folder, texts, *, sources=True, toml=""):
    files = {
        "raw/summaries.csv": frame("system document text", *((*key, text) for key, text in texts.items())),
        "study.toml": f'language = "en"\nanonymize = false\n[collect]\ntexts = "summaries"\nprofile = []\n{toml}',
    }
    if sources:
        names = dict.fromkeys(document for _, document in texts)
        files["raw/documents.csv"] = frame("document text", *((d, f"This is {d}. It is long.") for d in names))
    return write(folder, files)


def task_of(folder):
    return Task(load_with_real_ids(StudyPaths.of(folder)), "compare", Store(folder / "raw/responses.sqlite"))


def worths(screen):
    return [int(side["text"].split()[-1]) for side in screen["texts"]]


def take_part(task, name, rate=worths):
    """The comparisons that this person saw."""
    seen, screen = [], task.reply(name, {})
    while screen["kind"] not in ("done", "full", "none_left"):
        answer = True
        if screen["kind"] == "compare":
            seen.append(screen)
            answer = {"ratings": rate(screen)}
        screen = task.reply(name, {"step": screen["step"], "answer": answer})
    return seen


@pytest.mark.parametrize("sources", [True, False])
def test_pairs_are_blind_and_even_and_the_ratings_load(tmp_path, sources):
    folder = folder_of(tmp_path / "study", summaries(), sources=sources, toml="documents_per_person = 4")
    task = task_of(folder)
    seen = [screen for person in range(6) for screen in take_part(task, f"p{person}")]
    assert len(seen) == 24
    assert not any(name in json.dumps(seen) for name in WORTH)
    assert {bool(screen.get("source")) for screen in seen} == {sources}
    assert set(Counter(tuple(worths(screen)) for screen in seen).values()) == {4}
    study = hl.load(folder)
    assert Counter(rows(study.ratings, "system rating")) == {("alpha", 9): 16, ("beta", 6): 16, ("gamma", 4): 16}
    assert not study.has("votes")
    assert not study.has("systems")
    assert (len(study.documents), len(study.summaries)) == (4 * sources, 12)
    assert take_part(task_of(folder), "p0") == []
    assert len(take_part(task_of(folder), "late")) == 4
    main(["status", str(folder)])
    main(["export", str(folder), str(tmp_path / "public")])
    assert len(hl.load(tmp_path / "public").ratings) == 56


@pytest.mark.parametrize("sources", [True, False])
def test_a_check_system_catches_a_careless_rater_and_stays_out_of_the_results(tmp_path, sources):
    toml = 'documents_per_person = 2\n[checks]\nworst = ["junk"]'
    folder = folder_of(tmp_path, summaries(systems=WORTH), sources=sources, toml=toml)
    task = task_of(folder)
    assert len(take_part(task, "careful")) == 3
    take_part(task, "careless", lambda screen: worths(screen)[::-1])
    study = hl.load(folder)
    assert rows(study.checks, "annotator passed") == [("careful", True), ("careless", False)]
    assert "junk" not in set(study.ratings["system"])


def test_texts_that_look_the_same_tie_unasked(tmp_path):
    texts = summaries(2, ("alpha", "beta")) | {("beta", "d1"): "Story 1  is worth 9 "}
    task = task_of(folder := folder_of(tmp_path, texts))
    assert "'alpha' and 'beta' tie without being asked, since they wrote the same in: d1." in task.notes()
    assert [len(take_part(task, name)) for name in "pq"] == [1, 1]
    judged = hl.load(folder).judgement.with_ties
    assert Counter(rows(judged.frame, "document system unasked")) == {
        (document, system, document == "d1"): 2 for document in ("d0", "d1") for system in ("alpha", "beta")
    }


@pytest.mark.parametrize("sources", [True, False])
def test_an_edited_summary_is_another_version(tmp_path, sources):
    texts = summaries(1, ("alpha", "beta"))
    take_part(task_of(folder := folder_of(tmp_path, texts, sources=sources)), "early")
    folder_of(tmp_path, texts | {("alpha", "d0"): "Now it is worth 2"}, sources=sources)
    take_part(task_of(folder), "late")
    study = hl.load(folder)
    assert sorted(rows(study.ratings.merge(study.summaries, on=["system", "document"]), "system text rating")) == [
        ("alpha", "Now it is worth 2", 2),
        ("alpha (as shown)", "Story 0 is worth 9", 9),
        *[("beta", "Story 0 is worth 6", 6)] * 2,
    ]
    assert dict(rows(hl.best(study), "system entered")) == {"alpha": True, "beta": True, "alpha (as shown)": False}


@pytest.mark.parametrize("answer", [None, {}, {"ratings": [3]}, {"ratings": [3, 3]}, {"ratings": [3, 11]}])
def test_a_bad_answer_is_refused(tmp_path, answer):
    task = task_of(folder_of(tmp_path, summaries()))
    for step in ("consent", "tutorial"):
        screen = task.reply("p", {"step": step, "answer": True})
    with pytest.raises(Refused):
        task.reply("p", {"step": screen["step"], "answer": answer})


def test_a_highlighting_method_cannot_stand_in_for_a_summary(tmp_path):
    with pytest.raises(StudyError, match="no summaries by a system 'frequency'"):
        task_of(folder_of(tmp_path, summaries(), toml='systems = ["alpha", "frequency"]'))


def test_a_race_settles_and_reopens_and_the_server_says_both(tmp_path, capsys, monkeypatch):
    for module in ("assignment", "racing"):
        monkeypatch.setattr(f"hlstudy.collect.{module}.random", random.Random(0))
    toml = 'goal = "best"\ntolerance = 0.5\nties = true\ndocuments_per_person = 8'
    task, rng = task_of(folder := folder_of(tmp_path, summaries(30), toml=toml)), random.Random(0)
    task.follow(Racing(StudyPaths.of(folder), hl.load(folder).settings, list(WORTH)[:3], task.store))
    for step in ("consent", "tutorial"):
        slow = task.reply("slow", {"step": step, "answer": True})

    def noisily(screen):
        return [worth + rng.randint(-1, 1) for worth in worths(screen)]

    assert any(not take_part(task, f"p{person}", noisily) for person in range(60))
    assert rows(hl.best(hl.load(folder)), "system status")[0] == ("alpha", "best")
    assert "The best system is settled" in capsys.readouterr().out

    with task.store.transaction():  # Ratings that favour nobody.
        task.store.db.execute(
            """UPDATE steps SET answer = json_set(answer, '$.ratings', json_array(1 + id % 9, 1 + id % 7))
            WHERE kind = 'compare' AND answer IS NOT NULL"""
        )
    task.reply("slow", {"step": slow["step"], "answer": {"ratings": [5, 5]}})
    assert task.reply("newcomer", {})["kind"] == "consent"
    assert "The race is open again" in capsys.readouterr().out


def test_highlights_and_summaries_are_never_pooled(tmp_path):
    take_part(task_of(folder := folder_of(tmp_path, summaries())), "p")
    write(folder, {"study.toml": 'language = "en"'})
    with pytest.raises(StudyError, match="already been given summaries to compare"):
        task_of(folder)
    assert hl.best(hl.load(folder))["entered"].tolist() == [True] * 3


def test_summaries_alone_give_nothing_to_highlight(tmp_path):
    with pytest.raises(StudyError, match="no document to show"):
        Task(hl.load(folder_of(tmp_path, summaries(), sources=False)), "highlight")


def test_the_pilot_runs_without_the_check_system_that_the_analysis_set_aside(tmp_path):
    study = hl.load(folder_of(tmp_path, summaries(systems=WORTH), toml='[checks]\nworst = ["junk"]'))
    pilot = hl.pilot(study, "compare")
    assert len(take_part(pilot._task, "pilot")) == 4
    assert set(pilot.responses().ratings["system"]) == {"alpha", "beta", "gamma"}
