"""Imported once by the process that notebooks are forked from, so that none of them pays for start-up."""

import io
from importlib import import_module

import matplotlib.pyplot as plt
import nbformat

import hlstudy
from hlstudy.plots.style import settings
from hlstudy.workbook.engine import shell

for _name in dir(hlstudy):
    getattr(hlstudy, _name)
import_module("hlstudy.workbook.worker")
shell()
nbformat.validate(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()]))
with plt.rc_context(settings()):
    _figure = plt.figure(figsize=(1, 1))
    _figure.text(0, 0, "0")
    for _format in ("png", "pdf"):
        _figure.savefig(io.BytesIO(), format=_format)
    plt.close(_figure)
