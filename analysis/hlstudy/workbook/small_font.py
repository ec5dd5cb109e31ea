"""The figures' font, cut down to the characters that most of them use.

For every PDF, Matplotlib parses each font in use to embed its letters. With the 6,000 glyphs of DejaVu Sans, that takes
longer than the drawing: a fifth of the time of a whole run.
"""

import atexit
import os
import shutil
import string
import tempfile
from functools import cache
from pathlib import Path

from fontTools import subset
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from hlstudy.plots.style import FONT

_CHARACTERS = f"{string.ascii_letters}{string.digits}{string.punctuation} α−◇•…“”’"
_SHAPING_TABLES = ("GDEF", "GPOS", "GSUB", "MATH")
"""These characters need none of them. Kerning has a table of its own."""


def prefer_small_font(figure: Figure) -> None:
    """For each text that has no other characters. The figure must have been drawn, so that its ticks have labels."""
    for text in figure.findobj(Text):
        if not text.get_text() or not set(text.get_text()) <= {*_CHARACTERS, "\n"}:
            continue
        families, weight = text.get_fontfamily(), text.get_fontweight()
        is_upright = text.get_fontstyle() == "normal" and text.get_stretch() == "normal"
        is_maths = text.get_parse_math() and "$" in text.get_text()
        if families[0] == FONT and weight in ("normal", "bold") and is_upright and not is_maths:
            text.set_fontfamily(_small_font(weight))


@cache
def _small_font(weight: str) -> str:
    """Make it known to Matplotlib until this process ends, and return its name."""
    options = subset.Options(legacy_kern=True, hinting=False, drop_tables=["FFTM"])
    path = Path(_folder(), f"{weight}-{os.getpid()}.ttf")
    whole = font_manager.FontProperties(family=[FONT], style="normal", weight=weight, stretch="normal")
    with subset.load_font(font_manager.findfont(whole), options) as font:
        for table in _SHAPING_TABLES:
            if table in font:
                del font[table]
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=_CHARACTERS)
        subsetter.subset(font)
        font.save(path)
    name = f"{FONT}, common characters, {weight}"
    entry = font_manager.FontEntry(fname=str(path), name=name, weight=weight, size="scalable")
    font_manager.fontManager.ttflist.append(entry)
    return name


@cache
def _folder() -> str:
    """Forked processes share it, since they end without tidying up."""
    folder = tempfile.mkdtemp(prefix="hlstudy-font-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
