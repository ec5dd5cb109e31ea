"""A full disk, a read-only folder or a locked file: a path, a remedy, and the last good output."""

import errno
import os
import shutil
import socket
import sqlite3
from pathlib import Path

import pytest

from builders import write
from hlstudy.cli import disk_message, main
from hlstudy.collect.store import Store
from hlstudy.writing import write_atomically
from running import run_here

CASES = Path(__file__).parents[1] / "cases"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def failing(number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_failed_write_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    write_atomically(tmp_path / "a.txt", b"good")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(OSError) as caught:
        write_atomically(tmp_path / "a.txt", b"new")
    assert caught.value.filename == str(tmp_path / "a.txt")
    assert contents(tmp_path) == {tmp_path / "a.txt": b"good"}


@pytest.mark.parametrize(("number", "remedy"), [(errno.ENOSPC, "Free some space"), (errno.EROFS, "Work on a copy")])
@pytest.mark.parametrize("command", ["init", "lab", "export", "highlight"])
def test_each_command_names_the_path_and_a_remedy(command, number, remedy, tmp_path, monkeypatch, capsys):
    study = shutil.copytree(CASES / "export-session-id", tmp_path / "study")
    write(tmp_path, {"a.txt": "The bridge is closed. It opens again in May."})
    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", failing(number))
    monkeypatch.setattr(Path, "write_text", failing(number))
    arguments = {"export": [study, tmp_path / "out"], "highlight": [tmp_path / "a.txt"]}.get(command, [study])
    assert main([command, *map(str, arguments)]) == 2
    said = capsys.readouterr().err
    assert str(tmp_path) in said and remedy in said
    assert contents(tmp_path) == before


def test_a_table_that_is_open_in_excel_leaves_the_report_whole(tmp_path, monkeypatch):
    study = shutil.copytree(CASES / "report-free-text", tmp_path / "study")
    assert run_here(study, "--only", "07").returncode == 0
    write(study, {"raw/intentions.csv": "annotator,document,text\np,d1,A key fact\n", "report/index.html": "mine"})
    before, locked, replace = contents(study / "report"), study / "report/tables/methods.txt", Path.replace
    monkeypatch.setattr(Path, "replace", lambda a, b: failing(errno.EACCES)() if b == locked else replace(a, b))
    done = run_here(study, "--only", "07")
    assert done.returncode == 2 and str(locked) in done.stderr and "Excel" in done.stderr
    assert contents(study / "report") == before


def test_a_full_store_is_not_called_damaged_and_goes_on_when_there_is_room(tmp_path):
    store = Store(tmp_path / "responses.sqlite")
    store.db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(OSError) as caught:
        store.note("x" * 100_000, 1)
    assert disk_message(caught.value).startswith(f"{tmp_path / 'responses.sqlite'}: database or disk is full. Free")
    store.db.execute("PRAGMA max_page_count = 1000")
    store.note("x" * 100_000, 1)
    assert sqlite3.connect(tmp_path / "responses.sqlite").execute("SELECT count(*) FROM facts").fetchone() == (3,)


def test_a_store_that_cannot_be_made_is_named(tmp_path):
    with pytest.raises(OSError) as caught:
        Store(tmp_path / "absent/responses.sqlite")
    assert "absent" in disk_message(caught.value) and "may write to its folder" in disk_message(caught.value)


def test_ask_stops_before_any_request_if_it_cannot_save(tmp_path, monkeypatch, capsys):
    write(tmp_path, {"study.toml": 'language = "en"', "raw/documents/a.txt": "The bridge is closed. It opens in May."})
    opening = Path.open

    def read_only(path, mode="r", *others, **options):
        if "a" in mode:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return opening(path, mode, *others, **options)

    monkeypatch.setattr(Path, "open", read_only)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a request was sent"))
    assert main(["ask", str(tmp_path), "--task", "highlight", "--model", "m", "--url", "http://127.0.0.1/v1"]) == 2
    said = capsys.readouterr().err
    assert str(tmp_path / "raw") in said and "its folder" in said
