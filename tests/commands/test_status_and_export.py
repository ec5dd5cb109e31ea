"""`hlstudy status` and `hlstudy export`."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import hlstudy as hl
from builders import write
from hlstudy.cli import main
from hlstudy.paths import bundled

PROLIFIC = "5f0c1a2b3c4d5e6f70819203"


@pytest.fixture
def collected(tmp_path):
    folder = tmp_path / "study"
    (folder / "raw").mkdir(parents=True)
    (folder / "study.toml").write_text('anonymize = false\n[collect]\nviews = 2\ncompletion_code = "SECRET"')
    (folder / "raw/documents.csv").write_text("document,text\nb,Snow came. Roads closed at once.\nc,Rain fell.\n")
    change(folder, (Path(__file__).parents[1] / "responses_format_1.sql").read_text())
    return folder


def change(folder, script):
    with closing(sqlite3.connect(folder / "raw/responses.sqlite")) as store:
        store.executescript(script)


def add_person(folder, who, steps, assignment="NULL"):
    change(
        folder,
        f"""INSERT INTO steps SELECT NULL, '{who}', task, name, kind, content, text, document, left_system,
        right_system, {assignment}, 60 * id, answer, 60 * id FROM steps WHERE id IN {steps}""",
    )


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "texts.jsonl"}


def test_status(collected, capsys):
    add_person(collected, PROLIFIC, (1, 4, 6), "'=1+1'")
    add_person(collected, f"{PROLIFIC.upper()}.", (1, 2))
    add_person(collected, "idle", (1, 6))
    add_person(collected, "careless", (1, 4, 6))
    (collected / "raw/checks.csv").write_text("annotator,check,passed\ncareless,blue,no\n")
    change(collected, f"DELETE FROM steps WHERE annotator = '{PROLIFIC.upper()}.' AND kind = 'profile'")
    before = everything(collected)
    assert main(["status", str(collected), "--csv"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype=str).fillna("")
    assert table.to_numpy().tolist()[2:] == [
        [PROLIFIC, "prolific", "'=1+1", "highlight", "1", "true", "0", "5.00"],
        ["idle", "", "", "highlight", "0", "false", "0", "5.00"],
        ["careless", "", "", "highlight", "1", "true", "1", "5.00"],
    ]
    assert main(["status", str(collected)]) == 0
    text = capsys.readouterr().out
    assert f"bulk approval):\n{PROLIFIC}\n" in text
    assert "2 of 4 views" in text
    assert "4 began: 3 finished, 1 dropped out" in text
    assert everything(collected) == before


def test_a_failed_check_counts_whatever_prolific_says(collected, capsys):
    add_person(collected, PROLIFIC, (1, 4, 6), "'session'")
    (collected / "raw/checks.csv").write_text(f"annotator,check,passed\n{PROLIFIC},blue,no\n")
    (collected / "raw/prolific.csv").write_text(f"Submission id,Participant id,Status\nsession,{PROLIFIC},RETURNED\n")
    assert main(["status", str(collected)]) == 0
    text = capsys.readouterr().out
    assert f"{PROLIFIC}: 1 failed" in text
    assert "bulk approval" not in text


def test_a_check_is_not_a_view(collected, capsys):
    check = "json_set(content, '$.check', json_object('name', 'facts', 'expected', 0))"
    change(collected, f"UPDATE steps SET content = {check} WHERE kind = 'compare'")
    assert main(["status", str(collected), "--csv"]) == 0
    assert ",compare,0,false," in capsys.readouterr().out


def test_status_before_anyone_came(collected, capsys):
    (collected / "raw/responses.sqlite").unlink()
    assert main(["status", str(collected), "--csv"]) == 0
    assert capsys.readouterr().out == "participant,platform,assignment,task,documents,finished,checks_failed,minutes\n"


def exported(source, target, *options):
    assert main(["export", str(source), str(target), *options]) == 0
    return hl.load(target)


def test_the_example_loads_to_the_same_results(tmp_path):
    source = bundled("data") / "example"
    study, copy = hl.load(source), exported(source, tmp_path / "out", "--free-text", "--profiles", "--extra-columns")
    for measure in (hl.scores, hl.mean_agreement, hl.screen, hl.survey_shift, hl.participants):
        pd.testing.assert_frame_equal(measure(study), measure(copy))
    assert copy.settings.simulated
    assert "simulated" in (tmp_path / "out/DATASHEET.md").read_text()


def test_a_collected_study_leaves_no_trace_of_people(collected, tmp_path):
    add_person(collected, PROLIFIC, (1, 4, 6), "'session-77'")
    with (collected / "study.toml").open("a") as file:
        file.write(f'\n[exclude]\nannotators = ["{PROLIFIC}"]')
    study, copy = hl.load(collected), exported(collected, tmp_path / "out")
    written = b"".join(everything(tmp_path / "out").values()).decode()
    for secret in (PROLIFIC, "simulated-1", "session-77", "SECRET", "The main points", "60 or over", str(tmp_path)):
        assert secret not in written
    assert len(copy.assignments) == 1
    assert copy.judgements["score"].tolist() == study.judgements["score"].tolist()
    pd.testing.assert_frame_equal(hl.survey_shift(study), hl.survey_shift(copy))


def test_ties_that_were_never_asked_are_exported(collected, tmp_path):
    ties = '[{"text": 1, "picks": [0], "spans": null, "systems": ["coverage", "facts"]}]'
    tied = f"json_set(content, '$.identical', json('{ties}'))"
    change(collected, f"UPDATE steps SET content = {tied} WHERE kind = 'compare'")
    study, copy = hl.load(collected), exported(collected, tmp_path / "out")
    assert copy.ratings["identical_picks"].notna().all()
    pd.testing.assert_frame_equal(hl.wins(study), hl.wins(copy))


def test_awkward_tables_survive(tmp_path):
    source = tmp_path / "study"
    source.mkdir()
    tables = {
        "documents": {"document": ["007"], "text": ["=1+1 is two.\r\nNA is a gap. Roads closed."]},
        "highlights": {
            "annotator": ["p", "p", "q"],
            "document": "007",
            "quote": ["gap", None, None],
            "sentence": [None, "0", None],
            "label": ["x", "y", None],
        },
        "systems": {"system": ["a", "b"], "document": "007", "quote": ["Roads", None], "score": [0.1 + 0.2, None]},
        "rankings": {"annotator": "p", "document": "007", "system": list("abc"), "rank": ["best", None, "worst"]},
        "checks": {"annotator": ["p"], "check": "blue", "passed": "no"},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_json(source / f"{name}.jsonl", orient="records", lines=True)
    study, copy = hl.load(source), exported(source, tmp_path / "out")
    for name in ("highlights", "spans", "assignments", "systems", "system_runs", "rankings", "checks"):
        pd.testing.assert_frame_equal(getattr(study, name), getattr(copy, name))
    assert (tmp_path / "out/raw/documents.jsonl").exists()


def test_export_overwrites_nothing_and_leaves_nothing_half_written(collected, tmp_path, monkeypatch):
    before = everything(tmp_path)
    for target in (collected, collected / "raw/public", collected / "study.toml"):
        assert main(["export", str(collected), str(target)]) == 2

    def full_disk(*_):
        raise OSError("No space left")

    monkeypatch.setattr("hlstudy.export.folder.datasheet", full_disk)
    assert main(["export", str(collected), str(tmp_path / "out")]) == 2
    assert everything(tmp_path) == before
    assert list(tmp_path.iterdir()) == [collected]


@pytest.mark.parametrize("name", ["steen-ranks", "error-spans"])
def test_real_studies(shared, tmp_path, name):
    study, copy = hl.load(shared / "studies" / name), exported(shared / "studies" / name, tmp_path / "out")
    pd.testing.assert_frame_equal(study.judgements, copy.judgements)
    pd.testing.assert_frame_equal(study.spans.iloc[:, :6], copy.spans)
    assert study.unit == copy.unit


def test_an_export_keeps_what_documents_without_texts_are_part_of(tmp_path):
    ratings = "annotator,document,system,rating\n" + "".join(f"p,d{d},{s},{d % 3}\n" for d in range(4) for s in "ab")
    write(tmp_path / "study", {"raw/ratings.csv": ratings, "raw/documents.csv": "document,part_of\nd0,x\nd1,x\nd2,y\n"})
    assert main(["export", str(tmp_path / "study"), str(tmp_path / "copy")]) == 0
    assert hl.load(tmp_path / "copy").descriptions["part_of"].tolist() == ["x", "x", "y"]
