"""Correlations within many groups at once, and intervals and tests for those over a few systems."""

from itertools import permutations

import numpy as np
from scipy.special import ndtri, stdtr

from hlstudy.stats.arrays import Floats, Ints, mean_by, ratio, total

_NEARLY_ONE = 0.9999
_MOST_FOR_EXACT = 7
_PERMUTATIONS = 9_999


def correlations(group: Ints, pairs: Floats) -> Floats:
    """Pearson's r of two columns in each group: sum(x y) / sqrt(sum(x²) sum(y²)), centred. NaN if one is constant."""
    x, y = (column - mean_by(group, column)[group] for column in pairs.T)
    # Rounding keeps the rounding error of a constant column from passing for variation.
    spread = np.sqrt(total(group, x * x).round(24) * total(group, y * y).round(24))
    return np.clip(ratio(total(group, x * y), spread), -1, 1)


def correlation(pairs: Floats) -> float:
    return float(correlations(np.zeros(len(pairs), dtype=np.int64), pairs)[0])


def permutation_p(pairs: Floats, rng: np.random.Generator) -> float:
    """The share of the orders of one column that correlate with the other at least as far from 0 (Pitman, 1937).

    Up to seven rows, all orders are tried. Beyond that, the observed one and 9,999 random ones are.
    """
    x, y = (pairs - pairs.mean(axis=0)).T
    if len(y) <= _MOST_FOR_EXACT:
        shuffled = np.array(list(permutations(y)))
    else:
        shuffled = np.vstack([y, rng.permuted(np.tile(y, (_PERMUTATIONS, 1)), axis=1)])
    return float((np.abs(shuffled @ x) >= abs(y @ x) - 1e-9).mean())


def fisher_interval(r: float, n: int, confidence_level: float) -> tuple[float, float]:
    """As `scipy.stats.pearsonr` gives it, but from r alone, and with some width even where r is 1."""
    if n <= 3:
        return np.nan, np.nan
    centre = np.arctanh(np.clip(r, -_NEARLY_ONE, _NEARLY_ONE))
    half = ndtri((1 + confidence_level) / 2) / np.sqrt(n - 3)
    return float(np.tanh(centre - half)), float(np.tanh(centre + half))


def dependent_correlations(
    a: float, b: float, between: float, n: int, confidence_level: float
) -> tuple[float, float, float]:
    """The p-value and interval of a - b, where two variables that correlate ``between`` correlate so with a third.

    The test is Williams's (1959), as in Steiger (1980), equation 7. The interval is Zou's (2007).
    """
    if n < 5 or np.isnan(a + b + between):
        return np.nan, np.nan, np.nan
    if between > 1 - 1e-12:  # the same metric twice
        return 1.0, 0.0, 0.0
    a, b, between = np.clip([a, b, between], -_NEARLY_ONE, _NEARLY_ONE)
    determinant = max(1 - a**2 - b**2 - between**2 + 2 * a * b * between, 0)
    spread = 2 * (n - 1) / (n - 3) * determinant + ((a + b) / 2) ** 2 * (1 - between) ** 3
    t = (a - b) * np.sqrt((n - 1) * (1 + between) / max(spread, 1e-300))

    shared = (between - a * b / 2) * (1 - a**2 - b**2 - between**2) + between**3
    alike = np.clip(shared / ((1 - a**2) * (1 - b**2)), -1, 1)  # the correlation of the two estimates
    (a_low, a_high), (b_low, b_high) = fisher_interval(a, n, confidence_level), fisher_interval(b, n, confidence_level)

    def joined(one: float, other: float) -> float:
        return float(np.sqrt(max(one**2 + other**2 - 2 * alike * one * other, 0)))

    return (
        float(2 * stdtr(n - 3, -abs(t))),
        a - b - joined(a - a_low, b_high - b),
        a - b + joined(a_high - a, b - b_low),
    )
