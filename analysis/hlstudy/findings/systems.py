"""Findings about how systems were judged and scored."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hlstudy.findings.standing import Standing, standing
from hlstudy.views.words import count, decimals_for, estimate, listed, metric_label, p_value


def _by(table: pd.DataFrame) -> str:
    return str(table["by"].iloc[0])


def _each_criterion(table: pd.DataFrame, word: Callable[[pd.DataFrame], str]) -> str:
    """A finding for each criterion, led by its name if it has one."""
    sentences = []
    for criterion, part in table.groupby("criterion", sort=False):
        sentences.append(word(part) if criterion == _by(part) else f"On {criterion}: {word(part)}")
    return " ".join(sentences)


def _against_the_others(found: Standing) -> str:
    relations = {
        "ahead of": found.behind,
        "behind, once opponents and raters are allowed for,": found.ahead,
        "not separated from": found.rivals,
        "not testable against": found.untested,
    }
    parts = [f"{relation} {listed(names)}" for relation, names in relations.items() if names]
    return f" {'It is' if len(found.leaders) == 1 else 'They are'} {', and '.join(parts)}." if parts else ""


def compare(means: pd.DataFrame, tests: pd.DataFrame) -> str:
    """From `scores` and `compare`."""
    return _each_criterion(means, lambda part: _compare(part, tests[tests["criterion"] == part["criterion"].iloc[0]]))


def _compare(means: pd.DataFrame, tests: pd.DataFrame) -> str:
    sentences = []
    lone, means = means[~means["comparable"]], means[means["comparable"]]
    if len(means):
        best = means.iloc[0]
        found = standing(means, tests, best["best"])
        end = "highest" if best["best"] == "high" else "lowest, and so best,"
        whose = f"For these {best['n_raters']} raters, the" if best["raters"] == "fixed" else "The"
        value = estimate(best, "mean", f".{decimals_for(means['mean'])}f")
        if len(found.leaders) > 1:
            lead = f"is a tie between {listed(found.leaders)}: {best['mean']:.2f}."
        else:
            lead = f"is that of {best['system']}: {value}."
        sentences.append(f"{whose} {end} {best['score_name']} {lead}{_against_the_others(found)}")
    if len(lone):
        sentences.append(
            f"Only one rater judged {listed(lone['system'])}, and that person's use of the scale cannot be told from "
            "the system, so it is not ranked against the others."
        )
    tested = tests[tests["p"].notna()]
    if len(tested) and not tested["separated"].any():
        sentences.append(f"No pair is separated: what is short is {tested['limited_by'].mode().iloc[0]}.")
    elif len(tested) > 1:
        sentences.append(f"Pairs separated after Holm's correction: {tested['separated'].sum()} of {len(tested)}.")
    return " ".join([*sentences, *(f"Note: {note}." for note in tested["note"].unique() if note)])


def paper_tests(table: pd.DataFrame) -> str:
    return _each_criterion(table, _paper_tests)


def _paper_tests(table: pd.DataFrame) -> str:
    omnibus, pairs = table.iloc[0], table.iloc[1:]
    if np.isnan(omnibus["statistic"]):
        return f"The paper's tests are undefined, since every {_by(table)} is the same."
    return (
        f"The paper's protocol, by {_by(table)}: Kruskal-Wallis H = {omnibus['statistic']:.1f}, "
        f"{p_value(omnibus['p'])}; pooled t-tests give p < 0.05 for {(pairs['p'] < 0.05).sum()} of "
        f"{count(len(pairs), 'pair')}."
    )


def rater_agreement(table: pd.DataFrame) -> str:
    sentences = []
    for _, row in table.iterrows():
        what = f"{row['by']}s" if row["criterion"] == row["by"] else f"{row['by']}s of {row['criterion']}"
        if np.isnan(row["alpha"]):
            sentences.append(f"Agreement on {what} cannot be measured: {row['note']}.")
        else:
            sentences.append(
                f"Raters' {row['level']} alpha on {what} is {estimate(row, 'alpha')}; two give the same answer "
                f"{row['raw_agreement']:.0%} of the time."
            )
    return " ".join(sentences)


def _tied_at_top(table: pd.DataFrame, column: str) -> list[str]:
    return list(table.loc[np.isclose(table[column], table[column].max(), rtol=0, atol=1e-9), "system"])


def wins(table: pd.DataFrame) -> str:
    return _each_criterion(table, _wins)


def _wins(table: pd.DataFrame) -> str:
    best, leaders = table.iloc[0], _tied_at_top(table, "win_rate")
    if len(leaders) > 1:
        return f"By {_by(table)}, {listed(leaders)} tie for the highest win rate: {best['win_rate']:.0%}."
    even = "" if best["ci_low"] > 0.5 else " That is not separated from an even share."
    return (
        f"By {_by(table)}, the highest win rate is that of {best['system']}: {best['wins']:,.10g} of "
        f"{count(best['views'], 'pair')}, or {estimate(best, 'win_rate', '.0%')}.{even}"
    )


def rank(table: pd.DataFrame) -> str:
    return _each_criterion(table, _rank)


def _rank(table: pd.DataFrame) -> str:
    best, leaders = table.iloc[0], _tied_at_top(table, "strength")
    if table.dropna(subset="strength")["component"].nunique() > 1:
        return f"By {_by(table)}, the comparison graph is disconnected: strengths compare only within each group."
    if len(leaders) > 1:
        return f"By {_by(table)}, {listed(leaders)} tie for the highest Bradley-Terry strength."
    average = " That is not separated from an average system." if best["ci_low"] <= 0 else ""
    return (
        f"Allowing for opponents and sides, the highest Bradley-Terry strength by {_by(table)} is that of "
        f"{best['system']}: {estimate(best, 'strength')}.{average}"
    )


def side_bias(table: pd.DataFrame) -> str:
    return _each_criterion(table, _side_bias)


def _side_bias(table: pd.DataFrame) -> str:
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
        ranked = means[(means["metric"] == metric) & (means["measure"] == "f1")]
        text += _against_the_others(standing(ranked, tests[tests["metric"] == metric]))
    others = leaders[leaders["system"] != best["system"]]
    return text + "".join(f" On {name}, {row['system']} leads." for name, row in others.iterrows())


def rouge_check(table: pd.DataFrame) -> str:
    return (
        f"On {count(len(table), 'sampled score')}, the largest difference from the rouge-score package is "
        f"{table['difference'].abs().max():.1g}."
    )


def metric_agreement(table: pd.DataFrame) -> str:
    return _each_criterion(table, _metric_agreement)


def _metric_agreement(table: pd.DataFrame) -> str:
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
    return _each_criterion(table, _plan) if "criterion" in table else _plan(table)


def _plan(table: pd.DataFrame) -> str:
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
