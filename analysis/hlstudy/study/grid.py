"""A study's text and marks as integer arrays, for measures that must be fast at any size."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hlstudy.errors import StudyError, suggest
from hlstudy.stats.arrays import Ints
from hlstudy.study.places import sentence_rows


def budget_for(lengths: Ints, share: float) -> Ints:
    """k = max(1, round(share x L)) for documents of L sentences, and 0 for an empty one. Halves round up."""
    return np.minimum(lengths, np.maximum(1, np.floor(share * lengths + 0.5 + 1e-9))).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where each document's sentences lie in ``study.sentences``. Documents are numbered as in ``documents``."""

    documents: pd.Index
    offsets: Ints
    """Document d has the rows ``offsets[d]:offsets[d + 1]``."""
    budget: Ints

    @classmethod
    def of(cls, documents: pd.DataFrame, sentences: pd.DataFrame, share: float) -> "Layout":
        names = pd.Index(documents["document"])
        codes, used = pd.factorize(sentences["document"])
        lengths = np.bincount(names.get_indexer(used)[codes], minlength=len(names))
        return cls(names, np.concatenate([[0], np.cumsum(lengths)]), budget_for(lengths, share))

    def rows(self, document: int | np.integer) -> slice:
        """One document's rows of ``study.sentences``."""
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
        """The document of each sentence."""
        return np.repeat(np.arange(len(self.documents)), self.lengths)

    @cached_property
    def position(self) -> Ints:
        """The position of each sentence in its document."""
        return np.arange(self.offsets[-1]) - self.offsets[self.document]


@dataclass(frozen=True, eq=False)
class Grid:
    """Who marked what. A pass is one person reading one document: a row of ``study.assignments``.

    Passes are sorted by document, and marks by pass and then sentence.
    """

    layout: Layout
    annotators: pd.Index
    pass_annotator: Ints
    pass_document: Ints
    mark_pass: Ints
    mark_sentence: Ints
    """The row of each mark in ``study.sentences``."""

    @classmethod
    def of(cls, layout: Layout, sentences: pd.DataFrame, assignments: pd.DataFrame, highlights: pd.DataFrame) -> "Grid":
        annotator, annotators = pd.factorize(assignments["annotator"])
        document = layout.documents.get_indexer(assignments["document"])
        sentence = sentence_rows(sentences, highlights)
        passes = cls(layout, annotators, annotator, document, sentence[:0], sentence)
        return replace(passes, mark_pass=passes.pass_of(highlights["annotator"], layout.document[sentence]))

    def pass_of(self, annotators: pd.Series, documents: Ints) -> Ints:
        """The pass of each person, by name, over each document, by number. -1 if there was none."""
        codes, names = pd.factorize(annotators)
        person = self.annotators.get_indexer(names)[codes]
        passes = pd.Index(self.pass_document * len(self.annotators) + self.pass_annotator)
        found = passes.get_indexer(documents * len(self.annotators) + person)
        return np.where((person >= 0) & (documents >= 0), found, -1)

    @cached_property
    def panel(self) -> Ints:
        """How many people read each document."""
        return np.bincount(self.pass_document, minlength=len(self.layout.documents))

    @cached_property
    def pass_offsets(self) -> Ints:
        """Document d has the passes ``pass_offsets[d]:pass_offsets[d + 1]``."""
        return np.concatenate([[0], np.cumsum(self.panel)])

    @cached_property
    def counts(self) -> Ints:
        """How many people marked each sentence."""
        return np.bincount(self.mark_sentence, minlength=self.layout.offsets[-1])

    def matrix(self, document: int | np.integer) -> NDArray[np.bool_]:
        """One document's marks: a row for each person who read it, a column for each sentence."""
        first, last = self.pass_offsets[document : document + 2]
        marks = slice(*np.searchsorted(self.mark_pass, [first, last]))
        matrix = np.zeros((last - first, self.layout.lengths[document]), dtype=bool)
        matrix[self.mark_pass[marks] - first, self.mark_sentence[marks] - self.layout.offsets[document]] = True
        return matrix
