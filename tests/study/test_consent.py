"""One key for a person, and one rule for what is published."""

import io
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hlstudy as hl
from builders import frame, study_of, write
from hlstudy.cli import main
from hlstudy.errors import StudyError
from hlstudy.publishing import publishable
from hlstudy.study.building.people.person_key import person_key
from hlstudy.study.building.people.publishable import RARE, withheld
from hlstudy.workbook import snapshot
from running import run_here

CASES = Path(__file__).parents[1] / "cases"
GONE = "5f8a1c2b3d4e5f60718293a0"
REVOKED = ["revoked-id-other-case", "revoked-id-mail", "revoked-per-document"]


def case(name, tmp_path):
    return shutil.copytree(CASES / name, tmp_path / "study")


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode(errors="replace")


def ratings_by(*people, systems=("A", "B")):
    given = [(who, f"d{n}", system, 3) for n, who in enumerate(people) for system in systems]
    return frame("annotator document system rating", *given)


@pytest.mark.parametrize("name", REVOKED)
def test_whoever_revoked_consent_is_neither_analysed_nor_exported(name, tmp_path):
    folder = case(name, tmp_path)
    study = hl.load(folder)
    assert len(study.ratings) == 30
    assert (study.dropped["reason"] == "consent revoked").sum() == 6 + 1  # their ratings, and Prolific's row
    assert main(["export", str(folder), str(tmp_path / "out")]) == 0
    assert len(pd.read_csv(tmp_path / "out/raw/ratings.csv")) == 30


@pytest.mark.parametrize("name", REVOKED)
def test_an_exclusion_holds_for_every_spelling(name, tmp_path):
    folder = case(name, tmp_path)
    (folder / "raw/prolific_export.csv").unlink()
    with (folder / "study.toml").open("a") as settings:
        settings.write(f'\n[exclude]\nannotators = ["{GONE}"]\n')
    assert len(hl.load(folder).ratings) == 30


def test_an_id_that_holds_a_withdrawn_one_is_refused_and_the_remedy_works(tmp_path):
    folder = case("revoked-per-document", tmp_path)
    ratings = folder / "raw/ratings.csv"
    ratings.write_text(ratings.read_text().replace(GONE, f"PID {GONE}"))
    for settings in ('annotator_ids = "per_document"\n', ""):
        write(folder, {"study.toml": settings})
        with pytest.raises(StudyError, match="holds the Prolific id of someone who is left out"):
            hl.load(folder)
        write(folder, {"study.toml": f'{settings}[exclude]\nannotators = ["PID {GONE}"]'})
        assert len(hl.load(folder).ratings) == 30


@given(st.text("abcdef0123456789", min_size=2, max_size=24), st.sampled_from(["", ".", " ", "\u200b", "\u00a0"]))
def test_a_key_is_the_same_however_the_id_was_pasted(who, ending):
    assert person_key(who.upper() + ending) == person_key(f"{who}@Email.Prolific.com") == who


def test_spellings_are_one_person_and_the_sources_say_so():
    study = study_of(ratings=ratings_by("Ann", "ann.", "7.0", "7", "a", "A", "007"))
    assert study.identities["original"].tolist() == ["Ann", "7", "a", "A", "007"]
    assert "count as the same person" in study.sources["note"].item()
    with pytest.raises(StudyError, match="only in a final"):
        study_of(ratings=ratings_by("1", "1.0", "1.1"))


@pytest.mark.parametrize(("name", "excluded"), [("numeric-ids", {"1.0"}), ("numeric-ids-merged", set())])
def test_status_and_the_tables_agree_on_who_is_who(name, excluded, tmp_path, capsys):
    folder = case(name, tmp_path)
    with closing(sqlite3.connect(folder / "raw/responses.sqlite")) as store:
        stored = {who for (who,) in store.execute("SELECT annotator FROM steps")}
    assert main(["status", str(folder), "--csv"]) == 0
    status = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"participant": "str"})
    assert set(status["participant"]) == stored
    study = hl.load(folder)
    read = study.assignments.merge(study.identities)["original"].value_counts()
    assert read.to_dict() == dict.fromkeys(stored - excluded, 2)


def test_words_given_twice_by_one_person_are_still_one_persons(tmp_path):
    folder = case("survey-one-person-twice", tmp_path)
    study = hl.load(folder)
    assert "Quill" not in hl.survey_answers(study).to_csv()
    assert "Quill" not in publishable(study, free_text=False).survey.to_csv()
    assert main(["export", str(folder), str(tmp_path / "out")]) == 0
    assert "Quill" not in everything_in(tmp_path / "out")


def test_a_telephone_number_does_not_pass_for_an_option():
    answers = pd.Series(["yes", "no"] * 15 + ["maybe", "07700 900123"])
    assert withheld(answers, pd.Series(range(32))).tolist()[-2:] == ["maybe", RARE]


def test_withholding_changes_no_aggregate():
    people = [f"p{n}" for n in range(6)]
    answers = [(who, "profile", "job", "nurse" if n < 3 else f"job of {who}") for n, who in enumerate(people)]
    for phase, step in (("before", 1000), ("after", 1700)):
        answers += [(who, phase, "fair pay", 30_000 + step * (n + 1)) for n, who in enumerate(people)]
    reasons = [(who, "d", f"The main point, says {who}" if who < "p4" else "No idea") for who in people]
    study = study_of(
        survey=frame("annotator phase item answer", *answers), intentions=frame("annotator document text", *reasons)
    )
    shown = publishable(study, free_text=False)
    for measure in (hl.intentions, hl.survey_shift, hl.survey_answers, hl.participants):
        pd.testing.assert_frame_equal(measure(shown), measure(study))
    assert set(hl.coded_intentions(shown)["coded_by"]) == {"keywords"}
    assert shown.intentions["text"].isna().all() and "job of" not in shown.survey.to_csv()


def test_typed_text_reaches_the_report_only_when_asked_for(tmp_path, monkeypatch):
    folder = case("report-free-text", tmp_path)
    write(folder, {"raw/more/intentions.csv": "annotator,document,text\nmallory31,d1,Zebras\ndave2024,d1,Yaks\n"})
    write(folder, {"study.toml": '[exclude]\nannotators = ["mallory31"]'})
    on_disk, save = [], snapshot.save_snapshot

    def watched(study, where):
        digests = save(study, where)
        on_disk.append(everything_in(where))
        return digests

    monkeypatch.setattr(snapshot, "save_snapshot", watched)
    assert run_here(folder, "--only", "07", "--free-text").returncode == 0
    assert "Yaks" in everything_in(folder / "report")
    assert run_here(folder, "--only", "07").returncode == 0
    for typed in ("900123", "Yaks", "Zebras"):
        assert typed not in everything_in(folder / "report") + on_disk[1]
    assert not any(who in "".join(on_disk) for who in ("carol77", "mallory31", "dave2024"))
    assert "(withheld),1" in (folder / "report/tables/uncoded_intentions.csv").read_text()
    counts = pd.read_csv(folder / "report/tables/intentions.csv").set_index("category")["answers"]
    assert counts.to_dict() == {"main point": 1, "facts and details": 1, "uncoded": 1}

    write(folder, {"report/tables/intentions.csv": "mine"})
    run_here(folder, "--only", "07")
    assert "tables/intentions.edited.csv" in run_here(folder, "--only", "07").stdout.partition("now excluded")[2]


def test_no_platforms_id_is_exported(tmp_path):
    folder = case("export-session-id", tmp_path)
    ratings = pd.read_csv(folder / "raw/ratings.csv")
    said = ratings["annotator"].str[-1].map("I am nurse {} at Ostmere".format)
    ratings.assign(session=ratings["comparison"], said=said).to_csv(folder / "raw/ratings.csv", index=False)
    assert main(["export", str(folder), str(tmp_path / "out"), "--extra-columns"]) == 0
    assert not any(part in everything_in(tmp_path / "out") for part in ("65aa1c2b", "5f8a1c2b", "Ostmere"))


def test_systems_keep_their_names(tmp_path):
    folder = case("rater-named-like-system", tmp_path)
    assert set(hl.load(folder).ratings["system"]) == {"BART", "claude-3-opus", "pegasus"}


def test_a_system_that_may_be_an_annotators_own_work_is_refused():
    with pytest.raises(StudyError, match="has the id of the annotator 'Ingrid'"):
        study_of(ratings=ratings_by("Ingrid", "Bart", systems=("Ingrid", "lead")), anonymize=True)
