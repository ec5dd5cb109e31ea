"""A panel for each part of a table, such as each criterion."""

import math
import textwrap
from collections.abc import Callable
from functools import wraps
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from hlstudy.errors import StudyError
from hlstudy.plots.drawing import first
from hlstudy.plots.layout import Panels, add_axes
from hlstudy.plots.style import short

PANEL_COLUMNS = ("criterion",)
"""The columns that stack several results in one table. Each combination of their values gets a panel."""
_LONGEST_LINE_OF_HALF_WIDTH = 34


def in_panels(draw: Callable[..., Axes]) -> Callable[..., Axes]:
    """Let a plot of one result draw a table of several, with a titled panel for each. The first is returned."""

    @wraps(draw)
    def panelled(table: pd.DataFrame, *, ax: Axes | None = None, **options: Any) -> Axes:
        varying = [column for column in PANEL_COLUMNS if column in table and table[column].nunique() > 1]
        if not varying:
            return _titled(draw(table, ax=ax, **options), table)
        if ax is not None:
            column = varying[0]
            raise StudyError(f"One Axes holds one {column}, and the table has several. Give the measure {column}=.")
        parts = [part for _, part in table.groupby(varying, sort=False)]
        across = 2 if "system" in table or "winner" in table else 1  # Longer labels need the whole width.
        figure = plt.figure(FigureClass=Panels, layout="constrained")
        assert isinstance(figure, Panels)
        grid = figure.add_gridspec(math.ceil(len(parts) / across), across)
        panels = [
            _titled(draw(part, ax=add_axes(figure, grid[number]), **options), part) for number, part in enumerate(parts)
        ]
        if across > 1:
            _fit_xlabels(figure, panels)
        figure.add_shared_legend()
        return panels[0]

    return panelled


def _titled(ax: Axes, part: pd.DataFrame) -> Axes:
    # A study that names no criteria has one, which is called after its kind of judgement.
    names = [first(part, column) for column in PANEL_COLUMNS if column in part]
    if title := ", ".join(short(name) for name in names if name != first(part, "by")):
        ax.set_title(title, loc="left", fontsize=9, fontweight="bold")
    return ax


def _fit_xlabels(figure: Panels, panels: list[Axes]) -> None:
    """One label below panels that stand side by side, but only if it is true of them all."""
    labels = [panel.get_xlabel() for panel in panels]
    is_shared = len(set(labels)) == 1
    if is_shared:
        figure.supxlabel(labels[0], fontsize=9)
    for panel, label in zip(panels, labels, strict=True):
        panel.set_xlabel("" if is_shared else textwrap.fill(label, _LONGEST_LINE_OF_HALF_WIDTH))
