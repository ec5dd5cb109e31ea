"""The methods paragraph says what was done, and nothing else."""

import krippendorff
import numpy as np
import pytest

import hlstudy as hl
from builders import frame, study_of
from hlstudy.about import about
from hlstudy.stats import system_errors
from hlstudy.views.methods import description_of, methods_from


def rated_by(raters):
    rng = np.random.default_rng(0)
    views = [(f"p{p}", f"d{d}", s, rng.integers(1, 8)) for p in range(raters) for d in range(3) for s in "xyz"]
    return study_of(ratings=frame("annotator document system rating", *views))


def marked(documents, name):
    marks = [(name(d, p), f"d{d}", start, start + 9) for d in range(documents) for p, start in enumerate((0, 0, 11))]
    return study_of(
        documents=frame("document text", *[(f"d{d}", "Rain fell. Town left. Mill shut.") for d in range(documents)]),
        highlights=frame("annotator document start end", *marks),
    )


def spy(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: calls.append(name) or real(*args, **kwargs))
    return calls


@pytest.mark.parametrize(("unit", "runs"), [("sentence", True), ("word", False)])
def test_krippendorff_is_credited_only_if_it_ran(unit, runs, monkeypatch):
    calls = spy(monkeypatch, krippendorff, "alpha")
    said = " ".join(about(hl.mean_agreement(marked(2, lambda d, p: f"p{p}"), unit=unit)).methods)
    assert ("(krippendorff " in said) == bool(calls) == runs
    assert f"over all its {unit}s" in said


@pytest.mark.parametrize(("raters", "pools"), [(1, False), (3, True), (11, True), (19, True), (20, False)])
def test_pooling_is_named_whenever_it_is_done(raters, pools, monkeypatch):
    (parts,) = (kind for kind in vars(system_errors).values() if isinstance(kind, type) and "pooling" in vars(kind))
    calls, study = spy(monkeypatch, parts, "pooling"), rated_by(raters)
    hl.results(study)
    assert ("pooled over systems" in hl.methods_paragraph(study)) == bool(calls) == pools


def test_ids_that_never_recur_are_not_counted_as_people():
    anonymous, named = marked(20, lambda d, p: f"d{d}/{p}"), marked(20, lambda d, p: f"p{p}")
    assert "60 annotators" not in hl.methods_paragraph(anonymous)
    assert "60 people" not in hl.findings.overview(anonymous)
    assert "3 annotators" in hl.methods_paragraph(named) and "3 people" in hl.findings.overview(named)
    assert hl.overview(anonymous)["annotators"].isna().all() and hl.overview(named)["annotators"].max() == 3


def test_only_the_tables_given_are_described():
    study = rated_by(3)
    tables = [hl.scores(study, confidence_level=0.9), hl.compare(study)]
    text = methods_from(description_of(study), [sentence for table in tables for sentence in about(table).methods])
    assert text.count("Holm") == 1 and "p < 0.1 /" in text and "Bradley-Terry" not in text


def test_a_table_knows_its_name_and_caption():
    study = rated_by(3)
    fixed = about(hl.compare(study, raters="fixed", confidence_level=0.9))
    assert fixed.name == "compare_rating_fixed"
    assert fixed.caption == "Differences between systems by rating, with 90% intervals, for these raters only."
    assert about(hl.side_by_side(hl.results(study))).name == "side_by_side_rating"
    assert about(hl.deltas(study)).caption is None and about(study.ratings) is None
