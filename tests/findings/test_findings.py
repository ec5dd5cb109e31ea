"""Each claim that a finding makes is checked against its table, on random and degenerate studies."""

import re
from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hlstudy as hl
from builders import CASES, frame, marks_tables, rows, study_of
from hlstudy.findings.claims import Claim as C
from hlstudy.findings.finding import Interval

TABLES = {
    "agreement": lambda s: [hl.mean_agreement(s)],
    "position": lambda s: [hl.mean_agreement(s)],
    "compare": lambda s: [hl.scores(s), hl.compare(s)],
    "rouge": lambda s: [hl.rouge_means(hl.rouge(s)), hl.rouge_tests(hl.rouge(s))],
    "at_chance": lambda s: [hl.rater_agreement(s)],
    "leaderboard": lambda s: [hl.leaderboard(s, methods=["lead", "crowd"])],
    "versus_people": lambda s: [hl.versus_people(s, methods=["lead"])],
    "plan": lambda s: [hl.plan(s, documents=[10, 40])],
    "rouge_check": lambda s: [hl.rouge_check(s, pairs=2)],
}
FINDINGS = [name for name in hl.findings.__all__ if name != "overview"]


def tables_for(name, study):
    return TABLES[name](study) if name in TABLES else [getattr(hl, name)(study)]


def random_study(seed):
    """Often tiny, constant, tied or with gaps."""
    rng = np.random.default_rng(seed)
    people, documents = rng.choice([1, 2, 4, 8]), rng.choice([1, 2, 6, 10])
    systems = list("abcd"[: rng.integers(1, 5)])
    signal, noise = rng.choice([0, 1, 3]), rng.choice([0, 0.5, 2])
    marks = {
        f"d{d}": signal * rng.normal(size=5) + noise * rng.normal(size=(people, 5)) > 0.5 for d in range(documents)
    }
    tables = marks_tables(**marks)
    tables["highlights"]["label"] = rng.choice(["x", "y"], len(tables["highlights"]))
    runs = [(s, d, rng.choice([0, 1, 2, None])) for s in systems for d in marks if rng.random() < 0.9 or d == "d0"]
    criteria = ["fluency", "truth"][: rng.integers(1, 3)]
    levels = [[f"p{p}" for p in range(people)], list(marks), systems, criteria]
    ratings = pd.MultiIndex.from_product(levels, names=["annotator", "document", "system", "criterion"]).to_frame(False)
    quality = ratings["system"].map(dict(zip(systems, signal * rng.integers(0, 3, len(systems)) / 2, strict=True)))
    ratings["rating"] = np.clip(np.rint(2 + quality + noise * rng.normal(size=len(ratings))), 1, 5)
    ratings["side"] = rng.choice(["left", "right"], len(ratings))
    phases = [
        (f"p{p}", phase, "news", rng.integers(3)) for p in range(people) for phase in ("before", "after", "profile")
    ]
    return study_of(
        **tables,
        systems=frame("system document sentence", *runs),
        ratings=ratings[(rng.random(len(ratings)) < rng.choice([0.6, 1])) | (ratings["annotator"] == "p0")],
        references=frame("document text", *[(d, f"Sentence {rng.integers(3)} of {d}.") for d in marks]),
        survey=frame("annotator phase item answer", *phases),
        intentions=frame("annotator document text", ("p0", "d0", rng.choice(["the main point", "no idea"]))),
        criteria={"fluency": {"best": rng.choice(["low", "high"])}},
    )


def top(table, column, low=False):
    best = table[column].min() if low else table[column].max()
    return set(table.loc[np.isclose(table[column], best), "system"])


def leaders(means):
    if "measure" in means:
        return top(means.query("metric == 'rouge1' and measure == 'f1'"), "mean")
    return top(means[means["comparable"]], "estimate", means["best"].iloc[0] == "low")


def beats(tests, winner, loser):
    tests = tests[tests["metric"] == "rouge1"] if "metric" in tests else tests
    sign = -1 if "best" in tests and tests["best"].iloc[0] == "low" else 1
    pairs = tests[tests["separated"]].itertuples()
    return any((r.system_a, r.system_b)[:: int(np.sign(sign * r.difference))] == (winner, loser) for r in pairs)


def is_behind(system, means, tests):
    return all(beats(tests, leader, system) for leader in leaders(means))


def ahead_of_all(f, table, tests):
    return all(is_behind(system, table, tests) for system in set(table["system"]) - leaders(table))


def only_contender(f, table, tests=None):
    if "had" in table:
        return set(table.query("comparable and may_be_best")["system"]) == leaders(table)
    alone = table.groupby(["metric", "measure"] if "metric" in table else "source")["may_be_best"].sum() == 1
    return alone.any() or table["may_be_best_own"].sum() == 1


def best_among(f, table, tests=None):
    if "had" in table:
        return list(f.systems) == table.query("comparable and may_be_best")["system"].tolist()
    return set(f.systems) <= set(table["system"])


def clear_on(means, tests):
    found = set()
    for name, part in means.groupby("criterion"):
        own, rest = tests[tests["criterion"] == name], set(part["system"]) - leaders(part)
        if len(leaders(part)) == 1 and rest and all(is_behind(system, part, own) for system in rest):
            found.add(name)
    return found


def closest(f, table):
    column = "f1" if "f1" in table else "hit_rate"
    return np.allclose(table.set_index("system").loc[list(f.systems), column], f.numbers["value"])


def first_by_rouge(f, means, tests):
    return (f.systems[0], f.numbers["value"]) in rows(means.groupby(["metric", "measure"]).head(1), "system mean")


def verdict(name):
    return lambda f, t: set(f.systems) == set(t.loc[t["comparable"] & (t["verdict"] == name), "system"])


def rouge1(table):
    return table.query("metric == 'rouge1' and measure == 'f1'")


def first_kind(table):
    return table.dropna(subset="alpha")["alpha"]


HOLDS = {
    C.JUDGED_BEST: lambda f, m, t: set(f.systems) == leaders(m) and len(f.systems) == 1,
    C.JUDGED_TIE: lambda f, m, t: set(f.systems) == leaders(m) and len(f.systems) > 1,
    C.NO_CLEAR_BEST: lambda f, m, t: m.query("comparable")["may_be_best"].all(),
    C.SHORT_OF: lambda f, m, t: not t["separated"].any() and f.numbers["what"] in set(t["limited_by"]),
    C.AHEAD_OF_ALL: ahead_of_all,
    C.ONLY_CONTENDER: only_contender,
    C.BEST_AMONG: best_among,
    C.BEHIND: lambda f, m, t: all(is_behind(s, m, t) for s in f.systems),
    C.LONE_RATER: lambda f, m, t: set(f.systems) == set(m.query("not comparable and n > 1")["system"]),
    C.MEANS_DIFFER: lambda f, m, t: (*f.systems, f.numbers["mean"], f.numbers["had"]) in rows(m, "system mean had"),
    C.PAIRS_SEPARATED: lambda f, m, t: f.numbers["separated"] == t["separated"].sum(),
    C.BEST_ON_ALL: lambda f, m, t: all(leaders(part) == set(f.systems) for _, part in m.groupby("criterion")),
    C.FIRST_ON: lambda f, m, t: all(leaders(m[m["criterion"] == c]) == set(f.systems) for c in f.numbers["criteria"]),
    C.CLEAR_ON_ALL: lambda f, m, t: clear_on(m, t) == set(m["criterion"]),
    C.CLEAR_ON_SOME: lambda f, m, t: clear_on(m, t) == set(f.numbers["criteria"]),
    C.CLEAR_ON_NONE: lambda f, m, t: not clear_on(m, t),
    C.WINS_MOST: lambda f, t: {*f.systems} == top(t, "estimate") and len(f.systems) == 1,
    C.SETTLED: lambda f, t: t["may_lead_by"][t["status"] != "out"].max() <= f.numbers["tolerance"],
    C.OUT: lambda f, t: set(f.systems) == set(t.query("status == 'out'")["system"]),
    C.RACE_OPEN: lambda f, t: "best" not in set(t["status"]),
    C.CONTENDERS: lambda f, t: set(f.systems) == set(t.query("status == 'contender'")["system"]),
    C.NONE_CLOSER: lambda f, t: not t[t["level"] == f.numbers["scope"].split()[1][:-1]]["separated"].any(),
    C.WINS_TIE: lambda f, t: {*f.systems} == top(t, "estimate"),
    C.MAY_BE_EVEN: lambda f, t: not t.loc[t["estimate"].idxmax(), "estimate_low"] > 0.5,
    C.STRONGEST: lambda f, t: {*f.systems} == top(t, "strength") and len(f.systems) == 1,
    C.STRENGTH_TIE: lambda f, t: {*f.systems} == top(t, "strength"),
    C.SIDE_BIAS: lambda f, t: not t["ci_low"].iloc[0] <= 0.5 <= t["ci_high"].iloc[0] and t["ci_low"].notna().all(),
    C.NO_SIDE_BIAS: lambda f, t: not (t["ci_low"].iloc[0] > 0.5 or t["ci_high"].iloc[0] < 0.5),
    C.AGREE_YES: lambda f, t: first_kind(t).min() >= 0.667,
    C.AGREE_PARTLY: lambda f, t: first_kind(t).max() >= 0.33 and first_kind(t).min() < 0.667,
    C.AGREE_A_LITTLE: lambda f, t: 0 < first_kind(t).max() < 0.33,
    C.AGREE_NO: lambda f, t: first_kind(t).max() < 0.33,
    C.AGREE_LESS: lambda f, t: t["ci_high"].iloc[0] < 0,
    C.AT_CHANCE: lambda f, t: len(f.numbers["what"]) == t["at_chance"].sum() > 0,
    C.CLOSEST: closest,
    C.FEW_DOCUMENTS: lambda f, t, *_: not t.set_index("system").loc[list(f.systems), "comparable"].any(),
    C.MOST_OVERLAP: lambda f, t: {*f.systems} == top(t.query("comparable and system != 'crowd'"), "crowd_overlap"),
    C.BETTER: verdict("better"),
    C.AS_GOOD: verdict("as good"),
    C.BELOW: verdict("behind"),
    C.WORSE: verdict("worse"),
    C.UNDECIDED: lambda f, t: not (t.set_index("system").loc[list(f.systems), "ci_high"] < 0).any(),
    C.TOP_ROUGE: first_by_rouge,
    C.TRACKS_YES: lambda f, t: (rouge1(t).groupby("criterion")["pearson"].first() >= 0.8).all(),
    C.TRACKS_PARTLY: lambda f, t: (rouge1(t)["pearson"] > 0).any(),
    C.TRACKS_NO: lambda f, t: (
        not any(
            (part["ci_low"] > 0).any() and part["pearson"].dropna().iloc[0] >= 0.3
            for _, part in rouge1(t).groupby("criterion")
        )
    ),
    C.BEST_OF_MANY: lambda f, t: f.numbers["r"].value in set(t.groupby("level")["pearson"].max()),
    C.ENOUGH: lambda f, t: f.numbers["power"] >= 0.8 and f.numbers["power"] in set(t["power_all_pairs"]),
    C.NOT_ENOUGH: lambda f, t: t["power_all_pairs"].max() < 0.8,
    C.COST: lambda f, t: not (t.query("power_all_pairs >= 0.8")["cost"] < f.numbers["cost"]).any(),
    C.TRUST_YES: lambda f, t: (t["status"] == "ok").all(),
    C.TRUST_SOME: lambda f, t: not t["flagged"].any() and (t["status"] == "ok").sum() == f.numbers["cleared"],
    C.TRUST_NO: lambda f, t: (t["status"] == "agreement at chance").any(),
    C.TRUST_UNKNOWN: lambda f, t: (t["status"] == "too little data").all(),
    C.FLAGGED: lambda f, t: f.numbers["flagged"] == t["flagged"].sum(),
    C.SHIFTED: lambda f, t: t.set_index("item").loc[f.numbers["item"], "p_adjusted"] < 0.05,
}
"""The claims that give a verdict. The others quote their table, which is checked for all claims alike."""
ABOUT_ALL_CRITERIA = (C.BEST_ON_ALL, C.FIRST_ON, C.CLEAR_ON_ALL, C.CLEAR_ON_SOME, C.CLEAR_ON_NONE)
DERIVED = (C.WINS_AS_MET, C.MOVES, C.ROUGE_CHECK)


def check(sentence, tables):
    assert not re.search(r"\bnan\b|\binf\b|[{}]|\.\.|  ", sentence), sentence
    quoted = np.concatenate([table.select_dtypes("number").to_numpy(float).ravel() for table in tables])
    own = tables
    for found in sentence.findings:
        if found.claim is C.ON:
            own = [table[table["criterion"] == found.numbers["criterion"]] for table in tables]
        for value in found.numbers.values():
            for number in value[:3] if isinstance(value, Interval) else [value]:
                if isinstance(number, float) and np.isfinite(number) and found.claim not in DERIVED:
                    assert np.isclose(quoted, number).any(), (found, sentence)
        if found.claim in HOLDS:
            assert HOLDS[found.claim](found, *(tables if found.claim in ABOUT_ALL_CRITERIA else own)), (found, sentence)


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_every_claim_is_true_of_its_table(seed):
    study, checked = random_study(seed), 0
    for name in FINDINGS:
        with suppress(hl.MissingData):
            tables = tables_for(name, study)
            check(getattr(hl.findings, name)(*tables), tables)
            checked += 1
    assert checked >= 6
    assert hl.findings.overview(study).endswith(".")


@pytest.mark.parametrize("name", [name for name in FINDINGS if not name.startswith(("label", "with_", "alt_"))])
def test_each_finding_on_a_full_study(simulated, name):
    tables = tables_for(name, simulated)
    check(getattr(hl.findings, name)(*tables), tables)


def test_the_leader_of_the_table_is_named_whoever_it_is(simulated):
    def oracle(sentences):
        return simulated.sentences.set_index("text").loc[sentences, "importance"].astype(float)

    table = hl.leaderboard(simulated, methods=[oracle])
    said = hl.findings.leaderboard(table)
    assert said.startswith(table["system"][0])
    assert "oracle" in said
    assert not hl.leaderboard(simulated)["system"].str.contains("built-in").any()


def test_an_exact_tie_has_no_winner():
    study = hl.load(CASES / "ties-and-zero-variance")
    assert "A and B tie" in hl.findings.compare(hl.scores(study, by="vote"), hl.compare(study, by="vote"))
    assert "A and B tie" in hl.findings.wins(hl.wins(study, by="vote"))


def test_an_interval_is_named_by_its_level(simulated):
    assert "(50% interval" in hl.findings.agreement(hl.mean_agreement(simulated, confidence_level=0.5))


def test_no_smaller_number_of_raters_has_the_power_promised(simulated):
    (mix,) = (f.numbers for f in hl.findings.plan(hl.plan(simulated, gap=1)).findings if f.claim is C.ENOUGH)
    near = hl.plan(simulated, gap=1, documents=mix["documents"], raters=[mix["raters"] - 1, mix["raters"]])
    assert near["power_all_pairs"][0] < 0.8 <= near["power_all_pairs"][1]


PLOTTED = {
    "alpha_by_document": hl.agreement,
    "annotator_quality": hl.screen,
    "crowd_overlap": hl.overlap,
    "power": hl.plan,
    "survey_shift": hl.survey_answers,
    "vote_boxplots": hl.view_scores,
    "win_deltas": hl.deltas,
    "win_rates": hl.wins,
}
DOTS = {"scores": "estimate", "rank": "strength", "versus_people": "difference", "span_scores": "f1"}


@pytest.mark.parametrize("name", hl.plots.__all__)
def test_each_plot_draws_its_table(simulated, name):
    study = random_study(7) if name.startswith("label") else simulated
    table = PLOTTED.get(name, getattr(hl, name, None))(study)
    ax = getattr(hl.plots, name)(table)
    assert ax.has_data()
    assert ax.get_xlabel()
    assert (ax.get_title("right") == "Simulated data") == study.settings.simulated
    if name in DOTS:
        systems = table[table["system"] != "one person"]
        assert [label.get_text() for label in ax.get_yticklabels()] == systems["system"].tolist()
        assert ax.collections[1].get_offsets()[:, 0].tolist() == pytest.approx(systems[DOTS[name]].tolist())
    plt.close(ax.figure)
