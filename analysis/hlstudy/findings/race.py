"""Findings about a study that is still being collected."""

import pandas as pd

from hlstudy.findings.finding import Sentence, are, bold
from hlstudy.findings.standing import by_criterion, model_labelled
from hlstudy.findings.tables import worded_from
from hlstudy.words import count, listed


@worded_from("best")
def best(table: pd.DataFrame) -> Sentence:
    """Whether the best system is settled, and which are out.

    Examples
    --------
    >>> finding = hl.findings.best(hl.best(hl.simulate()))
    >>> "crowd" in finding
    True
    """
    return Sentence(*by_criterion(table, _best), *model_labelled(table))


def _best(table: pd.DataFrame) -> list[str]:
    leader, sentences = table.iloc[0], []
    tolerance = f"{leader['tolerance']:g}"
    if leader["status"] in ("best", "fewest"):
        rival = "system" if table["entered"].all() else "system that can still be shown"
        sentences.append(
            f"it is settled: no {rival} can be ahead of {bold([leader['system']])} by more than {tolerance}"
        )
    elif contenders := sorted(table.loc[table["status"] == "contender", "system"]):
        # It names no leader: who is ahead so far is for the comparison of systems to say.
        sentences.append(
            f"the race is not settled yet: {bold(contenders)} {'stays' if len(contenders) == 1 else 'stay'} in it, "
            "since being behind so far is not enough to be put out"
        )
    if len(out := table.loc[table["status"] == "out", "system"]):
        sentences.append(f"{bold(out)} {are(out)} out of the race")
    if leader["needs"] == "documents":
        sentences.append(f"more raters cannot settle it to within {tolerance}: add documents")
    return sentences


@worded_from("collection")
def collection(table: pd.DataFrame) -> Sentence:
    """An empty sentence once collection is closed.

    Examples
    --------
    Nothing is being collected here, so there is nothing to say.

    >>> finding = hl.findings.collection(hl.collection(hl.simulate()))
    >>> str(finding)
    ''
    """
    row = table.iloc[0]
    if not row["open"]:
        return Sentence()
    short = row["short_documents"]
    reasons = {
        "a server is running": row["serving"],
        "the best system is not settled": row["unsettled"],
        f"{count(short, 'document')} {'lacks' if short == 1 else 'lack'} the views asked for": short,
    }
    why = listed(reason for reason, holds in reasons.items() if holds)
    return Sentence(
        f"collection is still open, since {why or 'a server was running when this copy was made'}",
        "the comparisons of systems here hold however often you look, so their intervals are wider than usual",
        answers="warning",
    )
