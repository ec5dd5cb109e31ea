"""What the findings about systems share: who is first, who may be best, and what is found on each criterion."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hlstudy.findings.finding import NEW_LINE, Grid, Part, are, bold, finished
from hlstudy.views.provenance import models_in
from hlstudy.words import count, number

MARK_UNITS = {
    "mean number of marks": "marks per text",
    "mean weighted sum of marks": "weighted marks per text",
    "mean share of words marked": "in the share of words marked",
}
"""What follows a number, for each score that is made from marks."""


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
        return ", and the others are ruled out as lowest" if len(ranked) > 1 and len(contenders) else ""
    if len(contenders) > 1:
        return f"; the best is among {bold(contenders)}"
    return ", and the others are ruled out as best" if len(ranked) > 1 and len(contenders) else ""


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


def by_criterion(table: pd.DataFrame, find: Callable[[pd.DataFrame], list[str]]) -> list[Part]:
    """What is found on each criterion. One criterion gets sentences, led by its name if it has one. More get rows."""
    found = {str(criterion): find(part) for criterion, part in table.groupby("criterion", sort=False)}
    found = {criterion: own for criterion, own in found.items() if own}
    if len(found) > 1:
        return [Grid(("Criterion", "Finding"), [(name, " ".join(map(finished, own))) for name, own in found.items()])]
    for criterion, own in found.items():
        if criterion != table["by"].iloc[0]:
            return [f"{NEW_LINE}On {criterion}, {own[0]}", *own[1:]]
    return [sentence for own in found.values() for sentence in own]


def model_labelled(table: pd.DataFrame) -> list[str]:
    models = models_in(table)
    return [f"{bold(models)} {are(models)} model-labelled"] if models else []
