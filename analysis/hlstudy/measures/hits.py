"""Hit rates for each pass: of a system, of the person, of the crowd of the others, and of chance."""

import numpy as np

from hlstudy.measures.agreement import panels
from hlstudy.measures.highlight import FROM_MARKS
from hlstudy.measures.picks import AS_BUILT_IN, Picks, method_picks
from hlstudy.stats.arrays import Bools, Floats, ranges, ratio, total
from hlstudy.stats.intervals import Clusters, Estimate
from hlstudy.stats.subsets import top_share
from hlstudy.study.model import Study


def documents_with(study: Study, values: Floats) -> int:
    return len(np.unique(study.grid.pass_document[np.isfinite(values)]))


def over_passes(study: Study, values: Floats) -> Estimate:
    """The mean over annotators, then documents, with errors clustered by both."""
    grid = study.grid
    clusters = study.remember("pass clusters", lambda: Clusters(grid.pass_annotator, grid.pass_document))
    return clusters.mean(values, 1 / np.maximum(total(grid.pass_document, np.isfinite(values)), 1)[grid.pass_document])


def _chosen(study: Study, picks: Picks) -> Bools:
    chosen = np.zeros(len(study.layout.document), dtype=bool)
    chosen[picks.rows] = True
    return chosen


def crowd_overlaps(study: Study, picks: Picks) -> Floats:
    layout = study.layout
    if is_from_marks(study, picks) and picks.name.startswith("crowd"):
        return np.ones(len(layout.documents))
    crowd = study.remember("crowd picks", lambda: _chosen(study, method_picks(study, "crowd")))
    return ratio(total(layout.document[picks.rows], crowd[picks.rows], len(layout.documents)), layout.budget)


def is_from_marks(study: Study, picks: Picks) -> bool:
    """Whether this is the crowd or uncommon system of these very annotators, however it broke its ties."""
    method = picks.name.removesuffix(AS_BUILT_IN)
    if method not in FROM_MARKS:
        return False
    document, counts = study.layout.document, study.grid.counts
    own, made = (total(document[p.rows], counts[p.rows], len(p.ran)) for p in (picks, method_picks(study, method)))
    return bool((own == made)[picks.ran].all())


def system_hits(study: Study, picks: Picks) -> Floats:
    """For each pass, the share of the system's picks that this person marked."""
    d = study.grid.pass_document
    if is_from_marks(study, picks):
        return np.where(picks.ran[d], held_out_hits(study, picks.name.removesuffix(AS_BUILT_IN)), np.nan)
    picked = total(study.layout.document[picks.rows], None, len(picks.ran))
    return ratio(panels(study).by_pass(_chosen(study, picks)[study.grid.mark_sentence]), picked[d])


def chance_hits(study: Study) -> Floats:
    return ratio(panels(study).pass_marks, study.layout.lengths[study.grid.pass_document])


def person_hits(study: Study) -> Floats:
    marks = panels(study)
    return ratio(marks.pass_support, marks.pass_marks * (marks.people[marks.pass_document] - 1))


def held_out_hits(study: Study, method: str) -> Floats:
    """For each pass, the hit rate of the others' most or least marked sentences, over all ways to break ties."""

    def compute() -> Floats:
        grid, k = study.grid, study.layout.budget
        hits = np.full(len(grid.pass_document), np.nan)
        for d in np.flatnonzero((grid.panel >= 2) & (k > 0)):
            marks = grid.matrix(d)
            others = (marks.sum(axis=0) - marks) * (1.0 if method == "crowd" else -1.0)
            hits[grid.pass_offsets[d] : grid.pass_offsets[d + 1]] = (top_share(others, k[d]) * marks).sum(axis=1) / k[d]
        return hits

    return study.remember(("held-out hits", method), compute)


def equal_budget_hits(study: Study, picks: Picks) -> Floats:
    """For each pass, the others' rate of marking the system's best sentences, as many as this person marked."""
    grid, layout, marks = study.grid, study.layout, panels(study)
    chosen = _chosen(study, picks)
    # Sentences that the system does not tell apart form a tier, and share its places in the order equally.
    ranks = np.where(chosen, 0, np.nan) if picks.ranks is None else picks.ranks
    tier = np.nan_to_num(ranks, nan=layout.lengths.max()).astype(np.int64) + layout.document * (
        layout.lengths.max() + 1
    )
    _, tier, size = np.unique(tier, return_inverse=True, return_counts=True)
    before = (np.cumsum(size) - size)[tier] - layout.offsets[layout.document]
    by_place = np.repeat(total(tier, grid.counts) / size, size)
    k = marks.pass_marks.astype(np.int64)
    everyone = total(np.repeat(np.arange(len(k)), k), by_place[ranges(layout.offsets[grid.pass_document], k)], len(k))
    s = grid.mark_sentence
    own = marks.by_pass(np.clip((k[grid.mark_pass] - before[s]) / size[tier[s]], 0, 1))
    picked_any = total(layout.document[picks.rows], None, len(picks.ran))[grid.pass_document] > 0
    return ratio((everyone - own) * picked_any, k * (marks.people[grid.pass_document] - 1))
