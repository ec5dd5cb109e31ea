"""Agreement on marks over all documents' units at once, from sums for each pass.

Only documents that two people or more read take part. No array has an entry for each person and unit, so the
unmarked words cost nothing.
"""

from typing import NamedTuple

import numpy as np

from hlstudy.stats.alpha import FEWEST_FOR_INTERVAL, Passes, skew_shift, within_range
from hlstudy.stats.arrays import Bools, Floats, ratio
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Clusters, Estimate


class Pooled(NamedTuple):
    value: float
    influence: Floats
    """Each pass's part in the error of alpha. That of a difference of two alphas is the difference of these."""
    weight: Floats
    """Each pass's number of units, and 0 if nobody else read its document."""


def shared_documents(passes: Passes) -> Bools:
    """The documents on which people can be compared."""
    return (passes.people >= 2) & (passes.units > 0)


def pooled_alpha(passes: Passes) -> Pooled:
    """Nominal alpha of marked or not (Krippendorff, 2011). It is `coded_alpha`, summed over each pass's units."""
    d, marked = passes.pass_document, passes.pass_marks
    counted = shared_documents(passes)[d]
    weight = np.where(counted, passes.units[d], 0).astype(float)
    values, marks = weight.sum(), marked[counted].sum()
    if marks in (0, values):
        return Pooled(np.nan, np.zeros(len(d)), weight)

    # Each pass's disagreement with the average other reader, and with a value drawn from anywhere.
    people, rate = passes.people[d], marks / values
    only_here = marked * (people - 1) - passes.pass_support
    only_others = passes.marks[d] - marked - passes.pass_support
    observed = np.where(counted, ratio(only_here + only_others, people - 1), 0)
    expected = np.where(counted, marked * (1 - rate) + (weight - marked) * rate, 0)
    share = observed.sum() / expected.sum()

    # The influence of a ratio, from the jackknife pseudo-values of its top and the linear part of its bottom.
    in_document = passes.by_document(observed)[d] / people
    without = np.where(people > 2, ratio(people * in_document - 2 * observed, people - 2), in_document)
    top = people * in_document - (people - 1) * without
    bottom = 2 * expected - weight * expected.sum() / values
    return Pooled(float(1 - share * (values - 1) / values), (share * bottom - top) / expected.sum(), weight)


def pooled_estimate(passes: Passes, *, these_people: bool = False) -> Estimate:
    """Pooled alpha, with its error clustered by person and independent unit: for ``these_people``, by unit alone."""
    found = pooled_alpha(passes)
    counted = found.weight > 0
    if not counted.any():
        return Estimate(np.nan).noting(Caveat.NEVER_SHARED)
    if np.isnan(found.value):
        return Estimate(np.nan).noting(Caveat.ALL_OR_NOTHING)
    person, whole = passes.pass_annotator[counted], passes.independent_unit[passes.pass_document[counted]]
    if whole.min() == whole.max() and len(np.unique(person)) < FEWEST_FOR_INTERVAL:
        return Estimate(found.value).noting(Caveat.TOO_LITTLE)
    clusters = Clusters(np.zeros_like(person) if these_people else person, whole)
    return clusters.estimate(found.value, found.influence[counted], found.weight[counted])


def pooled_interval(passes: Passes, estimate: Estimate, confidence_level: float) -> tuple[float, float]:
    """Student's interval, stretched to the side of the skew: a few documents may hold most of the marks."""
    low, high = estimate.interval(confidence_level)
    if np.isnan(estimate.error):
        return low, high
    found = pooled_alpha(passes)
    counted = found.weight > 0
    whole = passes.independent_unit[passes.pass_document[counted]]
    lean = skew_shift(estimate, whole, found.influence[counted], confidence_level)
    return within_range(low + min(lean, 0), high + max(lean, 0))


def fleiss_kappa(passes: Passes) -> float:
    """One minus the disagreement of pairs over 2 p (1 - p), where p is the share marked (Fleiss, 1971).

    Fleiss asks for the same number of people throughout. Here both are means over units, each among its own readers,
    as in Gwet (2014), "Handbook of inter-rater reliability". With even panels that is Fleiss's own.
    """
    shared = shared_documents(passes)
    units = passes.units[shared]
    observed = ratio(units @ passes.disagreement[shared], units.sum())
    rate = ratio((passes.marks[shared] / passes.people[shared]).sum(), units.sum())
    return float(1 - ratio(observed, 2 * rate * (1 - rate)))


def pairwise_f1(passes: Passes) -> float:
    """The F1 of one person's marks against another's, with the counts summed over all pairs and documents.

    It is the chance that a second reader marked a unit, given that the first did (Hripcsak and Rothschild, 2005).
    """
    return float(ratio(passes.pass_support.sum(), passes.marks @ (passes.people - 1)))
