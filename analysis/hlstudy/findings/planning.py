"""Findings about the size of the next study."""

import numpy as np
import pandas as pd

from hlstudy.findings.finding import Sentence
from hlstudy.findings.standing import each_criterion
from hlstudy.findings.tables import worded_from
from hlstudy.measures.planning import ENOUGH_POWER
from hlstudy.words import count, interval_name, share


@worded_from("annotators_needed")
def annotators_needed(table: pd.DataFrame) -> Sentence:
    row = table.iloc[(table["reliability"] - 0.8).abs().argmin()]
    basis = (
        f"at {'this study’s pooled' if row['source'] == 'this study' else 'an assumed'} alpha of {row['alpha']:z.2f}"
    )
    if np.isinf(row["annotators"]):
        return Sentence(f"{basis}, no number of annotators gives a reliable consensus")
    needed = f"{count(row['annotators'], 'annotator')} per document"
    if not np.isnan(row["ci_low"]):
        high = f"{row['ci_high']:,.0f}" if np.isfinite(row["ci_high"]) else "any number"
        needed += f" ({interval_name(row)} {row['ci_low']:,.0f} to {high})"
    return Sentence(f"{basis}, a consensus with reliability {row['reliability']:g} needs {needed}")


@worded_from("plan")
def plan(table: pd.DataFrame) -> Sentence:
    """Power is that under the correction for all pairs, which the report will apply."""
    sentences = each_criterion(table, _plan) if "criterion" in table else _plan(table)
    return Sentence(*sentences)


def _plan(table: pd.DataFrame) -> list[str]:
    enough = table[table["power_all_pairs"] >= ENOUGH_POWER].sort_values(["cost", "documents"], kind="stable")
    if len(enough):
        row = enough.iloc[0]
        verdict = "the cheapest mix tried that has 80% power"
    else:
        row = table.iloc[table["power_all_pairs"].argmax()]
        verdict = f"no mix tried has 80% power; the best, at {share(row['power_all_pairs'])},"
    among = f"among {row['systems']} systems, testing every pair" if row["systems"] > 2 else "between the two systems"
    basis = "assumed variation" if row["source"] == "assumed" else f"the variation in {row['source']}"
    return [
        f"to find a gap of {row['gap']:g} in {row.get('score_name', 'mean rating')} {among}, with {basis}, "
        f"{verdict} is {count(row['documents'], 'document')} and {count(row['raters'], 'rater')} "
        f"({count(row['comparisons'], 'comparison')}, costing {row['cost']:,.0f} in the currency of your [plan] prices)"
    ]
