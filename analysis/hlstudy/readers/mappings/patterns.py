"""The patterns of ``match``, which pick columns or keys by their names."""

import re

from hlstudy.readers.opening.files import Unreadable
from hlstudy.study.settings.whole import SETTINGS_FILE

_MOST_BLANKS = 4


def compiled(template: str) -> re.Pattern[str]:
    """``Answer.{sentence}.on`` as a regular expression. ``*`` matches anything, and a space any spaces or breaks."""
    pieces = re.split(r"\{([A-Za-z]\w*)\}", template, flags=re.ASCII)
    names = pieces[1::2]
    if len(set(names)) < len(names) or len(names) + template.count("*") > _MOST_BLANKS:
        raise Unreadable(SETTINGS_FILE, f"match = {template!r} has too many blanks", "Use up to four, each once.")
    parts = (f"(?P<{piece}>.+?)" if i % 2 else _literal(piece) for i, piece in enumerate(pieces))
    return re.compile("".join(parts), re.IGNORECASE | re.DOTALL)


def _literal(text: str) -> str:
    return r"\s+".join(re.escape(word).replace(r"\*", ".*") for word in re.split(r"\s+", text))
