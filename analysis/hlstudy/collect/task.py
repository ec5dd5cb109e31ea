"""One task, from consent to the completion code. The server and the pilot widget both talk to this."""

import json
import sqlite3
import time
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from hlstudy.collect.assignment import Loads
from hlstudy.collect.materials import Materials
from hlstudy.collect.rules import MAX_TEXT, Refused, checked
from hlstudy.collect.store import Step, Store, Text
from hlstudy.errors import StudyError
from hlstudy.study.model import Study
from hlstudy.text.blocks import Block
from hlstudy.text.language import direction

Screen = dict[str, Any]


class Task:
    def __init__(self, study: Study, name: str, store: Store | None = None) -> None:
        if name not in ("highlight", "compare"):
            raise StudyError(f"task is 'highlight' or 'compare', not {name!r}.")
        self.name, self.settings = name, study.settings.collect
        self.materials = Materials(study, compare=name == "compare")
        self.store = store or Store(None)

    @property
    def code(self) -> str:
        return self.settings.completion_code or self.store.code

    def reply(self, annotator: str, message: Any, assignment: str | None = None) -> Screen:
        """Store the message's answer, if it has one, and return the person's next screen.

        An answer to a step that is already answered changes nothing, so sending it again is safe. A screen
        never holds an earlier answer. Nothing is stored about someone who has not consented.
        """
        if not isinstance(message, dict) or not isinstance(message.get("step", ""), str):
            raise Refused("Send a JSON object with a step and its answer.")
        with self.store.transaction():
            steps = self.store.steps(annotator, self.name)
            if not steps:
                if not self._eligible(annotator):
                    return self._screen(Step("", "none_left", {}))
                consent = Step("consent", "consent", {"text": self.settings.wording.consent})
                if "step" not in message:
                    return self._screen(consent)
                self.store.show(annotator, self.name, consent, assignment)
                steps = self.store.steps(annotator, self.name)
            if "step" in message:
                if (row := steps.get(message["step"])) is None:
                    raise Refused("That step has not been shown.")
                if row["answer"] is None:
                    self.store.answer(
                        row["id"], checked(row["kind"], json.loads(row["content"]), message.get("answer"))
                    )
                    steps = self.store.steps(annotator, self.name)
            if waiting := next((row for row in steps.values() if row["answer"] is None), None):
                return self._screen(self._as_shown(waiting))
            if "done" not in steps and (step := next(self._steps_to_come(annotator, steps), None)):
                self.store.show(annotator, self.name, step, assignment)
                return self._screen(step)
            if "done" not in steps:  # recorded, so that adding documents later does not call people back
                self.store.show(annotator, self.name, Step("done", "done", {}), assignment)
                self.store.answer(self.store.steps(annotator, self.name)["done"]["id"], True)
            return self._screen(Step("done", "done", {"code": self.code}))

    def preview(self) -> Screen:
        """The tutorial, for someone who has not accepted the task."""
        return self._screen(self._tutorial()) | {"preview": True}

    def _steps_to_come(self, annotator: str, done: dict[str, sqlite3.Row]) -> Iterator[Step]:
        settings = self.settings
        ranking = {"options": settings.document_types} if self.name == "compare" and settings.document_types else None
        views = [row for row in done.values() if row["kind"] == self.name]
        if not views:
            if settings.profile and "profile" not in done:
                questions = [question.model_dump() for question in settings.profile]
                yield Step("profile", "profile", {"questions": questions})
            if ranking and "before" not in done:
                yield Step("before", "ranking", ranking)
            if "tutorial" not in done:
                yield self._tutorial()
        elif self.name == "highlight" and settings.why and f"why-{len(views)}" not in done:
            # The chosen sentences are not sent back: the browser that chose them still has them.
            yield Step(f"why-{len(views)}", "why", {}, self.store.text(views[-1]["text"]))
        eligible = self._eligible(annotator)
        total = min(settings.documents_per_person, len(views) + len(eligible))
        if len(views) < total and "after" not in done:
            yield self._next_document(eligible, len(views) + 1, total)
        if "before" in done and "after" not in done:
            yield Step("after", "ranking", json.loads(done["before"]["content"]))

    def _eligible(self, annotator: str) -> list[str]:
        """Nobody sees a document twice, so nobody judges one that they highlighted."""
        seen = self.store.seen(annotator) | self.materials.seen_before(annotator)
        return [document for document in self.materials.documents if document not in seen]

    def _next_document(self, eligible: list[str], number: int, total: int) -> Step:
        loads = Loads(self.store.loads(self.name, time.time() - 60 * self.settings.hold_minutes))
        document = loads.document(eligible)
        text, name = self.materials.text(document), f"document-{number}"
        content: dict[str, Any] = {"n": number, "total": total, "size": len(text.sentences)}
        if blocks := self.materials.blocks(document):
            content["blocks"] = _outline(text, blocks)
        if self.name == "highlight":
            return Step(name, "highlight", content | {"budget": self.materials.budget(document)}, text)
        systems = loads.sides(document, self.materials.systems[document])
        content |= {"picks": [self.materials.picks(system, document) for system in systems]}
        return Step(name, "compare", content | {"scale": self.settings.rating_scale}, text, systems)

    def _tutorial(self) -> Step:
        wording = self.settings.wording
        content = {
            "budget": 2,
            "picks": [[0, 2], [0, 3]],
            "scale": self.settings.rating_scale,
            "direction": direction(wording.tutorial_text[0]),
        }
        pieces = [(" " * bool(i), sentence) for i, sentence in enumerate(wording.tutorial_text)]
        return Step("tutorial", "tutorial", content | {"title": wording.tutorial_title, "sentences": pieces})

    def _as_shown(self, row: sqlite3.Row) -> Step:
        return Step(row["name"], row["kind"], json.loads(row["content"]), self.store.text(row["text"]))

    def _screen(self, step: Step) -> Screen:
        screen = {"step": step.name, "kind": step.kind, "task": self.name, "most_characters": MAX_TEXT}
        shown = _pieces(step.text) if step.text and step.kind != "why" else {}
        return screen | {"wording": self.settings.wording.model_dump()} | step.content | shown


def _outline(text: Text, blocks: list[Block]) -> list[Screen]:
    """Each block with the positions of its sentences, or else, as for a heading, with its own text."""
    starts = [start for _, start, _ in text.sentences]
    outline: list[Screen] = []
    for block in blocks:
        positions = list(range(bisect_left(starts, block.start), bisect_left(starts, block.end)))
        own = "" if positions or block.kind != "heading" else text.text[block.start : block.end]
        is_title = not outline and own == text.title  # which is shown above the text anyway
        if positions or (own and not is_title):
            shape = {"kind": block.kind, "level": block.level, "marker": block.marker}
            outline.append(shape | {"positions": positions, "text": own})
    return outline


def _pieces(text: Text) -> Screen:
    """Each sentence with what precedes it, so that paragraphs look as they do in the document."""
    ends = [text.sentences[0][1], *(end for _, _, end in text.sentences)]
    pieces = [
        (text.text[before:start], " ".join(text.text[start:end].split()))
        for before, (_, start, end) in zip(ends, text.sentences, strict=False)
    ]
    return {"title": text.title, "sentences": pieces, "direction": direction(text.text)}
