"""Krippendorff's alpha of marks in closed form, with its jackknife.

The definitions are those of Krippendorff (2011), "Computing Krippendorff's alpha-reliability". In one document,
m people each mark some of u units. A unit has c marks, so there are M = sum(c) marks, and S = sum(c ** 2).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import stdtr

from hlstudy.stats.arrays import Floats, Ints, combined, mean_by, ratio, total
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Estimate, t_quantile

FEWEST_FOR_INTERVAL = 5
"""With fewer annotators, the jackknife interval of one document does not hold its level."""


def binary_alpha(people: Any, units: Any, marks: Any, squares: Any) -> Floats:
    """Nominal alpha of marks, from the sum of the units' counts (``marks``) and of their squares.

    alpha = 1 - (n - 1) (m M - S) / ((m - 1) M (n - M)), where n = m u counts all the values.
    """
    values = people * units
    unlike_within_units = people * marks - squares  # the pairs of a mark and a blank: sum(c (m - c))
    unlike_anywhere = marks * (values - marks)
    return 1 - ratio((values - 1) * unlike_within_units, (people - 1) * unlike_anywhere)


def within_range(low: Any, high: Any) -> tuple[Any, Any]:
    """The ends of an interval of alpha, cut at -1 and 1, between which alpha lies."""
    return np.clip(low, -1, 1), np.clip(high, -1, 1)


def skew_shift(estimate: Estimate, cluster: Ints, influence: Floats, confidence_level: float) -> float:
    """How far the skewness of the clusters' total influences moves a t interval (Johnson, 1978)."""
    centred = total(np.unique(cluster, return_inverse=True)[1], influence)
    skewness = np.nan_to_num(ratio((centred**3).mean(), (centred**2).mean() ** 1.5))
    t = t_quantile(estimate.df, confidence_level)
    return float(estimate.error * skewness * (2 * t**2 + 1) / (6 * np.sqrt(len(centred))))


@dataclass(frozen=True, eq=False)
class Passes:
    """The marks of many documents. A pass is one person reading one document; a unit is a sentence or word."""

    units: Ints
    """How many units each document has."""
    pass_document: Ints
    pass_annotator: Ints
    mark_pass: Ints
    mark_unit: Ints
    """The unit of each mark, numbered through all the documents."""
    independent_unit: Ints
    """For each document, a number that it shares with those that are part of the same thing."""

    @cached_property
    def people(self) -> Floats:
        return self.by_document(None)

    @cached_property
    def pass_marks(self) -> Floats:
        return self.by_pass(None)

    @cached_property
    def pass_support(self) -> Floats:
        """For each pass, how many marks the others put on the units that it marked."""
        return self.by_pass(total(self.mark_unit)[self.mark_unit] - 1)

    @cached_property
    def marks(self) -> Floats:
        return self.by_document(self.pass_marks)

    @cached_property
    def squares(self) -> Floats:
        return self.by_document(self.pass_support) + self.marks

    @cached_property
    def alpha(self) -> Floats:
        return binary_alpha(self.people, self.units, self.marks, self.squares)

    @cached_property
    def disagreement(self) -> Floats:
        """The share of units on which two annotators differ."""
        pairs = self.people * (self.people - 1) * self.units
        return ratio(2 * (self.people * self.marks - self.squares), pairs)

    @cached_property
    def chance_disagreement(self) -> Floats:
        """The chance that two values differ, if drawn without replacement from all of a document's."""
        values = self.people * self.units
        return ratio(2 * self.marks * (values - self.marks), values * (values - 1))

    @cached_property
    def limit(self) -> Floats:
        """The alpha that ever more annotators would give. A small panel's alpha is slightly off it.

        Alpha's chance pairs include those of two values from one person. Here both must be from different people.
        """
        own = self.by_document(self.pass_marks**2)
        differing = self.units * (self.people - 1) * self.marks - (self.marks**2 - own)
        return 1 - ratio(self.units * (self.people * self.marks - self.squares), differing)

    @cached_property
    def left_out(self) -> Floats:
        """For each pass, its document's alpha without it."""
        d = self.pass_document
        squares = self.squares[d] - 2 * self.pass_support - self.pass_marks
        return binary_alpha(self.people[d] - 1, self.units[d], self.marks[d] - self.pass_marks, squares)

    def by_document(self, values: Any) -> Floats:
        return total(self.pass_document, values, len(self.units))

    def by_pass(self, values: Any) -> Floats:
        return total(self.mark_pass, values, len(self.pass_document))

    def jackknife_terms(self, left_out: Floats) -> Floats:
        """Terms whose squares sum, in each document, to the jackknife variance over its annotators.

        That is (m - 1) / m times the sum of squares of the centred ``left_out`` values (Tukey, 1958).
        """
        d = self.pass_document
        centred = left_out - mean_by(d, left_out, len(self.units))[d]
        return np.nan_to_num(centred * np.sqrt(1 - 1 / self.people[d]))

    def study_mean(self, values: Floats, left_out: Floats) -> Estimate:
        """The mean of the documents' defined values, with variance from documents and recurring annotators.

        The variance between independent units is clustered as in `Clusters.estimate`. With a document in each, it is
        the usual one of a mean. It already holds each person's part within one such unit. Someone who read several
        adds the products of their jackknife terms across them. The degrees of freedom are Satterthwaite's (1946).
        """
        defined = np.isfinite(values)
        count = int(defined.sum())
        if count == 0:
            return Estimate(np.nan).noting(Caveat.UNDEFINED)
        mean = float(values[defined].mean())
        counted = defined[self.pass_document]
        terms = np.where(counted, self.jackknife_terms(left_out) / count, 0)
        by_annotator = total(self.pass_annotator, terms)
        load = total(self.pass_annotator, np.where(counted, 1 / self.people[self.pass_document], 0))
        annotators = load.sum() ** 2 / (load @ load)  # Kish's effective number, for unequal loads

        whole = self.independent_unit[defined]
        share = total(whole) / count
        if np.count_nonzero(share) == 1:
            variance = float(by_annotator @ by_annotator)
            if self.people[defined].min() < FEWEST_FOR_INTERVAL or variance < 1e-20:
                return Estimate(mean).noting(Caveat.TOO_LITTLE)
            return Estimate(mean, float(np.sqrt(variance)), annotators - 1).noting(Caveat.ONE_DOCUMENT)
        between = float((total(whole, (values[defined] - mean) / count) ** 2 / (1 - share)).sum())
        between_df = max(float(1 / (share @ share)) - 1, 1)
        by_both = total(combined(self.pass_annotator, self.independent_unit[self.pass_document]), terms)
        recurring = max(float(by_annotator @ by_annotator - by_both @ by_both), 0)
        variance = between + recurring
        if variance < 1e-20:
            return Estimate(mean, df=between_df).noting(Caveat.NO_VARIATION)
        df = variance**2 / (between**2 / between_df + recurring**2 / max(annotators - 1, 1))
        return Estimate(mean, float(np.sqrt(variance)), min(df, between_df))

    def mean_interval(self, mean: Estimate, confidence_level: float) -> tuple[float, float]:
        """An interval that covers both the mean alpha of panels of this size and that of unlimited ones.

        The two differ by up to 1 / (annotators x units), which many documents do not average away. The
        critical value is Imbens and Manski's (2004), which gives each of the two the stated coverage. Johnson's
        (1978) correction then stretches the side towards which the documents' alphas are skewed.
        """
        from scipy.optimize import brentq  # slow to import, and reading a study needs this module

        if np.isnan(mean.error):
            return np.nan, np.nan
        gaps = self.limit - self.alpha
        gap = float(gaps[np.isfinite(gaps)].mean())
        widest = float(t_quantile(mean.df, confidence_level))

        def excess(c: float) -> float:
            return float(stdtr(mean.df, c + abs(gap) / mean.error) - stdtr(mean.df, -c) - confidence_level)

        half = mean.error * brentq(excess, -widest - 10, widest + 1)
        defined = np.isfinite(self.alpha)
        lean = skew_shift(mean, self.independent_unit[defined], self.alpha[defined] - mean.value, confidence_level)
        low = mean.value + min(gap, 0) + min(lean, 0) - half
        high = mean.value + max(gap, 0) + max(lean, 0) + half
        return within_range(low, high)

    def document_intervals(self, confidence_level: float) -> tuple[Floats, Floats]:
        """Each document's jackknife interval over annotators. NaN with too few, or if all are alike."""
        variance = self.by_document(self.jackknife_terms(self.left_out) ** 2)
        usable = (self.people >= FEWEST_FOR_INTERVAL) & (variance > 1e-20)
        half = np.where(usable, t_quantile(self.people - 1, confidence_level) * np.sqrt(variance), np.nan)
        return within_range(self.alpha - half, self.alpha + half)
