"""What stays in memory: costly results, for as long as their study, and nothing that has been discarded."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

import pyarrow

P = ParamSpec("P")
T = TypeVar("T")
HANDOVER = "handover"
"""In a study's memory during a run, a function that gives a named result: another notebook's, or else a new one."""


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Like `functools.cache`, but the results live and die with the study. Callers must not change them.

    The first argument is the study, or something with a ``study``. All arguments must be hashable.
    Given a slice by kind or criterion, the function gets the whole study, so that all slices share one result. One that
    is about a criterion therefore takes its `Judged` as an argument.
    """

    compute: Callable[..., T] = function

    @wraps(function)
    def once(*args: P.args, **kwargs: P.kwargs) -> T:
        first: Any = args[0]
        if hasattr(first, "study"):
            study, known_by = first.study, tuple(args)
        else:  # A key that held the study would keep it alive until the next garbage collection.
            first = study = first.whole
            known_by = args[1:]
        key = (function, known_by, tuple(kwargs.items()))
        if key not in study.memory:
            study.memory[key] = compute(first, *args[1:], **kwargs)
        result: T = study.memory[key]
        return result

    return once


def handed_over(function: Callable[P, T]) -> Callable[P, T]:
    """`remembered`, and in a run also by the notebooks that follow. For a costly result that several of them need.

    The first argument is the study. The others are text and numbers, which mean the same in every process.
    """

    compute: Callable[..., T] = function

    @wraps(function)
    def once_in_a_run(*args: P.args, **kwargs: P.kwargs) -> T:
        study: Any = args[0]
        if HANDOVER not in study.memory:
            return function(*args, **kwargs)
        name = repr((function.__module__, function.__qualname__, args[1:], kwargs))
        result: T = study.memory[HANDOVER](name, partial(compute, *args, **kwargs))
        return result

    return remembered(once_in_a_run)


def release_memory() -> None:
    """Hand the memory of discarded columns back to the system. Arrow's allocator would keep it for later."""
    pyarrow.default_memory_pool().release_unused()
