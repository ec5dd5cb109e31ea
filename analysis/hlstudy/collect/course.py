"""Which step a person who has consented gets next, and whether a newcomer is needed."""

import json
import random
import time
from collections.abc import Iterator
from typing import Any

from hlstudy.collect.assignment import Loads
from hlstudy.collect.comparing import Comparing
from hlstudy.collect.materials import Materials
from hlstudy.collect.screens import outline
from hlstudy.collect.store import Step, Store
from hlstudy.measures.systems.progress import views_lacking
from hlstudy.study.settings.collect import CollectSettings
from hlstudy.text.language import direction


class Course:
    """One person's way through a task, as the store has it now. Use it within one transaction."""

    def __init__(
        self, annotator: str, settings: CollectSettings, materials: Materials, comparing: Comparing | None, store: Store
    ) -> None:
        self._annotator, self._settings, self._materials = annotator, settings, materials
        self._comparing, self._store = comparing, store
        self._task = "compare" if comparing else "highlight"
        self._held_since = time.time() - 60 * settings.hold_minutes
        self._history = store.history(annotator)
        self._done = store.steps(annotator, self._task)
        self._shown = [row for row in self._done.values() if row["kind"] == self._task]
        self._served = list(comparing.contestants.pairs) if comparing else materials.documents
        self._seen = self._seen_documents()
        self.eligible = [document for document in self._served if document not in self._seen]
        """Nobody sees a text twice, so nobody judges one that they highlighted."""

    def is_needed(self) -> bool:
        """Whether this newcomer could give a view that the target lacks, once those at work have finished."""
        if (target := self._settings.views) is None:
            return True
        loads = self._loads()
        workload = min(self._settings.documents_per_person, len(self._served))
        promised = sum(max(workload - given, 0) for given in self._store.under_way(self._task, self._held_since))
        lacking = views_lacking(target, self._served, loads.of_document)
        return sum(lacking.values()) > promised and any(document in lacking for document in self.eligible)

    def next_step(self) -> Step | None:
        if not self._shown and not self.eligible:
            return None
        return next(self._steps_to_come(), None)

    def _steps_to_come(self) -> Iterator[Step]:
        settings, done, shown = self._settings, self._done, self._shown
        if not shown:
            if "profile" not in done and (questions := self._profile_questions()):
                yield Step("profile", "profile", {"questions": questions})
            if self._comparing and settings.document_types and "before" not in done:
                yield Step("before", "ranking", {"options": settings.document_types})
            if "tutorial" not in done:
                yield tutorial(settings, self._comparing)
        elif not self._comparing and settings.why and f"why-{len(shown)}" not in done:
            # The chosen sentences are not sent back: the browser that chose them still has them.
            yield Step(f"why-{len(shown)}", "why", {}, self._store.text(shown[-1]["text"]))
        if "after" not in done:
            yield from self._documents_and_checks()
            if "before" in done:
                yield Step("after", "ranking", json.loads(done["before"]["content"]))

    def _profile_questions(self) -> list[dict[str, Any]]:
        """Those that the person did not get in the other task."""
        profiles = [row for row in self._history if row["kind"] == "profile" and row["answer"] is not None]
        asked = {question["item"] for row in profiles for question in json.loads(row["content"])["questions"]}
        return [question.model_dump() for question in self._settings.profile if question.item not in asked]

    def _documents_and_checks(self) -> Iterator[Step]:
        checked = [check["name"] for row in self._shown if (check := json.loads(row["content"]).get("check"))]
        views = len(self._shown) - len(checked)
        to_come = max(min(self._settings.documents_per_person - views, len(self.eligible)), 0)
        for number, check in enumerate(self._settings.checks, start=1):
            name = f"check-{number}"
            if name not in self._done and self._is_due(name, views, to_come):
                expected = {"name": check.question, "expected": check.options.index(check.answer)}
                yield Step(name, "check", {"question": check.question, "options": check.options, "check": expected})
        loads = self._loads()
        needed = loads.least_seen_first(self.eligible)[:to_come]
        places = {system: found for system, found in self._places_for_checks().items() if system not in checked}
        total = len(self._shown) + to_come + len(places)
        for system, documents in places.items():
            # A check never takes a document that this person's views need. At the end, it may repeat one.
            spare = [document for document in documents if document not in self._seen and document not in needed]
            if self._comparing and self._is_due(system, views, to_come) and (spare or not to_come):
                document = random.choice(spare or documents)
                yield self._document(document, total, *self._comparing.check(document, system))
        if needed and self._comparing:
            sides, content = self._comparing.ordinary(needed[0], loads, self._store, self._held_since)
            yield self._document(needed[0], total, sides, content)
        elif needed:
            yield self._document(needed[0], total, (None, None), {"budget": self._materials.budget(needed[0])})

    def _is_due(self, check: str, views: int, to_come: int) -> bool:
        """Each check has its own place for each person: after the first document, and if possible before the last."""
        place = random.Random(self._store.opaque(self._annotator, check)).randint(1, max(views + to_come - 1, 1))
        return views >= place

    def _places_for_checks(self) -> dict[str, list[str]]:
        """For each check system that has any, the documents on which this person could meet it."""
        if not self._comparing:
            return {}
        contestants, barred = self._comparing.contestants, self._seen - {row["document"] for row in self._shown}
        places = {
            system: [
                name for name in contestants.versions if name not in barred and contestants.opponents(system, name)
            ]
            for system in contestants.checks
        }
        return {system: documents for system, documents in places.items() if documents}

    def _document(
        self, document: str, total: int, sides: tuple[str, str] | tuple[None, None], content: dict[str, Any]
    ) -> Step:
        text, number = self._materials.text(document), len(self._shown) + 1
        content = {"n": number, "total": total, "size": len(text.sentences)} | content
        if blocks := self._materials.blocks(document):
            content["blocks"] = outline(text, blocks)
        return Step(f"document-{number}", self._task, content, text, sides)

    def _seen_documents(self) -> set[str]:
        seen = self._materials.seen_before(self._annotator)
        for row in self._history:
            if row["kind"] in ("highlight", "compare") and (text := self._store.text(row["text"])):
                seen |= {text.document} | self._materials.with_text(text.text)
        return seen

    def _loads(self) -> Loads:
        return Loads(self._store.loads(self._task, self._held_since))


def tutorial(settings: CollectSettings, comparing: Comparing | None) -> Step:
    wording = settings.wording
    content = {
        "budget": 2,
        "picks": [[0, 2], [0, 3]],
        "direction": direction(wording.tutorial_text[0]),
        "title": wording.tutorial_title,
        "sentences": [(" " if i else "", sentence) for i, sentence in enumerate(wording.tutorial_text)],
    }
    return Step("tutorial", "tutorial", content | (comparing.questions if comparing else {}))
