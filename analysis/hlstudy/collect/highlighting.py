"""The highlighting task: pick a fixed number of sentences, and say why."""

from typing import Any

from hlstudy.collect.protocol import Content, TaskProtocol, Turn, View
from hlstudy.collect.rules import require, whole_numbers
from hlstudy.collect.screens import tutorial_sentences
from hlstudy.collect.store import ShownText, Step


class Highlighting(TaskProtocol):
    name = "highlight"

    def view(self, document: str, turn: Turn) -> View:
        content = self.materials.shape(document) | {"budget": self.materials.budget(document)}
        return View(self.materials.text(document), content)

    def tutorial(self) -> Content:
        return tutorial_sentences(self.settings.wording) | {"budget": 2}

    def after_view(self, number: int, text: ShownText | None) -> list[Step]:
        # The chosen sentences are not sent back: the browser that chose them still has them.
        return [Step(f"why-{number}", "why", {}, text)] if self.settings.why else []

    def checked(self, content: Content, answer: Any) -> list[int]:
        valid = whole_numbers(answer) and all(0 <= position < content["size"] for position in answer)
        exact = valid and len(set(answer)) == len(answer) == content["budget"]
        require(exact, f"Highlight exactly {content['budget']} different sentences.")
        return sorted(answer)
