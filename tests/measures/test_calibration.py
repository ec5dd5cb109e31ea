"""A quick, seeded version of benchmarks/calibration.py, with bounds as wide as its few runs need."""

import pandas as pd

from calibration import one_run, panel_run
from designs import DESIGNS, PANELS
from uneven import ANY_FALSE, DIFFERENCE, ESTIMATE, UNEVEN, uneven_run


def test_intervals_cover_and_tests_hold_their_level():
    rates = pd.DataFrame(one_run(design, seed) for design in DESIGNS for seed in range(10)).mean()
    ours = rates[rates.index.str.startswith("Covers") & ~rates.index.str.contains("usual")]
    assert ours.min() >= 0.84
    assert ours.mean() >= 0.92
    assert rates.filter(like="Rejects equal systems: `compare`").mean() <= 0.09
    assert rates["Rejects equal systems: the paper's Kruskal-Wallis"] > 0.2
    assert rates["Screening: honest annotators flagged"] <= 0.03
    assert rates["Screening: random clickers caught (5 documents or more)"] >= 0.8


def test_a_few_raters_hold_the_level_and_find_what_pooling_finds():
    rates = pd.DataFrame(panel_run(design, seed) for design in PANELS for seed in range(4)).mean()
    assert rates["Any false difference: `compare`"] <= 0.15
    assert rates.filter(like="Covers").min() >= 0.85
    assert rates["True differences found: `compare`"] >= 0.7 * rates["True differences found: pooled trial"]


def test_uneven_designs_hold_the_level():
    rates = pd.DataFrame(uneven_run(name, seed) for name in UNEVEN for seed in range(10)).mean()
    assert rates[ANY_FALSE] <= 0.07
    assert rates[[ESTIMATE, DIFFERENCE]].min() >= 0.92
