"""A panel for each part of a table, such as each criterion or each group."""

import math
import textwrap
from collections.abc import Callable
from functools import update_wrapper
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hlstudy.errors import StudyError
from hlstudy.grouped import group_column, unstack
from hlstudy.plots.layout import Panels, add_axes
from hlstudy.plots.style import SYSTEM_ORDER, short

PANEL_COLUMNS = ("criterion",)
"""The columns that stack several results in one table. Each combination of their values gets a panel."""
_LONGEST_LINE_OF_HALF_WIDTH = 34


class InPanels:
    """A plot of one result that draws a table of several, with a titled panel for each. The first is returned.

    Each group of a table that stacks groups is one result, and so is each value of ``columns`` within it.
    """

    def __init__(self, draw: Callable[..., Axes], columns: tuple[str, ...]) -> None:
        update_wrapper(self, draw)
        self._draw, self._columns = draw, columns

    def __call__(self, table: pd.DataFrame, *, ax: Axes | None = None, **options: Any) -> Axes:
        groups = _in_one_order(unstack(table)) or {"": table}
        columns = [column for column in self._columns if column in table and column != group_column(table)]
        parts = [(group, part) for group, rows in groups.items() for part in _parts(rows, columns)]
        if len(parts) == 1:
            group, part = parts[0]
            return _titled(self._draw(part, ax=ax, **options), group, part, columns)
        if ax is not None and len(groups) > 1:
            raise StudyError("One Axes holds one group, and the table has several. Measure study.where(...) instead.")
        if ax is not None:
            column = columns[0]
            raise StudyError(f"One Axes holds one {column}, and the table has several. Give the measure {column}=.")

        # Longer labels need the whole width, and so does a plot that does not share it between criteria.
        across = 2 if columns and ("system" in table or "winner" in table) else 1
        if across > 1 and len(groups) > 1:  # Groups stand next to each other, since they are what the reader compares.
            criteria = list(table[columns[0]].unique())
            parts.sort(key=lambda one: criteria.index(one[1][columns[0]].iloc[0]))
        figure = plt.figure(FigureClass=Panels, layout="constrained")
        assert isinstance(figure, Panels)
        grid = figure.add_gridspec(math.ceil(len(parts) / across), across)
        panels = [
            _titled(self._draw(part, ax=add_axes(figure, grid[number]), **options), group, part, columns)
            for number, (group, part) in enumerate(parts)
        ]
        if len(groups) > 1 and "system" in table:
            _share_scales(panels, [tuple(part[columns].iloc[0]) for _, part in parts])
        if across > 1:
            _fit_xlabels(figure, panels)
        figure.add_shared_legend()
        return panels[0]


def in_panels(draw: Callable[..., Axes]) -> Callable[..., Axes]:
    """Give a plot a panel for each criterion, as well as for each group."""
    return InPanels(draw, PANEL_COLUMNS)


def _parts(table: pd.DataFrame, columns: list[str]) -> list[pd.DataFrame]:
    varying = [column for column in columns if table[column].nunique() > 1]
    return [part for _, part in table.groupby(varying, sort=False)] if varying else [table]


def _in_one_order(groups: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """With the systems of every group in the order in which the table first names them."""
    column = next((name for name in ("system", "winner") if all(name in part for part in groups.values())), None)
    if len(groups) < 2 or column is None:
        return groups
    systems = pd.Index(pd.concat([part[column] for part in groups.values()]).unique())
    ordered = {}
    for group, part in groups.items():
        # Systems that never met are not on one scale, so each such set stays together.
        keys = [systems.get_indexer(part[column]), *([part["component"]] if "component" in part else [])]
        ordered[group] = part.iloc[np.lexsort(keys)].reset_index(drop=True)
        ordered[group].attrs[SYSTEM_ORDER] = list(systems)
    return ordered


def _share_scales(panels: list[Axes], questions: list[tuple[Any, ...]]) -> None:
    """One horizontal scale for the groups' answers to one question. A grid of cells has no scale."""
    for question in set(questions):
        alike = [panel for panel, own in zip(panels, questions, strict=True) if own == question]
        if not any(panel.images or panel.xaxis_inverted() for panel in alike):
            ends = [end for panel in alike for end in panel.get_xlim()]
            for panel in alike:
                panel.set_xlim(min(ends), max(ends))


def _titled(ax: Axes, group: str, part: pd.DataFrame, columns: list[str]) -> Axes:
    # A study that names no criteria has one, which is called after its kind of judgement.
    kind = part["by"].iloc[0] if "by" in part else None
    names = [name for name in (str(part[column].iloc[0]) for column in columns) if name != kind]
    if title := ", ".join(short(name) for name in (group, *names) if name):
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
