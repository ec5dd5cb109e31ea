import io

import pandas as pd
import pytest

import hlstudy as hl
from builders import frame, marks_study, study_of
from hlstudy.views.tables import to_csv, to_html


def test_csv_cells_stay_text_in_a_spreadsheet():
    cells = ["=1+1", "+cmd", "@x", "-2+3", " =1", "\tx", "-3927", "+1.5e3", "a=b", None]
    saved = pd.read_csv(io.BytesIO(to_csv(pd.DataFrame({"id": cells, "n": -1.5}))), dtype=str, keep_default_na=False)
    assert saved["id"].tolist() == [*(f"'{cell}" for cell in cells[:6]), *cells[6:9], ""]
    assert set(saved["n"]) == {"-1.5"}
    assert to_csv(pd.DataFrame({"=1+1": [2]})).startswith(b"'=1+1")


def test_html_is_escaped(odd):
    html = to_html(hl.scores(odd), rows=10)
    assert "<script>" not in html
    assert "&lt;script&gt;" in html


def test_findings_say_not_separated(odd):
    assert "No system is clearly best" in hl.findings.compare(hl.scores(odd), hl.compare(odd))


def test_the_methods_paragraph_has_the_real_counts(simulated):
    text = hl.methods_paragraph(simulated)
    assert all(
        part in text
        for part in ("simulated", "6 documents (90 sentences), 8 per document", "40 raters gave 400 ratings")
    )


def test_the_browser_follows_its_controls(simulated):
    panel = hl.browse(simulated)
    (document, *_), (view,), (annotator, left, _, budget) = (row.children for row in panel.children[:3])
    document.value, view.value = "doc-2", "annotator"
    assert annotator.value in set(simulated.assignments.query("document == 'doc-2'")["annotator"])
    assert panel.view.value.count("<mark") == 3
    view.value = "systems"
    assert "▲" in panel.view.value
    left.value, budget.value = "lexrank (built-in)", 60
    assert panel.view.value.count("<mark") == 9 + 3
    assert panel._repr_mimebundle_()["text/html"] == panel.view.value


def test_previews_escape_text_and_read_right_to_left():
    html = hl.browse(
        study_of(documents=frame("document text", ("<i>", "هطل المطر طوال اليوم <b>. ثم توقف.")))
    ).view.value
    assert 'dir="rtl"' in html
    assert "<b>" not in html
    assert "<i>" not in html


def test_the_planner_follows_its_sliders():
    panel = hl.planner()
    gap, _, raters, *_ = panel.children[0].children
    raters.value = 300
    assert f"{hl.plan(gap=gap.value, documents=20, raters=300)['power_all_pairs'][0]:.0%} power" in panel.view.value


def test_the_planner_takes_a_gap_and_assumes_nothing_beside_data(odd):
    text = hl.planner(odd, gap=0.75).view.value
    own = {"documents": odd.ratings["document"].nunique(), "raters": odd.ratings["annotator"].nunique()}
    assert f"{hl.plan(odd, gap=0.75, **own)['power_all_pairs'][0]:.0%} power" in text
    assert "gap of 0.75 in mean rating" in text
    assert "alpha" not in text
    assert "raters" not in hl.planner(marks_study(d=[[1, 0, 0], [1, 1, 0]])).view.value


def test_the_browser_says_what_it_lists_and_searches_text():
    panel = hl.browse(study_of(documents=frame("document text", *((f"d{n}", f"Item x{n}y.") for n in range(120)))))
    document, search, listing = panel.children[0].children
    assert "first 100 of 120" in listing.value
    search.value = "X117Y"
    assert (document.options, listing.value) == (("d117",), "1 matching document")


def test_pages_sample_and_cut_and_say_so():
    documents = frame(
        "document text", *((f"d{n}", f"Rain <b> fell {'on and ' * 2000}on. It ended.") for n in range(60))
    )
    with pytest.raises(hl.MissingData, match="Nothing is highlighted"):
        hl.pages(study_of(documents=documents))
    marks = frame("annotator document sentence", *(("a", f"d{n}", 1) for n in range(60)))
    shown = hl.pages(study_of(documents=documents, highlights=marks))
    assert len(shown.html.encode()) < 600_000
    assert (shown.documents[0], shown.documents[-1]) == ("d0", "d59")
    assert f"{len(shown.documents)} of 60 documents" in shown.html
    assert "characters left out]" in shown.html
    assert shown.html.count("It ended.</mark>") == len(shown.documents)
    assert "<b>" not in shown.html


def test_a_few_up_votes_among_neutral_ones_are_not_most():
    votes = [(f"p{n}", "d", "s", 1, vote) for n, vote in enumerate([1, 1, 0, 0, 0, 0, 0, -1])]
    study = study_of(
        documents=frame("document text", ("d", "Rain fell. It ended.")),
        systems=frame("system document sentence", ("s", "d", 1)),
        votes=frame("annotator document system sentence vote", *votes),
    )
    html = hl.pages(study).html
    assert "▲2 ●5 ▼1" in html
    assert "#b4e6bd" not in html  # the green of "most votes are up"


def test_the_pilot_does_not_claim_to_have_saved(simulated, monkeypatch):
    pilot, sent = hl.pilot(simulated), []
    monkeypatch.setattr(pilot, "send", lambda reply: sent.append(reply["screen"]))
    pilot._reply(None, {"id": 0, "message": {}}, None)
    while (screen := sent[-1])["kind"] != "done":
        assert "error" not in screen
        answers = {"profile": {}, "why": "", "highlight": list(range(screen.get("budget", 0)))}
        message = {"step": screen["step"], "answer": answers.get(screen["kind"], True)}
        pilot._reply(None, {"id": 0, "message": message}, None)
    assert "Nothing was written" in screen["wording"]["done"]


@pytest.mark.parametrize("rows", [0, 1, 19_999, 20_000, 45_000])
@pytest.mark.parametrize("names", [["text"], ["text", "number"]])
def test_csv_equals_that_of_pandas(rows, names):
    texts = ["plain", 'a "quote"', "a, comma", "two\nlines", None, "é"]
    table = pd.DataFrame({"text": (texts * 7500)[:rows], "number": [row + 0.5 for row in range(rows)]})[names]
    assert to_csv(table).decode() == table.to_csv(index=False, lineterminator="\r\n")
