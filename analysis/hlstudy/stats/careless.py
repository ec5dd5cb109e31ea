"""Evidence that a person answered carelessly. Each test also says whom it had too little data to judge."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, betaln

from hlstudy.stats.alpha import Panels
from hlstudy.stats.arrays import Bools, Floats, Ints, mean_by, ratio, total

_BETTER_THAN_RANDOM = 1.75
_BELOW_THE_HONEST = 2.2
_RARE = 0.002
_MAD = 1.4826


class Evidence(NamedTuple):
    """For each person: a measure of the behaviour, whether there was enough data, and the flag."""

    value: Floats
    judged: Bools
    flagged: Bools


def random_clicking(panels: Panels) -> Evidence:
    """The z-score of a person's support from the others, against random picks of the same number.

    A flag needs both: no clearly better than random, and clearly below the honest range for that much evidence.
    """
    d, person = panels.pass_document, panels.pass_annotator
    units, own, others = panels.units[d], panels.pass_marks, panels.people[d] - 1
    marks = panels.marks[d] - own
    spread = np.maximum(panels.squares[d] - 2 * panels.pass_support - own - ratio(marks**2, units), 0)
    defined = panels.alpha[np.isfinite(panels.alpha)]
    alpha = np.clip(defined.mean() if len(defined) else 0, 0.02, 0.98)
    trust = alpha / (1 + np.maximum(others - 1, 0) * alpha)  # a count of others' marks as a best guess
    support = total(person, np.nan_to_num(trust * (panels.pass_support - own * ratio(marks, units))))
    variances = np.nan_to_num(trust**2 * spread * ratio(own * (units - own), units * (units - 1)))
    variance, documents = total(person, variances), total(person, variances > 1e-12)
    z = ratio(support, np.sqrt(variance))
    able = documents >= 2
    if able.sum() < 3:
        return Evidence(z, np.zeros(len(z), dtype=bool), np.zeros(len(z), dtype=bool))
    # An honest person's z grows with the root of the evidence, at a rate that differs between people.
    rate = ratio(support, variance)
    typical = np.median(rate[able])
    plausible = able & ((z > _BETTER_THAN_RANDOM) | (typical * np.sqrt(variance) < 2 * _BETTER_THAN_RANDOM))
    plausible = plausible if plausible.sum() >= 3 else able
    excess = (rate - typical)[plausible] ** 2 - 1 / variance[plausible]
    between = max(np.average(excess, weights=variance[plausible]), 0)
    lowest_honest = typical * np.sqrt(variance) - _BELOW_THE_HONEST * np.sqrt(1 + between * variance)
    judged = able & (lowest_honest > 0)
    return Evidence(z, judged, judged & (z < np.minimum(lowest_honest, _BETTER_THAN_RANDOM)))


def habit(person: Ints, happened: Floats, people: int, expected: Floats | None = None) -> Evidence:
    """The share of a person's answers with some property. Nine in ten or more is a flag, if that is rare.

    Each answer's chance of it is ``expected``, or else its rate among the other people. NaN answers do not count.
    """
    counts = np.isfinite(happened)
    trials, hits = total(person, counts, people), total(person, counts & (happened > 0), people)
    chance = (hits.sum() - hits + 1) / (trials.sum() - trials + 2)
    if expected is not None:
        chance = np.fmax(chance, mean_by(person, np.where(counts, expected, np.nan), people))
    share = ratio(hits, trials)
    judged = (trials >= 3) & (chance**trials < _RARE)
    rare = bdtrc(hits - 1, trials.astype(int), chance) < _RARE
    return Evidence(share, judged, judged & (share >= 0.9) & rare)


def one_answer(person: Ints, happened: Bools, people: int) -> Evidence:
    """Giving one answer every time, where that is rare even for a lenient person (a beta-binomial)."""
    trials, hits = total(person, None, people), total(person, happened, people)
    share = ratio(hits, trials)
    varied = (trials >= 2) & (hits < trials)
    if varied.sum() < 3:
        return Evidence(share, np.zeros(people, dtype=bool), np.zeros(people, dtype=bool))
    p = (hits[varied].sum() + 1) / (trials[varied].sum() + 2)
    n = trials[varied]
    excess = ((hits[varied] - n * p) ** 2 / (p * (1 - p)) - n).sum() / (n @ (n - 1))
    size = 1 / np.clip(excess, 0.02, 0.9) - 1
    chance = np.exp(betaln(p * size + trials, (1 - p) * size) - betaln(p * size, (1 - p) * size))
    judged = (trials >= 8) & (chance < 5 * _RARE)
    return Evidence(share, judged, judged & (hits == trials))


def speeding(person: Ints, relative_time: Floats, people: int) -> Evidence:
    """A person's typical time over the usual one. Under a third, and an outlier among people, is a flag."""
    pace = mean_by(person, np.log(np.maximum(relative_time, 1e-3)), people)
    judged = np.isfinite(pace) & (np.isfinite(pace).sum() >= 5)
    if not judged.any():
        return Evidence(np.exp(pace), judged, judged)
    pace = pace - np.median(pace[judged])
    cut = min(np.log(1 / 3), -2.75 * _MAD * np.median(np.abs(pace[judged])))
    return Evidence(np.exp(pace), judged, judged & (pace < cut))
