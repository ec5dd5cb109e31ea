"""Krippendorff's alpha of ratings, ranks and choices, in time that grows with the answers.

The definitions are those of Krippendorff (2011), "Computing Krippendorff's alpha-reliability".
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from hlstudy.stats.arrays import Floats, Ints, any_repeat, code_of_each, combined, ratio, total

Level = Literal["nominal", "ordinal", "interval"]


class Alpha:
    """One minus observed over expected disagreement. Every unit must have answers from two people or more.

    Someone who answered a unit several times counts once, with those answers weighted equally, and is never
    compared with themselves. ``signed`` values are choices within a pair. Neither of its systems is the first, so each
    pair counts once in each order.

    There may be millions of answers, so what a whole unit or category shares is computed once for it, and the raw
    agreement and the influences only if they are asked for.
    """

    def __init__(self, unit: Ints, person: Ints, values: Floats, level: Level, *, signed: bool = False) -> None:
        self._given = len(unit)
        if signed:
            unit, person = np.concatenate([2 * unit, 2 * unit + 1]), np.tile(person, 2)
            values = np.concatenate([values, -values])
        self._unit, self._level = unit, level
        self._cell = combined(unit, person) if any_repeat(unit, person) else None
        self._weight = weight = np.ones(len(unit)) if self._cell is None else 1 / total(self._cell)[self._cell]
        self.weight = weight[: self._given]
        """1 for each answer, shared between one person's repeated answers on a unit."""
        self._people, self._count = np.round(total(unit, weight)), weight.sum()
        places = np.unique(values)
        self._category = np.searchsorted(places, values)
        self._sizes = sizes = total(self._category, weight)

        # ``_expected`` is each category's mean distance from all answers.
        if level == "nominal":
            self._observed = self._from_others(_unequal, self._category)
            self._expected = (self._count - sizes) / self._count
        else:
            if level == "ordinal":  # The ordinal distance is the squared difference of the categories' middle ranks.
                places = np.cumsum(sizes) - sizes / 2
                values = places[self._category]
            self._observed = self._from_others(_squared, values)
            self._expected = _squared(np.zeros(len(places), dtype=np.int64), places, sizes) / self._count
        self._share = (weight @ self._observed) / (sizes @ self._expected) if len(places) > 1 else np.nan
        self.value = float(1 - self._share * (self._count - 1) / self._count)

    @property
    def raw_agreement(self) -> float:
        """How often two people gave the same answer."""
        unequal = self._observed if self._level == "nominal" else self._from_others(_unequal, self._category)
        return float(1 - self._weight @ unequal / self._count)

    @property
    def influence(self) -> Floats:
        """Each answer's part in the error of alpha, which is that of a ratio.

        It is from the jackknife pseudo-values of its top and the linear part of its bottom. Of m people whose observed
        distances sum to S, leaving out one with o gives the mean (S - 2 o) / (m - 2), so the pseudo-value is
        S - (m - 1) (S - 2 o) / (m - 2) = (2 (m - 1) o - S) / (m - 2). Each of two people has S / 2.
        """
        if np.isnan(self.value):
            return np.zeros(self._given)
        unit, people, all_expected = self._unit, self._people, self._sizes @ self._expected
        in_unit = total(unit, self._weight * self._observed)
        top = np.where(people > 2, ratio(2 * (people - 1), people - 2), 0)[unit]
        top *= self._observed
        top += np.where(people > 2, ratio(-in_unit, people - 2), in_unit / 2)[unit]
        bottom = 2 * self._expected - all_expected / self._count
        influence: Floats = (self._share * bottom)[self._category]
        influence -= top
        influence *= self._weight
        influence /= all_expected
        if len(influence) > self._given:  # A choice counted in both orders.
            influence = influence[: self._given] + influence[self._given :]
        return influence

    def _from_others(self, distances: Callable[[Ints, Any, Floats], Floats], answers: Ints | Floats) -> Floats:
        """Each answer's mean distance from the other people's on its unit."""
        summed = distances(self._unit, answers, self._weight)
        if self._cell is not None:
            summed -= distances(self._cell, answers, self._weight)
        summed /= (self._people - 1)[self._unit]
        return summed


def _unequal(group: Ints, category: Ints, weight: Floats) -> Floats:
    """For each answer, the weight of the answers in its group that differ from it."""
    same = combined(group, category)
    return (total(group, weight)[code_of_each(same, group)] - total(same, weight))[same]


def _squared(group: Ints, values: Floats, weight: Floats) -> Floats:
    """For each answer, the weighted sum of its squared differences from the answers in its group."""
    size = total(group, weight)
    squares = (values - ratio(total(group, weight * values), size)[group]) ** 2
    in_group = total(group, weight * squares)
    squares *= size[group]
    squares += in_group[group]
    return squares


def chance_error(unit: Ints, weight: Floats) -> float:
    """The standard error of interval alpha when all answers are independent.

    Alpha is then a weighted mean of uncorrelated products of two standardised answers. A unit with m people has
    m (m - 1) / 2 of them, each with the weight 2 / (n (m - 1)), where n counts all answers.
    """
    people = total(unit, weight)
    people = people[people > 0]
    return float(np.sqrt((2 * people / (people - 1)).sum()) / people.sum())
