"""Repeats, identities, places given twice, and ids that must not reach a report."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hlstudy as hl
from builders import CASES, command, frame, load, rows, study_of

DOCUMENTS = frame("document text", ("d", "Rain fell. It stopped. The sun rose."))


def refusal(**tables):
    with pytest.raises(hl.StudyError) as raised:
        study_of(**tables)
    return str(raised.value)


def twice(**columns):
    table = frame("annotator document system rating", ("p", "d", "a", 1), ("p", "d", "a", 5))
    return table.assign(**columns)


def test_a_column_that_tells_rows_apart_is_named():
    assert "differ in 'aspect'" in refusal(ratings=twice(aspect=["fluency", "truth"], modified=[1, 2]))
    kept = study_of(ratings=twice(aspect=["fluency", "truth"]), read={"repeats": "latest"})
    assert kept.ratings["rating"].tolist() == [5]
    marks = frame("annotator document sentence question", ("p", "d", 0, "who"), ("p", "d", 0, "why"))
    assert "differ in 'question'" in refusal(documents=DOCUMENTS, highlights=marks)


@pytest.mark.parametrize("column", ["AssignmentId", "comment", "submit_time", "id"])
def test_ids_times_and_comments_do_not(column):
    assert study_of(ratings=twice(**{column: ["x", "y"]})).ratings["rating"].tolist() == [5]


def test_many_repeats_need_an_order(tmp_path):
    table = pd.concat([twice(document=str(d)) for d in range(4)])
    assert "4 of its 8 answers would be dropped" in refusal(ratings=table)
    assert set(study_of(ratings=table.assign(**{"pass": [2, 1] * 4})).ratings["rating"]) == {1}
    assert set(study_of(ratings=table.assign(modified=[2, 1] * 4)).ratings["rating"]) == {1}
    assert len(study_of(ratings=table.assign(rating=3)).ratings) == 4
    with pytest.raises(hl.StudyError, match="criterion or comparison column is missing"):
        load(tmp_path, {"ratings-fluency.csv": table[::2], "ratings-truth.csv": table[1::2]})


def test_judged_documents_must_be_the_studys():
    ratings = frame("annotator document system rating", ("p", "x", "a", 1), ("p", "d", "a", 5))
    assert "none of its documents" in refusal(documents=DOCUMENTS, ratings=ratings[:1])
    assert study_of(documents=DOCUMENTS, ratings=ratings[:1], read={"unmatched_documents": "keep"}).has("ratings")
    assert "1 match none" in hl.findings.overview(study_of(documents=DOCUMENTS, ratings=ratings))


def test_a_flag_column_says_which_rows_are_marks():
    assert len(hl.load(CASES / "flag-column").highlights) == 2
    marks = frame("annotator document sentence key", ("p", "d", 0, "Yes"), ("p", "d", 1, "no"), ("q", "d", 0, "no"))
    assert 'marked = "key"' in refusal(documents=DOCUMENTS, highlights=marks)
    study = study_of(documents=DOCUMENTS, highlights=marks, read={"marked": "key"})
    assert (rows(study.highlights, "annotator sentence"), len(study.assignments)) == ([("p", "0")], 2)
    assert len(study_of(documents=DOCUMENTS, highlights=marks, read={"marked": False}).highlights) == 3
    assert len(study_of(documents=DOCUMENTS, highlights=marks.assign(key=[1, 1, 0])).highlights) == 3


def test_a_place_given_twice_must_agree():
    with pytest.raises(hl.StudyError, match="not where the row's quote is"):
        hl.load(CASES / "one-based")
    assert hl.load(CASES / "offsets-vs-quote").spans["text"].tolist() == ["Repairs start in May."]
    assert rows(hl.load(CASES / "quote-with-start").spans, "start end") == [(18, 26)]
    lost = frame("annotator document start end quote", ("p", "d", 0, 4, "Snow"))
    assert "nor anywhere" in refusal(documents=DOCUMENTS, highlights=lost)
    far = frame("annotator document sentence start end", ("p", "d", 0, 23, 30))
    assert "offsets point" in refusal(documents=DOCUMENTS, highlights=far)


def test_a_one_word_quote_is_a_whole_word_where_there_are_words():
    assert hl.load(CASES / "na-quote").highlights["annotator"].nunique() == 1
    documents = frame("document text", ("d", "橋は閉鎖された。DNA検査は終わった。"))
    quotes = frame("annotator document quote", ("p", "d", "閉鎖"), ("q", "d", "DNA"))
    assert len(study_of(documents=documents, highlights=quotes, language="ja").highlights) == 2


def test_float_ids_are_one_id():
    study = hl.load(CASES / "float-ids")
    assert study.identities["original"].tolist() == ["101", "102"]
    assert rows(study.ratings, "document system") == [("7", "A"), ("7", "B")]


def test_a_list_is_refused_with_a_mapping_that_works(tmp_path):
    with pytest.raises(hl.StudyError, match="is a list") as raised:
        hl.load(CASES / "json-lists")
    files = {"documents.jsonl": (CASES / "json-lists/raw/documents.jsonl").read_text()}
    study = load(tmp_path, files, raised.value.problems[0].remedy.partition("\n\n")[2])
    assert study.sentences["text"].tolist() == ["One is here.", "Two is here."]


def test_turkish_capitals():
    assert hl.rouge(hl.load(CASES / "rouge-turkish-case"), metrics="rouge1")["f1"][0] == 1


def test_no_id_is_anywhere_in_a_report(tmp_path):
    for case in ("leak-ids", "leak-file-names"):
        shutil.copytree(CASES / case, tmp_path, dirs_exist_ok=True)
    (tmp_path / "study.toml").write_text('[read]\nunmatched_documents = "keep"')
    done = command("run", tmp_path, "--only", "00", "01", "04", "07")
    assert done.returncode == 0, done.stderr
    for path in (path for path in (tmp_path / "report").rglob("*.*") if path.suffix not in (".png", ".pdf")):
        text = re.sub(r"[\w+/=]{200,}", "", path.read_text("utf-8")).lower()
        assert not re.search("alice|qwerty|worker_17|mary-smith|jane.doe|zzzzzz", text), path


def test_a_plain_id_is_replaced_only_where_it_is_the_annotator(tmp_path):
    def rated(who):
        return frame("annotator document system rating", (who, "120", "expert", 3), (who, "plann", "ann", 4))

    files = {"ratings-120.csv": rated("120"), "ratings_Ann.csv": rated("ann"), "ratings-planning.csv": rated("expert")}
    study = load(tmp_path, files, "anonymize = true")
    assert set(study.sources["file"]) == {"ratings-anon-001.csv", "ratings-planning.csv", "ratings_anon-003.csv"}
    assert set(rows(study.ratings, "document system")) == {("120", "expert"), ("plann", "ann")}


def test_an_id_in_a_document_is_masked_in_place():
    documents = frame("document text", ("by_w0rker_99", "Alice wrote to W0RKER_99 today. It rained."))
    marks = frame("annotator document quote", ("w0rker_99", "by_w0rker_99", "It rained"), ("Alice", "by_w0rker_99", ""))
    study = hl.Study.from_frames(documents=documents, highlights=marks, language="en")
    assert rows(study.documents, "document text") == [("by_anon-001", "Alice wrote to xxxxxx_xx today. It rained.")]
    assert hl.agreement(study)["document"].tolist() == ["by_anon-001"]


def test_free_text_that_one_person_gave_is_not_published():
    answers = [("p", "I teach at the school in Elm Road"), ("q", "student"), ("r", "student")]
    survey = frame("annotator answer", *answers).assign(phase="profile", item="job")
    assert rows(hl.participants(study_of(survey=survey)), "answer people") == [
        ("other (given by few)", 1),
        ("student", 2),
    ]


@given(st.integers(0, 10**6))
def test_every_row_of_marks_is_kept_or_listed(seed):
    rng = np.random.default_rng(seed)
    quotes = rng.choice(["Rain fell", "stopped", "snow", "sun"], 12)
    table = pd.DataFrame({"annotator": rng.choice(list("pqr"), 12), "document": "d", "quote": quotes})
    table["pass"], table["id"] = rng.integers(2, size=12), range(1, 13)
    study = study_of(documents=DOCUMENTS, highlights=table)
    assert sorted([*study.spans["id"], *study.dropped["row"]]) == list(range(1, 13))


def test_a_row_of_totals_is_not_a_document():
    study = study_of(sentences=frame("document sentence text", ("d", 0, "Hi."), ("Total", 1, None)))
    assert (study.documents["document"].tolist(), study.dropped["reason"].tolist()) == (["d"], ["a row of totals"])


def test_a_column_that_a_mapping_left_out_still_tells_rows_apart(tmp_path):
    toml = '[[read.tables]]\nfile = "x.csv"\ntable = "ratings"\ncolumns.rating = "r"'
    with pytest.raises(hl.StudyError, match="differ in 'aspect'"):
        load(tmp_path, {"x.csv": twice(aspect=["a", "b"]).rename(columns={"rating": "r"})}, toml)
