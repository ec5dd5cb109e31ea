"""What a task shows: the study's documents, and each system's picks in them."""

from hlstudy.collect.store import Text
from hlstudy.errors import MissingData, StudyError, suggest
from hlstudy.highlighters.registry import FROM_MARKS, available_methods
from hlstudy.measures.highlight import highlight_one
from hlstudy.study.kinds import TASK_TABLES
from hlstudy.study.model import Study
from hlstudy.study.responses import COLLECTED, RETIRED
from hlstudy.text.blocks import Block, from_cell

_PAPERS_METHODS = ("frequency", "coverage", "facts", "crowd", "uncommon")


class Materials:
    def __init__(self, study: Study, *, compare: bool) -> None:
        self._study = study
        documents = study.documents
        current = documents[RETIRED].isna() if RETIRED in documents else True
        self.documents: list[str] = list(documents.loc[(study.layout.lengths > 0) & current, "document"])
        self.systems: dict[str, list[str]] = self._systems() if compare else {}
        """For each document, the systems that can be compared on it."""
        if compare:
            self.documents = list(self.systems)
        if not self.documents:
            raise MissingData(
                f"The study has no document{' with two systems' * compare} to show. Add a documents table."
            )

    def text(self, document: str) -> Text:
        row = self._study.rows_of("documents", document).iloc[0]
        places = self._study.rows_of("sentences", document)[["sentence", "start", "end"]]
        title = row["title"] if isinstance(row["title"], str) else None
        return Text(document, title, row["text"], [(s, int(a), int(b)) for s, a, b in places.to_numpy()])

    def blocks(self, document: str) -> list[Block]:
        return from_cell(self._study.rows_of("documents", document)["blocks"].iloc[0])

    def budget(self, document: str) -> int:
        return int(self._study.layout.budget[self._study.layout.index_of(document)])

    def picks(self, system: str, document: str) -> list[int]:
        """Positions. A method's picks that people have already judged stay as they were."""

        def find() -> list[int]:
            own = self._study.rows_of("systems", document)
            if system in set(self._study.rows_of("system_runs", document)["system"]):
                chosen = list(own.loc[own["system"] == system, "sentence"])
            else:
                chosen = list(highlight_one(self._study, document, system)["sentence"])
            sentences = self._study.rows_of("sentences", document)
            return list(map(int, sentences.loc[sentences["sentence"].isin(chosen), "position"]))

        return self._study.remember(("task picks", system, document), find)

    def seen_before(self, annotator: str) -> set[str]:
        """The documents that the study's tables say this person, by original id, highlighted or judged."""

        def by_person() -> dict[str, set[str]]:
            original = dict(self._study.identities.to_numpy())
            seen: dict[str, set[str]] = {}
            for table in TASK_TABLES:
                for who, document in (
                    getattr(self._study, table)[["annotator", "document"]].drop_duplicates().to_numpy()
                ):
                    seen.setdefault(original[who], set()).add(document)
            dropped = self._study.dropped.dropna(subset=["annotator", "document"])
            for who, document in dropped[["annotator", "document"]].drop_duplicates().to_numpy():
                seen.setdefault(original[who], set()).add(document)
            return seen

        return self._study.remember("seen by person", by_person).get(annotator, set())

    def _systems(self) -> dict[str, list[str]]:
        study = self._study
        given = study.systems[study.systems[COLLECTED].isna()] if COLLECTED in study.systems else study.systems
        ran = {system: set(documents.unique()) for system, documents in given.groupby("system")["document"]}
        methods = available_methods(study)
        names = list(study.settings.collect.systems) or list(ran)
        if len(names) < 2 and not study.settings.collect.systems:
            names += [m for m in _PAPERS_METHODS if m in methods and m not in (*ran, *study.settings.exclude.systems)]
        for name in names:
            if name not in ran and name not in methods:
                raise StudyError(
                    f"collect.systems: no system or usable method {name!r}. {suggest(name, [*ran, *methods])}"
                )
            if name not in ran:
                ran[name] = set(study.highlights["document"] if name in FROM_MARKS else self.documents)
        available = {document: [name for name in names if document in ran[name]] for document in self.documents}
        return {document: systems for document, systems in available.items() if len(systems) >= 2}
