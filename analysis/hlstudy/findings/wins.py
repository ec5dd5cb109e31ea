"""Findings about wins side by side. They follow the order of `scores`, and say so where wins alone would not."""

import pandas as pd

from hlstudy.findings.finding import Sentence, bold, with_interval
from hlstudy.findings.standing import by_criterion, tied_at_top, unvalued
from hlstudy.findings.tables import worded_from
from hlstudy.words import count, differ_as_percent, share


@worded_from("wins")
def wins(table: pd.DataFrame) -> Sentence:
    """Which system wins most often.

    Examples
    --------
    >>> finding = hl.findings.wins(hl.wins(hl.simulate()))
    >>> "69%" in finding
    True
    """
    return Sentence(*by_criterion(table, _wins))


def _wins(table: pd.DataFrame) -> list[str]:
    table = table.dropna(subset="estimate").assign(as_met=table["wins"] / table["views"])
    leaders = tied_at_top(table, "estimate")
    top = table[table["system"] == leaders[0]].iloc[0]
    if why := _why_no_leader(table, top, "win rates"):
        return [why]
    if len(leaders) > 1:
        lead = f"by {top['by']}, {bold(leaders)} tie for the most wins, at {share(top['estimate'])}"
    else:
        rate, pairs = with_interval(top, "estimate", ".0%", "estimate"), count(top["views"], "pair")
        lead = f"by {top['by']}, {bold(leaders)} wins most often: {rate}, judging from {pairs}"
        if not top["estimate_low"] > 0.5:
            lead += ", which may be no more than an even share"
    uneven = differ_as_percent(table["estimate"], table["as_met"])
    # The figure shows the plain rate. Less than a point away, it may still round to another number.
    if uneven or share(top["estimate"]) != share(top["as_met"]):
        lead = f"against an average opponent, {lead}"
    sentences = [lead]
    if flattered := bold(name for name in tied_at_top(table, "as_met") if name not in leaders):
        rate = share(table["as_met"].max())
        sentences.append(f"{flattered} won the largest share of the pairs played, {rate}, but against weaker opponents")
    elif uneven:
        sentences.append("systems met different opponents, so their plain win rates are not like for like")
    if unvalued(table):
        sentences.append("a win here only means being marked less")
    return sentences + _unless_first(table, leaders)


@worded_from("rank")
def rank(table: pd.DataFrame) -> Sentence:
    """Which system is strongest, allowing for opponents and sides.

    Examples
    --------
    >>> finding = hl.findings.rank(hl.rank(hl.simulate()))
    >>> "crowd" in finding
    True
    """
    return Sentence(*by_criterion(table, _strongest))


def _strongest(table: pd.DataFrame) -> list[str]:
    table = table.dropna(subset="strength")
    top, leaders = table.iloc[table["strength"].argmax()], tied_at_top(table, "strength")
    if why := _why_no_leader(table, top, "strengths"):
        return [why]
    if len(leaders) > 1:
        lead = f"tie as strongest by {top['by']}"
    else:
        lead = f"is strongest by {top['by']}: {with_interval(top, 'strength', 'z.2f')}"
        if top["ci_low"] <= 0:
            lead += ", which may be no more than average"
    return [f"allowing for opponents and sides, {bold(leaders)} {lead}", *_unless_first(table, leaders)]


def _why_no_leader(table: pd.DataFrame, top: pd.Series, what: str) -> str | None:
    if table["component"].nunique() > 1:
        return f"some systems never met, even indirectly, so {what} by {top['by']} compare only within each group"
    if top["views"] < 2:
        return f"by {top['by']}, a single pair is too little to say which system wins most often"
    return None


def _unless_first(table: pd.DataFrame, leaders: list[str]) -> list[str]:
    """Wins leave out by how much a system won, so another may come first in the results."""
    first = table.loc[table["place"] == 1, "system"]
    if first.empty or first.isin(leaders).any():
        return []
    verb = "comes" if len(first) == 1 else "come"
    return [f"wins alone do not decide the order: in the results, {bold(first)} {verb} first"]


@worded_from("side_bias")
def side_bias(table: pd.DataFrame) -> Sentence:
    """Whether people favour one side.

    Examples
    --------
    >>> finding = hl.findings.side_bias(hl.side_bias(hl.simulate()))
    >>> "49%" in finding
    True
    """

    def find(part: pd.DataFrame) -> list[str]:
        row = part.iloc[0]
        verdict = "sides matter" if row["ci_low"] > 0.5 or row["ci_high"] < 0.5 else "no side bias is shown"
        left = with_interval(row, "left_wins", ".0%")
        return [f"{verdict} by {row['by']}: between equal systems, the left one wins {left}"]

    return Sentence(*by_criterion(table, find))
