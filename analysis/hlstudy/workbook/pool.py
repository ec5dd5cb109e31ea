"""Running notebooks side by side, in other processes."""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import wait
from typing import Any

from hlstudy.errors import NotebookFailed
from hlstudy.workbook.job import Job

START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"
_MOST_AT_ONCE = 4
_QUIET_SECONDS = 3
_KILLED = -9
_SOMETIMES_NEEDED = ("scipy.optimize", "seaborn")


def start_up(*, reading_is_long: bool) -> None:
    """Begin importing the libraries, which then goes on while the study is read.

    If that leaves the time, it includes those that only some studies need.
    """
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):  # the notebooks already fill the cores
        os.environ.setdefault(variable, "1")
    # With an allocator of its own, Arrow would keep freed memory where NumPy cannot use it, and the other way round.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if START_METHOD == "forkserver":
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["hlstudy.workbook.warm", *(_SOMETIMES_NEEDED if reading_is_long else ())])
        forkserver.ensure_running()


def run_jobs(jobs: list[Job], say: Callable[[str], None]) -> Iterator[tuple[Job, list[str], float]]:
    """Each job as it ends, with what it read of the study and its seconds. The first failure stops the rest."""
    context: Any = multiprocessing.get_context(START_METHOD)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    waiting = list(jobs)
    running: dict[Any, tuple[Job, Any, float]] = {}
    places: dict[str, str] = {}
    said = time.monotonic()
    try:
        while waiting or running:
            while waiting and len(running) < min(cores, _MOST_AT_ONCE):
                ours, theirs = context.Pipe()
                process = context.Process(target=_work, args=(waiting[0], theirs))
                process.start()
                theirs.close()
                running[ours] = (waiting.pop(0), process, time.monotonic())
            pipe: Any
            for pipe in wait(list(running), timeout=_QUIET_SECONDS):
                job, process, began = running[pipe]
                seconds = time.monotonic() - began
                try:
                    kind, content = pipe.recv()
                except (EOFError, ConnectionResetError):
                    process.join()
                    kind, content = "failed", _early_end(process.exitcode)
                if kind == "unwritten":
                    raise content
                if kind == "failed":
                    raise NotebookFailed(f"{job.notebook.name}: {content}")
                if kind == "done":
                    if job.shares_process and waiting and waiting[0].shares_process:
                        pipe.send(waiting[0])
                        running[pipe] = (waiting.pop(0), process, time.monotonic())
                    else:
                        del running[pipe]
                        pipe.send(None)
                    places.pop(job.notebook.stem, None)
                    said = time.monotonic()
                    yield job, content, seconds
                else:
                    places[job.notebook.stem] = f"cell {content[0] + 1} of {content[1]}"
            if places and time.monotonic() - said >= _QUIET_SECONDS:  # also in the middle of a long cell
                say("  " + "; ".join(f"{name}: {place}" for name, place in places.items()))
                said = time.monotonic()
    finally:
        for _, process, _ in running.values():
            process.kill()
            process.join()


def _early_end(exit_code: int) -> str:
    if exit_code == _KILLED:
        return "its process was killed, perhaps for lack of memory"
    return f"its process ended early, with exit code {exit_code}"


def _work(job: Job, parent: Any) -> None:
    from hlstudy.workbook.worker import work  # here, so that the parent need not import IPython

    work(job, parent)
