"""The built-in highlighters by name."""

from collections.abc import Callable
from typing import Any

from hlstudy.errors import StudyError, suggest
from hlstudy.highlighters.protocol import Highlighter
from hlstudy.highlighters.simple import FROM_TEXT, FromMarks, Function, Random
from hlstudy.highlighters.trained import Learned
from hlstudy.study.model import Study

Method = str | Callable[[list[str]], Any]

CROWD, UNCOMMON = FromMarks("crowd", most=True), FromMarks("uncommon", most=False)
FROM_MARKS = (CROWD.name, UNCOMMON.name)
_ALL: tuple[Highlighter, ...] = (*FROM_TEXT, Random(), Learned(), CROWD, UNCOMMON)
BUILT_IN = {highlighter.name: highlighter for highlighter in _ALL}
METHODS = tuple(BUILT_IN)


def highlighter_for(method: Method) -> Highlighter:
    if callable(method):
        return Function(id(method), method)
    if method not in BUILT_IN:
        raise StudyError(f"No method {method!r}. {suggest(str(method), METHODS)}")
    return BUILT_IN[method]


def available_methods(study: Study, unit: str = "sentence") -> list[str]:
    """The built-in methods that can run on this study, and that pick its kind of unit."""
    fitting = (one for one in _ALL if unit == "sentence" or not one.reads_text)
    return [highlighter.name for highlighter in fitting if highlighter.can_run(study)]
