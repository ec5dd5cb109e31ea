"""The process in which papermill runs notebooks."""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import nbformat
import papermill
from papermill.engines import papermill_engines

from hlstudy.paths import PathOfRun
from hlstudy.workbook.engine import INJECTED, CellFailed, InProcess, clear_shell, tags
from hlstudy.workbook.job import Job
from hlstudy.workbook.snapshot import Snapshot

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""About ten figures'. At Python's usual 700, each is searched for garbage dozens of times while it is drawn."""


def work(job: Job | None, parent: Connection) -> None:
    """Run this job, and each further one that the parent sends, until it sends None or is gone."""
    gc.freeze()
    if job and job.shares_process:  # The study is small, so its garbage can wait.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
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
    snapshot = Snapshot(job.snapshot, hands_over=job.hands_over)
    objects = {}
    if "study_path" in job.parameters:
        objects["study_path"] = PathOfRun.of(job.parameters["study_path"], snapshot.study)
    papermill_engines.register("hlstudy", InProcess)
    try:
        executed = papermill.execute_notebook(
            nbformat.reads(json.dumps(job.content), as_version=4),
            None,
            job.parameters,
            engine_name="hlstudy",
            kernel_name="python3",
            language="python",
            progress_bar=False,
            objects=objects,
            with_lab_only=job.is_edited,
            on_cell=lambda done, cells: parent.send(("cell", (done, cells))),
        )
        _save(executed, job)
    except CellFailed as error:
        parent.send(("failed", str(error)))
    except OSError as error:
        parent.send(("unwritten", OSError(error.errno, error.strerror, error.filename or str(job.folder))))
    else:
        parent.send(("done", sorted(snapshot.reads)))


def _save(executed: nbformat.NotebookNode, job: Job) -> None:
    """Without this run's temporary paths, so that the copy can be shared, and run again where it lies."""
    shown = job.parameters | {"study_path": job.shown_path, "output_path": None}
    executed.metadata.papermill.update(parameters=shown, input_path=job.notebook.name)
    for cell in executed.cells:
        if INJECTED in tags(cell):
            cell.source = "\n".join(f"{name} = {value!r}" for name, value in shown.items())
    path = Path(job.folder, "notebooks", job.notebook.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(executed, indent=1), encoding="utf-8")
