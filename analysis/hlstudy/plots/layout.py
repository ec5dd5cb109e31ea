"""Where a figure's parts go: its Axes, and its legend."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.transforms import ScaledTranslation

from hlstudy.plots.style import FONT_SIZE

WIDTH = 6.3
_PADDING = 0.5
"""In font sizes."""
_BELOW_THE_LABEL = 0.42
"""In inches from a panel's lower edge."""
_MOST_STEPS, _MOST_STEPS_OF_HALF_WIDTH = 7, 4


class _AboveTheLegend(TightLayoutEngine):
    """Fits the Axes to what the legend leaves. It measures the labels once, where constrained layout does so twice."""

    def execute(self, fig: Figure) -> None:
        taken = max((legend.get_window_extent().y1 for legend in fig.legends), default=0)
        self.set(rect=(0, taken / fig.bbox.height, 1, 1))
        # Padding is counted in the font size of the moment, and a figure is laid out when it is shown.
        with plt.rc_context({"font.size": FONT_SIZE}):
            super().execute(fig)


class Panels(Figure):
    """A figure that grows to fit the plots that are drawn in it, and gives them one legend."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.set_size_inches(WIDTH, 1)
        self.keys: dict[Axes, dict[object, Artist]] = {}

    def make_room(self, ax: Axes, rows: int | None) -> None:
        grid = ax.get_gridspec()
        assert grid is not None
        # Panels that stand side by side share the label below them, so each needs less height.
        height = _size(rows)[1] * grid.nrows * (0.8 if grid.ncols > 1 else 1)
        self.set_figheight(max(height, self.get_figheight()))
        ax.locator_params(nbins=_MOST_STEPS_OF_HALF_WIDTH if grid.ncols > 1 else _MOST_STEPS)

    def add_shared_legend(self) -> None:
        """One legend for all. But keys that differ between wide panels, as by naming a value, stay with their own."""
        shared = {label: handle for keys in self.keys.values() for label, handle in keys.items()}
        wide = all(grid.ncols == 1 for ax in self.keys if (grid := ax.get_gridspec()))
        if wide and all(len(keys) < len(shared) for keys in self.keys.values()):
            for ax, keys in self.keys.items():
                below = ax.transAxes + ScaledTranslation(0, -_BELOW_THE_LABEL, self.dpi_scale_trans)
                place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
                ax.legend(handles=list(keys.values()), ncols=min(len(keys), 4), **place)
        elif shared:
            self.legend(handles=list(shared.values()), loc="outside upper center", ncols=min(len(shared), 4))


def add_axes(figure: Figure, place: Any = 111) -> Axes:
    # With a title's height left open, every drawing would measure all tick labels to keep it clear of them.
    with plt.rc_context({"axes.titley": 1}):
        ax: Axes = figure.add_subplot(place)
    return ax


def canvas(ax: Axes | None, *, rows: int | None = None) -> Axes:
    """``ax``, or a new one: as tall as its ``rows`` need, if it has rows."""
    if ax is None:
        ax = add_axes(plt.figure(figsize=_size(rows), layout=_AboveTheLegend(pad=_PADDING)))
        # One measurement is enough only if the ticks stay the same when the Axes is resized.
        ax.locator_params(nbins=_MOST_STEPS)
    elif isinstance(ax.figure, Panels):
        ax.figure.make_room(ax, rows)
    return ax


def matrix_canvas(ax: Axes | None, *, rows: int | None = None) -> Axes:
    """`canvas` for a grid of cells, whose labels may be slanted or on top, or which has a colour bar."""
    if ax is None:
        return plt.figure(figsize=_size(rows), layout="constrained").add_subplot()
    return canvas(ax, rows=rows)


def legend(ax: Axes, **options: Any) -> None:
    """A legend below the axes, where it hides nothing. In a user's figure of several, it goes inside."""
    handles = options.pop("handles", None) or ax.get_legend_handles_labels()[0]
    options = {"ncols": min(len(handles), 4), **options}
    figure = ax.get_figure(root=True)
    assert figure is not None
    if isinstance(figure, Panels):
        figure.keys.setdefault(ax, {}).update({handle.get_label(): handle for handle in handles})
    elif len(figure.axes) == 1 and isinstance(figure.get_layout_engine(), _AboveTheLegend):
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
