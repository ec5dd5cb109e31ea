"""Pseudonyms, and the one scrub that takes people's ids out of every table."""

import json
import re
from collections.abc import Callable, Iterable

import pandas as pd

from hlstudy.study.building.people.id_search import IdSearch, identifies, lower
from hlstudy.study.coded import is_coded, respelt
from hlstudy.study.responses import IDENTICAL
from hlstudy.study.schema import TABLES

REMOVED = "[removed]"
_EMAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_IPV4 = r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
_IPV6 = r"(?<![\w:])(?=[\da-f:]*(?:::|(?::[\da-f]+){7}))[\da-f:]{6,39}(?![\w:])"
_MTURK = r"(?-i:(?<![A-Z\d])A(?=[A-Z]*\d)[A-Z\d]{11,13}(?![A-Z\d]))"
_PROLIFIC = r"(?<![a-f\d])(?=[a-f]*\d)[a-f\d]{24}(?![a-f\d])"
_ASSIGNMENT = r"(?-i:(?<![A-Z\d])3(?=\d*[A-Z])[A-Z\d]{29}(?![A-Z\d]))"
_QUALTRICS = r"(?-i:(?<![A-Za-z\d])R_[A-Za-z\d]{15}(?![A-Za-z\d]))"
_ANYONES = re.compile("|".join([_EMAIL, _IPV4, _IPV6, _MTURK, _ASSIGNMENT, _PROLIFIC, _QUALTRICS]), re.IGNORECASE)
"""What identifies a person even if they are not in the study."""

_SYSTEMS = ("system", "left", "right", "winner")
_NAMES = ("document", "part_of", "sentence", "comparison", "criterion", "metric", "label")
_OURS = ("table", "read_as", "side", "phase", "choice", "blocks")
_PROSE = ("documents", "sentences", "spans", "system_spans", "summaries", "references")
_SHORTEST_IN_PROSE, _SHORTEST_PLATFORM_ID = 8, 12


def may_be_a_platforms(ids: pd.Series) -> bool:
    """Whether any is like the id of a submission, response or session, by which a platform could find a person."""
    return bool(ids.str.contains(r"[0-9A-Za-z]{12}|@|\d+\.\d+\.\d+\.\d").any())


def _may_be_anyones(id_: str) -> bool:
    """A quick first test for `_ANYONES`: it has an address's signs, or is as long as the shortest platform's id."""
    return len(id_) >= _SHORTEST_PLATFORM_ID or "@" in id_ or "." in id_ or ":" in id_


def without_anyones_id(cells: pd.Series) -> pd.Series:
    return _changed(cells, lambda cell: _ANYONES.sub(REMOVED, cell))


class Pseudonyms:
    """Numbers people in order of first appearance, so a pseudonym says nothing about an id."""

    def __init__(
        self, columns: Iterable[pd.Series], *, enabled: bool, other_ids: Iterable[str] = (), systems: Iterable[str] = ()
    ) -> None:
        """``other_ids`` get no pseudonym, and are removed wherever they could identify someone."""
        self.enabled = enabled
        originals = pd.concat([pd.Series(column.unique()).astype("str") for column in columns]).dropna().unique()
        width = max(3, len(str(len(originals))))
        self.names: dict[str, str] = {
            original: f"anon-{number:0{width}}" if enabled else original
            for number, original in enumerate(originals.tolist(), start=1)
        }
        self._by_lower_case = {lower(original): name for original, name in self.names.items()}
        telling = [id_ for id_ in dict.fromkeys([*self.names, *other_ids]) if enabled and identifies(id_)]
        self._anywhere = IdSearch(telling)
        # In a document, "Alice" is more likely a character than the annotator of that name.
        self._in_prose = IdSearch(id_ for id_ in telling if not id_.isalpha() and len(id_) >= _SHORTEST_IN_PROSE)
        self._renamed: dict[str, str] = {}
        # Systems keep their names, since results are read by them. Only an address or a platform's id is no chance.
        self._in_systems = IdSearch(id_ for id_ in telling if _may_be_anyones(id_) and _ANYONES.search(id_))
        self.named_after_people: dict[str, str] = {}
        """Systems that may be a person's own work, with that person. The system BART is not the annotator Bart."""
        for system in systems:
            rest = _substituted(system, self._in_systems, lambda _: " ")
            for found in (rest[start:end] for start, end in self._anywhere.find(rest)):
                if found in telling or not found.isalpha():
                    self.named_after_people[system] = found
                self._by_lower_case.pop(lower(found), None)  # or a note on BART would say which pseudonym is Bart's

    def identities(self) -> pd.DataFrame:
        return pd.DataFrame({"annotator": list(self.names.values()), "original": list(self.names)}, dtype="str")

    def scrubbed(self, table: str, frame: pd.DataFrame, owners: dict[str, str]) -> pd.DataFrame:
        """The table with no id in any column. ``owners`` has the annotator of each file that is one person's work."""
        if not self.enabled:
            return frame
        frame = frame.copy(deep=False)
        if table == "quiz":  # An option changes as the answer that repeats it does.
            frame["options"] = [tuple(map(self._replaced, options)) for options in frame["options"]]
        for column in frame.columns:
            cells = frame[column]
            if cells.dtype == object:
                cells = cells.astype("str") if pd.api.types.infer_dtype(cells) == "string" else cells
            if column in ("annotator", *_OURS) or not (isinstance(cells.dtype, pd.StringDtype) or is_coded(cells)):
                continue
            if column in _SYSTEMS:
                frame[column] = _changed(cells, self._in_name, self._in_systems)
            elif column == IDENTICAL:
                frame[column] = _changed(cells, self._in_ties, self._anywhere)
            elif column in _NAMES:
                frame[column] = _changed(cells, self._in_name, self._anywhere)
            elif column == "file":
                frame[column] = _changed(cells, lambda path: self._in_path(path, owners.get(path)))
            elif table in _PROSE and column == "text":
                frame[column] = _changed(cells, self._masked, self._in_prose, is_prose=True)
            elif table in ("survey", "intentions", "annotators"):
                frame[column] = _changed(self._less_own_id(cells, frame["annotator"]), self.in_text)
            elif table in ("sources", "dropped"):
                frame[column] = _changed(cells, self.in_text)
            else:
                frame[column] = _changed(cells, self._replaced, self._anywhere)
        if "annotator" in frame:
            frame["annotator"] = _changed(frame["annotator"], lambda id_: self.names.get(id_, REMOVED))
        return frame

    def in_text(self, text: str) -> str:
        """Free text without the study's ids, or anyone's e-mail address, IP address or platform id."""
        if not self.enabled:
            return text
        return self._replaced(_ANYONES.sub(self._unless_in_a_name, text))

    def _unless_in_a_name(self, found: re.Match[str]) -> str:
        """An address may have swallowed its neighbours, as in ``batch_me@example.org.csv``."""
        known = self._replaced(found[0])
        return REMOVED if _ANYONES.search(known) else known

    def _replaced(self, text: str) -> str:
        return _substituted(text, self._anywhere, lambda id_: self._by_lower_case.get(lower(id_), REMOVED))

    def _masked(self, text: str) -> str:
        """With an x for each letter and digit of an id, so that offsets, words and sentences stay where they are."""
        return _substituted(text, self._in_prose, lambda id_: re.sub(r"[^\W_]", "x", id_))

    def _in_name(self, name: str) -> str:
        """The same in every table, and never the same for two names."""
        if name not in self._renamed:
            scrubbed = self._replaced(name)
            if scrubbed != name and REMOVED in scrubbed:
                scrubbed = f"{scrubbed} {len(self._renamed) + 1}"
            self._renamed[name] = scrubbed
        return self._renamed[name]

    def _in_ties(self, cell: str) -> str:
        def system(name: str) -> str:
            return self._in_name(name) if any(self._in_systems.find(name)) else name

        ties = [[self._in_name(document), *map(system, systems)] for document, *systems in json.loads(cell)]
        return json.dumps(ties, ensure_ascii=False)

    def _in_path(self, path: str, owner: str | None) -> str:
        """A plain id stands for its person in the name of their own file, or as a whole file or folder name."""
        if owner and not identifies(owner) and owner.lower() not in TABLES:
            word = rf"(?<![^\W_]){re.escape(owner)}(?![^\W_])"
            path = re.sub(word, "\0", path, flags=re.IGNORECASE)
        parts = []
        for part in path.split("/"):
            stem, dot, suffix = part.rpartition(".") if part not in self.names and "." in part else (part, "", "")
            if not stem.isdigit() and stem.lower() not in TABLES:
                stem = self.names.get(stem, stem)
            parts.append(self.in_text(stem) + dot + self.in_text(suffix))
        return self._replaced("/".join(parts)).replace("\0", self.names.get(owner or "", REMOVED))

    def _less_own_id(self, cells: pd.Series, annotators: pd.Series) -> pd.Series:
        """Someone who answers with their own id. A number, or a letter or two, may well be an answer."""
        cells = cells.astype("str")
        own = cells.str.strip().str.lower() == annotators.str.lower()
        if not own.any():
            return cells
        own &= (annotators.str.len() > 2) & ~annotators.str.isdigit()
        return cells.mask(own, annotators[own].map(self.names))


def _substituted(text: str, search: IdSearch, replacement: Callable[[str], str]) -> str:
    pieces, cursor = [], 0
    for start, end in search.find(text):
        pieces += [text[cursor:start], replacement(text[start:end])]
        cursor = end
    return "".join([*pieces, text[cursor:]])


def _changed(
    cells: pd.Series, change: Callable[[str], str], search: IdSearch | None = None, *, is_prose: bool = False
) -> pd.Series:
    """Change each distinct cell once. With a ``search``, only those that may hold one of its ids."""
    if search is not None and search.is_empty:
        return cells
    if is_prose and search is not None and not search.may_hold_one(cells).any():  # Few texts recur.
        return cells
    if is_coded(cells) and search is not None and not search.may_hold_one(pd.Series(cells.cat.categories)).any():
        return cells

    def changed(values: pd.Series) -> pd.Series:
        chosen = values.notna().to_numpy() if search is None else search.may_hold_one(values)
        if not chosen.any():
            return values
        pairs = zip(values.tolist(), chosen.tolist(), strict=True)
        return pd.Series([change(value) if is_chosen else value for value, is_chosen in pairs], dtype="str")

    return respelt(cells, changed)
