"""Findings about wins side by side. They follow the order of `scores`, and say so where wins alone would not."""

import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Interval, Sentence, finding
from hlstudy.findings.standing import each_criterion, tied_at_top
from hlstudy.findings.tables import worded_from
from hlstudy.views.words import differ_as_percent


@worded_from("wins")
def wins(table: pd.DataFrame) -> Sentence:
    return Sentence(each_criterion(table, _wins), "wins")


def _wins(table: pd.DataFrame) -> list[Clauses]:
    table = table.dropna(subset="estimate")
    first, leaders = table.iloc[0], tied_at_top(table, "estimate")
    if table["component"].nunique() > 1:
        return [finding(Claim.DISCONNECTED, what="win rates", by=first["by"])]
    top = table[table["system"] == leaders[0]].iloc[0]
    if top["views"] < 2:
        return [finding(Claim.ONE_PAIR, by=top["by"])]
    uneven = differ_as_percent(table["estimate"], table["wins"] / table["views"])
    lead = [finding(Claim.EVEN_OPPONENTS)] if uneven else []
    if len(leaders) > 1:
        lead.append(finding(Claim.WINS_TIE, leaders, by=top["by"], rate=top["estimate"]))
    else:
        rate = Interval.of(top, "estimate", "estimate_low", "estimate_high")
        lead.append(finding(Claim.WINS_MOST, leaders, by=top["by"], rate=rate, pairs=top["views"]))
        if not top["estimate_low"] > 0.5:
            lead.append(finding(Claim.MAY_BE_EVEN))
    sentences: list[Clauses] = [lead]
    as_met = table.assign(rate=table["wins"] / table["views"])
    if flattered := [name for name in tied_at_top(as_met, "rate") if name not in leaders]:
        sentences.append(finding(Claim.WINS_AS_MET, flattered, rate=as_met["rate"].max()))
    elif uneven:
        sentences.append(finding(Claim.OPPONENTS_DIFFER))
    return [*sentences, *_unless_first(table, leaders)]


@worded_from("rank")
def rank(table: pd.DataFrame) -> Sentence:
    def find(part: pd.DataFrame) -> list[Clauses]:
        part = part.dropna(subset="strength")
        best, leaders = part.loc[part["strength"].idxmax()], tied_at_top(part, "strength")
        if part["component"].nunique() > 1:
            return [finding(Claim.DISCONNECTED, what="strengths", by=best["by"])]
        if best["views"] < 2:
            return [finding(Claim.ONE_PAIR, by=best["by"])]
        if len(leaders) > 1:
            return [finding(Claim.STRENGTH_TIE, leaders, by=best["by"]), *_unless_first(part, leaders)]
        lead = finding(Claim.STRONGEST, leaders, by=best["by"], strength=Interval.of(best, "strength"))
        return [[lead, finding(Claim.MAY_BE_AVERAGE)] if best["ci_low"] <= 0 else lead, *_unless_first(part, leaders)]

    return Sentence(each_criterion(table, find), "rank")


def _unless_first(table: pd.DataFrame, leaders: list[str]) -> list[Clauses]:
    """Wins leave out by how much a system won, so another may come first in the results."""
    first = table.loc[table["place"] == 1, "system"]
    if first.empty or first.isin(leaders).any():
        return []
    return [finding(Claim.FIRST_IN_RESULTS, first)]


@worded_from("side_bias")
def side_bias(table: pd.DataFrame) -> Sentence:
    def find(part: pd.DataFrame) -> list[Clauses]:
        row = part.iloc[0]
        claim = Claim.SIDE_BIAS if row["ci_low"] > 0.5 or row["ci_high"] < 0.5 else Claim.NO_SIDE_BIAS
        return [finding(claim, by=row["by"], share=Interval.of(row, "left_wins"))]

    return Sentence(each_criterion(table, find), "side_bias")
