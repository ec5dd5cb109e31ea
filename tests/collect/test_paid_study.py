"""What a paid study needs of the server, the store and their reader."""

import json
import random
import sqlite3
import time
from pathlib import PureWindowsPath

import pytest
from starlette.testclient import TestClient

import hlstudy as hl
from builders import frame, rows, write
from hlstudy.collect.server import create_app
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import load_with_real_ids
from hlstudy.readers.tools.collected import read_only_uri
from hlstudy.study.versions import version_of
from serving import any_answer

RNG = random.Random(0)
ENDS = ("done", "none_left", "full", "already_done")


def documents(count, prefix="d"):
    texts = (" ".join(f"Item {d} has part {s} of tin." for s in range(5)) for d in range(count))
    return frame("document text", *((f"{prefix}{d}", text) for d, text in enumerate(texts)))


def picks(count, **systems):
    """Each system is a function from a document's number to the sentence that it picks."""
    cells = ((name, f"d{d}", pick(d)) for name, pick in systems.items() for d in range(count))
    return frame("system document sentence", *cells)


def make(folder, count=2, toml="", systems=None):
    systems = picks(count, x=lambda d: 0, y=lambda d: 1) if systems is None else systems
    files = {"raw/documents.csv": documents(count), "raw/systems.csv": systems}
    return write(folder, files | {"study.toml": f'anonymize = false\nlanguage = "en"\n{toml}'})


def task_of(folder, name="compare"):
    return Task(load_with_real_ids(StudyPaths.of(folder)), name, Store(folder / "raw/responses.sqlite"))


def go(task, who="p", until="done", answer=lambda screen: None, assignment=None):
    """The screens up to the first of that kind. Where ``answer`` gives None, any valid answer is sent."""
    screens = [task.reply(who, {}, assignment)]
    while (screen := screens[-1])["kind"] not in (until, *ENDS):
        given = answer(screen)
        message = {"step": screen["step"], "token": screen["token"]}
        screens.append(
            task.reply(who, message | {"answer": any_answer(screen, RNG) if given is None else given}, assignment)
        )
    return screens


def likes(position):
    """Someone who rates a version 9 if it picked just that sentence, and else 4."""

    def answer(screen):
        if screen["kind"] == "compare" and [position] in screen["picks"]:
            ratings = [9 if side == [position] else 4 for side in screen["picks"]]
            return any_answer(screen, RNG) | {"ratings": ratings}
        return None

    return answer


def test_spellings_of_an_id_are_one_person(tmp_path):
    task = task_of(make(tmp_path), "highlight")
    screen = go(task, "P07", until="highlight")[-1]
    assert task.reply("p07", {}) == task.reply("P07.", {}) == screen
    go(task, "p07")
    assert set(hl.load(tmp_path).assignments["annotator"]) == {"P07"}
    write(tmp_path, {"raw/survey.csv": "annotator,phase,item,answer\np07,profile,job,cook\n"})
    assert set(hl.load(tmp_path).assignments["annotator"]) == {"p07"}


def test_a_store_with_a_session_for_each_spelling_loads_and_goes_on(tmp_path):
    task = task_of(make(tmp_path))
    go(task, "a"), go(task, "b"), go(task, "c", until="compare")
    for old, new in (("a", "P07"), ("b", "p07"), ("c", "P07.")):
        task.store.db.execute("UPDATE steps SET annotator = ? WHERE annotator = ?", [new, old])
    assert go(task_of(tmp_path), "P07.")[-1]["kind"] == "done"
    study = hl.load(tmp_path)
    assert set(study.ratings["annotator"]) == {"P07"}
    assert study.ratings.groupby("document").size().tolist() == [2, 2]


def test_a_system_that_picked_nothing_is_shown_and_gaps_are_named(tmp_path):
    systems = picks(4, x=lambda d: "0" if d < 2 else "", y=lambda d: "1")
    task = task_of(make(tmp_path, 5, systems=systems))
    go(task)
    assert hl.load(tmp_path).ratings["system"].value_counts().to_dict() == {"x": 4, "y": 4}
    assert "Not served, since fewer than two systems have a row there: d4." in task.notes()


def test_identical_picks_tie_without_anyone_being_asked(tmp_path):
    task = task_of(make(tmp_path, 10, systems=picks(10, x=lambda d: 0, y=lambda d: 1 if d == 9 else 0)))
    for person in range(6):
        go(task, f"p{person}", answer=likes(0))
    go(task, "leaves", until="compare")
    study = hl.load(tmp_path)
    assert rows(hl.wins(study), "system views ties") == [("x", 60, 54), ("y", 60, 54)]
    assert hl.wins(study)["win_rate"].tolist() == pytest.approx([0.55, 0.45])
    assert hl.compare(study)["difference"].item() == pytest.approx((9 - 4) / 10)
    assert not hl.compare(study)["separated"].item()
    assert rows(hl.scores(study), "n mean") == [(6, 9), (6, 4)]
    assert set(study.ratings["document"]) == set(study.votes["document"]) == {"d9"}
    assert hl.wins(study.without(["p0"]))["ties"].tolist() == [45, 45]


def test_systems_that_are_identical_everywhere(tmp_path):
    same = {"x": lambda d: 0, "y": lambda d: 0}
    task = task_of(make(tmp_path, 4, systems=picks(4, **same)))
    assert go(task)[-1]["kind"] == "none_left"
    assert "all systems picked the same: d0, d1, d2, d3" in task.notes()[0]
    task = task_of(make(tmp_path, 4, systems=picks(4, **same, z=lambda d: 1)))
    go(task, "a", answer=likes(1)), go(task, "b", answer=likes(1))
    table = hl.wins(hl.load(tmp_path)).sort_values("system")
    assert rows(table, "views wins ties") == [(8, 2, 4), (8, 2, 4), (8, 8, 0)]


@pytest.mark.parametrize("toml", ["", '[survey]\nbest = "high"\nscale = ["4", "3", "2", "1"]'])
def test_moving_up_in_our_ranking_is_better(tmp_path, toml):
    task = task_of(make(tmp_path, 1, toml))
    orders = {"before": [0, 1, 2, 3], "after": [3, 1, 2, 0]}
    for person in range(10):
        go(task, f"p{person}", answer=lambda screen: orders.get(screen["step"]))
    directions = dict(rows(hl.survey_shift(hl.load(tmp_path)), "item direction"))
    assert (directions["fiction"], directions["academic papers"]) == ("better", "worse")


@pytest.mark.parametrize(
    ("columns", "x", "y", "edits"),
    [
        ("quote", ["part 0"], ["part 1"], [["part 3"], ["part 1 of"]]),
        ("start end", [11, 17], [37, 43], [[89, 95], [37, 46]]),
    ],
)
def test_spans_are_shown_and_edited_ones_keep_their_votes(tmp_path, columns, x, y, edits):
    def systems(y):
        return frame(f"system document {columns}", ("x", "d0", *x), ("y", "d0", *y))

    screen = go(task_of(make(tmp_path, 1, systems=systems(y))), until="compare")[-1]
    shown = {screen["sentences"][position][1][a:b] for side in screen["spans"] for position, a, b in side}
    assert shown == {"part 0", "part 1"}
    go(task_of(tmp_path))
    assert set(hl.load(tmp_path).votes["system"]) == {"x", "y"}
    for edit in edits:
        study = hl.load(write(tmp_path, {"raw/systems.csv": systems(edit)}))
        assert set(rows(study.votes, "system sentence")) == {("x", "0"), ("y (as shown)", "1")}


def test_spans_count_in_the_sentence_as_it_is_sent():
    text, sentences = "A  😀\n b c. Next one.", [("0", 0, 10), ("1", 11, 20)]
    assert version_of(text, sentences, "01", [(5, 15)]).spans == [[0, 4, 8], [1, 0, 4]]
    assert version_of(text, sentences, "1", [(11, 16), (15, 20)]).spans is None


def test_a_stale_tab_is_told_and_stores_nothing(tmp_path):
    task = task_of(make(tmp_path), "highlight")
    mine, theirs = (go(task, who, until="highlight")[-1] for who in "pq")
    message = {"step": mine["step"], "token": mine["token"], "answer": [0]}
    assert task.reply("q", message) == theirs | {"stale": True}
    why = task.reply("p", message)
    assert why["of"] == mine["token"] and "stale" not in task.reply("p", message)
    assert task.reply("p", message | {"answer": [1]}) == why | {"stale": True}
    assert rows(hl.load(tmp_path).highlights, "annotator sentence") == [("p", "0")]


def test_a_shared_browser_can_start_as_someone_new(tmp_path):
    client = TestClient(create_app(task_of(make(tmp_path))))
    first = client.post("/api", json={}).json()
    consent = {"step": "consent", "answer": True, "token": first["token"]}
    assert "by_cookie" not in first and client.post("/api", json=consent).json()["by_cookie"]
    second = client.post("/api", json={"restart": True}).json()
    assert second["kind"] == "consent" and second["person"] != first["person"]
    assert client.post("/api", json=consent).json() == second | {"stale": True}


def test_no_code_without_work(tmp_path):
    task = task_of(make(tmp_path, 1))
    go(task, "late", until="tutorial")
    assert "code" in go(task, assignment="A1")[-1] and "code" in task.reply("p", {}, "A1")
    again = task.reply("P", {}, "A2")
    go(task_of(tmp_path, "highlight"), "late")
    ran_out = go(task, "late")[-1]
    assert (again["kind"], ran_out["kind"]) == ("already_done", "none_left")
    assert task.code not in json.dumps([again, ran_out])


def test_outages_are_not_work(tmp_path, monkeypatch):
    task, now = task_of(make(tmp_path, 2, "[collect]\nwhy = false"), "highlight"), [time.time()]
    monkeypatch.setattr("hlstudy.collect.store.time", type("Clock", (), {"time": lambda: now[0]}))
    go(task, until="highlight")
    # The first answer arrives late, and the reply to it is lost for another 500 seconds.
    for passed, step, waited in ((130, 1, 100), (500, 1, 600), (20, 2, 0)):
        now[0] += passed
        task.reply("p", {"step": f"document-{step}", "answer": [0], "waited": waited})
    assert sorted(hl.load(tmp_path).assignments["seconds"]) == [20, 30]


def test_a_renamed_document_is_still_seen_and_the_profile_is_asked_once(tmp_path):
    go(task_of(make(tmp_path, 2, "[collect]\ndocuments_per_person = 1"), "highlight"))
    highlighted = hl.load(tmp_path).assignments["document"].item()
    make(tmp_path, systems=picks(2, x=lambda d: 0, y=lambda d: 1).replace({"d0": "e0", "d1": "e1"}))
    screens = go(task_of(write(tmp_path, {"raw/documents.csv": documents(2, "e")})))
    assert "profile" not in [screen["kind"] for screen in screens]
    study = hl.load(tmp_path)
    assert set(study.ratings["document"]) == {"e1" if highlighted == "d0" else "e0"}
    assert study.dropped.empty


def test_a_windows_network_path_has_no_host_in_its_uri():
    assert read_only_uri(PureWindowsPath(r"\\lab\share\a b.sqlite")) == "file:////lab/share/a%20b.sqlite?mode=ro"
    assert read_only_uri(PureWindowsPath(r"C:\a.sqlite")) == "file:///C:/a.sqlite?mode=ro"


CRITERIA = """[collect]\nties = true\n[criteria.clear]\nquestion = "Clear?"
[criteria.noise]\nquestion = "Noisy?"\nscale = [0, 3]\nbest = "low"\n"""


def test_criteria_and_ties_and_older_answers(tmp_path):
    go(task_of(make(tmp_path, 1)), "early")
    task = task_of(make(tmp_path, 1, CRITERIA))
    screen = go(task, until="compare")[-1]
    assert [(c["scale"], c["best"]) for c in screen["criteria"]] == [([1, 10], "high"), ([0, 3], "low")]
    message, votes = {"step": screen["step"]}, {"votes": [[1], [1]]}
    for ratings in ([1, 2], {"clear": [1, 2]}, {"clear": [1, 2], "noise": [0, 4]}):
        with pytest.raises(ValueError, match="Rate both"):
            task.reply("p", message | {"answer": votes | {"ratings": ratings}})
    noise = [0 if side == [0] else 3 for side in screen["picks"]]
    task.reply("p", message | {"answer": votes | {"ratings": {"clear": [5, 5], "noise": noise}}})
    study = hl.load(tmp_path)
    assert set(rows(study.ratings, "annotator criterion")) == {("early", "rating"), ("p", "clear"), ("p", "noise")}
    assert rows(hl.wins(study, criterion="noise"), "system wins") == [("x", 1), ("y", 0)]
    assert hl.wins(study, criterion="clear")["ties"].tolist() == [1, 1]
    with pytest.raises(hl.StudyError, match='best = "low"'):
        hl.load(make(tmp_path, 1))
    rescaled = hl.load(make(tmp_path, 1, CRITERIA.replace('"Clear?"', '"Clear?"\nscale = [1, 3]')))
    assert "clear (1 to 10)" in set(rescaled.ratings["criterion"])


@pytest.mark.parametrize("count", [2, 6])
def test_checks_go_to_the_checks_table_and_nowhere_else(tmp_path, count):
    toml = """[checks]\nworst = ["junk"]\n[collect]\ndocuments_per_person = 2
[[collect.checks]]\nquestion = "Choose blue."\noptions = ["red", "blue"]\nanswer = "blue"\n"""
    task = task_of(make(tmp_path, count, toml, picks(count, x=lambda d: 0, y=lambda d: 1, junk=lambda d: 4)))

    def careful(screen):
        if screen["kind"] == "check":
            return 1
        if (answer := likes(4)(screen)) is not None:
            return answer | {"ratings": answer["ratings"][::-1]}
        return None

    screens = go(task, "careful", answer=careful)
    go(task, "careless", answer=lambda screen: 0 if screen["kind"] == "check" else likes(4)(screen))
    pairs = [screen for screen in screens if screen["kind"] == "compare"]
    assert [(screen["n"], screen["total"], set(screen)) for screen in pairs] == [
        (n, 3, set(pairs[0])) for n in (1, 2, 3)
    ]
    assert not any(word in json.dumps(screens) for word in ("junk", '"expected"'))
    study = hl.load(tmp_path)
    assert sorted(rows(study.checks, "annotator passed")) == [("careful", 1)] * 2 + [("careless", 0)] * 2
    assert study.ratings["system"].value_counts().to_dict() == study.votes["system"].value_counts().to_dict()
    assert study.ratings["system"].value_counts().to_dict() == {"x": 4, "y": 4}


def test_recruiting_stops_at_the_target_and_makes_up_for_those_who_leave(tmp_path):
    task = task_of(make(tmp_path, 4, "[collect]\nviews = 2\ndocuments_per_person = 2"))
    for who in "abcd":
        go(task, who, until="compare")
    assert go(task, "e")[-1]["kind"] == "full"
    assert [go(task, who)[-1]["kind"] for who in "abce"] == ["done", "done", "done", "full"]
    task.store.db.execute("UPDATE steps SET shown_at = shown_at - 3600 WHERE annotator = 'd'")
    assert [go(task, who)[-1]["kind"] for who in "ef"] == ["done", "full"]
    assert hl.load(tmp_path).ratings.groupby("document")["annotator"].nunique().tolist() == [2] * 4
    assert go(task, "d")[-1]["kind"] == "done"
    assert (
        not sqlite3.connect(tmp_path / "raw/responses.sqlite")
        .execute("SELECT * FROM steps WHERE annotator = 'f'")
        .fetchall()
    )


def test_errors_and_the_page_are_in_the_studys_wording(tmp_path):
    toml = '[collect.wording]\npage_title = "<مهمة>"\nerror_link = "هذا الرابط غير صالح"'
    client = TestClient(create_app(task_of(make(tmp_path, toml=toml))))
    error = client.post("/api?participant=", json={}).json()
    assert (error["error"], error["error_key"], error["page_direction"]) == ("هذا الرابط غير صالح", "error_link", "rtl")
    assert "<مهمة>" not in client.get("/").text and "{{" not in client.get("/").text
