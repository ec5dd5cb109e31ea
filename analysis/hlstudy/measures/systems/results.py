"""The table that papers print: systems by criteria."""

import numpy as np
import pandas as pd

from hlstudy.measures.columns import measure
from hlstudy.measures.judgements import per_criterion
from hlstudy.measures.systems.comparison import Raters, compare, scores
from hlstudy.measures.systems.looks import Looks
from hlstudy.stats.letters import letter_groups
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.model import Study

FEW_RATERS = 10
"""With at most this many, the report also says what these raters themselves think."""


@measure
def results(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    raters: Raters = "sample",
    looks: Looks | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """Each system's mean on each criterion, best first, with its interval and letter group.

    Returns
    -------
    DataFrame
        The columns of `scores`, and group: systems that share a letter are not separated by `compare`.
        `side_by_side` gives it a column for each criterion.
    """

    def compute(judged: Judged) -> pd.DataFrame:
        by, criterion = judged.kind.name, judged.criterion
        means = scores(study, by=by, criterion=criterion, raters=raters, looks=looks, confidence_level=confidence_level)
        separated = np.zeros((len(means), len(means)), dtype=bool)
        if len(means) > 1:
            tests = compare(
                study, by=by, criterion=criterion, raters=raters, looks=looks, confidence_level=confidence_level
            )
            a, b = (pd.Index(means["system"]).get_indexer(tests[column]) for column in ("system_a", "system_b"))
            separated[a, b] = separated[b, a] = tests["separated"].to_numpy()
        first = ["system", "criterion", "mean", "ci_low", "ci_high", "group"]
        table = means.assign(group=letter_groups(separated))
        return table[[*first, *table.columns.drop(first)]]

    return per_criterion(study, by, criterion, compute)


def rater_views(study: Study, *, by: By | None = None) -> list[Raters]:
    """The values of ``raters=`` that are worth reporting: "fixed" too where there are only a few raters."""
    people = per_criterion(study, by, None, lambda judged: judged.frame[["annotator"]].drop_duplicates())
    few = 1 < people.groupby("criterion").size().max() <= FEW_RATERS
    return ["sample", "fixed"] if few and not study.settings.ids_per_document else ["sample"]
