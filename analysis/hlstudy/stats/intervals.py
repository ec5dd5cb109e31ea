"""Intervals and tests for estimates whose observations share annotators and documents."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from hlstudy.stats.arrays import Bools, Floats, Ints, combined, dense_ranks, total
from hlstudy.stats.caveats import Caveat, worded

_TINY = 1e-20
_NO_INFORMATION = 1e6
"""An error this large, for a share. Bounds for repeated looks reach it on one degree of freedom."""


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
        return float(_p(self.value, self.error, self.df, Caveat.NO_VARIATION in self.caveats))


@dataclass(frozen=True)
class Estimates:
    """Many of `Estimate` as arrays. Each caveat has a mask of the estimates that it applies to."""

    value: Floats
    error: Floats
    df: Floats
    caveats: dict[Caveat, Bools] = field(default_factory=dict)

    def __getitem__(self, index: int) -> Estimate:
        caveats = tuple(caveat for caveat, where in self.caveats.items() if where[index])
        return Estimate(float(self.value[index]), float(self.error[index]), float(self.df[index]), caveats)

    def noting(self, caveat: Caveat, where: Bools) -> "Estimates":
        return replace(self, caveats=self.caveats | {caveat: where})

    def withheld(self, reason: Caveat, where: Bools) -> "Estimates":
        """Without an error in these places, where the reason replaces all earlier caveats."""
        others = {caveat: applies & ~where for caveat, applies in self.caveats.items()}
        return replace(self, error=np.where(where, np.nan, self.error), caveats=others | {reason: where})

    @property
    def notes(self) -> list[str]:
        """Each combination of caveats is worded once."""
        kind = combined(np.zeros(len(self.value), dtype=np.int64), *(w.astype(np.int64) for w in self.caveats.values()))
        words = [self[first].note for first in np.unique(kind, return_index=True)[1]]
        return [words[k] for k in kind]

    @property
    def p(self) -> Floats:
        return _p(self.value, self.error, self.df, self.caveats.get(Caveat.NO_VARIATION, False))


def _p(value: Floats | float, error: Floats | float, df: Floats | float, constant: Bools | bool) -> Floats:
    sign_test = np.where(np.abs(value) < 1e-9, 1.0, 0.5 ** np.round(df))
    return np.where(constant, sign_test, 2 * stdtr(df, -np.abs(value) / error))


def t_quantile(df: Floats | float, confidence_level: float) -> Floats:
    if not 0 < confidence_level < 1:
        raise ValueError(f"confidence_level is a share between 0 and 1, not {confidence_level}")
    quantile: Floats = stdtrit(df, (1 + confidence_level) / 2)
    return quantile


class Clusters:
    """Observations grouped by annotator, by document, and by both."""

    _UNCLUSTERED = Caveat.ONE_OF_EACH
    """Why there is no error if all observations lie in one cluster of each kind."""

    def __init__(self, annotator: Ints, document: Ints) -> None:
        self.annotator, self.document = annotator, document
        self.both = dense_ranks(annotator) if document is annotator else combined(annotator, document)

    def estimate(self, value: float, influence: Floats, weight: Floats) -> Estimate:
        """`estimates` for one value."""
        return self.estimates(np.array([value]), influence[None], weight[None])[0]

    def estimates(self, values: Floats, influence: Floats, weight: Floats) -> Estimates:
        """Two-way cluster-robust inference: V = max(Va + Vd - Vad, Va, Vd), with t on the fewer clusters.

        Va + Vd - Vad is from Cameron, Gelbach and Miller (2011). Each part sums its clusters' squared total influence.
        ``influence`` is each observation's part in the estimate's error, and ``weight`` its share of the
        information. A cluster with the share h counts 1 / (1 - h) times, which for G equal clusters is the
        usual G / (G - 1), and there are 1 / sum(h ** 2) clusters, so one busy rater does not pass for many.
        Both have a row for each value.
        """
        no_data = ~weight.any(axis=1)
        weight = weight / np.where(no_data, 1, weight.sum(axis=1))[:, None]
        va, annotators = _one_way(self.annotator, influence, weight)
        if self.document is self.annotator:  # There is only one clustering.
            vd, vad, documents = va, va, annotators
        else:
            vd, documents = _one_way(self.document, influence, weight)
            vad, _ = _one_way(self.both, influence, weight)
        one_annotator, one_document = annotators == 1, documents == 1
        two_way = np.maximum(va + vd - vad, np.maximum(va, vd))
        variance = np.where(one_annotator, vd, np.where(one_document, va, two_way))
        fewer = np.minimum(annotators, documents)
        clusters = np.where(one_annotator, documents, np.where(one_document, annotators, fewer))

        varies = variance >= _TINY
        unclustered = one_annotator & one_document
        caveats = {
            Caveat.ONE_ANNOTATOR: one_annotator & varies,
            Caveat.ONE_DOCUMENT: one_document & varies,
            Caveat.NO_VARIATION: (variance < _TINY) & ~unclustered,
            self._UNCLUSTERED: unclustered & ~no_data,
            Caveat.NO_DATA: no_data,
        }
        error = np.where(varies, np.sqrt(variance), np.nan)
        df = np.where(unclustered, np.nan, np.maximum(clusters - 1, 1))
        return Estimates(np.where(no_data, np.nan, values), error, df, caveats)

    def mean(self, values: Floats, weight: Floats | None = None) -> Estimate:
        """The weighted mean of the defined values."""
        defined = np.isfinite(values)
        weight = np.where(defined, 1.0 if weight is None else weight, 0)
        if not weight.any():
            return Estimate(np.nan).noting(Caveat.NO_DATA)
        weight = weight / weight.sum()
        values = np.where(defined, values, 0)
        mean = float(weight @ values)
        return self.estimate(mean, weight * (values - mean), weight)


def _one_way(cluster: Ints, influence: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """For each row, the variance and the number of clusters. With one cluster or none, they are 0 and 1."""
    share, summed = _cluster_sums(cluster, weight, influence)
    largest = share.max(axis=1)
    several = (largest > 0) & (largest <= 1 - 1e-9)
    with np.errstate(divide="ignore", invalid="ignore"):  # in the rows without several
        variance, clusters = (summed**2 / (1 - share)).sum(axis=1), 1 / np.vecdot(share, share)
    return np.where(several, variance, 0), np.where(several, clusters, 1)


def _cluster_sums(cluster: Ints, *parts: Floats) -> list[Floats]:
    """For each row of each part, its sum in each cluster. The clusters are in no particular order."""
    rows, size = len(parts[0]), int(cluster.max(initial=0)) + 1
    if size == len(cluster) and np.bincount(cluster).all():  # Each observation is a cluster of its own.
        return list(parts)
    cell = cluster if rows == 1 else (cluster + size * np.arange(rows)[:, None]).ravel()
    return [total(cell, part.ravel(), rows * size).reshape(rows, size) for part in parts]


def share_interval(share: Estimate, confidence_level: float) -> tuple[float, float]:
    """Wilson's interval at the effective sample size, so it stays within 0 and 1 and never has no width.

    Its ends are (p + z² / 2n ± z sqrt(p (1 - p) / n + z² / 4n²)) / (1 + z² / n) (Wilson, 1927). For clustered data,
    n is p (1 - p) over the squared error (Korn and Graubard, 1998), and z is Student's t.
    """
    p = float(np.clip(share.value, 0, 1))
    if share.error > _NO_INFORMATION:
        return 0.0, 1.0
    if Caveat.NO_VARIATION in share.caveats or p in (0, 1):
        n = share.df + 1  # the number of clusters
    else:
        n = p * (1 - p) / share.error**2
    z2 = float(t_quantile(share.df, confidence_level)) ** 2
    centre, half = p + z2 / (2 * n), np.sqrt(z2 * (p * (1 - p) / n + z2 / (4 * n**2)))
    low, high = (centre - half) / (1 + z2 / n), (centre + half) / (1 + z2 / n)
    return float(max(low, 0)), float(min(high, 1))


def interval_on_scale(
    mean: Estimate, seen: tuple[float, float], ends: tuple[float, float], confidence_level: float
) -> tuple[float, float]:
    """`share_interval`, with the scale rescaled to 0 to 1. Near an end, scores vary less than they would farther in.

    ``ends`` are those of the scale, and infinite where not known; ``seen`` is then the range of the answers. Towards an
    unknown end, the interval reaches as far as Student's does.
    """
    plain_low, plain_high = mean.interval(confidence_level)
    low_is_known, high_is_known = np.isfinite(ends)
    bottom, top = np.where(np.isfinite(ends), ends, seen)
    if not (low_is_known or high_is_known) or top == bottom or not bottom <= mean.value <= top:
        return plain_low, plain_high
    if np.isnan(mean.error) and Caveat.NO_VARIATION not in mean.caveats:
        return np.nan, np.nan
    width = top - bottom
    share = mean._replace(value=(mean.value - bottom) / width, error=mean.error / width)
    low, high = bottom + width * np.array(share_interval(share, confidence_level))
    if not low_is_known:
        low = np.fmin(low, plain_low)
    if not high_is_known:
        high = np.fmax(high, plain_high)
    return float(min(low, mean.value)), float(max(high, mean.value))


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjustment over the n defined p-values: the i-th lowest times n - i + 1, kept in order."""
    adjusted = np.full(len(p), np.nan)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    tests_left = np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * tests_left), 1)
    return adjusted
