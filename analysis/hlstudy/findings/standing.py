"""Where the leader of one table of means stands against the others, as a value that sentences are made from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Finding, finding
from hlstudy.views.provenance import models_in


@dataclass(frozen=True)
class Standing:
    leaders: tuple[str, ...]
    """The systems with the best mean: several, if they tie exactly."""
    rivals: tuple[str, ...]
    """Not separated from every leader."""
    behind: tuple[str, ...]
    ahead: tuple[str, ...]
    """Separated from a leader and better, although their plain mean is worse: they met harder conditions."""
    untested: tuple[str, ...]
    """The design gives no test of these against the leaders."""


def standing(means: pd.DataFrame, tests: pd.DataFrame, best: str = "high") -> Standing:
    """From a table of means, best first, and the tests between its systems."""
    top = np.isclose(means["mean"], means["mean"].iloc[0], rtol=0, atol=1e-9)
    leaders = means.loc[top, "system"].tolist()
    mirrored = tests.assign(system_a=tests["system_b"], system_b=tests["system_a"], difference=-tests["difference"])
    both = pd.concat([tests, mirrored])
    both = both[both["system_a"].isin(leaders)]
    lead = both["difference"] if best == "high" else -both["difference"]
    verdicts = pd.DataFrame(
        {
            "behind": both["separated"] & (lead > 0),
            "ahead": both["separated"] & (lead < 0),
            "tested": both["p"].notna(),
        }
    ).groupby(both["system_b"].array)
    behind, ahead, tested = verdicts["behind"].all(), verdicts["ahead"].any(), verdicts["tested"].any()
    groups: dict[str, list[str]] = {"rivals": [], "behind": [], "ahead": [], "untested": []}
    for system in means.loc[~top, "system"]:
        if not tested.get(system, False):
            groups["untested"].append(system)
        elif ahead[system]:
            groups["ahead"].append(system)
        elif behind[system]:
            groups["behind"].append(system)
        else:
            groups["rivals"].append(system)
    return Standing(tuple(leaders), **{name: tuple(systems) for name, systems in groups.items()})


def tied_at_top(table: pd.DataFrame, column: str) -> list[str]:
    return list(table.loc[np.isclose(table[column], table[column].max(), rtol=0, atol=1e-9), "system"])


def against_the_others(lead: list[Finding], found: Standing) -> list[Clauses]:
    """The sentence that names the leader, finished, and any sentences on the rest."""
    if found.ahead:
        lead = [*lead, finding(Claim.OVERTAKEN, found.ahead)]
    elif found.rivals:
        lead = [*lead, finding(Claim.MAY_BE_AS_GOOD, found.rivals)]
    elif found.behind and not found.untested:
        return [[*lead, finding(Claim.AHEAD_OF_ALL, others="the other" if len(found.behind) == 1 else "all others")]]
    rest = {Claim.BEHIND: found.behind, Claim.UNTESTED: found.untested}
    return [lead, *(finding(claim, systems) for claim, systems in rest.items() if systems)]


def among_the_best(ranked: pd.DataFrame) -> list[Finding]:
    """How the clause that names the first of these systems goes on, from their column may_be_best."""
    contenders = ranked.loc[ranked["may_be_best"], "system"]
    if len(contenders) > 1:
        return [finding(Claim.BEST_AMONG, contenders)]
    if len(ranked) > 1:
        return [finding(Claim.AHEAD_OF_ALL, others="the other" if len(ranked) == 2 else "all others")]
    return []


def each_criterion(table: pd.DataFrame, find: Callable[[pd.DataFrame], list[Clauses]]) -> list[Clauses]:
    """Findings for each criterion, the first of them led by its name if it has one."""
    sentences: list[Clauses] = []
    for criterion, part in table.groupby("criterion", sort=False):
        own = find(part)
        if own and criterion != part["by"].iloc[0]:
            first = [own[0]] if isinstance(own[0], Finding) else own[0]
            own[0] = [finding(Claim.ON, criterion=criterion), *first]
        sentences += own
    return sentences


def model_labelled(table: pd.DataFrame) -> list[Finding]:
    models = models_in(table)
    return [finding(Claim.MODEL_LABELLED, models)] if models else []
