"""What the fields of a task stand for: a system, a side, or the document that was judged. MTurk's inputs too."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from hlstudy.readers.context import DOCUMENT_ID_FIELDS
from hlstudy.readers.opening.sheets import plain

Record = dict[str, Any]
GAP = "\n\n"
SIDES = {"left": 0, "a": 0, "1": 0, "right": 1, "b": 1, "2": 1}
_SYSTEM = re.compile(r"(system|model|summari[sz]er)(name|id)?")
_NOT_A_SOURCE = re.compile(
    r"summary|response|output|answer|completion|generation|generated|hypothesis|candidate|prediction|translation"
    r"|reference|instructions|guidelines|comments?"
)
_WORSE = re.compile(r"wors[et]|least|less|loser|reject(ed)?|weake(r|st)|poore(r|st)|errors?|mistakes?")
_LONGEST_NAME = 100


def words_of(name: str) -> list[str]:
    """``fluency_a``, ``fluencyA`` and ``Fluency A`` are the same two words."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def asks_for_the_worse(control: str) -> bool:
    """Whether a control's name says that what people chose, or put first, is the worse."""
    return any(map(_WORSE.fullmatch, words_of(control)))


def split_side(name: str) -> tuple[str, str | None]:
    """A name less the one word in it that is a side, and that word."""
    words = words_of(name)
    sides = [word for word in words if word in SIDES]
    if len(sides) != 1:
        return name, None
    return "_".join(word for word in words if word not in SIDES), sides[0]


def names_a_system(field: str) -> bool:
    return bool(_SYSTEM.fullmatch(plain(split_side(field)[0])))


def system_fields(fields: Sequence[str]) -> tuple[str | None, tuple[str, str] | None]:
    """The field that names a task's one system, and the fields that name its left and right systems."""
    by_side: dict[int | None, list[str]] = {}
    # `system` goes before `model`, and `model` before `model_id`.
    for field in sorted(filter(names_a_system, fields), key=lambda name: ("system" not in plain(name), len(name))):
        by_side.setdefault(SIDES.get(split_side(field)[1] or ""), []).append(field)
    single = by_side[None][0] if None in by_side else None
    return single, (by_side[0][0], by_side[1][0]) if 0 in by_side and 1 in by_side else None


def named_document(task: Record) -> str | None:
    """The id that the analyst gave the task's document."""
    by_plain_name = {plain(field): value for field, value in task.items()}
    for name in map(plain, DOCUMENT_ID_FIELDS):
        value = by_plain_name.get(name)
        if isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_NAME:
            return str(value)
    return None


def paragraphs(value: Any) -> list[str]:
    """The texts in a list: strings, or the objects of the Paragraphs tag, whose text key is the user's."""
    if not isinstance(value, list):
        return []
    if all(isinstance(item, str) for item in value):
        return value
    objects = [item for item in value if isinstance(item, dict)]
    sizes: Counter[str] = Counter()
    for paragraph in objects:
        sizes.update({key: len(text) for key, text in paragraph.items() if isinstance(text, str)})
    key = "text" if "text" in sizes else max(sizes, key=sizes.__getitem__, default="")
    return [str(paragraph.get(key, "")) for paragraph in objects]


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else GAP.join(paragraphs(value))


def is_prose(text: str) -> bool:
    """Whether this is running text, as against a name, a link or the label of a choice."""
    text = text.strip()
    if text.isascii() and " " not in text:
        return False
    return len(text) > 40 or len(text.split()) > 4 or text.endswith((*".!?>。！？؟।",))


def source_field(tasks: Sequence[Record]) -> str | None:
    """The field with the text that the systems worked on. ``tasks`` has each task once.

    It is prose, and not named as a system's output is. A field whose texts recur from task to task comes first,
    as a source does when each task shows another system; then the longest.
    """
    texts: dict[str, list[str]] = {}
    for task in tasks:
        for field, value in task.items():
            texts.setdefault(field, []).append(text_of(value))
    single, _ = system_fields(list(texts))
    stems = Counter(split_side(field)[0] for field in texts if split_side(field)[1])

    def could_be(field: str) -> bool:
        stem, side = split_side(field)
        is_output = (side and stems[stem] > 1) or any(map(_NOT_A_SOURCE.fullmatch, words_of(field)))
        return not is_output and not names_a_system(field) and any(map(is_prose, texts[field]))

    def fit(field: str) -> tuple[bool, bool, int]:
        distinct = len(set(texts[field]))
        recurs = 1 < distinct <= len(tasks) * 0.75
        # With one system in a task, the only field that varies may be its output, beside the study's one source.
        return recurs, distinct > 1 and single is None, sum(map(len, texts[field]))

    return max(sorted(filter(could_be, texts)), key=fit, default=None)
