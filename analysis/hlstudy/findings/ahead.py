"""Who is ahead in a table of highlighters or of ROUGE, as `paired.ranked` orders it."""

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Finding, finding
from hlstudy.findings.standing import among_the_best


def first_place(table: pd.DataFrame, column: str, claim: Claim, name: str, spec: str) -> list[Finding]:
    """The clauses of one sentence. ``claim`` names those in first place, if the documents can put any there."""
    contenders = table[table["may_be_best"]]
    first = contenders.iloc[0]
    about = {"name": name, "value": first[column], "spec": spec}
    if len(table) == 1:
        return [finding(Claim.ONLY_SCORED, table["system"], **about)]
    leaders = contenders[np.isclose(contenders["estimate"], first["estimate"], rtol=0, atol=1e-9)]
    linked = contenders.loc[contenders["comparable"], "estimate"].notna().all() and len(leaders) > 0
    one_score = np.allclose(leaders[column], first[column])
    if len(contenders) > 1 and not (linked and one_score and first["documents"] > 1):
        return [finding(Claim.NONE_FIRST, contenders["system"], name=name)]
    if len(leaders) > 1:
        return [finding(Claim.SHARE_FIRST, leaders["system"], **about), *among_the_best(table)]
    return [finding(claim, [first["system"]], **about), *among_the_best(table)]


def uneven_documents(table: pd.DataFrame, column: str) -> list[Finding]:
    """Why the order is not that of the plain scores, if it is not."""
    rest = table.iloc[1:]
    few, ordered = rest[~rest["comparable"]], pd.concat([table.iloc[:1], rest[rest["comparable"]]])
    sentences = [] if ordered[column].round(9).is_monotonic_decreasing else [finding(Claim.ON_SHARED_DOCUMENTS)]
    return [*sentences, finding(Claim.FEW_DOCUMENTS, few["system"])] if len(few) else sentences
