"""The process in which notebooks run."""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from hlstudy.paths import PathOfRun
from hlstudy.workbook.engine import CellFailed, clear_shell, execute, tags
from hlstudy.workbook.job import Job
from hlstudy.workbook.snapshot import Snapshot

_INJECTED = "injected-parameters"
"""papermill's tag for a cell that holds the parameters of a run."""


def work(job: Job | None, parent: Connection) -> None:
    """Run this job, and each further one that the parent sends, until it sends None or is gone."""
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
    with suppress(ConnectionError, EOFError):
        while job:
            _run(job, parent)
            job = parent.recv()
            if job:
                clear_shell()


def _run(job: Job, parent: Connection) -> None:
    """Send "cell" messages, then "done" with what it read, "failed" with a short message, or "unwritten"."""
    os.chdir(job.notebook.parent)
    sys.path.insert(0, str(job.notebook.parent))  # as in JupyterLab
    snapshot = Snapshot(job.snapshot)
    parameters = dict(job.parameters)
    if "study_path" in parameters:
        parameters["study_path"] = PathOfRun.of(parameters["study_path"], snapshot.study)
    cells = [cell for cell in job.content["cells"] if _INJECTED not in tags(cell)]
    try:
        execute(
            cells, parameters, lambda done, total: parent.send(("cell", (done, total))), with_lab_only=job.is_edited
        )
        _save(cells, job)
    except CellFailed as error:
        parent.send(("failed", str(error)))
    except OSError as error:
        parent.send(("unwritten", OSError(error.errno, error.strerror, error.filename or str(job.folder))))
    else:
        parent.send(("done", sorted(snapshot.reads)))


def _save(cells: list[dict[str, Any]], job: Job) -> None:
    """Without this run's temporary paths, so that the copy can be shared, and run again where it lies."""
    shown = job.parameters | {"study_path": job.shown_path, "output_path": None}
    if declared := [index for index, cell in enumerate(cells) if "parameters" in tags(cell)]:
        source = "\n".join(f"{name} = {value!r}" for name, value in shown.items())
        injected: dict[str, Any] = {"cell_type": "code", "source": source, "metadata": {"tags": [_INJECTED]}}
        if "id" in cells[0]:  # Older formats have none.
            injected["id"] = _INJECTED
        cells.insert(declared[-1] + 1, injected | {"outputs": [], "execution_count": None})
    path = Path(job.folder, "notebooks", job.notebook.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(job.content | {"cells": cells}, indent=1), encoding="utf-8")
