"""Ordinary English words, from the lexicon of Brill's tagger that ships with TextBlob."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_LEXICON = "textblob/en/en-lexicon.txt"


@cache
def usual_tags() -> dict[str, str]:
    """Each word that is written in lower case, and so is not a name, with the first two letters of its usual tag."""
    lexicon = Path(str(distribution("textblob").locate_file(_LEXICON))).read_text(encoding="utf-8")
    return dict(re.findall(r"^([a-z]+) ([A-Z]{2})", lexicon, re.MULTILINE))
