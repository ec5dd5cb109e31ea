"""Each fast kernel against a slow version that can be read off its definition, or against a peer library."""

from itertools import combinations, permutations

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import ttest_1samp
from statsmodels.stats.proportion import proportion_confint

from hlstudy.stats.alpha import Passes
from hlstudy.stats.arrays import combined, distinct
from hlstudy.stats.correlations import correlations, fisher_interval, permutation_p
from hlstudy.stats.intervals import Clusters, Estimate, share_interval
from hlstudy.stats.one_answer import _at_least
from hlstudy.stats.one_way import sample_mean
from hlstudy.stats.position import position_effects
from hlstudy.stats.relatedness import Answers, _Consensus, relatedness
from hlstudy.stats.subsets import Stack, half_overlaps, top_share

seeds = st.integers(0, 10**6).map(np.random.default_rng)


@given(seeds, st.sampled_from([3, 10**6]))
def test_combined_numbers_the_sorted_rows(rng, highest):
    columns = rng.integers(0, highest, (3, 40))
    assert combined(*columns).tolist() == np.unique(columns.T, axis=0, return_inverse=True)[1].ravel().tolist()
    assert distinct(columns[0]).tolist() == sorted(set(columns[0]))


@given(seeds)
def test_position_effects_equal_a_regression_for_each_fold(rng):
    lengths = rng.integers(9, 16, 13)
    shares = [rng.random(length) for length in lengths]
    leads, designs = [], []
    for share in shares:
        p, place = share.mean(), np.arange(len(share))
        leads.append((share - p) / np.sqrt(p * (1 - p)))
        relative = (place + 0.5) / len(share)
        sharp = [place == 0, place == 1, place == place[-1]]
        design = np.column_stack([*sharp, np.exp(-place / 4), np.log1p(place), relative, relative**2])
        designs.append(design - design.mean(axis=0))
    predicted = []
    for d, design in enumerate(designs):
        others = [other for other in range(13) if other % 10 != d % 10]
        x, y = np.vstack([designs[o] for o in others]), np.concatenate([leads[o] for o in others])
        predicted.append(design @ np.linalg.lstsq(x, y)[0])
    found = position_effects(lengths, np.concatenate(shares))
    assert found[0] == pytest.approx(np.concatenate(leads))
    assert found[1] == pytest.approx(np.concatenate(predicted), abs=1e-6)


@given(st.lists(st.integers(0, 2), min_size=3, max_size=5), st.integers(1, 3))
def test_top_share_averages_over_every_way_to_break_ties(counts, k):
    tops = [sorted(order, key=lambda unit: -counts[unit])[:k] for order in permutations(range(len(counts)))]
    expected = [np.mean([unit in top for top in tops]) for unit in range(len(counts))]
    assert top_share(np.array(counts), k) == pytest.approx(expected)


def test_half_overlaps_approach_the_mean_over_all_splits():
    marks = np.random.default_rng(0).random((5, 8)) < 0.4
    expected = []
    for size in (1, 2):
        tops = {group: top_share(marks[list(group)].sum(axis=0), 3) for group in combinations(range(5), size)}
        expected.append(np.mean([tops[a] @ tops[b] / 3 for a in tops for b in tops if not set(a) & set(b)]))
    filled_up = Stack(np.pad(marks, [(0, 0), (0, 4)])[None], np.array([marks.shape[1]]))
    assert half_overlaps(filled_up, np.array([3]), 20_000, np.random.default_rng(1))[0] == pytest.approx(
        expected, abs=0.005
    )


@given(seeds)
def test_the_error_of_mean_alpha_adds_the_jackknife_products_of_people_who_recur(rng):
    documents, people, units = 4, 5, 12
    marks = rng.random((documents, people, units)) < rng.uniform(0.2, 0.7, (documents, 1, units))

    def alpha(matrix):
        return krippendorff.alpha(matrix.astype(int), level_of_measurement="nominal")

    left_out = np.array([[alpha(np.delete(matrix, person, 0)) for person in range(people)] for matrix in marks])
    terms = (left_out - left_out.mean(axis=1, keepdims=True)) * np.sqrt((people - 1) / people) / documents
    recurring = sum(terms[a] @ terms[b] for a, b in permutations(range(documents), 2))
    alphas = list(map(alpha, marks))

    d, person, unit = np.nonzero(marks)
    pass_document, pass_annotator = np.divmod(np.arange(documents * people), people)
    passes = Passes(
        np.full(documents, units),
        pass_document,
        pass_annotator,
        d * people + person,
        d * units + unit,
        np.arange(documents),
    )
    found = passes.study_mean(passes.alpha, passes.left_out)
    assert found.value == pytest.approx(np.mean(alphas))
    assert found.error**2 == pytest.approx(stats.sem(alphas) ** 2 + max(recurring, 0))


@given(seeds)
def test_a_clustered_mean_in_a_complete_design(rng):
    values = rng.normal(size=(5, 1)) + rng.normal(size=7) + rng.normal(size=(5, 7))
    va, vd, vad = (stats.sem(means) ** 2 for means in (values.mean(axis=1), values.mean(axis=0), values.ravel()))
    found = Clusters(*np.divmod(np.arange(35), 7)).mean(values.ravel())
    assert (found.error**2, found.df) == pytest.approx((max(va + vd - vad, va, vd), 4))


@given(st.integers(1, 49))
def test_the_interval_of_a_share_is_wilsons(hits):
    p = hits / 50
    found = share_interval(Estimate(p, np.sqrt(p * (1 - p) / 50), df=1e12), 0.9)
    assert found == pytest.approx(proportion_confint(hits, 50, alpha=0.1, method="wilson"))


@given(seeds)
def test_correlations_equal_scipy(rng):
    pairs = rng.normal(size=(12, 2))
    theirs = [stats.pearsonr(*half.T) for half in np.split(pairs, 2)]
    assert correlations(np.repeat([0, 1], 6), pairs) == pytest.approx([r.statistic for r in theirs])
    assert fisher_interval(theirs[0].statistic, 6, 0.9) == pytest.approx(theirs[0].confidence_interval(0.9))


def test_the_permutation_test_equals_scipy():
    x, y = np.arange(6.0), np.array([1, 0, 3, 5, 2, 4.0])
    theirs = stats.permutation_test((y,), lambda y: stats.pearsonr(x, y).statistic, permutation_type="pairings")
    assert permutation_p(np.column_stack([x, y]), np.random.default_rng(0)) == pytest.approx(theirs.pvalue)


def test_the_chance_of_so_many_equal_answers():
    # A rate of 0.6 with an intraclass correlation of 1 / 11 is the beta distribution with a = 6 and b = 4.
    found = _at_least(np.array([19.0, 8]), np.array([20.0, 8]), np.full(2, 0.6), np.full(2, 1 / 11))
    assert found == pytest.approx(stats.betabinom.sf([18, 7], [20, 8], 6, 4))


@given(seeds)
def test_the_consensus_is_the_best_linear_prediction_from_the_other_raters(rng):
    people, units, rho = 4, 9, 0.3
    person, unit = np.divmod(np.arange(people * units), units)
    answers = Answers.of(
        person, np.zeros_like(unit), unit, unit, rng.normal(size=len(unit)), signed=np.array([False]), people=people
    )
    standard = pd.DataFrame(answers.standard.reshape(people, units))
    among_others = np.full((people - 1, people - 1), rho) + (1 - rho) * np.eye(people - 1)
    weights = np.linalg.solve(among_others, np.full(people - 1, rho))
    consensus = _Consensus(answers, np.ones(people), np.array([rho]))
    predicted, unexplained = consensus.predicted, consensus.unexplained
    assert predicted == pytest.approx(np.concatenate([weights @ standard.drop(own) for own in range(people)]), abs=1e-8)
    assert unexplained == pytest.approx(np.full(people, 1 - rho * weights.sum()))


@given(seeds)
def test_the_order_of_answers_changes_nobodys_relatedness(rng):
    person, criterion, document = np.indices((6, 2, 12)).reshape(3, -1)
    unit = 2 * document + criterion
    columns = person, criterion, document, unit, rng.normal(size=24)[unit] + rng.normal(size=len(unit))
    found = []
    for order in (np.argsort(criterion, kind="stable"), rng.permutation(len(unit))):
        answers = Answers.of(*(column[order] for column in columns), signed=np.array([False, True]), people=7)
        found.append(relatedness(answers, ignored=np.zeros(7, dtype=bool)))
    for in_order, shuffled in zip(*found, strict=True):
        assert shuffled == pytest.approx(in_order, nan_ok=True)


def test_a_sample_mean_is_students():
    values = np.random.default_rng(0).normal(size=9)
    found, peer = sample_mean(np.append(values, np.nan)), ttest_1samp(values, 0)
    assert (found.p, found.df, found.note) == (pytest.approx(peer.pvalue), pytest.approx(8), "")
    assert found.interval(0.95) == pytest.approx(tuple(peer.confidence_interval()))
    assert sample_mean(np.full(4, 0.1)).p == 0.125  # the sign test
