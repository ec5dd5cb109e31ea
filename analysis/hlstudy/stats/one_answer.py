"""Did a rater give one answer throughout, where even a lenient or a harsh person would not have?"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln

from hlstudy.stats.arrays import Bools, Floats, Ints, code_of_each, combined, mean_by, narrow, ranges, ratio, total

_FEWEST_ANSWERS = 8
_THROUGHOUT = 0.95
_RARE = 0.015
_LEAST_DISPERSION, _MOST_DISPERSION = 0.03, 0.9


class Sameness(NamedTuple):
    """For each person: the share of their answers that are their usual one, and the flag."""

    share: Floats
    flagged: Bools


def one_answer(person: Ints, criterion: Ints, unit: Ints, answer: Ints, people: int) -> Sameness:
    """Flag those who gave their usual answer to each criterion 95% of the time, if that is rare on any criterion.

    ``answer`` codes what was said about a ``unit``. The chance of so many equal answers is beta-binomial, so it
    allows for people who lean towards that answer as much as the other raters do.
    """
    # A sheet is one person's answers on one criterion, an option is one possible answer to a criterion, and a
    # tally counts an option on a sheet.
    sheet, option = narrow(combined(person, criterion)), narrow(combined(criterion, answer))
    tally = combined(sheet, option)
    tally_sheet, tally_option = code_of_each(tally, sheet), code_of_each(tally, option)
    sheet_person, sheet_criterion = code_of_each(sheet, person), code_of_each(sheet, criterion)
    hits, trials = total(tally), total(sheet)
    usual = np.zeros(len(trials))
    np.maximum.at(usual, tally_sheet, hits)
    answers = total(person, None, people)
    share = ratio(total(sheet_person, usual, people), answers)
    constant = (share >= _THROUGHOUT) & (answers >= _FEWEST_ANSWERS)
    suspect = constant[sheet_person[tally_sheet]] & (hits > trials[tally_sheet] / 2)
    if not suspect.any():
        return Sameness(share, np.zeros(people, dtype=bool))

    # How often the other people choose each option, and how much they differ in that: the intraclass correlation
    # by the method of moments (Kleinman, 1973).
    n = np.where(constant[sheet_person], 0, trials)
    h = np.where(constant[sheet_person[tally_sheet]], 0, hits)
    option_criterion = code_of_each(option, criterion)
    sum_n, sum_n2 = (total(sheet_criterion, power)[option_criterion] for power in (n, n**2))
    rate = (total(tally_option, h) + 1) / (sum_n + 2)
    squares = total(tally_option, h**2 - 2 * rate[tally_option] * h * n[tally_sheet]) + rate**2 * sum_n2
    dispersion = np.nan_to_num(ratio(squares / (rate * (1 - rate)) - sum_n, sum_n2 - sum_n))
    dispersion = np.clip(dispersion, _LEAST_DISPERSION, _MOST_DISPERSION)

    # Someone may have been dealt only units that deserve that answer.
    concerned = np.isin(unit, unit[suspect[tally]])  # Only the suspects' units matter.
    person, unit, option, tally = (codes[concerned] for codes in (person, unit, option, tally))
    varied, alike = ~constant[person], combined(unit, option)
    on_same_units = mean_by(tally, ratio(total(alike, varied)[alike], total(unit, varied)[unit]), len(hits))
    expected = np.fmax(rate[tally_option], np.minimum(on_same_units, 0.999))

    chance = _at_least(
        hits[suspect], trials[tally_sheet[suspect]], expected[suspect], dispersion[tally_option[suspect]]
    )
    rare = (chance < _RARE) & (sum_n[tally_option[suspect]] >= _FEWEST_ANSWERS)  # Rare needs others who vary.
    return Sameness(share, total(sheet_person[tally_sheet[suspect]], rare, people) > 0)


def _at_least(hits: Floats, trials: Floats, rate: Floats, dispersion: Floats) -> Floats:
    """The upper tail of the beta-binomial with this mean rate and intraclass correlation.

    The chance of k in n is C(n, k) B(k + a, n - k + b) / B(a, b), where 1 / C(n, k) is (n + 1) B(k + 1, n - k + 1).
    """
    # All the terms at once: SciPy's betabinom.sf would loop over the cases, and sum the long lower tails.
    terms = (trials - hits + 1).astype(np.int64)
    case = np.repeat(np.arange(len(hits)), terms)
    size = 1 / dispersion - 1
    a, b = rate * size, (1 - rate) * size
    k, n = ranges(hits.astype(np.int64), terms), trials[case]
    log_ways = -np.log1p(n) - betaln(k + 1, n - k + 1)
    return total(case, np.exp(log_ways + betaln(k + a[case], n - k + b[case]) - betaln(a, b)[case]))
