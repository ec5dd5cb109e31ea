"""What a crowd marked, by a vote or by weighing each person's skill.

The weighted consensus fits the model of Dawid and Skene (1979), "Maximum likelihood estimation of observer
error-rates using the EM algorithm". Each unit either belongs to the consensus or does not. A person marks one that
does with their *sensitivity*, and leaves one that does not with their *specificity*.

The model takes people's mistakes to be independent. They seldom are, and in a large crowd it then accepts whatever
tempts a third of the readers. So a unit must also win a vote, in which a person's weight is their log odds ratio in
the model (Nitzan and Paroush, 1982, "Optimal decision rules in uncertain dichotomous choice situations").
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit

from hlstudy.stats.alpha import Passes
from hlstudy.stats.arrays import Bools, Floats, Ints, total

Method = Literal["weighted", "majority", "all", "any"]

FEWEST_TO_WEIGH = 3
"""Where two people differ, nothing says who is right. Documents with fewer readers than this go by majority."""
_SHRINKAGE = 20
"""Each person's rates are drawn towards the crowd's, as if by this many further units."""
_LEAST_WEIGHT = 1e-3
"""Nobody's mark is a vote against, and a panel of people with no skill votes as equals."""
_ROUNDING = 1e-9
_MOST_STEPS = 100
_TOLERANCE = 1e-4


class Runs(NamedTuple):
    """Stretches of neighbouring units that the same people marked. The model cannot tell their units apart."""

    start: Ints
    length: Ints
    document: Ints
    vote_pass: Ints
    vote_run: Ints
    """A vote is one pass's mark on one run."""


def runs_of(passes: Passes) -> Runs:
    offsets = np.concatenate([[0], np.cumsum(passes.units)])
    owner, unit = passes.mark_pass, passes.mark_unit
    carries_on = (np.diff(owner) == 0) & (np.diff(unit) == 1)
    is_edge = np.zeros(offsets[-1] + 1, dtype=bool)
    is_edge[offsets] = True
    if len(unit):
        is_edge[unit[np.append(True, ~carries_on)]] = True
        is_edge[unit[np.append(~carries_on, True)] + 1] = True
    edges = np.flatnonzero(is_edge)
    start, opens_run = edges[:-1], is_edge[unit]
    document = np.searchsorted(offsets, start, side="right") - 1
    return Runs(start, np.diff(edges), document, owner[opens_run], np.searchsorted(start, unit[opens_run]))


def crowd_units(passes: Passes, method: Method) -> Bools:
    """Whether each unit is in the consensus. Marks must be sorted by pass, and then by unit."""
    runs = runs_of(passes)
    votes, people = total(runs.vote_run, None, len(runs.start)), passes.people[runs.document]
    share_needed = {"any": 0.0, "all": 1.0}.get(method, 0.5)
    chosen = votes >= share_needed * people
    weighed = people >= FEWEST_TO_WEIGH
    if method == "weighted" and weighed.any():
        log_odds, skill = _fit(passes, runs, votes / np.maximum(people, 1), weighed)
        by_skill = (log_odds > 0) & _wins_vote(passes, runs, skill)
        # What everyone marked stays, whatever the model makes of them.
        chosen = np.where(weighed, by_skill | (votes == people), chosen)
    return np.repeat(chosen & (votes > 0), runs.length)


def _wins_vote(passes: Passes, runs: Runs, skill: Floats) -> Bools:
    """Whether a run's weighted votes come within half a vote of half. With equal weights, that is the majority."""
    weight = np.maximum(skill, _LEAST_WEIGHT)[passes.pass_annotator]
    weight /= (passes.by_document(weight) / np.maximum(passes.people, 1))[passes.pass_document]  # so they average 1
    votes = total(runs.vote_run, weight[runs.vote_pass], len(runs.start))
    wins: Bools = votes > (passes.people[runs.document] - 1) / 2 + _ROUNDING
    return wins


def _fit(passes: Passes, runs: Runs, share: Floats, weighed: Bools) -> tuple[Floats, Floats]:
    """Each run's log odds of belonging, and each person's log odds ratio.

    Expectation-maximisation starts from the share of people who marked each run.
    """
    size = np.where(weighed, runs.length, 0)
    person, people = passes.pass_annotator, int(passes.pass_annotator.max()) + 1
    voter, documents = person[runs.vote_pass], len(passes.units)

    def marked_and_seen(units: Floats) -> tuple[Floats, Floats]:
        """Of so many units in each run, how many each person marked, and how many they read."""
        in_document = total(runs.document, units, documents)
        return total(voter, units[runs.vote_run], people), total(person, in_document[passes.pass_document], people)

    marked, seen = marked_and_seen(size.astype(float))
    belongs = share
    for _ in range(_MOST_STEPS):
        hit, to_hit = marked_and_seen(size * belongs)
        sensitivity, false_alarms = _shrunk(hit, to_hit), _shrunk(marked - hit, seen - to_hit)
        # Every reader's silence counts against a run, and a mark then takes the place of that silence.
        silence = np.log1p(-sensitivity) - np.log1p(-false_alarms)
        mark = np.log(sensitivity) - np.log(false_alarms)
        prior = logit((size @ belongs + 0.5) / (size.sum() + 1))
        all_silent = total(passes.pass_document, silence[person], documents)
        log_odds: Floats = prior + all_silent[runs.document] + total(runs.vote_run, (mark - silence)[voter], len(size))
        before, belongs = belongs, expit(log_odds)
        if np.abs(belongs - before).max() < _TOLERANCE:
            break
    return log_odds, mark - silence


def _shrunk(marked: Floats, seen: Floats) -> Floats:
    """Each person's rate, strictly between 0 and 1."""
    crowd = (marked.sum() + 0.5) / (seen.sum() + 1)
    rates: Floats = (marked + _SHRINKAGE * crowd) / (seen + _SHRINKAGE)
    return rates


def some_passes(passes: Passes, kept: Bools) -> Passes:
    """The same documents, with only these passes."""
    own, number = kept[passes.mark_pass], np.cumsum(kept) - 1
    return Passes(
        passes.units,
        passes.pass_document[kept],
        passes.pass_annotator[kept],
        number[passes.mark_pass[own]],
        passes.mark_unit[own],
        passes.independent_unit,
    )
