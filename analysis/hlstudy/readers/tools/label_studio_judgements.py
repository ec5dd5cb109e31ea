"""Label Studio's Rating, Number, Pairwise and Choices answers, and the systems that they are about."""

import json
import re
from collections.abc import Iterator
from typing import Any

from hlstudy.readers.opening.sheets import plain
from hlstudy.readers.tools.label_studio_fields import (
    SIDES,
    Record,
    asks_for_the_worse,
    split_side,
    system_fields,
    words_of,
)
from hlstudy.readers.tools.label_studio_formats import Annotation, Project
from hlstudy.study.schema import TIE

_SIDE_CHOICE = re.compile(r"(?:summary|system|model|response|answer|output|text|option)?(left|right|a|b)(?:isbetter)?")
_TIES = ("tie", "none", "equal", "same", "nopreference")
_POINT = re.compile(r"(-?\d+(?:\.\d+)?)(?:\s*[-–:=(]\s*[^\W\d].*)?")
"""A point of a scale, such as ``5`` or ``5 - Excellent``."""
_LESS_IS_BETTER = re.compile(r"rank(ing)?|count")
_KEYS = ("rating", "selected", "number", "choices")


class Judgements:
    """The controls whose meaning is clear, with the table for each. The others need a mapping."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._single, self._pair = system_fields(project.fields)
        self._answers: dict[str, list[tuple[Annotation, str, Any]]] = {}
        for annotation in project.annotations:
            for control in annotation.answers:
                for key, answer in _answers(annotation, control):
                    self._answers.setdefault(control, []).append((annotation, key, answer))
        self.tables = {control: table for control in sorted(self._answers) if (table := self._table(control))}

    def rows(self, table: str, defaults: list[Record]) -> Iterator[Record]:
        """The table's rows, each with its control's name as criterion. A skipped control gives a blank answer."""
        controls = [control for control, its_table in self.tables.items() if its_table == table]
        for annotation, row in zip(self._project.annotations, defaults, strict=True):
            pair = [_name(annotation.data.get(field)) for field in self._pair or ()]
            for control in controls:
                for _, answer in _answers(annotation, control) or [("", None)]:
                    if table == "preferences":
                        winner = _winner(answer, pair) or _name(answer)
                        yield {**row, "left": pair[0], "right": pair[1], "winner": winner, "criterion": control}
                    else:
                        point = _POINT.fullmatch(str(answer))
                        rating = point[1] if point else _name(answer)
                        yield {**row, **self._rated(annotation, control, pair), "rating": rating}

    def mappings(self) -> str:
        """A mapping for each control that could be a judgement, with what the analyst must fill in between < and >."""
        return "\n\n".join("\n".join(self._mapping(control)) for control in sorted(self._answers))

    def blank_mapping(self) -> str:
        """A mapping for an export in which the analyst must say which field is the answer."""
        return "\n".join(self._opening("", is_choice=self._pair is not None, path="<the field with the answer>"))

    def _table(self, control: str) -> str | None:
        answers = self._answers[control]
        keys = {key for _, key, _ in answers}
        has_system = self._side(control) is not None or self._single is not None
        if keys == {"selected"}:
            return "preferences" if self._pair and not asks_for_the_worse(control) else None
        if keys == {"rating"}:
            return "ratings" if has_system else None
        # Choices and Number mean whatever the question said, so they count only where answers and name leave no doubt.
        if asks_for_the_worse(control) or any(map(_LESS_IS_BETTER.fullmatch, words_of(control))):
            return None
        if all(_POINT.fullmatch(str(answer)) for _, _, answer in answers):
            return "ratings" if has_system else None
        if self._pair and self._side(control) is None:
            pairs = ([_name(annotation.data.get(field)) for field in self._pair] for annotation, _, _ in answers)
            winners = {_winner(answer, pair) for (_, _, answer), pair in zip(answers, pairs, strict=True)}
            if None not in winners and winners != {TIE}:
                return "preferences"
        return None

    def _side(self, control: str) -> int | None:
        """Which of a pair the control is about. ``q1`` is a side only if the systems are numbered too."""
        word = split_side(control)[1]
        if word is None or self._pair is None:
            return None
        if word.isdigit() and split_side(self._pair[0])[1] != "1":
            return None
        return SIDES[word]

    def _rated(self, annotation: Annotation, control: str, pair: list[str | None]) -> Record:
        side = self._side(control)
        if side is None:
            return {"system": _name(annotation.data.get(self._single or "")), "criterion": control}
        return {
            "system": pair[side],
            "side": "left" if side == 0 else "right",
            "comparison": "|".join(sorted(map(str, pair))),
            "criterion": split_side(control)[0] or "rating",
        }

    def _mapping(self, control: str) -> Iterator[str]:
        answers = self._answers[control]
        key = answers[0][1]
        labels = sorted({str(answer) for _, _, answer in answers})
        is_scale = all(map(_POINT.fullmatch, labels))
        is_choice = key == "selected" or bool(self._pair and self._side(control) is None and not is_scale)
        yield from self._opening(control, is_choice=is_choice, path=self._path(control, key))
        if key == "selected" and asks_for_the_worse(control):
            better = _quoted("<left or right: the better one>")
            yield f'values.winner = {{ left = {better}, right = {better}, none = "tie" }}'
        elif key == "selected":
            yield 'values.winner = { none = "tie" }'
        elif not is_scale:
            column, blank = ("winner", "<left, right or tie>") if is_choice else ("rating", "<a number>")
            yield f"values.{column} = {{ {', '.join(f'{_quoted(x)} = {_quoted(blank)}' for x in labels[:12])} }}"
        if len(self._answers) > 1:
            yield f"constants.criterion = {_quoted(split_side(control)[0] or control)}"

    def _opening(self, control: str, *, is_choice: bool, path: str) -> Iterator[str]:
        yield f"[[read.tables]]\nfile = {_quoted(self._project.sheet.name)}"
        yield f'table = "{"preferences" if is_choice else "ratings"}"'
        systems: dict[str, str | None] = {"system": self._single}
        if is_choice:
            systems = dict(zip(("left", "right"), self._pair or (None, None), strict=True))
        elif self._pair and (side := self._side(control)) is not None:
            systems = {"system": self._pair[side]}
        for column, field in systems.items():
            hint = "" if field else f'  # or, if it is always the same: constants.{column} = "its name"'
            yield f"columns.{column} = {_quoted(field or '<the field that names this system>')}{hint}"
        yield f"columns.{'winner' if is_choice else 'rating'} = {_quoted(path)}"

    def _path(self, control: str, key: str) -> str:
        if key != "choices":
            return f"{_quoted(control)}[0].{key}"
        is_bare = not any(isinstance(cell, list) for cell in self._project.sheet.frame[control])
        return control if is_bare else f"{_quoted(control)}[0].choices[0]"


def _answers(annotation: Annotation, control: str) -> list[tuple[str, Any]]:
    """The control's answers about the whole task, each with the key that tells the kind of control."""
    found = []
    for value in annotation.answers.get(control, []):
        key = next((key for key in _KEYS if value.get(key) not in (None, [])), None)
        if key and "start" not in value:
            answer = value[key]
            found.append((key, answer[0] if isinstance(answer, list) and len(answer) == 1 else answer))
    return found


def _winner(answer: Any, pair: list[str | None]) -> str | None:
    if not isinstance(answer, str):
        return None
    side = _SIDE_CHOICE.fullmatch(plain(answer))
    if side and (side[1] in ("left", "right") or answer not in pair):
        return pair[SIDES[side[1]]]
    if answer in pair and not side:  # where systems are called A and B, "A" could be a system or a side
        return answer
    return TIE if plain(answer) in _TIES else None


def _name(value: Any) -> str | None:
    return None if value is None else str(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
