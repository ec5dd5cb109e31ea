"""What people saw keeps its name if the study still has it unchanged, and else gets a name of its own."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from typing import Any

import pandas as pd

from hlstudy.readers.context import Context
from hlstudy.study.building.cells.cells import typed_table
from hlstudy.study.building.places.bad_places import count_from_zero
from hlstudy.study.building.places.flags import without_unmarked_rows
from hlstudy.study.building.places.places import resolve_places
from hlstudy.study.building.reading import Reading
from hlstudy.study.building.texts.texts import JOINED, whole_text
from hlstudy.study.responses import COLLECTED, RETIRED
from hlstudy.study.schema import COLLECTED_HERE, PART_OF
from hlstudy.study.versions import Version, version_of

Row = dict[str, Any]


class AsShown:
    """Names the stored texts and versions. ``rows`` has those that the study's other files lack.

    ``by_offsets`` has the ids of the texts in which words were marked. There, even a changed space is a change.
    """

    def __init__(self, texts: Iterable[sqlite3.Row], by_offsets: Container[int], context: Context) -> None:
        self.rows: defaultdict[str, list[Row]] = defaultdict(list)
        self.notes: defaultdict[str, list[str]] = defaultdict(list)
        others = Reading(context.reading.parts)  # Their faults are reported when the study is built.
        documents, sentences, systems = (typed_table(name, others) for name in ("documents", "sentences", "systems"))
        self._wholes = {} if documents is None else documents.set_index("document")[PART_OF].to_dict()
        self._texts = {} if documents is None else dict(zip(documents["document"], documents["text"], strict=True))
        self._sentences: dict[str, dict[str, str]] = {}
        if sentences is not None:
            for document, sentence, text in sentences[["document", "sentence", "text"]].fillna("").to_numpy():
                self._sentences.setdefault(document, {})[sentence] = text.strip()
        self._given_sentences, self._by_offsets = sentences, by_offsets
        self._sentence_rows = {} if sentences is None else sentences.groupby("document").indices
        self._summaries: dict[tuple[str, str], str] = {}
        if (summaries := typed_table("summaries", others)) is not None:
            keys = zip(summaries["system"], summaries["document"], strict=True)
            self._summaries = dict(zip(keys, summaries["text"].fillna(""), strict=True))
        self._shown: dict[str, tuple[str, list[tuple[str, int, int]]]] = {}
        self.documents: dict[int, str] = {stored["id"]: self._document(stored) for stored in texts}
        """The name of each stored text, by its id."""
        self._models = context.model_systems
        self._versions: dict[tuple[str, str], Version] = {}
        if systems is not None and systems["document"].isin(self._shown).any():
            given = {"systems": systems}
            count_from_zero(given, context.settings, others)
            systems = without_unmarked_rows("systems", given["systems"], context.settings, others)
            self._resolve(systems[systems["document"].isin(self._shown)], context.study.min_coverage)

    def ids(self, document: str, positions: list[int]) -> list[str]:
        return [self._shown[document][1][position][0] for position in positions]

    def system(self, system: str, document: str, shown: Version, *, with_spans: bool) -> str:
        """Version 0.1.0 showed whole sentences, so its steps are read without spans."""

        def fits(name: str) -> bool:
            if name in self._models and (name, document) not in self._versions:
                return False  # That answer no longer counts, and must not come back among those that do.
            now = self._versions.get((name, document), shown)
            return now == shown if with_spans else now.picks == shown.picks

        name = self._first_free(system, fits, "systems")
        if (name, document) not in self._versions:
            self._versions[name, document] = shown
            row = {"system": name, "document": document, COLLECTED: True}
            self.rows["systems"] += [row | {"sentence": id_} for id_ in self.ids(document, shown.picks) or [""]]
        return name

    def author(self, system: str, document: str, summary: str) -> str:
        """The name of the system that wrote this summary."""
        name = self._first_free(
            system, lambda name: self._summaries.get((name, document), summary) == summary, "summaries"
        )
        if (name, document) not in self._summaries:
            self._summaries[name, document] = summary
            self.rows["summaries"].append({"system": name, "document": document, "text": summary, COLLECTED: True})
        return name

    def _whole_text(self, document: str) -> str:
        """The text that offsets will refer to once the study is built."""
        text = self._texts.get(document)
        text = text if isinstance(text, str) else ""
        if self._given_sentences is None or document not in self._sentence_rows:
            return text
        rows = self._given_sentences.iloc[self._sentence_rows[document]].drop_duplicates("sentence")
        return whole_text(rows["text"].fillna("").tolist(), rows["start"].fillna(0).astype(int).tolist(), text)

    def _document(self, stored: sqlite3.Row) -> str:
        text, places = stored["text"], json.loads(stored["sentences"])
        if not text and not self._whole_text(stored["document"]):  # Its summaries were shown with no source.
            return str(stored["document"])
        shown = [(sentence, text[start:end]) for sentence, start, end in places]

        def fits(name: str) -> bool:
            if name in self._sentences:
                moved = stored["id"] in self._by_offsets and self._whole_text(name) != text
                return list(self._sentences[name].items()) == shown and not moved
            return bool(self._texts.get(name, text) == text)

        name = self._first_free(stored["document"], fits, "documents")
        if not text:  # Its summaries were shown without a source.
            return name
        if name not in self._shown or self._texts.get(name) == text:
            self._shown[name] = text, places
        if name not in self._sentences:
            if name not in self._texts:
                self._texts[name] = text
                row = {"document": name, "text": text, "title": stored["title"], RETIRED: True}
                self.rows["documents"].append(row | {PART_OF: self._wholes.get(stored["document"])})
            self._sentences[name] = dict(shown)
            self.rows["sentences"] += [
                {"document": name, "sentence": sentence, "text": text[start:end], "start": start, COLLECTED_HERE: True}
                for sentence, start, end in places
            ]
        return name

    def _resolve(self, systems: pd.DataFrame, min_coverage: float) -> None:
        """Find what the systems table would show today, whether it gives sentence ids, offsets or quotes."""
        documents = pd.DataFrame([{"document": name, "text": text} for name, (text, _) in self._shown.items()])
        sentences = pd.DataFrame(
            {"document": name, "sentence": sentence, "text": text[start:end], "start": start, "end": end, "position": i}
            for name, (text, places) in self._shown.items()
            for i, (sentence, start, end) in enumerate(places)
        )
        corpus = documents.assign(**{JOINED: False}), sentences
        runs, marks, spans = resolve_places("systems", systems, "system", corpus, min_coverage, Reading())
        picked, offsets = defaultdict(list), defaultdict(list)
        for system, document, sentence in marks[["system", "document", "sentence"]].to_numpy():
            picked[system, document].append(sentence)
        for system, document, start, end in spans[["system", "document", "start", "end"]].to_numpy():
            offsets[system, document].append((int(start), int(end)))
        for system, document in runs[["system", "document"]].to_numpy():
            key = system, document
            self._versions[key] = version_of(*self._shown[document], picked[key], offsets[key])

    def _first_free(self, wanted: str, fits: Callable[[str], bool], table: str) -> str:
        name, version = wanted, 0
        while not fits(name):
            version += 1
            name = f"{wanted} (as shown)" if version == 1 else f"{wanted} (as shown {version})"
        note = f"{wanted!r} has changed since people saw it, so what they saw is {name!r}."
        if version and note not in self.notes[table]:
            self.notes[table].append(note)
        return name
