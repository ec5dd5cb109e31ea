"""Intervals and tests for correlations over a few systems."""

import numpy as np
from scipy.special import ndtri, stdtr

_NEARLY_ONE = 0.9999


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
