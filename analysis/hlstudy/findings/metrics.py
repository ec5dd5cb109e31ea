"""Findings about ROUGE and other metrics."""

import numpy as np
import pandas as pd

from hlstudy.findings.finding import Sentence, bold, with_interval
from hlstudy.findings.standing import each_criterion, first_place, model_labelled, pairs_separated, uneven_documents
from hlstudy.findings.tables import worded_from
from hlstudy.study.kinds import plural
from hlstudy.words import count, listed, metric_label, share

CLOSE, FAINT = 0.8, 0.3
"""The correlations from which a metric says the same as people, or partly, if also separated from none."""
_YES, _PARTLY, _NO = "yes", "partly", "no, not on this evidence"
_HOW_WELL = {_YES: "closely", _PARTLY: "partly", _NO: "hardly, if at all,"}


@worded_from("rouge_means", "rouge_tests")
def rouge(means: pd.DataFrame, tests: pd.DataFrame | None = None) -> Sentence:
    """From `rouge_means` and `rouge_tests`, for the first metric. F1 decides; precision and recall may differ."""
    metric = means["metric"].iloc[0]
    parts = {str(measure): part for measure, part in means[means["metric"] == metric].groupby("measure")}
    deciding = parts.get("f1", next(iter(parts.values())))
    sentences = [
        first_place(part, "mean", "comes first", metric_label(metric, measure), ".3f")
        for measure, part in parts.items()
        if part is deciding or part["system"].iloc[0] != deciding["system"].iloc[0]
    ]
    sentences += uneven_documents(deciding, "mean")
    if tests is not None and len(own := tests[tests["metric"] == metric]):
        sentences.append(f"by {metric_label(metric, own['measure'].iloc[0])}, {pairs_separated(own)}")
    return Sentence(*sentences, *model_labelled(means))


@worded_from("rouge_check")
def rouge_check(table: pd.DataFrame) -> Sentence:
    scores, largest = count(len(table), "sampled score"), table["difference"].abs().max()
    return Sentence(f"on {scores}, the largest difference from the rouge-score package is {largest:.1g}")


@worded_from("metric_agreement")
def metric_agreement(table: pd.DataFrame) -> Sentence:
    """The verdict is on ROUGE-1 F1, chosen in advance. The closest of all metrics follows, as one of many."""
    rouge1 = table[(table["metric"] == "rouge1") & (table["measure"] == "f1")]
    sentences = each_criterion(rouge1, lambda part: [_rouge_verdict(part)])
    verdicts = {name: _verdict(part) for name, part in rouge1.groupby("criterion", sort=False)}
    if len(verdicts) > 1 and all(verdicts.values()):
        overall = set(verdicts.values()).pop() if len(set(verdicts.values())) == 1 else _PARTLY
        groups = {how: [name for name in verdicts if verdicts[name] == verdict] for verdict, how in _HOW_WELL.items()}
        how_well = listed(f"{how} on {listed(names)}" for how, names in groups.items() if names)
        sentences.insert(0, f"{overall}: ROUGE-1 F1 follows people {how_well}")
    sentences += each_criterion(table, _closest)
    if len(table.drop_duplicates(["metric", "measure"])) > 1 and table["pearson"].notna().any():
        sentences.append("picking the best of several metrics flatters it")
    return Sentence(*sentences, *model_labelled(table), answers="rouge" if len(rouge1) else "")


def _verdict(levels: pd.DataFrame) -> str | None:
    """Over systems if there are enough of them for a correlation, and otherwise within documents."""
    levels = levels[levels["level"] != "pooled"]  # It also rewards telling easy documents from hard ones.
    r = levels.set_index("level")["pearson"].reindex(["system", "document"]).dropna()
    if r.empty:
        return None
    same_throughout = (levels["level"] == "document") & (levels["pearson"] > 1 - 1e-9) & (levels["n"] >= 6)
    if not ((levels["ci_low"] > 0) | same_throughout).any() or r.iloc[0] < FAINT:
        return _NO
    return _YES if r.iloc[0] >= CLOSE else _PARTLY


def _rouge_verdict(levels: pd.DataFrame) -> str:
    people, verdict = f"people's {plural(levels['by'].iloc[0])}", _verdict(levels)
    if verdict is None:
        return f"it cannot be told, since ROUGE-1 F1 or {people} do not vary"
    systems, documents = (row for _, row in levels.set_index("level").reindex(["system", "document"]).iterrows())
    if np.isnan(systems["pearson"]):
        return f"{verdict}: within documents, ROUGE-1 F1 correlates {documents['pearson']:z.2f} with {people}"
    over = f"ROUGE-1 F1 correlates {systems['pearson']:z.2f} with {people} over {count(systems['n'], 'system')}"
    within = "" if np.isnan(documents["pearson"]) else f", and {documents['pearson']:z.2f} within documents"
    return f"{verdict}: {over}{within}"


def _closest(table: pd.DataFrame) -> list[str]:
    sentences = []
    for level, scope in (("system", "over systems"), ("document", "within documents"), ("pooled", "over all texts")):
        found = table[table["level"] == level].dropna(subset="pearson")
        if found.empty:
            continue
        best = found.loc[found["pearson"].idxmax()]
        name, r = metric_label(best["metric"], best["measure"]), with_interval(best, "pearson", "z.2f")
        if len(found) > 1:
            sentences.append(f"of {len(found)} metrics tried, {name} comes closest {scope}, at r = {r}")
        else:
            sentences.append(f"{name} correlates with people {scope} at r = {r}")
    return sentences or ["the metrics or the judgements do not vary, so they cannot be correlated"]


@worded_from("compare_metrics")
def compare_metrics(table: pd.DataFrame) -> Sentence:
    return Sentence(*each_criterion(table, _really_closer), *model_labelled(table))


def _really_closer(table: pd.DataFrame) -> list[str]:
    sentences = []
    for level, scope in (("document", "within documents"), ("system", "over systems")):
        tests = table[table["level"] == level]
        clear = tests[tests["separated"]]
        wins = clear["metric_a"].where(clear["difference"] > 0, clear["metric_b"]).value_counts()
        others = len({*tests["metric_a"], *tests["metric_b"]}) - 1
        if len(wins):
            most = wins.iloc[0]
            beaten = "every other metric" if most == others else f"{most:,} of the other {others:,} metrics"
            sentences.append(f"{scope}, {bold(wins.index[:1])} is really closer to people than {beaten}")
        elif tests["p"].notna().any():
            sentences.append(f"{scope}, no metric is shown to be closer to people than another")
    return sentences


@worded_from("alt_test")
def alt_test(table: pd.DataFrame) -> Sentence:
    tested = table.dropna(subset="winning_rate").replace({"criterion": {"all": "all criteria together"}})
    return Sentence(*each_criterion(tested, _stand_ins), *model_labelled(table))


def _stand_ins(table: pd.DataFrame) -> list[str]:
    passed, epsilon = bold(table.loc[table["passed"], "metric"]) or "no metric", table["epsilon"].iloc[0]
    sentences = [f"{passed} can stand in for a rater, by the alternative annotator test with epsilon {epsilon:g}"]
    top = table[np.isclose(table["advantage"], table["advantage"].max())]
    if len(top) == 1 and len(table) > 1:
        advantage = share(top["advantage"].iloc[0])
        sentences.append(f"{bold(top['metric'])} does best in it, matching or beating a rater on {advantage} of items")
    return sentences
