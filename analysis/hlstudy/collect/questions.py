"""The ratings that a task asks for."""

from typing import Any

from hlstudy.errors import StudyError, toml_key
from hlstudy.study.settings.whole import Settings

_WIDEST_SCALE = 100


def rating_questions(settings: Settings) -> dict[str, Any]:
    """How a text is rated: on each criterion that has a question, or else overall."""
    criteria = []
    for name, criterion in settings.criteria.items():
        if criterion.question:
            low, high = criterion.scale or settings.collect.rating_scale
            if low % 1 or high % 1 or high - low > _WIDEST_SCALE:
                raise StudyError(
                    f"criteria.{toml_key(name)}.scale: the task offers whole numbers, at most {_WIDEST_SCALE} apart. "
                    "Change the scale, or remove the question so that it is not asked."
                )
            asked = {"name": name, "question": criterion.question, "scale": [int(low), int(high)]}
            criteria.append(asked | {"best": criterion.best or "high"})
    questions: dict[str, Any] = {"scale": settings.collect.rating_scale, "ties": settings.collect.ties}
    return questions | {"criteria": criteria} if criteria else questions
