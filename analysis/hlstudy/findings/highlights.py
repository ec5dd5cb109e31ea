"""Findings about what people highlighted."""

import numpy as np
import pandas as pd

from hlstudy.highlighters.registry import FROM_MARKS
from hlstudy.measures.picks import AS_BUILT_IN
from hlstudy.views.words import count, estimate, listed, p_value, unit_of

_HIT_RATE = ("hit_rate_low", "hit_rate_high")


def agreement(mean: pd.DataFrame, unit: str | None = None) -> str:
    """From `mean_agreement`."""
    row = mean.iloc[0]
    unit = unit or unit_of(row)
    if np.isnan(row["alpha"]):
        return f"Agreement cannot be measured: {row['note']}."
    verdict = "Annotators' agreement is not separated from chance"
    if np.isnan(row["ci_low"]):
        verdict = "Annotators' agreement was measured"
    elif row["ci_low"] > 0 or row["ci_high"] < 0:
        verdict = f"Annotators agree {'more' if row['ci_low'] > 0 else 'less'} than chance"
    undefined = f" Alpha is undefined in {count(row['undefined'], 'more document')}." * bool(row["undefined"])
    return (
        f"{verdict} on which {unit}s to mark: mean alpha is {estimate(row, 'alpha', '.3f')} over "
        f"{count(row['documents'], 'document')}, where 0 is chance and 1 is perfect. Two people treat "
        f"{row['raw_agreement']:.0%} of {unit}s alike, and each marks {row['share_marked']:.0%}.{undefined}"
    )


def position(mean: pd.DataFrame) -> str:
    """From `mean_agreement`."""
    row = mean.iloc[0]
    if np.isnan(row["position_alpha"]):
        return "The effect of position needs two documents with an alpha."
    return f"Position alone would give an alpha of {row['position_alpha']:.3f}, against {row['alpha']:.3f} observed."


def group_agreement(table: pd.DataFrame) -> str:
    sentences = []
    for _, row in table[table["pairs"] == "within - between"].head(6).iterrows():
        verdict = "are not separated from other pairs"
        if row["p_adjusted"] < 0.05:
            verdict = f"agree {'more' if row['alpha'] > 0 else 'less'} than other pairs"
        sentences.append(
            f"People with the same “{row['by']}” {verdict}: the gap in alpha is {estimate(row, 'alpha', '+.3f')}, "
            f"{p_value(row['p_adjusted'])} after Holm."
        )
    return " ".join(sentences)


def overlap(table: pd.DataFrame) -> str:
    others = table[~table["system"].isin(["crowd", "crowd" + AS_BUILT_IN])].dropna(subset="crowd_overlap")
    others = others[others["comparable"]]
    if others.empty:
        return "No system has highlights in a document that people annotated."
    best = others.loc[others["crowd_overlap"].idxmax()]
    shared = estimate(best, "crowd_overlap", ".0%", ("crowd_overlap_low", "crowd_overlap_high"))
    return (
        f"The highest overlap with the crowd's {unit_of(table)}s is that of {best['system']}: {shared}, "
        f"where chance is {best['crowd_overlap_chance']:.0%}."
    )


def leaderboard(table: pd.DataFrame) -> str:
    lines = table[table["source"] == "reference"]
    from_marks = table["system"].str.removesuffix(AS_BUILT_IN).isin(FROM_MARKS)
    ranked = table[(table["source"] != "reference") & ~from_marks & table["comparable"]].dropna(subset="hit_rate")
    sentences = []
    for source, among in (("study", "this study's systems"), ("built-in", "the built-in methods")):
        if len(found := ranked[ranked["source"] == source]):
            best = found.iloc[0]
            close = found["system"].iloc[1:][found["hit_rate_high"].iloc[1:] >= best["hit_rate"]]
            sentences.append(
                f"Of {among}, {best['system']} has the highest hit rate: {estimate(best, 'hit_rate', '.0%', _HIT_RATE)}"
                + f", which is within the interval of {listed(close)}" * bool(len(close))
                + "."
            )
    against = listed(
        f"{line.hit_rate:.0%} for {line.system.replace('crowd', 'the crowd')}" for line in lines.itertuples()
    )
    return " ".join(
        [*sentences, f"A hit rate is the share of annotators who marked a picked {unit_of(table)}: it is {against}."]
    )


def versus_people(table: pd.DataFrame) -> str:
    verdicts = {
        "better": "Better than a held-out annotator",
        "as good": f"As good as an annotator, within {table['margin'].iloc[0]:g} in hit rate",
        "behind": "Below an annotator, though perhaps within the margin",
        "undecided": "Too close to call",
        "worse": "Worse than an annotator by more than the margin",
    }
    groups = table.groupby("verdict")["system"]
    return " ".join(
        f"{text}: {listed(groups.get_group(key))}." for key, text in verdicts.items() if key in groups.groups
    )


def annotators_needed(table: pd.DataFrame) -> str:
    first = table.iloc[0]
    basis = f"{'this study’s' if first['source'] == 'this study' else 'an assumed'} alpha of {first['alpha']:.2f}"
    if np.isinf(first["annotators"]):
        return f"At {basis}, no number of annotators gives a reliable consensus."
    row = table.loc[(table["reliability"] - 0.8).abs().idxmin()]
    span = "" if np.isnan(row["ci_low"]) else f" (95% interval {row['ci_low']:,.0f} to {row['ci_high']:,.0f})"
    return (
        f"At {basis}, a consensus with reliability {row['reliability']:g} needs "
        f"{count(row['annotators'], 'annotator')} per document{span.replace('inf', 'any number')}."
    )


def span_scores(table: pd.DataFrame) -> str:
    systems, person = table[(table["source"] != "reference") & table["comparable"]], table.iloc[-1]
    sentences = []
    if len(systems):
        best = systems.iloc[0]
        sentences.append(f"The highest F1 on {unit_of(table)}s is that of {best['system']}: {estimate(best, 'f1')}.")
    if person["source"] == "reference":
        sentences.append(f"One person's F1 against another is {estimate(person, 'f1')}.")
    return " ".join(sentences)


def label_agreement(table: pd.DataFrame) -> str:
    row = table[table["question"] == "which label"].iloc[0]
    if np.isnan(row["alpha"]):
        return "Agreement on which label to give cannot be measured."
    return f"Where two people mark the same {unit_of(table)}, alpha on its label is {estimate(row, 'alpha')}."
