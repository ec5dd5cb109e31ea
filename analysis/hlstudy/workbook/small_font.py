"""The figures' font, cut down to the characters that most of them use.

For every PDF, Matplotlib parses each font in use to embed its letters. With the 6,000 glyphs of DejaVu Sans, that takes
longer than the drawing: a fifth of the time of a whole run.
"""

import atexit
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

_NAME = f"{FONT}, common characters"
_CHARACTERS = f"{string.ascii_letters}{string.digits}{string.punctuation} α−◇•…“”’"
_SHAPING_TABLES = ("GDEF", "GPOS", "GSUB", "MATH")
"""These characters need none of them. Kerning has a table of its own."""


def prefer_small_font(figure: Figure) -> None:
    """Put it ahead of the whole font, which Matplotlib falls back on for any other character."""
    for text in figure.findobj(Text):
        families = text.get_fontfamily()
        is_regular = text.get_fontweight() == "normal" and text.get_fontstyle() == "normal"
        is_maths = text.get_parse_math() and "$" in text.get_text()
        if families[0] == FONT and is_regular and text.get_stretch() == "normal" and not is_maths:
            text.set_fontfamily([_small_font(), *families])


@cache
def _small_font() -> str:
    """Make it known to Matplotlib until this process ends, and return its name."""
    options = subset.Options(legacy_kern=True, hinting=False, drop_tables=["FFTM"])
    folder = tempfile.mkdtemp(prefix="hlstudy-font-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder, "small.ttf")
    regular = font_manager.FontProperties(family=[FONT], style="normal", weight="normal", stretch="normal")
    with subset.load_font(font_manager.findfont(regular), options) as font:
        for table in _SHAPING_TABLES:
            if table in font:
                del font[table]
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=_CHARACTERS)
        subsetter.subset(font)
        font.save(path)
    font_manager.fontManager.ttflist.append(font_manager.FontEntry(fname=str(path), name=_NAME, size="scalable"))
    return _NAME
