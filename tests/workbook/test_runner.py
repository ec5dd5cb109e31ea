"""Copies, duplicates, edits and outputs of notebooks."""

import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import hlstudy as hl
from builders import frame, write
from hlstudy.study.memory import handed_over
from hlstudy.workbook.rendering import output_html, prose_html
from hlstudy.workbook.snapshot import Snapshot, save_snapshot
from running import run_here

ROOT = Path(__file__).parents[2]
OLD_COPY = (ROOT / "tests/data/06_rouge-0.1.0.json").read_text("utf-8")
RATINGS = frame(
    "annotator document system rating", *((f"w{n}", n % 3, s, (n * len(s)) % 5) for n in range(6) for s in ("a", "bb"))
)


def run(study, *arguments):
    done = run_here(study, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def notebook(*cells):
    parameters = new_code_cell("study_path = None\noutput_path = None", metadata={"tags": ["parameters"]})
    return nbformat.writes(new_notebook(cells=[parameters, *map(new_code_cell, cells)]))


def test_changed_parameters_reach_the_methods_and_the_report(tmp_path):
    summaries = frame("system document text", *((s, d, f"Cats ran {s}.") for s in "ab" for d in "de"))
    references = frame("document text", ("d", "A cat runs."), ("e", "Cats ran home."))
    write(tmp_path, {"raw/summaries.csv": summaries, "raw/references.csv": references})

    def methods(*arguments):
        run(tmp_path, "--only", "06", *arguments)
        return (tmp_path / "report/tables/methods.txt").read_text("utf-8")

    default, changed = methods(), methods("--set", "stem=true", "--set", "stopwords=false")
    assert default != changed
    edited = OLD_COPY.replace("stem = False", "stem = True").replace("stopwords = True", "stopwords = False")
    write(tmp_path, {"notebooks/06_rouge.ipynb": edited})
    assert set(methods().split(". ")) == set(changed.split(". "))
    page = re.sub("<[^>]*>", "", (tmp_path / "report/index.html").read_text("utf-8"))
    assert "Lin, C.-Y. (2004). ROUGE" in page and "Holm, S." not in page
    assert re.findall(r"@\w+{(\w+)", (tmp_path / "report/tables/methods.bib").read_text("utf-8")) == ["lin2004"]
    assert re.search(r"stem\W+true", page)
    assert re.search(r"stopwords\W+false", page)


def test_duplicates_untagged_notebooks_edits_and_files_in_the_root(tmp_path):
    votes = (ROOT / "notebooks/04_votes.ipynb").read_text("utf-8")
    table = "import hlstudy as hl, pandas as pd\nhl.Page({}).table(pd.Series([open('../n.txt').read()]), '{}')"
    files = {
        "raw/ratings.csv": RATINGS,
        "n.txt": "first",
        "notebooks/04_votes-Copy1.ipynb": votes,
        "notebooks/10_mine.ipynb": notebook(table.format("output_path", "scores_rating")),
        "notebooks/11_untagged.ipynb": notebook(table.format(repr(str(tmp_path / ".away")), "away")).replace(
            '"parameters"', '"other"'
        ),
    }
    report = write(tmp_path, files) / "report"
    run(tmp_path, "--only", "10")
    run(tmp_path, "--only", "04,11")
    cited = set(re.findall(r"(?:tables|figures)/[\w-]+\.\w+", (report / "index.html").read_text("utf-8")))
    assert {"tables/10_mine_scores_rating.csv"} <= cited
    assert any("04_votes-Copy1_" in name for name in cited)
    assert all((report / name).is_file() for name in cited)
    assert "system" in pd.read_csv(report / "tables/scores_rating.csv")

    write(tmp_path, {"n.txt": "second", "report/tables/methods.tex": "mine"})
    assert "kept as tables/methods.edited.tex" in run(tmp_path, "--only", "10")
    assert any("second" in path.read_text() for path in report.glob("tables/*scores_rating.csv"))
    assert (report / "tables/methods.edited.tex").read_text() == "mine"
    assert not list(report.glob("*/04_votes-Copy1*"))


def test_a_failed_write_is_named(tmp_path):
    blocks = notebook("open(output_path, 'w').close()")
    done = run_here(write(tmp_path, {"raw/ratings.csv": RATINGS, "notebooks/10_a.ipynb": blocks}), "--only", "10")
    assert done.returncode == 2 and "10_a" in done.stderr and "try again" in done.stderr
    assert not re.search("Traceback|memory", done.stderr)


def test_maths_and_images(tmp_path):
    write(tmp_path, {"study/notebooks/a b.png": "in", "out.png": "out"})
    cell = {"attachments": {"p.png": {"image/png": "QUJD"}}}

    def html(source):
        return prose_html(source, cell, tmp_path / "study/notebooks")

    assert "<msup>" in html("So $x^2$.")
    assert "<mfrac>" in html("$$\n\\frac{a}{b}\n$$")
    assert html("$5 to $9") == "<p>$5 to $9</p>\n"
    assert "<b>" not in html(r"$\text{<b>}$")
    assert re.findall('base64,(.*?)"', html("![](a%20b.png) ![](attachment:p.png) ![](../../out.png)")) == [
        "aW4=",
        "QUJD",
    ]
    for kind, content in (("image/svg+xml", "<svg/>"), ("image/jpeg", "QUJD")):
        assert f"data:{kind};base64," in output_html({"data": {kind: content}})
    assert "<msup>" in output_html({"data": {"text/latex": r"$\displaystyle x^2$"}})


@pytest.mark.parametrize("keys", [["system"], ["system", "document"]])
@pytest.mark.parametrize("columns", ["rating", ["rating"]])
def test_a_table_keeps_its_row_labels(tmp_path, keys, columns):
    hl.Page(tmp_path).table(RATINGS.groupby(keys)[columns].max(), "t")
    saved = pd.read_csv(tmp_path / "tables/t.csv")
    assert (list(saved), set(saved["system"])) == ([*keys, "rating"], {"a", "bb"})


def test_estimates_that_are_handed_over_are_the_same_and_follow_their_data(tmp_path, monkeypatch):
    study = hl.simulate(documents=12, annotators=5, raters=40)
    ratings = study.ratings[["annotator", "document", "system", "rating"]]
    ratings.loc[ratings["annotator"] == ratings["annotator"][0], "rating"] = 5  # so that someone is flagged
    sentences = study.sentences[["document", "sentence", "text"]]
    write(tmp_path, {"raw/sentences.csv": sentences, "raw/highlights.csv": study.highlights})
    only = "--only", "01,04,05,10"

    def tables(out):
        return {path.name: path.read_text("utf-8") for path in (tmp_path / out / "tables").glob("*.csv")}

    for given in (ratings, ratings.assign(rating=11 - ratings["rating"])):
        write(tmp_path, {"raw/ratings.csv": given})
        run(tmp_path, *only, "--out", tmp_path / "apart")
        with monkeypatch.context() as patched:
            patched.setattr("hlstudy.workbook.run._SMALL_STUDY_BYTES", 0)
            run(tmp_path, *only, "--out", tmp_path / "handed")
        assert "with_and_without.csv" in tables("apart")
        assert tables("handed") == tables("apart")


def test_a_result_is_worked_out_once_in_a_run_and_brings_what_it_was_read_from(tmp_path):
    calls = []

    @handed_over
    def highest(study, column):
        calls.append(column)
        return study.ratings[column].max()

    save_snapshot(hl.Study.from_frames(ratings=RATINGS), tmp_path / "study")
    first, second = (Snapshot(tmp_path / "study", hands_over=True) for _ in range(2))
    assert (highest(first.study(), "rating"), highest(second.study(), "rating"), len(calls)) == (4, 4, 1)
    assert "ratings" in second.reads
    assert highest(second.study(), "system") == "bb"
    assert highest(second.study().without(["anon-003", "anon-005"]), "rating") == 3
    assert (highest(Snapshot(tmp_path / "study").study(), "rating"), len(calls)) == (4, 4)
