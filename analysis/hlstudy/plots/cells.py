"""The layout with a shaded cell for each row and column."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from numpy.typing import ArrayLike

from hlstudy.plots.style import INK

_DARK = 0.55
"""The share from which a shade of blue needs white text."""


def cells(ax: Axes, values: ArrayLike, **shading: Any) -> QuadMesh:
    """The cell of row r and column c is centred on (c, r), with the first row on top. NaN stays blank."""
    values = np.asarray(values, dtype=float)
    rows, columns = values.shape
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    mesh = ax.pcolormesh(*edges, values, edgecolors="white", linewidth=1, **shading)
    ax.set_ylim(rows - 0.5, -0.5)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return mesh


def share_cells(ax: Axes, shares: ArrayLike, texts: ArrayLike | None) -> None:
    """`cells` for values from 0 to 1, each with its text if there are any."""
    shares = np.asarray(shares, dtype=float)
    cells(ax, shares, cmap="Blues", vmin=0, vmax=1)
    if texts is None:
        return
    texts = np.asarray(texts)
    for row, column in np.argwhere(~np.isnan(shares)):
        ink = "white" if shares[row, column] > _DARK else INK
        ax.text(column, row, texts[row, column], ha="center", va="center", fontsize=8, color=ink, in_layout=False)
