import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hlstudy as hl
from builders import frame, marks_tables, rows, study_of


def test_planted_careless_highlighters_are_flagged_with_their_reasons():
    rng = np.random.default_rng(0)
    pull = rng.normal(size=(12, 1, 25)) * (np.arange(20) > 0)[:, None] + rng.normal(size=(12, 20, 25))
    pull[:, 1] = -np.arange(25)
    tables = marks_tables(**{f"d{n}": stats.rankdata(-p, axis=1) <= 5 for n, p in enumerate(pull)})
    tables["highlights"]["seconds"] = np.where(tables["highlights"]["annotator"] == "p2", 6, 60)
    study = study_of(**tables)
    reasons = hl.screen(study).query("flagged").set_index("annotator")["reasons"]
    assert set(reasons.index) == {"p0", "p1", "p2"}
    assert all(word in reasons[who] for who, word in [("p0", "random"), ("p1", "first-k"), ("p2", "speeder")])
    everyone, without = hl.with_and_without(study)["value"]
    assert without > everyone == hl.mean_agreement(study)["pooled_alpha"][0]


def test_one_document_each_is_too_little_data():
    tables = marks_tables(d=np.random.default_rng(1).random((30, 20)) < 0.2)
    assert set(hl.screen(study_of(**tables))["status"]) == {"too little data"}


def test_planted_careless_raters_are_flagged():
    rng = np.random.default_rng(2)
    views = pd.MultiIndex.from_product([range(20), range(14), ["left", "right"]]).to_frame(index=False)
    views = views.set_axis(["annotator", "document", "side"], axis=1).assign(system=["a", "b", "b", "a"] * 140)
    ratings = views.assign(rating=rng.random(560) + ((views["annotator"] == 0) & (views["side"] == "left")))
    votes = views.assign(sentence=0, vote=np.where(views["annotator"] == 1, 1, rng.choice([1, -1], 560)))
    flagged = hl.screen(study_of(ratings=ratings, votes=votes)).query("flagged")
    assert rows(flagged.assign(kind=flagged["reasons"].str.split(":").str[0]), "annotator kind") == [
        ("0", "always-left rater"),
        ("1", "always-up voter"),
    ]


def test_intentions_by_keywords_codebook_or_the_analyst():
    answers = frame(
        "annotator document text",
        ("a", "d", "It SUMMARIZES things"),
        ("b", "d", "monkeys"),
        ("c", "d", "Key facts, details"),
    )
    categories = ["summary", "uncoded", "facts and details"]
    assert hl.coded_intentions(study_of(intentions=answers))["category"].tolist() == categories
    own = hl.intentions(study_of(intentions=answers, codebook={"animals": ["monkey"]}))
    assert rows(own, "category answers") == [("animals", 1), ("uncoded", 2)]
    coded = study_of(intentions=answers.assign(category=["gist", "gist", None]))
    assert rows(hl.intentions(coded), "category answers") == [("gist", 2), ("uncoded", 1)]


@pytest.mark.parametrize(("best", "direction"), [(None, "lower"), ("low", "better"), ("high", "worse")])
def test_survey_shift_is_paired_by_person(best, direction):
    before, after = [4, 3, 4, 2, 4, 3, 4, 3, 2, 4], [2, 2, 1, 2, 3, 1, 2, 2, 1, 1]
    answers = [(p, "before", "news", v) for p, v in enumerate(before)] + [("alone", "After", "news", 4)]
    answers += [(p, "after", "news", v) for p, v in reversed(list(enumerate(after)))]
    row = hl.survey_shift(
        study_of(survey=frame("annotator phase item answer", *answers), survey_settings={"best": best})
    ).iloc[0]
    assert (row["people"], row["direction"]) == (10, direction)
    assert (row["change"], row["p"]) == pytest.approx((-1.6, stats.wilcoxon(after, before).pvalue))


def test_worded_answers_take_their_place_on_the_scale():
    answers = frame("annotator phase item answer", ("a", "before", "q", "Never"), ("a", "after", "q", "often"))
    assert hl.survey_shift(study_of(survey=answers))["direction"][0] == "not tested"
    scale = {"scale": ["never", "sometimes", "often"]}
    assert hl.survey_shift(study_of(survey=answers, survey_settings=scale))["change"][0] == 2


def test_participants_hide_answers_that_one_person_gave():
    answers = [(n, "profile", "age", 20 + n) for n in range(12)] + [
        (n, "profile", "town", f"T{max(n, 2)}") for n in range(12)
    ]
    table = hl.participants(study_of(survey=frame("annotator phase item answer", *answers)))
    assert rows(table, "answer people")[::4] == [("20 to 22", 3), ("T2", 3)]
    assert table["people"].tolist()[-1] == 9


def test_annotators_needed_at_the_papers_alpha():
    assert hl.annotators_needed(alpha=0.1596, reliability=[0.8, 0.9])["annotators"].tolist() == [22, 48]
    assert np.isinf(hl.annotators_needed(alpha=-0.1)["annotators"]).all()


def test_planning_before_any_data():
    table = hl.plan(gap=0.5, documents=[10, 20, 40], raters=[200])
    assert table["power"].is_monotonic_increasing
    assert rows(table, "cost source") == [(250, "assumed")] * 3
    assert hl.plan(gap=0, documents=40, raters=200)["power"][0] == pytest.approx(0.05, abs=0.015)


def test_variation_recovers_what_was_planted():
    from designs import EASE, LENIENCY, NOISE, Design, ratings

    design = Design("large", 100, 1, 1, raters=300, per_rater=50, gap=1)
    found = hl.variation(study_of(**ratings(design, np.random.default_rng(0))))
    expected = (np.hypot(EASE, LENIENCY), design.by_document, design.by_rater, NOISE)
    assert (found.shared, found.by_document, found.by_rater, found.noise) == pytest.approx(expected, abs=0.08)


def test_simulation_is_seeded_labelled_and_hits_its_alpha(simulated):
    again = hl.simulate(documents=6, sentences=15, annotators=8, raters=40, rng=1)
    assert all(table.equals(again.tables[name]) for name, table in simulated.tables.items())
    assert "simulated" in repr(simulated)
    assert hl.mean_agreement(hl.simulate(alpha=0.3, raters=0))["alpha"][0] == pytest.approx(0.3, abs=0.01)
    assert simulated.ratings.groupby("comparison")["rating"].nunique().eq(2).all()


def test_a_negated_keyword_does_not_count():
    expected = {
        "Not very helpful": "uncoded",
        "It isn’t useful or relevant": "uncoded",
        "doesnt explain": "uncoded",
        "unhelpful, un-important": "uncoded",
        "The methods used": "uncoded",
        "Not important, but helpful": "relevant",
        "Not only helpful": "relevant",
        "A key point that is never made": "important",
    }
    answers = frame("annotator document text", *((f"p{n}", "d", text) for n, text in enumerate(expected)))
    assert dict(rows(hl.coded_intentions(study_of(intentions=answers)), "text category")) == expected
    own = study_of(intentions=answers[:1], codebook={"good": ["helpful"], "bad": ["not very helpful"]})
    assert hl.coded_intentions(own)["category"].tolist() == ["bad"]
