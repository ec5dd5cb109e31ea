"""A quick, seeded version of benchmarks/calibration.py.

A run costs about the same whatever its size, so each run here yields every interval and pair whose truth is known,
and rates are pooled over designs. A fault in one design alone is for the benchmark to find.
"""

import numpy as np
import pandas as pd

import hlstudy as hl
from calibration import highlighting_run, panel_run
from designs import (
    DESIGNS,
    NAMES,
    PANELS,
    Design,
    expert_answers,
    highlighting,
    ratings,
    study_of,
    true_highlighting,
    true_means,
    true_wins,
)
from uneven import ANY_FALSE, DIFFERENCE, ESTIMATE, FALSE, UNEVEN, uneven_run

LEAST_COVERAGE, MOST_FALSE = 0.91, 0.08
SMALL = (
    Design("Few documents", 10, 8, 20, 60, 5, gap=0.7, sentences=20),
    Design("Few people", 30, 3, 8, 8, 30, gap=1.0, sentences=20, by_rater=0.5),
    Design("Never recur", 20, 4, 80, 200, 1, gap=0.7, sentences=20),
)


def runs(run, designs, each):
    """The mean of each result over all runs."""
    found = [run(d, np.random.default_rng([seed, n])) for n, d in enumerate(designs) for seed in range(each)]
    return pd.DataFrame(found).astype(float).mean()


def covered(table, truth, low="ci_low", high="ci_high"):
    """A missing interval covers nothing."""
    return ((table[low] <= truth) & (truth <= table[high])).mean()


def marked(design, rng):
    tables, _, document_alpha = highlighting(design, rng)
    study, (alpha, hit_rate) = study_of(tables), true_highlighting(design)
    opening = hl.overlap(study, methods=[lambda sentences: -np.arange(len(sentences))])
    return {
        "mean alpha": covered(hl.mean_agreement(study), alpha),
        "one document's alpha": covered(hl.agreement(study).head(1).dropna(subset="ci_low"), document_alpha),
        "hit rate": covered(opening, hit_rate, "hit_rate_low", "hit_rate_high"),
    }


def judged(design, rng):
    """A is ahead. The other four are equal, and share what A gains."""
    study, truth = study_of(ratings(design, rng)), pd.Series(true_means(design), NAMES)
    tests, (win_rate, strength) = hl.compare(study), true_wins(design)
    gaps = tests["system_a"].map(truth) - tests["system_b"].map(truth)
    means, wins, strengths = (f(study).set_index("system").loc[NAMES] for f in (hl.scores, hl.wins, hl.rank))
    shared = np.where(NAMES == "A", 1, -1 / 4)
    return {
        "Covers: estimate": covered(means, truth, "estimate_low", "estimate_high"),
        "Covers: difference": covered(tests, gaps),
        "Covers: win rate": covered(wins, 0.5 + shared * (win_rate - 0.5)),
        "Covers: strength": covered(strengths, shared * strength),
        FALSE: (tests["p"][gaps == 0] < 0.05).mean(),
        ANY_FALSE: tests["separated"][gaps == 0].any(),
    }


def judged_by_few(design, rng):
    """All systems are equal."""
    study = study_of({f"{design.by}s": expert_answers(design, rng, equal=True)})
    tests, means = hl.compare(study), hl.scores(study)
    truth = 5.0 if design.by == "rating" else 1 + (design.systems - 1) * (1 - design.missing) / 2
    return {
        "Covers: mean": covered(means, truth),
        "Covers: estimate": covered(means, truth, "estimate_low", "estimate_high"),
        "Covers: difference": covered(tests, 0),
        FALSE: (tests["p"] < 0.05).mean(),
        ANY_FALSE: tests["separated"].any(),
    }


def check(rates):
    assert rates.filter(like="Covers").min() >= LEAST_COVERAGE, rates
    assert rates[[FALSE, ANY_FALSE]].max() <= MOST_FALSE, rates


def test_intervals_of_highlights_cover():
    rates = runs(marked, SMALL, 24)
    assert rates.min() >= LEAST_COVERAGE, rates


def test_intervals_of_judgements_cover_and_tests_hold_their_level():
    check(runs(judged, SMALL, 16))


def test_a_few_raters_hold_the_level():
    check(runs(judged_by_few, PANELS, 10))


def test_uneven_designs_hold_the_level():
    rates = pd.DataFrame(uneven_run(name, seed) for name in UNEVEN for seed in range(8)).mean()
    assert rates[[ESTIMATE, DIFFERENCE]].min() >= 0.92, rates
    assert rates[ANY_FALSE] <= 0.07, rates


def test_a_few_raters_find_what_pooling_finds():
    rates = pd.DataFrame(panel_run(design, 0) for design in PANELS).mean()
    assert rates["True differences found: `compare`"] >= 0.7 * rates["True differences found: pooled trial"]


def test_choices_hold_the_level_where_the_papers_test_does_not():
    def run(design, rng):
        given = ratings(design, rng, equal=True)["ratings"]
        left, right = (given.iloc[side::2].reset_index(drop=True) for side in (0, 1))
        winner = left["system"].where(left["rating"] > right["rating"], right["system"])
        choices = left[["annotator", "document"]].assign(left=left["system"], right=right["system"], winner=winner)
        study = study_of({"ratings": given, "preferences": choices})
        ours, papers = hl.compare(study, by="preference"), hl.paper_tests(study, by="rating")
        return {"ours": (ours["p"] < 0.05).mean(), "Kruskal-Wallis": papers["p"][0] < 0.05}

    rates = runs(run, [DESIGNS[0], DESIGNS[3]], 10)
    assert rates["ours"] <= MOST_FALSE < 0.2 < rates["Kruskal-Wallis"], rates


def test_screening_catches_clickers_and_spares_the_honest():
    rates = runs(highlighting_run, DESIGNS[:4], 2)
    assert rates["Screening: honest annotators flagged"] <= 0.03
    assert rates["Screening: random clickers caught (5 documents or more)"] >= 0.8
