"""Findings about the size of the next study."""

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Sentence, finding
from hlstudy.findings.standing import each_criterion
from hlstudy.findings.tables import worded_from
from hlstudy.measures.planning import ENOUGH_POWER
from hlstudy.views.words import interval_name


@worded_from("annotators_needed")
def annotators_needed(table: pd.DataFrame) -> Sentence:
    row = table.loc[(table["reliability"] - 0.8).abs().idxmin()]
    about = {"basis": "this study’s" if row["source"] == "this study" else "an assumed", "alpha": row["alpha"]}
    if np.isinf(row["annotators"]):
        return Sentence([finding(Claim.NEVER_RELIABLE, **about)], "annotators_needed")
    clauses = [finding(Claim.NEEDS, reliability=row["reliability"], n=row["annotators"], **about)]
    if not np.isnan(row["ci_low"]):
        high = f"{row['ci_high']:,.0f}" if np.isfinite(row["ci_high"]) else "any number"
        clauses.append(finding(Claim.NEEDS_RANGE, interval=interval_name(row), low=row["ci_low"], high=high))
    return Sentence([clauses], "annotators_needed")


@worded_from("plan")
def plan(table: pd.DataFrame) -> Sentence:
    """Power is that under the correction for all pairs, which the report will apply."""
    return Sentence(each_criterion(table, _plan) if "criterion" in table else _plan(table), "plan")


def _plan(table: pd.DataFrame) -> list[Clauses]:
    enough = table[table["power_all_pairs"] >= ENOUGH_POWER].sort_values(["cost", "documents"], kind="stable")
    row = enough.iloc[0] if len(enough) else table.loc[table["power_all_pairs"].idxmax()]
    among = f"among {row['systems']} systems, testing every pair" if row["systems"] > 2 else "between the two systems"
    basis = "assumed variation" if row["source"] == "assumed" else f"the variation in {row['source']}"
    mix = {"documents": row["documents"], "raters": row["raters"], "power": row["power_all_pairs"]}
    return [
        [
            finding(
                Claim.TO_FIND,
                gap=row["gap"],
                unit=f"in {row.get('score_name', 'mean rating')}",
                among=among,
                basis=basis,
            ),
            finding(Claim.ENOUGH if len(enough) else Claim.NOT_ENOUGH, **mix),
            finding(Claim.COST, comparisons=row["comparisons"], cost=row["cost"]),
        ]
    ]
