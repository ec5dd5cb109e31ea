"""Imported once by the process that notebooks are forked from, so that none of them pays for start-up."""

import gc
import sys
from contextlib import suppress
from importlib import import_module

_SLOW_AND_OPTIONAL = "rfc3987_syntax"
"""jsonschema imports it if it can, which builds a grammar for over a second. No notebook's schema uses it."""
_IN_NO_REPORT = {"browse", "pilot", "planner", "simulate"}
"""They bring ipywidgets, the collecting of responses, and SciPy's solvers."""


def _warm_up() -> None:
    sys.modules[_SLOW_AND_OPTIONAL] = None  # type: ignore[assignment]
    import nbformat

    del sys.modules[_SLOW_AND_OPTIONAL]
    import matplotlib.pyplot as plt

    import hlstudy
    from hlstudy.plots.style import FONT
    from hlstudy.workbook.engine import shell
    from hlstudy.workbook.figure_files import figure_files

    for name in set(dir(hlstudy)) - _IN_NO_REPORT:
        getattr(hlstudy, name)
    import_module("hlstudy.workbook.worker")
    shell()
    nbformat.validate(nbformat.v4.new_notebook())  # This compiles the schema.
    # What the first figure loads and looks up then serves every notebook.
    figure = plt.figure(figsize=(1, 1))
    for weight in ("normal", "bold"):
        figure.text(0, 0, "0", family=FONT, weight=weight)
    figure_files(figure)
    plt.close(figure)


# As the manual of gc.freeze advises for a process that forks.
gc.disable()
with suppress(OSError):  # On a full disk, the run says so itself.
    _warm_up()
gc.freeze()
gc.enable()
