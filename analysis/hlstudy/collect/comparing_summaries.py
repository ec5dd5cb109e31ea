"""The comparison task for summaries: two texts beside their source, rated without votes.

Pairs, sides, check systems, ties and racing are those of `Comparing`.
"""

from typing import Any

from hlstudy.collect.assignment import Pair
from hlstudy.collect.comparing import Comparing
from hlstudy.collect.protocol import Content
from hlstudy.collect.rules import check_pair_ratings, require
from hlstudy.collect.screens import Screen, line_directions, source_of
from hlstudy.collect.store import ShownText, Step
from hlstudy.measures.systems.entrants import summary_by
from hlstudy.text.language import direction


class ComparingSummaries(Comparing):
    shows_summaries = True
    _did, _if_nothing = "wrote", "add a row with no text"

    def tutorial(self) -> Content:
        wording = self.settings.wording
        sentences = wording.tutorial_text
        texts = [_text(f"{sentences[0]} {sentences[other]}") for other in (2, 3)]
        return source_of(wording.tutorial_title, " ".join(sentences)) | {"texts": texts} | self.questions

    def opening(self) -> list[Step]:
        """The ranking is about highlights, so it is asked only of a study that lists its own ``document_types``."""
        return super().opening() if "document_types" in self.settings.model_fields_set else []

    def shown(self, text: ShownText) -> Screen:
        return source_of(text.title, text.text)

    def checked(self, content: Content, answer: Any) -> Content:
        require(isinstance(answer, dict), "Give ratings.")
        check_pair_ratings(content, answer.get("ratings"))
        return {"ratings": answer["ratings"]}

    def _content(self, document: str, sides: Pair) -> Content:
        return {"texts": [_text(summary_by(self._study, document, system)) for system in sides]} | self.questions

    def _tied(self, document: str, pair: Pair) -> Content:
        """Both texts, since two that look the same may differ in their spaces."""
        return {"summaries": [summary_by(self._study, document, system) for system in pair]}


def _text(text: str) -> Content:
    return {"text": text, "direction": direction(text), "line_directions": line_directions(text)}
