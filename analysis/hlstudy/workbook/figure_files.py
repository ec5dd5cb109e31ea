"""A figure as PNG and PDF, laid out once."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
from fontTools import subset
from matplotlib.figure import Figure

from hlstudy.plots.style import settings

_DOTS_PER_INCH = 200
_NO_DATES: dict[str, dict[str, Any]] = {"png": {"Software": None}, "pdf": {"CreationDate": None}}


def figure_files(figure: Figure, formats: list[str]) -> dict[str, bytes]:
    files = {}
    with plt.rc_context(settings()), warnings.catch_warnings(), _without_shaping_tables():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if engine := figure.get_layout_engine():  # With one, each savefig would draw the figure twice.
            figure.set_dpi(_DOTS_PER_INCH)
            engine.execute(figure)
            figure.set_layout_engine(None)
        for kind in formats:
            file = io.BytesIO()
            figure.savefig(file, format=kind, dpi=_DOTS_PER_INCH, metadata=_NO_DATES[kind])
            files[kind] = file.getvalue()
    return files


@contextmanager
def _without_shaping_tables() -> Iterator[None]:
    """A PDF places each glyph itself, so its fonts need no tables for that. Subsetting them is most of saving it."""
    usual = subset.Options

    def options(**given: Any) -> Any:
        made = usual(**given)
        made.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "kern"]
        return made

    subset.Options = options
    try:
        yield
    finally:
        subset.Options = usual
