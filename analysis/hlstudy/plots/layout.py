"""Where a figure's parts go: its Axes, and its legend."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

WIDTH = 6.3
_PADDING = 0.5
"""In font sizes."""
_MOST_STEPS = 7


class _AboveTheLegend(TightLayoutEngine):
    """Fits the Axes to what the legend leaves. It measures the labels once, where constrained layout does so twice."""

    def execute(self, fig: Figure) -> None:
        taken = max((legend.get_window_extent().y1 for legend in fig.legends), default=0)
        self.set(rect=(0, taken / fig.bbox.height, 1, 1))
        super().execute(fig)


def canvas(ax: Axes | None, *, rows: int | None = None) -> Axes:
    """``ax``, or a new one: as tall as its ``rows`` need, if it has rows."""
    if ax is not None:
        return ax
    # With a title's height left open, every drawing would measure all tick labels to keep it clear of them.
    with plt.rc_context({"axes.titley": 1}):
        ax = plt.figure(figsize=_size(rows), layout=_AboveTheLegend(pad=_PADDING)).add_subplot()
    # One measurement is enough only if the ticks stay the same when the Axes is resized.
    ax.locator_params(nbins=_MOST_STEPS)
    return ax


def matrix_canvas(ax: Axes | None, *, rows: int | None = None) -> Axes:
    """`canvas` for a grid of cells, whose labels may be slanted or on top, or which has a colour bar."""
    return ax or plt.figure(figsize=_size(rows), layout="constrained").add_subplot()


def legend(ax: Axes, **options: Any) -> None:
    """A legend below the axes, where it hides nothing. In a figure of several, it goes inside."""
    handles = options.pop("handles", None) or ax.get_legend_handles_labels()[0]
    options = {"ncols": min(len(handles), 4), **options}
    figure = ax.get_figure(root=True)
    assert figure is not None
    if len(figure.axes) == 1 and isinstance(figure.get_layout_engine(), _AboveTheLegend):
        figure.legend(handles=handles, loc="lower center", borderaxespad=0.1, **options)
    elif len(figure.axes) == 1 and figure.get_constrained_layout():
        figure.legend(handles=handles, loc="outside lower center", **options)
    else:
        ax.legend(handles=handles, loc="best", **options | {"ncols": 1})


def _size(rows: int | None) -> tuple[float, float]:
    if rows is None:
        return WIDTH, 3.2
    row_height = 0.3 if rows <= 12 else 0.2
    return WIDTH, max(1.9, 1.0 + rows * row_height)
