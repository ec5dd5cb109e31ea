"""The look of every figure. It applies while a plot is drawn, and changes no global setting."""

import textwrap
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.text import Text

from hlstudy.errors import MissingData
from hlstudy.views.provenance import provenance
from hlstudy.watching import announce

P = ParamSpec("P")
INK, GREY, PALE = "#222222", "#767676", "#d9d9d9"
BLUE, ORANGE = "#0072b2", "#d55e00"
PALETTE = (BLUE, "#e69f00", "#009e73", "#cc79a7", ORANGE, "#56b4e9", "#882255", "#999933")
"""Okabe and Ito's colours, and two of Tol's: safe for colour-blind readers."""
FONT = "DejaVu Sans"

_LONGEST_LABEL = 34
_OTHER_SCRIPTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai"),
    *("Arial Unicode MS", "PingFang SC", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)


@cache
def settings() -> dict[Any, Any]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return {
        "font.family": [FONT, *[name for name in _OTHER_SCRIPTS if name in installed]],
        "font.size": 9,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.axisbelow": True,
        "grid.color": "#ebebeb",
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "text.parse_math": False,
        "text.usetex": False,
        "pdf.fonttype": 42,
    }


def plot(draw: Callable[Concatenate[pd.DataFrame, P], Axes]) -> Callable[Concatenate[pd.DataFrame, P], Axes]:
    """Draw in the house style, keep users' text from being read as maths, and label simulated data."""

    @wraps(draw)
    def styled(table: pd.DataFrame, /, *args: P.args, **kwargs: P.kwargs) -> Axes:
        if table.empty:
            raise MissingData("There is nothing to draw.")
        with plt.rc_context(settings()):
            ax = draw(table, *args, **kwargs)
            if notes := provenance(table):
                ax.set_title(textwrap.fill(". ".join(notes), 62), loc="right", fontsize=8, color=ORANGE)
            ours = ax if kwargs.get("ax") else ax.figure
            for text in ours.findobj(Text):
                text.set_parse_math(False)
        announce(draw.__name__, (table, *args), kwargs, ax)
        return ax

    return styled


def short(label: object, longest: int = _LONGEST_LABEL) -> str:
    """A label on one line, with the middle cut out of a long one."""
    text = " ".join(str(label).split())
    return text if len(text) <= longest else f"{text[: longest - 12]}…{text[-11:]}"


def in_order(table: pd.DataFrame) -> list[str]:
    """The systems of a table with a row for each. Measures give them best first."""
    return list(table["system"].unique())


def by_mean(table: pd.DataFrame, system: str, value: str) -> list[str]:
    """The systems of a table with many rows for each, best first."""
    low_is_best = value == "score" and table["best"].iloc[0] == "low"
    return list(table.groupby(system)[value].mean().sort_values(ascending=low_is_best, kind="stable").index)


def colours(table: pd.DataFrame, systems: Any) -> list[str]:
    """One colour for each of the study's systems in every figure, and grey for built-in methods beside them."""
    own = list(table.attrs.get("systems", sorted(set(systems))))
    if not own:
        return [BLUE] * len(systems)
    palette = PALETTE if len(own) <= len(PALETTE) else (BLUE,) * len(own)
    return [palette[own.index(name)] if name in own else GREY for name in systems]
