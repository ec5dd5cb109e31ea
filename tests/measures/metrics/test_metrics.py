"""Scores computed elsewhere: how they follow people, and whether they can stand in for one."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hlstudy as hl
from builders import study_of
from hlstudy.stats.correlations import dependent_correlations
from hlstudy.views.tables import to_csv


def tables(seed=0, documents=20, **noise):
    """Three raters, and a metric for each keyword that sees the truth through that much noise."""
    rng = np.random.default_rng(seed)
    items = pd.MultiIndex.from_product([range(documents), list("abcdef")], names=["document", "system"]).to_frame(False)
    truth = rng.uniform(1, 5, len(items))

    def seen(sd):
        return np.clip(np.rint(truth + rng.normal(0, sd, len(truth))), 1, 5)

    ratings = pd.concat([items.assign(annotator=name, rating=seen(0.8)) for name in "pqr"])
    return {
        "ratings": ratings,
        "metrics": pd.concat([items.assign(metric=m, value=seen(sd)) for m, sd in noise.items()]),
    }


def test_alt_test_equals_the_plain_recipe():
    given = tables(good=0.3, poor=2)
    people = given["ratings"].pivot(index=["document", "system"], columns="annotator", values="rating")
    table = hl.alt_test(study_of(**given), epsilon=0.1).set_index("metric")
    for metric, part in given["metrics"].groupby("metric"):
        p, advantages = [], []
        for rater in people:
            others = people.drop(columns=rater).to_numpy()
            model, own = (
                -np.sqrt(((others - v.to_numpy()[:, None]) ** 2).mean(1)) for v in (part["value"], people[rater])
            )
            p.append(stats.ttest_1samp(1.0 * (own >= model) - (model >= own), 0.1, alternative="less").pvalue)
            advantages.append((model >= own).mean())
        expected = [(stats.false_discovery_control(p, method="by") <= 0.05).mean(), np.mean(advantages)]
        assert table.loc[metric, ["winning_rate", "advantage"]].tolist() == pytest.approx(expected)
    assert table["passed"].tolist() == [True, False]
    assert hl.findings.alt_test(table.reset_index()).startswith("good can stand in")


def test_a_metric_off_the_scale_or_with_few_items_is_not_tested():
    given = tables(good=0.3)
    with pytest.raises(hl.MissingData, match="no values on the raters' scale"):
        hl.alt_test(study_of(**given | {"metrics": given["metrics"].eval("value = value / 5")}))
    with pytest.raises(hl.MissingData, match="30 items"):
        hl.alt_test(study_of(**tables(documents=4, good=0.3)))


def test_a_closer_metric_is_found_by_a_paired_test():
    given = tables(good=0.3, poor=2)
    human = given["ratings"].groupby(["document", "system"])["rating"].mean()
    r = [
        part.set_index(["document", "system"])["value"].groupby("document").corr(human)
        for _, part in given["metrics"].groupby("metric")
    ]
    table = hl.compare_metrics(study_of(**given))
    assert table.query("level == 'document'")["p"].item() == pytest.approx(stats.ttest_rel(*r).pvalue)
    assert hl.findings.compare_metrics(table).startswith("Within documents, good is really closer")


def test_equally_close_metrics_are_told_apart_one_time_in_twenty():
    rng = np.random.default_rng(0)
    found = []
    for _ in range(1500):
        truth = rng.normal(size=16)
        r = np.corrcoef(truth + rng.normal(0, 0.7, (3, 16)))
        p, low, high = dependent_correlations(r[0, 1], r[0, 2], r[1, 2], 16, 0.95)
        found.append((p < 0.05, not low <= 0 <= high))
    assert np.mean(found, axis=0) == pytest.approx([0.05, 0.05], abs=0.02)


def test_model_labelled_output_says_so_and_is_never_a_person():
    given = tables(good=0.3, bleu=2)
    study = study_of(**given, model_labelled=["good"])
    table = hl.metric_agreement(study)
    assert "good is model-labelled" in hl.findings.metric_agreement(table)
    assert hl.plots.metric_agreement(table).get_title("right") == "Model-labelled: good"
    assert "Model-labelled: good" in hl.to_latex(table, "Metrics.")
    assert b"model_labelled" in to_csv(table)
    assert "model-labelled" in hl.methods_paragraph(study)
    with pytest.raises(hl.StudyError, match="never pooled"):
        study_of(**given | {"ratings": given["ratings"].replace({"p": "good"})})


def test_summeval_gives_the_published_figures(shared):
    study = hl.load(shared / "studies/summeval")
    overall = hl.alt_test(study, epsilon=0.2).query("criterion == 'all'")
    assert overall["advantage"].round(2).tolist() == [0.46, 0.44, 0.48, 0.54, 0.58, 0.62]
    assert set(overall["winning_rate"]) == {0}
    tracking = hl.metric_agreement(study, criterion="coherence").query("metric == 'gpt-4o' and level == 'system'")
    assert tracking["pearson"].item() == pytest.approx(0.809, abs=5e-4)


def test_a_score_for_a_rated_criterion_keeps_its_sign_against_ranks():
    given = {name: table.assign(criterion="fluency") for name, table in tables(good=0.3).items()}
    ranks = given["ratings"].groupby(["annotator", "document"])["rating"].rank(ascending=False, method="first")
    study = study_of(**given, rankings=given["ratings"].drop(columns="rating").assign(rank=ranks))
    assert hl.metric_agreement(study, by="ranking").query("level == 'document'")["pearson"].item() > 0.5
