import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hlstudy as hl
from builders import frame, load, rows, study_of, write
from hlstudy.study.building.texts.texts import _joined, _locate

TEXT = "Rain fell. It stopped. The sun rose."
DOCUMENTS = frame("document text", ("d", TEXT))
RATINGS = "annotator,document,system,rating\nNA,007,Café,7.5\nb,007,lead,3\n"


def test_every_kind_of_place_gives_the_same_marks():
    places = [{"sentence": [0, 2]}, {"start": [27, 2], "end": [30, 10]}, {"quote": ["RAIN, fell", "the sun"]}]
    for place in places:
        study = study_of(documents=DOCUMENTS, highlights=pd.DataFrame({"annotator": "a", "document": "d", **place}))
        assert rows(study.highlights, "annotator document sentence") == [("a", "d", "0"), ("a", "d", "2")]
    assert list(study.spans["text"]) == ["Rain fell", "The sun"]


def test_sentence_numbers_saved_as_floats(tmp_path):
    study = load(
        tmp_path, {"documents.csv": DOCUMENTS, "highlights.csv": "annotator,document,sentence\na,d,2.0\nb,d,\n"}
    )
    assert rows(study.highlights, "annotator sentence") == [("a", "2")]


def test_a_span_needs_a_letter_and_min_coverage_asks_for_more():
    spans = frame("annotator document start end", ("a", "d", 9, 13), ("a", "d", 23, 30))
    assert list(study_of(documents=DOCUMENTS, highlights=spans).highlights["sentence"]) == ["1", "2"]
    assert list(study_of(documents=DOCUMENTS, highlights=spans, min_coverage=0.5).highlights["sentence"]) == ["2"]


def test_marking_nothing_differs_from_a_lost_quote():
    quotes = frame("annotator document quote", ("a", "d", None), ("b", "d", "snow"), ("c", "d", "sun"))
    study = study_of(documents=DOCUMENTS, highlights=quotes)
    assert list(study.assignments["annotator"]) == ["a", "c"]
    assert rows(study.dropped, "annotator row reason") == [("b", 2, "quote not found in the document")]


def test_a_repeated_sentence_is_two_positions():
    quotes = frame("annotator document quote", ("a", "d", "Go on."), ("a", "d", "Go on."))
    study = study_of(documents=frame("document text", ("d", "Go on. Stop now. Go on.")), highlights=quotes)
    assert list(study.highlights["sentence"]) == ["0", "2"]


@pytest.mark.parametrize(
    ("times", "kept"),
    [
        (("2024-05-02", "2024-05-01"), "0"),
        (("", ""), "1"),
        (("Sun Nov 03 01:10:00 PST 2024", "Sun Nov 03 01:50:00 PDT 2024"), "0"),
        (("1700000500", "1700000000"), "0"),
        (("01/06/2024", "25/05/2024"), "0"),
    ],
)
def test_the_latest_pass_counts(times, kept):
    passes = frame("annotator document sentence pass modified", *(("a", "d", i, i, t) for i, t in enumerate(times)))
    study = study_of(documents=DOCUMENTS, highlights=passes)
    assert list(study.highlights["sentence"]) == [kept]
    assert study.dropped["reason"].str.startswith("repeated").tolist() == [True]


def test_an_ambiguous_date_that_matters_is_refused():
    passes = frame(
        "annotator document sentence pass modified", ("a", "d", 0, 1, "01/02/2024"), ("a", "d", 1, 2, "02/01/2024")
    )
    with pytest.raises(hl.StudyError, match="day or month first"):
        study_of(documents=DOCUMENTS, highlights=passes)


def test_one_error_lists_every_problem_with_file_and_row(tmp_path):
    files = {
        "documents.csv": DOCUMENTS,
        "highlights.csv": "annotator,document,sentence\na,d,9\n\n,d,0\nb,nowhere,0\n",
        "ratings.csv": "annotator,document,system,rating\na,d,x,good\n",
        "votes.csv": "annotator,document,system,sentence,votes\na,d,x,0,1\n",
        "preferences.csv": "annotator,document,left,right,winner\na,d,x,y,z\n",
    }
    with pytest.raises(hl.StudyError) as raised:
        load(tmp_path, files)
    problems = raised.value.problems
    assert {(p.file, p.row) for p in problems} == {
        *(("highlights.csv", row) for row in (2, 4, 5)),
        *(("ratings.csv", 2), ("votes.csv", None), ("preferences.csv", 2)),
    }
    assert all(problem.remedy for problem in problems)
    assert "Did you mean 'votes'" in str(raised.value)


@pytest.mark.parametrize(
    "content",
    [
        RATINGS.replace(",", ";").replace("7.5", "7,5"),
        RATINGS.replace(",", "\t").encode("utf-16"),
        RATINGS.encode("utf-8-sig"),
        RATINGS.encode("cp1252"),
        RATINGS.replace("\n", "\r"),
        RATINGS.replace("7.5", "７.５"),
        RATINGS.replace(",", ", "),
        RATINGS.replace("é", "e\u0301"),
        RATINGS.replace("annotator,document", "Annotator ,DOCUMENT"),
        RATINGS.replace("\n", ",\n") + ",,,,\n\n",
        "Ratings, second batch\n\n" + RATINGS,
        "sep=;\n" + RATINGS.replace(",", ";"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    study = load(tmp_path, {"Ratings.CSV": content})
    assert rows(study.ratings, "annotator document system rating") == [
        ("NA", "007", "Café", 7.5),
        ("b", "007", "lead", 3),
    ]


def test_a_workbook_with_notes_and_a_title(tmp_path):
    (tmp_path / "raw").mkdir()
    with pd.ExcelWriter(tmp_path / "raw/ratings.xlsx") as book:
        frame("About", ("Second batch",)).to_excel(book, sheet_name="Notes", index=False)
        pd.read_csv(io.StringIO(RATINGS), keep_default_na=False).to_excel(
            book, sheet_name="Data", startrow=2, index=False
        )
    study = load(tmp_path, {})
    assert (study.ratings["rating"].tolist(), rows(study.dropped, "file")) == ([7.5, 3], [("ratings.xlsx/Notes",)])


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl"])
def test_other_formats(tmp_path, suffix):
    table, buffer = (
        frame("annotator document sentence note", ("007", "d", 2, "x"), ("NA", "d", None, "y")),
        io.BytesIO(),
    )
    if suffix == "jsonl":
        table.to_json(buffer, orient="records", lines=True)
    else:
        getattr(table, "to_excel" if suffix == "xlsx" else "to_parquet")(buffer, index=False)
    study = load(tmp_path, {"documents/d.txt": TEXT, f"highlights.{suffix}": buffer.getvalue()})
    assert list(study.assignments["annotator"]) == ["007", "NA"]
    assert rows(study.highlights, "annotator sentence note") == [("007", "2", "x")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RATINGS.replace("7.5", '"1,234"'), "row 2: rating is '1,234'"),
        (RATINGS.replace("7.5", "7,5"), "row 2: more cells"),
        (RATINGS + "c,007,Lead,4\n", "only in letter case"),
        (RATINGS + 'c,007,"lead,4\n', "close every quote"),
        ("", "empty"),
    ],
)
def test_ambiguous_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(hl.StudyError, match=message):
        load(tmp_path, {"ratings.csv": content})


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("bugdet = 0.3", "Did you mean 'budget'"),
        ("[exclude]\nanotators = []", "Did you mean 'annotators'"),
        ("[survey]\nseed = 1", "above the first"),
        ("budget = 20", "budget: input should be less than or equal to 1"),
        ("[exclude]\nannotators = ['bb']", "has no 'bb'"),
        ("title = ", "not valid TOML"),
    ],
)
def test_settings_are_checked(tmp_path, toml, message):
    with pytest.raises(hl.StudyError, match=message):
        load(tmp_path, {"ratings.csv": RATINGS}, toml)


def test_exclusions_use_original_ids_and_keep_pseudonyms(tmp_path):
    study = load(tmp_path, {"ratings.csv": RATINGS}, "anonymize = true\n[exclude]\nannotators = ['NA']")
    assert list(study.ratings["annotator"]) == ["anon-002"]
    assert rows(study.dropped, "annotator row reason") == [("anon-001", 2, "excluded in study.toml")]
    assert rows(study.identities, "annotator original") == [("anon-001", "NA"), ("anon-002", "b")]


def test_ids_leave_free_text_and_comparison_ids():
    said = "I am worker_77, me@example.org, at 192.0.2.1 or 2001:db8::1. Version 1.2 at 10:30:15 is fine."
    study = hl.Study.from_frames(
        intentions=frame("annotator document text", ("worker_77", "d", said)),
        ratings=frame("annotator document system rating comparison", ("worker_77", "d", "x", 1, "worker_77-1")),
    )
    assert (
        study.intentions["text"][0]
        == "I am anon-001, [removed], at [removed] or [removed]. Version 1.2 at 10:30:15 is fine."
    )
    assert "worker" not in study.ratings["comparison"][0]


def test_a_study_cannot_be_changed_through_its_tables():
    study = study_of(documents=DOCUMENTS)
    table = study.sentences
    table.loc[0, "text"] = "changed"
    assert study.sentences["text"][0] == "Rain fell."
    with pytest.raises(AttributeError):
        study.settings = None
    with pytest.raises(hl.StudyError, match="Did you mean 'highlights'"):
        hl.Study.from_frames(highlight=DOCUMENTS)


def test_a_folder_of_exports_or_one_file_is_a_study(tmp_path):
    write(tmp_path, {"batch 2.csv": RATINGS, "notes.md": "hello", "report/ratings.csv": "junk"})
    assert len(hl.load(tmp_path).ratings) == len(hl.load(tmp_path / "batch 2.csv").ratings) == 2
    assert rows(hl.load(tmp_path).dropped, "file") == [("notes.md",)]


@given(st.lists(st.lists(st.text(" \n\u00a0aé😀.", max_size=5), min_size=1, max_size=4), min_size=1, max_size=3))
def test_sentences_without_a_text_lie_where_a_search_of_their_joined_text_finds_them(documents):
    sentences = pd.Series([sentence for document in documents for sentence in document], dtype="str")
    texts, offsets = _joined(sentences, np.array(list(map(len, documents))))
    assert texts.to_pylist() == [" ".join(document) for document in documents]
    searched = [_locate(document, [0] * len(document), " ".join(document)) for document in documents]
    assert list(map(tuple, offsets.tolist())) == [place for places in searched for place in places]


def test_someone_whose_first_row_is_left_out_still_read_the_document():
    highlights = pd.DataFrame(
        [("p", "d", 0, 4, "Snow"), ("q", "d", 0, 10, "Rain fell."), ("p", "d", 11, 19, "We left.")],
        columns=["annotator", "document", "start", "end", "quote"],
    )
    study = hl.Study.from_frames(
        documents={"document": ["d"], "text": ["Rain fell. We left."]},
        highlights=highlights,
        language="en",
        anonymize=False,
        read={"bad_rows": "list"},
    )
    assert study.assignments["annotator"].tolist() == ["p", "q"]
    assert study.highlights["annotator"].tolist() == ["p", "q"]
