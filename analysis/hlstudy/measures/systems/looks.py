"""Whether a study's verdicts must hold under repeated looks, and what they are then tuned to."""

from typing import Literal

import numpy as np

from hlstudy.errors import StudyError
from hlstudy.measures.systems.progress import progress
from hlstudy.study.judged import Judged
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study

Looks = Literal["one", "any"]
_USUAL_TOLERANCE = 0.1
"""In standard deviations of a score. For preferences it is 55 wins to 45."""


def tolerance_for(study: Study, judged: Judged, given: float | None = None) -> float:
    """A difference too small to matter, in the units of `compare`."""
    tolerance = study.settings.collect.tolerance if given is None else given
    if tolerance is None:
        everyone = judged.of_all_groups or judged
        spread = 1.0 if judged.kind.name == "preference" else float(np.std(everyone.views.score))
        return float(f"{_USUAL_TOLERANCE * (spread or 1):.1g}")
    if not tolerance > 0:
        raise StudyError(f"tolerance must be above 0, or equal systems could never be settled; it is {tolerance}.")
    return float(tolerance)


def is_adaptive(study: Study) -> bool:
    """Whether the pairs were chosen, and the collection stopped, in view of the results so far."""
    return study.settings.collect.goal == "best" or bool(study.collection["adaptive"].any())


@remembered
def looks_for(study: Study, given: Looks | None) -> Looks:
    """ "any" while collection is open, and for good if the results decided when it stopped."""
    if given not in (None, "one", "any"):
        raise StudyError(f"looks is 'one' or 'any', not {given!r}.")
    if given:
        return given
    return "any" if is_adaptive(study) or progress(study, settled=False).open else "one"
