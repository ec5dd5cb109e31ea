"""Findings about careless answers."""

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Finding, Sentence, finding
from hlstudy.findings.tables import worded_from
from hlstudy.stats.careless import Status
from hlstudy.study.kinds import KINDS
from hlstudy.views.words import count

_UNJUDGED = {
    Status.TOO_LITTLE: Claim.TOO_LITTLE,
    Status.ALONE: Claim.ALONE,
    Status.WEAK_AGREEMENT: Claim.WEAK_AGREEMENT,
}
FEW_FLAGGED = 0.1
_MOST_CLAUSES = 6


@worded_from("screen")
def screen(table: pd.DataFrame) -> Sentence:
    flagged, statuses, people = table[table["flagged"]], table["status"].value_counts(), len(table)
    per_document = "annotator_ids" in table and table["annotator_ids"].iloc[0] == "per_document"
    everyone = count(people, "set of answers", "sets of answers") if per_document else count(people, "person", "people")
    if statuses.get(Status.TOO_LITTLE) == people:
        return Sentence([finding(Claim.TRUST_UNKNOWN)], "screen", "trust")
    sentences: list[Clauses] = []
    if at_chance := statuses.get(Status.AT_CHANCE):
        sentences.append(finding(Claim.TRUST_NO, raters=at_chance))
    if len(flagged):
        reasons = flagged["reasons"].str.split("; ").explode().str.partition(":")[0]
        kinds = reasons.groupby(reasons).apply(lambda same: same.index.nunique()).sort_values(ascending=False)
        verdict = Claim.TRUST_MOSTLY if len(flagged) <= FEW_FLAGGED * people else Claim.TRUST_WITH_CARE
        how_many = finding(Claim.FLAGGED, flagged=len(flagged), everyone=everyone)
        sentences.append(how_many if at_chance else [finding(verdict), how_many])
        sentences.append(finding(Claim.FLAGS, kinds=tuple(count(n, str(kind)) for kind, n in kinds.items())))
        sentences.append(finding(Claim.BY_CHANCE))
    elif not at_chance:
        cleared = statuses.get(Status.OK, 0)
        if cleared == people:
            claim = Claim.TRUST_YES
        elif cleared:
            claim = Claim.TRUST_SOME
        else:
            claim = Claim.NOBODY_SCREENED
        sentences.append(finding(claim, everyone=everyone, cleared=cleared))
    sentences += [finding(claim, people=statuses[status]) for status, claim in _UNJUDGED.items() if status in statuses]
    return Sentence(sentences, "screen", "trust")


@worded_from("with_and_without")
def with_and_without(table: pd.DataFrame) -> Sentence:
    parts = [part for _, part in table.groupby(["measure", "criterion"], sort=False)]
    changes = [_change(part, table["sample"].unique()[0]) for part in parts]
    if len(changes) > _MOST_CLAUSES:  # A change of leader matters most, so those are the last to be cut.
        changes.sort(key=lambda clauses: clauses[-1].claim not in (Claim.OLD_LEADER, Claim.NOTHING_LEFT))
    clauses = [finding(Claim.WITHOUT_FLAGGED)]
    for change in changes[:_MOST_CLAUSES]:
        clauses += [*change, finding(Claim.AND)]
    more = [finding(Claim.MORE_CRITERIA, more=len(changes) - _MOST_CLAUSES)] if len(changes) > _MOST_CLAUSES else []
    return Sentence([clauses[:-1], *more], "with_and_without")


def _change(part: pd.DataFrame, everyone: str) -> list[Finding]:
    """What becomes of one measure on one criterion."""
    name, criterion, best = part[["measure", "criterion", "best"]].iloc[0]
    if criterion not in ("", *KINDS):
        name = f"{name} for {criterion}"
    values = part.dropna(subset="value").set_index("system")
    before, after = (values.loc[rows, "value"] for rows in (values["sample"] == everyone, values["sample"] != everyone))
    moved = (after - before).abs().max()
    if np.isnan(moved):
        return [finding(Claim.NOTHING_LEFT, name=name)]
    if name == "mean alpha":
        return [finding(Claim.ALPHA_MOVES, before=before.iloc[0], after=after.iloc[0])]

    unmoved = moved < 1e-12
    clauses = [
        finding(Claim.UNMOVED, name=name) if unmoved else finding(Claim.MOVES, name=name, bound=_rounded_up(moved))
    ]
    if lost := sorted(set(before.index) - set(after.index)):
        clauses.append(finding(Claim.LOST, lost))
    was, now = _leaders(before, best), _leaders(after, best)
    end = "highest" if best == "high" else "best (lowest)"
    if was != now:
        return [*clauses, finding(Claim.NEW_LEADER, now, end=end), finding(Claim.OLD_LEADER, was)]
    return clauses if unmoved else [*clauses, finding(Claim.SAME_LEADER, now, end=end)]


def _leaders(means: pd.Series, best: str) -> list[str]:
    top = means.max() if best == "high" else means.min()
    return sorted(means.index[np.isclose(means, top, rtol=0, atol=1e-9)])


def _rounded_up(bound: float) -> float:
    """To two digits, and upwards so that it is still a bound."""
    step = 10 ** (np.floor(np.log10(bound)) - 1)
    return float(np.ceil(bound / step - 1e-6) * step)
