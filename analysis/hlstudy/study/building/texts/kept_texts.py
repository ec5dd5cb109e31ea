"""Which text and which sentences a document has, so that no mark moves. docs/sentences.md gives the rules.

A stored text is used for as long as its source is unchanged. Any other document is read by today's rules, unless
something cites it that an earlier release may have written.
"""

import hashlib
import os
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from hlstudy import migrations
from hlstudy.documents.model import Document
from hlstudy.errors import Problem, StudyError
from hlstudy.paths import TEXTS_FILE, StudyPaths
from hlstudy.study.building.texts.numbering import PLAIN, SECOND, THIRD, Citations, prefix_of
from hlstudy.study.building.texts.texts_file import StoredText, add_texts, read_texts
from hlstudy.text.blocks import Block
from hlstudy.text.quotes import fold
from hlstudy.text.sentences import split_blocks, split_sentences

Spans = list[tuple[int, int]]


class Languages(NamedTuple):
    """Functions, since detecting a language is slow and a study with given or stored sentences needs none."""

    stated: str | None
    today: Callable[[], str]
    first: Callable[[], str]
    """As hlstudy 0.1.0 detected it."""


class Source(NamedTuple):
    """A file that we extract a text from."""

    suffix: str
    data: bytes
    read: Callable[[], Document]


@dataclass
class KeptTexts:
    """The texts of one load. Without a ``path``, nothing is stored."""

    path: Path | None = None
    stored: dict[str, StoredText] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)
    """The documents of saved model answers, which count only while the text and sentences stay as they were."""
    now: dict[str, StoredText] = field(default_factory=dict)
    """The documents that this load has extracted or split."""
    _as_0_2: dict[str, Document | None] = field(default_factory=dict)
    """For each file that was extracted just now, what 0.2.0 made of it. None if that is unknown, or nothing."""

    @classmethod
    def of(cls, paths: StudyPaths) -> "KeptTexts":
        return cls(paths.texts, read_texts(paths.texts)) if paths.texts else cls()

    def copy(self) -> "KeptTexts":
        return replace(self, now=self.now.copy())

    def extracted(self, name: str, source: Source, cited: Citations, shown: Collection[str]) -> Document:
        """The document in a file. ``shown`` has the texts that our server has shown under its name."""
        stored, digest = self.stored.get(name), hashlib.sha256(source.data).hexdigest()
        if stored and stored.source == digest and _has_cited_ids(stored, cited):
            self.now[name] = stored
            return stored.as_document()

        if cited.prefixes:
            is_old = PLAIN in cited.prefixes
        elif stored:
            is_old = bool(stored.read_as_in and cited.offsets)
        else:
            is_old = bool(cited.offsets) or name in self.asked
        may_be_old = is_old or (bool(shown or cited.quotes) and not stored)
        old = migrations.read_as_0_2(source.suffix, source.data) if may_be_old else None
        is_old = is_old or (old is not None and old.text in shown)
        try:
            today = source.read()
        except StudyError:
            if not (old and is_old):
                raise
            today = None
        if not may_be_old and migrations.is_quick_to_read(source.suffix, source.data):
            old = migrations.read_as_0_2(source.suffix, source.data)
        self._as_0_2[name] = old
        if old and today and not (stored or cited.prefixes):
            is_old = is_old or _has_more_quotes(old.text, today.text, cited.quotes)

        keeps_old = is_old and old is not None and (today is None or today[:3] != old[:3])
        document = old if keeps_old else today
        assert document is not None
        self.now[name] = StoredText(
            document=name,
            source=digest,
            read_as_in="0.2.0" if keeps_old else None,
            title=document.title,
            text=document.text,
            blocks=document.blocks,
            left_out=document.left_out,
        )
        return document

    def split(self, name: str, text: str, blocks: list[Block], cited: Citations, languages: Languages) -> StoredText:
        """The document with its sentences."""
        entry = self.now.get(name)
        if entry is None:
            digest = hashlib.sha256(text.encode()).hexdigest()
            entry = self.stored.get(name)
            if entry is None or (entry.source, entry.blocks) != (digest, blocks):
                entry = StoredText(document=name, source=digest, text=text, blocks=blocks)
        in_use = bool(cited.prefixes) or name in self.asked
        other_language = languages.stated not in (None, entry.language) and not in_use
        if entry.sentences is None or other_language or not _has_cited_ids(entry, cited):
            prefix, spans, release = self._numbered(entry, cited, languages)
            sentences = [(f"{prefix}{number}", start, end) for number, (start, end) in enumerate(spans)]
            release = release or (entry.read_as_in if blocks else None)
            entry = entry.model_copy(
                update={"sentences": sentences, "language": languages.today(), "read_as_in": release}
            )
        self.now[name] = entry
        return entry

    def _numbered(self, entry: StoredText, cited: Citations, languages: Languages) -> tuple[str, Spans, str | None]:
        """The ids' prefix, the sentences, and the earlier release that they are from if today's would differ."""
        name, text, blocks, language = entry.document, entry.text, entry.blocks, languages.today()
        today = split_blocks(text, blocks, language) if blocks else split_sentences(text, language)
        was_asked = name in self.asked and name not in self.stored and not cited.prefixes
        if blocks:  # 0.2.0 was the first to read these, and gave them plain numbers.
            old = self._as_0_2.get(name, entry.as_document())
            first = migrations.split_as_0_2(old.text, old.blocks, language) if old else []
            if old and [old.text[a:b] for a, b in first] == [text[a:b] for a, b in today]:
                return PLAIN, today, None
            if old and old.text == text and (PLAIN in cited.prefixes or was_asked or entry.read_as_in):
                return PLAIN, first, "0.2.0"
            # Where 0.2.0 refused the file, a plain number can only count today's sentences.
            return PLAIN if PLAIN in cited.prefixes else THIRD, today, None

        first = migrations.split_as_0_1(text, languages.first())
        if PLAIN in cited.prefixes or (first == today and not cited.prefixes and not was_asked):
            return PLAIN, first, None if first == today else "0.1.0"
        second = migrations.split_as_0_2(text, [], language)
        if SECOND in cited.prefixes or was_asked or second == today:
            return PLAIN if second == first else SECOND, second, None if second == today else "0.2.0"
        return PLAIN if first == today else THIRD, today, None

    def release_of_shown(self, name: str, text: str, spans: Spans, languages: Languages) -> str | None:
        """The earlier release that split a plain text as our server showed it, if today's split differs."""
        stored = self.stored.get(name)
        if stored and stored.text == text and [sentence[1:] for sentence in stored.sentences or ()] == spans:
            return stored.read_as_in
        if spans == split_sentences(text, languages.today()):
            return None
        if spans == migrations.split_as_0_1(text, languages.first()):
            return "0.1.0"
        return "0.2.0" if spans == migrations.split_as_0_2(text, [], languages.today()) else None

    def moved_marks(self, cited: dict[str, Citations], files: dict[str, str]) -> list[Problem]:
        """A problem for each changed document in which a cited place no longer has the same words."""
        problems = []
        for name, entry in self._changed().items():
            stored = self.stored.get(name)
            if stored and stored.source and name in cited and name in files:
                before, after = _words(stored, cited[name]), _words(entry, cited[name])
                if place := next((place for place in before if before[place] != after.get(place)), None):
                    message = (
                        f"document {name!r} has changed, which would move its marks: {place} was "
                        f"{before[place]!r:.70}, and would be {after.get(place, '')!r:.70}"
                    )
                    remedy = (
                        "Put the earlier text back, and give the new one another id. Or, if the marks are right for "
                        f'the new text, set "source" to null in this document\'s line of {TEXTS_FILE}.'
                    )
                    problems.append(Problem(files[name], None, message, remedy))
        return problems

    def save(self) -> None:
        """Store what is new. Where we cannot, the next load works it out again, with the same result."""
        if not (changed := self._changed()):
            return
        if self.path and os.access(self.path.parent, os.W_OK):
            add_texts(self.path, changed)
            return
        # Once cited by offsets, these would be taken for documents of 0.2.0, whose text differs.
        unsafe = [name for name, old in self._as_0_2.items() if old is None or old.text != self.now[name].text]
        if unsafe:
            warnings.warn(
                f"hlstudy cannot write {TEXTS_FILE} in this study's folder, so offsets into {len(unsafe):,} of its "
                f"documents, such as {unsafe[0]!r}, would not keep their meaning. Give places as sentence ids or "
                "quotes, or work in a copy of the folder.",
                stacklevel=2,
            )

    def _changed(self) -> dict[str, StoredText]:
        return {name: entry for name, entry in self.now.items() if entry is not self.stored.get(name)}


def _has_cited_ids(entry: StoredText, cited: Citations) -> bool:
    """False if rows cite only another split, as when marks that were made with an earlier release come in late."""
    return not (entry.sentences and cited.prefixes) or prefix_of(entry.sentences[0][0]) in cited.prefixes


def _has_more_quotes(text: str, other: str, quotes: set[str]) -> bool:
    if not quotes or text == other:
        return False
    text, other = fold(text), fold(other)
    return sum((quote in text) - (quote in other) for quote in map(fold, quotes)) > 0


def _words(entry: StoredText, cited: Citations) -> dict[str, str]:
    """The words at each cited place that the text has."""
    places = {f"sentence {id_}": (start, end) for id_, start, end in entry.sentences or () if id_ in cited.ids}
    places |= {f"the span {a} to {b}": (a, b) for a, b in sorted(cited.offsets) if a < len(entry.text)}
    return {place: " ".join(entry.text[start:end].split()) for place, (start, end) in places.items()}
