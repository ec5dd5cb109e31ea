"""`scores` and `compare` with a few raters, with raters held fixed, and where raters judged different systems."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hlstudy as hl
from builders import study_of
from calibration import pooled_trial
from designs import Experts, expert_answers
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.shared_noise import SharedNoise, membership

COMPLETE = Experts("", raters=3, systems=8, documents=30, missing=0)


def answers(seed=0, *, equal=False, **changes):
    return expert_answers(replace(COMPLETE, **changes), np.random.default_rng(seed), equal=equal)


def width(table):
    return (table["ci_high"] - table["ci_low"]).mean()


def alone(table, seed=0):
    """One rater for each system on each document."""
    return table.sample(frac=1, random_state=seed).drop_duplicates(["document", "system"])


@pytest.mark.parametrize("by", ["rating", "ranking"])
def test_three_raters_separate_about_as_much_as_a_pooled_analysis_of_variance(by):
    table = answers(by=by, missing=0.1, documents=60)
    tests = hl.compare(study_of(**{f"{by}s": table}))
    assert tests["separated"].sum() >= 0.8 * pooled_trial(table).sum() > 5
    assert set(zip(tests["raters"], tests["n_raters"], strict=True)) == {("sample", 3)}


def test_two_systems_get_the_analysis_of_variance_error():
    import statsmodels.formula.api as smf
    from statsmodels.stats.anova import anova_lm

    table = answers(systems=2, raters=4, taste=0.6)
    wide = table.pivot(index=["annotator", "document"], columns="system", values="rating").reset_index()
    squares = anova_lm(smf.ols("I(s000 - s001) ~ C(annotator) + C(document)", wide).fit())["mean_sq"].to_numpy()
    error = np.sqrt(squares @ [1, 1, -1] / len(wide))
    row = hl.compare(study_of(ratings=table)).iloc[0]
    assert row["p"] == pytest.approx(2 * stats.t.sf(abs(row["difference"]) / error, 3))


def test_fixed_raters_give_t_tests_over_documents():
    table = answers()
    study, wide = study_of(ratings=table), table.pivot_table(index="document", columns="system", values="rating")
    tests, means = hl.compare(study, raters="fixed"), hl.scores(study, raters="fixed")
    paired = stats.ttest_rel(wide[tests["system_a"]], wide[tests["system_b"]])
    assert tests["p"].tolist() == pytest.approx(paired.pvalue)
    assert means["ci_low"].tolist() == pytest.approx(
        stats.ttest_1samp(wide[means["system"]], 0).confidence_interval()[0]
    )
    assert set(tests["limited_by"]) == {"documents"}


@pytest.mark.parametrize("function", [hl.scores, hl.compare])
def test_raters_is_checked(function):
    with pytest.raises(hl.StudyError, match="fixed"):
        function(study_of(ratings=answers()), raters="fix")


def test_a_system_that_divides_the_raters_gets_wider_intervals():
    table = answers(raters=6)
    table["rating"] += (table["system"] == "s000") * np.linspace(-2, 2, 6)[table["annotator"]]
    tests = hl.compare(study_of(ratings=table))
    divisive = tests["system_a"] == "s000"
    assert width(tests[divisive]) > 1.3 * width(tests[~divisive])


def test_intervals_stop_at_the_scale_and_not_at_the_answers():
    table = answers(raters=2, systems=2, documents=3, taste=2)
    table["rating"] = table["rating"].round().clip(3, 7)
    stated, unstated = (study_of(ratings=table, criteria={"rating": c}) for c in ({"scale": [1, 10]}, {}))
    ends = hl.scores(stated)[["ci_low", "ci_high", "estimate_low", "estimate_high"]]
    assert 1 <= ends.min(axis=None) < 3 < 7 < ends.max(axis=None) <= 10
    assert hl.compare(stated)[["ci_low", "ci_high"]].abs().max(axis=None) == 9
    assert hl.scores(unstated)["ci_high"].min() > 7


@pytest.mark.parametrize(
    ("design", "short"),
    [({"documents": 200, "taste": 0.5}, "raters"), ({"documents": 6, "raters": 12, "taste": 0.05}, "documents")],
)
def test_doubling_what_is_short_helps_most(design, short):
    small = replace(COMPLETE, **design)
    assert hl.compare(study_of(ratings=answers(**design)))["limited_by"].mode()[0] == short
    doubled = {
        what: width(hl.compare(study_of(ratings=answers(**design | {what: 2 * getattr(small, what)}))))
        for what in ("raters", "documents")
    }
    assert min(doubled, key=doubled.get) == short


@pytest.mark.parametrize("raters", ["sample", "fixed"])
def test_leniency_is_removed_where_systems_are_judged_alone(raters):
    import statsmodels.formula.api as smf

    rng = np.random.default_rng(0)
    table = pd.DataFrame({"document": np.arange(600) // 2, "system": ["a", "b"] * 300})
    lenient = rng.random(600) < np.where(table["system"] == "a", 0.8, 0.2)
    table["annotator"] = 10 * lenient + rng.integers(0, 10, 600)
    table["rating"] = 3 * lenient + rng.normal(0, 1, 300)[table["document"]] + rng.normal(0, 0.3, 600)
    study = study_of(ratings=table)
    row = hl.compare(study, raters=raters).iloc[0]
    assert hl.compare(study, adjust=False)["difference"][0] > 1.5
    dummies = smf.ols("rating ~ system + C(annotator) + C(document)", table).fit()
    assert row["difference"] == pytest.approx(-dummies.params["system[T.b]"], abs=0.03)
    assert row["ci_high"] - row["ci_low"] == pytest.approx(4 * dummies.bse["system[T.b]"], rel=0.5)


def test_the_weights_are_the_inverse_of_the_covariance():
    rng = np.random.default_rng(0)
    block, rater, system = (rng.permutation(np.arange(120) % n) for n in (25, 7, 40))
    covariance = np.eye(120) + 0.7 * (block[:, None] == block) + 2 * (rater[:, None] == rater)
    shared, x, y = SharedNoise(block, rater, 0.7, 2), membership(system).T.tocsr(), rng.normal(size=120)
    assert shared.removed(y) == pytest.approx(np.linalg.solve(covariance, y))
    assert shared.gram(x)[0] == pytest.approx(x.T @ np.linalg.solve(covariance, x.toarray()), abs=1e-9)


@pytest.mark.parametrize("raters", ["sample", "fixed"])
def test_a_system_with_one_rater_is_not_separated_from_those_of_others(raters):
    table = answers(systems=4)
    table = table[(table["system"] < "s002") == (table["annotator"] > 0)]
    study = study_of(ratings=table.assign(rating=table["rating"] + 40 * (table["annotator"] == 0)))
    tests, means = hl.compare(study, raters=raters), hl.scores(study, raters=raters).sort_values("system")
    across = (tests["system_a"] < "s002") & (tests["system_b"] >= "s002")
    assert tests["p"].isna().tolist() == across.tolist() == (tests["note"] == Caveat.LONE_RATER.value).tolist()
    assert means["comparable"].tolist() == [True, True, False, False]
    assert means["note"].str.contains(Caveat.LONE_RATER.value).tolist() == [False, False, True, True]
    each_its_own = study_of(ratings=alone(answers()).assign(annotator=lambda t: t["system"]))
    assert hl.compare(each_its_own, raters=raters)["p"].isna().all()


def test_raters_who_share_no_system_are_not_held_fixed():
    table = answers(systems=2, raters=4, equal=True)
    table = table[(table["system"] == "s000") == (table["annotator"] < 2)]
    study = study_of(ratings=table.assign(rating=table["rating"] + table["annotator"]))
    row = hl.compare(study, raters="fixed").iloc[0]
    assert not row["separated"]
    assert row["note"] == Caveat.OTHER_RATERS.value


@pytest.mark.parametrize("raters", ["sample", "fixed"])
@pytest.mark.parametrize("shape", ["together", "alone", "ranked"])
def test_names_row_order_and_the_direction_of_the_scale_change_nothing(shape, raters):
    by = "ranking" if shape == "ranked" else "rating"
    table = alone(answers(raters=9)) if shape == "alone" else answers(by=by, missing=0.2)
    score = table.columns[-1]
    names = {f"s{n:03}": f"t{9 - n}" for n in range(8)}
    changed = table.sample(frac=1, random_state=1).assign(
        system=table["system"].map(names), annotator=50 - table["annotator"], document=99 - table["document"]
    )
    changed[score] = 11 - changed[score]
    before, after = (hl.compare(study_of(**{f"{by}s": t}), raters=raters) for t in (table, changed))
    # The new names turn every pair around, and the reversed scale turns it back.
    after = after.set_index(["system_b", "system_a"]).loc[
        list(zip(before["system_a"].map(names), before["system_b"].map(names), strict=True))
    ]
    pd.testing.assert_frame_equal(before.iloc[:, 2:], after.reset_index(drop=True), atol=1e-8)
