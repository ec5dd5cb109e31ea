import pandas as pd
import pytest

import hlstudy as hl

SUMMARIES = pd.DataFrame(
    [(system, d, f"The {system} cat sat <on> mat {d}.") for d in ("d1", "d2") for system in ("red", "blue")],
    columns=["system", "document", "text"],
)
COLUMNS = ["annotator", "document", "system", "start", "end", "quote", "label"]
ROWS = [
    ("ann", "d1", "red", 4, 7, None, "wrong"),
    ("ann", "d1", "red", None, None, None, "omission"),
    ("ann", "d1", "red", None, None, None, "omission"),
    ("ann", "d1", "blue", None, None, None, None),
    ("bob", "d1", "red", None, None, "red", "wrong"),
    ("bob", "d1", "blue", None, None, "cat", "wrong"),
    ("ann", "d2", "blue", None, None, "cat sat", "wrong"),
    ("bob", "d2", "blue", None, None, "cat sat", "wrong"),
]


def marks(rows=ROWS):
    return pd.DataFrame(rows, columns=COLUMNS)


def built(rows=ROWS, **settings):
    return hl.Study.from_frames(summaries=SUMMARIES, summary_highlights=marks(rows), **settings)


def test_places_are_in_each_systems_own_text():
    found = built().summary_highlights
    assert found["start"].fillna(-1).tolist() == [4, -1, -1, -1, 4, 9, 9, 9]
    assert found["text"].dropna().tolist() == ["red", "red", "cat", "cat sat", "cat sat"]
    assert not {"ann", "bob"} & set(found["annotator"])


def test_a_repeated_mark_and_a_blank_row_beside_marks_add_nothing():
    again = built([*ROWS, ROWS[0], ROWS[3], ("ann", "d1", "red", None, None, None, None)])
    pd.testing.assert_frame_equal(again.summary_highlights, built().summary_highlights)


def test_a_later_pass_replaces_only_that_text():
    later = marks([*ROWS, ("ann", "d1", "red", None, None, None, None)]).assign(**{"pass": [1] * 8 + [2]})
    found = hl.Study.from_frames(summaries=SUMMARIES, summary_highlights=later).summary_highlights
    assert (len(found), found["label"].eq("omission").sum()) == (6, 0)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("bob", "d2", "red", 4, 99, None, None), "not a span of what 'red' wrote for document 'd2'"),
        (("bob", "d2", "red", None, None, "blue", None), "the quote 'blue' is not in what 'red' wrote"),
        (("bob", "d2", "green", 0, 1, None, None), "system 'green' has no text for document 'd2'"),
    ],
)
def test_bad_rows_are_refused_with_file_and_row(row, message):
    with pytest.raises(hl.StudyError) as error:
        built([*ROWS, row])
    (problem,) = error.value.problems
    assert (problem.file, problem.row) == ("summary_highlights", 9)
    assert message in str(problem)


def test_exclusions():
    found = built(exclude={"annotators": ["bob"], "systems": ["red"]}).summary_highlights
    assert found["document"].tolist() == ["d1", "d2"]


def test_an_unnamed_file_is_pointed_to_the_table(tmp_path):
    marks().to_csv(tmp_path / "errors.csv", index=False)
    with pytest.raises(hl.StudyError, match=r"name the file summary_highlights\.csv"):
        hl.load(tmp_path)


def test_the_texts_as_documents():
    texts = built().marked_texts
    assert texts.documents[["of_document", "system", "part_of"]].to_numpy().tolist() == [
        ["d1", "red", "d1"],
        ["d1", "blue", "d1"],
        ["d2", "blue", "d2"],
    ]
    assert (len(texts.assignments), len(texts.spans)) == (6, 5)


def test_agreement_and_consensus_are_on_the_systems_texts():
    study = built()
    found = hl.consensus(study, method="all", unit="word").fillna({"text": "-"})
    assert found[["document", "system", "text"]].to_numpy().tolist() == [
        ["d1", "red", "red"],
        ["d1", "blue", "-"],
        ["d2", "blue", "cat sat"],
    ]
    # Of 21 words, both people marked 3 and one marked 1: 7 marks among 42 values.
    alpha = 1 - (2 / 42) / (2 * 7 * 35 / (42 * 41))
    assert hl.mean_agreement(study, unit="word")["pooled_alpha"].item() == pytest.approx(alpha)


def test_pages_show_each_systems_marks_as_text():
    shown = hl.pages(built())
    assert shown.documents == ["d1", "d2"]
    assert shown.html.count('title="2 of 2"') == 2
    assert shown.html.count("(no place) omission") == 2
    assert "<on>" not in shown.html


def test_one_reader_for_each_text_gives_no_agreement():
    with pytest.raises(hl.MissingData, match="read by two people"):
        hl.mean_agreement(built(ROWS[:4]))


def test_translations_are_not_taken_to_be_in_the_language_of_their_source():
    text = "Das ist z. B. ein Satz, und er ist nicht sehr lang. Wir haben ihn mit der Hand geschrieben."
    study = hl.Study.from_frames(
        summaries=SUMMARIES.assign(text=text), summary_highlights=marks(ROWS[:1]), language="en"
    )
    assert study.marked_texts.language == "de"
