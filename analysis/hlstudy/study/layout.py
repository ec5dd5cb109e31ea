"""A study's sentences, or its words, as integer arrays, for measures that must be fast at any size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from hlstudy.errors import StudyError, suggest
from hlstudy.stats.arrays import Ints
from hlstudy.study.keys import numbered
from hlstudy.text.spans import Stretches
from hlstudy.text.tokens import word_offsets

Unit = Literal["sentence", "word"]


def budget_for(lengths: Ints, share: float) -> Ints:
    """k = max(1, round(share x L)) for documents of L sentences, and 0 for an empty one. Halves round up."""
    return np.minimum(lengths, np.maximum(1, np.floor(share * lengths + 0.5 + 1e-9))).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where each document's units lie. Sentences are numbered as in ``study.sentences``, and documents likewise."""

    unit: Unit
    documents: pd.Index
    offsets: Ints
    """Document d has the units ``offsets[d]:offsets[d + 1]``."""
    start: Ints
    end: Ints
    """Each unit's place in its document's text."""
    budget: Ints
    """How many units a method picks in each document."""

    @classmethod
    def of_sentences(cls, documents: pd.DataFrame, sentences: pd.DataFrame, share: float) -> "Layout":
        names = pd.Index(documents["document"])
        lengths = np.bincount(numbered(sentences["document"], names), minlength=len(names))
        start, end = sentences["start"].to_numpy(), sentences["end"].to_numpy()
        return cls("sentence", names, np.cumsum([0, *lengths]), start, end, budget_for(lengths, share))

    @classmethod
    def of_words(cls, documents: pd.DataFrame, share: float) -> "Layout":
        words = [word_offsets(text) for text in documents["text"].fillna("").tolist()]
        lengths = np.array([len(found) for found in words], dtype=np.int64)
        start, end = np.concatenate([word_offsets(""), *words]).T
        names = pd.Index(documents["document"])
        return cls("word", names, np.cumsum([0, *lengths]), start, end, budget_for(lengths, share))

    @property
    def stretches(self) -> Stretches:
        # Not from ``document``, which would then stay in memory with a number for every word.
        return Stretches(np.repeat(np.arange(len(self.documents)), self.lengths), self.start, self.end)

    def rows(self, document: int | np.integer) -> slice:
        """One document's units."""
        return slice(self.offsets[document], self.offsets[document + 1])

    def index_of(self, document: str) -> int:
        """The number of the document with this id."""
        if str(document) not in self.documents:
            raise StudyError(f"No document {document!r}. {suggest(str(document), self.documents)}")
        return int(self.documents.get_loc(str(document)))

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def document(self) -> Ints:
        """The document of each unit."""
        return np.repeat(np.arange(len(self.documents)), self.lengths)

    @cached_property
    def position(self) -> Ints:
        """The position of each unit in its document."""
        return np.arange(self.offsets[-1]) - self.offsets[self.document]
