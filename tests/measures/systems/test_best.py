"""The race for the best system, and verdicts that hold under repeated looks."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import hlstudy as hl
from builders import frame, study_of
from hlstudy.stats.fit import Fit
from hlstudy.stats.race import Race
from hlstudy.stats.sequential import always_valid_p, always_valid_radius
from hlstudy.stats.system_means import on_all_documents
from race import Collection, Design, adaptive_run

MEANS = {"a": 0, "b": -0.1, "c": -1.5, "d": -3}


def judge(pairs, start, rng, by, *, documents=80, suits=None, means=MEANS):
    """Rows of that kind of judgement, from a new rater for each five comparisons."""
    number = start + np.arange(len(pairs))
    systems = pairs[["system_a", "system_b"]].to_numpy()
    scores = np.vectorize(means.get, otypes=[float])(systems) + rng.normal(size=systems.shape)
    if suits is not None:
        scores += suits[number % documents, None] * (systems == "a")
    rows = pd.DataFrame({"annotator": number // 5, "document": number % documents})
    if by == "preference":
        return rows.assign(
            left=systems[:, 0], right=systems[:, 1], winner=np.where(scores[:, 0] > scores[:, 1], "left", "right")
        )
    views = rows.loc[rows.index.repeat(2)].assign(system=systems.ravel(), comparison=number.repeat(2))
    if by == "ranking":
        return views.assign(rank=(-scores).argsort(axis=1).ravel() + 1)
    if by == "vote":
        return views.assign(sentence=0, vote=np.where(scores.ravel() > -0.5, 1, -1))
    return views.assign(rating=scores.ravel())


def collect(by, tolerance, batches=25, **options):
    rng, tables = np.random.default_rng(0), []
    settings = {"collect": {"goal": "best", "tolerance": tolerance, "systems": list(options.get("means", MEANS))}}
    study = study_of(documents=frame("document text", *[(d, "Hi.") for d in range(80)]), **settings)
    for batch in range(batches):
        tables.append(judge(hl.next_pairs(study, 100), 100 * batch, rng, by, **options))
        study = study_of(**{f"{by}s": pd.concat(tables)}, **settings)
        if hl.best(study)["needs"][0] != "comparisons":
            break
    return study


@pytest.mark.parametrize(("by", "tolerance"), [("rating", 0.3), ("preference", 0.2), ("ranking", 0.2), ("vote", 0.25)])
def test_the_race_settles_for_every_kind_and_spends_little_on_losers(by, tolerance):
    study = collect(by, tolerance)
    table = hl.best(study).set_index("system")
    assert table["status"].iloc[0] == "best"
    assert table.index[0] in "ab"
    assert table.loc[["c", "d"], "status"].tolist() == ["out", "out"]
    assert table.loc["d", "views"] < table.loc["a", "views"] / 3
    assert hl.findings.best(hl.best(study)).startswith("It is settled")
    assert not hl.collection(study)["open"][0]
    assert "adaptively" in hl.methods_paragraph(study)


def test_win_rates_allow_for_unequal_opponents():
    study = collect("preference", 0.1, batches=12)
    truth = np.mean([stats.norm.cdf(-other / np.sqrt(2)) for other in list(MEANS.values())[1:]])
    wins = hl.wins(study).set_index("system").loc["a"]
    assert wins["wins"] / wins["views"] < truth - 0.1
    assert wins["win_rate"] == pytest.approx(truth, abs=0.05)
    assert wins["ci_low"] < truth < wins["ci_high"]
    assert hl.scores(study).set_index("system").loc["a", "estimate"] == pytest.approx(wins["estimate"])


def test_it_asks_for_documents_when_raters_cannot_settle_it():
    study = collect("rating", 0.1, documents=6, suits=np.array([1.0, -1] * 3), means={"a": 0, "b": 0})
    assert "add documents" in hl.findings.best(hl.best(study))


def test_a_system_that_nobody_judged_is_a_contender_and_comes_next():
    pairs = frame("system_a system_b", *[("a", "d")] * 200)
    study = study_of(
        ratings=judge(pairs, 0, np.random.default_rng(0), "rating"), collect={"systems": ["a", "d", "new"]}
    )
    assert hl.best(study).set_index("system")["status"].to_dict() == {"a": "contender", "new": "contender", "d": "out"}
    assert (hl.next_pairs(study, 10) == "new").any(axis=1).all()


def test_low_can_be_best():
    ratings = judge(frame("system_a system_b", *[("a", "d")] * 100), 0, np.random.default_rng(0), "rating")
    assert hl.best(study_of(ratings=ratings, criteria={"rating": {"best": "low"}}))["system"][0] == "d"


def test_an_open_collection_says_so_and_widens_its_intervals():
    ratings = judge(frame("system_a system_b", *[("a", "b")] * 160), 0, np.random.default_rng(0), "rating")
    closed, short = (study_of(ratings=ratings, collect={"views": views}) for views in (2, 3))
    assert hl.findings.collection(hl.collection(closed)) == ""
    assert "80 documents lack" in hl.findings.collection(hl.collection(short))
    for measure in (hl.scores, hl.compare, hl.wins, hl.rank):
        assert measure(short)["ci_high"][0] > measure(closed)["ci_high"][0]
    pd.testing.assert_frame_equal(hl.compare(short), hl.compare(closed, looks="any"))


def test_the_boundary_is_where_the_mixture_likelihood_ratio_is_one_over_alpha():
    error, scale = np.array([0.1]), 0.4
    radius = always_valid_radius(error, np.array([1e9]), scale, 0.05)[0]
    mixed = integrate.quad(lambda mean: stats.norm.pdf(radius, mean, 0.1) * stats.norm.pdf(mean, 0, scale), -3, 3)[0]
    assert mixed / stats.norm.pdf(radius, 0, 0.1) == pytest.approx(20, rel=1e-4)
    assert always_valid_p(2 * stats.norm.sf(radius / error), error, scale)[0] == pytest.approx(0.05, rel=1e-4)


def test_the_benchmark_drives_what_the_functions_give():
    design = Design("test", (0, -0.2, -1))
    collected = Collection(design, np.random.default_rng(0))
    collected.add_even(600)
    views = collected.views()
    columns = {"annotator": views.clusters.annotator, "document": views.clusters.document, "system": views.system}
    sides = np.where(views.side > 0, "left", "right")
    study = study_of(ratings=pd.DataFrame(columns).assign(rating=views.score, comparison=views.comparison, side=sides))
    race = Race(Fit(on_all_documents(views)), 0.2, 0.05)
    found = hl.best(study, tolerance=0.2).sort_values("system")["may_lead_by"]
    assert found.tolist() == pytest.approx(race.at_most[:, race.leader].tolist())
    assert pd.DataFrame(adaptive_run(design, seed) for seed in range(10))["wrong"].sum() <= 1
