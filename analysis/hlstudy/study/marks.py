"""Who marked what, on sentences or on words: the arrays that every measure of highlights uses."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from hlstudy.stats.alpha import Passes
from hlstudy.stats.arrays import Bools, Floats, Ints, distinct, ranges, ratio
from hlstudy.stats.intervals import Clusters
from hlstudy.stats.position import position_effects
from hlstudy.stats.subsets import Stack
from hlstudy.study.building.places.places import sentence_rows
from hlstudy.study.keys import key_codes, numbered
from hlstudy.study.layout import Layout, Unit
from hlstudy.text.spans import Stretches, covered_units

_NUMBERS_IN_A_STACK = 400_000
"""Few enough for the processor's cache."""
_PART_OF_A_SENTENCE = 0.5


@dataclass(frozen=True, eq=False)
class Marks(Passes):
    """A study's `Passes`, with the names of its people and the places of its units.

    Passes are sorted by document, and marks by pass and then unit.
    """

    layout: Layout
    annotators: pd.Index
    label: str | None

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
        return self.people.astype(np.int64)

    @cached_property
    def pass_offsets(self) -> Ints:
        """Document d has the passes ``pass_offsets[d]:pass_offsets[d + 1]``."""
        return np.concatenate([[0], np.cumsum(self.panel)])

    @cached_property
    def counts(self) -> Ints:
        """How many people marked each unit."""
        return np.bincount(self.mark_unit, minlength=self.layout.offsets[-1])

    @cached_property
    def share(self) -> Floats:
        """The share of its readers who marked each unit: NaN where there were none."""
        return ratio(self.counts, self.people[self.layout.document])

    @cached_property
    def clusters(self) -> Clusters:
        """Of the passes, by annotator and by independent unit."""
        return Clusters(self.pass_annotator, self.independent_unit[self.pass_document])

    def by_position(self) -> tuple[Floats, Floats]:
        """Not cached: it has two numbers for every unit, and a notebook needs it about once."""
        return position_effects(self.layout.lengths, self.share)

    def matrix(self, document: int | np.integer) -> Bools:
        """One document's marks: a row for each person who read it, a column for each unit."""
        matrix: Bools = self.stack(np.array([document])).marks[0]
        return matrix

    def stacks(self, documents: Ints, rows: int) -> list[Ints]:
        """These documents in order, in runs for `stack` that stay small with this many numbers for each unit."""
        runs, first, longest = [], 0, 0
        panels = self.panel[documents].tolist()
        for place, (panel, units) in enumerate(zip(panels, self.units[documents].tolist(), strict=True)):
            longest = max(longest, units)
            is_full = (place + 1 - first) * max(rows, panel) * longest > _NUMBERS_IN_A_STACK
            if place > first and (is_full or panel != panels[first]):
                runs.append(documents[first:place])
                first, longest = place, units
        return [*runs, documents[first:]] if len(documents) else []

    def stack(self, documents: Ints) -> Stack:
        """The `matrix` of each of these documents, which have the same number of readers."""
        units, first_pass = self.units[documents], self.pass_offsets[documents]
        first, last = np.searchsorted(self.mark_pass, [first_pass, self.pass_offsets[documents + 1]])
        own, layer = ranges(first, last - first), np.repeat(np.arange(len(documents)), last - first)
        marks = np.zeros((len(documents), self.panel[documents[0]], units.max()), dtype=bool)
        unit = self.mark_unit[own] - self.layout.offsets[documents][layer]
        marks[layer, self.mark_pass[own] - first_pass[layer], unit] = True
        return Stack(marks, units)


class Text(NamedTuple):
    """What marks are placed in."""

    documents: pd.DataFrame
    sentences: pd.DataFrame
    layout: Layout
    min_coverage: float
    independent_unit: Ints


def among(rows: pd.DataFrame, others: pd.DataFrame, who: str = "annotator") -> Bools:
    """Whether each row's person, or system, and document occur together in ``others``."""
    if others.empty:
        return np.zeros(len(rows), dtype=bool)
    key = [who, "document"]
    pair = key_codes(pd.concat([rows[key], others[key]]), key)
    return np.isin(pair[: len(rows)], pair[len(rows) :])


def sentence_marks(
    text: Text, assignments: pd.DataFrame, highlights: pd.DataFrame, spans: pd.DataFrame, label: str | None
) -> Marks:
    passes = _passes(text.layout, text.independent_unit, assignments, label)

    def pass_of(rows: pd.DataFrame) -> Ints:
        return passes.pass_of(rows["annotator"], numbered(rows["document"], text.layout.documents))

    owner, unit = marked_sentences(text, highlights, spans, label, pass_of)
    return replace(passes, mark_pass=owner, mark_unit=unit)


def word_marks(
    text: Text, words: Layout, assignments: pd.DataFrame, whole: pd.DataFrame, spans: pd.DataFrame, label: str | None
) -> Marks:
    """``whole`` has the marks of people who chose whole sentences, and so say nothing about words."""
    documents = assignments["document"]
    by_sentence = among(assignments, whole) | (documents.isin(whole["document"]) & ~documents.isin(spans["document"]))
    passes = _passes(words, text.independent_unit, assignments[~by_sentence], label)
    spans = with_label(spans, label)
    span_pass = passes.pass_of(spans["annotator"], words.documents.get_indexer(spans["document"]))
    owner, unit = covered(text, words, spans, span_pass)
    marks = replace(passes, mark_pass=owner, mark_unit=unit)
    # The study's budget is a share of sentences. Of words, a method picks as many as a person marked there.
    usual = np.clip(np.rint(marks.marks / np.maximum(marks.people, 1)), 1, marks.units).astype(np.int64)
    return replace(marks, layout=replace(words, budget=np.where(marks.people > 0, usual, words.budget)))


def _passes(layout: Layout, independent_unit: Ints, assignments: pd.DataFrame, label: str | None) -> Marks:
    annotator, annotators = pd.factorize(assignments["annotator"])
    document = numbered(assignments["document"], layout.documents)
    none = np.zeros(0, dtype=np.int64)
    return Marks(layout.lengths, document, annotator, none, none, independent_unit, layout, annotators, label)


def with_label(rows: pd.DataFrame, label: str | None) -> pd.DataFrame:
    return rows if label is None else rows[rows["label"] == label]


def marked_sentences(
    text: Text, marked: pd.DataFrame, spans: pd.DataFrame, label: str | None, owner_of: Callable[[pd.DataFrame], Ints]
) -> tuple[Ints, Ints]:
    """The distinct (owner, sentence) pairs, in order, of a table of marked sentences and the spans behind it."""
    marked = with_label(marked, label)
    owner, unit = owner_of(marked), sentence_rows(text.sentences, marked)
    if label is not None:  # A sentence's row has only its first span's label.
        spans = with_label(spans, label)
        span_owner, span_unit = covered(text, text.layout, spans, owner_of(spans))
        owner, unit = np.append(owner, span_owner), np.append(unit, span_unit)
    room = max(len(text.sentences), 1)
    pairs = distinct(owner * room + unit)
    return pairs // room, pairs % room


def covered(text: Text, layout: Layout, spans: pd.DataFrame, owner: Ints) -> tuple[Ints, Ints]:
    """The distinct (owner, unit) pairs that the spans mark, in order."""
    if spans.empty or not len(layout.start):
        return owner[:0], owner[:0]
    stretches = Stretches(layout.documents.get_indexer(spans["document"]), *spans[["start", "end"]].to_numpy().T)
    least = text.min_coverage if layout.unit == "sentence" else 0
    return covered_units(text.documents["text"].tolist(), layout.stretches, stretches, owner, least)


def words_of(rows: Ints, sentences: Layout, words: Layout) -> Ints:
    """The words of these sentences."""
    room = int(max(sentences.end.max(initial=0), words.end.max(initial=0))) + 1
    starts = words.document * room + words.start
    origin = sentences.document[rows] * room
    first = np.searchsorted(starts, origin + sentences.start[rows])
    return ranges(first, np.searchsorted(starts, origin + sentences.end[rows]) - first)


def usual_unit(sentences: Layout, spans: pd.DataFrame, whole_sentences: int) -> Unit:
    """ "word" if the median mark covers under half of the sentence in which it starts."""
    if spans.empty or not len(sentences.end):
        return "sentence"
    room = int(max(sentences.end.max(), spans["end"].max())) + 1
    starts = sentences.documents.get_indexer(spans["document"]) * room + spans["start"].to_numpy()
    own = np.searchsorted(sentences.document * room + sentences.end, starts, side="right")
    lengths = (sentences.end - sentences.start)[np.minimum(own, len(sentences.end) - 1)]
    parts = (spans["end"] - spans["start"]).to_numpy() / np.maximum(lengths, 1)
    return "word" if np.median(np.append(parts, np.ones(whole_sentences))) < _PART_OF_A_SENTENCE else "sentence"
