import pandas as pd
import pytest

import hlstudy as hl
from hlstudy.readers.opening.delimited import Delimited
from hlstudy.study.coded import coded, plain, respelt
from hlstudy.workbook.table_file import open_table, save_table

VOTES = pd.DataFrame(
    {"annotator": ["worker71", "worker72"], "document": "d", "system": "x", "sentence": ["1", "0"], "vote": [1, -1]}
)


def test_users_get_votes_as_text():
    study = hl.Study.from_frames(votes=VOTES)
    assert study.votes["sentence"].tolist() == ["1", "0"]
    for table in (study.votes, study.judgements, study.rows_of("votes", "d"), hl.view_scores(study)):
        assert table.select_dtypes("category").empty


@pytest.mark.parametrize("anonymize", [True, False])
def test_no_category_keeps_the_id_of_someone_left_out(anonymize):
    study = hl.Study.from_frames(votes=VOTES, anonymize=anonymize, exclude={"annotators": ["worker72"]})
    assert study.stored("votes")["annotator"].cat.categories.tolist() == ["anon-001" if anonymize else "worker71"]


def test_a_categorical_column_of_ones_own_loses_peoples_ids():
    study = hl.Study.from_frames(votes=VOTES.assign(batch=pd.Categorical(["of worker71", "of worker72"])))
    assert study.votes["batch"].tolist() == ["of anon-001", "of anon-002"]


def test_spellings_may_merge_or_go_blank():
    cells = pd.Series(["b", "B", None, "c", "a"], [4, 3, 2, 1, 0], dtype="str")
    expected = pd.Series(["b", "b", None, None, "a"], cells.index, dtype="str")
    for given in (cells, coded(cells)):
        changed = respelt(given, lambda values: values.str.lower().mask(values == "c"))
        pd.testing.assert_series_equal(plain(changed), expected)


@pytest.mark.parametrize("many", [1, 100])
def test_a_saved_table_opens_as_it_was_and_its_digest_follows_its_values(tmp_path, monkeypatch, many):
    monkeypatch.setattr("hlstudy.workbook.table_file._MANY_ROWS", many)
    table = VOTES.assign(note=["é", None], options=[("a",), ()], side=pd.Categorical(["left", None]))
    digest = save_table(table, tmp_path / "a")
    pd.testing.assert_frame_equal(open_table(tmp_path / "a"), table)
    assert save_table(pd.concat([table[:1], table[1:]]), tmp_path / "b") == digest
    for column in ("annotator", "vote", "note", "options", "side"):
        assert save_table(table.assign(**{column: table[column].array[::-1]}), tmp_path / column) != digest


def loaded_or_refused(folder):
    try:
        return dict(hl.load(folder).tables)
    except hl.StudyError as error:
        return str(error)


@pytest.mark.parametrize(
    ("rows", "is_refused"),
    [
        ("", False),
        (",,,,,,\n\n", False),
        (" worker71 ,d,y,0,UP,L,3\nWORKER72,d,y,1.0,,right,\n", False),
        ("worker71,d,x,1,-1,left,4\n", False),
        ('"worker, 73",d,x,1,1,,"2,5"\n', False),
        ("worker73,d,x,1,1\n", False),
        ("annotator,d,x,1,1,left,3\n", False),
        ("worker73,d,x,1,yes,left,3\n", True),
        ("worker73,d,x,7,1,left,soon\n", True),
        (",d,x,1,1,left,3\n", True),
    ],
)
@pytest.mark.parametrize("settings", ["", '[read]\nmissing = ["-1"]', "[read]\nannotator_per_file = true"])
def test_a_large_file_of_votes_is_read_as_a_small_one_is(tmp_path, monkeypatch, rows, is_refused, settings):
    (tmp_path / "raw").mkdir()
    (tmp_path / "study.toml").write_text(f'language = "en"\n{settings}')
    (tmp_path / "raw/sentences.csv").write_text("document,sentence,text\nd,0,Rain fell.\nd,1,We left.\n")
    header = "Annotator,document,system,sentence,vote,side,seconds\n"
    (tmp_path / "raw/votes.csv").write_text(f"{header}worker71,d,x,1,1,left,3\nworker72,d,x,0,-1,left,3\n{rows}")
    (tmp_path / "raw/votes-2.csv").write_text(f"{header}worker74,d,x,0,down,right,8\n")
    small = loaded_or_refused(tmp_path)
    monkeypatch.setattr(Delimited, "is_large", True)
    large = loaded_or_refused(tmp_path)
    assert isinstance(small, str) == is_refused
    if is_refused:
        assert large == small
    else:
        assert large.keys() == small.keys()
        for name, table in small.items():
            pd.testing.assert_frame_equal(large[name], table)
