"""What a model rates, and on which scale: the same as people."""

from typing import NamedTuple

from hlstudy.study.kinds import ANSWERED_KINDS, Best
from hlstudy.study.model import Study
from hlstudy.study.settings.whole import Criterion

OVERALL = "rating"


class Scale(NamedTuple):
    criterion: str
    question: str
    """Empty if study.toml gives none."""
    low: float
    high: float
    best: Best
    whole: bool
    """Whether only whole numbers are answers."""


def scales(study: Study) -> list[Scale]:
    """Each criterion that people judged or will be asked. If none has a name, one overall rating."""
    best_ends: dict[str, Best] = {}
    for by in ANSWERED_KINDS:
        for name, judged in study.judged(by).items():
            if name != by or by == OVERALL:
                best_ends.setdefault(name, judged.best)
    for name, stated in study.settings.criteria.items():
        if stated.question:
            best_ends.setdefault(name, stated.best or "high")
    if not best_ends:
        best_ends[OVERALL] = study.settings.criteria.get(OVERALL, Criterion()).best or "high"
    return [_scale(study, name, best) for name, best in best_ends.items()]


def _scale(study: Study, name: str, best: Best) -> Scale:
    stated, collect = study.settings.criteria.get(name, Criterion()), study.settings.collect
    rated = study.judged("rating").get(name)
    sources = study.sources
    all_served_here = sources.loc[sources["table"] == "ratings", "read_as"].eq("hlstudy responses").all()
    if stated.scale:
        low, high = stated.scale
    elif rated is None or all_served_here or "rating_scale" in collect.model_fields_set:
        low, high = collect.rating_scale
    else:
        low, high = rated.scale
    whole = low % 1 == 0 and high % 1 == 0 and (rated is None or (rated.frame["score"] % 1 == 0).all())
    return Scale(name, stated.question, float(low), float(high), best, bool(whole))
