"""Stored marks never move: texts.jsonl, and the studies that are older than it."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import hlstudy as hl
from builders import CASES, frame, rows, writable_copy, write
from hlstudy.cli import main
from hlstudy.documents.copies import GENERATOR
from hlstudy.documents.model import LeftOut, Piece, assemble
from hlstudy.paths import StudyPaths
from hlstudy.readers.plain import documents
from hlstudy.study.building.texts import kept_texts

SETTINGS = 'language = "en"\nanonymize = false'
TEXT = "Rain fell. He said no. Nobody argued."
PAGE = "<p>A ticket costs <del>4</del><ins>5</ins> euros. Boats leave at noon.</p>"


def new_study(folder, files):
    return write(folder, {"study.toml": SETTINGS} | {f"raw/{name}": content for name, content in files.items()})


def mark(folder, **place):
    write(folder, {"raw/highlights.csv": frame(f"annotator document {' '.join(place)}", ("a", "d", *place.values()))})


def marked(study, table="highlights", who="annotator"):
    found = getattr(study, table).merge(study.sentences, on=["document", "sentence"])
    return sorted(map(list, rows(found, f"{who} document text")))


def written_by(release, folder):
    """A study that the release itself served and loaded. marked.json has the words that it found for each mark.

    The answers of the person and of the model are simulated.
    """
    writable_copy(CASES / f"written-by-{release}", folder)
    with closing(sqlite3.connect(folder / "raw/responses.sqlite")) as store:
        store.executescript((folder / "responses.sql").read_text("utf-8"))
    return json.loads((folder / "marked.json").read_text("utf-8"))


def forbid_reading_and_splitting(monkeypatch):
    monkeypatch.setattr(documents, "read_document", lambda file: pytest.fail("read again"))
    for name in ("migrations", "split_sentences", "split_blocks"):
        monkeypatch.setattr(kept_texts, name, None)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_an_earlier_study_keeps_every_mark_on_its_words(tmp_path, release):
    expected = written_by(release, tmp_path)
    for _ in ("before its texts are stored", "and after"):
        study = hl.load(tmp_path)
        assert [row for row in marked(study) if row[0] != "kim"] == expected["highlights"]
        assert sorted(map(list, rows(study.spans, "annotator document text"))) == expected["spans"]
        assert marked(study, "systems", "system") == expected.get("systems", [])
        assert f"as in hlstudy {release}" in study.sources["note"].str.cat()


def test_only_a_cited_document_keeps_the_earlier_text(tmp_path):
    new_study(tmp_path, {"documents/d.html": PAGE, "documents/e.html": PAGE})
    mark(tmp_path, start=15, end=23)
    study = hl.load(tmp_path)
    assert study.spans["text"].tolist() == ["45 euros"]
    assert ["45" in text for text in study.documents["text"]] == [True, False]
    assert study.documents["earlier_split"].tolist() == [True, False]


@pytest.mark.parametrize(("quote", "earlier"), [("costs 45 euros", True), ("Boats leave", False)])
def test_a_quote_keeps_the_earlier_text_only_if_it_needs_it(tmp_path, quote, earlier):
    mark(new_study(tmp_path, {"documents/d.html": PAGE}), quote=quote)
    study = hl.load(tmp_path)
    assert (study.spans["text"].item(), study.documents["earlier_split"].item()) == (quote, earlier)


def test_later_loads_neither_read_nor_split(tmp_path, monkeypatch):
    first = hl.load(new_study(tmp_path, {"documents/d.html": PAGE, "documents/e.txt": TEXT}))
    start = first.documents.set_index("document")["text"]["d"].index("Boats")
    mark(tmp_path, start=start, end=start + 5)
    written = (tmp_path / "texts.jsonl").stat().st_ino
    forbid_reading_and_splitting(monkeypatch)
    second = hl.load(tmp_path)
    assert second.sentences.equals(first.sentences)
    assert second.spans["text"].item() == "Boats"
    assert (tmp_path / "texts.jsonl").stat().st_ino == written


@pytest.mark.parametrize("lost", [False, True])
@pytest.mark.parametrize("files", [{"documents/d.txt": TEXT}, {"documents/d.html": PAGE}])
def test_a_copied_id_keeps_its_words(tmp_path, files, lost):
    copied = hl.load(new_study(tmp_path, files)).sentences.iloc[-2]
    assert copied["sentence"].startswith("t")
    mark(tmp_path, sentence=copied["sentence"])
    if lost:
        (tmp_path / "texts.jsonl").unlink()
    assert marked(hl.load(tmp_path)) == [["a", "d", copied["text"]]]


def test_earlier_ids_that_come_after_the_first_load_keep_their_words(tmp_path):
    expected = written_by("0.2.0", tmp_path)
    table = (tmp_path / "raw/highlights.csv").read_text().splitlines()
    write(tmp_path, {"raw/highlights.csv": "\n".join(line for line in table if not line.startswith("lee"))})
    hl.load(tmp_path)
    write(tmp_path, {"raw/highlights.csv": "\n".join(table)})
    assert [row for row in marked(hl.load(tmp_path)) if row[0] != "kim"] == expected["highlights"]


@pytest.mark.parametrize("name", ["d.txt", "d.md"])
@pytest.mark.parametrize("place", [{"sentence": 1}, {"start": 11, "end": 22}])
def test_an_edit_is_refused_if_it_would_move_a_mark(tmp_path, name, place):
    def edited(text):
        return hl.load(new_study(tmp_path, {f"documents/{name}": text}))

    edited("A first draft.")
    edited("Rain fell. It stopped.")
    mark(tmp_path, **place)
    assert marked(edited("Rain fell. It stopped. We left.")) == [["a", "d", "It stopped."]]
    for _ in range(2):
        with pytest.raises(hl.StudyError, match=r"was 'It stopped\.', and would be 'We ran off\.'"):
            edited("Rain fell. We ran off. It stopped.")
    header, line = (tmp_path / "texts.jsonl").read_text().splitlines()
    write(tmp_path, {"texts.jsonl": f"{header}\n{json.dumps(json.loads(line) | {'source': None})}"})
    assert marked(hl.load(tmp_path)) == [["a", "d", "We ran off."]]


def test_a_read_only_folder_gives_the_same_and_warns_of_offsets(tmp_path, monkeypatch):
    new_study(tmp_path, {"documents/d.html": PAGE, "documents/e.txt": TEXT})
    with monkeypatch.context() as patch:
        patch.setattr(kept_texts.os, "access", lambda *_: False)  # Modes do not stop root.
        with pytest.warns(UserWarning, match="offsets into 1 of its documents, such as 'd'"):
            unstored = hl.load(tmp_path)
    assert not (tmp_path / "texts.jsonl").exists()
    assert hl.load(tmp_path).sentences.equals(unstored.sentences)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: text.splitlines()[0], "has 0 of its 1 documents"),
        (lambda text: text.replace("Nobody argued.", ""), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade hlstudy"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_kept(tmp_path, damage, message):
    hl.load(new_study(tmp_path, {"documents/d.txt": TEXT}))
    path = tmp_path / "texts.jsonl"
    path.write_text(damaged := damage(path.read_text()))
    with pytest.raises(hl.StudyError, match=message):
        hl.load(tmp_path)
    assert path.read_text() == damaged


@pytest.mark.parametrize("raw", ["", "raw/"])
def test_the_file_is_no_input(tmp_path, raw):
    paths = StudyPaths.of(write(tmp_path, {"study.toml": SETTINGS, f"{raw}documents/d.txt": TEXT}))
    inputs = paths.inputs()
    hl.load(tmp_path)
    assert (tmp_path / "texts.jsonl").exists()
    assert paths.inputs() == inputs
    assert not hl.load(tmp_path).has("dropped")


def test_nothing_is_written_beside_one_export_or_over_a_users_table(tmp_path):
    own = json.dumps({"system": "x", "document": "d", "text": "Rain."})
    write(tmp_path, {"study.toml": SETTINGS, "documents.csv": frame("document text", ("d", TEXT))})
    hl.load(tmp_path / "documents.csv")
    assert not (tmp_path / "texts.jsonl").exists()
    assert hl.load(write(tmp_path, {"texts.jsonl": own})).has("summaries")
    assert (tmp_path / "texts.jsonl").read_text() == own


def test_loads_at_once_agree(tmp_path):
    new_study(tmp_path, {"documents/d.html": PAGE, "documents/e.txt": TEXT})
    with ThreadPoolExecutor(3) as pool:
        studies = list(pool.map(hl.load, [tmp_path] * 3))
    assert all(study.sentences.equals(hl.load(tmp_path).sentences) for study in studies)


def test_an_export_has_no_stored_text_and_so_no_id(tmp_path):
    files = {
        "study.toml": 'language = "en"',
        "raw/documents/d.md": "Ask worker77123 first. He said no. Nobody argued.",
        "raw/highlights.csv": "annotator,document,sentence\nworker77123,d,t2",
    }
    for _ in range(2):
        assert "worker77123" not in hl.load(write(tmp_path / "study", files)).sentences["text"].str.cat()
    main(["export", str(tmp_path / "study"), str(tmp_path / "copy")])
    assert marked(hl.load(tmp_path / "copy"))[0][2] == "Nobody argued."
    assert not any(b"worker77123" in path.read_bytes() for path in (tmp_path / "copy").rglob("*.*"))
    assert not (tmp_path / "copy/texts.jsonl").exists()


def test_check_lists_what_was_left_out_within_a_screen(tmp_path, monkeypatch, capsys):
    left_out = [LeftOut(f"reason {n}", "Home About " * 50) for n in range(30)]
    monkeypatch.setattr(documents, "read_document", lambda file: assemble([Piece(TEXT)], None, left_out))
    copy = f"<!doctype html>{GENERATOR}<p>Rain.</p>"
    new_study(tmp_path, {"documents/d.html": PAGE, "documents/e.html": PAGE, "documents/d.highlighted.html": copy})
    assert len(hl.load(tmp_path).omitted) == 60
    main(["check", str(tmp_path)])
    printed = capsys.readouterr().out
    assert "e: reason 0: Home About" in printed
    assert printed.count(": reason ") == 12
    assert "60 in all" in printed
    assert "a copy that `hlstudy highlight` wrote" in printed
