"""Criteria, rankings, scales and people without ids."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hlstudy as hl
from builders import CASES, frame, jsonl, load, rows, study_of
from hlstudy.stats.letters import letter_groups
from hlstudy.study.building.answers.scales import far_off
from hlstudy.words import slug


def rated(seed=0, raters=4, documents=12, systems="abcd", criteria=("fluency", "truth")):
    """Ratings from 1 to 5. Later systems are more fluent, and less true."""
    rng = np.random.default_rng(seed)
    levels = [range(raters), range(documents), systems, criteria]
    index = pd.MultiIndex.from_product(map(list, levels), names=["annotator", "document", "system", "criterion"])
    table = index.to_frame(index=False)
    quality = table["system"].map({name: 2 + 0.7 * n for n, name in enumerate(systems)})
    quality = quality.where(table["criterion"] == criteria[0], 6 - quality)
    return table.assign(rating=np.clip(np.rint(quality + rng.normal(0, 0.8, len(table))), 1, 5))


def test_a_criterion_column_gives_a_winner_for_each():
    study = hl.load(CASES / "criterion-column")
    assert study.dropped.empty
    expected = [("fluency", "B", 5), ("fluency", "A", 1), ("relevance", "A", 5), ("relevance", "B", 1)]
    assert rows(hl.results(study), "criterion system mean") == expected


@pytest.mark.parametrize("name", ["scores", "compare", "results", "wins", "rank", "deltas", "paper_tests", "plan"])
def test_each_criterion_is_measured_as_if_it_were_alone(name):
    table, measure = rated(), getattr(hl, name)
    study, alone = study_of(ratings=table), study_of(ratings=table[table["criterion"] == "truth"])
    stacked = measure(study).query("criterion == 'truth'").reset_index(drop=True)
    pd.testing.assert_frame_equal(stacked, measure(alone))
    pd.testing.assert_frame_equal(stacked, measure(study, criterion="truth"))
    with pytest.raises(hl.StudyError, match="Did you mean 'truth'"):
        measure(study, criterion="truht")


def test_settings_survive_a_merge():
    means = hl.scores(study_of(ratings=rated()), confidence_level=0.5)
    merged = means.merge(frame("system size", *[(name, 1) for name in "abcd"]))
    assert hl.plots.scores(merged[merged["criterion"] == "truth"]).get_xlabel() == "Mean rating (50% interval)"


def test_a_wide_table_equals_a_long_one(tmp_path):
    long = rated()
    wide = long.pivot(index=["annotator", "document", "system"], columns="criterion", values="rating").reset_index()
    expected = hl.results(study_of(ratings=long))
    study = load(tmp_path, {"ratings.csv": wide})
    pd.testing.assert_frame_equal(hl.results(study), expected)
    assert study.sources["note"][0] == "Each of these columns is a criterion: fluency, truth."
    for extra in ({"years": 30 + wide["annotator"]}, {"group": wide["annotator"] % 2 + 1}, {"comment": "fine"}):
        with pytest.raises(hl.StudyError, match=r"\[criteria.fluency\]"):
            study_of(ratings=wide.assign(**extra))
        named = study_of(ratings=wide.assign(**extra), criteria={"fluency": {}, "truth": {}})
        pd.testing.assert_frame_equal(hl.results(named), expected)


def test_a_misspelt_criterion_is_refused():
    with pytest.raises(hl.StudyError, match="Did you mean 'fluency'"):
        study_of(ratings=rated(), criteria={"fluncy": {"best": "low"}})


def test_ranks_crown_the_lowest_and_feed_wins():
    given = [("p", "d", "a", 1), ("p", "d", "b", 2), ("p", "d", "c", 2), ("q", "d", "a", 1), ("q", "d", "c", 2)]
    study = study_of(rankings=frame("annotator document system rank", *given, ("q", "d", "b", 3), ("r", "d", "a", "")))
    assert rows(hl.scores(study, by="ranking"), "system mean") == [("a", 1), ("c", 2), ("b", 2.5)]
    assert rows(hl.wins(study), "system views wins ties") == [("a", 4, 4, 0), ("c", 4, 1.5, 1), ("b", 4, 0.5, 1)]
    assert hl.rank(study)["system"].tolist() == ["a", "c", "b"]
    assert study.dropped["reason"].tolist() == ["skipped: no rank"]
    assert set(study.judgements["kind"]) == {"ranking"}


def test_best_worst_is_the_share_of_best_minus_the_share_of_worst():
    answers = {"p": ["Best", "", "worst"], "q": ["best", "worst", ""], "r": ["", "best", "WORST"], "s": ["", "", ""]}
    table = frame(
        "annotator system rank", *[(p, s, a) for p in answers for s, a in zip("abc", answers[p], strict=True)]
    )
    study = study_of(rankings=table.assign(document="d"))
    assert hl.scores(study).set_index("system")["mean"].to_dict() == pytest.approx({"a": 2 / 3, "b": 0, "c": -2 / 3})
    assert len(study.dropped) == 3
    with pytest.raises(hl.StudyError, match="other rows say best or worst"):
        study_of(rankings=table.assign(document="d").replace({"WORST": "3"}))


def test_a_code_for_no_answer_is_refused_and_each_remedy_works(tmp_path):
    with pytest.raises(hl.StudyError, match="far from all others") as refusal:
        hl.load(CASES / "minus-99")
    files = {"ratings.csv": (CASES / "minus-99/raw/ratings.csv").read_text()}
    remedy = refusal.value.problems[0].remedy
    skipped = load(tmp_path / "a", files, "[read]\n" + re.search(r"missing = \[.*?\]", remedy)[0])
    assert hl.scores(skipped)["system"][0] == "A"
    assert set(skipped.dropped["reason"]) == {"skipped: no rating"}
    assert load(tmp_path / "b", files, remedy.rpartition(": ")[2]).ratings["rating"].min() == -99


def test_a_rating_outside_its_scale_is_refused():
    with pytest.raises(hl.StudyError, match="rating 5 is outside the scale of 'truth', 1 to 4"):
        study_of(ratings=rated(), criteria={"truth": {"scale": [1, 4]}})


@pytest.mark.parametrize(
    ("usual", "others", "refused"),
    [
        (range(1, 6), [99, -99], True),
        (range(1, 6), [55], True),
        (range(1, 6), [-1], True),
        (range(101), [-99, 999], True),
        (range(1, 4), [5], False),
        (range(8, 11), [1], False),
        (range(20), [99, 100], False),
        (range(-10, 11), [-9], False),
        (range(2), [-1], False),
    ],
)
def test_which_values_are_far_off(usual, others, refused):
    assert set(far_off(np.array([*usual] * 30 + others, dtype=float))) == (set(others) if refused else set())


def test_a_lone_raters_system_is_not_called_ahead():
    study = hl.load(CASES / "lone-rater")
    said = hl.findings.compare(hl.scores(study), hl.compare(study))
    assert "C" not in said.partition("Only one rater judged C")[0].replace("Co", "")


def test_ids_that_hold_within_a_document_count_answers():
    table = rated(criteria=["truth"])
    study = study_of(ratings=table, annotator_ids="per_document")
    assert study.ratings["annotator"].nunique() == 4 * 12
    assert "48" not in hl.findings.overview(study) + hl.methods_paragraph(study)
    assert hl.rater_views(study) == ["sample"]
    nameless = study_of(ratings=table.drop(columns="annotator"), annotator_ids="per_document")
    assert hl.scores(nameless)["mean"].tolist() == pytest.approx(hl.scores(study)["mean"].tolist())


def test_nested_each_keeps_the_outer_keys(tmp_path):
    reviews = {"x": {"reviews": [{"who": "p", "truth-rating": 4, "truth-rank": 1}]}, "y": {"reviews": []}}
    toml = """[[read.tables]]
    file = "all.jsonl"
    table = "ratings"
    each = ["questions", "value", "value.reviews", "item"]
    match = "{criterion}-rating"
    columns = { document = ["story", "key1"], system = "key2", annotator = "item3.who" }"""
    study = load(tmp_path, {"all.jsonl": jsonl({"story": 0, "questions": {"q": reviews}})}, toml)
    assert rows(study.ratings, "annotator document system criterion rating") == [("p", "0|q", "x", "truth", 4)]


@given(st.integers(1, 9), st.integers(0, 10**6))
def test_two_systems_share_a_letter_exactly_when_they_are_not_separated(size, seed):
    upper = np.triu(np.random.default_rng(seed).random((size, size)) < 0.5, 1)
    letters = letter_groups(upper | upper.T)
    assert letters[0].startswith("a")
    assert all(letters)
    for a, b in combinations(range(size), 2):
        assert set(letters[a]).isdisjoint(letters[b]) == upper[a, b]


def test_criteria_make_safe_and_distinct_file_names():
    names = ["fluency", "a b", "a-b", "a/b", "a:b", "..", "流暢"]
    assert all(re.fullmatch(r"[\w-]+", slug(name)) for name in names)
    assert len(set(map(slug, names))) == len(names)


def everything(study, names, sign=1):
    """Every result that is about one system or pair, keyed by the original names."""
    found = {}
    for measure, columns in ((hl.wins, ["win_rate", "ci_low"]), (hl.rank, ["strength", "ci_low"])):
        for row in measure(study).to_dict("records"):
            found |= {(measure, c, names[row["system"]]): row[c] for c in columns}
    for row in hl.scores(study).itertuples():
        found["width", names[row.system]] = row.ci_high - row.ci_low
    for raters in ("sample", "fixed"):
        for row in hl.compare(study, raters=raters).itertuples():
            a, b = names[row.system_a], names[row.system_b]
            found[raters, "difference", min(a, b), max(a, b)] = sign * row.difference * (1 if a < b else -1)
            found[raters, "p", min(a, b), max(a, b)] = row.p_adjusted
    found |= hl.rater_agreement(study).iloc[0][["alpha", "ci_low", "raw_agreement"]].to_dict()
    return found | {"flagged": hl.screen(study)["flagged"].sum()}


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(["rating", "ranking", "preference"]))
def test_names_row_order_and_the_direction_of_a_scale_change_nothing(seed, by):
    rng = np.random.default_rng(seed)
    table = rated(seed, criteria=[by]).sample(frac=0.9, random_state=seed)
    if by == "ranking":
        table["rank"] = table.groupby(["annotator", "document"])["rating"].rank(ascending=False, method="min")
    if by == "preference":
        both = table.merge(table, on=["annotator", "document", "criterion"]).query("system_x < system_y")
        winner = np.select([both.rating_x > both.rating_y, both.rating_x < both.rating_y], ["left", "right"], "tie")
        table = both.assign(left=both["system_x"], right=both["system_y"], winner=winner)
        table = table[["annotator", "document", "left", "right", "winner"]]
    expected = everything(study_of(**{f"{by}s": table}), {name: name for name in "abcd"})

    renamed = dict(zip("abcd", rng.permutation(list("wxyz")), strict=True))
    other = table.sample(frac=1, random_state=seed + 1)
    for column in other.columns.intersection(["system", "left", "right"]):
        other[column] = other[column].map(renamed)
    other["annotator"], other["document"] = (rng.permutation(20)[other[c]] for c in ("annotator", "document"))
    criteria, sign = {}, 1
    if by == "rating":
        other["rating"], criteria, sign = 6 - other["rating"], {by: {"best": "low"}}, -1
    found = everything(study_of(**{f"{by}s": other}, criteria=criteria), {v: k for k, v in renamed.items()}, sign)
    assert found == pytest.approx(expected, nan_ok=True, abs=1e-6)
