"""A figure as PDF and PNG. It is laid out once, for both."""

import io
import warnings
from typing import NamedTuple

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from hlstudy.plots.style import settings
from hlstudy.workbook.small_font import prefer_small_font

_DOTS_PER_INCH = 200
_COMPRESSION = 2
"""Of 9. Higher levels take longer, and make a chart little smaller."""


class FigureFiles(NamedTuple):
    pdf: bytes
    png: bytes


def figure_files(figure: Figure, *, with_pdf: bool = True) -> FigureFiles:
    pdf, png = io.BytesIO(), io.BytesIO()
    engine, dpi = figure.get_layout_engine(), figure.get_dpi()
    with plt.rc_context(settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.set_dpi(_DOTS_PER_INCH)  # so that the PNG can reuse the layout's measurements of text
        for ax in figure.axes:
            if not ax.get_ylabel():  # To place even an empty label, every drawing would measure the tick labels.
                ax.yaxis.set_label_coords(0, 0.5)
        if engine:  # While a figure has one, each savefig draws it twice.
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(png, format="png", dpi=_DOTS_PER_INCH, pil_kwargs={"compress_level": _COMPRESSION})
        if with_pdf:
            prefer_small_font(figure)
            figure.savefig(pdf, format="pdf", dpi=_DOTS_PER_INCH, metadata={"CreationDate": None})
    figure.set_dpi(dpi)
    figure.set_layout_engine(engine)
    return FigureFiles(pdf.getvalue(), png.getvalue())
