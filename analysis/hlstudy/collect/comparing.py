"""The steps of the comparison task: ordinary pairs, pairs with a known winner, and the ties that are never asked."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from hlstudy.collect.assignment import Loads, Pair
from hlstudy.collect.contestants import Contestants
from hlstudy.collect.materials import Materials
from hlstudy.collect.store import Store
from hlstudy.errors import StudyError, toml_key
from hlstudy.study.model import Study
from hlstudy.study.settings.whole import Settings

Content = dict[str, Any]
_WIDEST_SCALE = 100


class Comparing:
    def __init__(self, study: Study, materials: Materials) -> None:
        self._materials, self._worst = materials, study.settings.checks.worst
        self.questions = _questions(study.settings)
        self.contestants = Contestants(study, materials)
        self.choose_pair: Callable[[Loads, str, Sequence[Pair]], Pair] = Loads.even_pair
        """Picks one of a document's pairs. Sides, ties and checks hold for any such rule."""
        self._documents_asked = Counter(pair for pairs in self.contestants.pairs.values() for pair in pairs)

    def ordinary(self, document: str, loads: Loads, store: Store, held_since: float) -> tuple[Pair, Content]:
        pair = self.choose_pair(loads, document, self.contestants.pairs[document])
        sides = loads.sides(document, pair)
        content = self._content(document, sides)
        if self.contestants.identical:
            content["identical"] = self._ties_due(pair, loads, store, held_since)
        return sides, content

    def check(self, document: str, system: str) -> tuple[Pair, Content]:
        real = random.choice(self.contestants.opponents(system, document))
        sides = random.choice([(system, real), (real, system)])
        winner = real if system in self._worst else system
        return sides, self._content(document, sides) | {"check": {"name": system, "expected": sides.index(winner)}}

    def _content(self, document: str, sides: Pair) -> Content:
        versions = [self.contestants.versions[document][system] for system in sides]
        return {"picks": [one.picks for one in versions], "spans": [one.spans for one in versions]} | self.questions

    def _ties_due(self, asked: Pair, loads: Loads, store: Store, held_since: float) -> list[Content]:
        """The ties to count with this comparison, so that a pair's documents weigh the same, asked or not.

        A pair that is identical on 9 documents and differs on 1 gets 9 ties for each comparison. One that differs
        nowhere keeps pace with all the pairs that are asked.
        """
        counted = Counter((frozenset(tie["systems"]), tie["document"]) for tie in store.ties(held_since))
        ties = []
        for pair, documents in self.contestants.identical.items():
            if pair != asked and pair in self._documents_asked:
                continue
            pace = [pair] if pair == asked else list(self._documents_asked)
            comparisons = 1 + sum(map(loads.of_pair, pace))
            per_document = comparisons / sum(self._documents_asked[other] for other in pace)
            so_far = {document: counted[frozenset(pair), document] for document in documents}
            due = round(per_document * len(documents)) - sum(so_far.values())
            # One person's turn holds a document once. Anything more that is due falls to the next turn.
            for document in sorted(so_far, key=so_far.__getitem__)[: max(due, 0)]:
                text = store.text_id(self._materials.text(document))
                version = self.contestants.versions[document][pair[0]]
                ties.append({"document": document, "text": text, "systems": pair} | version._asdict())
        return ties


def _questions(settings: Settings) -> Content:
    """How the two versions are rated: on each criterion that has a question, or else overall."""
    criteria = []
    for name, criterion in settings.criteria.items():
        if criterion.question:
            low, high = criterion.scale or settings.collect.rating_scale
            if low % 1 or high % 1 or high - low > _WIDEST_SCALE:
                raise StudyError(
                    f"criteria.{toml_key(name)}.scale: the task offers whole numbers, at most {_WIDEST_SCALE} apart. "
                    "Change the scale, or remove the question so that it is not asked."
                )
            asked = {"name": name, "question": criterion.question, "scale": [int(low), int(high)]}
            criteria.append(asked | {"best": criterion.best or "high"})
    questions: Content = {"scale": settings.collect.rating_scale, "ties": settings.collect.ties}
    return questions | {"criteria": criteria} if criteria else questions
