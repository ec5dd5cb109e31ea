"""Means and paired tests of a table of ROUGE scores."""

from typing import Any

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError
from hlstudy.measures.columns import codes, with_interval
from hlstudy.measures.measure import measure
from hlstudy.measures.paired import DocumentClusters, Scores, paired_tests, ranked
from hlstudy.study.schema import PART_OF

MEASURES = ("precision", "recall", "f1")
PAIRED = "ROUGE scores are compared by paired t-tests over documents."
SETTINGS = ("stopwords", "stem", "tokens")


def rouge_settings(scores: pd.DataFrame) -> dict[str, Any]:
    """What a table of scores was computed with."""
    used = scores.filter(items=SETTINGS).drop_duplicates()
    if len(used.columns) and len(used) > 1:
        raise StudyError("These ROUGE scores were computed with different settings. Take one set at a time.")
    return {name: used[name].tolist()[0] for name in used}


@measure(caption="Mean ROUGE, with {interval}s.", methods=PAIRED)
def rouge_means(scores: pd.DataFrame, *, confidence_level: float = 0.95) -> pd.DataFrame:
    """Each system's mean of a `rouge` table, with an interval over documents, best first.

    Returns
    -------
    DataFrame
        metric, measure (precision, recall or f1), system, documents, words, mean, ci_low, ci_high, note, and estimate,
        comparable and may_be_best as in `overlap`.

    Examples
    --------
    >>> scores = hl.rouge(hl.simulate(), metrics="rouge1")
    >>> hl.rouge_means(scores).query("measure == 'f1'")[["system", "mean"]].head(3).round(2)
          system  mean
    0      crowd  0.56
    1  frequency  0.38
    2   coverage  0.37
    """
    settings, frames = rouge_settings(scores), []
    for metric, part in scores.groupby("metric"):
        sizes = part.groupby("system", as_index=False).agg(documents=("document", "size"), words=("words", "mean"))
        lined_up, clusters = _by_system(part, sorted(MEASURES))
        for name, systems in lined_up.items():
            means = [
                with_interval("mean", clusters.mean(*own), confidence_level, share=True) for own in systems.values()
            ]
            table = pd.DataFrame({"metric": metric, "measure": name, **sizes, **pd.DataFrame(means)})
            frames.append(ranked(table, "mean", paired_tests(systems, clusters, confidence_level), confidence_level))
    return pd.concat(frames, ignore_index=True).assign(**settings)


@measure(methods=PAIRED)
def rouge_tests(scores: pd.DataFrame, *, of: str = "f1", confidence_level: float = 0.95) -> pd.DataFrame:
    """Paired t-tests on shared documents, ``of`` precision, recall or f1. ``p`` is the paper's protocol.

    Returns
    -------
    DataFrame
        metric, measure, system_a, system_b, documents, difference, ci_low, ci_high, note, t, p, p_adjusted
        (Holm within each metric), separated.

    Examples
    --------
    >>> scores = hl.rouge(hl.simulate(), metrics="rouge1")
    >>> hl.rouge_tests(scores)[["system_a", "system_b", "difference", "separated"]].head(2).round(2)
       system_a system_b  difference  separated
    0  coverage    crowd       -0.19       True
    1  coverage    facts        0.07       True
    """
    if scores["system"].nunique() < 2:
        raise MissingData("Only one system has ROUGE scores, so there is nothing to compare.")
    settings, frames = rouge_settings(scores), []
    for metric, part in scores.groupby("metric"):
        lined_up, clusters = _by_system(part, [of])
        tests = paired_tests(lined_up[of], clusters, confidence_level).rename(columns={"shared": "documents"})
        frames.append(pd.DataFrame({"metric": metric, "measure": of, **tests}))
    return pd.concat(frames, ignore_index=True).assign(**settings)


def _by_system(scores: pd.DataFrame, measures: list[str]) -> tuple[dict[str, dict[str, Scores]], DocumentClusters]:
    """One metric's scores by measure, with the systems in alphabetical order and their documents lined up."""
    wide = scores.pivot(index="document", columns="system", values=measures)
    weight = np.ones(len(wide))
    lined_up = {of: {name: Scores(own.to_numpy(), weight) for name, own in wide[of].items()} for of in measures}
    units = np.arange(len(wide))
    if PART_OF in scores:  # A document that is part of nothing stays a unit of its own.
        whole = codes(scores.groupby("document")[PART_OF].first().reindex(wide.index))
        units = np.where(whole < 0, units, len(wide) + whole)
    return lined_up, DocumentClusters(units)
