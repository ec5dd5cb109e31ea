import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

import hlstudy as hl
from builders import frame, marks_study, marks_tables, study_of

matrices = arrays(bool, array_shapes(min_dims=2, max_dims=2, min_side=3, max_side=7), fill=st.nothing())


def peer(matrix, level="nominal"):
    return krippendorff.alpha(np.asarray(matrix, dtype=float), level_of_measurement=level)


def noisy_marks(rng, people, pull, k=4):
    """Each person marks the k sentences with the highest pull plus noise."""
    return stats.rankdata(-(pull + rng.normal(size=(people, np.shape(pull)[-1]))), axis=1) <= k


@given(matrices.filter(lambda m: m.any() and not m.all()))
def test_closed_forms_equal_krippendorff(matrix):
    study = marks_study(d=matrix)
    assert hl.agreement(study)["alpha"][0] == pytest.approx(peer(matrix))
    assert study.marks().alpha[0] == pytest.approx(peer(matrix))
    for person, left_out in enumerate(study.marks().left_out):
        rest = np.delete(matrix, person, axis=0)
        assert left_out == pytest.approx(peer(rest) if rest.any() and not rest.all() else np.nan, nan_ok=True)
    assert hl.convergence(study, n_resamples=5)["alpha"].iloc[-1] == pytest.approx(peer(matrix))


@given(
    arrays(float, (4, 6), elements=st.sampled_from([1, 2, 3.5, 7, np.nan]), fill=st.nothing()),
    st.sampled_from(["nominal", "ordinal", "interval"]),
)
def test_alpha_of_any_matrix_equals_krippendorff(matrix, level):
    pairable = matrix[:, np.isfinite(matrix).sum(axis=0) > 1]
    varies = len(np.unique(pairable[np.isfinite(pairable)])) > 1
    assert hl.alpha(matrix, level=level)["alpha"][0] == pytest.approx(
        peer(matrix, level) if varies else np.nan, nan_ok=True
    )


def test_unmarked_sentences_count_and_unseen_documents_do_not():
    first, second = [[1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0], [1, 1, 0, 0, 0, 0]], [[1, 0, 0, 0], [0, 0, 0, 0]]
    table = hl.agreement(marks_study(a=first, b=second))
    assert list(table["annotators"]) == [3, 2]
    assert list(table["alpha"]) == pytest.approx([peer(first), peer(second)])


def test_undefined_alphas_have_reasons_and_stay_out_of_the_mean():
    study = marks_study(all=[[1, 1]] * 2, none=[[0, 0]] * 2, alone=[[1, 0]], fine=[[1, 0]] * 2)
    table, mean = hl.agreement(study), hl.mean_agreement(study).iloc[0]
    assert table["alpha"].isna().tolist() == [True, True, True, False]
    assert all(word in note for word, note in zip(["everything", "nobody", "identity"], table["note"], strict=False))
    assert (mean["documents"], mean["undefined"], mean["alpha"]) == (1, 3, 1)


@pytest.mark.parametrize("people", [3, 8])
def test_full_agreement_never_gets_an_interval_of_no_width(people):
    study = marks_study(a=[[1, 0, 0]] * people, b=[[0, 1, 0]] * people)
    for table in (hl.agreement(study), hl.mean_agreement(study)):
        assert table["ci_low"].isna().all()
        assert table["note"].ne("").all()


def test_the_interval_of_a_document_is_the_jackknife():
    matrix = noisy_marks(np.random.default_rng(0), 12, np.linspace(2, 0, 20))
    left_out = np.array([peer(np.delete(matrix, i, axis=0)) for i in range(12)])
    half = stats.t.ppf(0.975, 11) * np.sqrt(11 * left_out.var())
    row = hl.agreement(marks_study(d=matrix)).iloc[0]
    assert (row["ci_low"], row["ci_high"]) == pytest.approx((peer(matrix) - half, peer(matrix) + half))


def ratings_study(matrix, dtype):
    cells = pd.DataFrame(matrix).stack().rename_axis(["annotator", "document"]).astype(dtype)
    return study_of(ratings=cells.reset_index(name="rating").assign(system="x"))


@pytest.mark.parametrize("dtype", ["uint8", "Int64", "str", "float32", "category"])
def test_ratings_of_any_dtype(dtype):
    matrix = [[1, 2, 3, 4], [1, 2, 4, 4]]
    assert hl.rater_agreement(ratings_study(matrix, dtype))["alpha"][0] == pytest.approx(0.926, abs=5e-4)
    assert hl.alpha(pd.DataFrame(matrix).astype(dtype), level="interval")["alpha"][0] == pytest.approx(0.926, abs=5e-4)


def test_booleans_count_as_numbers():
    matrix = np.array([[1, 0, 1, 0], [1, 0, 0, 0]])
    assert hl.rater_agreement(ratings_study(matrix, bool))["alpha"][0] == pytest.approx(peer(matrix))
    assert hl.alpha(matrix.astype(bool))["alpha"][0] == pytest.approx(peer(matrix))


def test_a_zero_alpha_has_raw_agreement_beside_it():
    row = hl.rater_agreement(ratings_study([[3, 3, 3], [3, 3, 3], [3, 3, 1]], int)).iloc[0]
    assert (row["alpha"], row["raw_agreement"]) == pytest.approx((0, 7 / 9))


def test_sliders_with_all_values_distinct():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=5000) + rng.normal(size=(2, 5000))
    assert hl.rater_agreement(ratings_study(matrix, float))["alpha"][0] == pytest.approx(0.5, abs=0.04)


def test_convergence_is_seeded_and_matches_all_subsets():
    from itertools import combinations

    matrix = noisy_marks(np.random.default_rng(1), 6, np.linspace(2, 0, 12))
    study = marks_study(d=matrix)
    curve = hl.convergence(study, n_resamples=4000, rng=0).set_index("annotators")
    triples = [peer(matrix[list(rows)]) for rows in combinations(range(6), 3)]
    assert curve.loc[3, "alpha"] == pytest.approx(np.mean(triples), abs=0.01)
    assert (curve.loc[3, "low"], curve.loc[3, "high"]) == pytest.approx((min(triples), max(triples)))
    assert hl.convergence(study, rng=5).equals(hl.convergence(study, rng=5))
    assert not hl.convergence(study, rng=5).equals(hl.convergence(study, rng=6))


def test_position_alpha_finds_planted_position_and_only_that():
    rng = np.random.default_rng(2)
    early = marks_study(**{f"d{n}": noisy_marks(rng, 15, np.linspace(3, 0, 18 + n)) for n in range(12)})
    content = marks_study(**{f"d{n}": noisy_marks(rng, 15, rng.normal(size=18 + n)) for n in range(12)})
    early, content = (hl.mean_agreement(study).iloc[0] for study in (early, content))
    assert early["position_alpha"] == pytest.approx(early["alpha"], abs=0.03)
    assert abs(content["position_alpha"]) < 0.03 < content["alpha"]


def test_word_level_alpha():
    spans = frame("annotator document start end", ("a", "d", 0, 9), ("b", "d", 5, 14), ("c", "d", None, None))
    study = study_of(documents=frame("document text", ("d", "Rain fell hard. It stopped.")), highlights=spans)
    expected = peer([[1, 1, 0, 0, 0], [0, 1, 1, 0, 0], [0] * 5])
    assert hl.agreement(study, unit="word")["alpha"][0] == pytest.approx(expected)


def test_groups_with_different_intentions_agree_less():
    rng = np.random.default_rng(3)
    tables = marks_tables(
        **{f"d{n}": noisy_marks(rng, 10, np.tile(rng.normal(size=(2, 20)), (5, 1))) for n in range(12)}
    )
    passes = tables["highlights"][["annotator", "document"]].drop_duplicates()
    number = passes["annotator"].str[1:].astype(int)
    profile = frame("annotator phase item answer", *((f"p{n}", "profile", "hand", n < 4) for n in range(10)))
    study = study_of(**tables, intentions=passes.assign(text="", category=number % 2), survey=profile)
    gaps = hl.group_agreement(study).query("pairs == 'within - between'").set_index("by")
    assert gaps.loc["intention", "ci_low"] > 0.1
    assert gaps.loc["hand", "ci_low"] < 0


def test_split_halves_of_perfect_and_random_panels():
    rng = np.random.default_rng(4)
    assert hl.split_half(marks_study(d=[[1, 0, 0, 0, 0]] * 4))["overlap"].tolist() == [1, 1]
    random = hl.split_half(marks_study(**{f"d{n}": noisy_marks(rng, 6, np.zeros(20)) for n in range(30)}))
    assert random["overlap"].tolist() == pytest.approx([0.2] * 3, abs=0.04)
