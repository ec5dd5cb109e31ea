"""How many annotators, raters and documents does a study need?"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError
from hlstudy.measures.measure import measure
from hlstudy.measures.people.agreement import pooled_agreement
from hlstudy.stats.power import Variation, estimate_variation, power
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By, plural
from hlstudy.study.layout import Unit
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study
from hlstudy.study.settings.whole import PlanSettings

ASSUMED_ALPHA = 0.16
ENOUGH_POWER = 0.8
_USUAL_DOCUMENTS = (10, 20, 40, 80)
_MOST_DOCUMENTS = 10_000
_USUAL_RATERS = (10, 20, 40, 80, 160, 320)
_MOST_RATERS = 20_000
_ASSUMED_SYSTEMS = 5
_DEFAULT_GAP = 0.25
"""In standard deviations of one score."""


@measure()
def annotators_needed(
    study: Study | None = None,
    *,
    alpha: float | None = None,
    reliability: Sequence[float] = (0.7, 0.8, 0.9),
    unit: Unit | None = None,
    label: str | None = None,
    per: str | None = None,
) -> pd.DataFrame:
    """Annotators per document for a consensus of each reliability, by Spearman-Brown.

    The mean of n people has the reliability R = n alpha / (1 + (n - 1) alpha) (Spearman, 1910; Brown, 1910). So it
    takes n = R (1 - alpha) / (alpha (1 - R)).

    It uses ``alpha`` if given, or else the study's pooled alpha, or else assumes 0.16, the paper's.

    Returns
    -------
    DataFrame
        reliability, annotators, ci_low, ci_high (from alpha's interval), alpha, source. Annotators are
        infinite where alpha is not above zero.
    """
    alphas, source = np.array([ASSUMED_ALPHA if alpha is None else alpha, np.nan, np.nan]), "assumed"
    if alpha is None and study is not None and study.has("highlights"):
        pooled = pooled_agreement(study.marks(unit=unit, label=label))
        if np.isfinite(pooled["alpha"]):  # The higher alpha is, the fewer people it takes.
            alphas, source = np.array([pooled["alpha"], pooled["ci_high"], pooled["ci_low"]]), "this study"
    target = np.atleast_1d(np.asarray(reliability, dtype=float))[:, None]
    if not ((target > 0) & (target < 1)).all():
        raise StudyError("A reliability lies between 0 and 1.")
    with np.errstate(divide="ignore"):
        needed = target * (1 - alphas) / (np.maximum(alphas, 0) * (1 - target))
    table = pd.DataFrame(np.maximum(np.ceil(needed - 1e-9), 1), columns=["annotators", "ci_low", "ci_high"])
    table.insert(0, "reliability", target)
    return table.assign(alpha=alphas[0], source=source, confidence_level=0.95)


def variation(study: Study, *, by: By | None = None, criterion: str | None = None) -> Variation:
    """The standard deviations that make up the study's scores. A part that its design cannot show is 0."""
    return _variation(study, study.where(by=by, criterion=criterion).judgement)


@remembered
def _variation(study: Study, judged: Judged) -> Variation:
    return estimate_variation(judged.views)


@measure(each="criterion", study_optional=True)
def plan(
    study: Study | None = None,
    *,
    by: By | None = None,
    criterion: str | None = None,
    gap: float | None = None,
    documents: int | Sequence[int] | None = None,
    raters: int | Sequence[int] | None = None,
    per_rater: int = 5,
    systems: int | None = None,
    assume: Variation | None = None,
    level: float = 0.05,
    per: str | None = None,
) -> pd.DataFrame:
    """The power of `compare` to find a gap between two systems, for each mix of documents and raters.

    Each rater judges a random pair of systems on ``per_rater`` documents. Scores vary as in ``assume``, or
    else as in the study, or else as in ``Variation()``. Costs come from ``[plan]`` in study.toml.

    Parameters
    ----------
    documents : int or list of int, optional
        By default 10 to 80. If no number of raters is enough for 80, they go on doubling too.
    raters : int or list of int, optional
        By default 10 to 320, and for each number of documents also the fewest that give 80% power over all pairs.
        If 320 are too few for any, the numbers go on doubling until they are enough.
    gap : float, optional
        The true difference, in the score's units. By default a quarter of one score's standard deviation.

    Returns
    -------
    DataFrame
        documents, raters, comparisons, power (one planned pair), power_all_pairs (at least, after Holm
        over every pair), cost, in_grid (whether the figure shows it), gap, systems, source, and criterion if
        the study has judgements.
    """
    document_counts = np.atleast_1d(_USUAL_DOCUMENTS if documents is None else documents).tolist()
    mixes = list(product(document_counts, np.atleast_1d(_USUAL_RATERS if raters is None else raters).tolist()))
    if min(min(mix) for mix in mixes) < 2 or per_rater < 1 or (systems is not None and systems < 2):
        raise StudyError("A plan needs at least 2 systems, 2 documents, 2 raters and 1 comparison per rater.")
    prices = study.settings.plan if study else PlanSettings()

    def table(parts: Variation, source: str, count: int) -> pd.DataFrame:
        sought = _default_gap(parts) if gap is None else gap
        if not parts.by_document + parts.by_rater + parts.noise > 1e-9:
            raise MissingData("The scores do not vary, so there is nothing to plan from. Give assume=Variation(...).")
        corrected = level / math.comb(count, 2)

        def power_over_all_pairs(d: int, r: int) -> float:
            return power(parts, sought, count, d, r, min(per_rater, d), corrected)

        grid, fewest = mixes, []
        if raters is None:
            counts = _enough_documents(power_over_all_pairs) if documents is None else document_counts
            fewest = [(d, r) for d in counts for r in _fewest_raters(partial(power_over_all_pairs, d))]
            if fewest:
                grid = list(product(counts, _doubled_up_to(_USUAL_RATERS, min(r for _, r in fewest))))
        rows = []
        for d, r in dict.fromkeys([*mixes, *grid, *fewest]):
            comparisons = r * min(per_rater, d)
            rows.append(
                {
                    "documents": d,
                    "raters": r,
                    "comparisons": comparisons,
                    "power": power(parts, sought, count, d, r, min(per_rater, d), level),
                    "power_all_pairs": power_over_all_pairs(d, r),
                    "cost": comparisons * prices.cost_per_judgement + d * prices.cost_per_document,
                    "in_grid": (d, r) in grid,
                }
            )
        return pd.DataFrame(rows).assign(gap=sought, systems=count, source=source)

    if study is None or not study.kinds:
        return table(assume or Variation(), "assumed", systems or _ASSUMED_SYSTEMS)

    judged = study.judgement
    count = systems or max(len(judged.systems), 2)
    if assume:
        return table(assume, "assumed", count)
    parts = _variation(study, judged)
    if judged.kind.relative:
        parts = _as_if_independent(parts, judged)
    return table(parts, f"this study's {plural(judged.kind.name)}", count)


def _fewest_raters(power_of: Callable[[int], float]) -> list[int]:
    """The smallest number with enough power, or nothing if the documents are too few for any."""
    numbers = range(2, _MOST_RATERS)
    place = bisect_left(numbers, True, key=lambda raters: power_of(raters) >= ENOUGH_POWER)
    return list(numbers[place : place + 1])


def _enough_documents(power_of: Callable[[int, int], float]) -> list[int]:
    """The usual numbers of documents, doubled until some number of raters is enough. Unchanged if none ever is."""
    most = _USUAL_DOCUMENTS[-1]
    while most <= _MOST_DOCUMENTS:
        if _fewest_raters(partial(power_of, most)):
            return _doubled_up_to(_USUAL_DOCUMENTS, most)
        most *= 2
    return list(_USUAL_DOCUMENTS)


def _doubled_up_to(usual: Sequence[int], enough: int) -> list[int]:
    """The numbers, all doubled until the highest is enough."""
    numbers = list(usual)
    while numbers[-1] < enough:
        numbers = [2 * number for number in numbers]
    return numbers


def _default_gap(parts: Variation) -> float:
    spread = np.linalg.norm([parts.shared, parts.by_document, parts.by_rater, parts.noise])
    return float(f"{_DEFAULT_GAP * spread:.1g}")


def _as_if_independent(parts: Variation, judged: Judged) -> Variation:
    """The m scores of a ranking or a choice have a fixed sum, so a difference varies m / (m - 1) times as much."""
    size = max(len(judged.frame) / judged.frame["comparison"].nunique(), 2)
    widening = math.sqrt(size / (size - 1))
    return Variation(0, widening * parts.by_document, widening * parts.by_rater, widening * parts.noise)
