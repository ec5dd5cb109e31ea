"""`hlstudy ask`, against a mock endpoint on loopback."""

import errno
import io
import json
import os
import subprocess
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import hlstudy as hl
from builders import frame, rows, write
from hlstudy.cli import main
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from hlstudy.measures.metrics.tracking import given_metrics
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import load_with_real_ids

KEY = "sk-invented-0123456789"
HANG = object()


def completion(content, finish="stop", **message):
    text = content if isinstance(content, str | None) else json.dumps(content)
    return 200, {"choices": [{"message": {"content": text, **message}, "finish_reason": finish}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.paths.append(self.path)
        material = json.loads(request["messages"][1]["content"])
        if queued := self.server.script.get(material["title"]):
            reply = queued.pop(0)
        elif "sentences" in material:
            reply = completion({"sentences": [1, 2]})
        else:
            reply = completion({"rating": 5 if "Part 0" in str(material["highlights"]) else 2})
        if reply is HANG:
            self.server.hanging.set()
            self.server.over.wait()
            return
        body = (reply[1] if isinstance(reply[1], str) else json.dumps(reply[1])).encode()
        self.send_response(reply[0])
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch):
    """Picks the first two sentences, unless ``script`` has replies waiting for that document."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.script, server.hanging, server.over = [], {}, threading.Event(), threading.Event()
    server.paths = []
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.over.set()
    server.shutdown()
    server.server_close()


def make(folder, documents="abc", toml="", ending="here"):
    """Documents of ten sentences, so a budget of two. Both people marked the first two."""
    texts = {
        d: " ".join(f"Part {n} of text {d} is {ending if d == 'a' else 'here'}." for n in range(10)) for d in documents
    }
    marks = [(who, d, n) for who in "pq" for d in documents for n in (0, 1)]
    picks = [(system, d, n) for system, n in (("alpha", 0), ("omega", 9)) for d in documents]
    tables = {
        "raw/documents.csv": frame("document title text", *((d, d, text) for d, text in texts.items())),
        "raw/highlights.csv": frame("annotator document sentence", *marks),
        "raw/systems.csv": frame("system document sentence", *picks),
    }
    write(folder, tables | {"study.toml": f'language = "en"\n{toml}'})
    return folder


def ask(folder, *options, task="highlight", model="m"):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        code = main(["ask", str(folder), "--task", task, "--model", model, *map(str, options)])
    return subprocess.CompletedProcess(options, code, out.getvalue(), errors.getvalue())


def picks(folder, name="m"):
    return rows(hl.load(folder).systems.query("system == @name"), "document sentence")


def test_a_model_becomes_a_system_and_invalid_answers_score_zero(tmp_path, mock):
    invalid = {
        "b": (completion("The first ones."), "not JSON"),
        "c": (completion({"sentences": [1, 1]}), "twice"),
        "d": (completion({"sentences": [0, 1]}), "does not have"),
        "e": (completion({"sentences": [1, 2, 3]}), "over the budget"),
        "f": (completion({"sentences": [1]}), "under the budget"),
        "g": (completion({"sentences": [True, 2]}), "no list"),
        "h": (completion(None, refusal=f"No, {KEY}."), "refused"),
        "i": (completion({"sentences": [1, 2]}, "length"), "cut off"),
    }
    mock.script = {d: [reply, reply] for d, (reply, _) in invalid.items()}
    done = ask(make(tmp_path, "abcdefghij"))
    assert done.stdout.startswith(f"10 requests will go to {os.environ['OPENAI_BASE_URL']}")
    assert "main point easier" in mock.requests[0]["messages"][0]["content"]
    study = hl.load(tmp_path)
    assert picks(tmp_path) == [("a", "0"), ("a", "1"), ("j", "0"), ("j", "1")]
    reasons = dict(rows(study.dropped, "document reason"))
    assert all(fault in reasons[d] for d, (_, fault) in invalid.items())
    assert rows(hl.leaderboard(study).query("system == 'm'"), "hit_rate documents") == [(pytest.approx(0.2), 10)]
    assert rows(study.models, "name role answered invalid not_run") == [("m", "system", 10, 8, 0)]
    assert "The system m is model-labelled" in hl.methods_paragraph(study)
    assert KEY not in (tmp_path / "raw/model-answers.jsonl").read_text()
    assert ask(tmp_path).stdout.startswith("0 requests")


def test_failures_are_retried_then_listed_as_not_run_and_asked_again(tmp_path, mock):
    mock.script = {
        "a": [(429, {})],
        "b": [(500, {}), (500, {"error": {"message": KEY}})],
        "c": [HANG, HANG],
        "d": [(200, "<html>")],
        "e": [(400, {"error": {"code": "context_length_exceeded"}})],
        "f": [(400, {"error": {"message": f"bad {KEY}"}})],
    }
    done = ask(make(tmp_path, "abcdef"), "--retries", "1", "--timeout", "1")
    assert done.returncode == 1
    assert KEY not in done.stdout + done.stderr + (tmp_path / "raw/model-answers.jsonl").read_text()
    study = hl.load(tmp_path)
    assert rows(hl.leaderboard(study).query("system == 'm'"), "hit_rate documents") == [(1, 1)]
    reasons = dict(rows(study.dropped, "document reason"))
    for document, why in zip("bcdef", ["500", "in time", "not a chat completion", "too long", "400"], strict=True):
        assert reasons[document].startswith("not run") and why in reasons[document]
    assert ask(tmp_path).stdout.startswith("5 requests")
    assert len(picks(tmp_path)) == 12


def test_a_wrong_key_stops_the_run(tmp_path, mock):
    mock.script = {"a": [(401, {"error": {"message": KEY}})]}
    done = ask(make(tmp_path), "--parallel", "1")
    assert (done.returncode, len(mock.requests)) == (2, 1)
    assert "OPENAI_API_KEY" in done.stderr and KEY not in done.stdout + done.stderr
    assert hl.load(tmp_path).models.empty


def test_an_interrupted_run_resumes_even_after_half_a_line(tmp_path, mock):
    mock.script = {"c": [HANG]}
    arguments = ["ask", make(tmp_path), "--task", "highlight", "--model", "m", "--parallel", "1"]
    with subprocess.Popen([sys.executable, "-m", "hlstudy", *arguments], stderr=subprocess.PIPE, text=True) as run:
        assert mock.hanging.wait(120)
        run.terminate()
        assert "Traceback" not in run.communicate()[1]
    assert len(picks(tmp_path)) == 4
    file = tmp_path / "raw/model-answers.jsonl"
    file.write_bytes(torn := file.read_bytes()[:-40])
    assert ask(tmp_path).stdout.startswith("2 requests")
    assert file.read_bytes().startswith(torn)
    file.rename(file.with_name("ratings.jsonl"))
    assert len(picks(tmp_path)) == 6
    file.write_text('{"hlst')
    assert len(picks(tmp_path)) == 6
    file.write_text('{"hlstudy_model_answer": 3, "by": 1}\n')
    with pytest.raises(hl.StudyError, match="Upgrade"):
        hl.load(tmp_path)


def test_only_what_changed_stops_counting_and_is_asked_again(tmp_path, mock):
    ask(make(tmp_path))
    make(tmp_path, ending="new")
    (tmp_path / "texts.jsonl").unlink()  # or else the edit is refused, for the sake of people's marks
    assert {document for document, _ in picks(tmp_path)} == {"b", "c"}
    assert ask(tmp_path).stdout.startswith("1 request ")
    assert picks(make(tmp_path, ending="new", toml="budget = 0.5")) == []
    assert picks(make(tmp_path, ending="new", toml='[exclude]\nsystems = ["m"]')) == []


def test_two_prompts_never_mix(tmp_path, mock):
    ask(make(tmp_path))
    (prompt := tmp_path / "prompt.txt").write_text("Pick {the} dullest.")
    mock.script = {"a": [completion({"sentences": [9, 10]})]}
    assert "another model or prompt" in ask(tmp_path, "--prompt", prompt, "--limit", "1").stdout
    assert mock.requests[-1]["messages"][0]["content"].startswith("Pick {the} dullest.")
    assert picks(tmp_path) == [("a", "8"), ("a", "9")]
    assert ask(tmp_path).stdout.startswith("0 requests")
    ask(tmp_path, "--prompt", prompt, "--name", "dull", "--limit", "1")
    assert (len(picks(tmp_path)), len(picks(tmp_path, "dull"))) == (6, 2)
    assert "--name" in ask(tmp_path, model="Alpha").stderr


def test_ratings_are_blind_on_the_raters_scale_and_become_a_metric(tmp_path, mock):
    ask(make(tmp_path, "ab", '[criteria.errors]\nscale = [1, 5]\nbest = "low"\nquestion = "How many errors?"'))
    mock.requests.clear()
    mock.script = {"b": [completion({"rating": 6}), completion('{"rating": NaN}')]}
    ask(tmp_path, "--parallel", "1", task="rate", model="judge")
    sent = json.dumps(mock.requests)
    assert "alpha" not in sent and "omega" not in sent
    assert "How many errors?" in sent and "5 is worst and 1 is best" in sent
    study = hl.load(tmp_path)
    assert rows(study.metrics, "document system value") == [
        ("a", "alpha", 5),
        ("a", "m", 5),
        ("a", "omega", 2),
        ("b", "omega", 2),
    ]
    assert set(study.metrics["criterion"]) == {"errors"}
    assert rows(study.models, "name answered invalid") == [("m", 2, 0), ("judge", 6, 2)]
    write(tmp_path, {"raw/systems.csv": frame("system document sentence", ("alpha", "a", 0), ("omega", "a", 8))})
    assert rows(hl.load(tmp_path).metrics, "document system") == [("a", "alpha"), ("a", "m")]


def test_people_can_compare_a_models_highlights(tmp_path, mock):
    ask(make(tmp_path, "a", '[collect]\nsystems = ["m", "omega"]'))
    task = Task(load_with_real_ids(StudyPaths.of(tmp_path)), "compare", Store(tmp_path / "raw/responses.sqlite"))
    screen = task.reply("r", {})
    while screen["kind"] != "done":
        content = (
            json.loads(task.store.steps("r", "compare")[screen["step"]]["content"])
            if screen["kind"] != "consent"
            else {}
        )
        answers = {
            "profile": {},
            "ranking": [0, 1, 2, 3],
            "compare": {"votes": [[1] * len(side) for side in content.get("picks", [])], "ratings": [3, 7]},
        }
        screen = task.reply("r", {"step": screen["step"], "answer": answers.get(screen["kind"], True)})
    assert set(hl.load(tmp_path).ratings["system"]) == {"m", "omega"}
    assert picks(tmp_path) == [("a", "0"), ("a", "1")]
    changed = hl.load(make(tmp_path, "a", "budget = 0.5"))
    assert set(changed.ratings["system"]) == {"m (as shown)", "omega"}
    assert changed.model_labelled == ("m (as shown)",)


def test_no_other_command_imports_the_client(tmp_path, mock):
    ask(make(tmp_path))
    code = "import sys, hlstudy, hlstudy.commands.run; hlstudy.load(sys.argv[1]); assert 'openai' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


def test_a_models_ratings_are_read_the_way_round_that_they_were_asked(tmp_path, mock):
    """The mock gives alpha 5 and omega 2. On a criterion that is only ranked, it is told that low is best."""
    ranks = [(who, d, *place, "fluency") for who in "pq" for d in "abc" for place in (("omega", 1), ("alpha", 2))]
    write(make(tmp_path), {"raw/rankings.csv": frame("annotator document system rank criterion", *ranks)})
    assert ask(tmp_path, task="rate").returncode == 0
    assert "1 is best" in mock.requests[0]["messages"][0]["content"]
    study = hl.load(tmp_path)
    merit = given_metrics(study, study.judged("ranking")["fluency"])["m", "value"]
    assert (merit["omega"] > merit["alpha"]).all()


LAST_TWO = '{"sentences": [9, 10]}'


def counts(folder):
    return rows(hl.load(folder).models, "answered invalid not_run")


def started(folder, **options):
    arguments = ["ask", folder, "--task", "highlight", "--model", "m", "--parallel", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "hlstudy", *arguments], **pipes, **options)


def test_a_servers_faults_are_not_run_and_are_asked_again(tmp_path, mock):
    faults = [
        completion(""),
        completion(" \n"),
        completion(None, reasoning_content=LAST_TWO),
        completion(None, "length", reasoning_content="Let me see"),
        completion(f"<think>{LAST_TWO}</think>"),
        completion(f"<think>{LAST_TWO}"),
        completion(LAST_TWO, "abort"),
        (200, {"error": {"code": 502, "message": f"upstream {KEY}"}}),
        (200, completion(LAST_TWO)[1] | {"error": "overloaded"}),
        (200, {"choices": [{"message": {"content": LAST_TWO}, "error": {"code": 502}}]}),
    ]
    mock.script = {d: [fault] for d, fault in zip("bcdefghijk", faults, strict=True)}
    done = ask(make(tmp_path, "abcdefghijk"))
    assert done.returncode == 1 and KEY not in done.stdout
    assert counts(tmp_path) == [(1, 0, 10)]
    assert ask(tmp_path).stdout.startswith("10 requests")
    assert counts(tmp_path) == [(11, 0, 0)]


def test_a_cut_off_answer_is_asked_once_more(tmp_path, mock):
    cut = completion('{"sentences": [1,', "length")
    mock.script = {"a": [cut, cut, cut], "b": [cut], "c": [cut, cut, cut]}
    ask(make(tmp_path), "--limit", "1")
    assert len(mock.requests) == 1 and picks(tmp_path) == [] and hl.load(tmp_path).models.empty
    assert ask(tmp_path).returncode == 0
    assert (len(mock.requests), counts(tmp_path)) == (6, [(3, 2, 0)])
    assert ask(tmp_path).stdout.startswith("0 requests")


def test_one_wrapped_object_is_an_answer_and_two_are_not(tmp_path, mock):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": '{"sentences": [1, 2]}'}]}
    parts = [thought, {"type": "text", "text": LAST_TWO[:5]}, {"type": "text", "text": LAST_TWO[5:]}]
    contents = [
        f"```json\n{LAST_TWO}\n```",
        f"Here are the `sentences`:\r\n```\r\n{LAST_TWO}\r\n```\r\nThat is `all`.",
        f'<think>```{{"sentences": [1, 2]}}```</think>\n```JSON\n{LAST_TWO}\n```',
        f"Perhaps 1 and 2.</think>{LAST_TWO}",
        parts,
        f'```json\n{{"sentences": [1, 2]}}\n```\nor\n```json\n{LAST_TWO}\n```',
        f'```json\n{LAST_TWO}\n``` No: {{"sentences": [1, 2]}}',
    ]
    replies = [(200, {"choices": [{"message": {"content": content}}]}) for content in contents]
    mock.script = {d: [reply] for d, reply in zip("abcdefg", replies, strict=True)}
    ask(make(tmp_path, "abcdefg"))
    assert picks(tmp_path) == [(d, n) for d in "abcde" for n in "89"]
    assert counts(tmp_path) == [(7, 2, 0)]


def test_the_schema_has_no_limits_and_the_address_keeps_its_query(tmp_path, mock):
    done = ask(make(tmp_path, "a"), "--url", f"{os.environ['OPENAI_BASE_URL']}?api-version=2024-10-21&code=a%2Bb")
    assert mock.paths == ["/v1/chat/completions?api-version=2024-10-21&code=a%2Bb"]
    assert "code=" not in done.stdout
    ask(tmp_path, task="rate", model="judge")
    schemas = json.dumps([request["response_format"] for request in mock.requests])
    assert "rating" in schemas and '"min' not in schemas and '"max' not in schemas


@pytest.mark.parametrize("status", [429, 200])
def test_no_quota_stops_at_once(tmp_path, mock, status):
    mock.script = {"a": [(status, {"error": {"code": "insufficient_quota"}})]}
    done = ask(make(tmp_path), "--parallel", "1")
    assert (done.returncode, len(mock.requests)) == (2, 1)
    assert "Add credit" in done.stderr


def test_the_models_own_name_and_its_tokens_are_saved(tmp_path, mock):
    body = completion(LAST_TWO)[1] | {"model": "m-2026-01"}
    usage = {"prompt_tokens": 120, "completion_tokens": 9}
    mock.script = {"a": [(200, body | {"usage": usage})], "b": [(200, body | {"usage": "unknown"})]}
    done = ask(make(tmp_path), "--parallel", "1")
    assert "'m-2026-01'" in done.stdout and "120 tokens in and 9 out" in done.stdout
    first = json.loads((tmp_path / "raw/model-answers.jsonl").read_text().splitlines()[0])
    assert first["reply"]["usage"] == {"model": "m-2026-01", **usage}
    assert counts(tmp_path) == [(3, 0, 0)]


def test_a_second_run_waits_and_a_killed_one_leaves_no_lock(tmp_path, mock):
    mock.script = {"b": [HANG]}
    with started(make(tmp_path)) as first:
        assert mock.hanging.wait(120)
        with started(tmp_path) as second:
            said = second.stdout.readline()
            sent = len(mock.requests)
            first.kill()
            assert "Waiting" in said and sent == 2
            assert second.stdout.readline().startswith("2 requests")
            assert second.wait() == 0
    assert len(mock.requests) == 4
    assert counts(tmp_path) == [(3, 0, 0)] and hl.load(tmp_path).dropped.empty


@pytest.mark.parametrize(("where", "code"), [("os.fsync", errno.ENOSPC), ("filelock.FileLock.acquire", errno.EROFS)])
def test_a_disk_that_takes_nothing_is_found_before_paying(tmp_path, mock, monkeypatch, where, code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    ask(make(tmp_path), "--limit", "1")
    before = (file := tmp_path / "raw/model-answers.jsonl").read_bytes()
    monkeypatch.setattr(where, fail)
    done = ask(tmp_path)
    assert (done.returncode, len(mock.requests), file.read_bytes()) == (2, 1, before)
    assert str(file) in done.stderr and os.strerror(code) in done.stderr
    assert ask(tmp_path, "--limit", "0").returncode == 0


def test_answers_that_0_2_0_saved_are_not_paid_for_again(tmp_path, mock):
    """Release 0.2.0 wrote the file, against this mock. Its highlights were plain, fenced, empty, prose and cut off."""
    old = (Path(__file__).parents[1] / "cases/model-answers-0.2.0.jsonl").read_bytes()
    (file := make(tmp_path, "abcde") / "raw/model-answers.jsonl").write_bytes(old)
    assert picks(tmp_path) == [("a", "0"), ("a", "1"), ("b", "8"), ("b", "9")]
    assert len(hl.load(tmp_path).metrics) == 10
    ask(tmp_path, "--parallel", "1")
    assert [json.loads(request["messages"][1]["content"])["title"] for request in mock.requests] == ["c", "e"]
    assert "10 of 15 are answered" in ask(tmp_path, "--limit", "0", task="rate", model="judge").stdout
    assert file.read_bytes().startswith(old)
