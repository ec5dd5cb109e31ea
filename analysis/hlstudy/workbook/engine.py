"""A papermill engine that runs the cells in this process's own IPython shell.

Not starting a kernel saves seconds, and no kernel spec can send the notebook to another environment.
"""

import base64
import errno
import io
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import matplotlib.pyplot as plt
import nbformat
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from papermill.engines import Engine
from traitlets.config import Config

from hlstudy.origins import forget_origins
from hlstudy.workbook.page import show_skipped
from hlstudy.workbook.sections import Skipping

INJECTED = "injected-parameters"
"""papermill's tag for the cell that holds the parameters of a run."""
_NEEDS_A_KERNEL = "application/vnd.jupyter.widget-view+json"


class CellFailed(Exception):
    """A cell raised an error, even if a widget swallowed it."""


class _Shell(InteractiveShell):
    outputs: list[Any]
    error: BaseException | None = None

    clears_at_next_output = False

    def add(self, output: Any) -> None:
        if self.clears_at_next_output:
            self.outputs.clear()
            self.clears_at_next_output = False
        last = self.outputs[-1] if self.outputs else {}
        if output["output_type"] == "stream" and last.get("name") == output["name"]:
            last["text"] += output["text"]
        else:
            self.outputs.append(output)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        self.error = self.error or (exc_tuple or sys.exc_info())[1]

    def enable_gui(self, gui: Any = None) -> None:
        """There is no event loop to join."""

    def init_virtualenv(self) -> None:
        """IPython would put the packages of any other active environment ahead of ours."""


def _output(kind: str, data: dict[str, Any], metadata: dict[str, Any] | None, **more: Any) -> Any:
    data = {k: base64.b64encode(v).decode() if isinstance(v, bytes) else v for k, v in data.items()}
    data.pop(_NEEDS_A_KERNEL, None)
    return nbformat.from_dict({"output_type": kind, "data": data, "metadata": metadata or {}, **more})


_displays: dict[str, list[Any]] = {}
"""The outputs that were shown under each display id, in any cell."""


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        output = _output("display_data", data, metadata)
        display_id = (options.get("transient") or {}).get("display_id", "")
        for earlier in _displays.get(display_id, []):
            earlier.update(data=output["data"], metadata=output["metadata"])
        if not options.get("update"):
            _Shell.instance().add(output)
            if display_id:
                _displays.setdefault(display_id, []).append(output)

    def clear_output(self, wait: bool = False) -> None:
        callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
        if any(name.startswith("ipywidgets.") for name in callers):
            return  # A widget clears only its own area, never the cell.
        _Shell.instance().clears_at_next_output = wait
        if not wait:
            _Shell.instance().outputs.clear()


class _Result(DisplayHook):
    def write_output_prompt(self) -> None:
        """Notebooks number their own cells."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        _Shell.instance().add(_output("execute_result", format_dict, md_dict, execution_count=self.prompt_count))


class _Printed(io.StringIO):
    def __init__(self, stream: str) -> None:
        super().__init__()
        self._stream = stream

    def write(self, text: str) -> int:
        if text:
            _Shell.instance().add(nbformat.NotebookNode(output_type="stream", name=self._stream, text=text))
        return len(text)


def shell() -> Any:
    """The process's shell, which keeps no history and shows figures inline."""
    if not _Shell.initialized():
        config = Config({"HistoryManager": {"enabled": False}})
        ipython: Any = _Shell.instance(config=config, display_pub_class=_Publisher, displayhook_class=_Result)
        ipython.enable_matplotlib("inline")
        # After each cell, pyplot redraws the open figures. Put that behind the step that shows and closes them.
        plt.uninstall_repl_displayhook()
        plt.install_repl_displayhook()
    return _Shell.instance()


def clear_shell() -> None:
    """Undo all that a bundled notebook leaves behind. A user's own may change anything, so it gets a new process."""
    shell().reset()
    shell().display_formatter.mimebundle_formatter.type_printers.clear()
    forget_origins()


class InProcess(Engine):  # type: ignore[misc]
    @classmethod
    def execute_managed_notebook(
        cls,
        nb_man: Any,
        kernel_name: str,
        *,
        on_cell: Callable[[int, int], None],
        objects: dict[str, Any],
        with_lab_only: bool,
        **_: Any,
    ) -> None:
        """``objects`` take the place of parameters, which papermill can only write as literals."""
        skipping, cells = Skipping(shell().user_ns), nb_man.nb.cells
        total, number = sum(cell.cell_type == "code" and INJECTED not in tags(cell) for cell in cells), 0
        for index, cell in enumerate(cells):
            nb_man.cell_start(cell, index)
            if cell.cell_type == "markdown":
                skipping.read(cell.source)
            elif cell.cell_type == "code":
                if INJECTED not in tags(cell):
                    on_cell(number, total)
                    number += 1
                cell.update(outputs=[], execution_count=None)
                if with_lab_only or "lab-only" not in tags(cell):
                    _run_or_skip(cell, number, skipping)
                if INJECTED in tags(cell):
                    shell().user_ns.update(objects)
            nb_man.cell_complete(cell, index)


def tags(cell: dict[str, Any]) -> list[str]:
    return list(cell.get("metadata", {}).get("tags", []))


def _run_or_skip(cell: dict[str, Any], number: int, skipping: Skipping) -> None:
    ipython = shell()
    before = dict(ipython.user_ns)
    source, ipython.outputs = cell["source"], cell["outputs"]
    ipython.clears_at_next_output, ipython.error = False, None
    reason: str | None = skipping.rest
    if not reason:
        cell["execution_count"] = ipython.execution_count
        with redirect_stdout(_Printed("stdout")), redirect_stderr(_Printed("stderr")):
            result = ipython.run_cell(source, store_history=True)
        error = ipython.error or result.error_before_exec or result.error_in_exec
        if error is None:
            return
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise error  # The disk is full, which is not the cell's fault.
        reason = skipping.reason(error)
        if reason is None:
            raise CellFailed(f"code cell {number} failed{_line(error, source)}\n  {type(error).__name__}: {error}")
    show_skipped(reason)
    skipping.forget(ipython.transform_cell(source), before)


def _line(error: BaseException, source: str) -> str:
    """The line of the cell that the error came from, or else the cell's first."""
    lines, trace, number = source.strip("\n").splitlines() or [""], error.__traceback__, 1
    while trace:
        if trace.tb_frame.f_code.co_name == "<module>" and trace.tb_frame.f_globals is shell().user_global_ns:
            number = trace.tb_lineno
        trace = trace.tb_next
    return f" at: {lines[min(number, len(lines)) - 1].strip()}"
