"""Means and paired tests of a table of ROUGE scores."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError
from hlstudy.measures.columns import measure, with_holm, with_interval
from hlstudy.stats.intervals import sample_mean

MEASURES = ("precision", "recall", "f1")
SETTINGS = ("stopwords", "stem", "tokens")


def rouge_settings(scores: pd.DataFrame) -> dict[str, Any]:
    """What a table of scores was computed with."""
    used = scores.filter(items=SETTINGS).drop_duplicates()
    if len(used.columns) and len(used) > 1:
        raise StudyError("These ROUGE scores were computed with different settings. Take one set at a time.")
    return {name: used[name].tolist()[0] for name in used}


@measure
def rouge_means(scores: pd.DataFrame, *, confidence_level: float = 0.95) -> pd.DataFrame:
    """Each system's mean of a `rouge` table, with an interval over documents.

    Returns
    -------
    DataFrame
        metric, measure (precision, recall or f1), system, documents, words, mean, ci_low, ci_high, note.
    """
    rows = [
        {"metric": metric, "measure": name, "system": system, "documents": len(part), "words": part["words"].mean()}
        | with_interval("mean", sample_mean(part[name].to_numpy()), confidence_level, share=True)
        for (metric, system), part in scores.groupby(["metric", "system"])
        for name in MEASURES
    ]
    order = {"metric": True, "measure": True, "mean": False}
    means = pd.DataFrame(rows).assign(**rouge_settings(scores))
    return means.sort_values(list(order), ascending=list(order.values()), ignore_index=True)


@measure
def rouge_tests(scores: pd.DataFrame, *, of: str = "f1", confidence_level: float = 0.95) -> pd.DataFrame:
    """Paired t-tests over documents, ``of`` precision, recall or f1. ``p`` is the paper's protocol.

    Returns
    -------
    DataFrame
        metric, measure, system_a, system_b, documents, difference, ci_low, ci_high, note, t, p, p_adjusted
        (Holm within each metric), separated.
    """
    if scores["system"].nunique() < 2:
        raise MissingData("Only one system has ROUGE scores, so there is nothing to compare.")
    frames = []
    for metric, part in scores.groupby("metric"):
        wide = part.pivot(index="document", columns="system", values=of)
        columns = dict(zip(wide.columns, wide.to_numpy().T, strict=True))
        rows = []
        for a, b in combinations(columns, 2):
            gaps = columns[a] - columns[b]
            gap = sample_mean(gaps)
            row = {"metric": metric, "measure": of, "system_a": a, "system_b": b}
            row |= {"documents": np.isfinite(gaps).sum(), **with_interval("difference", gap, confidence_level)}
            rows.append(row | {"t": gap.value / gap.error, "p": gap.p})
        frames.append(with_holm(pd.DataFrame(rows)))
    tests = pd.concat(frames, ignore_index=True)
    return tests.assign(separated=tests["p_adjusted"] < 1 - confidence_level, **rouge_settings(scores))
