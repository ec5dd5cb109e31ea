"""Which split a document gets, so that a sentence id has one meaning. docs/sentences.md gives the rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from hlstudy.study.reading import Reading
from hlstudy.study.schema import FILE
from hlstudy.text.blocks import Block
from hlstudy.text.earlier_sentences import split_as_earlier
from hlstudy.text.sentences import split_blocks, split_sentences

EARLIER_SPLIT = "earlier_split"
"""True for a document that keeps the split of hlstudy 0.1.0, where today's would differ."""
NEW_PREFIX = "s"
_NAMED_IN_A_NOTE = 5


class Split(NamedTuple):
    spans: list[tuple[int, int]]
    prefix: str = ""
    """What stands before the number in each id."""
    earlier: bool = False


@dataclass(frozen=True)
class Splitter:
    """The languages are functions, since detecting one is slow and a study with given sentences needs none."""

    cited: set[str]
    language: Callable[[], str]
    earlier_language: Callable[[], str]

    def split(self, document: str, text: str, blocks: list[Block]) -> Split:
        if blocks:  # The earlier splitter never saw such a document.
            return Split(split_blocks(text, blocks, self.language()))
        new, earlier = split_sentences(text, self.language()), split_as_earlier(text, self.earlier_language())
        if new == earlier:
            return Split(new)
        if document in self.cited:
            return Split(earlier, earlier=True)
        return Split(new, NEW_PREFIX)

    def is_earlier(self, text: str, spans: list[tuple[int, int]]) -> bool:
        """Whether the earlier splitter gives these sentences, and today's does not."""
        if spans != split_as_earlier(text, self.earlier_language()):
            return False
        return spans != split_sentences(text, self.language())


def as_numbers(ids: pd.Series) -> pd.Series:
    """The sentence ids that are plain numbers, however spelt. The others are missing."""
    return pd.to_numeric(ids.astype("str").str.normalize("NFKC"), errors="coerce").astype(float)


def cited_by_number(given: Mapping[str, pd.DataFrame], reading: Reading) -> set[str]:
    """The documents that any row cites by a plain number. Rows that are left out count, as they may come back."""
    tables = [given[name] for name in ("highlights", "systems", "votes") if name in given]
    tables.append(pd.DataFrame(reading.notes, columns=["document", "sentence"]))
    cited: set[str] = set()
    for table in tables:
        ids = pd.Series(table["sentence"].dropna().unique())
        cited.update(table.loc[table["sentence"].isin(ids[as_numbers(ids).notna()]), "document"].unique())
    return cited


def note_earlier_splits(documents: pd.DataFrame, reading: Reading) -> None:
    """Say, beside the file that they came from, which documents keep the earlier split."""
    if not documents[EARLIER_SPLIT].any():
        return
    kept = documents[documents[EARLIER_SPLIT]].groupby(FILE)["document"].agg(list).to_dict()
    for place, part in enumerate(reading.parts):
        if part.table == "documents" and (names := kept.pop(part.file, None)):
            listed = ", ".join(map(repr, names[:_NAMED_IN_A_NOTE]))
            if len(names) > _NAMED_IN_A_NOTE:
                listed += f" and {len(names) - _NAMED_IN_A_NOTE:,} more"
            note = f"Split into sentences as in hlstudy 0.1.0, so that stored sentence numbers stay right: {listed}."
            reading.parts[place] = replace(part, note=f"{part.note} {note}".strip())
