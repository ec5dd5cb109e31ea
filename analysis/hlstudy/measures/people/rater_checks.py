"""The evidence of care in ratings, rankings, preferences and votes, over all their criteria."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hlstudy.errors import MissingData
from hlstudy.measures.columns import codes
from hlstudy.measures.judgements import judged_by
from hlstudy.measures.people.raters import at_chance
from hlstudy.measures.people.units import Units, units_of
from hlstudy.stats import careless
from hlstudy.stats.arrays import Bools, Floats, Ints, any_repeat, code_of_each, combined, mean_by, narrow, total
from hlstudy.stats.one_answer import one_answer
from hlstudy.stats.relatedness import Answers, Relatedness, relatedness
from hlstudy.study.judged import Judged
from hlstudy.study.keys import distinct_rows, numbered
from hlstudy.study.memory import release_memory
from hlstudy.study.model import Study

_DESPITE_CHANCE = 3.0
"""Where agreement as a whole is at chance, how clearly most raters must agree before the rest are blamed for it."""


class Check(NamedTuple):
    """For everyone in the study: a measure of one behaviour, and who is flagged for it."""

    column: str
    value: Floats
    flagged: Bools
    reason: str
    """With a place for the value."""


class RaterEvidence(NamedTuple):
    """The checks, and for everyone in the study how far they could be held against the other raters."""

    checks: list[Check]
    judged: Bools
    answers: Floats
    compared: Floats
    """Answers on units that someone else, whose answers vary, also judged."""
    at_chance: Bools
    """Whether raters agree at chance on all that the person judged."""


class _Criterion(NamedTuple):
    judged: Judged
    units: Units
    person: Ints
    """Each answer's annotator, numbered as in the whole study."""


def rater_evidence(study: Study, everyone: pd.Index) -> RaterEvidence | None:
    """None if nobody judged. A reading is no judgement: people differ in speed, and all right answers are no fault."""
    kinds = [list(study.judged(by).values()) for by in judged_by(study, first="preference") if by != "reading"]
    if not kinds:
        return None
    release_memory()
    checks, chance, answers = _first_checks(kinds, everyone)
    related = relatedness(answers, np.any([check.flagged for check in checks], axis=0))

    given = answers.given
    only_chance = (given > 0) & (answers.by_person(answers.of_sheet(chance[answers.sheets.criterion])) == given)
    del answers
    if chance.all() and related.group_z >= _DESPITE_CHANCE and related.judged.any():
        only_chance[:] = False  # Most agree, and those who do not are why the whole does not.
    checks += _relatedness_checks(related, ~only_chance)
    checks += _sides(next(filter(_has_sides, kinds), []), everyone)
    return RaterEvidence(checks, related.judged & ~only_chance, given, related.compared, only_chance)


def _first_checks(kinds: list[list[Judged]], everyone: pd.Index) -> tuple[list[Check], Bools, Answers]:
    """The checks for one answer throughout, which criteria are agreed on by chance alone, and all answers as one."""
    checks: list[Check] = []
    criteria: list[_Criterion] = []
    for of_a_kind in kinds:
        coded = [
            _Criterion(one, units_of(one), narrow(numbered(one.answers["annotator"], everyone))) for one in of_a_kind
        ]
        checks += _sameness(coded, len(everyone))
        criteria += coded
    chance = np.array([at_chance(one.judged, one.units) for one in criteria])
    return checks, chance, _answers(criteria, len(everyone))


def _sameness(criteria: list[_Criterion], people: int) -> Iterator[Check]:
    """One answer throughout one kind of judgement."""
    kind = criteria[0].judged.kind
    person, unit, answer = zip(*map(_whole_answers, criteria), strict=True)
    criterion = np.repeat(narrow(np.arange(len(criteria))), [len(part) for part in person])
    who, what = _joined(person), _joined(answer)
    same = one_answer(who, criterion, _numbered_on(unit), pd.factorize(what, size_hint=people)[0], people)
    flagged = same.flagged
    if kind.name == "preference":  # Always choosing the better system is no fault, so only ties count.
        ties = mean_by(who, what == 0, people)
        yield Check("tie_share", ties, flagged & (ties > 0.5), "one-answer rater: {:.0%} of preferences are ties")
        return
    if kind.name == "vote":
        for direction, vote in (("up", 1), ("down", -1)):
            share = mean_by(who, what == vote, people)
            always = flagged & (share > 0.9)
            reason = f"always-{direction} voter: {{:.0%}} of votes are {direction}"
            yield Check(f"{direction}_share", share, always, reason)
            flagged = flagged & ~always
    answers = "scores from marks" if kind.name == "marks" else kind.table
    reason = f"one-answer rater: {{:.0%}} of {answers} are the same"
    yield Check(f"same_{kind.name}_share", same.share, flagged, reason)


def _joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Without a copy of a single part, which may have millions of votes."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _numbered_on(codes: Sequence[Ints]) -> Ints:
    """End to end, with each part's codes going on from where the last one's stopped."""
    firsts = np.cumsum([0, *(part.max(initial=-1) + 1 for part in codes[:-1])])
    return _joined([part + first if first else part for part, first in zip(codes, firsts, strict=True)])


def _whole_answers(criterion: _Criterion) -> tuple[Ints, Ints, Floats]:
    """Who gave each answer, on which unit, and what it was. A ranking is one answer: the order of its systems."""
    judged, units, person = criterion
    if units.signed:
        return person, units.unit, np.abs(units.value)
    if judged.kind.name != "ranking":
        return person, units.unit, units.value
    views = judged.views
    orders = judged.frame.assign(comparison=views.comparison, system=views.system).sort_values(["comparison", "system"])
    places = combined(orders["system"].to_numpy(), codes(orders["score"]))
    starts = np.flatnonzero(np.diff(orders["comparison"])) + 1
    order = codes(pd.Series([part.tobytes() for part in np.split(places, starts)], dtype=object))
    all_tied = total(views.comparison, np.abs(_within_comparison(judged))) < 1e-9
    who, document = (code_of_each(views.comparison, part) for part in (person, units.document))
    return who, document, np.where(all_tied, -1.0, order)


def _within_comparison(judged: Judged) -> Floats:
    views = judged.views
    return views.score - mean_by(views.comparison, views.score)[views.comparison]


def _answers(criteria: list[_Criterion], people: int) -> Answers:
    """Each person's mean value on each unit. Ranks are centred, since a longer list has higher ones."""
    criterion = np.repeat(narrow(np.arange(len(criteria))), [len(one.person) for one in criteria])
    person = np.concatenate([one.person for one in criteria])
    unit = _numbered_on([one.units.unit for one in criteria])
    value = np.concatenate(
        [_within_comparison(one.judged) if one.judged.kind.name == "ranking" else one.units.value for one in criteria]
    )
    document = _documents(criteria)
    if any_repeat(unit, person):
        cell = combined(unit, person)
        value = mean_by(cell, value)
        person, criterion, unit, document = (code_of_each(cell, part) for part in (person, criterion, unit, document))
    value.round(9, out=value)
    signed = np.array([one.units.signed for one in criteria])
    return Answers.of(person, criterion, document, unit, value, signed=signed, people=people)


def _documents(criteria: list[_Criterion]) -> Ints:
    """Each answer's document, numbered over all the criteria."""
    own = [distinct_rows(one.judged.answers, ["document"])["document"].astype("str") for one in criteria]
    everyones = pd.Index(pd.concat(own).unique())
    # Units number their documents in order of first appearance.
    return np.concatenate(
        [narrow(everyones.get_indexer(names))[one.units.document] for names, one in zip(own, criteria, strict=True)]
    )


def _relatedness_checks(related: Relatedness, blamable: Bools) -> Iterator[Check]:
    for flagged, reason in (
        (related.reversed, "reversed rater: answers run against the others' (r = {:.2f})"),
        (related.unrelated, "unrelated rater: answers follow the others' no more than chance would (r = {:.2f})"),
    ):
        yield Check("correlation", related.correlation, flagged & blamable, reason)


def _has_sides(criteria: list[Judged]) -> bool:
    return any(one.kind.name == "preference" or one.answers["side"].isin(["left", "right"]).any() for one in criteria)


def _sides(criteria: list[Judged], everyone: pd.Index) -> Iterator[Check]:
    """Always choosing one side. A screen counts once, however many criteria it asked about."""
    screens = []
    for judged in criteria:
        with suppress(MissingData):
            (a, b), side = judged.pairs, judged.views.side
            left, right = np.where(side[a] > side[b], (a, b), (b, a))[:, side[a] != side[b]]
            pairs = judged.frame[["annotator", "document", "system"]].iloc[left]
            lean = np.sign(judged.merit[left] - judged.merit[right])
            screens.append(pairs.assign(other=judged.frame["system"].array[right], lean=lean))
    if not screens:
        return
    leans = pd.concat(screens).groupby(["annotator", "document", "system", "other"], sort=False, as_index=False).sum()
    person, lean = numbered(leans["annotator"], everyone), np.sign(leans["lean"].to_numpy())
    for name, sign in (("left", 1), ("right", -1)):
        found = careless.habit(person, np.where(lean == 0, np.nan, lean == sign), len(everyone))
        reason = f"always-{name} rater: the {name} side won {{:.0%}} of pairs"
        yield Check(f"{name}_share", found.value, found.flagged, reason)
