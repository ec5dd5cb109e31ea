"""Findings about ROUGE and other metrics."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hlstudy.findings.finding import Grid, Part, Sentence, bold, with_interval
from hlstudy.findings.standing import by_criterion, first_place, model_labelled, pairs_separated, uneven_documents
from hlstudy.findings.tables import worded_from
from hlstudy.study.kinds import plural
from hlstudy.words import count, listed, metric_label, share

CLOSE, FAINT = 0.8, 0.3
"""The correlations from which a metric says the same as people, or partly, if also separated from none."""
_YES, _PARTLY, _NO = "yes", "partly", "no, not on this evidence"
_HOW_WELL = {_YES: "closely", _PARTLY: "partly", _NO: "hardly, if at all,"}
_MOST_NAMED = 3
_LEVELS = {"system": "over systems", "document": "within documents", "pooled": "over all texts"}


@worded_from("rouge_means", "rouge_tests")
def rouge(means: pd.DataFrame, tests: pd.DataFrame | None = None) -> Sentence:
    """From `rouge_means` and `rouge_tests`, for the first metric. F1 decides; precision and recall may differ.

    Examples
    --------
    >>> scores = hl.rouge(hl.simulate(), metrics="rouge1")
    >>> finding = hl.findings.rouge(hl.rouge_means(scores), hl.rouge_tests(scores))
    >>> "crowd" in finding
    True
    """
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
    """How far the scores are from those of rouge-score.

    Examples
    --------
    >>> finding = hl.findings.rouge_check(hl.rouge_check(hl.simulate(), pairs=3))
    >>> "rouge-score" in finding
    True
    """
    scores, largest = count(len(table), "sampled score"), table["difference"].abs().max()
    return Sentence(f"on {scores}, the largest difference from the rouge-score package is {largest:.1g}")


@worded_from("metric_agreement")
def metric_agreement(table: pd.DataFrame) -> Sentence:
    """The verdict is on the metrics that were chosen in advance: the study's own, and ROUGE-1 F1.

    The closest of all metrics follows, as one of many.

    Examples
    --------
    >>> finding = hl.findings.metric_agreement(hl.metric_agreement(hl.simulate()))
    >>> "0.96" in finding
    True
    """
    table = table.assign(name=list(map(metric_label, table["metric"], table["measure"])))
    is_given = table["measure"] == "value"
    chosen = table[is_given | ((table["metric"] == "rouge1") & (table["measure"] == "f1"))]
    judged = dict(list(chosen.groupby(["name", "criterion"], sort=False)))
    verdicts = {key: verdict for key, levels in judged.items() if (verdict := _verdict(levels))}
    parts: list[Part] = []
    if len(judged) == 1:
        parts += by_criterion(chosen, lambda levels: [_verdict_on_one(levels)])
    elif verdicts:
        parts.append(_verdict_on_several(pd.Series(verdicts), chosen))
    if table["criterion"].nunique() > 1 and table["pearson"].notna().any():
        parts.append(_by_criterion(table, verdicts))
    elif table["criterion"].nunique() > 1:
        parts += _closest(table)
    else:
        if len(judged) > 1:
            rows = [(bold([name]), _how_well(verdicts.get((name, on))), *_r(own)) for (name, on), own in judged.items()]
            parts.append(Grid(("Metric", "Follows people", "r over systems", "r within documents"), rows))
        parts += by_criterion(table, _closest)
    if table["name"].nunique() > 1 and table["pearson"].notna().any():
        parts.append("picking the best of several metrics flatters it")
    question = "" if not verdicts else "metrics" if is_given.any() else "rouge"
    return Sentence(*parts, *model_labelled(table), answers=question)


def _how_well(verdict: str | None) -> str:
    return _HOW_WELL[verdict].removesuffix(",") if verdict else "cannot be told"


def _r(levels: pd.DataFrame) -> list[str]:
    """One metric's correlations over systems and within documents."""
    r = levels.set_index("level")["pearson"].reindex(["system", "document"])
    return ["none" if np.isnan(value) else f"{value:z.2f}" for value in r]


def _verdict_on_several(verdicts: pd.Series, chosen: pd.DataFrame) -> str:
    """``verdicts`` is indexed by metric and criterion."""
    overall = verdicts.iloc[0] if verdicts.nunique() == 1 else _PARTLY
    names, criteria = verdicts.index.unique(0), chosen["criterion"].nunique()
    if len(names) == 1:
        on = {how: verdicts.index[verdicts == verdict].get_level_values(1) for verdict, how in _HOW_WELL.items()}
        how_well = listed(f"{how} on {listed(own, most=3)}" for how, own in on.items() if len(own))
        return f"{overall}: {names[0]} follows people {how_well}"

    def throughout(*allowed: str) -> list[str]:
        always = verdicts.isin(allowed).groupby(level=0, sort=False).all()
        return list(always.index[always])

    def follow(some: list[str]) -> str:
        if len(some) <= _MOST_NAMED:
            return f"of {len(names)} metrics, {bold(some)} {'follows' if len(some) == 1 else 'follow'} people"
        how_many = "all" if len(some) == len(names) else f"{len(some)} of"
        return f"{how_many} {len(names)} metrics follow people"

    on_all = f" on all {criteria} criteria" if criteria > 1 else ""
    if on_all and len(verdicts) < len(names) * criteria:  # A metric may be for one criterion only.
        on_all = " on each criterion that could be judged"
    if close := throughout(_YES):
        who = f"{follow(close)} closely{on_all}"
    elif partly := throughout(_YES, _PARTLY):
        who = f"{follow(partly)} at least partly{on_all}, and none closely{' on all' if on_all else ''}"
    else:
        who = f"none of {len(names)} metrics is shown to follow people{on_all}"
    ranges = []
    for level in ("system", "document"):
        if len(r := chosen.loc[chosen["level"] == level, "pearson"].dropna()):
            ranges.append(f"from {r.min():z.2f} to {r.max():z.2f} {_LEVELS[level]}")
    return f"{overall}: {who}; correlations run {', and '.join(ranges)}"


def _by_criterion(table: pd.DataFrame, verdicts: Mapping[Any, str]) -> Grid:
    """For each criterion, how many of the chosen metrics follow people, and which of all metrics comes closest."""
    rows, several = [], table["name"].nunique() > 1
    for criterion, part in table.groupby("criterion", sort=False):
        own = {name: verdict for (name, on), verdict in verdicts.items() if on == criterion}
        how = [
            f"{next(iter(own)) if len(own) == 1 else list(own.values()).count(verdict)} {_how_well(verdict)}"
            for verdict in _HOW_WELL
            if verdict in own.values()
        ]
        closest = []
        for level in ("system", "document"):
            found = part[part["level"] == level].nlargest(1, "pearson").dropna(subset="pearson")
            closest.append("".join(f"{row.name} ({row.pearson:z.2f})" for row in found.itertuples()) or "none")
        rows.append((str(criterion), "; ".join(how) or "not judged", *closest))
    start = "Closest" if several else "r"
    return Grid(("Criterion", "Following people", f"{start} over systems", f"{start} within documents"), rows)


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


def _verdict_on_one(levels: pd.DataFrame) -> str:
    name = levels["name"].iloc[0]
    people, verdict = f"people's {plural(levels['by'].iloc[0])}", _verdict(levels)
    if verdict is None:
        return f"it cannot be told, since {name} or {people} do not vary"
    systems, documents = (row for _, row in levels.set_index("level").reindex(["system", "document"]).iterrows())
    if np.isnan(systems["pearson"]):
        return f"{verdict}: within documents, {name} correlates {documents['pearson']:z.2f} with {people}"
    over = f"{name} correlates {systems['pearson']:z.2f} with {people} over {count(systems['n'], 'system')}"
    within = "" if np.isnan(documents["pearson"]) else f", and {documents['pearson']:z.2f} within documents"
    return f"{verdict}: {over}{within}"


def _closest(table: pd.DataFrame) -> list[str]:
    sentences = []
    for level, scope in _LEVELS.items():
        found = table[table["level"] == level].dropna(subset="pearson")
        if found.empty:
            continue
        best = found.loc[found["pearson"].idxmax()]
        name, r = best["name"], with_interval(best, "pearson", "z.2f")
        if len(found) > 1:
            sentences.append(f"of {len(found)} metrics tried, {name} comes closest {scope}, at r = {r}")
        else:
            sentences.append(f"{name} correlates with people {scope} at r = {r}")
    return sentences or ["the metrics or the judgements do not vary, so they cannot be correlated"]


@worded_from("compare_metrics")
def compare_metrics(table: pd.DataFrame) -> Sentence:
    """Whether one metric is closer to people than another.

    Examples
    --------
    >>> finding = hl.findings.compare_metrics(hl.compare_metrics(hl.simulate()))
    >>> "metric" in finding
    True
    """
    if table["criterion"].nunique() == 1:
        return Sentence(*by_criterion(table, _really_closer), *model_labelled(table))
    rows = []
    for criterion, part in table.groupby("criterion", sort=False):
        cells = []
        for level in ("document", "system"):
            tests = part[part["level"] == level]
            ahead = _most_often_ahead(tests)
            cells.append(" is closer than ".join(ahead) if ahead else "none" if tests["p"].notna().any() else "no test")
        rows.append((str(criterion), *cells))
    grid = Grid(("Criterion", "Within documents", "Over systems"), rows)
    return Sentence("only gaps that are more than chance count as closer to people", grid, *model_labelled(table))


def _most_often_ahead(tests: pd.DataFrame) -> tuple[str, str] | None:
    """The metric that is separated from the most others in its favour, and from how many."""
    clear = tests[tests["separated"]]
    if clear.empty:
        return None
    wins = clear["metric_a"].where(clear["difference"] > 0, clear["metric_b"]).value_counts()
    most, others = wins.iloc[0], len({*tests["metric_a"], *tests["metric_b"]}) - 1
    return bold(wins.index[:1]), "every other metric" if most == others else f"{most:,} of the other {others:,} metrics"


def _really_closer(table: pd.DataFrame) -> list[str]:
    sentences = []
    for level, scope in (("document", "within documents"), ("system", "over systems")):
        tests = table[table["level"] == level]
        if ahead := _most_often_ahead(tests):
            sentences.append(f"{scope}, {ahead[0]} is really closer to people than {ahead[1]}")
        elif tests["p"].notna().any():
            sentences.append(f"{scope}, no metric is shown to be closer to people than another")
    return sentences


@worded_from("alt_test")
def alt_test(table: pd.DataFrame) -> Sentence:
    """Which models can stand in for a rater.

    Examples
    --------
    >>> items = {"document": list(range(30)), "system": "x"}
    >>> truth = [1, 2, 3, 4, 5] * 6
    >>> ratings = {"annotator": ["p"] * 30 + ["q"] * 30 + ["r"] * 30, "document": items["document"] * 3, "system": "x"}
    >>> study = hl.Study.from_frames(
    ...     ratings=ratings | {"rating": truth + truth + [1, 3, 2, 5, 4] * 6},
    ...     metrics=items | {"metric": "judge", "value": truth},
    ... )
    >>> finding = hl.findings.alt_test(hl.alt_test(study))
    >>> "judge" in finding
    True
    """
    tested = table.dropna(subset="winning_rate").replace({"criterion": {"all": "all criteria together"}})
    if tested["criterion"].nunique() < 2:
        return Sentence(*by_criterion(tested, _stand_ins), *model_labelled(table))
    rows = [
        (str(criterion), bold(part.loc[part["passed"], "metric"]) or "no metric")
        for criterion, part in tested.groupby("criterion", sort=False)
    ]
    lead = f"this is the result of the alternative annotator test, with epsilon {tested['epsilon'].iloc[0]:g}"
    return Sentence(lead, Grid(("Criterion", "Can stand in for a rater"), rows), *model_labelled(table))


def _stand_ins(table: pd.DataFrame) -> list[str]:
    passed, epsilon = bold(table.loc[table["passed"], "metric"]) or "no metric", table["epsilon"].iloc[0]
    sentences = [f"{passed} can stand in for a rater, by the alternative annotator test with epsilon {epsilon:g}"]
    top = table[np.isclose(table["advantage"], table["advantage"].max())]
    if len(top) == 1 and len(table) > 1:
        advantage = share(top["advantage"].iloc[0])
        sentences.append(f"{bold(top['metric'])} does best in it, matching or beating a rater on {advantage} of items")
    return sentences
