"""One estimate says which system is ahead, however uneven the study."""

import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

import hlstudy as hl
from builders import CASES, frame, study_of
from designs import Experts, expert_answers
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.shared_noise import SharedNoise, membership
from wording import named


def crossed(seed=0, **design):
    design = {"raters": 3, "systems": 3, "documents": 24, "missing": 0} | design
    return expert_answers(Experts("", **design), np.random.default_rng(seed))


def said(study, **options):
    return hl.findings.compare(hl.scores(study, **options), hl.compare(study, **options))


def choices(*meetings):
    """For each of a, b, a's wins and b's wins: that many choices, with the sides taken in turn."""
    games = [(a, b, winner) for a, b, won, lost in meetings for winner in [a] * won + [b] * lost]
    table = frame("left right winner", *((*game[:2][:: 1 - 2 * (n % 2)], game[2]) for n, game in enumerate(games)))
    return study_of(preferences=table.assign(annotator=table.index, document=table.index % 37))


def test_a_system_that_ran_only_on_easy_documents_is_not_first(tmp_path):
    study = hl.load(shutil.copytree(CASES / "missing-documents", tmp_path / "study"))
    table = hl.results(study).set_index("system")
    assert (table["mean"].idxmax(), table.index[0]) == ("gappy", "zeta")
    assert not table.loc["gappy", "may_be_best"]
    assert not set(table.loc["gappy", "group"]) & set(table.loc["zeta", "group"])
    assert said(study).startswith("People rate zeta highest")
    assert "because gappy had easier documents" in said(study)
    assert hl.wins(study)["system"].tolist() == table.index.tolist()
    assert hl.side_by_side(hl.results(study)).columns[-1] == "mean rating, like for like"


def test_the_race_never_names_a_system_for_its_easy_documents(tmp_path):
    study = hl.load(shutil.copytree(CASES / "missing-documents-race", tmp_path / "study"))
    ratings = study.ratings[["annotator", "document", "system", "rating", "comparison", "side"]]
    for answers in range(40, len(ratings) + 40, 40):
        race = hl.best(study_of(ratings=ratings[:answers], collect={"goal": "best"}))
        assert race.set_index("system")["status"]["gappy"] != "best"
    assert hl.best(study)["system"][0] == "zeta"


def test_estimates_are_the_marginal_means_of_least_squares():
    import statsmodels.formula.api as smf

    table = crossed(raters=1, systems=4, missing=0.3)
    everything = pd.MultiIndex.from_product([table[c].unique() for c in ("document", "system")]).to_frame(index=False)
    everything.columns = ["document", "system"]
    predicted = smf.ols("rating ~ C(document) + system", table).fit().predict(everything)
    found = hl.scores(study_of(ratings=table)).set_index("system")
    assert found["estimate"].to_dict() == pytest.approx(predicted.groupby(everything["system"]).mean().to_dict())
    assert found["mean"].to_dict() == pytest.approx(table.groupby("system")["rating"].mean().to_dict())


def test_with_missing_documents_it_is_the_paired_t_test_on_those_shared():
    table = crossed(raters=1, systems=2)
    table = table[(table["system"] == "s000") | (table["document"] < 9)]
    wide = table.pivot(index="document", columns="system", values="rating").dropna()
    paired, row = stats.ttest_rel(wide["s000"], wide["s001"]), hl.compare(study_of(ratings=table)).iloc[0]
    assert (row["p"], row["ci_low"]) == pytest.approx((paired.pvalue, paired.confidence_interval().low))


@pytest.mark.parametrize("raters", ["sample", "fixed"])
@pytest.mark.parametrize("by", ["rating", "ranking"])
def test_in_a_complete_design_the_estimate_is_the_mean(by, raters):
    study = study_of(**{f"{by}s": crossed(by=by, systems=5)})
    table = hl.scores(study, raters=raters)
    plain, estimated = table[["mean", "ci_low", "ci_high"]], table[["estimate", "estimate_low", "estimate_high"]]
    assert estimated.to_numpy() == pytest.approx(plain.to_numpy())
    assert set(table["had"]) == {""}
    assert hl.side_by_side(hl.results(study)).shape[1] == 2


def test_a_baseline_does_not_lead_for_meeting_weak_rivals():
    study = choices(("a", "base", 62, 38), ("b", "base", 45, 55), ("c", "base", 20, 80), ("d", "base", 10, 90))
    table = hl.scores(study).set_index("system")
    assert (table["mean"].idxmax(), table.index[0]) == ("base", "a")
    assert table.loc["base", "estimate"] == pytest.approx(0.6575)  # It did meet all the others equally.
    assert hl.compare(study)["difference"][1] == pytest.approx((0.62 - 0.38) * 5 / (2 * 4))
    assert "opponents" in said(study)
    assert hl.wins(study)["estimate"].tolist() == pytest.approx(table["estimate"].tolist())
    assert "base won the largest share of the pairs played, 66%, but" in hl.findings.wins(hl.wins(study))


def test_a_tolerance_for_preferences_is_in_wins_minus_losses():
    study = choices(("a", "b", 70, 30), ("a", "c", 70, 30), ("b", "c", 50, 50))
    assert hl.best(study)["behind"].tolist() == pytest.approx([0, 0.4, 0.4])
    assert hl.compare(study)["difference"][0] == pytest.approx(0.7 - 0.4)


def test_an_estimate_beyond_the_scale_is_said():
    study = choices(("a", "b", 19, 1), ("b", "c", 19, 1), ("c", "d", 19, 1))
    assert hl.scores(study)["estimate"][0] > 1
    assert "beyond the scale" in said(study)


def test_without_shared_documents_the_verdict_says_what_it_assumes():
    table = crossed(raters=1, systems=2, documents=40)
    study = study_of(ratings=table[(table["system"] == "s000") == (table["document"] < 20)])
    a, b = (part for _, part in study.ratings.groupby("system")["rating"])
    row = hl.compare(study).iloc[0]
    assert row["difference"] == pytest.approx(a.mean() - b.mean())
    assert row["ci_high"] - row["difference"] == pytest.approx(stats.t.ppf(0.975, 19) * np.hypot(a.sem(), b.sem()))
    assert "only if documents were assigned to systems at random." in said(study).partition(". ")[0] + "."
    assert "best" not in set(hl.best(study)["status"])


def test_one_shared_document_gives_no_test():
    table = crossed(systems=2)
    table = table[np.where(table["system"] == "s000", table["document"] <= 12, table["document"] >= 12)]
    study = study_of(ratings=table)
    assert hl.compare(study)["note"][0] == Caveat.BARELY_LINKED.value
    assert said(study).startswith("No system can be called best")


def test_nobody_leads_on_one_view():
    table = pd.concat([crossed(), frame("annotator document system rating", (0, 0, "once", 99.5))])
    assert said(study_of(ratings=table)).startswith("Of the systems that can be ranked, people rate s000")
    assert said(choices(("a", "b", 1, 0))).startswith("No system can be called best")


def test_documents_are_clustered_by_what_they_are_part_of():
    table = crossed(systems=2)
    documents = pd.DataFrame({"document": range(24), "part_of": np.arange(24) // 4})
    stories = table.assign(story=table["document"] // 4).pivot_table("rating", "story", "system")
    row = hl.compare(study_of(ratings=table, documents=documents), raters="fixed").iloc[0]
    assert row["p"] == pytest.approx(stats.ttest_rel(stories["s000"], stories["s001"]).pvalue)


def test_an_interval_near_the_end_of_the_scale_is_wilsons():
    from statsmodels.stats.proportion import proportion_confint

    table = pd.DataFrame({"annotator": range(400), "document": range(400), "system": "a"})
    row = hl.scores(study_of(ratings=table.assign(rating=(table.index >= 4) * 1))).iloc[0]
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(proportion_confint(396, 400, method="wilson"), abs=2e-4)


def test_arms_of_similar_size_get_welchs_degrees_of_freedom():
    table = crossed(raters=10, systems=2, documents=1, taste=1)
    table = table[(table["system"] == "s000") == (table["annotator"] < 5)]
    welch = stats.ttest_ind(*(part for _, part in table.groupby("system")["rating"]), equal_var=False)
    assert hl.compare(study_of(ratings=table))["p"][0] == pytest.approx(welch.pvalue, rel=1e-3)


def test_the_weights_take_out_whole_documents():
    rng = np.random.default_rng(0)
    block, rater = rng.permutation(np.arange(120) % 24), rng.permutation(np.arange(120) % 7)
    inverse = np.linalg.inv(np.eye(120) + 0.7 * (block[:, None] == block) + 2 * (rater[:, None] == rater))
    z, y = membership(block // 3).T.toarray(), rng.normal(size=120)
    expected = inverse - inverse @ z @ np.linalg.solve(z.T @ inverse @ z, z.T @ inverse)
    assert SharedNoise(block, rater, 0.7, 2, block // 3).removed(y) == pytest.approx(expected @ y)


def test_few_of_summevals_systems_may_be_best(shared, tmp_path):
    table = hl.scores(hl.load(shutil.copytree(shared / "studies/summeval", tmp_path / "s", copy_function=shutil.copy)))
    assert table.query("criterion == 'coherence'")["may_be_best"].sum() <= 9
    assert table["ci_high"].max() <= 5


def uneven_study(seed):
    """Systems miss documents, meet unevenly or not at all, and are judged by a few people or by many."""
    rng = np.random.default_rng(seed)
    systems, documents, people = rng.integers(2, 6), rng.choice([1, 3, 12, 40]), rng.choice([1, 3, 40])
    quality, ease = rng.choice([0, 1, 3]) * rng.random(systems), rng.normal(size=documents)
    runs = rng.random((documents, systems)) < rng.choice([0.3, 0.7, 1, 1], systems)
    shown, noise = rng.choice([1, 2, 2, 3]), rng.choice([0, 0.3, 1])
    by = "rating" if shown == 1 else rng.choice(["rating", "vote", "ranking", "preference"])
    views = []
    for number in range(rng.choice([3, 30, 300])):
        document, person = rng.integers(documents), rng.integers(people)
        there = rng.permutation(np.flatnonzero(runs[document]))[: 2 if by == "preference" else shown]
        if len(there) > 1 or by == "rating":
            score = np.rint(quality[there] + ease[document] + noise * rng.normal(size=len(there)))
            views += [(person, document, number, f"s{s}", value) for s, value in zip(there, score, strict=True)]
    table = frame("annotator document comparison system score", *views)
    if by == "preference":
        left, right = (table[side::2].reset_index(drop=True) for side in (0, 1))
        winner = np.select([left["score"] > right["score"], left["score"] < right["score"]], ["left", "right"], "tie")
        table = left[["annotator", "document"]].assign(left=left["system"], right=right["system"], winner=winner)
        table = table.drop_duplicates(["annotator", "document"])
    elif by == "ranking":
        table["rank"] = table.pop("score").groupby(table["comparison"]).rank(ascending=False, method="min")
    elif by == "vote":
        table = table.assign(sentence=0, vote=np.sign(table.pop("score").astype(float)).astype(int))
    else:
        table["rating"] = table.pop("score")
    options = {"collect": {"goal": "best"}} if rng.random() < 0.4 else {}
    if by == "rating":
        options["criteria"] = {"rating": {"best": rng.choice(["low", "high"]), "scale": [-20, 20]}}
    return study_of(**{f"{by}s": table}, **options) if table.size and len({view[3] for view in views}) > 1 else None


@settings(max_examples=150)
@given(st.integers(0, 10**6))
@example(222)  # Every answer is alike, from three raters.
@example(52703)  # One degree of freedom, under repeated looks.
def test_order_letters_contenders_race_and_headline_never_contradict_each_other(seed):
    if (study := uneven_study(seed)) is None or len(hl.scores(study)) < 2:
        return
    table, tests, race = hl.results(study), hl.compare(study), hl.best(study).set_index("system")
    sentence, table = hl.findings.compare(table, tests), table.set_index("system")
    merit = table["estimate"] if table["best"].iloc[0] == "high" else -table["estimate"]
    assert merit.dropna().is_monotonic_decreasing
    assert table["may_be_best"].iloc[0]
    assert table.loc[race.index[0], "estimate"] == table["estimate"].iloc[0] or merit.isna().all()
    assert table.loc[race.index[race["status"] == "best"], "may_be_best"].all()
    assert not table.loc[race.index[race["status"] == "out"], "may_be_best"].any()
    assert not (table["estimate_low"] > table["estimate"]).any() and not (table["ci_high"] < table["mean"]).any()
    for pair in tests.dropna(subset="difference").itertuples():
        a, b = table.loc[pair.system_a], table.loc[pair.system_b]
        assert pair.difference == pytest.approx(a["estimate"] - b["estimate"], abs=1e-9)
        assert pair.separated == (not set(a["group"]) & set(b["group"]))
        if pair.separated:
            assert not table.loc[min(a.name, b.name, key=merit.get), "may_be_best"]
    assert "nan" not in sentence
    first = named(r"people \w+ @", sentence) + named("@ tie for first place", sentence)
    assert first or "no system can be called best" in sentence.lower()
    assert (merit[first] == merit[table["comparable"]].max()).all()
    assert (table.loc[first, "n"] > 1).all()
    assert table.loc[first + named("the best is among @", sentence), "may_be_best"].all()
    assert not table.loc[named("@ (is|are) behind", sentence), "may_be_best"].any()
