"""Findings about a study that is still being collected."""

import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Sentence, finding
from hlstudy.findings.standing import each_criterion, model_labelled
from hlstudy.findings.tables import worded_from
from hlstudy.views.words import count


@worded_from("best")
def best(table: pd.DataFrame) -> Sentence:
    return Sentence([*each_criterion(table, _best), *model_labelled(table)], "best")


def _best(table: pd.DataFrame) -> list[Clauses]:
    leader = table.iloc[0]
    sentences: list[Clauses]
    if leader["status"] == "best":
        which = "" if table["entered"].all() else " that can still be shown"
        sentences = [finding(Claim.SETTLED, [leader["system"]], which=which, tolerance=leader["tolerance"])]
    else:  # It names no leader: who is ahead so far is for the comparison of systems to say.
        contenders = sorted(table.loc[table["status"] == "contender", "system"])
        sentences = [[finding(Claim.RACE_OPEN), finding(Claim.CONTENDERS, contenders)]]
    if len(out := table.loc[table["status"] == "out", "system"]):
        sentences.append(finding(Claim.OUT, out))
    if leader["needs"] == "documents":
        sentences.append(finding(Claim.ADD_DOCUMENTS, tolerance=leader["tolerance"]))
    return sentences


@worded_from("collection")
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
    holding = tuple(reason for reason, holds in reasons.items() if holds)
    why = finding(Claim.STILL_OPEN, reasons=holding or ("a server was running when this copy was made",))
    return Sentence([why, finding(Claim.SAFE_TO_LOOK)], "collection", "warning")
