"""Does an automatic metric say what people say?"""

from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from hlstudy.ask.criteria import scales
from hlstudy.errors import MissingData
from hlstudy.measures.columns import with_holm, with_interval
from hlstudy.measures.marking.overlap import overlap_by_document
from hlstudy.measures.measure import measure
from hlstudy.measures.metrics.rouge import rouge
from hlstudy.measures.metrics.rouge_summary import MEASURES
from hlstudy.measures.paired import DocumentClusters
from hlstudy.stats.arrays import Floats, Ints, mid_ranks, total
from hlstudy.stats.caveats import worded
from hlstudy.stats.correlations import correlation, correlations, dependent_correlations, fisher_interval, permutation_p
from hlstudy.stats.one_way import sample_mean
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study

CORRELATED = (
    "Metrics were correlated with people's mean scores over systems, within documents, and pooled over all texts."
)
COMPARED = (
    "Metrics were compared by Williams's (1959) test over systems, with Zou's (2007) interval, and by paired t-tests "
    "within documents, with Holm's (1979) correction."
)
_KEY = ["system", "document"]


@measure(each="criterion", named_by="by", settings=("stopwords", "stem"), methods=CORRELATED)
def metric_agreement(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    stopwords: bool = True,
    stem: bool = False,
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """How ROUGE, crowd overlap, hit rate and given metrics correlate with people's mean scores.

    Parameters
    ----------
    stopwords, stem : bool
        As in `rouge`.

    Returns
    -------
    DataFrame
        metric, measure, level, n, pearson, ci_low, ci_high, note, spearman, p. At the level "system", the
        systems' means are correlated, with Fisher's interval and a permutation p for Spearman's. At the
        level "document", systems are correlated within each document, and the correlations averaged. At the level
        "pooled", all texts are correlated at once, with an interval clustered by document, or by ``part_of``.
        A positive value means agreement with people, also where their low scores are best.

    Examples
    --------
    >>> table = hl.metric_agreement(hl.simulate())
    >>> table[["metric", "measure", "level", "pearson"]].head(3).round(2)
       metric    measure     level  pearson
    0  rouge1  precision    system     0.94
    1  rouge1  precision  document     0.90
    2  rouge1  precision    pooled     0.85
    """
    return _correlate(study, study.judgement, _computed_metrics(study, stopwords, stem), confidence_level)


@measure(each="criterion", named_by="by", settings=("stopwords", "stem"), methods=COMPARED)
def compare_metrics(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    stopwords: bool = True,
    stem: bool = False,
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """Is one metric really closer to people than another? Each pair is compared on the items that both scored.

    Returns
    -------
    DataFrame
        metric_a, metric_b, level, n, difference (a's Pearson correlation minus b's), ci_low, ci_high, p, p_adjusted
        (Holm within each criterion and level), separated. Within documents the test is a paired t over documents. Over
        systems it is Williams's test, with Zou's interval, and needs five systems.

    Examples
    --------
    >>> table = hl.compare_metrics(hl.simulate())
    >>> table[["metric_a", "metric_b", "level", "separated"]].head(2)
               metric_a       metric_b   level  separated
    0  rouge1_precision  rouge1_recall  system      False
    1  rouge1_precision      rouge1_f1  system      False
    """
    computed = _computed_metrics(study, stopwords, stem)
    judged = study.judgement
    human = _human(judged)
    metrics = {name: values.reindex(human.index) for name, values in (computed | given_metrics(study, judged)).items()}
    system = pd.factorize(human.index.get_level_values("system"))[0]
    document, units = _documents(study, human.index)
    rows = []
    for (a, first), (b, second) in combinations(metrics.items(), 2):
        scores = np.array([human, first, second], dtype=float)
        shared = np.isfinite(scores).all(axis=0)
        if np.count_nonzero(total(system, shared)) >= 2:
            items = scores.compress(shared, axis=1).T  # Each column stays in one piece, which is quicker to sum.
            names = {"metric_a": metric_name(*a), "metric_b": metric_name(*b)}
            rows.append(names | _closer_over_systems(system[shared], items, confidence_level))
            rows.append(names | _closer_within_documents(document[shared], items, units, confidence_level))
    if not rows:
        raise MissingData("Comparing metrics needs two that scored the same systems.")
    tests = pd.concat(with_holm(level.copy()) for _, level in pd.DataFrame(rows).groupby("level", sort=False))
    return tests.assign(separated=tests["p_adjusted"] < 1 - confidence_level)


def metric_name(metric: str, measure: str) -> str:
    """One name for a row of `metric_agreement`, such as ``rouge1_f1``."""
    return metric if measure in (metric, "value") else f"{metric}_{measure}"


def _closer_over_systems(system: Ints, items: Floats, confidence_level: float) -> dict[str, Any]:
    sizes = total(system)
    means = np.column_stack([total(system, column)[sizes > 0] / sizes[sizes > 0] for column in items.T])
    a, b, between = (correlation(means[:, pair]) for pair in ([0, 1], [0, 2], [1, 2]))
    p, low, high = dependent_correlations(a, b, between, len(means), confidence_level)
    return {"level": "system", "n": len(means), "difference": a - b, "ci_low": low, "ci_high": high, "p": p}


def _documents(study: Study, items: pd.MultiIndex) -> tuple[Ints, Ints]:
    """The number of each item's document, and each document's independent unit."""
    level = items.names.index("document")
    document, occurring = pd.factorize(items.codes[level])
    return document, study.independent_units(items.levels[level][occurring])


def _closer_within_documents(document: Ints, items: Floats, units: Ints, confidence_level: float) -> dict[str, Any]:
    gaps = correlations(document, items[:, [0, 1]]) - correlations(document, items[:, [0, 2]])
    gap = DocumentClusters(units[: len(gaps)]).mean(gaps.round(12))
    low, high = gap.interval(confidence_level)
    row = {"level": "document", "n": np.isfinite(gaps).sum(), "difference": gap.value}
    return row | {"ci_low": low, "ci_high": high, "p": gap.p}


def _human(judged: Judged) -> pd.Series:
    if judged.kind.name == "reading":
        raise MissingData(
            "Metrics are not set against readings: a text's mean time and quiz score say more about its length, "
            "its questions and who read it than about its highlights."
        )
    return judged.frame.assign(merit=judged.merit).groupby(_KEY)["merit"].mean()


@remembered
def _computed_metrics(study: Study, stopwords: bool, stem: bool) -> dict[tuple[str, str], pd.Series]:
    metrics: dict[tuple[str, str], pd.Series] = {}
    with suppress(MissingData):
        scores = rouge(study, stopwords=stopwords, stem=stem, methods=[])
        for metric, part in scores.set_index(_KEY).groupby("metric"):
            metrics |= {(metric, name): part[name] for name in MEASURES}
    if study.has("highlights") and study.has("systems"):
        closeness = overlap_by_document(study, methods=[]).set_index(_KEY)
        metrics |= {(name, name): closeness[name] for name in ("crowd_overlap", "hit_rate")}
    return metrics


def _correlate(
    study: Study, judged: Judged, metrics: dict[tuple[str, str], pd.Series], confidence_level: float
) -> pd.DataFrame:
    human = _human(judged)
    rows = []
    for (metric, name), values in (metrics | given_metrics(study, judged)).items():
        both = pd.DataFrame({"human": human, "metric": values.reindex(human.index)}).dropna()
        by_system = both.groupby("system").mean()
        if len(by_system) >= 2:
            named = {"metric": metric, "measure": name}
            rows.append(named | _over_systems(by_system, study.rng(), confidence_level))
            rows.append(named | _within_documents(study, both, confidence_level))
            rows.append(named | _over_all_texts(study, both, confidence_level))
    if not rows:
        raise MissingData("No two judged systems have a metric: that needs references or highlights, and their output.")
    return pd.DataFrame(rows)


def given_metrics(study: Study, judged: Judged) -> dict[tuple[str, str], pd.Series]:
    """The metrics table's scores for this criterion, or else its scores that name no criterion.

    A score for a named criterion runs as people's do, so where low is best it changes sign with theirs.
    """
    found = {}
    for metric, by_criterion in _metrics_table(study).items():
        if (values := by_criterion.get(judged.criterion)) is not None:
            found[metric, "value"] = values if _best_end(study, judged, metric) == "high" else -values
        elif None in by_criterion:
            found[metric, "value"] = by_criterion[None]
    return found


@remembered
def _metrics_table(study: Study) -> dict[str, dict[str | None, pd.Series]]:
    """Each metric's values by criterion, and under None those that name none."""
    return {
        str(metric): {
            None if pd.isna(criterion) else str(criterion): rows.set_index(_KEY)["value"]
            for criterion, rows in part.groupby("criterion", dropna=False)
        }
        for metric, part in study.metrics.groupby("metric")
    }


def _best_end(study: Study, judged: Judged, metric: str) -> str:
    """The end that `hlstudy ask` told the model is best, or else that of the ratings: a rank runs the other way."""
    if metric in set(study.models["name"]):
        return next((scale.best for scale in scales(study.whole) if scale.criterion == judged.criterion), judged.best)
    if rated := study.whole.judged("rating").get(judged.criterion):
        return rated.best
    return judged.best


def _ranks(both: pd.DataFrame, group: Ints | None = None) -> Floats:
    """Of each column. Values that differ only by rounding error are tied."""
    return np.column_stack([mid_ranks(column, group) for column in both.to_numpy(float).round(12).T])


def _over_systems(means: pd.DataFrame, rng: np.random.Generator, confidence_level: float) -> dict[str, Any]:
    n, ranks = len(means), _ranks(means)
    pearson = spearman = np.nan
    if n > 2:
        pearson, spearman = correlation(means.to_numpy()), correlation(ranks)
    low, high = fisher_interval(pearson, n, confidence_level)
    p = permutation_p(ranks, rng) if np.isfinite(spearman) else np.nan
    notes = {
        2: "two systems always correlate perfectly",
        3: "an interval needs four systems",
        4: "with four systems even a perfect rank order has p = 0.083",
        5: "with five systems even a Spearman of 0.9 has p = 0.083",
    }
    row = {"level": "system", "n": n, "pearson": pearson, "ci_low": min(low, pearson), "ci_high": max(high, pearson)}
    return row | {"note": notes.get(n, ""), "spearman": spearman, "p": p}


def _over_all_texts(study: Study, both: pd.DataFrame, confidence_level: float) -> dict[str, Any]:
    """With x and y standardised, a text's influence on r is (xy - r(x² + y²) / 2) / n (Devlin et al., 1975).

    The influences are summed by cluster, and the interval is made on Fisher's scale, z = artanh(r).
    """
    values, n = both.to_numpy(), len(both)
    r = correlation(values) if n > 2 else np.nan
    row = {"level": "pooled", "n": n, "pearson": r, "ci_low": np.nan, "ci_high": np.nan, "note": ""}
    if np.isnan(r):
        return row
    row["spearman"] = correlation(_ranks(both))
    if abs(r) > 1 - 1e-12:
        return row
    x, y = ((values - values.mean(axis=0)) / values.std(axis=0)).T
    influence = (x * y - r * (x**2 + y**2) / 2) / n
    document, units = _documents(study, both.index)
    z = DocumentClusters(units[document]).estimate(np.arctanh(r), influence / (1 - r**2), np.ones(n))
    low, high = np.tanh(z.interval(confidence_level))
    return row | {"ci_low": low, "ci_high": high, "note": worded(z.caveats), "p": z.p}


def _within_documents(study: Study, both: pd.DataFrame, confidence_level: float) -> dict[str, Any]:
    document, units = _documents(study, both.index)
    pearsons, spearmans = correlations(document, both.to_numpy()), correlations(document, _ranks(both, document))
    mean = DocumentClusters(units).mean(pearsons)
    row = with_interval("pearson", mean, confidence_level)
    row |= {"ci_low": np.maximum(row["ci_low"], -1), "ci_high": np.minimum(row["ci_high"], 1)}
    return {
        "level": "document",
        "n": np.isfinite(pearsons).sum(),
        **row,
        "spearman": sample_mean(spearmans).value,
        "p": mean.p,
    }
