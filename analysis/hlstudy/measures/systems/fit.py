"""The one fit of a criterion."""

from dataclasses import replace

from hlstudy.stats.arrays import Bools
from hlstudy.stats.race import Race
from hlstudy.study.judged import Judged
from hlstudy.study.model import Study


def race_of(
    study: Study, judged: Judged, tolerance: float, confidence_level: float = 0.95, contenders: Bools | None = None
) -> Race:
    judged = judged.with_ties
    return Race(
        replace(judged.views, score=judged.merit), judged.kind.relative, tolerance, 1 - confidence_level, contenders
    )
