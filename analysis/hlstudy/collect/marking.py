"""The marking task: select runs of words and label them, in a document or in one system's summary of it."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from hlstudy.collect.materials import Materials
from hlstudy.collect.protocol import Content, TaskProtocol, Turn, View
from hlstudy.collect.questions import rating_questions
from hlstudy.collect.rules import require, whole_numbers
from hlstudy.collect.screens import Screen, line_directions, source_of
from hlstudy.collect.store import ShownText
from hlstudy.errors import MissingData, StudyError, suggest, toml_key
from hlstudy.measures.systems.entrants import summaries_to_mark
from hlstudy.study.kinds import ANSWERED_KINDS
from hlstudy.study.mark_scores import mark_criteria, weights_of
from hlstudy.study.model import Study
from hlstudy.study.responses import OTHER_SCALE
from hlstudy.text.language import direction
from hlstudy.text.tokens import word_offsets

MOST_MARKS = 200
"""In one text. An answer with this many is well within the size of a request that the server takes."""


class Marking(TaskProtocol):
    """In documents. A rating is of a system, so none is asked here."""

    name = "mark"

    def view(self, document: str, turn: Turn) -> View:
        text = self.materials.text(document)
        return View(text, self._to_mark(text.text))

    def tutorial(self) -> Content:
        wording = self.settings.wording
        return self._to_mark(" ".join(wording.tutorial_text)) | {"title": wording.tutorial_title}

    def shown(self, text: ShownText) -> Screen:
        return {"title": text.title}

    def checked(self, content: Content, answer: Any) -> Content:
        """Words become offsets, and choices their names, so that the stored answer needs nothing else to be read."""
        require(isinstance(answer, dict), "Give marks, nothing and ratings.")
        given, nothing = answer.get("marks"), answer.get("nothing", False)
        require(isinstance(given, list) and isinstance(nothing, bool), "marks is a list, and nothing is true or false.")
        require(bool(given) != nothing, "Either mark some words, or say that there is nothing to mark.")
        require(len(given) <= MOST_MARKS, f"Give at most {MOST_MARKS} marks in one text.")
        distinct = sorted({_mark(content, mark) for mark in given})
        marks = [dict(zip(("start", "end", "label", "severity"), mark, strict=True)) for mark in distinct]
        return {"marks": marks, "ratings": _ratings(content.get("criteria", []), answer.get("ratings", []))}

    def _to_mark(self, text: str) -> Content:
        labels = [{"name": name, "description": about} for name, about in self.settings.label_descriptions.items()]
        return {
            "text": text,
            "direction": direction(text),
            "line_directions": line_directions(text),
            "words": word_offsets(text).tolist(),
            "labels": labels,
            "severities": list(self.settings.severities),
            "most_marks": MOST_MARKS,
        }


class MarkingSummaries(Marking):
    """In one system's summary at a time, beside its source, with a rating on each criterion that has a question."""

    shows_summaries = True

    def __init__(self, study: Study, materials: Materials) -> None:
        super().__init__(study, materials)
        known = set(study.summaries["system"])
        for name in self.settings.systems:
            if name not in known and name not in study.settings.checks.names:
                raise StudyError(f"collect.systems: no summaries by a system {name!r}. {suggest(name, known)}")
        self._summaries = summaries_to_mark(study)
        if not self._summaries:
            raise MissingData("The study has no summary to mark. Add a summaries table with system, document and text.")
        _refuse_unscored_choices(study)
        _refuse_idle_criteria(study)
        self._criteria = rating_questions(study.settings).get("criteria", [])

    @property
    def documents(self) -> Sequence[str]:
        return list(self._summaries)

    def texts(self, document: str) -> Sequence[str]:
        return list(self._summaries[document])

    def view(self, document: str, turn: Turn) -> View:
        system = turn.loads.even_system(document, self.texts(document))
        content = self._to_mark(self._summaries[document][system]) | {"criteria": self._criteria}
        return View(self.materials.text(document), content, (system, None))

    def notes(self) -> dict[str, list[str]]:
        lacking = [document for document in self.materials.documents if document not in self._summaries]
        return {"Not served, since there is no summary": lacking}

    def tutorial(self) -> Content:
        wording = self.settings.wording
        practice = self._to_mark(" ".join(wording.tutorial_text[:2])) | {"criteria": self._criteria}
        return practice | source_of(wording.tutorial_title, " ".join(wording.tutorial_text))

    def shown(self, text: ShownText) -> Screen:
        return source_of(text.title, text.text)


def _mark(content: Content, mark: Any) -> tuple[int, int, str | None, str | None]:
    require(isinstance(mark, dict), "A mark has a first and a last word, a label and a severity.")
    first, last, words = mark.get("first"), mark.get("last"), content["words"]
    require(whole_numbers([first, last]) and 0 <= first <= last < len(words), "Mark a run of the words shown.")
    label = _chosen("label", mark.get("label"), [label["name"] for label in content["labels"]])
    severity = _chosen("severity", mark.get("severity"), content["severities"])
    return words[first][0], words[last][1], label, severity


def _chosen(what: str, index: Any, names: list[str]) -> str | None:
    if not names:
        require(index is None, f"A mark takes no {what} in this study.")
        return None
    require(whole_numbers([index]) and 0 <= index < len(names), f"Give each mark a {what} from those shown.")
    return str(names[index])


def _ratings(criteria: list[Content], given: Any) -> dict[str, int]:
    require(whole_numbers(given) and len(given) == len(criteria), "Give one rating for each question shown.")
    ratings = {}
    for asked, rating in zip(criteria, given, strict=True):
        low, high = asked["scale"]
        require(low <= rating <= high, f"Rate {asked['name']!r} from {low} to {high}.")
        ratings[asked["name"]] = rating
    return ratings


def _refuse_unscored_choices(study: Study) -> None:
    """A study with a mark that has no weight does not load, so nobody may be offered such a mark."""
    collect = study.settings.collect
    choices = list(product(collect.labels or [None], collect.severities or [None]))
    marks = pd.DataFrame(choices, columns=["label", "severity"], dtype="str").assign(start=0)
    known = [*collect.labels, *study.summary_highlights["label"].dropna().unique()]
    for name, stated in mark_criteria(study.settings.criteria).items():
        section = f"[criteria.{toml_key(name)}]"
        for label in stated.labels:
            if label.casefold() not in map(str.casefold, known):
                remedy = suggest(label, known) if known else "Add it to labels under [collect]."
                raise StudyError(f"{section} counts the label {label!r}, which the task does not offer. {remedy}")
        for position in np.flatnonzero(np.isnan(weights_of(marks, stated))):
            named = zip(("label", "severity"), choices[position], strict=True)
            has = [f"the {what} {value!r}" for what, value in named if value]
            raise StudyError(
                f"{section} has no weight for a mark with {' and '.join(has) or 'no severity or label'}, which the "
                "task offers. Give it a weight, which may be 0, or change labels and severities under [collect]."
            )


def _refuse_idle_criteria(study: Study) -> None:
    """Once there are marks, a study does not load with a criterion that nothing gives a score."""
    judged = {OTHER_SCALE.sub("", name) for by in ANSWERED_KINDS for name in study.judged(by)}
    scored = {"rating", *judged, *mark_criteria(study.settings.criteria)}
    for name, criterion in study.settings.criteria.items():
        if name not in scored and not criterion.question:
            raise StudyError(
                f"[criteria.{toml_key(name)}] would get no answers. To ask it, add a question. "
                'To score it from the marks, add marks = "sum", "share" or "any".'
            )
