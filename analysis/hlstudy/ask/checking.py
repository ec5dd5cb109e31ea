"""Whether a reply keeps the rules that people have to keep. A server may ignore any part of the schema."""

import json
import re
from typing import Any, NamedTuple

from hlstudy.ask.criteria import Scale
from hlstudy.ask.questions import Question
from hlstudy.ask.saved import Reply

_FENCED = re.compile(r"[^`{]*+(?:`[^`{]++)*+`{3,}+[a-zA-Z]*+([^`]*+)`{3,}+(?:[^`{]|`(?!``))*+")
"""One code fence. The words around it hold no second object, which would leave the answer in doubt."""


class Verdict(NamedTuple):
    fault: str = ""
    """Why the answer is invalid, if it is."""
    sentences: tuple[str, ...] = ()
    rating: float | None = None


def checked(question: Question, reply: Reply) -> Verdict:
    if reply.ending != "complete":
        return Verdict(reply.ending)
    fenced = _FENCED.fullmatch(reply.answer)
    try:
        answer = json.loads(fenced[1] if fenced else reply.answer)
    except (ValueError, RecursionError):
        return Verdict("not JSON")
    if not isinstance(answer, dict):
        return Verdict("not a JSON object")
    if question.scale:
        return _rating(answer.get("rating"), question.scale)
    return _picks(answer.get("sentences"), question)


def _rating(value: Any, scale: Scale) -> Verdict:
    if type(value) not in (int, float):
        return Verdict("no rating")
    if not scale.low <= value <= scale.high or (scale.whole and value % 1 != 0):
        return Verdict("not on the scale")
    return Verdict(rating=float(value))


def _picks(numbers: Any, question: Question) -> Verdict:
    if not isinstance(numbers, list) or not all(type(n) in (int, float) and n % 1 == 0 for n in numbers):
        return Verdict("no list of sentence numbers")
    if not all(1 <= number <= len(question.sentence_ids) for number in numbers):
        return Verdict("a sentence that the document does not have")
    if len(set(numbers)) < len(numbers):
        return Verdict("a sentence twice")
    if len(numbers) != question.budget:
        return Verdict("over the budget" if len(numbers) > question.budget else "under the budget")
    return Verdict(sentences=tuple(question.sentence_ids[int(number) - 1] for number in sorted(numbers)))
