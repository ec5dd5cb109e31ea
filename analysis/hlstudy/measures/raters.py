"""Do raters agree with each other?"""

from typing import Any, Literal

import numpy as np
import pandas as pd

from hlstudy.errors import StudyError
from hlstudy.measures.columns import codes, measure, with_interval
from hlstudy.measures.judgements import each_criterion, judged_by
from hlstudy.stats.alpha import coded_alpha
from hlstudy.stats.arrays import combined
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Clusters, Estimate
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.model import Study

Level = Literal["nominal", "interval"]


@measure
def rater_agreement(study: Study, *, by: By | None = None, confidence_level: float = 0.95) -> pd.DataFrame:
    """Krippendorff's alpha among raters, for one kind of judgement or by default for each.

    Ratings of a system on a document are interval. Votes on a highlight, and choices within a pair, are nominal.

    Returns
    -------
    DataFrame
        by, level, units (judged by two people or more), alpha, ci_low, ci_high, note, raw_agreement.
    """
    kinds: list[By | None] = [by] if by or not judged_by(study) else list(judged_by(study))
    return pd.DataFrame(_row(one, confidence_level) for kind in kinds for one in each_criterion(study, kind, None))


def alpha(data: Any, *, level: Level = "nominal") -> pd.DataFrame:
    """Krippendorff's alpha of any matrix with a row per rater and a column per unit. Missing values may be NaN.

    Any dtype gives the same result, and many distinct values cost no more than few.

    Returns
    -------
    DataFrame
        One row: alpha, raw_agreement, note.
    """
    if level not in ("nominal", "interval"):
        raise StudyError(f"level is 'nominal' or 'interval', not {level!r}.")
    cells = pd.DataFrame(data).to_numpy(dtype=object)
    given = pd.notna(cells)
    given &= given.sum(axis=0) >= 2
    if not given.any():
        return pd.DataFrame([{"alpha": np.nan, "raw_agreement": np.nan, "note": "no unit has two values"}])
    values = pd.factorize(cells[given])[0] if level == "nominal" else cells[given]
    value, raw, _ = coded_alpha(np.nonzero(given)[1], values.astype(float), nominal=level == "nominal")
    return pd.DataFrame([{"alpha": value, "raw_agreement": raw, "note": "no variation" * bool(np.isnan(value))}])


def _row(judged: Judged, confidence_level: float) -> dict[str, Any]:
    by = judged.kind.name
    frame = judged.answers.assign(ranking=judged.views.score) if by == "ranking" else judged.answers
    if by == "preference":
        in_order = frame["left"] < frame["right"]
        first, second = (frame["left"].where(in_order, frame["right"]), frame["right"].where(in_order, frame["left"]))
        parts, values = [first, second], (frame["winner"] == first) * 1.0 - (frame["winner"] == second)
    else:
        parts, values = [frame["system"], *([frame["sentence"]] if by == "vote" else [])], frame[by]
    annotator, document = codes(frame["annotator"]), codes(frame["document"])
    unit = combined(document, *map(codes, parts))
    keep = ~pd.Series(combined(unit, annotator)).duplicated(keep="last").to_numpy()
    keep &= np.bincount(unit, keep)[unit] >= 2
    level = "interval" if by == "rating" else "nominal"
    estimate, raw = Estimate(np.nan).noting(Caveat.NEVER_SHARED), np.nan
    if keep.any():
        value, raw, influence = coded_alpha(unit[keep], values.to_numpy(float)[keep], nominal=level == "nominal")
        estimate = Clusters(annotator[keep], document[keep]).estimate(value, influence, np.ones(keep.sum()))
    row: dict[str, Any] = {"by": by, "criterion": judged.criterion, "level": level, "units": len(np.unique(unit[keep]))}
    row |= with_interval("alpha", estimate, confidence_level)
    return row | {
        "ci_low": np.maximum(row["ci_low"], -1),
        "ci_high": np.minimum(row["ci_high"], 1),
        "raw_agreement": raw,
    }
