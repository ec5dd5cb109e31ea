"""Imported once by the process that notebooks are forked from, so that none of them pays for start-up."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

_SLOW_AND_OPTIONAL = "rfc3987_syntax"
"""jsonschema imports it if it can, which builds a grammar for over a second. No notebook's schema uses it."""


def _warm_up() -> None:
    sys.modules[_SLOW_AND_OPTIONAL] = None  # type: ignore[assignment]
    import nbformat

    del sys.modules[_SLOW_AND_OPTIONAL]
    import matplotlib.pyplot as plt

    import hlstudy
    from hlstudy.plots.style import settings
    from hlstudy.workbook.engine import shell
    from hlstudy.workbook.figure_files import figure_files

    for name in dir(hlstudy):
        getattr(hlstudy, name)
    import_module("hlstudy.workbook.worker")
    shell()
    nbformat.validate(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()]))
    # What the first figure loads and looks up then serves every notebook.
    with plt.rc_context(settings()):
        figure = plt.figure(figsize=(1, 1))
        for size in (8, 9):
            figure.text(0, 0, "0", size=size)
    figure_files(figure)
    plt.close(figure)


# The last thing at exit. This process has nothing to write, and taking its modules apart would hold up a pipe's reader.
atexit.register(os._exit, 0)
# Imports make many objects and free few, so collecting garbage meanwhile only costs time.
gc.disable()
with suppress(OSError):  # On a full disk, the run says so itself.
    _warm_up()
gc.freeze()
gc.enable()
