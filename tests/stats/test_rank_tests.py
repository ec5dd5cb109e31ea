"""The signed-rank test and the paper's tests, against SciPy and against counting."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hlstudy.stats.independent import kruskal_wallis, welch
from hlstudy.stats.one_answer import _at_least
from hlstudy.stats.signed_rank import signed_rank_p


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9))
def test_signed_rank_counts_every_choice_of_signs(changes):
    moved = np.array([change for change in changes if change], dtype=float)
    ranks = stats.rankdata(np.abs(moved))
    sums = np.array([ranks @ signs for signs in product((-1, 1), repeat=len(moved))])
    as_far_out = np.mean(np.abs(sums) >= abs(ranks @ np.sign(moved)))
    assert signed_rank_p(np.array(changes, dtype=float)) == pytest.approx(as_far_out)


def test_people_who_did_not_change_add_no_evidence():
    assert signed_rank_p(np.array([1.0] * 4 + [0.0] * 16)) == 0.125


@pytest.mark.parametrize(
    ("people", "decimals", "method"), [(30, 9, "exact"), (100, 9, "exact"), (400, 0, "asymptotic")]
)
def test_signed_rank_equals_scipy(people, decimals, method):
    changes = np.random.default_rng(people).normal(0.2, 1, people).round(decimals)
    assert signed_rank_p(changes) == pytest.approx(stats.wilcoxon(changes, method=method).pvalue)


@pytest.mark.filterwarnings("ignore")  # SciPy's, of constant groups and single scores
@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=6), min_size=2, max_size=4))
def test_the_papers_tests_equal_scipy(groups):
    group = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    scores = np.concatenate(groups).astype(float)
    expected = tuple(stats.kruskal(*groups)) if np.ptp(scores) else (np.nan, np.nan)
    assert kruskal_wallis(group, scores) == pytest.approx(expected, nan_ok=True, abs=1e-6)
    first, second = groups[:2]
    expected = tuple(stats.ttest_ind(first, second, equal_var=False))
    if min(len(first), len(second)) == 1:
        expected = np.nan, np.nan
    t, p = welch(group, scores, np.array([0]), np.array([1]))
    assert (t[0], p[0]) == pytest.approx(expected, nan_ok=True)


def test_the_beta_binomial_tail_equals_scipy():
    hits, trials = np.array([5.0, 38, 200]), np.array([5.0, 40, 210])
    rate, dispersion = np.array([0.3, 0.6, 0.9]), np.array([0.02, 0.1, 0.3])
    size = 1 / dispersion - 1
    expected = stats.betabinom.sf(hits - 1, trials, rate * size, (1 - rate) * size)
    assert _at_least(hits, trials, rate, dispersion) == pytest.approx(expected)
