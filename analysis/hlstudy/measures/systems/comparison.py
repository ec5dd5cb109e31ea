"""By how much do two systems differ?"""

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.measures.columns import with_holm
from hlstudy.measures.measure import measure
from hlstudy.measures.systems.fit import Raters, fit_of, is_time, plain_fit
from hlstudy.measures.systems.looks import Looks, looks_for, tolerance_for
from hlstudy.measures.systems.methods import difference_methods
from hlstudy.stats.arrays import Floats, from_logs, mean_by
from hlstudy.stats.fit import Fit
from hlstudy.stats.independent import kruskal_wallis, welch
from hlstudy.stats.intervals import t_quantile
from hlstudy.stats.sequential import always_valid_p, always_valid_radius
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By, plural
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study


@measure(
    each="criterion",
    named_by="by",
    caption="Differences between systems by {by}, with {interval}s{raters}.{measured_in}",
    methods=difference_methods,
)
def compare(
    study: Study,
    *,
    by: By | None = None,
    criterion: str | None = None,
    raters: Raters = "sample",
    looks: Looks | None = None,
    adjust: bool | None = None,
    confidence_level: float = 0.95,
    per: str | None = None,
) -> pd.DataFrame:
    """The difference between each two systems' estimates in `scores`, with errors clustered by rater and document.

    A system that one rater alone judged gets no interval or p-value against systems that others judged. No
    pair of conditions gets one where the order of readings tracks them.

    Parameters
    ----------
    raters : "sample" or "fixed"
        Whether the answer holds for new raters and new documents, or for these raters on new documents. If everyone
        judged everything, "fixed" is a paired t-test over documents.
    looks : "one" or "any", optional
        With "any", intervals and p-values hold however often they are looked at. That is the default while
        collection is open, and after one whose goal was "best".
    adjust : bool, optional
        False compares the plain means of ratings or votes, to repeat a published analysis. They are not like for
        like unless every system had the same documents and raters.

    Returns
    -------
    DataFrame
        system_a, system_b, difference (a minus b), ci_low, ci_high, note, p, p_adjusted (Holm), separated
        (p_adjusted is below 1 - ``confidence_level``), method, limited_by ("documents" or "raters": doubling
        which would narrow the interval more), raters, n_raters (people who judged the criterion). For reading
        time the difference is in log seconds, with ratio (a over b), ratio_low and ratio_high beside it. Readings
        also have order, as in `reading_effects`.

    Examples
    --------
    With a new rater and document for each pair, it is the paired t-test.

    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> hl.compare(study)[["system_a", "system_b", "difference", "p", "separated"]].round(3)
      system_a system_b  difference      p  separated
    0        x        y         2.0  0.225      False
    """
    chosen = looks_for(study, looks)
    judged = study.judgement
    if len(judged.systems) < 2:
        raise MissingData(f"Only one system has {plural(judged.kind.name)}, so there is nothing to compare.")
    if adjust is False and not judged.kind.relative:
        fit = plain_fit(study, judged, raters)
    else:
        fit = fit_of(study, judged, raters)
    return tests_of(study, judged, fit, chosen, confidence_level).assign(raters=raters, looks=chosen)


@remembered
def tests_of(study: Study, judged: Judged, fit: Fit, looks: Looks, confidence_level: float) -> pd.DataFrame:
    """A row for each of the fit's pairs."""
    (a, b), found = fit.pairs, fit.differences.found
    half, p = t_quantile(found.df, confidence_level) * found.error, found.p
    if looks == "any":
        tuned_to = tuning(study, judged, fit)[a]
        half = always_valid_radius(found.error, found.df, tuned_to, 1 - confidence_level)
        # Where every answer is alike there is no error to go by, and the sign test is taken as if it were the scale.
        p = always_valid_p(p, np.where(np.isnan(found.error), tuned_to, found.error), tuned_to)
    difference = np.where(np.isnan(found.value), np.nan, fit.values[a] - fit.values[b])
    # No difference is wider than the scale, unless an estimate has left it.
    low, high = judged.ends
    width = np.where(np.abs(difference) <= high - low, high - low, np.inf)
    tests = pd.DataFrame(
        {
            "system_a": judged.systems[a],
            "system_b": judged.systems[b],
            "difference": difference,
            "ci_low": np.maximum(difference - half, -width),
            "ci_high": np.minimum(difference + half, width),
            "note": found.notes,
            "p": p,
        }
    )
    if is_time(judged):
        tests[["ratio", "ratio_low", "ratio_high"]] = from_logs(tests[["difference", "ci_low", "ci_high"]])
    if judged.kind.name == "reading":
        tests["order"] = _order(judged, fit)
    tests = with_holm(tests)
    return tests.assign(
        separated=tests["p_adjusted"] < 1 - confidence_level,
        method=fit.model.method,
        limited_by=np.where(fit.differences.short_of_raters(confidence_level), "raters", "documents"),
        n_raters=fit.model.panel.raters,
    )


def _order(judged: Judged, fit: Fit) -> str:
    if fit.order_tracks:
        return "tracks condition"
    known = mean_by(judged.views.system, judged.frame["position"].notna().to_numpy(float))
    return "random" if (known > 0.5).all() else "unknown"


def tuning(study: Study, judged: Judged, fit: Fit) -> Floats:
    """For each system, the difference that bounds for repeated looks find soonest: twice the tolerance."""
    return 2 * tolerance_for(study, judged) * fit.stretch


@measure(each="criterion", named_by="by")
def paper_tests(
    study: Study, *, by: By | None = None, criterion: str | None = None, per: str | None = None
) -> pd.DataFrame:
    """The paper's protocol: Kruskal-Wallis and Welch's t on pooled views, unadjusted.

    They treat views as independent, so they often call equal systems different. Rely on `compare`.

    Returns
    -------
    DataFrame
        test, system_a, system_b, statistic, p.

    Examples
    --------
    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> table = hl.paper_tests(study)
    >>> table[["test", "statistic", "p"]].round(2)
                                    test  statistic     p
    0  Kruskal-Wallis (paper's protocol)       3.14  0.08
    1         Welch t (paper's protocol)       2.45  0.07
    """
    views, names = study.judgement.views, study.judgement.systems
    if len(names) < 2:
        raise MissingData("Only one system was judged, so there is nothing to test.")
    a, b = np.triu_indices(len(names), 1)
    h, p = kruskal_wallis(views.system, views.score)
    omnibus = {"test": "Kruskal-Wallis (paper's protocol)", "system_a": "all", "system_b": "", "statistic": h, "p": p}
    pairs = {"test": "Welch t (paper's protocol)", "system_a": names[a], "system_b": names[b]}
    pairs["statistic"], pairs["p"] = welch(views.system, views.score, a, b)
    return pd.concat([pd.DataFrame([omnibus]), pd.DataFrame(pairs)], ignore_index=True)
