"""Pseudonyms, and taking ids out of the text that reaches a report."""

import re
from collections.abc import Callable, Iterable

import pandas as pd

_EMAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_IPV4 = r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
_IPV6 = r"(?<![\w:])(?=[\da-f:]*(?:::|(?::[\da-f]+){7}))[\da-f:]{6,39}(?![\w:])"
_PLATFORM_ID = r"\b(?-i:A(?=[A-Z]*\d)[A-Z\d]{11,13}|(?=[a-f]*\d)[a-f\d]{24})\b"  # MTurk, Prolific
_PRIVATE = re.compile(rf"(?P<private>{_EMAIL}|{_IPV4}|{_IPV6}|{_PLATFORM_ID})|\w+(?:[.-]\w+)*", re.IGNORECASE)
_PIECE = re.compile(r"[^\W_]+")
_SHORTEST_ID_IN_TEXT = 5


class Pseudonyms:
    """Numbers people in order of first appearance, so a pseudonym says nothing about an id."""

    def __init__(self, columns: Iterable[pd.Series], *, enabled: bool) -> None:
        self.enabled = enabled
        originals = pd.concat([column.dropna().drop_duplicates().astype("str") for column in columns]).unique()
        width = max(3, len(str(len(originals))))
        self.names: dict[str, str] = {
            original: f"anon-{number:0{width}}" if enabled else original
            for number, original in enumerate(originals.tolist(), start=1)
        }
        self._by_lower_case = {original.lower(): name for original, name in self.names.items()}

    def identities(self) -> pd.DataFrame:
        return pd.DataFrame({"annotator": list(self.names.values()), "original": list(self.names)}, dtype="str")

    def of(self, annotators: pd.Series) -> pd.Series:
        """The pseudonym of each id."""
        return _map_distinct(annotators, self.names.__getitem__) if self.enabled else annotators

    def in_text(self, texts: pd.Series) -> pd.Series:
        """Free text without e-mail addresses, IP addresses, or ids that could not be ordinary words."""
        return _map_distinct(texts, self._scrub) if self.enabled else texts

    def in_paths(self, paths: pd.Series) -> pd.Series:
        """File names without ids: several tools name a file or folder after its annotator."""
        return _map_distinct(paths, self._scrub_path) if self.enabled else paths

    def _scrub(self, text: str) -> str:
        return _PRIVATE.sub(self._replace, text)

    def _replace(self, match: re.Match[str]) -> str:
        if match["private"]:
            return self._by_lower_case.get(match[0].lower(), "[removed]")
        whole = self._if_distinctive(match)
        return whole if whole != match[0] else _PIECE.sub(self._if_distinctive, whole)

    def _if_distinctive(self, match: re.Match[str]) -> str:
        word = match[0]
        name = self._by_lower_case.get(word.lower())
        if name is None or len(word) < _SHORTEST_ID_IN_TEXT:
            return word
        ordinary = word.isalpha() and not (word.isupper() and word in self.names)
        return word if ordinary else name

    def _scrub_path(self, path: str) -> str:
        def named(piece: re.Match[str]) -> str:
            return piece[0] if piece[0].isdigit() else self.names.get(piece[0], piece[0])

        parts = []
        for part in path.split("/"):
            stem, dot, suffix = part.rpartition(".")
            if part in self.names:
                parts.append(self.names[part])
            elif stem in self.names:
                parts.append(self.names[stem] + dot + suffix)
            else:
                parts.append(self._scrub(_PIECE.sub(named, part)))
        return "/".join(parts)


def _map_distinct(cells: pd.Series, change: Callable[[str], str]) -> pd.Series:
    codes, distinct = pd.factorize(cells.astype("str"))
    changed = pd.array(list(map(change, distinct.tolist())), dtype="str")
    return pd.Series(changed.take(codes, allow_fill=True), cells.index)
