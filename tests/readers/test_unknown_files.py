"""What is said about a file that is not understood, and about the columns that a mapping leaves."""

import re
import tomllib

import pandas as pd
import pytest

import hlstudy as hl
from builders import CASES, jsonl, load
from hlstudy.errors import Problem


def refusal(folder, files, toml=""):
    with pytest.raises(hl.StudyError) as raised:
        load(folder, files, toml)
    return raised.value


def example(error):
    return tomllib.loads(str(error).partition("Start from:")[2])["read"]["tables"][0]


def fits_a_screen(error):
    return sum(1 + len(line) // 100 for line in str(error).splitlines()) <= 52


def test_only_plain_names_are_filled_in():
    with pytest.raises(hl.StudyError) as raised:
        hl.load(CASES / "printed-mapping-wrong-guesses")
    assert example(raised.value)["columns"] == {"annotator": "FILL_IN", "document": "FILL_IN"}
    assert "source: a | b" in str(raised.value)


@pytest.mark.parametrize(("name", "text"), [("a.csv", "x;y\n1;2\n"), ("a.jsonl", '{"x": 1, "y": 2}')])
def test_the_pandas_line_reads_the_file(tmp_path, monkeypatch, name, text):
    call = re.search(r"frame = (pd\..*)", str(refusal(tmp_path, {name: text})))[1]
    monkeypatch.chdir(tmp_path)
    assert eval(call, {"pd": pd}).to_dict("records") == [{"x": 1, "y": 2}]


def test_unread_columns_are_listed(tmp_path):
    case = CASES / "printed-mapping-skips-answers"
    study = hl.load(case)
    listed = {reason.split("'")[1] for reason in study.dropped["reason"]}
    assert listed == {"ID", "Start time", "Email", "Name", "2", "5"}
    assert "Nothing was left out" not in hl.findings.overview(study)
    files = {"form.csv": (case / "raw/form.csv").read_text()}
    toml = str(refusal(tmp_path, files)).partition("Start from:")[2].replace("FILL_IN", "preferences", 1)
    toml = toml.replace("FILL_IN", "{document}")
    toml += '\nskip = ["ID", "Start time", "Completion time", "Email", "Name"]\n'
    toml += 'constants = { left = "A", right = "B" }\nvalues.winner = { "C equally good" = "tie" }'
    assert len(load(tmp_path, files, toml).preferences) == 18


def test_a_column_that_another_mapping_reads_is_not_listed(tmp_path):
    toml = '[[read.tables]]\nfile = "a.csv"\ntable = "ratings"\ncolumns.rating = "{0}"\nconstants.criterion = "{0}"\n'
    files = {"a.csv": "rater,doc,model,x,y,z\np,d,s,1,2,3"}
    study = load(tmp_path, files, toml.format("x") + toml.format("y"))
    assert study.dropped["reason"].tolist() == ["no mapping reads the column 'z'"]


def test_a_person_who_is_passed_over_is_not_named(tmp_path):
    toml = 'anonymize = true\n[[read.tables]]\nfile = "a.csv"\ntable = "ratings"\nmatch = "by {annotator}"\n'
    study = load(tmp_path, {"a.csv": "doc,model,by Kim,by Lee\nd,s,1,2"}, f'{toml}skip = ["by Lee"]')
    assert study.dropped["reason"].tolist() == ["no mapping reads the column at position 4"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "rater,doc,model,start,end\np,d,x,2,9\np,e,x,3,8"},
        {"a.csv": "who,item,model,char_start,char_end,score\np,d,x,2,9,1"},
        {"a.csv": "wer,text,von,bis\np,d,2,9"},
        {"a.jsonl": jsonl({"who": "p", "item": 1, "score": 3, "found": [{"start": 1, "end": 4}]})},
    ],
)
def test_spans_are_never_ratings(tmp_path, files):
    assert example(refusal(tmp_path, files))["table"] in ("highlights", "summary_highlights", "systems", "FILL_IN")


def test_a_message_fits_on_a_screen(tmp_path):
    wide = pd.DataFrame([["long\n" * 2000] * 300], columns=[f"{n} {'title ' * 200}" for n in range(300)])
    error = refusal(tmp_path / "a", {f"{n}.csv": wide.iloc[:, : 300 if n == 0 else 2] for n in range(30)})
    assert fits_a_screen(error)
    assert len(error.problems) == 30
    assert example(error)["file"] == "0.csv"
    assert fits_a_screen(refusal(tmp_path / "b", {"ratings.csv": f"rater,doc,model,rating\np,d,x,{'y' * 10**5}"}))
    assert fits_a_screen(hl.StudyError("line\n" * 1000))


def test_a_rare_problem_is_shown_among_common_ones():
    common = [Problem("a.csv", row, "no annotator", "Fill it in.") for row in range(500)]
    error = hl.StudyError([*common, Problem("b.csv", 1, "the file is empty", "Export it again.")])
    assert fits_a_screen(error)
    assert "501 problems" in str(error)
    assert "b.csv" in str(error)
