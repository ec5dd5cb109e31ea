"""`part_of` and other attributes of documents, with and without texts."""

import pandas as pd
import pytest

import hlstudy as hl
from hlstudy.errors import MissingData, StudyError

RATINGS = "annotator,document,system,rating\n" + "".join(
    f"{who},q{d},{system},{1 + (d + len(system)) % 5}\n"
    for who in ("w1", "w2")
    for d in range(4)
    for system in ("a", "bb")
)
STORIES = "document,part_of,genre\nq0,07,news\nq1,07,news\nq2,7,tale\nq3,,tale\n"
TEXT = "The bridge is closed. Repairs start in May."


def load(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return hl.load(folder)


def units(study):
    return study.independent_units(pd.Index(["q0", "q1", "q2", "q3"])).tolist()


def with_stories(stories=(1, 1, 2, 3)):
    header, *rows = RATINGS.splitlines()
    return "\n".join([f"{header},Part_Of", *(f"{row},{stories[int(row[4])]}" for row in rows)])


@pytest.mark.parametrize("name", ["documents.csv", "documents-stories.csv"])
def test_a_study_without_texts_does_not_gain_any(tmp_path, name):
    study = load(tmp_path, {"ratings.csv": RATINGS, name: STORIES})
    assert units(study) == [0, 0, 1, 2]
    assert study.documents["genre"].tolist() == ["news", "news", "tale", "tale"]
    assert study.documents["part_of"].tolist()[:3] == ["07", "07", "7"]
    assert not study.has("documents") and not study.has("sentences") and study.documents["text"].isna().all()
    with pytest.raises(MissingData):
        hl.pages(study)
    again = hl.Study.from_frames(documents=study.documents, ratings=study.ratings)
    assert units(again) == units(study) and not again.has("documents")
    saved = load(tmp_path, {name: study.documents.to_csv(index=False)})
    assert units(saved) == units(study) and not saved.has("documents")


@pytest.mark.parametrize(
    "texts",
    [
        {"documents/q0.txt": TEXT, "documents/q2.txt": TEXT},
        {"documents/q0.md": TEXT, "documents/q2.md": TEXT},
        {"sentences.csv": f"document,sentence,text\nq0,0,{TEXT}\nq2,0,{TEXT}\n"},
    ],
)
def test_descriptions_beside_some_texts(tmp_path, texts):
    study = load(tmp_path, {"ratings.csv": RATINGS, "documents.csv": STORIES, **texts})
    assert units(study) == [0, 0, 1, 2]
    shown = study.documents[["document", "text", "part_of", "genre"]].to_numpy().tolist()
    assert shown == [["q0", TEXT, "07", "news"], ["q2", TEXT, "7", "tale"]]


def test_a_column_of_the_judgements_is_no_criterion(tmp_path):
    study = load(tmp_path, {"ratings.csv": with_stories().replace("rating", "fluency")})
    assert units(study) == [0, 0, 1, 2]
    assert set(study.ratings["criterion"]) == {"fluency"} and "part_of" not in study.ratings


def test_a_column_beside_texts_and_marks():
    documents = pd.DataFrame({"document": ["q0", "q1", "q2", "q3"], "text": TEXT, "part_of": [1, None, 2, None]})
    highlights = pd.DataFrame({"annotator": "w", "document": ["q1"], "quote": "bridge", "part_of": 1})
    study = hl.Study.from_frames(documents=documents, highlights=highlights)
    assert study.documents["part_of"].tolist()[:3] == ["1", "1", "2"]
    assert units(study) == [0, 0, 1, 2] and "part_of" not in study.spans


@pytest.mark.parametrize(
    "mappings",
    [
        '{ file = "all.csv", table = "ratings", columns.part_of = "story" }',
        '{ file = "all.csv", table = "ratings" }, { file = "all.csv", table = "documents", columns.part_of = "story" }',
    ],
)
def test_mappings(tmp_path, mappings):
    files = {"all.csv": with_stories().replace("Part_Of", "story"), "study.toml": f"[read]\ntables = [{mappings}]"}
    study = load(tmp_path, files)
    assert units(study) == [0, 0, 1, 2] and len(study.documents) == 4 and not study.has("documents")


def test_a_number_saved_as_a_float_is_the_same_story(tmp_path):
    study = load(tmp_path, {"ratings.csv": with_stories(), "stories.csv": "document,part_of\nq0,1.0\n"})
    assert units(study) == [0, 0, 1, 2]


@pytest.mark.parametrize(
    ("rows", "file", "row", "message"),
    [
        ("q0,1,a\nq0,2,a", "documents.csv", 3, "document 'q0' has part_of '2' here, but '1'"),
        ("q0,1,a\nq0,1,b", "documents.csv", 3, "document 'q0' has genre 'b' here, but 'a'"),
        ("q0,9,a", "ratings.csv", 2, "has part_of '1' here, but '9' earlier in documents.csv"),
        ("x,Tale,a\nq0,1,a\ny,tale,a", "documents.csv", 4, "differs only in letter case"),
        ("Q0,1,a\nq1,1,a", "ratings.csv", 2, "differs only in letter case"),
        ("x,1,a", "documents.csv", None, "none of its documents"),
    ],
)
def test_refusals(tmp_path, rows, file, row, message):
    with pytest.raises(StudyError, match=message) as caught:
        load(tmp_path, {"ratings.csv": with_stories(), "documents.csv": f"document,part_of,genre\n{rows}\n"})
    assert (caught.value.problems[0].file, caught.value.problems[0].row) == (file, row)
