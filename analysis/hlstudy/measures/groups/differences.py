"""Do groups differ in how far each system leads, or in how much they agree?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.measures.groups.members import group_of_passes, group_of_rows
from hlstudy.measures.measure import measure
from hlstudy.measures.people.raters import alpha_of, at_chance, shared_units
from hlstudy.measures.people.units import Units, units_of
from hlstudy.measures.systems.fit import fit_of, model_of
from hlstudy.stats.arrays import Bools, Ints, combined, dense_ranks
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.consensus import some_passes
from hlstudy.stats.fit import Fit
from hlstudy.stats.groups import WIDEST_ALPHA_GAP, GroupAlpha, alpha_difference, difference_interval
from hlstudy.stats.intervals import Estimate, holm
from hlstudy.stats.pooled import pooled_alpha
from hlstudy.study.attributes import Attribute, attribute
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import By
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study

HIGHLIGHTS = "highlights"
_COLUMNS = (
    *("measure", "criterion", "system", "group_a", "group_b", "difference", "ci_low", "ci_high", "p", "p_adjusted"),
    *("separated", "note", "value_a", "value_b", "at_chance", "alpha_all", "alpha_within", "more_within", "by", "best"),
)
Row = dict[str, Any]


def _methods(study: Study, *, by: str | None = None, **_: Any) -> Iterator[str]:
    if by == "reading" or (by is None and set(study.kinds) == {"reading"}):
        yield (
            "Groups were compared in how far each condition stands from the average one, from one fit with a term for "
            "each group and condition, with errors clustered by readers and by documents and Holm's (1979) correction."
        )
    else:
        yield (
            "Groups were compared in each system's lead over the average system, from one fit with a term for each "
            "group and system, and in Krippendorff's alpha, with errors clustered by raters and by documents and "
            "Holm's (1979) correction over all these tests of a criterion."
        )


@measure(
    named_by="attribute",
    caption="Differences between the groups of “{attribute}”, with {interval}s.",
    methods=_methods,
)
def group_differences(
    study: Study,
    per: str,
    *,
    by: By | Literal["highlights"] | None = None,
    criterion: str | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """For each two groups of people or of documents: the difference in each system's lead, and in agreement.

    A lead is a system's estimate less the average of the systems that both groups judged. So a group that is merely
    more lenient does not differ.

    Parameters
    ----------
    per : str
        An attribute of people or of documents.
    by : str, optional
        A kind of judgement, or "highlights" for agreement on where to mark. By default the first kind, and highlights.

    Returns
    -------
    DataFrame
        measure ("lead" or "alpha"), criterion, system, group_a, group_b, difference (a minus b), ci_low, ci_high, p,
        p_adjusted (Holm over the criterion's rows), separated, note, value_a and value_b (each group's own lead or
        alpha), attribute. For groups of raters also: at_chance (as in `rater_agreement`), alpha_all, alpha_within
        (counting only pairs from one group), and more_within (whether that is clearly the higher).

    Examples
    --------
    The two pools were simulated alike.

    >>> ratings = hl.simulate().ratings
    >>> pools = ratings[["annotator"]].drop_duplicates().assign(pool=["early"] * 140 + ["late"] * 140)
    >>> study = hl.Study.from_frames(ratings=ratings, annotators=pools, simulated=True)
    >>> table = hl.group_differences(study, "pool", by="rating")
    >>> table[["system", "difference", "separated"]].head(3).round(1)
         system  difference  separated
    0  coverage         0.1      False
    1     crowd        -0.1      False
    2     facts         0.1      False
    """
    grouping = attribute(study, per)
    tables, reasons = [], [MissingData("The study has neither judgements nor highlights to compare groups on.")]
    if by != "highlights" and (by or criterion or study.kinds):
        for part in study.where(by=by, criterion=criterion).split("criterion"):
            try:
                tables.append(_of_judgements(part, part.judgement, grouping, confidence_level))
            except MissingData as reason:
                reasons.append(reason)
    if by == "highlights" or (by is None and criterion is None and study.has("highlights")):
        try:
            tables.append(_of_highlights(study, grouping, confidence_level))
        except MissingData as reason:
            reasons.append(reason)
    if not tables:
        raise reasons[-1]
    table = pd.concat(tables, ignore_index=True).reindex(columns=_COLUMNS)
    flags = {name: table[name].eq(True) for name in ("at_chance", "more_within")}
    return table.assign(**flags, attribute=grouping.name)


@remembered
def _of_judgements(study: Study, judged: Judged, grouping: Attribute, confidence_level: float) -> pd.DataFrame:
    named = {"criterion": judged.criterion, "by": judged.kind.name, "best": judged.called_best}
    if judged.kind.name == "reading":  # Readers judge nothing, so they have nothing to agree on.
        leads = list(_leads(study, judged, grouping, confidence_level))
        if not leads:
            raise MissingData(f"No two groups of {grouping.name} have readings in the same two conditions.")
        return _tested(leads, confidence_level).assign(**named)
    units, group = units_of(judged), group_of_rows(judged.answers, grouping)
    whole = study.independent_units(judged.answers["document"].drop_duplicates())

    def alpha(unit: Ints, kept: Bools) -> GroupAlpha | None:
        some = Units(units.annotator[kept], units.document[kept], unit[kept], units.value[kept], units.signed)
        shared = shared_units(some)
        if len(shared.unit) == 0:
            return None
        found = alpha_of(shared, judged.kind.level)
        return GroupAlpha(found.value, found.influence, found.weight, shared.annotator, whole[shared.document])

    alphas = {grouping.groups[g]: alpha(units.unit, group == g) for g in np.unique(group)}
    rows = [*_leads(study, judged, grouping, confidence_level), *_alphas(alphas, confidence_level)]
    table = _tested(rows, confidence_level)
    if grouping.of == "annotator":
        # Splitting each unit by group leaves only the pairs within groups. Both alphas have the same chance level.
        everyone = np.ones(len(group), dtype=bool)
        within, together = alpha(combined(units.unit, group), everyone), alpha(units.unit, everyone)
        gain = alpha_difference(within, together)
        table = table.assign(
            at_chance=at_chance(judged, units),
            alpha_all=_value(together),
            alpha_within=_value(within),
            more_within=gain.interval(confidence_level)[0] > 0,
        )
    return table.assign(**named)


def _of_highlights(study: Study, grouping: Attribute, confidence_level: float) -> pd.DataFrame:
    marked = study.marked
    marks = marked.marks()
    group = group_of_passes(marked, marks, grouping)
    alphas: dict[str, GroupAlpha | None] = {}
    for g in np.unique(group):
        passes = some_passes(marks, group == g)
        found = pooled_alpha(passes)
        counted = found.weight > 0
        person, whole = passes.pass_annotator[counted], passes.independent_unit[passes.pass_document[counted]]
        alphas[grouping.groups[g]] = GroupAlpha(
            found.value, found.influence[counted], found.weight[counted], person, whole
        )
    table = _tested(list(_alphas(alphas, confidence_level)), confidence_level)
    return table.assign(criterion=HIGHLIGHTS, by=HIGHLIGHTS, best="")


def _leads(study: Study, judged: Judged, grouping: Attribute, confidence_level: float) -> Iterator[Row]:
    """Each group's version of a system is fitted as a system of its own: a cell."""
    systems, frame = judged.systems, judged.with_ties.frame
    group = group_of_rows(frame, grouping)
    key = group * len(systems) + systems.get_indexer(frame["system"])
    cell = np.full((len(grouping.groups), len(systems)), -1)
    cell.flat[key] = dense_ranks(key)
    in_cells = frame.assign(system=dense_ranks(key))
    no_answers = pd.DataFrame()  # The ties are in the frame already.
    model = model_of(replace(judged, answers=no_answers, kind=replace(judged.kind, to_scores=lambda _: in_cells)))
    # Cells may differ in position, as when one genre is read first. It is the order of the conditions that matters.
    tracks = judged.kind.name == "reading" and fit_of(study, judged, "sample").order_tracks
    fit = Fit(model, judged.sign, order_tracks=tracks or model.practice == "inseparable")
    widest = 2 * (judged.ends[1] - judged.ends[0])

    for first, second in combinations(np.unique(group), 2):
        common = np.flatnonzero((cell[first] >= 0) & (cell[second] >= 0))
        if len(common) < 2:
            continue
        # Leads are taken in the largest set of systems that both groups compared like for like.
        links = combined(fit.model.group[cell[first, common]], fit.model.group[cell[second, common]])
        used = common[links == np.bincount(links).argmax()]
        pair = {"measure": "lead", "group_a": grouping.groups[first], "group_b": grouping.groups[second]}
        if len(used) < 2:
            used = used[:0]
        else:
            a, b = cell[first, used], cell[second, used]
            found = fit.errors.lead_differences(a, b)
            lead_a, lead_b = (fit.values[side] - fit.values[side].mean() for side in (a, b))
            for i, system in enumerate(used):
                own = {"system": systems[system], "value_a": lead_a[i], "value_b": lead_b[i]}
                yield pair | own | _columns(found[i], widest, confidence_level) | {"mirror": len(used) == 2 and i == 1}
        for system in np.setdiff1d(np.arange(len(systems)), used):
            unknown = Estimate(np.nan).noting(Caveat.NOT_IN_BOTH)
            yield pair | {"system": systems[system], "mirror": False} | _columns(unknown, widest, confidence_level)


def _alphas(alphas: dict[str, GroupAlpha | None], confidence_level: float) -> Iterator[Row]:
    for (name_a, a), (name_b, b) in combinations(alphas.items(), 2):
        row = {"measure": "alpha", "system": "", "group_a": name_a, "group_b": name_b, "mirror": False}
        own = {"value_a": _value(a), "value_b": _value(b)}
        yield row | own | _columns(alpha_difference(a, b), WIDEST_ALPHA_GAP, confidence_level)


def _value(alpha: GroupAlpha | None) -> float:
    return np.nan if alpha is None else alpha.value


def _columns(found: Estimate, widest: float, confidence_level: float) -> Row:
    low, high = difference_interval(found, widest, confidence_level)
    return {"difference": found.value, "ci_low": low, "ci_high": high, "p": found.p, "note": found.note}


def _tested(rows: list[Row], confidence_level: float) -> pd.DataFrame:
    """Of two systems, the second's lead mirrors the first's, so the two are one test."""
    table = pd.DataFrame(rows)
    mirror = table.pop("mirror")
    adjusted = pd.Series(holm(table["p"].mask(mirror).to_numpy(float)))
    adjusted = adjusted.mask(mirror, adjusted.shift())
    return table.assign(p_adjusted=adjusted, separated=adjusted < 1 - confidence_level)
