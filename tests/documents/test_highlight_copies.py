import os
import shutil
from pathlib import Path

import pytest
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject

import hlstudy as hl
from hlstudy.cli import main
from hlstudy.documents.copies import GENERATOR, is_our_copy

CASE = Path(__file__).parents[1] / "cases" / "highlight-copy-becomes-document"


@pytest.fixture
def paper(tmp_path):
    shutil.copytree(CASE, tmp_path, dirs_exist_ok=True)
    return tmp_path / "raw" / "documents" / "paper.pdf"


def highlight(path, *options):
    return main(["highlight", str(path), "--method", "lead", "--language", "en", *map(str, options)])


@pytest.mark.parametrize("name", ["out.pdf", "out.html", "out.txt"])
def test_only_an_unchanged_copy_is_replaced(paper, name):
    out = paper.with_name(name)
    assert not highlight(paper, "--out", out) and not highlight(paper, "--out", out)
    ours = out.read_bytes()
    assert is_our_copy(name, ours) and is_our_copy(name, ours + b"notes")
    for theirs in (b"", b"My thesis.\n", ours + b"notes\n", ours.replace(b"e", b"a", 1)):
        out.write_bytes(theirs)
        assert highlight(paper, "--out", out)
        assert out.read_bytes() == theirs


def test_copies_are_listed_and_are_not_documents(paper, tmp_path):
    names = ["paper.highlighted.pdf", "marked.pdf", "page.html", "page.md", "page.txt"]
    assert not highlight(paper)
    for name in names[1:]:
        assert not highlight(paper, "--out", paper.with_name(name))
    study = hl.load(tmp_path)
    assert list(study.documents["document"]) == ["paper"]
    assert {f"documents/{name}" for name in names} <= set(study.dropped["file"])


def test_a_page_with_no_digest_is_a_copy_and_a_text_that_quotes_one_is_not(paper):
    assert is_our_copy("a.html", f'<!doctype html>\r\n<html lang="en">\r\n<meta charset="utf-8">{GENERATOR}'.encode())
    assert not is_our_copy("a.md", f"Its pages have `{GENERATOR}`.".encode())
    assert not is_our_copy(paper.name, paper.read_bytes())


def test_a_full_disk_leaves_the_last_copy_whole(paper, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    assert not highlight(paper)
    before = {path: path.read_bytes() for path in paper.parent.iterdir()}
    monkeypatch.setattr(os, "fsync", full)
    assert highlight(paper, "--budget", 1)
    assert {path: path.read_bytes() for path in paper.parent.iterdir()} == before


def test_a_lost_signature_is_mentioned(paper, capsys):
    assert not highlight(paper)
    assert "signed" not in capsys.readouterr().out
    writer = PdfWriter(clone_from=paper)
    signature = DictionaryObject({NameObject("/ByteRange"): ArrayObject(map(NumberObject, (0, 10, 20, 30)))})
    writer.root_object[NameObject("/Perms")] = DictionaryObject({NameObject("/DocMDP"): signature})
    writer.write(paper)
    assert not highlight(paper)
    assert "is digitally signed" in capsys.readouterr().out
