"""Is this the same person? Exclusions, Prolific's statuses, the store, the tables and pseudonyms all ask here."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
_PROLIFIC_MAIL = "@email.prolific.com", "@email.prolific.co", "@email.prolific.ac"
_FLOAT = re.compile(r"(\d+)\.0+")
_FRACTION = re.compile(r"\d+\.\d*[1-9]\d*")


@lru_cache(maxsize=2**16)
def person_key(annotator: str) -> str:
    """The same for ids that differ only as typing and pasting make them.

    That is in letter case, invisible characters, spaces around them, a final full stop, or by being the address
    that Prolific gives each participant.
    """
    visible = annotator
    if not annotator.isascii():
        visible = "".join(c for c in unicodedata.normalize("NFKC", annotator) if unicodedata.category(c) != "Cf")
    key = visible.strip().rstrip(". ").lower() or annotator
    return key.rpartition("@")[0] if key.endswith(_PROLIFIC_MAIL) else key


def as_whole_number(key: str) -> str:
    return found[1] if "." in key and (found := _FLOAT.fullmatch(key)) else key


class Keys:
    """`person_key`, with what only a whole study can settle.

    pandas and R save 101 as 101.0 in a column with blanks, so those are usually one person. They are not where our
    server met both, since a link passes through neither. Beside an id such as 1.1, nothing says.
    Single letters that our server did not meet are a researcher's codes, so ``a`` and ``A`` are two people.
    """

    def __init__(self, ids: Iterable[str], served: Iterable[str]) -> None:
        self._served = set(map(person_key, served))
        self._visitors = Counter(map(as_whole_number, self._served))
        self._all = self._served | set(map(person_key, ids))
        self._has_fractions = any(map(_FRACTION.fullmatch, self._all))

    def of(self, annotator: str) -> str:
        key = person_key(annotator)
        if len(annotator) == 1 and key not in self._served:
            return annotator
        whole = as_whole_number(key)
        return key if self._has_fractions or self._visitors[whole] > 1 else whole

    def in_doubt(self, annotator: str) -> bool:
        """Whether this is a ``1.0`` that may or may not be the study's ``1``."""
        key = self.of(annotator)
        whole = as_whole_number(key)
        return key != whole and whole in self._all and not {key, whole} <= self._served
