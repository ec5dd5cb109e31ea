import random
from collections import Counter

import httpx
import pytest
from starlette.testclient import TestClient

import hlstudy as hl
from builders import frame, rows, write
from hlstudy.cli import main
from hlstudy.collect import server
from hlstudy.collect.marking import MOST_MARKS
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from serving import any_answer, serving

SOURCES = frame("document text", *((f"d{d}", f"Storm {d} hit the coast. Repairs start in May.") for d in range(3)))
WRITTEN = {"alpha": "Repairs start in May.", "beta": "👩‍🔧 Repairs start in April."}
SUMMARIES = frame("system document text", *((s, f"d{d}", text) for s, text in WRITTEN.items() for d in range(3)))
COLLECT = """anonymize = false
language = "en"
[collect]
profile = []
documents_per_person = 3
labels = { wrong = "Not in the source", unclear = "" }
severities = ["minor", "major"]
"""
OF_SUMMARIES = f"""{COLLECT}texts = "summaries"
[criteria.errors]
weights = {{ minor = 1, major = 5 }}
best = "low"
[criteria.effort]
question = "How hard is it to read?"
scale = [1, 5]
best = "low"
"""
NOTHING = {"marks": [], "nothing": True, "ratings": []}


def make(folder, toml=OF_SUMMARIES, documents=SOURCES, summaries=SUMMARIES):
    files = {"study.toml": toml, "raw/documents.csv": documents, "raw/summaries.csv": summaries}
    return write(folder, {name: content for name, content in files.items() if content is not None})


def client_of(folder, task="mark"):
    return TestClient(server.create_app(Task(hl.load(folder), task, Store(folder / "raw/responses.sqlite"))))


def take(post, who, answer, most=99):
    """Answer up to ``most`` views, and return the screen after them."""
    screen = post(f"/api?participant={who}", json={}).json()
    while screen["kind"] not in ("done", "full"):
        is_view = screen["kind"] == screen["task"]
        if is_view and (most := most - 1) < 0:
            break
        given = answer(screen) if is_view else any_answer(screen, random.Random(0))
        reply = post(f"/api?participant={who}", json={"step": screen["step"], "answer": given})
        assert reply.status_code == 200, reply.json()["detail"]
        screen = reply.json()
    return screen


def mark(first, last, label=0, severity=1):
    return {"first": first, "last": last, "label": label, "severity": severity}


def marked(*marks, ratings=()):
    return {"marks": list(marks), "nothing": False, "ratings": list(ratings)}


def find_the_error(screen):
    return marked(mark(3, 3), ratings=[4]) if "April" in screen["text"] else NOTHING | {"ratings": [1]}


def exported(folder, out):
    assert main(["export", str(folder), str(out)]) == 0
    return hl.load(out)


def test_marks_in_summaries_survive_a_restart_and_reach_every_result(tmp_path, capsys):
    folder = make(tmp_path / "study", OF_SUMMARIES.replace("profile", "views = 2\nprofile"))
    with serving(folder, "mark") as (address, _), httpx.Client(base_url=address, trust_env=False) as client:
        waiting = take(client.post, "p", find_the_error, most=1)
    assert waiting["source"].startswith("Storm") and not any(name in str(waiting) for name in WRITTEN)
    client = client_of(folder)
    assert take(client.post, "p", None, most=0) == waiting
    assert [take(client.post, who, find_the_error)["kind"] for who in "pqr"] == ["done"] * 3
    assert main(["status", str(folder)]) == 0
    assert "9 of 12 views. Summaries at the target of 2: 3 of 6." in capsys.readouterr().out
    assert [take(client.post, who, find_the_error)["kind"] for who in "st"] == ["done", "full"]
    assert main(["status", str(folder)]) == 0
    assert "Collection is complete" in capsys.readouterr().out

    for study in (hl.load(folder), exported(folder, tmp_path / "copy")):
        assert set(Counter(rows(study.summary_highlights, "document system")).values()) == {2}
        marks = study.summary_highlights.dropna(subset="start")
        assert set(rows(marks, "system start text label severity")) == {("beta", 21, "April", "wrong", "major")}
        assert rows(hl.scores(study, by="marks"), "system mean") == [("alpha", 0), ("beta", 5)]
        assert rows(hl.scores(study, by="rating"), "system mean") == [("alpha", 1), ("beta", 4)]
        assert rows(hl.consensus(study).dropna(subset="start"), "system text") == [("beta", "April")] * 3
        assert hl.mean_agreement(study)["pooled_alpha"].item() == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "first", "last", "quote"),
    [
        ("👨‍👩‍👧 A 🇩🇪 family 𝒳 left.", 1, 2, "family 𝒳"),
        ("Le cafe\u0301 e\u0301tait ferme\u0301.", 1, 3, "cafe\u0301 e\u0301tait ferme\u0301"),
        ("ذَهَبَ الوَلَدُ إلى school اليوم.", 1, 3, "الوَلَدُ إلى school"),
        ("𠮷野家は東京にある。", 4, 5, "東京"),
        ("ฉันกินข้าว", 2, 3, "กิน"),
        ("  One line.\r\n\r\nAnother  line. ", 1, 2, "line.\r\n\r\nAnother"),
    ],
)
@pytest.mark.parametrize("table", ["spans", "summary_highlights"])
def test_offsets_are_right_in_any_script(tmp_path, table, text, first, last, quote):
    if table == "spans":
        make(tmp_path, COLLECT, frame("document text", ("d0", text)), None)
    else:
        make(tmp_path, COLLECT + 'texts = "summaries"', summaries=frame("system document text", ("a", "d0", text)))
    take(client_of(tmp_path).post, "p", lambda _: marked(mark(first, last)))
    start = text.index(quote)
    assert rows(getattr(hl.load(tmp_path), table), "document start end text") == [
        ("d0", start, start + len(quote), quote)
    ]


def test_the_server_checks_every_answer(tmp_path):
    client = client_of(make(tmp_path))
    screen = take(client.post, "p", None, most=0)
    good = marked(mark(0, 1), ratings=[3])
    marks = [mark(1, 0), mark(-1, 0), mark(0, 4), mark(0.0, 1), mark(0, True), [0, 1], {}]
    marks += [mark(0, 1, label=bad) for bad in (None, 2, -1, "wrong", [0])]
    marks += [mark(0, 1, severity=bad) for bad in (None, 2, True)]
    answers = [None, [], {}, good | {"marks": []}, good | {"nothing": True}, good | {"marks": [], "nothing": 1}]
    answers += [good | {"marks": [one]} for one in marks] + [good | {"marks": [mark(0, 1)] * (MOST_MARKS + 1)}]
    answers += [good | {"ratings": bad} for bad in ([], [0], [6], [3, 3], [3.5], None, {"effort": 3})]

    def send(answer):
        return client.post("/api?participant=p", json={"step": screen["step"], "answer": answer})

    assert {send(answer).status_code for answer in answers} == {400}
    assert not hl.load(tmp_path).has("summary_highlights")
    most = good | {"marks": [mark(0, 1)] * MOST_MARKS}
    assert send(most).json() == send(most).json() != screen
    assert len(hl.load(tmp_path).summary_highlights) == 1


def test_marks_in_documents_may_overlap_and_keep_their_severity(tmp_path):
    folder = make(tmp_path / "study", COLLECT, SOURCES[:1], None)
    client = client_of(folder)
    take(client.post, "p", lambda _: marked(mark(0, 2), mark(0, 2, 1, 0), mark(2, 4, 0, 0)))
    take(client.post, "q", lambda _: NOTHING)
    for study in (hl.load(folder), exported(folder, tmp_path / "copy")):
        assert sorted(rows(study.spans, "text label severity")) == [
            ("Storm 0 hit", "unclear", "minor"),
            ("Storm 0 hit", "wrong", "major"),
            ("hit the coast", "wrong", "minor"),
        ]
        assert study.assignments["annotator"].nunique() == 2


def test_a_study_of_sentences_with_no_labels_takes_plain_marks(tmp_path):
    sentences = frame("document sentence text", ("d", "a", "It rained."), ("d", "b", "We left."))
    client = client_of(write(tmp_path, {"study.toml": 'language = "en"', "raw/sentences.csv": sentences}))
    screen = take(client.post, "p", None, most=0)
    labelled = {"step": screen["step"], "answer": marked(mark(1, 2))}
    assert client.post("/api?participant=p", json=labelled).status_code == 400
    take(client.post, "p", lambda _: marked(mark(1, 2, None, None)))
    assert rows(hl.load(tmp_path).spans, "document text") == [("d", "rained. We")]


@pytest.mark.parametrize("as_sentences", [False, True])
@pytest.mark.parametrize("edited", ["It rained.   We left.", "So it rained. We left."])
def test_editing_a_document_moves_no_mark(tmp_path, edited, as_sentences):
    make(tmp_path, COLLECT, frame("document text", ("d", "It rained. We left.")), None)
    if as_sentences:
        sentences = frame("document sentence text", ("d", "a", "It rained."), ("d", "b", "We left."))
        write(tmp_path, {"raw/sentences.csv": sentences})
    take(client_of(tmp_path).post, "p", lambda _: marked(mark(3, 3)))
    study = hl.load(make(tmp_path, COLLECT, frame("document text", ("d", edited)), None))
    assert study.spans["text"].tolist() == ["left"]


def test_editing_a_summary_moves_no_mark_and_the_old_one_is_not_served(tmp_path):
    only = SUMMARIES[SUMMARIES["system"] == "beta"][:1]
    take(client_of(make(tmp_path, summaries=only)).post, "p", find_the_error)
    make(tmp_path, summaries=only.assign(text="So repairs start in May."))
    take(client_of(tmp_path).post, "q", find_the_error)
    take(client_of(tmp_path).post, "r", find_the_error)
    study = hl.load(tmp_path)
    assert rows(study.summary_highlights.dropna(subset="start"), "system text") == [("beta (as shown)", "April")]
    assert rows(study.ratings, "system rating") == [("beta (as shown)", 4), ("beta", 1), ("beta", 1)]


def test_summaries_without_sources_and_empty_ones_are_served(tmp_path):
    summaries = frame("system document text", ("a", "d", WRITTEN["beta"]), ("b", "d", ""))
    client = client_of(make(tmp_path, documents=None, summaries=summaries))
    assert "source" not in take(client.post, "r", None, most=0)
    assert len(hl.load(tmp_path).dropped) == 1
    for who in "rp":
        take(client.post, who, find_the_error)
    assert sorted(rows(hl.load(tmp_path).ratings, "document system rating")) == [("d", "a", 4), ("d", "b", 1)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("minor = 1, ", "", "no weight for a mark with the label 'wrong' and the severity 'minor'"),
        ("minor = 1, major = 5", "wrong = 1", "the label 'unclear'"),
        ('severities = ["minor", "major"]', "", "no weight for a mark with the label 'wrong'"),
        ("weights = { minor = 1, major = 5 }", 'labels = ["wrnog"]', "Did you mean 'wrong'"),
        ("weights = { minor = 1, major = 5 }", "", "would get no answers"),
        ("profile", 'systems = ["alpah"]\nprofile', "Did you mean 'alpha'"),
    ],
)
def test_settings_under_which_answers_would_not_load_are_refused_before_serving(tmp_path, old, new, message):
    study = hl.load(make(tmp_path, OF_SUMMARIES.replace(old, new)))
    with pytest.raises(hl.StudyError, match=message):
        Task(study, "mark")


def test_a_counted_label_that_nobody_has_chosen_yet_loads(tmp_path):
    make(tmp_path, OF_SUMMARIES.replace("weights = { minor = 1, major = 5 }", 'labels = ["unclear"]'))
    take(client_of(tmp_path).post, "p", lambda _: marked(mark(0, 0), ratings=[1]))
    assert set(hl.scores(hl.load(tmp_path), by="marks")["mean"]) == {0}


def test_ratings_keep_their_best_end_when_the_scale_is_widened(tmp_path):
    folder = make(tmp_path / "study")
    for who in "pq":
        take(client_of(folder).post, who, find_the_error)
    make(folder, OF_SUMMARIES.replace("[1, 5]", "[1, 7]"))
    assert main(["status", str(folder)]) == 0
    for study in (hl.load(folder), exported(folder, tmp_path / "copy")):
        scores = hl.scores(study, by="rating")
        assert rows(scores, "criterion system mean") == [
            ("effort (1 to 5)", "alpha", 1),
            ("effort (1 to 5)", "beta", 4),
        ]


def test_the_pilot_scores_marks_as_the_study_does(tmp_path):
    pilot, screens = hl.pilot(hl.load(make(tmp_path)), "mark"), []
    pilot.send = lambda reply: screens.append(reply["screen"])
    pilot._reply(None, {"id": 0, "message": {}}, None)
    while (screen := screens[-1])["kind"] != "done":
        answer = marked(mark(0, 1), ratings=[2]) if screen["kind"] == "mark" else True
        pilot._reply(None, {"id": 0, "message": {"step": screen["step"], "answer": answer}}, None)
    assert set(hl.scores(pilot.responses(), by="marks")["mean"]) == {5}
    assert not (tmp_path / "raw/responses.sqlite").exists()
