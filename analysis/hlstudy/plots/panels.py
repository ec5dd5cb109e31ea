"""A panel for each criterion."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from hlstudy.errors import StudyError
from hlstudy.plots.layout import WIDTH
from hlstudy.plots.style import short


def per_criterion(draw: Callable[..., Axes]) -> Callable[..., Axes]:
    """Title a plot with its criterion. A table of several gets a panel for each, and the first is returned."""

    @wraps(draw)
    def in_panels(table: pd.DataFrame, *, ax: Axes | None = None, **options: Any) -> Axes:
        parts = [part for _, part in table.groupby("criterion", sort=False)] if "criterion" in table else [table]
        if len(parts) == 1:
            return _titled(draw(table, ax=ax, **options), table)
        if ax is not None:
            raise StudyError("The table has several criteria, and one Axes holds one. Give the measure criterion=.")
        # A trial drawing says how tall a panel must be.
        trial = draw(parts[0], ax=None, **options).get_figure(root=True)
        assert trial is not None
        height = trial.get_figheight()
        plt.close(trial)
        across = 2 if "system" in table or "winner" in table else 1
        down = math.ceil(len(parts) / across)
        figure = plt.figure(figsize=(WIDTH, height * down * (0.8 if across > 1 else 1)), layout="constrained")
        panels = []
        for number, part in enumerate(parts, start=1):
            panel = _titled(draw(part, ax=figure.add_subplot(down, across, number), **options), part)
            if across > 1 and len({part["best"].iloc[0] for part in parts}) == 1:
                figure.supxlabel(panel.get_xlabel(), fontsize=9)
                panel.set_xlabel("")
            panels.append(panel)
        return panels[0]

    return in_panels


def _titled(ax: Axes, table: pd.DataFrame) -> Axes:
    if "criterion" in table and table["criterion"].iloc[0] != table["by"].iloc[0]:
        ax.set_title(short(table["criterion"].iloc[0]), loc="left", fontsize=9, fontweight="bold")
    return ax
