"""Pooled alpha, Fleiss's kappa and pairwise F1, against other libraries and known values."""

from itertools import permutations

import krippendorff
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import hlstudy as hl
from hlstudy.stats.coded_alpha import Alpha
from hlstudy.stats.pooled import pooled_alpha


def study_from(matrix, document):
    """A row for each person and a column for each sentence: 1 is marked, and NaN is not read."""
    person, sentence = np.nonzero(matrix == 1)
    marks = pd.DataFrame({"annotator": person, "document": document[sentence], "sentence": sentence.astype(str)})
    person, sentence = np.nonzero(np.isfinite(matrix))
    read = pd.DataFrame({"annotator": person, "document": document[sentence]}).drop_duplicates()
    silent = read.merge(marks, how="left").loc[lambda rows: rows["sentence"].isna()]
    sentences = {"document": document, "sentence": np.arange(len(document)).astype(str), "text": "Words."}
    return hl.Study.from_frames(sentences=sentences, highlights=pd.concat([marks, silent], ignore_index=True))


def random_marks(seed, read=0.6):
    rng = np.random.default_rng(seed)
    document = np.repeat(np.arange(12), rng.integers(1, 9, 12))
    rate = rng.beta(0.5, 1, len(document)) * (rng.random(12) < 0.8)[document]
    matrix = (rng.random((5, len(document))) < rate).astype(float)
    return np.where((rng.random((5, 12)) < read)[:, document], matrix, np.nan), document


@pytest.mark.parametrize("seed", range(6))
def test_uneven_panels_match_the_library_and_plain_counting(seed):
    matrix, document = random_marks(seed)
    row = hl.mean_agreement(study_from(matrix, document)).iloc[0]
    assert row["pooled_alpha"] == pytest.approx(krippendorff.alpha(matrix, level_of_measurement="nominal"))

    units = [column[np.isfinite(column)] for column in matrix.T if np.isfinite(column).sum() > 1]
    pairs = [np.array(list(permutations(unit, 2))) for unit in units]
    alike, rate = np.mean([(p[:, 0] == p[:, 1]).mean() for p in pairs]), np.mean([unit.mean() for unit in units])
    chance = rate**2 + (1 - rate) ** 2
    assert row["fleiss_kappa"] == pytest.approx((alike - chance) / (1 - chance))
    first, second = np.concatenate(pairs).T
    assert row["pairwise_f1"] == pytest.approx(2 * first @ second / (first.sum() + second.sum()))


@pytest.mark.parametrize("seed", range(3))
def test_even_panels_give_the_kappa_of_statsmodels(seed):
    matrix, document = random_marks(seed, read=1)
    theirs = fleiss_kappa(aggregate_raters(matrix.T.astype(int))[0])
    assert hl.mean_agreement(study_from(matrix, document))["fleiss_kappa"][0] == pytest.approx(theirs)


@pytest.mark.parametrize("seed", range(3))
def test_a_pass_has_the_influence_of_all_its_answers(seed):
    marks = study_from(*random_marks(seed)).marks()
    answers = [
        (marks.layout.offsets[d] + unit, marks.pass_offsets[d] + reader, marked)
        for d in np.flatnonzero(marks.people > 1)
        for (reader, unit), marked in np.ndenumerate(marks.matrix(d))
    ]
    unit, reading, marked = np.array(answers).T
    plain = Alpha(unit, marks.pass_annotator[reading], marked.astype(float), "nominal")
    summed = np.bincount(reading, plain.influence, len(marks.pass_document))
    assert pooled_alpha(marks).influence == pytest.approx(summed)


def test_documents_of_full_agreement_count_towards_the_verdict_and_the_plan():
    whole = np.repeat([1, 0] * 4, 4)
    matrix = np.array([[*whole, 1, 0, 0, 0, 1, 0, 0, 0], [*whole, 0, 1, 0, 0, 0, 1, 0, 0]], dtype=float)
    study = study_from(matrix, np.repeat(np.arange(10), 4))
    table = hl.mean_agreement(study)
    assert table.loc[0, ["alpha", "pooled_alpha"]].tolist() == pytest.approx([-0.17, 0.80], abs=0.005)
    assert hl.findings.agreement(table).startswith("Yes: on which sentences to mark, alpha is 0.80 for these annot")
    assert hl.annotators_needed(study, reliability=[0.9])["annotators"].tolist() == [3]


def test_the_verdict_stands_where_only_the_mean_is_undefined():
    table = hl.mean_agreement(study_from(np.tile(np.repeat([1.0, 0] * 3, 2), (3, 1)), np.repeat(np.arange(6), 2)))
    assert np.isnan(table["alpha"][0])
    assert table.loc[0, ["pooled_alpha", "fleiss_kappa", "pairwise_f1"]].tolist() == [1, 1, 1]
    said = hl.findings.agreement(table)
    assert said.startswith("Yes:") and "No document has an alpha of its own" in said and "nan" not in said


@pytest.mark.parametrize(
    ("name", "label", "expected"),
    [
        ("aspectnews", None, [0.147, 0.145, 0.372]),
        ("lfqa", None, [0.531, 0.518, 0.644]),
        ("error-spans", None, [0.276, 0.470, 0.612]),
        ("error-spans", "not checkable", [0.155, 0.473, 0.494]),
    ],
)
def test_real_studies(shared, name, label, expected):
    study = hl.load(shared / "studies" / name)
    row = hl.mean_agreement(study, label=label).iloc[0]
    assert row[["alpha", "pooled_alpha", "pairwise_f1"]].tolist() == pytest.approx(expected, abs=6e-4)
    if label:
        of_label = hl.label_agreement(study).set_index("label").loc[label]
        assert of_label[["mean_alpha", "alpha", "pairwise_f1"]].tolist() == pytest.approx(expected, abs=6e-4)


def test_pico(shared):
    row = hl.mean_agreement(hl.load(shared / "studies/pico"), unit="word").iloc[0]
    assert row[["alpha", "pooled_alpha"]].tolist() == pytest.approx([0.4144, 0.3674], abs=1e-4)
