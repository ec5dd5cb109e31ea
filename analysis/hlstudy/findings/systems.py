"""Findings about how people judged systems."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Finding, Sentence, finding
from hlstudy.findings.standing import among_the_best, each_criterion, model_labelled
from hlstudy.findings.tables import worded_from
from hlstudy.stats.caveats import Caveat
from hlstudy.views.words import decimals_for, p_value

_VERBS = {
    "mean rating": ("rate", "highest"),
    "mean vote": ("vote", "highest"),
    "share of preferences": ("choose", "most often"),
    "mean rank": ("rank", "best"),
    "best-worst score": ("rank", "best"),
}
_MOST_LEADERS = 4


class _Standing(NamedTuple):
    leaders: tuple[str, ...]
    """The systems with the best estimate: several if they tie exactly, and none if the design cannot rank them."""
    behind: tuple[str, ...] = ()
    """Separated from every leader."""
    untested: tuple[str, ...] = ()
    is_clear: bool = False
    """Whether one system is separated from all the others."""


@worded_from("scores", "compare")
def compare(means: pd.DataFrame, tests: pd.DataFrame) -> Sentence:
    """From `scores` or `results`, and `compare`. With several criteria, it starts with who leads on which."""
    details = each_criterion(means, lambda part: _compare(part, _tests_of(part, tests)))
    if means["criterion"].nunique() > 1:
        details.insert(0, _over_criteria(means, tests))
    return Sentence(
        [*details, *model_labelled(means)], "compare", "best" if means["raters"].iloc[0] == "sample" else ""
    )


def _tests_of(means: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["criterion"] == means["criterion"].iloc[0]]


def _whose(means: pd.DataFrame) -> list[Finding]:
    fixed = means["raters"].iloc[0] == "fixed"
    return [finding(Claim.FOR_THESE, raters=int(means["n_raters"].iloc[0]))] if fixed else []


def _standing(table: pd.DataFrame, tests: pd.DataFrame) -> _Standing:
    ranked = table[table["comparable"]]
    among_ranked = tests[tests["system_a"].isin(ranked["system"]) & tests["system_b"].isin(ranked["system"])]
    if ranked.empty or (len(ranked) == 1 < len(table)) or among_ranked["difference"].isna().any():
        return _Standing(())
    leaders = ranked.loc[ranked["estimate"] == ranked["estimate"].iloc[0], "system"]
    both_ways = pd.concat([tests, tests.rename(columns={"system_a": "system_b", "system_b": "system_a"})])
    against = both_ways[both_ways["system_a"].isin(leaders)].groupby("system_b")
    others = table.loc[~table["system"].isin(leaders), "system"]
    behind = others[others.map(against["separated"].all()).astype(bool)]
    untested = others[(others.map(against["p"].count()) == 0) & table["comparable"]]
    if len(others) and len(leaders) == 1 and not against["p"].count().any():
        return _Standing(())
    is_clear = len(leaders) == 1 and len(behind) == len(others) > 0
    return _Standing(tuple(leaders), tuple(behind), tuple(untested), is_clear)


def _compare(table: pd.DataFrame, tests: pd.DataFrame) -> list[Clauses]:
    found, tested = _standing(table, tests), tests[tests["p"].notna()]
    if found.leaders:
        sentences: list[Clauses] = [_verdict(table, tests, found)]
    else:
        why = Claim.NEVER_MET if tests["difference"].isna().any() else Claim.CANNOT_BE_TESTED
        sentences = [[*_whose(table), finding(why)]]
    if found.behind and not found.is_clear:
        sentences.append(finding(Claim.BEHIND, found.behind))
    if found.untested:
        sentences.append(finding(Claim.UNTESTED, found.untested))
    unranked = table[~table["comparable"]]
    too_few = (unranked["n"] == 1) | unranked["estimate"].isna()
    beyond = table["note"].str.contains(Caveat.BEYOND_THE_SCALE.value)
    about = {
        Claim.LONE_RATER: unranked.loc[~too_few, "system"],
        Claim.TOO_FEW_VIEWS: unranked.loc[too_few, "system"],
        Claim.BEYOND_THE_SCALE: table.loc[beyond, "system"],
    }
    sentences += _why_means_differ(table, tests)
    sentences += [finding(claim, systems) for claim, systems in about.items() if len(systems)]
    if len(tested) and not tested["separated"].any():
        sentences.append(finding(Claim.SHORT_OF, what=tested["limited_by"].mode().iloc[0]))
    elif len(tested) > 1:
        sentences.append(finding(Claim.PAIRS_SEPARATED, separated=int(tested["separated"].sum()), pairs=len(tested)))
    notes = dict.fromkeys(note for notes in tested["note"].unique() for note in notes.split("; "))
    said = ("", Caveat.NO_SHARED_DOCUMENTS.value)
    return [*sentences, *(finding(Claim.NOTE, note=note) for note in notes if note not in said)]


def _verdict(table: pd.DataFrame, tests: pd.DataFrame, found: _Standing) -> list[Finding]:
    """The first sentence, which may be all that is read."""
    best = table[table["comparable"]].iloc[0]
    verb, end = _VERBS[best["score_name"]]
    if best["best"] == "low" and best["by"] != "ranking":
        verb, end = "judge", "best"
    spec, out_of = _format(table), ""
    if best["by"] == "preference":
        out_of = " of the time"
    elif best["by"] != "rating" or best["best"] == "low":
        out_of = f" as {best['score_name']}"
    if format(best["estimate"], spec) != format(best["mean"], spec):
        out_of += ", like for like"
    numbers = {"value": best["estimate"], "spec": spec, "out_of": out_of}

    clauses = _whose(table)
    ranked = table[table["comparable"]]
    if len(ranked) < len(table):
        clauses.append(finding(Claim.OF_THE_RANKED))
    if ranked["may_be_best"].all() and len(ranked) > 1:
        clauses.append(finding(Claim.NO_CLEAR_BEST))
    if len(table) == 1:
        clauses.append(finding(Claim.ONLY_SYSTEM, found.leaders, name=best["score_name"], **numbers))
    elif len(found.leaders) > 1:
        clauses.append(finding(Claim.JUDGED_TIE, found.leaders, **numbers))
    else:
        clauses.append(finding(Claim.JUDGED_BEST, found.leaders, verb=verb, end=end, **numbers))
    if found.is_clear:
        clauses.append(finding(Claim.AHEAD_OF_ALL, others="the other" if len(table) == 2 else "all others"))
    elif len(found.leaders) == 1 or ranked["may_be_best"].sum() > len(found.leaders):
        clauses += among_the_best(ranked)
    return [*clauses, *_if_at_random(tests)]


def _if_at_random(tests: pd.DataFrame) -> list[Finding]:
    apart = any(Caveat.NO_SHARED_DOCUMENTS.value in note for note in tests["note"].unique())
    return [finding(Claim.IF_AT_RANDOM)] if apart else []


def _format(table: pd.DataFrame) -> str:
    return ".0%" if table["by"].iloc[0] == "preference" else f"z.{decimals_for(table['mean'])}f"


def _why_means_differ(table: pd.DataFrame, tests: pd.DataFrame) -> list[Finding]:
    """Where the plain means put two systems the other way round, or differ by more than their interval allows."""
    by_system = table.set_index("system")
    mean = by_system["mean"]
    plain = mean.loc[tests["system_a"]].to_numpy() - mean.loc[tests["system_b"]].to_numpy()
    is_reversed = (np.sign(plain) != np.sign(tests["difference"])) & tests["difference"].notna()
    misled = tests[is_reversed | (plain < tests["ci_low"]) | (plain > tests["ci_high"])]
    with_first = misled[misled[["system_a", "system_b"]].eq(table["system"].iloc[0]).any(axis=1)]
    if len(with_first):
        misled = with_first
    if misled.empty:
        return []
    moved = mean - by_system["estimate"]
    involved = by_system.index.isin([*misled["system_a"], *misled["system_b"]]) & (by_system["had"] != "")
    if not involved.any():
        return []
    # Moving against the typical system is what changes an order. Of two that move equally, name the one that moved.
    against_others = (moved - moved.median()).abs().round(9)
    system = pd.DataFrame({"against": against_others, "own": moved.abs()})[involved].nlargest(1, ["against", "own"])
    row = by_system.loc[system.index[0]]
    numbers = {"had": row["had"], "mean": row["mean"], "estimate": row["estimate"], "spec": _format(table)}
    return [finding(Claim.MEANS_DIFFER, system.index, **numbers)]


def _over_criteria(means: pd.DataFrame, tests: pd.DataFrame) -> list[Finding]:
    criteria_of: dict[tuple[str, ...], list[str]] = {}
    clear = []
    for criterion, part in means.groupby("criterion", sort=False):
        found = _standing(part, _tests_of(part, tests))
        if found.leaders:
            criteria_of.setdefault(found.leaders, []).append(criterion)
        if found.is_clear:
            clear.append(criterion)
    if not criteria_of:
        return [*_whose(means), finding(Claim.CANNOT_BE_TESTED)]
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
        clauses.append(finding(Claim.CLEAR_ON_ALL))
    elif clear:
        clauses.append(finding(Claim.CLEAR_ON_SOME, criteria=tuple(clear)))
    else:
        clauses.append(finding(Claim.CLEAR_ON_NONE))
    return [*clauses, *_if_at_random(tests)]


@worded_from("paper_tests")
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
