"""Findings about the size of the next study."""

from typing import Any

import numpy as np
import pandas as pd

from hlstudy.findings.finding import Grid, Part, Sentence, finished
from hlstudy.findings.standing import MARK_UNITS, by_criterion
from hlstudy.findings.tables import worded_from
from hlstudy.measures.planning import ENOUGH_POWER
from hlstudy.words import count, interval_name, share, sought


@worded_from("annotators_needed")
def annotators_needed(table: pd.DataFrame) -> Sentence:
    """How many annotators a reliable consensus needs.

    Examples
    --------
    >>> finding = hl.findings.annotators_needed(hl.annotators_needed(alpha=0.3))
    >>> "10 annotators" in finding
    True
    """
    row = table.iloc[(table["reliability"] - 0.8).abs().argmin()]
    basis = (
        f"at {'this study’s pooled' if row['source'] == 'this study' else 'an assumed'} alpha of {row['alpha']:z.2f}"
    )
    question = "how many" if row["source"] == "this study" else ""
    if np.isinf(row["annotators"]):
        return Sentence(f"{basis}, no number of annotators gives a reliable consensus", answers=question)
    needed = f"{count(row['annotators'], 'annotator')} per document"
    if not np.isnan(row["ci_low"]):
        high = f"{row['ci_high']:,.0f}" if np.isfinite(row["ci_high"]) else "any number"
        needed += f" ({interval_name(row)} {row['ci_low']:,.0f} to {high})"
    return Sentence(f"{basis}, a consensus with reliability {row['reliability']:g} needs {needed}", answers=question)


@worded_from("plan")
def plan(table: pd.DataFrame) -> Sentence:
    """Power is that under the correction for all pairs, which the report will apply.

    Examples
    --------
    >>> finding = hl.findings.plan(hl.plan(gap=0.5, documents=[40], raters=[50, 400]))
    >>> "400 raters" in finding
    True
    """
    first = table.iloc[0]
    criteria = [part for _, part in table.groupby("criterion", sort=False)] if "criterion" in table else [table]
    parts: list[Part]
    if len(criteria) > 1:
        parts = [*_several_plans([recommended(part) for part in criteria]), *_too_few_documents(table)]
    elif first.get("by", "reading") == "reading":  # There is no criterion, or the gain names it.
        parts = [*_plan(table)]
    else:
        parts = by_criterion(table, _plan)
    basis = "assumed variation" if first["source"] == "assumed" else f"the variation in {first['source']}"
    tested = ", with every pair tested" if table["systems"].max() > 2 else ""
    assumption = f"the aim is 80% power{tested}, at the lowest cost tried, given {basis}"
    facts = {"assumption": finished(assumption), "of_readers": first.get("by") == "reading"}
    return Sentence(*parts, assumption, answers="how many", facts=facts)


def _several_plans(mixes: "list[pd.Series[Any]]") -> list[Part]:
    """A row for each criterion, the costliest first, since a table that is cut short must keep that one."""
    mixes = sorted(mixes, key=lambda row: (row["power_all_pairs"] >= ENOUGH_POWER, -row["cost"]))
    first, rows = mixes[0], []
    is_same_work = len({_work(row) for row in mixes}) == 1
    for row in mixes:
        people = f"{row['raters']:,.0f}"
        if row["power_all_pairs"] < ENOUGH_POWER:
            people += f" (the best tried, with only {share(row['power_all_pairs'])} power)"
        cells = (row["criterion"], sought(row), f"{row['documents']:,.0f}", people)
        rows.append(cells if is_same_work else (*cells, _work(row)))
    header = ("Criterion", "To find", "Documents", f"{_person(first).capitalize()}s")
    lead = "this is what it takes to find " + (
        "each gain" if first["by"] == "reading" else f"a gap in {first['score_name']}"
    )
    if len({row["systems"] for row in mixes}) == 1:
        lead += f" {_rivals(first)}"
    if is_same_work:
        return [f"{lead}, with each {_person(first)} {_work(first)}", Grid(header, rows)]
    return [lead, Grid((*header, "Each one"), rows)]


def recommended(table: pd.DataFrame) -> "pd.Series[Any]":
    """The cheapest mix with enough power, of those whose raters get through its documents. Or else the strongest."""
    all_done = table["raters"] * table["per_rater"] >= table["documents"]
    table = table[all_done] if all_done.any() else table
    enough = table[table["power_all_pairs"] >= ENOUGH_POWER]
    if enough.empty:
        return table.iloc[table["power_all_pairs"].argmax()]
    return enough.sort_values(["cost", "documents"], kind="stable").iloc[0]


def aim(row: Any) -> str:
    """ "a gap of 0.5 in mean rating among 5 systems"."""
    name = row.get("score_name", "mean rating")
    gain = sought(row) if row.get("by") == "reading" else f"{sought(row)} {MARK_UNITS.get(name, f'in {name}')}"
    return f"{gain} {_rivals(row)}"


def _rivals(row: Any) -> str:
    rivals = "conditions" if row.get("by") == "reading" else "systems"
    return f"among {row['systems']} {rivals}" if row["systems"] > 2 else f"between two {rivals}"


def mix(row: Any) -> str:
    """ "40 documents and 85 raters, each judging a pair on 5 documents"."""
    documents = count(row["documents"], "document")
    if row["per_rater"] == 1 and row["together"] == 1:  # as where a study's ids do not tell who gave which answer
        answer = "reading" if row.get("by") == "reading" else "judgement"
        return f"{documents} and {count(row['raters'], answer)} in all"
    return f"{documents} and {count(row['raters'], _person(row))}, each {_work(row)}"


def _work(row: Any) -> str:
    does_all = row["per_rater"] == row["documents"]
    if row.get("by") == "reading":
        return "reading them all" if does_all else f"reading {count(row['per_rater'], 'document')}"
    seen = {1: "one system", row["systems"]: "all systems", 2: "a pair"}.get(row["together"])
    documents = "every document" if does_all else count(row["per_rater"], "document")
    return f"judging {seen or count(row['together'], 'system')} on {documents}"


def _person(row: Any) -> str:
    return "reader" if row.get("by") == "reading" else "rater"


def _plan(table: pd.DataFrame) -> list[str]:
    row = recommended(table)
    if row["power_all_pairs"] < ENOUGH_POWER:
        verdict = f"no mix tried has 80% power: the best, at {share(row['power_all_pairs'])}, is"
    else:
        verdict = "you need" if row["fewest"] else "it is enough to have"
    return [f"to find {aim(row)}, {verdict} {mix(row)}", *_too_few_documents(table)]


def _too_few_documents(table: pd.DataFrame) -> list[str]:
    too_few = table[table["limited_by"] == "documents"]
    if too_few.empty:
        return []
    row = too_few.iloc[too_few["documents"].argmax()]
    which = f" for {row['criterion']}" if "criterion" in table and table["criterion"].nunique() > 1 else ""
    return [f"with only {count(row['documents'], 'document')}, no number of {_person(row)}s is enough{which}"]
