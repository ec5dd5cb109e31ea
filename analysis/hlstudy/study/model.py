"""The Study."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError, first_few, suggest
from hlstudy.stats.arrays import Ints
from hlstudy.study.attributes import Attribute, attribute, refuse_bad_groups
from hlstudy.study.building.build import build_tables
from hlstudy.study.building.cells.cells import empty_table
from hlstudy.study.building.reading import Part, Reading
from hlstudy.study.building.texts.kept_texts import KeptTexts
from hlstudy.study.coded import CODED, with_text
from hlstudy.study.empty_versions import with_empty_versions
from hlstudy.study.gold import Gold, gold_on
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import BEST_WORST, COMPREHENSION, KINDS, TIME, VIEW, By, kind_of, kind_of_marks, plural
from hlstudy.study.layout import Layout, Unit
from hlstudy.study.mark_scores import mark_criteria, scored_views
from hlstudy.study.marks import Marks, Text, among, sentence_marks, usual_unit, word_marks
from hlstudy.study.memory import handed_over, remembered
from hlstudy.study.nesting import independent_units
from hlstudy.study.responses import SERVED_SCALE
from hlstudy.study.schema import NO_HIGHLIGHTS, PART_OF, STUDY_COLUMNS, TABLES
from hlstudy.study.settings.whole import Criterion, Settings, parse_settings
from hlstudy.study.slices import GroupRows, Scope, SomeRows, all_rows
from hlstudy.study.summary_marks import as_input_tables
from hlstudy.text.language import detect_language, language_of_summaries

Seed = int | np.random.Generator | None
_ENOUGH_TO_RECUR = 20
"""With this many documents or answers, ids that never recur are taken to number answers, and not people."""


class _Table:
    """A table as an attribute. Callers get their own view, so changing it leaves the study as it was."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, study: "Study", owner: type) -> pd.DataFrame:
        if study is None:
            return self
        if self.name not in CODED:
            return study.stored(self.name)
        if (key := (_Table, self.name)) not in study.memory:
            study.memory[key] = with_text(self.name, study.stored(self.name))
        return study.memory[key].copy(deep=False)


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A checked, read-only study. Get one from `hlstudy.load` or `Study.from_frames`.

    Each table is a DataFrame attribute, empty where the study has none. docs/python.md lists their columns.

    Examples
    --------
    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> study
    <Study: 6 ratings>
    """

    tables: Mapping[str, pd.DataFrame]
    settings: Settings
    known_language: str | None = None
    memory: dict[object, Any] = field(default_factory=dict, init=False)
    scope: Scope = field(default_factory=Scope, init=False)
    """What `where` chose."""
    _parent: "Study | None" = field(default=None, init=False)
    """The study that `where` chose from."""
    _all_groups: "Study | None" = field(default=None, init=False)
    """If this is a group of people or documents, the study of them all. It decides unit, scales and language."""

    annotators = _Table()
    descriptions = _Table()
    sentences = _Table()
    assignments = _Table()
    highlights = _Table()
    spans = _Table()
    systems = _Table()
    system_spans = _Table()
    system_runs = _Table()
    gold = _Table()
    summaries = _Table()
    summary_highlights = _Table()
    references = _Table()
    ratings = _Table()
    votes = _Table()
    preferences = _Table()
    rankings = _Table()
    readings = _Table()
    quiz = _Table()
    metrics = _Table()
    checks = _Table()
    survey = _Table()
    intentions = _Table()
    collection = _Table()
    models = _Table()
    roster = _Table()
    dropped = _Table()
    omitted = _Table()
    sources = _Table()
    identities = _Table()

    @property
    def documents(self) -> pd.DataFrame:
        """The documents that have a text, with their attributes. In a study with no texts, those that it describes.

        ``has("documents")`` says whether there are texts. ``descriptions`` has every described document.
        """
        if self.has("documents"):
            return self.tables["documents"].copy(deep=False)
        if not self.has("descriptions"):
            return empty_table("documents")
        return pd.concat([empty_table("documents"), self.descriptions], ignore_index=True)

    @classmethod
    def from_frames(cls, **given: Any) -> "Study":
        """Build a study from DataFrames named after the input tables.

        Other keywords are the keys of study.toml, such as ``language="de"`` or ``anonymize=False``. Its
        ``[survey]`` section is ``survey_settings``, since ``survey`` is a table.

        Raises
        ------
        StudyError
            With every problem found.

        Examples
        --------
        >>> ratings = {"annotator": ["p", "q"], "document": "a", "system": "x", "rating": [7, 5]}
        >>> hl.Study.from_frames(ratings=ratings, title="A pilot")
        <Study: 2 ratings>
        """
        known = [*TABLES, *Settings.model_fields, "survey_settings"]
        for name in given:
            if name not in known:
                raise StudyError(f"No table or setting {name!r}. {suggest(name, known)}")
        keys = {name.removesuffix("_settings"): value for name, value in given.items() if name not in TABLES}
        settings = parse_settings(keys, "settings")
        frames = {name: pd.DataFrame(given[name]) for name in TABLES if given.get(name) is not None}
        parts = [Part(name, frame, name, "DataFrame") for name, frame in frames.items() if frame.shape != (0, 0)]
        return cls.from_reading(Reading(parts), settings)

    @classmethod
    def from_reading(
        cls, reading: Reading, settings: Settings, kept: KeptTexts | None = None, *, keep_check_systems: bool = False
    ) -> "Study":
        """Build a study from what the readers found.

        Examples
        --------
        `hlstudy.load` and `from_frames` do this for you.

        >>> import pandas as pd
        >>> from hlstudy.study.building.reading import Part, Reading
        >>> from hlstudy.study.settings.whole import parse_settings
        >>> rows = pd.DataFrame({"annotator": ["p", "q"], "document": "a", "system": "x", "rating": [7, 5]})
        >>> hl.Study.from_reading(Reading([Part("ratings", rows, "mine.csv", "table")]), parse_settings({}))
        <Study: 2 ratings>
        """
        tables, language = build_tables(reading, settings, kept or KeptTexts(), keep_check_systems=keep_check_systems)
        study = cls(tables, settings, language)
        if not keep_check_systems:  # The server compares no groups, and an answer must never stop it.
            refuse_bad_groups(study)
        return study

    def stored(self, table: str) -> pd.DataFrame:
        """A table as the study holds it, which for votes is with categorical ids, in a fifth of the memory.

        Examples
        --------
        >>> hl.simulate().stored("votes")["system"].dtype.name
        'category'
        """
        if table in self.tables:
            return self.tables[table].copy(deep=False)
        return self.documents if table == "documents" else empty_table(table)

    def has(self, table: str) -> bool:
        """Whether the study has rows of that input table. Reading and marking nothing counts as highlights.

        Documents count only if they came with texts or sentences.

        Examples
        --------
        >>> study = hl.simulate()
        >>> study.has("ratings"), study.has("gold")
        (True, False)
        """
        return {"highlights": "assignments", "systems": "system_runs"}.get(table, table) in self.tables

    def require(self, *tables: str) -> None:
        """Raise MissingData unless the study has all these tables.

        Examples
        --------
        >>> study = hl.simulate()
        >>> study.require("ratings", "votes")
        >>> try:
        ...     study.require("gold")
        ... except hl.MissingData:
        ...     print("There is no gold.")
        There is no gold.
        """
        if missing := [table for table in tables if not self.has(table)]:
            raise MissingData(f"The study has no {' and no '.join(missing)} table.")

    @cached_property
    def language(self) -> str:
        """The language code from study.toml, or else detected."""
        if self._all_groups is not None:
            return self._all_groups.language
        if known := self.settings.language or self.known_language:
            return known
        if self.has("documents"):
            return detect_language(self.documents["text"].tolist())
        summaries = self.references if self.has("references") else self.summaries
        return language_of_summaries(summaries["text"].tolist())

    @cached_property
    def systems_in_order(self) -> tuple[str, ...]:
        """The name of every system in any table."""
        return tuple(self.roster["system"])

    @cached_property
    def control(self) -> str | None:
        """The condition that readings are set against: as study.toml says, or else "none" if that is one."""
        whole = self._all_groups or self._unsliced
        if whole is not self:
            return whole.control
        if self.settings.control is not None:
            return self.settings.control
        return next((name for name in self.readings["system"].unique() if name.lower() == NO_HIGHLIGHTS), None)

    @cached_property
    def model_labelled(self) -> tuple[str, ...]:
        """The systems and metrics that are a language model's answers."""
        asked = self.models["name"].tolist() if self.has("models") else []
        return tuple(dict.fromkeys([*asked, *self.settings.model_labelled]))

    @cached_property
    def layout(self) -> Layout:
        """Each document's sentences and budget, as arrays."""
        return Layout.of_sentences(self.documents, self.sentences, self.settings.budget)

    @property
    def text(self) -> Text:
        wholes = self.independent_units(self.layout.documents)
        return Text(self.documents, self.sentences, self.layout, self.settings.min_coverage, wholes)

    @cached_property
    def words(self) -> Layout:
        """Each document's words, as arrays."""
        return Layout.of_words(self.documents, self.settings.budget)

    @cached_property
    def unit(self) -> Unit:
        """What people marked: as study.toml says, or else words if the median span is under half of its sentence."""
        if self._all_groups is not None:
            return self._all_groups.unit
        if self.settings.unit:
            return self.settings.unit
        if self.has("gold") and not self.has("highlights"):
            named = self.gold["sentence"].notna()
            return usual_unit(self.layout, self.gold[~named].dropna(subset="start"), int(named.sum()))
        if not self.has("spans"):
            return "sentence"
        return usual_unit(self.layout, self.spans, len(self._whole_sentences))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The labels that people gave, most used first."""
        given = pd.concat([self.spans["label"], self._whole_sentences["label"]])
        return tuple(given.value_counts().sort_index().sort_values(ascending=False, kind="stable").index)

    @cached_property
    def _whole_sentences(self) -> pd.DataFrame:
        """The highlights of the passes that have no spans."""
        return self.highlights[~among(self.highlights, self.spans)] if self.has("spans") else self.highlights

    def marks(self, *, unit: Unit | None = None, label: str | None = None) -> Marks:
        """The highlights as arrays: on the study's unit unless one is given, and with any label unless one is.

        Examples
        --------
        Three people read the one document, which has three sentences.

        >>> study = hl.Study.from_frames(
        ...     sentences={"document": "d", "sentence": [1, 2, 3], "text": ["Rain fell.", "It was May.", "We left."]},
        ...     highlights={"annotator": list("pqrp"), "document": "d", "sentence": [1, 1, 1, 3]},
        ...     language="en",
        ... )
        >>> marks = study.marks()
        >>> int(marks.people[0]), int(marks.units[0])
        (3, 3)
        """
        self.require("highlights")
        if unit not in (None, "sentence", "word"):
            raise StudyError(f"unit is 'sentence' or 'word', not {unit!r}.")
        self._check_label(label)
        if self._parent is not None:
            return self._parent.marks(unit=unit, label=self.scope.label if label is None else label)
        return self._sentence_marks(label) if (unit or self.unit) == "sentence" else self._word_marks(label)

    def gold_marks(self, *, unit: Unit | None = None, label: str | None = None) -> Gold:
        """Which documents have gold, and which units are gold, in the layout of `marks`.

        Examples
        --------
        >>> study = hl.Study.from_frames(
        ...     sentences={"document": "d", "sentence": [1, 2, 3], "text": ["Rain fell.", "It was May.", "We left."]},
        ...     highlights={"annotator": list("pqrp"), "document": "d", "sentence": [1, 1, 1, 3]},
        ...     gold={"document": "d", "sentence": [1]},
        ...     language="en",
        ... )
        >>> documents, units = study.gold_marks()
        >>> units.tolist()
        [True, False, False]
        """
        self.require("gold")
        self._check_label(label)
        if self._parent is not None:
            return self._parent.gold_marks(unit=unit, label=self.scope.label if label is None else label)
        return self._gold_marks(unit or self.unit, label)

    @remembered
    def _gold_marks(self, unit: Unit, label: str | None) -> Gold:
        gold = self.gold
        if self.labels == (label,):  # Where people had one label to give, the gold need not repeat it.
            gold = gold.fillna({"label": label})
        return gold_on(self.text, self.layout if unit == "sentence" else self.words, gold, label)

    @cached_property
    def marked_texts(self) -> "Study":
        """The systems' texts that people read, as the documents of a study whose highlights are the marks on them.

        Each has its ``system`` and ``of_document``, and is ``part_of`` that document or of what that is part of.
        """
        self.require("summary_highlights")
        if self.whole is not self:
            return self.whole.marked_texts
        frames = as_input_tables(self.summary_highlights, self.summaries, self._part_of)
        reading = Reading([Part(name, frame, name, "marks on systems' texts") for name, frame in frames.items()])
        # People are already left out and renamed, and offsets count from 0. The language is detected, since a
        # translation is not in that of its source.
        plain = {"anonymize": False, "min_coverage": self.settings.min_coverage}
        all_texts = self._all_groups.marked_texts if self._all_groups is not None else None
        language = {"language": all_texts.language} if all_texts is not None else {}
        built = Study.from_reading(reading, parse_settings(plain | language, "settings"))
        texts = replace(built, settings=self.settings.model_copy(update={"language": built.known_language} | language))
        vars(texts).update(_all_groups=all_texts)
        return texts

    @property
    def marks_only_summaries(self) -> bool:
        """Whether people marked what systems wrote, and not the documents."""
        return self.has("summary_highlights") and not (self._all_groups or self).has("highlights")

    @property
    def marked(self) -> "Study":
        """The study whose highlights agreement and consensus are about: this one, or else its `marked_texts`."""
        return self.marked_texts if self.marks_only_summaries else self

    def _check_label(self, label: str | None) -> None:
        if label is not None and label not in self.labels:
            raise self._no_such(f"Nobody gave the label {label!r}. {suggest(str(label), self.labels)}")

    def _no_such(self, message: str) -> StudyError:
        """A name that the whole study lacks is a mistake. One group may well lack a label or a criterion."""
        return StudyError(message) if self._all_groups is None else MissingData(message)

    @handed_over
    def _sentence_marks(self, label: str | None) -> Marks:
        return sentence_marks(self.text, self.assignments, self.highlights, self.spans, label)

    @remembered
    def _word_marks(self, label: str | None) -> Marks:
        if not self.has("spans") and len(self.highlights):
            raise MissingData("Word-level agreement needs marks that came as offsets or quotes.")
        return word_marks(self.text, self.words, self.assignments, self._whole_sentences, self.spans, label)

    @cached_property
    def judgements(self) -> pd.DataFrame:
        """Every view of every kind: kind, criterion, annotator, document, comparison, system, side, score."""
        columns = ["kind", *VIEW, "score"]
        frames = [one.frame.assign(kind=by)[columns] for by in KINDS for one in self.judged(by).values()]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)

    @cached_property
    def kinds(self) -> tuple[By, ...]:
        """The kinds of judgement that the study has."""
        if self.whole is not self:
            return tuple(by for by in self.whole.kinds if self.judged(by))
        return tuple(kind.name for kind in KINDS.values() if self.has(kind.table))

    @cached_property
    def judgement(self) -> Judged:
        """The one criterion of the study's first kind: what a measure of judgements is written for."""
        found = self.judged(self._some_kinds()[0])
        if len(found) > 1:
            raise StudyError(f"The study has several criteria. Give criterion= one of: {', '.join(found)}.")
        return next(iter(found.values()))

    def judged(self, by: str) -> dict[str, Judged]:
        """One kind's judgements, by criterion: in the order of study.toml, then in alphabetical order.

        Examples
        --------
        >>> study = hl.simulate()
        >>> list(study.judged("rating")["rating"].systems)
        ['coverage', 'crowd', 'facts', 'frequency', 'uncommon']
        """
        if self.scope.by not in (None, by):
            return {}
        return {name: one for name, one in self._judged(by).items() if self.scope.criterion in (None, name)}

    @remembered
    def _judged(self, by: str) -> dict[str, Judged]:
        judged = self._judged_alone(by)
        if self._all_groups is None:
            return judged
        whole = self._all_groups.judged(by)
        return {
            name: replace(one, stated=whole[name].stated, of_all_groups=whole[name]) for name, one in judged.items()
        }

    def _judged_alone(self, by: str) -> dict[str, Judged]:
        if by == "marks":
            return self._judged_by_marks() if self.has("summary_highlights") else {}
        if by == "reading":
            return self._judged_by_reading()
        answers = self.stored(KINDS[by].table)
        found = sorted(answers["criterion"].unique())
        judged = {}
        for name in dict.fromkeys([*(name for name in self.settings.criteria if name in found), *found]):
            own = answers if len(found) == 1 else answers[answers["criterion"] == name]
            kind, stated = kind_of(by, own), self.settings.criterion(name)
            # Where a criterion was both rated and ranked, its scale and best end are those of the ratings.
            if kind is BEST_WORST or (by != "rating" and name in self.judged("rating")):
                stated = Criterion(question=stated.question)
            if not stated.scale and SERVED_SCALE in own and own[SERVED_SCALE].notna().all():
                ends = [end for scale in own[SERVED_SCALE].unique() for end in json.loads(scale)]
                stated = stated.model_copy(update={"scale": (float(min(ends)), float(max(ends)))})
            if by == "vote":
                kind, own = with_empty_versions(kind, own, self._shown_empty())
            judged[name] = Judged(kind, name, own, stated, self._part_of)
        return judged

    def _judged_by_marks(self) -> dict[str, Judged]:
        judged, rows = {}, self.tables["summary_highlights"]
        for name, stated in mark_criteria(self.settings.criteria).items():
            views = scored_views(rows, self.summaries, name, stated, self.settings.min_coverage)
            judged[name] = Judged(kind_of_marks(stated), name, views, stated, self._part_of)
        return judged

    def _judged_by_reading(self) -> dict[str, Judged]:
        """A reading counts for each criterion that it has a value for. study.toml has no say in their scales."""
        rows = self.readings
        timed, quizzed = rows["seconds"].notna(), rows["correct"].notna() & (rows["questions"] > 0)
        return {
            name: Judged(kind, name, rows[has_value], Criterion(), self._part_of)
            for name, kind, has_value in (("time", TIME, timed), ("comprehension", COMPREHENSION, quizzed))
            if has_value.any()
        }

    def _shown_empty(self) -> pd.DataFrame | None:
        """The views of another kind of judgement, with ``empty`` where the system picked nothing. None, if none did."""
        empty = self._runs_without_picks()
        for by in ("rating", "ranking", "preference") if len(empty) else ():
            if frames := [one.frame for one in self.judged(by).values()]:
                shown = max(frames, key=len)
                return shown.assign(empty=among(shown, empty, "system"))
        return None

    @handed_over
    def _runs_without_picks(self) -> pd.DataFrame:
        return self.system_runs[~among(self.system_runs, self.systems, "system")]

    @remembered
    def rows_of(self, table: str, document: str) -> pd.DataFrame:
        """One document's rows of a table, without building an index of the whole study.

        Examples
        --------
        >>> study = hl.simulate()
        >>> len(study.rows_of("sentences", "doc-01"))
        35
        """

        frame = self.stored(table)
        found = np.flatnonzero(frame["document"] == document)
        near = frame.iloc[found[0] : found[-1] + 1] if len(found) else frame.iloc[:0]
        return with_text(table, near[near["document"] == document])

    def independent_units(self, documents: pd.Series | pd.Index) -> Ints:
        """A number for each of these documents, by which errors are clustered: see `nesting.independent_units`.

        Examples
        --------
        Two chapters of one book count as one.

        >>> documents = {"document": list("abc"), "text": "Rain fell.", "part_of": ["book", "book", "letter"]}
        >>> study = hl.Study.from_frames(documents=documents, language="en")
        >>> study.independent_units(study.documents["document"]).tolist()
        [0, 0, 1]
        """
        return independent_units(documents, self._part_of)

    @cached_property
    def _part_of(self) -> pd.Series | None:
        return self.descriptions.set_index("document")[PART_OF] if self.has("descriptions") else None

    def rng(self, rng: Seed = None) -> np.random.Generator:
        """A generator from ``rng``, or from the study's seed if that is None.

        Examples
        --------
        The study's seed gives the same numbers each time.

        >>> study = hl.simulate()
        >>> study.rng().random() == study.rng().random()
        True
        """
        return np.random.default_rng(self.settings.seed if rng is None else rng)

    @cached_property
    def annotator_count(self) -> int | None:
        """How many people highlighted. None if the ids do not tell.

        Many published sets number their anonymous annotators anew in each document, so that no id recurs.
        """
        passes = self.assignments
        never_recur = passes["document"].nunique() >= _ENOUGH_TO_RECUR and passes["annotator"].is_unique
        return None if self.settings.ids_per_document or never_recur else int(passes["annotator"].nunique())

    @cached_property
    def rater_count(self) -> int | None:
        """How many people judged systems or read. None if the ids do not tell, as where each answer has its own."""
        ids = [self.stored(KINDS[by].table)["annotator"] for by in self.kinds if by != "reading"]
        raters = {rater for column in ids for rater in column.unique().tolist()}
        never_recur = len(raters) == sum(map(len, ids)) >= _ENOUGH_TO_RECUR
        # One reading for each person is an ordinary design, so readers always count.
        readers = self.readings["annotator"].unique()
        return None if self.settings.ids_per_document or never_recur else len(raters.union(readers))

    def where(
        self, *, by: By | None = None, criterion: str | None = None, label: str | None = None, **attributes: object
    ) -> "Study":
        """The study with only this kind of judgement, this criterion, or the marks with this label.

        Any other keyword is an attribute of people or documents, with a value or a list of them, as in
        ``where(pool="expert")``. Such a group keeps the whole study's unit, scales and language.

        Raises
        ------
        StudyError
            If it has no such thing.

        Examples
        --------
        >>> study = hl.simulate()
        >>> hl.judged_by(study.where(by="vote"))
        ['vote']
        """
        if attributes:
            part = self
            for name, values in attributes.items():
                part = part._group(attribute(self._unsliced, name), values)
            return part.where(by=by, criterion=criterion, label=label)
        if label is not None:
            self.require("highlights")
            self._check_label(label)
            labelled = self.whole._slice(Scope(label=label))
            # Which unit people marked is a fact about all their marks.
            vars(labelled).update(unit=self.unit, labels=(label,))
            return labelled.where(by=self.scope.by, criterion=self.scope.criterion).where(by=by, criterion=criterion)
        if by is None and criterion is None:
            return self
        if by is not None and by not in KINDS:
            raise StudyError(f"by cannot be {by!r}. {suggest(str(by), KINDS)}")
        if by is not None and by not in self.kinds:
            self.require(KINDS[by].table)
        kinds = (by,) if by else self._some_kinds()
        if criterion is not None and not any(criterion in self.judged(kind) for kind in kinds):
            hint = suggest(str(criterion), self.judged(kinds[0]))
            raise self._no_such(f"The {plural(kinds[0])} have no criterion {criterion!r}. {hint}")
        criterion = self.scope.criterion if criterion is None else criterion
        return self.whole._slice(Scope(by or self.scope.by, criterion, self.scope.label))

    def groups(self, per: str) -> dict[str, Callable[[], "Study"]]:
        """For each value of an attribute, a function that gives its study, or raises MissingData.

        Examples
        --------
        >>> study = hl.Study.from_frames(
        ...     sentences={"document": "d", "sentence": [1, 2, 3], "text": ["Rain fell.", "It was May.", "We left."]},
        ...     highlights={"annotator": list("pqrsps"), "document": "d", "sentence": [1, 1, 1, 1, 3, 3]},
        ...     annotators={"annotator": list("pqrs"), "pool": ["expert", "expert", "crowd", "crowd"]},
        ...     language="en",
        ... )
        >>> {pool: group().annotator_count for pool, group in study.groups("pool").items()}
        {'crowd': 2, 'expert': 2}
        """
        found = attribute(self._unsliced, per)
        return {group: partial(self._group, found, group) for group in found.groups}

    def _group(self, found: Attribute, values: object) -> "Study":
        if self._parent is not None:
            return self._parent._group(found, values).where(**self.scope._asdict())
        given = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        chosen = [str(value) for value in given]
        if not chosen:
            raise StudyError(f"Give {found.name} one or more of: {', '.join(found.groups)}.")
        for value in chosen:
            if value not in found.groups:
                raise StudyError(f"No {found.of} has the {found.name} {value!r}. {suggest(value, found.groups)}")
        rows = GroupRows(self.tables, found.of, found.values.isin(chosen))
        part = self._with_rows(rows) if found.of == "annotator" else replace(self, tables=SomeRows(self.tables, rows))
        vars(part).update(_all_groups=self._all_groups or self)
        return part

    @property
    def _unsliced(self) -> "Study":
        return self if self._parent is None else self._parent._unsliced

    def split(self, name: Literal["by", "criterion", "label"]) -> list["Study"]:
        """A slice for each kind of judgement, each criterion of the first kind, or each label.

        Examples
        --------
        >>> study = hl.simulate()
        >>> [hl.judged_by(part) for part in study.split("by")]
        [['rating'], ['vote']]
        """
        if name == "label":
            return [self.where(label=label) for label in self.labels]
        kinds = self._some_kinds()
        if name == "by":
            return [self.where(by=by) for by in kinds]
        return [self.where(by=kinds[0], criterion=criterion) for criterion in self.judged(kinds[0])]

    @property
    def whole(self) -> "Study":
        """The study with all its kinds and criteria. Their slices share its `Judged` objects and its memory."""
        if self._parent is not None and (self.scope.by or self.scope.criterion is not None):
            return self._parent
        return self

    @property
    def is_group(self) -> bool:
        """Whether it is one group of a study's people or documents."""
        return self._all_groups is not None

    def without(self, annotators: Collection[str]) -> "Study":
        """The same study less these people, named as in its tables.

        Examples
        --------
        Drop everyone whom `screen` flags.

        >>> study = hl.simulate()
        >>> flagged = hl.screen(study).query("flagged")["annotator"]
        >>> study.rater_count, study.without(flagged).rater_count
        (280, 275)
        """
        if self._parent is not None:
            return self._parent.without(annotators).where(**self.scope._asdict())
        names = [annotators] if isinstance(annotators, str) else list(annotators)
        self._refuse_strangers(names)

        def of_the_others(table: str, frame: pd.DataFrame) -> pd.DataFrame:
            if "annotator" in STUDY_COLUMNS[table] and table not in ("dropped", "identities"):
                return frame[~frame["annotator"].isin(names)]
            return frame

        return self._with_rows(of_the_others)

    @property
    def is_whole(self) -> bool:
        """Whether it has every row that was loaded: it comes neither from `where` nor from `without`.

        Examples
        --------
        >>> study = hl.simulate()
        >>> study.is_whole, study.where(by="vote").is_whole
        (True, False)
        """
        return self.tables is all_rows(self.tables)

    def _refuse_strangers(self, names: list[str]) -> None:
        """An id that matches nobody would leave its person in, and nothing would show it."""
        loaded, strangers = all_rows(self.tables), set(names)
        for table, columns in STUDY_COLUMNS.items():
            if strangers and "annotator" in columns and table in loaded:
                strangers -= set(loaded[table]["annotator"].unique().tolist())
        if strangers:
            raise StudyError(
                f"Nobody in the study is called {first_few(sorted(map(str, strangers)), 5)}. "
                "Name people as its tables do. study.identities has each original id beside its pseudonym."
            )

    def _slice(self, scope: Scope) -> "Study":
        part = self._with_rows(scope.rows)
        vars(part).update(scope=scope, _parent=self)
        return part

    def _with_rows(self, rows: Callable[[str, pd.DataFrame], pd.DataFrame]) -> "Study":
        part = replace(self, tables=SomeRows(self.tables, rows))
        # The texts stay as they are, so what has been worked out from them serves both.
        vars(part).update({name: vars(self)[name] for name in ("layout", "words", "language") if name in vars(self)})
        vars(part).update(_all_groups=self._all_groups)
        return part

    def _some_kinds(self) -> tuple[By, ...]:
        if not self.kinds:
            *others, last = (kind.table for kind in KINDS.values())
            raise MissingData(f"The study has no {', '.join(others)} or {last} table.")
        return self.kinds

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(self.stored(name)):,} {name}" for name in TABLES if self.has(name))
        return f"<Study (simulated): {sizes}>" if self.settings.simulated else f"<Study: {sizes}>"
