"""The comparison task: ordinary pairs, pairs with a known winner, and the ties that are never asked."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

from hlstudy.collect.assignment import Loads, Pair
from hlstudy.collect.contestants import Contestants
from hlstudy.collect.materials import Materials
from hlstudy.collect.protocol import Content, PairRule, TaskProtocol, Turn, View
from hlstudy.collect.questions import rating_questions
from hlstudy.collect.rules import check_pair_ratings, require, whole_numbers
from hlstudy.collect.screens import tutorial_sentences
from hlstudy.collect.store import Step
from hlstudy.measures.systems.entrants import highlights_by
from hlstudy.study.model import Study


class Comparing(TaskProtocol):
    name = "compare"
    _did, _if_nothing = "picked", "add a row with no sentence"
    """How the notes speak of a system's output."""

    def __init__(self, study: Study, materials: Materials) -> None:
        super().__init__(study, materials)
        self._study, self._worst = study, study.settings.checks.worst
        self.questions = rating_questions(study.settings)
        self.contestants = Contestants(study, materials)
        self._choose_pair: PairRule = Loads.even_pair
        self._documents_asked = Counter(pair for pairs in self.contestants.pairs.values() for pair in pairs)
        self._check_documents = {
            system: [name for name in self.contestants.versions if self.contestants.opponents(system, name)]
            for system in self.contestants.checks
        }

    @property
    def documents(self) -> Sequence[str]:
        return list(self.contestants.pairs)

    def view(self, document: str, turn: Turn) -> View:
        pair = self._choose_pair(turn.loads, document, self.contestants.pairs[document])
        sides = turn.loads.sides(document, pair)
        content = self._content(document, sides)
        if self.contestants.identical:
            content["identical"] = self._ties_due(pair, turn)
        return View(self.materials.text(document), content, sides)

    def check_documents(self) -> dict[str, list[str]]:
        return self._check_documents

    def check_view(self, document: str, system: str) -> View:
        real = random.choice(self.contestants.opponents(system, document))
        sides = random.choice([(system, real), (real, system)])
        winner = real if system in self._worst else system
        check = {"name": system, "expected": sides.index(winner)}
        return View(self.materials.text(document), self._content(document, sides) | {"check": check}, sides)

    def racers(self) -> Sequence[str]:
        return self.contestants.names

    def choose_pairs_by(self, rule: PairRule) -> None:
        """Sides, ties and checks hold for any rule that picks one of a document's pairs."""
        self._choose_pair = rule

    def notes(self) -> dict[str, list[str]]:
        contestants, versions = self.contestants, self.contestants.versions
        left_out = [document for document in versions if document not in contestants.pairs]
        alone = {document for document in left_out if len(versions[document].keys() & contestants.names) < 2}
        notes = {
            "Not served, since fewer than two systems have a row there": [d for d in left_out if d in alone],
            f"Not served, since all systems {self._did} the same": [d for d in left_out if d not in alone],
        }
        for name in contestants.names:
            reason = f"{name!r} is not shown where it has no row. If it {self._did} nothing, {self._if_nothing} for"
            notes[reason] = [document for document in versions if name not in versions[document]]
        for (a, b), documents in contestants.identical.items():
            notes[f"{a!r} and {b!r} tie without being asked, since they {self._did} the same in"] = documents
        for name, documents in self._check_documents.items():
            if not documents:
                notes[f"The check {name!r} is never shown, since it differs from no real system in"] = list(versions)
        return notes

    def tutorial(self) -> Content:
        return tutorial_sentences(self.settings.wording) | {"picks": [[0, 2], [0, 3]]} | self.questions

    def opening(self) -> list[Step]:
        types = self.settings.document_types
        return [Step("before", "ranking", {"options": types})] if types else []

    def closing(self, earlier: dict[str, Content]) -> list[Step]:
        return [Step("after", "ranking", earlier["before"])] if "before" in earlier else []

    def checked(self, content: Content, answer: Any) -> Content:
        require(isinstance(answer, dict), "Give votes and ratings.")
        votes, ratings = answer.get("votes"), answer.get("ratings")
        complete = (
            isinstance(votes, list)
            and all(whole_numbers(side) and set(side) <= {1, -1} for side in votes)
            and list(map(len, votes)) == list(map(len, content["picks"]))
        )
        require(complete, "Vote every highlight up or down.")
        check_pair_ratings(content, ratings)
        return {"votes": votes, "ratings": ratings}

    def _content(self, document: str, sides: Pair) -> Content:
        versions = [highlights_by(self._study, document, system) for system in sides]
        shown = {"picks": [one.picks for one in versions], "spans": [one.spans for one in versions]}
        return self.materials.shape(document) | shown | self.questions

    def _tied(self, document: str, pair: Pair) -> Content:
        """What both systems would have shown."""
        return highlights_by(self._study, document, pair[0])._asdict()

    def _ties_due(self, asked: Pair, turn: Turn) -> list[Content]:
        """The ties to count with this comparison, so that a pair's documents weigh the same, asked or not.

        A pair that is identical on 9 documents and differs on 1 gets 9 ties for each comparison. One that differs
        nowhere keeps pace with all the pairs that are asked.
        """
        ties = []
        for pair, documents in self.contestants.identical.items():
            if pair != asked and pair in self._documents_asked:
                continue
            pace = [pair] if pair == asked else list(self._documents_asked)
            comparisons = 1 + sum(map(turn.loads.of_pair, pace))
            per_document = comparisons / sum(self._documents_asked[other] for other in pace)
            so_far = {document: turn.ties[frozenset(pair), document] for document in documents}
            due = round(per_document * len(documents)) - sum(so_far.values())
            # One person's turn holds a document once. Anything more that is due falls to the next turn.
            for document in sorted(so_far, key=so_far.__getitem__)[: max(due, 0)]:
                text = turn.store.text_id(self.materials.text(document))
                ties.append({"document": document, "text": text, "systems": pair} | self._tied(document, pair))
        return ties
