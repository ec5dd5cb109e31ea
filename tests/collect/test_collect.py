import json
import random
import shutil
import sqlite3
from pathlib import Path

import pytest
from starlette.testclient import TestClient

import hlstudy as hl
from builders import frame, rows, write
from hlstudy.collect import server
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from serving import any_answer

DOCUMENTS = frame(
    "document text",
    *(
        (f"d{d}", " ".join(f"Item {d} has part {s} and {'ore ' * (s * d % 4)}tin." for s in range(10)))
        for d in range(4)
    ),
)
RNG = random.Random(0)


@pytest.fixture
def folder(tmp_path):
    return write(
        tmp_path,
        {
            "raw/documents.csv": DOCUMENTS,
            "study.toml": 'anonymize = false\nlanguage = "en"\n[collect]\ndocuments_per_person = 2',
        },
    )


def client_of(folder, name):
    return TestClient(server.create_app(Task(hl.load(folder), name, Store(folder / "raw/responses.sqlite"))))


def advance(client, query="participant=p", until="done"):
    """Answer screens up to the first of that kind, and return it."""
    screen = client.post(f"/api?{query}", json={}).json()
    while screen["kind"] not in (until, "done", "none_left", "full", "already_done"):
        screen = client.post(f"/api?{query}", json={"step": screen["step"], "answer": any_answer(screen, RNG)}).json()
    return screen


@pytest.mark.parametrize(
    ("task", "answers"),
    [
        ("highlight", [[0], [0, 1, 2], [1, 1], [0, 10], [-1, 0], [True, 0], [0.0, 1], "01", None]),
        (
            "compare",
            [
                {"votes": [[1, 1], [1, 1]], "ratings": [5, 5]},
                {"votes": [[1, 1], [1]], "ratings": [5, 6]},
                {"votes": [[1, 0], [1, 1]], "ratings": [5, 6]},
                {"votes": [[1, 1], [1, 1]], "ratings": [0, 11]},
                {"votes": [[[1], 1], [1, 1]], "ratings": [5, 6]},
                {"votes": [[1, 1], [1, 1]]},
                [],
            ],
        ),
    ],
)
def test_the_server_enforces_every_rule(folder, task, answers):
    client = client_of(folder, task)
    screen = advance(client, until=task)
    messages = [{"step": screen["step"], "answer": answer} for answer in answers]
    messages += [{"step": "document-2", "answer": any_answer(screen, RNG)}, {"step": []}, []]
    assert {client.post("/api?participant=p", json=message).status_code for message in messages} == {400}
    assert advance(client, until=task) == screen


def test_a_resend_counts_once_and_a_restart_resumes(folder):
    client = client_of(folder, "highlight")
    step = advance(client, until="highlight")["step"]
    replies = [
        client.post("/api?participant=p", json={"step": step, "answer": a}).json() for a in ([0, 1], [0, 1], [2, 3])
    ]
    assert replies[0] == replies[1] == advance(client_of(folder, "highlight"), until="why")
    assert replies[2] == replies[0] | {"stale": True}
    assert rows(hl.load(folder).highlights, "annotator sentence") == [("p", "0"), ("p", "1")]


def test_nothing_is_stored_before_consent_and_nothing_leaks(folder):
    client = client_of(folder, "compare")
    assert client.post("/api?participant=q", json={"step": "profile", "answer": {}}).status_code == 400
    assert client.post("/api?participant=q", json={}).json()["kind"] == "consent"
    assert sqlite3.connect(folder / "raw/responses.sqlite").execute("SELECT count(*) FROM steps").fetchone() == (0,)
    shown = json.dumps(advance(client, until="compare"))
    assert not any(word in shown for word in ("frequency", "coverage", "facts", '"code": "' + "0"))
    on_every_screen = {"step", "kind", "task", "most_characters", "wording", "page_direction", "token", "person"}
    assert set(advance(client)) == on_every_screen | {"code"}
    for path in ("/study.toml", "/raw/responses.sqlite", "/%2e%2e/study.toml", "/static/../task.py", "/api/p"):
        assert client.get(path).status_code == 404


def test_bodies_and_rates_have_limits(folder, monkeypatch):
    client = client_of(folder, "highlight")
    assert client.post("/api", json={"answer": "x" * server.MAX_BODY_BYTES}).status_code == 413
    assert client.post("/api", content="[" * 5000, headers={"content-type": "application/json"}).status_code == 400
    assert client.post("/api", data={"step": "consent"}).status_code == 415
    monkeypatch.setattr(server, "PER_PERSON", 3)
    monkeypatch.setattr(server, "time", type("Stopped", (), {"monotonic": lambda: 0}))
    assert [client.post(f"/api?participant={who}", json={}).status_code for who in "aaaab"] == [200, 200, 200, 429, 200]


def test_prolific_and_plain_links(folder):
    client = client_of(folder, "highlight")
    prolific = advance(client, "PROLIFIC_PID=5f00&STUDY_ID=1&SESSION_ID=2")
    assert prolific["link"] == f"https://app.prolific.com/submissions/complete?cc={prolific['code']}"
    assert advance(client, "workerId=W1")["kind"] == advance(client, "")["kind"] == "done"
    assert client.post("/api?PROLIFIC_PID={{%PROLIFIC_PID%}}", json={}).status_code == 400
    assert [who[:5] for who in sorted(hl.load(folder).identities["original"])] == ["5f00", "W1", "link-"]


@pytest.mark.parametrize("query", ["prolific_pid=5f00&session_id=S2", "Prolific_Pid=5f00&SESSION_ID=S2"])
def test_a_link_traces_the_worker_in_any_letter_case(folder, query):
    assert "prolific.com" in advance(client_of(folder, "highlight"), query)["link"]
    stored = sqlite3.connect(folder / "raw/responses.sqlite").execute("SELECT annotator, assignment FROM steps")
    assert set(stored) == {("5f00", "S2")}


def test_nobody_judges_what_they_highlighted(folder):
    write(folder, {"raw/highlights.csv": "annotator,document,sentence\nold,d0,1\nold,d1,1\nold,d2,1\nold,d3,1\n"})
    comparing, highlighting = client_of(folder, "compare"), client_of(folder, "highlight")
    for person in "abc":
        advance(highlighting, f"participant={person}")
        advance(comparing, f"participant={person}")
    assert advance(comparing, "participant=old")["kind"] == "none_left"
    study = hl.load(folder)
    assert len(study.ratings) == 12
    assert study.ratings.merge(study.assignments, on=["annotator", "document"]).empty


def test_views_stay_balanced_when_people_drop_out(folder):
    with (folder / "study.toml").open("a") as settings:
        settings.write("\nhold_minutes = 0")
    client = client_of(folder, "compare")
    for person in range(30):
        advance(client, f"participant=p{person}", until="done" if person % 5 else "compare")
    study = hl.load(folder)
    pairs = study.ratings.groupby("comparison").agg(document=("document", "first"), sides=("system", tuple))
    assert set(pairs["document"].value_counts()) == {12}
    assert set(pairs["sides"].value_counts()) == {8}
    assert study.dropped["reason"].tolist() == ["shown, but not finished"] * 6


def test_later_edits_cannot_shift_a_mark(folder):
    advance(client_of(folder, "highlight"))
    advance(client_of(folder, "compare"))

    def marked():
        study = hl.load(folder)
        return [
            sorted(table.merge(study.sentences, on=["document", "sentence"])["text"])
            for table in (study.highlights, study.votes)
        ]

    before = marked()
    write(folder, {"raw/documents.csv": DOCUMENTS.assign(text="A new start. " + DOCUMENTS["text"])})
    assert marked() == before
    assert Task(hl.load(folder), "highlight").protocol.documents == ["d0", "d1", "d2", "d3"]
    (folder / "raw/documents.csv").unlink()
    assert marked() == before


def test_edited_systems_keep_what_people_judged(folder):
    systems = frame("system document sentence", *((s, f"d{d}", n) for n, s in enumerate("xy") for d in range(4)))
    advance(client_of(write(folder, {"raw/systems.csv": systems}), "compare"))
    assert set(hl.load(folder).votes["system"]) == {"x", "y"}
    study = hl.load(write(folder, {"raw/systems.csv": systems.replace(1, 5)}))
    assert set(rows(study.votes, "system sentence")) == {("x", "0"), ("y (as shown)", "1")}


def test_a_store_killed_in_mid_write_is_read_without_changing_it(folder, tmp_path_factory):
    advance(client_of(folder, "highlight"))
    writer = sqlite3.connect(folder / "raw/responses.sqlite")
    writer.execute("PRAGMA cache_size = 1")
    writer.execute("UPDATE steps SET answer = printf('%.*c', 200000, 'x')")
    killed = shutil.copytree(folder, tmp_path_factory.mktemp("killed") / "study")
    files = {path: path.read_bytes() for path in (killed / "raw").iterdir()}
    assert len(files) == 3
    assert len(hl.load(killed).highlights) == 4
    assert files == {path: path.read_bytes() for path in (killed / "raw").iterdir()}


def test_format_1_still_opens_and_newer_formats_are_refused(tmp_path):
    store = sqlite3.connect(tmp_path / "responses.sqlite")
    store.executescript((Path(__file__).parents[1] / "responses_format_1.sql").read_text("utf-8"))
    study = hl.load(tmp_path)
    assert [len(getattr(study, name)) for name in ("highlights", "intentions", "ratings", "votes", "survey")] == [
        1,
        1,
        2,
        2,
        10,
    ]
    store.execute("PRAGMA user_version = 2")
    with pytest.raises(hl.StudyError, match="Upgrade"):
        hl.load(tmp_path)


def test_the_pilot_uses_the_same_rules_and_saves_nothing(folder):
    widget, sent = hl.pilot(hl.load(folder)), []
    widget.send = sent.append
    message = {}
    while not sent or sent[-1]["screen"]["kind"] != "done":
        widget._handle_custom_msg({"id": 1, "message": message}, [])
        message = {"step": sent[-1]["screen"]["step"], "answer": any_answer(sent[-1]["screen"], RNG)}
    assert len(widget.responses().highlights) == 4
    assert [path.name for path in (folder / "raw").iterdir()] == ["documents.csv"]
