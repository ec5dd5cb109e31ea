"""Findings about how people judged systems."""

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Finding, Interval, Sentence, finding
from hlstudy.findings.standing import against_the_others, each_criterion, model_labelled, standing, tied_at_top
from hlstudy.views.words import decimals_for, p_value

_VERBS = {
    "mean rating": ("rate", "highest"),
    "mean vote": ("vote", "highest"),
    "share of preferences": ("choose", "most often"),
    "mean rank": ("rank", "best"),
    "best-worst score": ("rank", "best"),
}
_MOST_LEADERS = 4


def compare(means: pd.DataFrame, tests: pd.DataFrame) -> Sentence:
    """From `scores` or `results`, and `compare`. With several criteria, it starts with who leads on which."""
    details = each_criterion(means, lambda part: _compare(part, _tests_of(part, tests)))
    if means["criterion"].nunique() > 1 and means["comparable"].any():
        details.insert(0, _over_criteria(means, tests))
    return Sentence(
        [*details, *model_labelled(means)], "compare", "best" if means["raters"].iloc[0] == "sample" else ""
    )


def _tests_of(means: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["criterion"] == means["criterion"].iloc[0]]


def _whose(means: pd.DataFrame) -> list[Finding]:
    fixed = means["raters"].iloc[0] == "fixed"
    return [finding(Claim.FOR_THESE, raters=int(means["n_raters"].iloc[0]))] if fixed else []


def _compare(means: pd.DataFrame, tests: pd.DataFrame) -> list[Clauses]:
    lone, means = means[~means["comparable"]], means[means["comparable"]]
    tested = tests[tests["p"].notna()]
    undecided = len(tested) > 0 and not tested["separated"].any()
    sentences: list[Clauses] = []
    if len(means):
        best = means.iloc[0]
        found = standing(means, tests, best["best"])
        verb, end = _VERBS[best["score_name"]]
        if best["best"] == "low" and best["by"] != "ranking":
            verb, end = "judge", "best"
        numbers = {"value": best["mean"], "spec": f"z.{decimals_for(means['mean'])}f", "out_of": ""}
        if best["by"] == "preference":
            numbers |= {"spec": ".0%", "out_of": " of the time"}
        elif best["by"] != "rating" or best["best"] == "low":
            numbers["out_of"] = f" as {best['score_name']}"
        lead = _whose(means)
        if undecided:
            lead.append(finding(Claim.NO_CLEAR_BEST))
        if len(means) + len(lone) == 1:
            lead.append(finding(Claim.ONLY_SYSTEM, found.leaders, name=best["score_name"], **numbers))
        elif len(found.leaders) > 1:
            lead.append(finding(Claim.JUDGED_TIE, found.leaders, **numbers))
        else:
            lead.append(finding(Claim.JUDGED_BEST, found.leaders, verb=verb, end=end, **numbers))
        if found.untested and not (found.rivals or found.ahead):  # The lead must not stand alone without this.
            sentences.append([*lead, finding(Claim.AND), finding(Claim.UNTESTED, found.untested)])
            sentences += [finding(Claim.BEHIND, found.behind)] if found.behind else []
        else:
            sentences += against_the_others(lead, found)
    if len(lone):
        sentences.append(finding(Claim.LONE_RATER, lone["system"]))
    if undecided:
        sentences.append(finding(Claim.SHORT_OF, what=tested["limited_by"].mode().iloc[0]))
    elif len(tested) > 1:
        sentences.append(finding(Claim.PAIRS_SEPARATED, separated=int(tested["separated"].sum()), pairs=len(tested)))
    return [*sentences, *(finding(Claim.NOTE, note=note) for note in tested["note"].unique() if note)]


def _over_criteria(means: pd.DataFrame, tests: pd.DataFrame) -> list[Finding]:
    criteria_of: dict[tuple[str, ...], list[str]] = {}
    clear = []
    for criterion, part in means[means["comparable"]].groupby("criterion", sort=False):
        found = standing(part, _tests_of(part, tests), part["best"].iloc[0])
        criteria_of.setdefault(found.leaders, []).append(criterion)
        if len(found.leaders) == 1 and found.behind and not (found.rivals or found.ahead or found.untested):
            clear.append(criterion)
    total, clauses = means["criterion"].nunique(), _whose(means)
    leaders, criteria = next(iter(criteria_of.items()))
    if len(leaders) == 1 and len(criteria) == total:
        clauses.append(finding(Claim.BEST_ON_ALL, leaders, criteria=total))
    else:
        clauses += [finding(Claim.DEPENDS)] if len(criteria_of) > 1 else []
        named = list(criteria_of.items())
        for systems, own in named[:_MOST_LEADERS]:
            clauses += [finding(Claim.FIRST_ON, systems, criteria=tuple(own)), finding(Claim.AND)]
        if remaining := sum(len(own) for _, own in named[_MOST_LEADERS:]):
            clauses.append(finding(Claim.MORE_LEADERS, criteria=remaining))
        else:
            clauses.pop()
    if len(clear) == total:
        return [*clauses, finding(Claim.CLEAR_ON_ALL)]
    return [*clauses, finding(Claim.CLEAR_ON_SOME, criteria=tuple(clear)) if clear else finding(Claim.CLEAR_ON_NONE)]


def paper_tests(table: pd.DataFrame) -> Sentence:
    def find(part: pd.DataFrame) -> list[Clauses]:
        omnibus, pairs = part.iloc[0], part.iloc[1:]
        if np.isnan(omnibus["statistic"]):
            return [finding(Claim.POOLED_UNDEFINED, by=omnibus["by"])]
        counts = {"below": int((pairs["p"] < 0.05).sum()), "pairs": len(pairs)}
        return [
            finding(Claim.POOLED_TESTS, by=omnibus["by"], h=omnibus["statistic"], p=p_value(omnibus["p"]), **counts)
        ]

    return Sentence(each_criterion(table, find), "paper_tests")


def wins(table: pd.DataFrame) -> Sentence:
    def find(part: pd.DataFrame) -> list[Clauses]:
        best, leaders = part.loc[part["win_rate"].idxmax()], tied_at_top(part, "win_rate")
        if len(leaders) > 1:
            return [finding(Claim.WINS_TIE, leaders, by=best["by"], rate=best["win_rate"])]
        lead = finding(Claim.WINS_MOST, leaders, by=best["by"], rate=Interval.of(best, "win_rate"), pairs=best["views"])
        if best["opponents"] == "even":
            lead = finding(Claim.EVEN_OPPONENTS, leaders, by=best["by"], rate=Interval.of(best, "win_rate"))
        return [lead if best["ci_low"] > 0.5 else [lead, finding(Claim.MAY_BE_EVEN)]]

    return Sentence(each_criterion(table, find), "wins")


def rank(table: pd.DataFrame) -> Sentence:
    def find(part: pd.DataFrame) -> list[Clauses]:
        part = part.dropna(subset="strength")
        best, leaders = part.loc[part["strength"].idxmax()], tied_at_top(part, "strength")
        if part["component"].nunique() > 1:
            return [finding(Claim.DISCONNECTED, by=best["by"])]
        if len(leaders) > 1:
            return [finding(Claim.STRENGTH_TIE, leaders, by=best["by"])]
        lead = finding(Claim.STRONGEST, leaders, by=best["by"], strength=Interval.of(best, "strength"))
        return [[lead, finding(Claim.MAY_BE_AVERAGE)] if best["ci_low"] <= 0 else lead]

    return Sentence(each_criterion(table, find), "rank")


def side_bias(table: pd.DataFrame) -> Sentence:
    def find(part: pd.DataFrame) -> list[Clauses]:
        row = part.iloc[0]
        claim = Claim.SIDE_BIAS if row["ci_low"] > 0.5 or row["ci_high"] < 0.5 else Claim.NO_SIDE_BIAS
        return [finding(claim, by=row["by"], share=Interval.of(row, "left_wins"))]

    return Sentence(each_criterion(table, find), "side_bias")
