"""What the findings about systems share: who is first, who may be best, and one sentence for each criterion."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hlstudy.findings.finding import NEW_LINE, are, bold
from hlstudy.views.provenance import models_in
from hlstudy.words import count, number


def tied_at_top(table: pd.DataFrame, column: str) -> list[str]:
    return list(table.loc[np.isclose(table[column], table[column].max(), rtol=0, atol=1e-9), "system"])


def unvalued(table: pd.DataFrame) -> bool:
    """Whether it has scores from marks of which nobody said that fewer are better. No system is then called best."""
    return "best" in table and bool((table["best"] == "unstated").any())


def among_the_best(ranked: pd.DataFrame) -> str:
    """How the clause that names the first of these systems goes on, from their column may_be_best."""
    contenders = ranked.loc[ranked["may_be_best"], "system"]
    if unvalued(ranked):
        if len(contenders) > 1:
            return f"; the lowest is among {bold(contenders)}"
        return ", and no other is among those that may be lowest" if len(ranked) > 1 and len(contenders) else ""
    if len(contenders) > 1:
        return f"; the best is among {bold(contenders)}"
    return ", and no other is among those that may be best" if len(ranked) > 1 and len(contenders) else ""


def first_place(table: pd.DataFrame, column: str, leads: str, name: str, spec: str) -> str:
    """Who ``leads`` a table that `paired.ranked` ordered, if the documents can put any system first."""
    contenders = table[table["may_be_best"]]
    if contenders.empty:
        return f"the best by {name} is not among these rows"
    first = contenders.iloc[0]
    value = number(first[column], spec)
    if len(table) == 1:
        return f"only {bold(table['system'])} was scored, and its {name} is {value}"
    leaders = contenders[np.isclose(contenders["estimate"], first["estimate"], rtol=0, atol=1e-9)]
    linked = contenders.loc[contenders["comparable"], "estimate"].notna().all() and len(leaders) > 0
    one_score = np.allclose(leaders[column], first[column])
    if len(contenders) > 1 and not (linked and one_score and first["documents"] > 1):
        anyone = bold(contenders["system"])
        return f"too few documents are shared to put one system first by {name}: the best may be any of {anyone}"
    if len(leaders) > 1:
        return f"{bold(leaders['system'])} tie for first place by {name} ({value} each){among_the_best(table)}"
    return f"{bold([first['system']])} {leads} by {name} ({value}){among_the_best(table)}"


def uneven_documents(table: pd.DataFrame, column: str) -> list[str]:
    """Why the order is not that of the plain scores, if it is not."""
    rest, sentences = table.iloc[1:], []
    ordered = pd.concat([table.iloc[:1], rest[rest["comparable"]]])
    if not ordered[column].round(9).is_monotonic_decreasing:
        sentences.append(
            "systems were scored on different documents, so the order comes from those that they share, and not from "
            "their plain scores"
        )
    return sentences + too_few_documents(rest)


def too_few_documents(table: pd.DataFrame) -> list[str]:
    few = table.loc[~table["comparable"], "system"]
    return [f"{bold(few)} ran on too few of the documents to be ranked"] if len(few) else []


def pairs_separated(tests: pd.DataFrame) -> str:
    separated = tests[tests["separated"]]
    return f"{len(separated):,} of {count(len(tests), 'pair')} of systems {are(separated)} separated"


def each_criterion(table: pd.DataFrame, find: Callable[[pd.DataFrame], list[str]]) -> list[str]:
    """Sentences for each criterion. If it has a name, that starts a line."""
    sentences = []
    for criterion, part in table.groupby("criterion", sort=False):
        own = find(part)
        if own and criterion != part["by"].iloc[0]:
            own[0] = f"{NEW_LINE}On {criterion}, {own[0]}"
        sentences += own
    return sentences


def model_labelled(table: pd.DataFrame) -> list[str]:
    models = models_in(table)
    return [f"{bold(models)} {are(models)} model-labelled"] if models else []
