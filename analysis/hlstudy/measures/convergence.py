"""What would fewer annotators have given?"""

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError
from hlstudy.measures.columns import measure, with_interval
from hlstudy.progress import progress
from hlstudy.stats.arrays import Ints, ranges
from hlstudy.stats.intervals import sample_mean
from hlstudy.stats.subsets import half_overlaps, mean_and_band, subset_alphas
from hlstudy.study.model import Seed, Study


@measure
def convergence(
    study: Study, *, n_resamples: int = 1000, rng: Seed = None, confidence_level: float = 0.95
) -> pd.DataFrame:
    """Each document's alpha over random subsets of its annotators, at every size from 2.

    The mean is flat and the band closes at the full panel by construction, even for random clicks. For how
    many people a study needs, see `annotators_needed` and `split_half`.

    Returns
    -------
    DataFrame
        document, annotators, alpha (the mean over subsets), low, high (the band that holds
        ``confidence_level`` of them).
    """
    grid, generator = study.grid, study.rng(rng)
    documents = _with_two_annotators(study, n_resamples)
    curves = np.concatenate(
        [
            mean_and_band(subset_alphas(grid.matrix(d), n_resamples, generator), confidence_level)
            for d in progress(documents, "resampling annotators")
        ]
    )
    sizes = grid.panel[documents] - 1
    return pd.DataFrame(
        {
            "document": study.layout.documents[documents].repeat(sizes),
            "annotators": ranges(np.full(len(sizes), 2), sizes),
            **dict(zip(("alpha", "low", "high"), curves.T, strict=True)),
        }
    )


@measure
def split_half(
    study: Study, *, n_resamples: int = 20, rng: Seed = None, confidence_level: float = 0.95
) -> pd.DataFrame:
    """How far two disjoint groups of annotators agree on a document's top k sentences.

    Returns
    -------
    DataFrame
        annotators (in each group), documents, overlap, ci_low, ci_high, note, chance.
    """
    grid, layout, generator = study.grid, study.layout, study.rng(rng)
    documents = _with_two_annotators(study, n_resamples)
    overlaps = np.concatenate(
        [
            half_overlaps(grid.matrix(d), layout.budget[d], n_resamples, generator)
            for d in progress(documents, "splitting panels")
        ]
    )
    halves = grid.panel[documents] // 2
    size = ranges(np.ones(len(halves), dtype=np.int64), halves)
    chance = np.repeat(layout.budget[documents] / layout.lengths[documents], halves)
    return pd.DataFrame(
        {
            "annotators": n,
            "documents": int((size == n).sum()),
            **with_interval("overlap", sample_mean(overlaps[size == n]), confidence_level, share=True),
            "chance": chance[size == n].mean(),
        }
        for n in range(1, halves.max() + 1)
    )


def _with_two_annotators(study: Study, n_resamples: int) -> Ints:
    if n_resamples < 1:
        raise StudyError(f"n_resamples must be at least 1, not {n_resamples}.")
    documents = np.flatnonzero((study.grid.panel >= 2) & (study.layout.lengths > 0))
    if not len(documents):
        raise MissingData("No document has two annotators. Agreement needs two, each with an identity.")
    return documents
