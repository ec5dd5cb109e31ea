"""Findings about whether people agree."""

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Finding, Interval, Sentence, finding
from hlstudy.findings.tables import worded_from
from hlstudy.stats.caveats import Caveat
from hlstudy.views.words import unit_of

RELIABLE, PARTLY = 0.667, 0.33
"""Krippendorff's lowest alpha for drawing conclusions, and half of it."""
_ENOUGH_UNITS = 30
_MOST_SPELT_OUT = 3


def _strength(lowest: float, highest: float) -> Claim:
    if lowest >= RELIABLE:
        return Claim.AGREE_YES
    return Claim.AGREE_PARTLY if highest >= PARTLY else Claim.AGREE_A_LITTLE


@worded_from("mean_agreement")
def agreement(mean: pd.DataFrame, unit: str | None = None) -> Sentence:
    """From `mean_agreement`."""
    row = mean.iloc[0]
    unit = unit or unit_of(row)
    if np.isnan(row["alpha"]):
        return Sentence([finding(Claim.ALPHA_UNDEFINED, what=f"{unit}s", why=row["note"])], "agreement", "agree")
    same_throughout = np.isnan(row["ci_low"]) and row["documents"] >= 5
    if row["ci_low"] > 0 or (same_throughout and row["alpha"] > 0):
        verdict = _strength(row["alpha"], row["alpha"])
    elif row["ci_high"] < 0:
        verdict = Claim.AGREE_LESS
    else:
        verdict = Claim.AGREE_NO if row["ci_high"] < PARTLY or same_throughout else Claim.AGREE_UNKNOWN
    label = f" as “{row['label']}”" if row["label"] else ""
    first = [finding(verdict), finding(Claim.ALPHA_OF_MARKS, unit=unit, label=label, alpha=row["alpha"])]
    only_marks = Caveat.SILENT_READERS.value in row["note"]
    sentences: list[Clauses] = [
        [*first, finding(Claim.SILENT_READERS)] if only_marks else first,
        finding(Claim.MEAN_ALPHA, documents=row["documents"], alpha=Interval.of(row, "alpha")),
        finding(Claim.RAW_AGREEMENT, unit=unit, alike=row["raw_agreement"], marked=row["share_marked"]),
    ]
    if row["undefined"]:
        sentences.append(finding(Claim.ALPHA_UNDEFINED_IN, documents=row["undefined"]))
    if only_marks:
        sentences.append(finding(Claim.ONLY_MARKS))
    return Sentence(sentences, "agreement", "agree")


@worded_from("mean_agreement")
def position(mean: pd.DataFrame) -> Sentence:
    """From `mean_agreement`."""
    row = mean.iloc[0]
    if np.isnan(row["position_alpha"]):
        return Sentence([finding(Claim.POSITION_UNKNOWN)], "position")
    return Sentence([finding(Claim.POSITION, position=row["position_alpha"], alpha=row["alpha"])], "position")


@worded_from("group_agreement")
def group_agreement(table: pd.DataFrame) -> Sentence:
    gaps = table[table["pairs"] == "within - between"]
    clear = gaps["p_adjusted"] < 1 - gaps["confidence_level"]
    sentences = [
        finding(Claim.GROUP_MORE if row["alpha"] > 0 else Claim.GROUP_LESS, by=row["by"], gap=Interval.of(row, "alpha"))
        for _, row in gaps[clear].iterrows()
    ]
    if not clear.all():
        sentences.append(finding(Claim.GROUP_NO_SIGN, by=tuple(f"“{by}”" for by in gaps.loc[~clear, "by"])))
    return Sentence(sentences, "group_agreement")


@worded_from("label_agreement")
def label_agreement(table: pd.DataFrame) -> Sentence:
    row = table[table["question"] == "which label"].iloc[0]
    if np.isnan(row["alpha"]):
        sentences = [finding(Claim.ALPHA_UNDEFINED, what="which label to give", why=row["note"] or "no variation")]
    else:
        sentences = [finding(Claim.WHICH_LABEL, unit=unit_of(row), alpha=Interval.of(row, "alpha"))]
    single = table[table["label"] != ""].dropna(subset="alpha").sort_values("alpha")
    if single["alpha"].nunique() > 1:
        (lowest, low), (highest, high) = single[["label", "alpha"]].iloc[[0, -1]].to_numpy()
        sentences.append(finding(Claim.LABEL_RANGE, low=low, lowest=lowest, high=high, highest=highest))
    return Sentence(sentences, "label_agreement", "agree" if np.isfinite(row["alpha"]) else "")


@worded_from("label_confusion")
def label_confusion(table: pd.DataFrame) -> Sentence:
    mixed = table[(table["label"] != table["other"]) & (table["pairs"] > 0)]
    if mixed.empty:
        return Sentence([finding(Claim.NEVER_CONFUSED)], "label_confusion")
    row = mixed.loc[mixed["pairs"].idxmax()]
    return Sentence([finding(Claim.CONFUSED, label=row["label"], other=row["other"])], "label_confusion")


def _judgements(row: pd.Series) -> str:
    return f"{row['by']}s" if row["criterion"] == row["by"] else f"{row['criterion']} {row['by']}s"


@worded_from("rater_agreement")
def rater_agreement(table: pd.DataFrame) -> Sentence:
    """The first sentence is about the first kind of judgement that has an alpha."""
    sentences: list[Clauses] = []
    measured = table.dropna(subset="alpha")
    if len(measured) and (measured["raters"] == "fixed").all():
        return _for_these_raters(measured)
    if len(measured):
        sentences.append(_raters_verdict(measured[measured["by"] == measured["by"].iloc[0]].sort_values("alpha")))
    for _, row in table.iterrows():
        if np.isnan(row["alpha"]):
            sentences.append(finding(Claim.ALPHA_UNDEFINED, what=_judgements(row), why=row["note"] or "no variation"))
        elif len(table) <= _MOST_SPELT_OUT:
            sentences.append(_rater_alpha(row))
    return Sentence(sentences, "rater_agreement", "agree")


def _for_these_raters(measured: pd.DataFrame) -> Sentence:
    """Only the intervals differ from those for new raters, so each is given, and the verdict is not repeated."""
    sentences = [
        [finding(Claim.FOR_THESE, raters=row["n_raters"]), _rater_alpha(row)] for _, row in measured.iterrows()
    ]
    return Sentence(sentences, "rater_agreement")


def _rater_alpha(row: pd.Series) -> Finding:
    numbers = {"alpha": Interval.of(row, "alpha"), "alike": row["raw_agreement"]}
    return finding(Claim.RATER_ALPHA, level=row["level"], what=_judgements(row), **numbers)


def _raters_verdict(ascending: pd.DataFrame) -> list[Finding]:
    low, high = ascending.iloc[0], ascending.iloc[-1]
    if ascending["at_chance"].all():
        verdict = Claim.AGREE_NO
    elif high["alpha"] <= 0 or not (high["ci_low"] > 0 or high["units"] >= _ENOUGH_UNITS):
        verdict = Claim.AGREE_NO if high["units"] >= _ENOUGH_UNITS else Claim.AGREE_UNKNOWN
    else:
        verdict = _strength(low["alpha"], high["alpha"])
    if len(ascending) == 1:
        return [finding(verdict), finding(Claim.ALPHA_OF_RATERS, what=_judgements(low), alpha=low["alpha"])]
    ends = {"low": low["alpha"], "lowest": low["criterion"], "high": high["alpha"], "highest": high["criterion"]}
    return [finding(verdict), finding(Claim.ALPHA_RANGE, **ends)]


@worded_from("rater_agreement")
def at_chance(table: pd.DataFrame) -> Sentence:
    """From `rater_agreement`: a warning to put before all results, or an empty sentence if none is called for."""
    chance = table[table["at_chance"]]
    if chance.empty:
        return Sentence()
    what = tuple(f"{_judgements(row)} (alpha {row['alpha']:z.2f})" for _, row in chance.iterrows())
    scope = "any result" if len(chance) == len(table) else "the results from those"
    sentences = [finding(Claim.AT_CHANCE, what=what), finding(Claim.CHECK_THE_BATCH, scope=scope)]
    return Sentence(sentences, "at_chance", "warning")
