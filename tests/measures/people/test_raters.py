"""Agreement among raters, and screening them."""

import krippendorff
import numpy as np
import pandas as pd
import pytest

import hlstudy as hl
from builders import frame, rows, study_of
from screening import CARELESS, Panel, judgements, with_random_batch

EXPERTS = {
    "ratings": Panel("", "ratings", 3, 30, 3, 5, criteria=2, noise=0.5),
    "rankings": Panel("", "rankings", 3, 30, 3, 5, noise=0.5),
    "preferences": Panel("", "preferences", 3, 150, 3, 2, noise=0.5),
    "votes": Panel("", "votes", 3, 40, 3, 6, noise=0.5),
}


def experts(table, careless=None, planted=0):
    return judgements(EXPERTS[table], np.random.default_rng(0), careless, planted)


def peer(table, unit, value, level):
    matrix = table.pivot(index="annotator", columns=unit, values=value).to_numpy(float)
    return krippendorff.alpha(matrix, level_of_measurement=level)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_each_criterion_has_its_own_alpha(level):
    ratings = experts("ratings")
    table = hl.rater_agreement(study_of(ratings=ratings), level=level).set_index("criterion")
    for criterion, part in ratings.groupby("criterion"):
        expected = [peer(part, ["document", "system"], "rating", each) for each in (level, "ordinal")]
        assert table.loc[str(criterion), ["alpha", "ordinal_alpha"]].tolist() == pytest.approx(expected)
    assert hl.rater_agreement(study_of(ratings=ratings), criterion="1")["criterion"].tolist() == ["1"]


def test_ranks_are_ordinal_and_choices_count_in_both_orders():
    ranks, choices = experts("rankings"), experts("preferences")
    table = hl.rater_agreement(study_of(rankings=ranks, preferences=choices)).set_index("by")
    won = choices["winner"].map({"A": 1, "tie": 0, "B": -1})
    both = pd.concat([choices.assign(order=0, won=won), choices.assign(order=1, won=-won)])
    assert table.loc["preference", "alpha"] == pytest.approx(peer(both, ["document", "order"], "won", "nominal"))
    assert table.loc["ranking", "alpha"] == pytest.approx(peer(ranks, ["document", "system"], "rank", "ordinal"))


def test_published_alphas(shared):
    ratings = pd.read_csv(shared / "studies/summeval/raw/ratings.csv")
    row = hl.rater_agreement(study_of(ratings=ratings), criterion="coherence").iloc[0]
    assert (row["alpha"], row["ordinal_alpha"]) == pytest.approx((0.5591, 0.5537), abs=5e-5)
    assert hl.rater_agreement(hl.load(shared / "studies/steen-ranks"))["alpha"][0] == pytest.approx(0.43, abs=5e-3)


def test_a_repeated_answer_is_shared_and_never_compared_with_itself():
    answers = [("a", "d", "c1", 1), ("a", "d", "c2", 2), ("b", "d", "c3", 1), ("a", "e", "c4", 3), ("a", "e", "c5", 3)]
    ratings = frame("annotator document comparison rating", *answers).assign(system="x")
    assert rows(hl.rater_agreement(study_of(ratings=ratings)), "units raw_agreement") == [(1, 0.5)]


def test_unknown_levels_and_worded_ordinal_answers_are_refused():
    with pytest.raises(hl.StudyError, match="ordinal"):
        hl.rater_agreement(study_of(ratings=experts("ratings")), level="ordnal")
    with pytest.raises(hl.StudyError, match="needs numbers"):
        hl.alpha([["low", "high"], ["low", "low"]], level="ordinal")


@pytest.mark.parametrize("table", EXPERTS)
def test_names_row_order_and_direction_change_nothing(table):
    rng = np.random.default_rng(1)
    given = judgements(Panel("", table, 8, 40, 4, 2 if table == "preferences" else 4), rng, "reversed", 1)
    if table == "ratings":  # Some units are judged again in another comparison.
        again = given.sample(frac=0.3, random_state=0).assign(comparison="again")
        given = pd.concat([given.assign(comparison="first"), again.assign(rating=rng.integers(1, 6, len(again)))])
    other = given.sample(frac=1, random_state=1)
    other = other.assign(annotator=9 - other["annotator"], document=99 - other["document"])
    if table == "preferences":
        other = other.replace({"A": "Z"})
    else:
        other["system"] = 9 - other["system"]
        score = given.columns.intersection(["rating", "rank", "vote"])[0]
        other[score] = given[score].min() + given[score].max() - other[score]
    first, second = (study_of(**{table: each}) for each in (given, other))
    pd.testing.assert_frame_equal(hl.rater_agreement(first), hl.rater_agreement(second))
    same = ["status", "correlation"]
    pd.testing.assert_frame_equal(hl.screen(first)[same], hl.screen(second)[same][::-1].reset_index(drop=True))


@pytest.mark.parametrize("careless", CARELESS)
@pytest.mark.parametrize("table", EXPERTS)
def test_one_careless_expert_of_three_is_flagged_alone(table, careless):
    flags = hl.screen(study_of(**{table: experts(table, careless, 1)}))
    assert flags["status"].tolist() == ["flagged", "ok", "ok"]
    expected = "always-" if (table, careless) == ("votes", "one answer") else careless.replace(" ", "-")
    assert flags["reasons"][0].startswith(expected)


def test_flat_and_reversed_raters_beside_three_who_agree_exactly():
    answers = {"a": (5, 2), "b": (5, 2), "c": (5, 2), "flat": (3, 3), "reversed": (1, 4)}
    ratings = [(who, d, s, given[s]) for who, given in answers.items() for d in range(20) for s in (0, 1)]
    flags = hl.screen(study_of(ratings=frame("annotator document system rating", *ratings)))
    assert flags["status"].tolist() == ["ok"] * 3 + ["flagged"] * 2


def test_a_crowd_at_the_ceiling_is_rarely_wronged():
    panel = Panel("", "ratings", 200, 600, 5, 4, middle=5.2)
    assert hl.screen(study_of(ratings=judgements(panel, np.random.default_rng(0))))["flagged"].mean() <= 0.03


def test_plenty_of_answers_is_never_too_little_data():
    ratings = experts("ratings")
    alone = ratings.assign(document=ratings["document"] + 100 * ratings["annotator"])
    for given in (alone, ratings.assign(rating=5)):
        flags = hl.screen(study_of(ratings=given))
        assert set(flags["status"]) == {"nobody to compare with"}
        assert hl.findings.screen(flags).startswith("It cannot be checked: nobody could be screened")


def test_ids_that_hold_within_a_document_are_not_counted_as_people():
    study = study_of(ratings=experts("ratings"), annotator_ids="per_document")
    assert "90 sets of answers" in hl.findings.screen(hl.screen(study))


def test_a_criterion_at_chance_does_not_clear_those_who_judged_only_that():
    random = judgements(EXPERTS["preferences"], np.random.default_rng(1), "unrelated", 3)
    study = study_of(ratings=experts("ratings"), preferences=random.assign(annotator=random["annotator"] + 3))
    assert hl.screen(study)["status"].tolist() == ["ok"] * 3 + ["agreement at chance"] * 3


def test_of_two_opposite_raters_neither_is_blamed():
    flags = hl.screen(study_of(ratings=experts("ratings", "reversed", 1).query("annotator < 2")))
    assert set(flags["status"]) == {"agreement at chance"}


@pytest.mark.parametrize("table", EXPERTS)
def test_agreement_at_chance_is_said_and_nobody_is_blamed_or_cleared(table):
    study = study_of(**{table: judgements(EXPERTS[table], np.random.default_rng(1), "unrelated", 3)})
    assert hl.findings.at_chance(hl.rater_agreement(study)).startswith("Raters agree no better than chance")
    flags = hl.screen(study)
    assert set(flags["status"]) == {"agreement at chance"}
    assert "flagged" not in hl.findings.screen(flags)
    assert hl.findings.at_chance(hl.rater_agreement(study_of(**{table: experts(table)}))) == ""


def test_at_chance_names_its_criteria_and_needs_enough_data():
    random = experts("ratings", "unrelated", 3).query("criterion == 0").assign(criterion="style")
    good = experts("ratings").query("criterion == 0").assign(criterion="facts")
    said = hl.findings.at_chance(hl.rater_agreement(study_of(ratings=pd.concat([good, random]))))
    assert "style ratings" in said
    assert "facts" not in said
    assert hl.findings.at_chance(hl.rater_agreement(study_of(ratings=random.query("document < 2")))) == ""


def test_raters_who_differ_only_in_leniency_are_not_at_chance():
    ratings = experts("ratings")
    table = hl.rater_agreement(study_of(ratings=ratings.assign(rating=ratings["rating"] + 4 * ratings["annotator"])))
    assert (table["alpha"] < 0).all()
    assert not table["at_chance"].any()


def test_a_random_batch_beside_an_honest_one_is_unrelated():
    flags = hl.screen(study_of(ratings=with_random_batch(EXPERTS["ratings"], np.random.default_rng(0))))
    assert flags["reasons"].str.startswith("unrelated").tolist() == [False] * 3 + [True] * 3


def test_without_the_flagged_is_the_study_without_them(simulated):
    gone = simulated.votes["annotator"].unique()[:7]
    table = hl.with_and_without(simulated, pd.DataFrame({"annotator": gone, "flagged": True}))
    for by in ("rating", "vote"):
        found = table[(table["measure"] == f"mean {by}") & (table["sample"] == "without flagged")]
        expected = hl.scores(simulated.without(gone), by=by).set_index("system").loc[found["system"]]
        assert found[["value", "ci_low"]].to_numpy() == pytest.approx(expected[["estimate", "estimate_low"]].to_numpy())


def test_with_and_without_keeps_criteria_apart_and_knows_that_low_ranks_are_best():
    firsts = {"clarity": {"a": "X", "b": "Y", "c": "Y"}, "facts": dict.fromkeys("abc", "X")}
    ranks = [
        (who, document, criterion, system, 1 if system == first else 2)
        for criterion, people in firsts.items()
        for who, first in people.items()
        for document in "de"
        for system in "XY"
    ]
    study = study_of(rankings=frame("annotator document criterion system rank", *ranks))
    table = hl.with_and_without(study, frame("annotator flagged", ("b", True), ("c", True)))
    assert table.query("system == 'X'")["value"].tolist() == pytest.approx([5 / 3, 1, 1, 1])
    assert hl.findings.with_and_without(table) == (
        "Without those flagged, no mean rank for clarity moves by more than 0.67, and the best (lowest) is that of X, "
        "where it was that of Y; no mean rank for facts changes."
    )
