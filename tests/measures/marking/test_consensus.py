"""The consensus, against plain counting, a plain Dawid-Skene, planted truths and an expert."""

import numpy as np
import pandas as pd
import pytest

import hlstudy as hl
from builders import frame, marks_study, marks_tables, study_of, writable_copy, write
from hlstudy.stats import consensus as kernel
from hlstudy.views.tables import to_csv

TEXT = "one two three four five six"


def f1(chosen, truth):
    return 2 * (chosen & truth).sum() / (chosen.sum() + truth.sum())


def planted(hits, false_alarms, seed=0, documents=12):
    rng = np.random.default_rng(seed)
    truth = rng.random((documents, 40)) < 0.2
    chance = np.where(truth[:, None], np.array(hits)[:, None], np.array(false_alarms)[:, None])
    return {f"d{d:02}": matrix for d, matrix in enumerate(rng.random(chance.shape) < chance)}, truth


def word_study(*marks, **more):
    documents = frame("document text", ("a", TEXT), ("b", TEXT), ("unread", TEXT))
    return study_of(documents=documents, highlights=frame("annotator document start end label", *marks), **more)


@pytest.mark.parametrize("seed", range(5))
def test_votes_are_plain_counts(seed):
    rng = np.random.default_rng(seed)
    matrices = {f"d{d}": rng.random((rng.integers(1, 7), rng.integers(1, 9))) < 0.5 for d in range(8)}
    marks = marks_study(**matrices).marks()
    share = np.concatenate([matrix.mean(axis=0) for matrix in matrices.values()])
    for method, expected in {"any": share > 0, "all": share == 1, "majority": share >= 0.5}.items():
        assert (kernel.crowd_units(marks, method) == expected).all()
    weighted, few = kernel.crowd_units(marks, "weighted"), marks.panel[marks.layout.document] < 3
    assert (weighted[few] == (share >= 0.5)[few]).all()
    assert weighted[share == 1].all()
    assert not weighted[share == 0].any()


def test_the_fit_on_runs_is_the_plain_fit_on_units():
    matrices, _ = planted([0.9, 0.8, 0.6, 0.4], [0.02, 0.1, 0.05, 0.3])
    marks, x = marks_study(**matrices).marks(), np.hstack(list(matrices.values())).astype(float)
    belongs = x.mean(axis=0)
    for _ in range(300):
        likelihoods = []
        for weight in (belongs, 1 - belongs):
            crowd = ((x @ weight).sum() + 0.5) / (len(x) * weight.sum() + 1)
            rate = ((x @ weight + 20 * crowd) / (weight.sum() + 20))[:, None]
            likelihoods.append((weight.sum() + 0.5) * np.where(x, rate, 1 - rate).prod(axis=0))
        belongs = likelihoods[0] / sum(likelihoods)
    runs = kernel.runs_of(marks)
    log_odds, _ = kernel._fit(marks, runs, marks.share[runs.start], runs.length > 0)
    assert len(runs.start) < len(belongs)
    np.testing.assert_allclose(np.repeat(1 / (1 + np.exp(-log_odds)), runs.length), belongs, atol=0.005)


def test_two_careful_people_outweigh_three_careless_ones():
    matrices, truth = planted([0.95] * 2 + [0.3] * 3, [0.01] * 2 + [0.25] * 3)
    marks = marks_study(**matrices).marks()
    weighted, majority = (f1(kernel.crowd_units(marks, method), truth.ravel()) for method in ("weighted", "majority"))
    assert weighted > 0.88 > 0.8 > majority


def test_a_large_crowd_is_not_led_by_what_tempts_a_third():
    rng = np.random.default_rng(0)
    chance = rng.choice([0.75, 0.3, 0.02], (10, 1, 40), p=[0.15, 0.15, 0.7])
    marks = marks_study(**{f"d{d}": m for d, m in enumerate(rng.random((10, 24, 40)) < chance)}).marks()
    assert f1(kernel.crowd_units(marks, "weighted"), chance.ravel() == 0.75) > 0.95


def test_runs_labels_support_and_documents_with_nothing_to_mark():
    study = word_study(
        ("p", "a", 0, 7, "x"), ("q", "a", 0, 7, "x"), ("r", "a", 0, 3, "y"), ("q", "a", 8, 13, "y"),
        ("r", "a", 8, 13, "y"), ("p", "b", 0, 3, "x"), ("q", "b", None, None, None), ("r", "b", None, None, None),
    )  # fmt: skip
    table = hl.consensus(study, method="majority")
    assert table["document"].tolist() == ["a", "a", "b"]
    assert table[["text", "label"]].head(2).to_numpy().tolist() == [["one two", "x"], ["three", "y"]]
    assert table["support"].head(2).tolist() == pytest.approx([5 / 6, 2 / 3])
    assert table.iloc[2][["start", "end", "text"]].isna().all()
    assert hl.consensus(study, method="majority", label="y")["text"].dropna().tolist() == ["three"]
    assert "2 passages in 1 of 2 documents" in hl.findings.consensus(table)
    split = hl.disputed(study)
    assert split[["document", "text"]].to_numpy().tolist() == [["a", "two three"], ["b", "one"]]
    assert split["split"].tolist() == pytest.approx([16 / 9, 8 / 9])
    with pytest.raises(hl.StudyError, match="majority"):
        hl.consensus(study, method="majorty")


def test_nobody_marked_anything():
    study = marks_study(d=np.zeros((3, 4)))
    assert "marks nothing in the 1 document" in hl.findings.consensus(hl.consensus(study))
    assert hl.disputed(study).empty


@pytest.mark.parametrize("text", ["It rained.", "- It rained.", "=It rained, 5 mm.", "@ann said so."])
def test_the_saved_table_is_a_gold_file(tmp_path, text):
    marks = [(person, *mark) for person in "pqr" for mark in [("007", 0, len(text)), ("b", None, None)]]
    raw = {"documents.csv": frame("document text", ("007", text), ("b", text))}
    raw["highlights.csv"] = frame("annotator document start end", *marks)
    saved = to_csv(hl.consensus(hl.load(write(tmp_path / "raw", raw).parent))).decode()
    gold = hl.load(write(tmp_path / "raw", {"gold.csv": saved}).parent).gold_marks()
    assert gold.documents.tolist() == [True, True]
    assert gold.units.tolist() == [True, False]


def test_the_curve_runs_from_one_person_to_everyone():
    matrices, truth = planted([0.7] * 5, [0.1] * 5)
    gold = pd.DataFrame([(f"d{d:02}", s) for d, s in np.argwhere(truth)], columns=["document", "sentence"])
    study = study_of(**marks_tables(**matrices), gold=gold)
    curve = hl.consensus_curve(study).set_index(["system", "annotators"])["f1"]
    scores = hl.span_scores(study, against="gold").set_index("system")["f1"]
    assert curve["consensus", 1] == pytest.approx(scores["one person"], abs=0.02)
    assert curve[:, 5].tolist() == pytest.approx(scores[["consensus", "majority"]].tolist())
    copied = study_of(**marks_tables(**matrices), gold=hl.consensus(study))
    with pytest.raises(hl.MissingData, match="no test"):
        hl.consensus_curve(copied)


def test_pico_comes_closer_to_its_expert_than_the_majority(shared, tmp_path):
    study = hl.load(writable_copy(shared / "studies" / "pico", tmp_path))
    marks, gold = study.marks(), study.gold_marks().units
    assert f1(kernel.crowd_units(marks, "majority"), gold) == pytest.approx(0.7213, abs=5e-5)
    assert f1(kernel.crowd_units(marks, "weighted"), gold) >= 0.745
