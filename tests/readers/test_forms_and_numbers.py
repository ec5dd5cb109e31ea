"""Ticks, blanks, commas and merged cells, as forms and spreadsheets save them."""

import io

import openpyxl
import pytest

import hlstudy as hl
from builders import CASES, load, rows

SENTENCES = "document,sentence,text\n" + "\n".join(f"{d},{n},Line {n} of {d}." for d in "ab" for n in range(3))
TICKED = """[[read.tables]]
file = "form.csv"
table = "highlights"
match = "hl_{document}"
columns = { annotator = "Name", sentence = "value" }
split.sentence = ","
"""


def ratings(separator, *cells, column="rating"):
    lines = [f'p|d{n}|x|"{cell}"' + ("" if column == "rating" else "|3") for n, cell in enumerate(cells)]
    header = f"annotator|document|system|{column}" + ("" if column == "rating" else "|rating")
    return "\n".join([header, *lines]).replace("|", separator)


def test_an_option_may_hold_the_separator(tmp_path):
    case = CASES / "checkbox-options-with-commas"
    study = hl.load(case)
    assert study.highlights["sentence"].str[-1].tolist() == ["0", "3", "1"]
    assert len(study.spans) == 3
    files = {path.name: path.read_text() for path in (case / "raw").iterdir()}
    files["r.csv"] = files["r.csv"].replace("for good", "for ever")
    with pytest.raises(hl.StudyError, match="unclear which ', ' part the options"):
        load(tmp_path, files, (case / "study.toml").read_text())


def test_a_blank_cell_is_a_reader_of_the_only_document():
    study = hl.load(CASES / "match-highlights-blank-cell")
    assert (len(study.highlights), len(study.assignments)) == (6, 4)


def test_a_blank_among_several_documents_takes_a_setting(tmp_path):
    files = {"sentences.csv": SENTENCES, "form.csv": 'Name,hl_a,hl_b\nkim,0,"1,2"\nlee,1,\nmax,,'}
    with pytest.raises(hl.StudyError, match='empty = "unmarked"'):
        load(tmp_path, files, TICKED)
    for empty, readings in (("unmarked", 6), ("unseen", 3)):
        study = load(tmp_path, files, f'[read]\nempty = "{empty}"\n{TICKED}')
        assert len(study.assignments) == readings
        assert rows(study.highlights, "document sentence").count(("a", "0")) == 1
        assert len(study.highlights) == 4


@pytest.mark.parametrize(
    ("case", "message"), [("two-ticks-become-decimal", "two ticked answers"), ("seconds-thousands", "thousands")]
)
def test_a_number_with_two_readings_is_refused(case, message):
    with pytest.raises(hl.StudyError, match=message):
        hl.load(CASES / case)


@pytest.mark.parametrize(("separator", "other", "value"), [(";", "3", 3), (",", "2,0", 2), ("\t", "3,25", 3.25)])
def test_a_file_can_show_that_its_comma_is_decimal(tmp_path, separator, other, value):
    assert load(tmp_path, {"ratings.csv": ratings(separator, "4,5", other)}).ratings["rating"].tolist() == [4.5, value]


def test_one_file_says_nothing_of_another(tmp_path):
    files = {
        "ratings-1.csv": ratings(";", "2,5", column="seconds"),
        "ratings-2.csv": ratings(",", "1,250", column="seconds").replace("\np", "\nq"),
    }
    with pytest.raises(hl.StudyError, match=r"ratings-2.csv, row 2: seconds is '1,250'"):
        load(tmp_path, files)
    files["ratings-2.csv"] = files["ratings-2.csv"].replace("1,250", "1.250")
    assert load(tmp_path, files).ratings["seconds"].tolist() == [2.5, 1.25]


def test_a_cell_merged_over_rows_is_in_each(tmp_path):
    table = hl.load(CASES / "xlsx-merged-cells").ratings
    assert table.groupby(["annotator", "document"]).size().tolist() == [2, 2, 2, 2]
    book = openpyxl.Workbook()
    for row in (["Title"], ["annotator", "document", "system", "rating"], [], ["p", "d", "x", 1], [None, None, "y", 2]):
        book.active.append(row)
    for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:C3", "D2:D3", "A4:A5", "B4:B5"):
        book.active.merge_cells(cells)
    book.save(saved := io.BytesIO())
    study = load(tmp_path, {"ratings.xlsx": saved.getvalue()})
    assert rows(study.ratings, "annotator document system rating") == [("p", "d", "x", 1), ("p", "d", "y", 2)]


def test_potato_supplies_the_annotator_to_a_mapping():
    table = hl.load(CASES / "potato-mapping-no-annotator").ratings
    assert sorted(table.groupby("annotator")["rating"].agg(list)) == [[2, 2], [4, 4]]
    assert set(table["seconds"]) == {29}
