"""Does an automatic metric say what people say?"""

from contextlib import suppress
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from hlstudy.errors import MissingData
from hlstudy.measures.columns import measure, with_interval
from hlstudy.measures.judgements import each_criterion, per_criterion
from hlstudy.measures.overlap import overlap_by_document
from hlstudy.measures.rouge import rouge
from hlstudy.measures.rouge_summary import MEASURES
from hlstudy.stats.arrays import Floats, mean_by, ratio, total
from hlstudy.stats.intervals import sample_mean
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.model import Study

_KEY = ["system", "document"]
_MOST_FOR_EXACT = 7
_PERMUTATIONS = 9_999


@measure
def metric_agreement(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    stopwords: bool = True,
    stem: bool = False,
    confidence_level: float = 0.95,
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
        level "document", systems are correlated within each document, and the correlations averaged.
        A positive value means agreement with people, also where their low scores are best.
    """
    each_criterion(study, by, criterion)  # refuse before the metrics are computed
    metrics: dict[tuple[str, str], pd.Series] = {}
    with suppress(MissingData):
        scores = rouge(study, stopwords=stopwords, stem=stem, methods=[])
        for metric, part in scores.set_index(_KEY).groupby("metric"):
            metrics |= {(metric, name): part[name] for name in MEASURES}
    if study.has("highlights") and study.has("systems"):
        closeness = overlap_by_document(study, methods=[]).set_index(_KEY)
        metrics |= {(name, name): closeness[name] for name in ("crowd_overlap", "hit_rate")}
    table = per_criterion(study, by, criterion, lambda judged: _correlate(study, judged, metrics, confidence_level))
    return table.assign(stopwords=stopwords, stem=stem)


def _correlate(
    study: Study, judged: Judged, metrics: dict[tuple[str, str], pd.Series], confidence_level: float
) -> pd.DataFrame:
    human = judged.frame.assign(merit=judged.merit).groupby(_KEY)["merit"].mean()
    rows = []
    for (metric, name), values in (metrics | given_metrics(study, judged)).items():
        both = pd.DataFrame({"human": human, "metric": values.reindex(human.index)}).dropna()
        if both.index.get_level_values("system").nunique() >= 2:
            named = {"metric": metric, "measure": name}
            rows.append(named | _over_systems(both.groupby("system").mean(), study.rng(), confidence_level))
            rows.append(named | _within_documents(both, confidence_level))
    if not rows:
        raise MissingData("No two judged systems have a metric: that needs references or highlights, and their output.")
    return pd.DataFrame(rows)


def given_metrics(study: Study, judged: Judged) -> dict[tuple[str, str], pd.Series]:
    """The metrics table's scores for this criterion, or else its scores that name no criterion.

    A score for a named criterion runs as people's do, so where low is best it changes sign with theirs.
    """
    found = {}
    for metric, part in study.metrics.groupby("metric"):
        named = part[part["criterion"] == judged.criterion]
        if len(named):
            found[metric, "value"] = named.set_index(_KEY)["value"] * (1 if judged.best == "high" else -1)
        elif part["criterion"].isna().any():
            found[metric, "value"] = part[part["criterion"].isna()].set_index(_KEY)["value"]
    return found


def _correlations(group: np.typing.NDArray[np.int64], frame: pd.DataFrame) -> Floats:
    x, y = (column - mean_by(group, column)[group] for column in frame.to_numpy().T)
    spread = np.sqrt(total(group, x * x).round(24) * total(group, y * y).round(24))
    return np.clip(ratio(total(group, x * y), spread), -1, 1)


def _over_systems(means: pd.DataFrame, rng: np.random.Generator, confidence_level: float) -> dict[str, Any]:
    n, together = len(means), np.zeros(len(means), dtype=np.int64)
    ranks = means.round(12).rank()
    pearson, spearman = (_correlations(together, frame)[0] if n > 2 else np.nan for frame in (means, ranks))
    half = ndtri((1 + confidence_level) / 2) / np.sqrt(n - 3) if n > 3 else np.nan
    low, high = np.tanh(np.arctanh(np.clip(pearson, -0.9999, 0.9999)) + np.array([-half, half]))
    x, y = (ranks - ranks.mean()).to_numpy().T
    if n <= _MOST_FOR_EXACT:
        shuffled = np.array(list(permutations(y)))
    else:
        shuffled = np.vstack([y, rng.permuted(np.tile(y, (_PERMUTATIONS, 1)), axis=1)])
    p = (np.abs(shuffled @ x) >= abs(y @ x) - 1e-9).mean() if np.isfinite(spearman) else np.nan
    notes = {
        2: "two systems always correlate perfectly",
        3: "an interval needs four systems",
        4: "with four systems even a perfect rank order has p = 0.083",
        5: "with five systems even a Spearman of 0.9 has p = 0.083",
    }
    row = {"level": "system", "n": n, "pearson": pearson, "ci_low": min(low, pearson), "ci_high": max(high, pearson)}
    return row | {"note": notes.get(n, ""), "spearman": spearman, "p": p}


def _within_documents(both: pd.DataFrame, confidence_level: float) -> dict[str, Any]:
    document = pd.factorize(both.index.get_level_values("document"))[0]
    pearsons, spearmans = (_correlations(document, frame) for frame in (both, both.round(12).groupby(document).rank()))
    mean = sample_mean(pearsons)
    row = with_interval("pearson", mean, confidence_level)
    row |= {"ci_low": np.maximum(row["ci_low"], -1), "ci_high": np.minimum(row["ci_high"], 1)}
    return {
        "level": "document",
        "n": np.isfinite(pearsons).sum(),
        **row,
        "spearman": sample_mean(spearmans).value,
        "p": mean.p,
    }
