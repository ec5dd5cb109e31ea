"""Whom `hlstudy status` lists for approval, and whom for review."""

from pathlib import Path

import pytest

import hlstudy as hl
from builders import frame, writable_copy, write
from hlstudy.cli import main
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task

CARELESS = "5f" + "2" * 22


@pytest.mark.parametrize("age", ["CONSENT_REVOKED", "30"])
@pytest.mark.parametrize("status", ["RETURNED", "REJECTED", "TIMED-OUT"])
def test_a_failed_check_shows_whatever_prolific_says(status, age, tmp_path, capsys):
    writable_copy(Path(__file__).parents[1] / "cases/rejected-is-paid", tmp_path / "s")
    export = tmp_path / "s/raw/prolific_export.csv"
    export.write_text(export.read_text().replace("RETURNED", status).replace("CONSENT_REVOKED", age))
    assert main(["status", str(tmp_path / "s")]) == 0
    assert [line for line in capsys.readouterr().out.splitlines() if CARELESS in line] == [f"    {CARELESS}: 1 failed"]


def test_people_who_left_are_listed_if_their_pay_needs_a_decision(tmp_path, capsys):
    texts = [(d, " ".join(f"Story {d} tells of thing {s}." for s in range(10))) for d in "ab"]
    settings = """[collect]
documents_per_person = 2
profile = []
checks = [{question = "Choose blue.", options = ["red", "blue"], answer = "blue"}]"""
    write(tmp_path, {"raw/documents.csv": frame("document text", *texts), "study.toml": settings})
    task = Task(hl.load(tmp_path), "highlight", Store(tmp_path / "raw/responses.sqlite"))
    for who, colour, last in [("careless", 0, "document-2"), ("nearly", 1, "why-2"), ("early", 1, "document-2")]:
        answers = {"consent": True, "tutorial": True, "highlight": [0, 1], "why": "", "check": colour}
        screen = task.reply(who, {})
        while screen["step"] != last:
            screen = task.reply(who, {"step": screen["step"], "answer": answers[screen["kind"]]})
    assert main(["status", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "so got no code (1; review each):\n    nearly: no check failed\n" in printed
    assert "did not finish (1; review each):\n    careless: 1 failed\n" in printed
    assert " early:" not in printed


def test_those_who_marked_words_are_listed_too(tmp_path, capsys):
    settings = """[collect]
documents_per_person = 2
profile = []
checks = [{question = "Choose blue.", options = ["red", "blue"], answer = "blue"}]"""
    documents = frame("document text", ("a", "Rain fell."), ("b", "Snow fell."))
    write(tmp_path, {"raw/documents.csv": documents, "study.toml": settings})
    task = Task(hl.load(tmp_path), "mark", Store(tmp_path / "raw/responses.sqlite"))
    nothing = {"marks": [], "nothing": True, "ratings": []}
    for who, colour, last in [("careless", 0, "document-2"), ("careful", 1, "done")]:
        answers = {"consent": True, "tutorial": True, "mark": nothing, "check": colour}
        screen = task.reply(who, {})
        while screen["step"] != last:
            screen = task.reply(who, {"step": screen["step"], "answer": answers[screen["kind"]]})
    assert main(["status", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "Task: mark\n  3 views of 2 documents.\n" in printed
    assert "failed no check (1; platform: link):\ncareful\n" in printed
    assert "did not finish (1; review each):\n    careless: 1 failed\n" in printed
