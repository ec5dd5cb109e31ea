"""A figure as PDF and PNG. It is drawn once, as the PDF, and the PNG is a picture of that page."""

import io
import warnings
from typing import NamedTuple

import matplotlib.pyplot as plt
import png
import pypdfium2
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from hlstudy.plots.style import settings
from hlstudy.workbook.small_font import prefer_small_font

_DOTS_PER_INCH = 200
_DOTS_PER_METRE = round(_DOTS_PER_INCH / 0.0254)
_POINTS_PER_INCH = 72
_COMPRESSION = 3
"""Of 9. Higher levels take longer, and make a chart little smaller."""


class FigureFiles(NamedTuple):
    pdf: bytes
    png: bytes


def figure_files(figure: Figure) -> FigureFiles:
    pdf = _as_pdf(figure)
    return FigureFiles(pdf, _as_png(pdf, opaque=to_rgba(figure.get_facecolor())[3] == 1))


def _as_pdf(figure: Figure) -> bytes:
    file = io.BytesIO()
    with plt.rc_context(settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        prefer_small_font(figure)
        _lay_out(figure)
        figure.savefig(file, format="pdf", dpi=_DOTS_PER_INCH, metadata={"CreationDate": None})
    return file.getvalue()


def _lay_out(figure: Figure) -> None:
    """Once and for all. While a figure has a layout engine, savefig draws it twice."""
    for ax in figure.axes:
        if not ax.get_ylabel():  # To place even an empty label, every drawing would measure the tick labels.
            ax.yaxis.set_label_coords(0, 0.5)
    if engine := figure.get_layout_engine():
        figure.set_dpi(_POINTS_PER_INCH)
        with plt.rc_context({"text.hinting": "no_hinting"}):  # Text is measured as the PDF will have it.
            engine.execute(figure)
        figure.set_layout_engine(None)


def _as_png(pdf: bytes, *, opaque: bool) -> bytes:
    background = (255, 255, 255, 255) if opaque else (255, 255, 255, 0)
    # PDFium rounds the size up, so a rounding error must not add a pixel.
    scale = _DOTS_PER_INCH / _POINTS_PER_INCH * (1 - 1e-6)
    with pypdfium2.PdfDocument(pdf) as document:
        bitmap = document[0].render(scale=scale, fill_color=background, rev_byteorder=True)
    # Pillow would try five filters on every row, which takes twice as long and makes a chart no smaller.
    writer = png.Writer(
        bitmap.width,
        bitmap.height,
        greyscale=False,
        alpha=not opaque,
        compression=_COMPRESSION,
        x_pixels_per_unit=_DOTS_PER_METRE,
        y_pixels_per_unit=_DOTS_PER_METRE,
        unit_is_meter=True,
    )
    file = io.BytesIO()
    writer.write_packed(file, (row.tobytes() for row in bitmap.to_numpy()))
    return file.getvalue()
