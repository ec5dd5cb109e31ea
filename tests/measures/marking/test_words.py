"""Words as the unit, labels, and scores that do not reward picking little."""

import re

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hlstudy as hl
from builders import CASES, frame, marks_tables, rows, study_of
from hlstudy.views.passages import Passage

TEXT = "Cold rain fell on the old town all night. The river rose fast and the bridge shut."
WORDS = [found.span() for found in re.finditer(r"\w+", TEXT)]
DOCUMENTS = frame("document text", ("d", TEXT))


def spans(who, **marked):
    """For each name, its marks as (word number, label)."""
    return frame(f"{who} document start end label", *[(n, "d", *WORDS[w], x) for n in marked for w, x in marked[n]])


def test_the_unit_follows_the_marks_unless_it_is_set():
    words = spans("annotator", p=[(1, "")], q=[(1, ""), (10, "")])
    study = study_of(documents=DOCUMENTS, highlights=words)
    assert (study.unit, hl.agreement(study)["words"][0]) == ("word", len(WORDS))
    assert "unit is the word" in hl.findings.overview(study)
    assert rows(hl.highlight(study, "crowd"), "text") == [("rain",), ("river",)]
    assert set(hl.leaderboard(study).query("source != 'reference'")["system"]) == {"random", "uncommon"}
    for measure in (hl.convergence, hl.split_half, hl.position_profile, hl.highlight_map, hl.versus_people):
        assert set(measure(study)["unit"]) == {"word"}
        assert set(measure(study, unit="sentence")["unit"]) == {"sentence"}
    assert study_of(documents=DOCUMENTS, highlights=words, unit="sentence").unit == "sentence"
    assert study_of(documents=DOCUMENTS, highlights=words.assign(start=0, end=40)).unit == "sentence"


def test_opposite_labels_are_not_agreement():
    marks = spans("annotator", p=[(1, "good"), (10, "bad")], q=[(1, "Bad"), (10, "good")])
    study = study_of(documents=DOCUMENTS, highlights=marks)
    alphas = hl.label_agreement(study)["alpha"]
    assert alphas[0] == 1
    assert alphas[1] == pytest.approx(krippendorff.alpha([[0, 1], [1, 0]], level_of_measurement="nominal"))
    assert (alphas[2:] < 0).all()
    assert hl.label_confusion(study)["pairs"].tolist() == [0, 2, 2, 0]
    assert len(set(re.findall(r'<mark style="background:(#\w+)', Passage(study, "d").by_annotator("p")))) == 2


def test_one_sentence_may_have_two_labels():
    marks = frame("annotator document sentence label", ("p", "d", 0, "a"), ("p", "d", 0, "b"), ("q", "d", 0, "b"))
    study = study_of(documents=DOCUMENTS, highlights=marks)
    assert [study.marks(label=label).counts.tolist() for label in (None, "a", "b")] == [[2, 0], [1, 0], [2, 0]]
    assert study_of(documents=DOCUMENTS, highlights=marks, read={"labels": ["a"]}).marks().counts.tolist() == [1, 0]


@given(st.integers(0, 10**6), st.sampled_from([None, "x"]))
def test_f1_equals_counting_sets(seed, label):
    rng = np.random.default_rng(seed)

    def draw():
        return [(0, "x"), *zip(rng.integers(len(WORDS), size=4), rng.choice(["x", "y"], 4), strict=True)]

    people, system = {name: draw() for name in "pqr"}, draw()
    study = study_of(documents=DOCUMENTS, highlights=spans("annotator", **people), systems=spans("system", s=system))
    own = {name: {w for w, x in marks if label in (None, x)} for name, marks in {**people, "s": system}.items()}

    def f1(pairs):
        return 2 * sum(len(own[a] & own[b]) for a, b in pairs) / sum(len(own[a]) + len(own[b]) for a, b in pairs)

    expected = [f1(["sp", "sq", "sr"]), f1(["pq", "pr", "qr"])]
    assert hl.span_scores(study, label=label)["f1"].tolist() == pytest.approx(expected)


def test_a_system_of_sentences_picks_all_their_words():
    systems = frame("system document sentence", ("s", "d", 0))
    study = study_of(documents=DOCUMENTS, highlights=spans("annotator", p=[(1, ""), (10, "")]), systems=systems)
    assert rows(hl.span_scores(study), "precision recall") == [(1 / 9, 1 / 2)]


def test_picking_nothing_is_a_miss():
    assert hl.overlap(hl.load(CASES / "unfound-quotes-help"), methods=[])["hit_rate"].tolist() == [0.5, 0.5]
    tables = marks_tables(**{f"d{n}": [[1, 0, 0], [1, 1, 0]] for n in range(6)})
    steady = [("steady", f"d{n}", 1) for n in range(6)]
    shy = [("shy", f"d{n}", None if n else 0) for n in range(6)]
    systems = frame("system document sentence", *steady, *shy, ("once", "d0", 0))
    table = hl.leaderboard(study_of(**tables, systems=systems), methods=[]).head(3)
    assert rows(table, "system comparable") == [("steady", True), ("shy", True), ("once", False)]
    assert table["hit_rate"].tolist() == pytest.approx([0.5, 1 / 6, 1])


def test_no_marks_means_no_crowd():
    study = hl.load(CASES / "nobody-marked")
    with pytest.raises(hl.MissingData, match="Nobody marked anything"):
        hl.highlight(study, "crowd")
    assert hl.overlap(study)["crowd_overlap"].isna().all()
    partly = study_of(**marks_tables(a=[[0, 0], [0, 0]], b=[[0, 1], [0, 1]]))
    assert rows(hl.highlight(partly, "crowd"), "document sentence") == [("b", "1")]


def test_always_missing_is_worse_than_people_who_always_agree():
    verdicts = hl.versus_people(hl.load(CASES / "ties-and-zero-variance"), methods=[])
    assert verdicts.query("hit_rate == 0")["verdict"].tolist() == ["worse"]


def test_a_function_runs_once_for_a_study():
    study, calls = study_of(**marks_tables(d=[[1, 0], [1, 0]])), []

    def first(sentences):
        calls.append(sentences)
        return [1, 0]

    for measure in (hl.leaderboard, hl.versus_people, hl.span_scores):
        measure(study, methods=[first])
    assert len(calls) == 1
