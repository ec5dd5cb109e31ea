"""Do raters agree with each other?"""

from typing import Any, get_args

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError, suggest
from hlstudy.measures.measure import measure
from hlstudy.measures.people.agreement import alpha_columns
from hlstudy.measures.people.units import Units, units_of
from hlstudy.measures.systems.fit import Raters
from hlstudy.stats.arrays import any_repeat, combined, mean_by, narrow, total
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.coded_alpha import Alpha, Level, chance_error
from hlstudy.stats.intervals import Clusters, Estimate
from hlstudy.stats.one_way import clustered
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.model import Study

_MOST_STEPS = 11
"""A scale with more steps than 0 to 10 is not a short one."""
_ABOVE_CHANCE = 2.33
"""In standard errors: a one-sided test at 1%, so that random answers rarely go without a warning."""
_RULED_OUT = 0.3
"""To say that raters agree at chance, the data must rule out this alpha."""


@measure(each="kind and criterion", caption="Krippendorff's alpha among raters, with {interval}s{raters}.")
def rater_agreement(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    level: Level | None = None,
    raters: Raters = "sample",
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """Krippendorff's alpha among raters, with a row for each kind of judgement and criterion.

    Parameters
    ----------
    level : "nominal", "ordinal" or "interval", optional
        By default ratings are interval, rankings are ordinal, and votes and preferences are nominal.
    raters : "sample" or "fixed"
        Whether the interval speaks for new raters on new documents, or for these raters on new documents. Alpha is the
        same. Documents that are ``part_of`` one thing count as one cluster in both.

    Returns
    -------
    DataFrame
        by, criterion, level, units (judged by two people or more), alpha, ci_low, ci_high, note, raw_agreement,
        ordinal_alpha (for ranks, and ratings on a short scale), at_chance (whether the data is enough to say
        that these raters agree no more than chance would have them), raters, and n_raters (who judged those units).

    Examples
    --------
    >>> table = hl.rater_agreement(hl.simulate(), by="rating")
    >>> table[["by", "level", "alpha"]].round(2)
           by     level  alpha
    0  rating  interval   0.17
    """
    if level is not None:
        _check(level)
    if raters not in get_args(Raters):
        raise StudyError(f"raters is 'sample' or 'fixed', not {raters!r}.")
    judged = study.judgement
    if judged.kind.name == "reading":
        raise MissingData("Readers are timed and tested, and judge nothing, so they have nothing to agree on.")
    return pd.DataFrame([_row(study, judged, level or judged.kind.level, raters, confidence_level)])


def alpha(data: Any, *, level: Level = "nominal") -> pd.DataFrame:
    """Krippendorff's alpha of any matrix with a row per rater and a column per unit. Missing values may be NaN.

    ``level`` is "nominal", "ordinal" or "interval"; the last two need numbers. Any dtype gives the same result,
    and many distinct values cost no more than few.

    Returns
    -------
    DataFrame
        One row: alpha, raw_agreement, note.

    Examples
    --------
    >>> nan = float("nan")
    >>> hl.alpha([[1, 2, 3, 3], [1, 2, 3, 4], [nan, 2, 3, 4]], level="interval")[["alpha", "raw_agreement"]].round(2)
       alpha  raw_agreement
    0   0.92           0.82
    """
    _check(level)
    cells = pd.DataFrame(data).to_numpy(dtype=object)
    given = pd.notna(cells)
    given &= given.sum(axis=0) >= 2
    if not given.any():
        return pd.DataFrame([{"alpha": np.nan, "raw_agreement": np.nan, "note": "no unit has two values"}])
    try:
        values = (pd.factorize(cells[given])[0] if level == "nominal" else cells[given]).astype(float)
    except ValueError as error:
        raise StudyError(f"An {level} alpha needs numbers: {error}. Number the answers in their order.") from error
    rater, unit = np.nonzero(given)
    found = Alpha(unit, rater, values, level)
    note = "no variation" if np.isnan(found.value) else ""
    return pd.DataFrame([{"alpha": found.value, "raw_agreement": found.raw_agreement, "note": note}])


def at_chance(judged: Judged, units: Units) -> bool:
    """Whether there is enough data to say that raters agree on this criterion no more than chance would have them."""
    shared = shared_units(units)
    return len(shared.unit) > 0 and _is_chance(judged, shared, alpha_of(shared, "interval"))


def _is_chance(judged: Judged, shared: Units, found: Alpha) -> bool:
    """``found`` is the interval alpha of the shared units."""
    if judged.kind.name == "reading":
        return False
    # The question is about these raters, so the error is not the wider one that speaks for new raters.
    error = chance_error(shared.unit, found.weight)
    if judged.kind.name == "ranking":  # Of m ranks in a comparison, only m - 1 are free.
        ranks, comparisons = len(judged.frame), judged.views.comparison.max() + 1
        error *= np.sqrt(ranks / max(ranks - comparisons, 1))
    if not (found.value < _ABOVE_CHANCE * error and max(found.value, 0) + 2 * error < _RULED_OUT):
        return False
    if shared.signed:
        return True
    # Lenient and harsh raters have a low alpha even if they put everything in the same order. That is not chance.
    levelled = shared.value - mean_by(shared.annotator, shared.value)[shared.annotator]
    return not alpha_of(shared._replace(value=levelled.round(9)), "interval").value > 3 * error


def _check(level: str) -> None:
    if level not in get_args(Level):
        raise StudyError(f"level cannot be {level!r}. {suggest(str(level), get_args(Level))}")


def shared_units(units: Units) -> Units:
    """The answers on units that two people or more judged."""
    weight = None
    if any_repeat(units.unit, units.annotator):
        cell = combined(units.unit, units.annotator)
        weight = 1 / total(cell)[cell]
    keep = (total(units.unit, weight) > 1.5)[units.unit]
    if keep.all():
        return units
    return Units(units.annotator[keep], units.document[keep], units.unit[keep], units.value[keep], units.signed)


def alpha_of(units: Units, level: Level) -> Alpha:
    return Alpha(units.unit, units.annotator, units.value, level, signed=units.signed)


def _row(study: Study, judged: Judged, level: Level, raters: Raters, confidence_level: float) -> dict[str, Any]:
    is_at_chance = False
    shared = shared_units(units_of(judged))
    estimate, raw, ordinal = Estimate(np.nan).noting(Caveat.NEVER_SHARED), np.nan, np.nan
    if len(shared.unit):
        found = alpha_of(shared, "interval")
        is_at_chance = _is_chance(judged, shared, found)
        if level != "interval":
            del found  # so that two sets of arrays are not held together
            found = alpha_of(shared, level)
        # Units number their documents in order of first appearance.
        whole = narrow(study.independent_units(judged.answers["document"].drop_duplicates()))[shared.document]
        value, raw, influence, weight = found.value, found.raw_agreement, found.influence, found.weight
        del found
        if raters == "fixed":
            estimate = clustered(whole, value, influence, weight)
        else:
            estimate = Clusters(shared.annotator, whole).estimate(value, influence, weight)
        short_scale = judged.kind.name == "rating" and len(np.unique(shared.value)) <= _MOST_STEPS
        if level == "ordinal":
            ordinal = value
        elif short_scale or judged.kind.name == "ranking":
            ordinal = alpha_of(shared, "ordinal").value
    row: dict[str, Any] = {"by": judged.kind.name, "criterion": judged.criterion, "level": level}
    row |= {"units": np.count_nonzero(total(shared.unit))} | alpha_columns(estimate, confidence_level)
    return row | {
        "raw_agreement": raw,
        "ordinal_alpha": ordinal,
        "at_chance": is_at_chance,
        "raters": raters,
        "n_raters": np.count_nonzero(total(shared.annotator)),
    }
