"""Intervals and tests for estimates whose observations share annotators and documents."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from hlstudy.stats.arrays import Floats, Ints, combined, total
from hlstudy.stats.caveats import Caveat, worded

_TINY = 1e-20


class Estimate(NamedTuple):
    """A value, its standard error and degrees of freedom. Without an error, ``caveats`` say why."""

    value: float
    error: float = np.nan
    df: float = np.nan
    caveats: tuple[Caveat, ...] = ()

    @property
    def note(self) -> str:
        return worded(self.caveats)

    def noting(self, *caveats: Caveat) -> "Estimate":
        return self._replace(caveats=(*self.caveats, *caveats))

    def interval(self, confidence_level: float) -> tuple[float, float]:
        half = t_quantile(self.df, confidence_level) * self.error
        return float(self.value - half), float(self.value + half)

    @property
    def p(self) -> float:
        """Two-sided, against zero. If every cluster gave the same value, a sign test over the clusters."""
        if Caveat.NO_VARIATION in self.caveats:
            return 1.0 if abs(self.value) < 1e-12 else float(0.5 ** round(self.df))
        return float(2 * stdtr(self.df, -abs(self.value) / self.error))


def t_quantile(df: Floats | float, confidence_level: float) -> Floats:
    if not 0 < confidence_level < 1:
        raise ValueError(f"confidence_level is a share between 0 and 1, not {confidence_level}")
    quantile: Floats = stdtrit(df, (1 + confidence_level) / 2)
    return quantile


class Clusters:
    """Observations grouped by annotator, by document, and by both."""

    def __init__(self, annotator: Ints, document: Ints) -> None:
        self.annotator, self.document = annotator, document
        self.both = combined(annotator, document)

    def estimate(self, value: float, influence: Floats, weight: Floats) -> Estimate:
        """Two-way cluster-robust inference: V = max(Va + Vd - Vad, Va, Vd), with t on the fewer clusters.

        ``influence`` is each observation's part in the estimate's error, and ``weight`` its share of the
        information. A cluster with the share h counts 1 / (1 - h) times, which for G equal clusters is the
        usual G / (G - 1), and there are 1 / sum(h ** 2) clusters, so one busy rater does not pass for many.
        """
        if not weight.any():
            return Estimate(np.nan).noting(Caveat.NO_DATA)
        weight = weight / weight.sum()
        va, annotators = _one_way(self.annotator, influence, weight)
        vd, documents = _one_way(self.document, influence, weight)
        if annotators == documents == 1:
            return Estimate(value).noting(Caveat.ONE_OF_EACH)
        caveats: tuple[Caveat, ...] = ()
        if annotators == 1:
            variance, clusters, caveats = vd, documents, (Caveat.ONE_ANNOTATOR,)
        elif documents == 1:
            variance, clusters, caveats = va, annotators, (Caveat.ONE_DOCUMENT,)
        else:
            vad, _ = _one_way(self.both, influence, weight)
            variance, clusters = max(va + vd - vad, va, vd), min(annotators, documents)
        df = max(clusters - 1, 1)
        if variance < _TINY:
            return Estimate(value, df=df).noting(Caveat.NO_VARIATION)
        return Estimate(value, float(np.sqrt(variance)), df, caveats)

    def mean(self, values: Floats, weight: Floats | None = None) -> Estimate:
        """The weighted mean of the defined values."""
        defined = np.isfinite(values)
        weight = defined * (1.0 if weight is None else weight)
        if not weight.any():
            return Estimate(np.nan).noting(Caveat.NO_DATA)
        weight = weight / weight.sum()
        values = np.where(defined, values, 0)
        mean = float(weight @ values)
        return self.estimate(mean, weight * (values - mean), weight)


def _one_way(cluster: Ints, influence: Floats, weight: Floats) -> tuple[float, float]:
    share = total(cluster, weight)
    if share.max() > 1 - 1e-9:
        return 0.0, 1
    return float((total(cluster, influence) ** 2 / (1 - share)).sum()), float(1 / (share @ share))


def sample_mean(values: Floats, too_few: Caveat = Caveat.ONE_VALUE) -> Estimate:
    """The mean of independent values, such as one for each document, leaving out NaN."""
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return Estimate(values[0] if len(values) else np.nan).noting(too_few)
    variance = values.var(ddof=1) / len(values)
    if variance < _TINY:
        return Estimate(float(values.mean()), df=len(values) - 1).noting(Caveat.NO_VARIATION)
    return Estimate(float(values.mean()), float(np.sqrt(variance)), len(values) - 1)


def share_interval(share: Estimate, confidence_level: float) -> tuple[float, float]:
    """Wilson's interval at the effective sample size, so it stays within 0 and 1 and never has no width."""
    p = float(np.clip(share.value, 0, 1))
    n = share.df + 1 if Caveat.NO_VARIATION in share.caveats or p in (0, 1) else p * (1 - p) / share.error**2
    z2 = float(t_quantile(share.df, confidence_level)) ** 2
    centre, half = p + z2 / (2 * n), np.sqrt(z2 * (p * (1 - p) / n + z2 / (4 * n**2)))
    return float(max((centre - half) / (1 + z2 / n), 0)), float(min((centre + half) / (1 + z2 / n), 1))


def holm(p: Floats) -> Floats:
    """Holm's adjustment over the defined p-values."""
    adjusted = np.full(len(p), np.nan)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
