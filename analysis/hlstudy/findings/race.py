"""Findings about a study that is still being collected."""

import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Sentence, finding
from hlstudy.findings.standing import each_criterion, model_labelled
from hlstudy.views.words import count


def best(table: pd.DataFrame) -> Sentence:
    return Sentence([*each_criterion(table, _best), *model_labelled(table)], "best")


def _best(table: pd.DataFrame) -> list[Clauses]:
    leader, others = table.iloc[0], table.iloc[1:]
    sentences: list[Clauses]
    if leader["status"] == "best":
        sentences = [finding(Claim.SETTLED, [leader["system"]], tolerance=leader["tolerance"])]
    else:
        contenders = others.loc[others["status"] == "contender", "system"]
        sentences = [[finding(Claim.RACE_OPEN, [leader["system"]]), finding(Claim.CONTENDERS, contenders)]]
    if len(out := table.loc[table["status"] == "out", "system"]):
        sentences.append(finding(Claim.OUT, out))
    if leader["needs"] == "documents":
        sentences.append(finding(Claim.ADD_DOCUMENTS, tolerance=leader["tolerance"]))
    return sentences


def collection(table: pd.DataFrame) -> Sentence:
    """An empty sentence once collection is closed."""
    row = table.iloc[0]
    if not row["open"]:
        return Sentence()
    short = row["short_documents"]
    reasons = {
        "a server is running": row["serving"],
        "the best system is not settled": row["unsettled"],
        f"{count(short, 'document')} {'lacks' if short == 1 else 'lack'} the views asked for": short,
    }
    why = finding(Claim.STILL_OPEN, reasons=tuple(reason for reason, holds in reasons.items() if holds))
    return Sentence([why, finding(Claim.SAFE_TO_LOOK)], "collection", "warning")
