"""Do a rater's answers follow the other raters', run against them, or have nothing to do with them?

The evidence is the correlation between a person's answers and what the others' answers on the same units predict.
Each person's own level and spread are taken out first, so being lenient or harsh costs nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from hlstudy.stats.arrays import Bools, Floats, Ints, code_of_each, combined, mean_by, narrow, ratio, total

_CLEAR = 2.5
"""A correlation this many standard errors from 0 is not put down to chance."""
_BELOW_THE_HONEST = 2.05
_GROUP_AGREES = 2.3
_FEWEST_ANSWERS = 5
_USUAL_SPREAD, _MOST_SPREAD = 0.2, 0.33
"""How much honest people's correlations differ, as a share of their mean."""
_USUAL_SHARES = np.array([0.77, 0.2, 0.03])
"""Of honest, random and reversed people. In a small panel, one random rater is a large share."""


class _Sheets(NamedTuple):
    """A sheet is one person's answers on one criterion."""

    person: Ints
    criterion: Ints
    signed: Bools
    """True for choices within pairs. Their sign depends on which system is named first, so they have no level."""
    start: Ints
    size: Ints


@dataclass(frozen=True, eq=False)
class Answers:
    """One value for each person and unit. A unit is what was judged, on one criterion. Codes count from 0.

    The answers are in the order of their sheets, in which sums by sheet are several times faster.
    """

    sheets: _Sheets
    document: Ints
    unit: Ints
    value: Floats
    people: int

    @classmethod
    def of(
        cls, person: Ints, criterion: Ints, document: Ints, unit: Ints, value: Floats, *, signed: Bools, people: int
    ) -> "Answers":
        """From answers in any order. ``signed`` is for each criterion."""
        sheet = combined(criterion, person)
        of_sheet, size = code_of_each(sheet, criterion), np.bincount(sheet)
        sheets = _Sheets(code_of_each(sheet, person), of_sheet, signed[of_sheet], np.cumsum(size) - size, size)
        if (sheet[1:] < sheet[:-1]).any():
            order = np.argsort(sheet, kind="stable")
            document, unit, value = document[order], unit[order], value[order]
        return cls(sheets, document, unit, value, people)

    @cached_property
    def visit(self) -> Ints:
        """Codes one person's answers on one document."""
        return narrow(combined(self.of_sheet(self.sheets.person), self.document))

    @cached_property
    def visits(self) -> Floats:
        """How many documents each person judged."""
        return total(code_of_each(self.visit, self.of_sheet(self.sheets.person)), None, self.people)

    @cached_property
    def given(self) -> Floats:
        """How many answers each person gave."""
        return total(self.sheets.person, self.sheets.size, self.people)

    @cached_property
    def standard(self) -> Floats:
        """The values without each person's level, on one scale for all criteria, and then for all people."""
        values = self.centred(self.value, np.ones(len(self.value), dtype=bool))
        for group in (self.sheets.criterion, self.sheets.person):
            spread = np.sqrt(ratio(total(group, self.by_sheet(values**2)), total(group, self.sheets.size)))
            values /= self.of_sheet(np.where(spread > 0, spread, np.inf)[group])
        return values

    @cached_property
    def unusual_share(self) -> Floats:
        """The share of each person's answers that are not their most common one (for choices, not a tie)."""
        sheet = self.of_sheet(np.arange(len(self.sheets.size)))
        tally = combined(sheet, np.searchsorted(np.unique(self.value), self.value))
        most = np.zeros(len(self.sheets.size))
        np.maximum.at(most, code_of_each(tally, sheet), total(tally))
        usual = np.where(self.sheets.signed, self.by_sheet(self.value == 0), most)
        return 1 - ratio(total(self.sheets.person, usual, self.people), self.given)

    def centred(self, values: Floats, counted: Bools) -> Floats:
        """The counted values less their mean on each sheet, and 0 for the rest."""
        uncounted = np.flatnonzero(~counted)
        rest = values.copy()
        rest[uncounted] = 0
        level = self.by_sheet(rest) / np.maximum(self.by_sheet(counted), 1)
        rest -= self.of_sheet(np.where(self.sheets.signed, 0, level))
        rest[uncounted] = 0
        rest[(rest < 1e-9) & (rest > -1e-9)] = 0  # Rounding error must not be scaled up into a signal.
        return rest

    def by_sheet(self, values: Floats | Bools) -> Floats:
        sums: Floats = np.add.reduceat(values, self.sheets.start, dtype=float)
        return sums

    def by_person(self, values: Floats | Bools) -> Floats:
        return total(self.sheets.person, self.by_sheet(values), self.people)

    def of_sheet(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each answer, its sheet's value."""
        return np.repeat(values, self.sheets.size)

    def of_person(self, values: Floats | Bools) -> Floats:
        """For each answer, its person's value."""
        return self.of_sheet(values.astype(float)[self.sheets.person])

    def of_others(self, values: Floats) -> Floats:
        """For each answer, the sum of the other people's values on its unit."""
        sums = total(self.unit, values)[self.unit]
        sums -= values
        return sums


class Relatedness(NamedTuple):
    """For each person. One who is not ``judged`` could not have been told from a random rater."""

    correlation: Floats
    judged: Bools
    reversed: Bools
    unrelated: Bools
    compared: Floats
    """How many of their answers are on units that someone else, whose answers vary, also judged."""
    group_z: float
    """How clearly the raters agree, with the doubtful left out and the reversed turned round."""


class _Fit(NamedTuple):
    """For each person: the correlation with the others, and what to hold it against."""

    correlation: Floats
    chance_error: Floats
    """Its standard error for a random rater."""
    expected: Floats
    """Its value for a typical rater with the same units and peers."""
    honest_error: Floats
    variety: Floats
    """From 0 to 1. Where nearly all answers are the same, the few others carry the whole correlation."""

    @property
    def z(self) -> Floats:
        return np.nan_to_num(self.correlation / self.chance_error)

    @property
    def own_error(self) -> Floats:
        """The standard error for an honest rater whose answers vary as little as this person's."""
        return ratio(self.honest_error, np.sqrt(self.variety))

    def lowest_honest(self, typical: float, spread: float, error: Floats) -> Floats:
        mean = typical * self.expected
        lowest: Floats = mean - _BELOW_THE_HONEST * np.hypot(error, spread * mean)
        return lowest


def relatedness(answers: Answers, ignored: Bools) -> Relatedness:
    """Flag those who are both no better than chance and clearly below the range of honest people.

    Careless people spoil the consensus that others are held against, so the ``ignored``, the reversed, and then
    the doubtful are left out of it. Nobody is judged unless those who remain agree with each other.
    """
    has_answers = answers.visits > 0  # Numbering the visits takes most memory, so it comes first.
    heard = ~ignored & has_answers & (answers.unusual_share > 0)
    compared = answers.by_person(answers.of_others(answers.of_person(heard)) > 0)
    contrary = heard & _against_the_majority(answers, heard)
    heard &= ~contrary
    first = _fit(answers, heard, _pair_correlations(answers, heard))
    usual = _honest_range(first, ~ignored)[0] * first.expected
    doubtful = (usual > first.chance_error) & (first.correlation < 0.65 * usual) & (first.z < _CLEAR)
    trusted = heard & ~doubtful

    agreement = _pair_correlations(answers, trusted)
    fit = _fit(answers, trusted, agreement)
    nobody = np.zeros(answers.people, dtype=bool)
    against = fit.z < -_CLEAR
    group_z = _group_z(answers, np.select([trusted, contrary], [1.0, -1.0]))
    if group_z < _GROUP_AGREES or against.sum() >= (trusted & (fit.z > 0)).sum():
        return Relatedness(fit.correlation, nobody, nobody, nobody, compared, group_z)
    honest = _honest_range(fit, ~ignored)

    # A batch of careless people who share units only with each other has no trusted peers. Its members are held
    # against each other, and against how well the trusted agree. Of just two who differ, neither can be blamed.
    peers = answers.by_person(answers.of_others(answers.of_person(heard)))
    trusted_peers = answers.by_person(answers.of_others(answers.of_person(trusted)))
    in_batch = (trusted_peers < peers / 3) & (fit.z < _CLEAR)
    if in_batch.any():
        in_batch &= _has_two_peers(answers, heard)
    if in_batch.any():
        among_all = _fit(answers, heard, agreement)
        fit = _Fit(*(np.where(in_batch, wide, narrow) for wide, narrow in zip(among_all, fit, strict=True)))

    judged = (fit.lowest_honest(*honest, fit.honest_error) > 0) | (fit.z > _CLEAR)
    lowest = fit.lowest_honest(*honest, fit.own_error)
    opposite = (fit.correlation < lowest) & (fit.z < -_CLEAR)
    unrelated = (fit.correlation < lowest) & (lowest > 0) & (np.abs(fit.z) <= _CLEAR)
    return Relatedness(fit.correlation, judged, opposite, unrelated, compared, group_z)


class _Consensus:
    """Everyone's answers beside what the others predict of them. The others count as far as they are trusted.

    When any two raters correlate by rho, the best linear prediction of one from k others is their sum times
    rho / (1 + (k - 1) rho), as in the Spearman-Brown formula. So a criterion counts as far as people agree on it.
    """

    def __init__(self, answers: Answers, trust: Floats | Bools, agreement: Floats) -> None:
        # Each array has a number for every answer, of which there may be millions, so few are held at once.
        peers = answers.of_others(answers.of_person(trust))
        compared, gain = peers > 1e-9, _gain(answers, peers, agreement)
        on_sheet = answers.by_sheet(compared)
        peers *= gain
        explained = answers.by_sheet(peers) * agreement[answers.sheets.criterion]
        del peers
        explained, counted = (total(answers.sheets.person, part, answers.people) for part in (explained, on_sheet))
        self.unexplained = 1 - ratio(explained, counted)
        """Each person's share of variance that the consensus leaves over: the mean of 1 - k rho times the gain."""
        trusted = answers.of_person(trust)
        trusted *= answers.standard
        gain *= answers.of_others(trusted)
        del trusted
        self.predicted = answers.centred(gain, compared)
        del gain
        self._answers = answers
        self._own = answers.centred(answers.standard, compared)
        self.free = _degrees_of_freedom(answers, on_sheet)
        self.signal = answers.by_person(self.predicted**2)
        self._products = answers.by_person(self._own * self.predicted)
        spread = np.sqrt(self.signal * answers.by_person(self._own**2))
        self.correlation: Floats = np.where(np.isnan(self.free), np.nan, ratio(self._products, spread))

    def chance_error(self) -> Floats:
        slope = np.nan_to_num(ratio(self._products, self.signal))
        errors = self._answers.of_person(-slope)
        errors *= self.predicted
        errors += self._own
        errors *= self.predicted
        errors *= self._answers.of_person(self._answers.visits > 1)  # With one visit, the errors sum to 0.
        return np.sqrt(_design_effect(self._answers, errors) / self.free)


def _gain(answers: Answers, peers: Floats, agreement: Floats) -> Floats:
    """rho / (1 + (k - 1) rho), which is 1 / (k + 1 / rho - 1). Less than one peer counts as one."""
    divisor = np.maximum(peers, 1)
    divisor += answers.of_sheet((1 / agreement - 1)[answers.sheets.criterion])
    return np.reciprocal(divisor, out=divisor)


def _fit(answers: Answers, trust: Floats | Bools, agreement: Floats) -> _Fit:
    consensus = _Consensus(answers, trust, agreement)
    expected = np.sqrt(consensus.signal / (consensus.signal + consensus.free * consensus.unexplained))
    chance_error = consensus.chance_error()
    variety = np.minimum(2.5 * answers.unusual_share, 1)
    return _Fit(consensus.correlation, chance_error, expected, chance_error * np.sqrt(1 - expected**2), variety)


def _degrees_of_freedom(answers: Answers, on_sheet: Floats) -> Floats:
    """Each person's compared answers, less one for each level that was taken out. NaN if they are too few."""
    worth = np.where(answers.sheets.signed, on_sheet, np.maximum(on_sheet - 1, 0))
    free = total(answers.sheets.person, worth, answers.people)
    return np.where(free > _FEWEST_ANSWERS - 1.5, free, np.nan)


def _design_effect(answers: Answers, errors: Floats) -> float:
    """Answers on one document are not independent, least of all across criteria (Kish, 1965).

    It is the variance of the errors summed by visit, over their variance one by one, and at least 1.
    """
    return float(np.fmax(ratio((total(answers.visit, errors) ** 2).sum(), errors @ errors), 1))


def _against_the_majority(answers: Answers, heard: Bools) -> Bools:
    """Who runs against the others, once the voice of those who do so most has been turned down.

    Of three raters with one reversed, all three may correlate negatively with the other two at first.
    """
    any_agreement = np.full(answers.sheets.criterion.max() + 1, 0.3)
    trust = heard.astype(float)
    for _ in range(3):
        correlation = _Consensus(answers, trust, any_agreement).correlation
        trust = np.minimum(trust * np.exp(3 * np.nan_to_num(correlation)), 1)
    last = _Consensus(answers, trust, any_agreement)
    return np.nan_to_num(last.correlation / last.chance_error()) < -_CLEAR


def _pair_correlations(answers: Answers, among: Bools) -> Floats:
    """For each criterion, the correlation between two of these people on the same unit."""
    peers = answers.of_others(answers.of_person(among))
    values = answers.of_person(among) * answers.standard
    on_sheets = answers.by_sheet(answers.of_others(values) * values / np.maximum(peers, 1))
    products = total(answers.sheets.criterion, on_sheets)
    squares = total(answers.sheets.criterion, answers.by_sheet(values**2 * (peers > 0)))
    return np.clip(np.nan_to_num(ratio(products, squares)), 0.01, 0.95)


def _group_z(answers: Answers, sign: Floats) -> float:
    """The sum of the products of people's answers on each unit, each times their sign, over its error by chance."""
    values = answers.of_person(sign) * answers.standard
    products = values * answers.of_others(values) / 2
    variance = (values**2 @ answers.of_others(values**2)) / 2
    if variance < 1e-9:
        return 0.0
    by_unit, by_document = (total(group, products - products.mean()) for group in (answers.unit, answers.document))
    design_effect = np.fmax(ratio(by_document @ by_document, by_unit @ by_unit + 1e-9), 1)
    return float(products.sum() / np.sqrt(variance * design_effect))


def _has_two_peers(answers: Answers, among: Bools) -> Bools:
    """Whether a person shared units with at least two different ones of these people."""
    weight, person = answers.of_person(among), answers.of_sheet(answers.sheets.person)
    peers = answers.of_others(weight)
    only_peer = np.where(peers == 1, answers.of_others(weight * person), np.nan)
    changes = np.abs(only_peer - mean_by(person, only_peer, answers.people)[person]) > 1e-9
    return answers.by_person((peers > 1) | changes) > 0


def _honest_range(fit: _Fit, among: Bools) -> tuple[float, float]:
    """The mean of honest people's correlation over its expected value, and their spread as a share of that.

    Fitted by expectation-maximisation as a mixture of honest, random and reversed people, so that the last two
    cannot widen the range enough to hide in it.
    """
    usable = among & np.isfinite(fit.correlation + fit.own_error) & (fit.expected > 0)
    if not usable.any():
        return 0.0, _USUAL_SPREAD
    rate, noise, chance_noise = (
        part[usable] / fit.expected[usable] for part in (fit.correlation, fit.own_error, fit.chance_error)
    )
    typical, spread, shares = float(np.quantile(rate, 0.75)), _USUAL_SPREAD, _USUAL_SHARES
    for _ in range(25):
        variance = noise**2 + (spread * typical) ** 2
        means, variances = np.array([[typical], [0], [-typical]]), np.array([variance, chance_noise**2, variance])
        log_density = -((rate - means) ** 2 / variances + np.log(variances)) / 2
        membership = softmax(log_density + np.log(shares)[:, None], axis=0) + 1e-12
        # Shares and spread are hard to measure on few people, so they lean on usual values, worth ten people.
        shares = (membership.sum(axis=1) + 10 * _USUAL_SHARES) / (len(rate) + 10)
        typical = max(float(np.average(rate, weights=membership[0] / variance)), 1e-6)
        weights = membership[0] * ((spread * typical) ** 2 / variance) ** 2
        excess = ((rate - typical) ** 2 - noise**2) / typical**2
        between = (weights @ excess + 10 * _USUAL_SPREAD**2) / (weights.sum() + 10)
        spread = float(np.sqrt(np.clip(between, (_USUAL_SPREAD / 2) ** 2, _MOST_SPREAD**2)))
    return typical, spread
