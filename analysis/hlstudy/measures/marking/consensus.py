"""What the crowd marked, as a table that can serve as gold."""

from typing import get_args

from hlstudy.errors import StudyError, suggest
from hlstudy.stats.arrays import Bools
from hlstudy.stats.consensus import Method, crowd_units
from hlstudy.study.marks import Marks
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study


@remembered
def consensus_units(study: Study, marks: Marks, method: Method = "weighted") -> Bools:
    """Whether each unit of ``marks.layout`` is in the consensus. It never sees the gold."""
    if method not in get_args(Method):
        raise StudyError(f"method cannot be {method!r}. {suggest(str(method), get_args(Method))}")
    return crowd_units(marks, method)
