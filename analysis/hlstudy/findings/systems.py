"""Findings about how systems were judged and scored."""

import numpy as np
import pandas as pd

from hlstudy.views.words import count, estimate, listed, metric_label, p_value


def _by(table: pd.DataFrame) -> str:
    return str(table["by"].iloc[0])


def _standing(best: str, tests: pd.DataFrame) -> str:
    """Which systems the best one is separated from."""
    own = tests[(tests["system_a"] == best) | (tests["system_b"] == best)]
    rival = own["system_b"].where(own["system_a"] == best, own["system_a"])
    lead = own["difference"].where(own["system_a"] == best, -own["difference"])
    groups = {
        "ahead of": rival[own["separated"] & (lead > 0)],
        "behind, once opponents and raters are allowed for,": rival[own["separated"] & (lead < 0)],
        "not separated from": rival[~own["separated"]],
    }
    everyone = "every other system" if own["separated"].any() else "any other system"
    parts = [
        f"{relation} {everyone if len(names) == len(own) > 1 else listed(names)}"
        for relation, names in groups.items()
        if len(names)
    ]
    separated = f" Pairs separated after Holm's correction: {tests['separated'].sum()} of {len(tests)}."
    return f"It is {', and '.join(parts)}.{separated * (len(tests) > 1)}"


def compare(means: pd.DataFrame, tests: pd.DataFrame) -> str:
    """From `scores` and `compare`."""
    best = means.iloc[0]
    what = "share of preferences" if _by(means) == "preference" else f"mean {_by(means)}"
    caveat = "".join(f" Note: {note}." for note in tests["note"].unique() if note)
    standing = _standing(best["system"], tests)
    return f"The highest {what} is that of {best['system']}: {estimate(best, 'mean')}. {standing}{caveat}"


def paper_tests(table: pd.DataFrame) -> str:
    omnibus, pairs = table.iloc[0], table.iloc[1:]
    if np.isnan(omnibus["statistic"]):
        return f"The paper's tests are undefined, since every {_by(table)} is the same."
    return (
        f"The paper's protocol, by {_by(table)}: Kruskal-Wallis H = {omnibus['statistic']:.1f}, "
        f"{p_value(omnibus['p'])}; pooled t-tests give p < 0.05 for {(pairs['p'] < 0.05).sum()} of "
        f"{count(len(pairs), 'pair')}."
    )


def rater_agreement(table: pd.DataFrame) -> str:
    return " ".join(
        f"Agreement on {row['by']}s cannot be measured: {row['note']}."
        if np.isnan(row["alpha"])
        else f"Raters' alpha on {row['by']}s is {estimate(row, 'alpha')}; two give the same answer "
        f"{row['raw_agreement']:.0%} of the time."
        for _, row in table.iterrows()
    )


def wins(table: pd.DataFrame) -> str:
    best = table.iloc[0]
    even = " That is not separated from an even share." * (not best["ci_low"] > 0.5)
    return (
        f"By {_by(table)}, the highest win rate is that of {best['system']}: {best['wins']:,.10g} of "
        f"{count(best['views'], 'pair')}, or {estimate(best, 'win_rate', '.0%')}.{even}"
    )


def rank(table: pd.DataFrame) -> str:
    best = table.iloc[0]
    if table["component"].nunique() > 1:
        return f"By {_by(table)}, the comparison graph is disconnected: strengths compare only within each group."
    average = " That is not separated from an average system." * bool(best["ci_low"] <= 0)
    return (
        f"Allowing for opponents and sides, the highest Bradley-Terry strength by {_by(table)} is that of "
        f"{best['system']}: {estimate(best, 'strength')}.{average}"
    )


def side_bias(table: pd.DataFrame) -> str:
    row = table.iloc[0]
    verdict = "a side bias" if row["ci_low"] > 0.5 or row["ci_high"] < 0.5 else "not separated from even"
    return f"Between equal systems the left side wins {estimate(row, 'left_wins', '.0%')} by {_by(table)}: {verdict}."


def rouge(means: pd.DataFrame, tests: pd.DataFrame | None = None) -> str:
    """From `rouge_means` and `rouge_tests`, for the first metric."""
    metric = means["metric"].iloc[0]
    leaders = means[means["metric"] == metric].drop_duplicates("measure").set_index("measure")
    best = leaders.loc["f1"]
    text = f"The highest {metric_label(metric, 'f1')} is that of {best['system']}: {estimate(best, 'mean', '.3f')}."
    if tests is not None:
        text += f" {_standing(best['system'], tests[tests['metric'] == metric])}"
    others = leaders[leaders["system"] != best["system"]]
    return text + "".join(f" On {name}, {row['system']} leads." for name, row in others.iterrows())


def rouge_check(table: pd.DataFrame) -> str:
    return (
        f"On {count(len(table), 'sampled score')}, the largest difference from the rouge-score package is "
        f"{table['difference'].abs().max():.1g}."
    )


def metric_agreement(table: pd.DataFrame) -> str:
    sentences = []
    for level, scope in (("document", "Within documents"), ("system", "Over {} systems")):
        found = table[table["level"] == level].dropna(subset="pearson")
        if found.empty:
            continue
        best = found.loc[found["pearson"].idxmax()]
        verdict = "" if best["ci_low"] > 0 else ", which is not separated from no relation"
        caveat = f"; {best['note']}" if best["note"] and np.isfinite(best["ci_low"]) else ""
        sentences.append(
            f"{scope.format(best['n'])}, the metric closest to people's {_by(table)}s, of {len(found)} tried, is "
            f"{metric_label(best['metric'], best['measure'])}: r = {estimate(best, 'pearson')}{verdict}{caveat}."
        )
    return " ".join(sentences) or "The metrics or the judgements do not vary, so they cannot be correlated."


def plan(table: pd.DataFrame) -> str:
    enough = table[table["power"] >= 0.8].sort_values(["cost", "documents"], kind="stable")
    row = enough.iloc[0] if len(enough) else table.loc[table["power"].idxmax()]
    basis = "assumed variation" if row["source"] == "assumed" else f"the variation in {row['source']}"
    which = (
        "the cheapest mix tried that reaches 80% power" if len(enough) else "no mix tried reaches 80% power; the best"
    )
    return (
        f"To find a gap of {row['gap']:g} between two of {row['systems']} systems, with {basis}, {which} is "
        f"{row['documents']} documents and {row['raters']} raters: {row['power']:.0%}, at a cost of {row['cost']:,.0f}."
    )
