"""Findings about ROUGE and other metrics."""

import numpy as np
import pandas as pd

from hlstudy.findings.ahead import first_place, uneven_documents
from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Finding, Interval, Sentence, finding
from hlstudy.findings.standing import each_criterion, model_labelled
from hlstudy.findings.tables import worded_from
from hlstudy.views.words import listed, metric_label

CLOSE, FAINT = 0.8, 0.3
"""The correlations from which a metric says the same as people, or partly, if also separated from none."""
_HOW_WELL = {Claim.TRACKS_YES: "closely", Claim.TRACKS_PARTLY: "partly", Claim.TRACKS_NO: "hardly, if at all,"}


@worded_from("rouge_means", "rouge_tests")
def rouge(means: pd.DataFrame, tests: pd.DataFrame | None = None) -> Sentence:
    """From `rouge_means` and `rouge_tests`, for the first metric. F1 decides; precision and recall may differ."""
    metric = means["metric"].iloc[0]
    parts = dict(list(means[means["metric"] == metric].groupby("measure")))
    sentences: list[Clauses] = []
    for measure, part in parts.items():
        if measure == "f1" or part["system"].iloc[0] != parts["f1"]["system"].iloc[0]:
            sentences.append(first_place(part, "mean", Claim.TOP_ROUGE, metric_label(metric, measure), ".3f"))
    sentences += uneven_documents(parts["f1"], "mean")
    if tests is not None:
        tests = tests[tests["metric"] == metric]
        name = metric_label(metric, tests["measure"].iloc[0])
        sentences.append(finding(Claim.ROUGE_PAIRS, name=name, separated=tests["separated"].sum(), pairs=len(tests)))
    return Sentence([*sentences, *model_labelled(means)], "rouge")


@worded_from("rouge_check")
def rouge_check(table: pd.DataFrame) -> Sentence:
    largest = table["difference"].abs().max()
    return Sentence([finding(Claim.ROUGE_CHECK, scores=len(table), largest=largest)], "rouge_check")


@worded_from("metric_agreement")
def metric_agreement(table: pd.DataFrame) -> Sentence:
    """The verdict is on ROUGE-1 F1, chosen in advance. The closest of all metrics follows, as one of many."""
    rouge1 = table[(table["metric"] == "rouge1") & (table["measure"] == "f1")]
    sentences = each_criterion(rouge1, lambda part: [_rouge_verdict(part)])
    verdicts = {name: _verdict(part) for name, part in rouge1.groupby("criterion", sort=False)}
    if len(verdicts) > 1 and None not in verdicts.values():
        overall = set(verdicts.values()).pop() if len(set(verdicts.values())) == 1 else Claim.TRACKS_PARTLY
        groups = {how: [name for name in verdicts if verdicts[name] is claim] for claim, how in _HOW_WELL.items()}
        parts = tuple(f"{how} on {listed(names)}" for how, names in groups.items() if names)
        summary = finding(Claim.TRACKS_BY_CRITERION, metric="ROUGE-1 F1", verdicts=parts)
        sentences.insert(0, [finding(overall or Claim.TRACKS_PARTLY), summary])
    sentences += each_criterion(table, _closest)
    if len(table.drop_duplicates(["metric", "measure"])) > 1 and table["pearson"].notna().any():
        sentences.append(finding(Claim.FLATTERED))
    return Sentence([*sentences, *model_labelled(table)], "metric_agreement", "rouge" if len(rouge1) else "")


def _verdict(levels: pd.DataFrame) -> Claim | None:
    """Over systems if there are enough of them for a correlation, and otherwise within documents."""
    r = levels.set_index("level")["pearson"].reindex(["system", "document"]).dropna()
    if r.empty:
        return None
    same_throughout = (levels["level"] == "document") & (levels["pearson"] > 1 - 1e-9) & (levels["n"] >= 6)
    if not ((levels["ci_low"] > 0) | same_throughout).any() or r.iloc[0] < FAINT:
        return Claim.TRACKS_NO
    return Claim.TRACKS_YES if r.iloc[0] >= CLOSE else Claim.TRACKS_PARTLY


def _rouge_verdict(levels: pd.DataFrame) -> list[Finding]:
    about, verdict = {"metric": "ROUGE-1 F1", "by": levels["by"].iloc[0]}, _verdict(levels)
    if verdict is None:
        return [finding(Claim.TRACKS_UNKNOWN, **about)]
    systems, documents = (levels[levels["level"] == level].iloc[0] for level in ("system", "document"))
    if np.isnan(systems["pearson"]):
        return [finding(verdict), finding(Claim.WITHIN_DOCUMENTS, r=documents["pearson"], **about)]
    clauses = [finding(verdict), finding(Claim.OVER_SYSTEMS, r=systems["pearson"], n=systems["n"], **about)]
    return clauses if np.isnan(documents["pearson"]) else [*clauses, finding(Claim.WITHIN_TOO, r=documents["pearson"])]


def _closest(table: pd.DataFrame) -> list[Clauses]:
    sentences: list[Clauses] = []
    for level, scope in (("system", "over systems"), ("document", "within documents")):
        found = table[table["level"] == level].dropna(subset="pearson")
        if len(found):
            best = found.loc[found["pearson"].idxmax()]
            claim = Claim.BEST_OF_MANY if len(found) > 1 else Claim.ONLY_METRIC
            name = metric_label(best["metric"], best["measure"])
            sentences.append(finding(claim, tried=len(found), metric=name, scope=scope, r=Interval.of(best, "pearson")))
    return sentences or [finding(Claim.NO_CORRELATION)]


@worded_from("compare_metrics")
def compare_metrics(table: pd.DataFrame) -> Sentence:
    return Sentence([*each_criterion(table, _really_closer), *model_labelled(table)], "compare_metrics")


def _really_closer(table: pd.DataFrame) -> list[Clauses]:
    sentences: list[Clauses] = []
    for level, scope in (("document", "within documents"), ("system", "over systems")):
        tests = table[table["level"] == level]
        clear = tests[tests["separated"]]
        wins = clear["metric_a"].where(clear["difference"] > 0, clear["metric_b"]).value_counts()
        others = len({*tests["metric_a"], *tests["metric_b"]}) - 1
        if len(wins):
            claim = Claim.CLOSER_THAN_ALL if wins.iloc[0] == others else Claim.CLOSER_THAN_SOME
            sentences.append(finding(claim, wins.index[:1], scope=scope, beaten=wins.iloc[0], others=others))
        elif tests["p"].notna().any():
            sentences.append(finding(Claim.NONE_CLOSER, scope=scope))
    return sentences


@worded_from("alt_test")
def alt_test(table: pd.DataFrame) -> Sentence:
    tested = table.dropna(subset="winning_rate").replace({"criterion": {"all": "all criteria together"}})
    return Sentence([*each_criterion(tested, _stand_ins), *model_labelled(table)], "alt_test")


def _stand_ins(table: pd.DataFrame) -> list[Clauses]:
    passed, epsilon = table.loc[table["passed"], "metric"], table["epsilon"].iloc[0]
    sentences: list[Clauses] = [
        finding(Claim.CAN_STAND_IN if len(passed) else Claim.CANNOT_STAND_IN, passed, epsilon=epsilon)
    ]
    top = table[np.isclose(table["advantage"], table["advantage"].max())]
    if len(top) == 1 and len(table) > 1:
        sentences.append(finding(Claim.MOST_ADVANTAGE, top["metric"], advantage=top["advantage"].iloc[0]))
    return sentences
