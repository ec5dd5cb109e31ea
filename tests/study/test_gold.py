"""The gold table loads as any table of marks, and is nobody's."""

import pandas as pd
import pytest

import hlstudy as hl
from hlstudy.export.folder import export
from hlstudy.export.tables import Extras
from hlstudy.paths import StudyPaths

TEXT = "Cats purr softly. Dogs bark loudly. Fish swim."
PEOPLE = "annotator,document,start,end\nkim,a,0,4\nlee,a,0,9\nkim,b,0,4\nlee,c,0,4\n"


def load(folder, gold, settings="", name="gold.csv", people=PEOPLE):
    (folder / "raw").mkdir()
    pd.DataFrame({"document": list("abc"), "text": TEXT}).to_csv(folder / "raw/documents.csv", index=False)
    (folder / "raw/highlights.csv").write_text(people)
    (folder / "raw" / name).write_text(gold)
    (folder / "study.toml").write_text(f'language = "en"\n{settings}')
    return hl.load(folder)


@pytest.mark.parametrize(
    "gold",
    [
        "document,start,end\na,18,35\nb,,\n",
        "doc_id,start,end\na,18,35\nb,,\n",
        "document,quote\na,Dogs bark loudly.\nb,\n",
        "document,sentence\na,1\nb,\n",
        "Document;Start;End;text;support;method\na;18;35;Dogs bark loudly.;1.0;weighted\nb;;;;;weighted\n",
    ],
)
def test_every_kind_of_place(tmp_path, gold):
    study = load(tmp_path, gold)
    assert study.gold["text"].fillna("").tolist() == ["Dogs bark loudly.", ""]
    assert study.gold_marks().documents.tolist() == [True, True, False]
    assert study.gold_marks(unit="word").units.nonzero()[0].tolist() == [3, 4, 5]
    assert study.gold_marks(unit="sentence").units.nonzero()[0].tolist() == [1]
    assert study.annotator_count == 2


def test_gold_that_marks_nothing(tmp_path):
    gold = load(tmp_path, "document,start,end\nb,,\n").gold_marks()
    assert gold.documents.tolist() == [False, True, False]
    assert not gold.units.any()


@pytest.mark.parametrize("who", ["annotator", "worker_id", "Rater"])
def test_a_file_of_peoples_marks_is_highlights_whatever_its_name(tmp_path, who):
    study = load(tmp_path, f"{who},document,start,end\nmax,a,0,4\n")
    assert (study.has("gold"), study.annotator_count) == (False, 3)


def test_marks_without_an_annotator_are_not_taken_for_gold(tmp_path):
    with pytest.raises(hl.StudyError, match=r"marks\.csv"):
        load(tmp_path, "document,start,end\na,0,4\n", name="marks.csv")


def test_a_place_outside_the_text_is_refused(tmp_path):
    with pytest.raises(hl.StudyError, match=r"gold.csv.*3.*not a span"):
        load(tmp_path, "document,start,end\na,0,4\nb,0,400\n")


def test_settings_apply(tmp_path):
    settings = '[read]\noffsets_from = 1\nbad_rows = "list"\n[exclude]\ndocuments = ["c"]\n'
    study = load(tmp_path, "document,start,end\na,1,5\nb,1,400\nc,1,5\n", settings)
    assert study.gold[["document", "text"]].to_numpy().tolist() == [["a", "Cats"]]
    assert (study.dropped["table"] == "gold").sum() == 2


def test_export_keeps_it(tmp_path):
    (tmp_path / "study").mkdir()
    study = load(tmp_path / "study", "document,sentence,start,end,label\na,1,,,animal\na,,0,4,\nb,,,,\n")
    export(StudyPaths(tmp_path / "study"), tmp_path / "copy", Extras())
    pd.testing.assert_frame_equal(hl.load(tmp_path / "copy").gold, study.gold)


def test_offsets_that_their_text_confirms_count_from_zero(tmp_path):
    study = load(
        tmp_path,
        "document,start,end,text\na,0,4,Cats\nb,6,10,purr\n",
        "[read]\noffsets_from = 1",
        people="annotator,document,start,end\nkim,a,1,5\n",
    )
    assert study.gold["text"].tolist() == ["Cats", "purr"]


def test_offsets_into_joined_sentences_need_their_text():
    sentences = pd.DataFrame({"document": "a", "sentence": [0, 1], "text": ["One.", "Two."]})
    gold = hl.Study.from_frames(sentences=sentences).sentences.tail(1).drop(columns="sentence")
    assert hl.Study.from_frames(sentences=sentences, gold=gold).gold_marks().units.tolist() == [False, True]
    with pytest.raises(hl.StudyError, match="offsets need the whole text"):
        hl.Study.from_frames(sentences=sentences, gold=gold.assign(text="Other"))
