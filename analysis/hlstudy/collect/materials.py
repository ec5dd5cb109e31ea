"""The documents that a task shows, and who has seen them."""

from hlstudy.collect.screens import Screen, outline
from hlstudy.collect.store import ShownText
from hlstudy.measures.systems.entrants import current_documents, sentence_places
from hlstudy.study.building.people.person_key import person_key
from hlstudy.study.kinds import TASK_TABLES
from hlstudy.study.model import Study
from hlstudy.study.versions import one_line
from hlstudy.text.blocks import from_cell


class Materials:
    def __init__(self, study: Study) -> None:
        self._study = study
        documents = study.documents
        self.documents, self.empty = current_documents(study), current_documents(study, with_text=False)
        self._texts = dict(zip(documents["document"], map(one_line, documents["text"]), strict=True))
        self._by_text: dict[str, set[str]] = {}
        for document in self.documents:
            if text := self._texts.get(document):
                self._by_text.setdefault(text, set()).add(document)
        self.have_texts = bool(self._by_text)
        self._seen = self._seen_in_tables()
        self._shown: dict[str, ShownText] = {}
        self._shapes: dict[str, Screen] = {}

    def text(self, document: str) -> ShownText:
        if not self._texts.get(document):  # Its summaries are shown without a source.
            return ShownText(document, None, "", [])
        if document not in self._shown:
            row = self._study.rows_of("documents", document).iloc[0]
            title = row["title"] if isinstance(row["title"], str) else None
            self._shown[document] = ShownText(document, title, row["text"], sentence_places(self._study, document))
        return self._shown[document]

    def shape(self, document: str) -> Screen:
        """For a view that shows sentences: how many there are, and any headings and lists that they stand in."""
        if document not in self._shapes:
            text = self.text(document)
            shape: Screen = {"size": len(text.sentences)}
            if blocks := from_cell(self._study.rows_of("documents", document)["blocks"].iloc[0]):
                shape["blocks"] = outline(text, blocks)
            self._shapes[document] = shape
        return self._shapes[document]

    def budget(self, document: str) -> int:
        return int(self._study.layout.budget[self._study.layout.index_of(document)])

    def with_text(self, text: str) -> set[str]:
        """The documents that have this text, whatever they are called now."""
        return self._by_text.get(one_line(text), set())

    def seen_before(self, annotator: str) -> set[str]:
        """The documents whose text the study's tables say this person, by original id, highlighted or judged."""
        names = self._seen.get(person_key(annotator), set())
        return names.union(*(self._by_text.get(self._texts.get(name, ""), ()) for name in names))

    def _seen_in_tables(self) -> dict[str, set[str]]:
        original = dict(self._study.identities.to_numpy())  # Empty in a report's pilot.
        seen: dict[str, set[str]] = {}
        for table in (*TASK_TABLES, "dropped"):
            pairs = getattr(self._study, table)[["annotator", "document"]].dropna().drop_duplicates()
            for who, document in pairs.to_numpy():
                seen.setdefault(person_key(original.get(who, who)), set()).add(document)
        return seen
