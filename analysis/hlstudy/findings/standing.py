"""What the findings about systems share: who is first, who may be best, and one sentence for each criterion."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Finding, finding
from hlstudy.views.provenance import models_in


def tied_at_top(table: pd.DataFrame, column: str) -> list[str]:
    return list(table.loc[np.isclose(table[column], table[column].max(), rtol=0, atol=1e-9), "system"])


def among_the_best(ranked: pd.DataFrame) -> list[Finding]:
    """How the clause that names the first of these systems goes on, from their column may_be_best."""
    contenders = ranked.loc[ranked["may_be_best"], "system"]
    if len(contenders) > 1:
        return [finding(Claim.BEST_AMONG, contenders)]
    if len(ranked) > 1:
        return [finding(Claim.ONLY_CONTENDER)]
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
