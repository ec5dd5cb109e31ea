import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import hlstudy as hl


def ratings(seed=0, people=(8, 8), documents=20, liking=0.0, leniency=0.0, taste=1, systems="wxyz"):
    """Everyone rates everything. Group a likes w more by ``liking``, and sees quality times ``taste``."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([range(sum(people)), range(documents), range(len(systems))])
    person, document, system = (index.get_level_values(level).to_numpy() for level in range(3))
    in_a = person < people[0]
    quality = rng.normal(size=(documents, len(systems)))[document, system]
    rating = np.where(in_a, taste, 1) * quality + in_a * (leniency + liking * (system == 0))
    rating += rng.normal(0, 0.7, len(index)) + rng.normal(0, 0.2, (sum(people), len(systems)))[person, system]
    columns = {"annotator": person, "document": document, "system": np.array(list(systems))[system], "rating": rating}
    return pd.DataFrame(columns).assign(pool=np.where(in_a, "a", "b"), genre=np.where(document < 6, "news", "talk"))


def differences(frame, per="pool", table="ratings"):
    return hl.group_differences(hl.Study.from_frames(**{table: frame}), per)


@pytest.mark.parametrize("per", ["pool", "genre"])
def test_differences_are_those_of_the_groups_alone(per):
    frame = ratings(liking=1)
    table = differences(frame, per)
    means = frame.groupby([per, "system"])["rating"].mean().unstack()
    leads = means.sub(means.mean(axis=1), axis=0)
    assert table["difference"][:4].tolist() == pytest.approx((leads.iloc[0] - leads.iloc[1]).tolist(), abs=1e-6)
    a, b = (hl.rater_agreement(hl.Study.from_frames(ratings=own))["alpha"][0] for _, own in frame.groupby(per))
    assert table["difference"][4] == pytest.approx(a - b)


def test_a_planted_liking_is_found_and_leniency_is_not():
    table = differences(ratings(liking=1))
    assert table["separated"][0]
    assert table["ci_low"][0] < 0.75 < table["ci_high"][0]
    assert hl.findings.group_differences(table).startswith("The groups of “pool” differ in how far some systems lead.")
    said = hl.findings.group_differences(differences(ratings(leniency=2)))
    assert said.startswith("There is no clear difference")
    assert "does not show that they are alike" in said


def test_false_differences_are_rare():
    found = [differences(ratings(seed, people=(3, 9)), ("pool", "genre")[seed % 2]) for seed in range(20)]
    assert sum(table["separated"].any() for table in found) <= 2


def test_with_a_document_for_each_person_it_is_close_to_a_t_test():
    frame = ratings(people=(25, 25), documents=1, liking=0.8, systems="wx").assign(document=lambda f: f["annotator"])
    gaps = frame.pivot(index=["pool", "annotator"], columns="system", values="rating").diff(axis=1)["x"]
    test = ttest_ind(gaps["a"], gaps["b"])
    row = differences(frame).iloc[0]
    assert abs(row["difference"]) == pytest.approx(abs(gaps["a"].mean() - gaps["b"].mean()) / 2)
    width = np.ptp(test.confidence_interval()) / 2
    assert row["ci_high"] - row["ci_low"] == pytest.approx(width, rel=0.1)
    assert row["p_adjusted"] == row["p"]


def test_opposite_tastes_explain_agreement_at_chance_and_noise_does_not():
    frame = ratings(taste=-1)
    assert "“pool” explains at least part" in hl.findings.group_differences(differences(frame))
    frame["pool"] = frame["annotator"] % 2
    assert "no clear sign that “pool” explains" in hl.findings.group_differences(differences(frame))


def test_one_person_is_not_a_group_and_a_missing_system_is_listed():
    assert differences(ratings(people=(1, 8), liking=3))["p"].isna().all()
    table = differences(ratings().query("pool == 'a' or system != 'z'")).set_index("system")
    assert table.loc["z", "note"] == "not compared with the other systems in both groups"
    assert table.loc[list("wxy"), "difference"].sum() == pytest.approx(0, abs=1e-8)


def test_rankings():
    frame = ratings(liking=2)
    frame["rank"] = frame.groupby(["annotator", "document"])["rating"].rank(ascending=False).astype(int)
    row = differences(frame.drop(columns="rating"), table="rankings").iloc[0]
    assert row["separated"]
    assert row["difference"] < 0


def test_biographies(shared):
    study = hl.load(shared / "studies" / "biographies")
    # From the published counts of textrank, matchsum and neither.
    published = {"age": ((147, 193, 30), (94, 106, 15)), "gender": ((88, 113, 20), (153, 186, 25))}
    for per, counts in published.items():
        a, b = ((matchsum + ties / 2) / (textrank + matchsum + ties) for textrank, matchsum, ties in counts)
        table = hl.group_differences(study, per)
        assert table["difference"][0] == pytest.approx(a - b)
        assert hl.findings.group_differences(table).startswith("There is no clear difference")


def marked(experts_mark, crowd_marks):
    rows = [
        {"annotator": f"{pool}{person}", "document": document, "sentence": sentence, "pool": pool}
        for pool, people, marks in (("expert", 3, experts_mark), ("crowd", 5, crowd_marks))
        for person in range(people)
        for document in range(8)
        for sentence in marks(person, document)
    ]
    sentences = [{"document": d, "sentence": s, "text": f"Text {s}."} for d in range(8) for s in range(1, 13)]
    return hl.Study.from_frames(sentences=pd.DataFrame(sentences), highlights=pd.DataFrame(rows))


def test_consensus_by_hand():
    study = marked(lambda person, document: [1, 2, 3 + person], lambda person, document: [1, 2, 9][: 2 + document % 2])
    table = hl.group_consensus(study, "pool")
    row = table.set_index("group_a").loc["crowd"]
    assert row[["precision", "recall", "f1"]].tolist() == pytest.approx([0.8, 1, 8 / 9])
    assert row[["f1_to_one_b", "f1_among_b"]].tolist() == pytest.approx([4 / 5.5, 2 / 3])
    assert "“crowd” can stand in for one of “expert”" in hl.findings.group_consensus(table)
    assert hl.group_differences(study, "pool")["value_a"].tolist() == [1]


def test_a_crowd_that_marks_other_things_falls_short():
    study = marked(lambda person, document: [1, 2, 3 + person], lambda person, document: [8, 9, 1][: 2 + document % 2])
    assert "falls short" in hl.findings.group_consensus(hl.group_consensus(study, "pool"))
    alpha = hl.group_agreement(study, by="pool").set_index("pairs")["alpha"]
    assert alpha["within"] > 0.5 > 0 > alpha["between"]


@pytest.mark.parametrize("seed", range(5))
def test_intervals_of_group_agreement_stay_in_range(seed):
    table = hl.group_agreement(hl.simulate(documents=2, sentences=6, annotators=5, raters=5, rng=seed))
    limit = np.where(table["pairs"] == "within - between", 2, 1)
    assert not (table[["ci_low", "ci_high"]].abs().max(axis=1) > limit).any()
