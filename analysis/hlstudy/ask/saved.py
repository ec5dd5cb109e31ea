"""The format of ``raw/model-answers.jsonl``: a line of JSON for each request, only ever added to.

Each line starts with the format's version. It holds the reply as it came, which is checked whenever it is read.
"""

import json
import os
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hlstudy.ask.questions import Item
from hlstudy.errors import Problem, StudyError

ANSWERS_FILE = "model-answers.jsonl"
FORMAT = 1
_MARKER = "hlstudy_model_answer"
_LINE_START = re.compile(rb'^(?:\xef\xbb\xbf)?\{\s*"%s":\s*(\d{1,9})\s*,' % _MARKER.encode(), re.MULTILINE)


class Reply(BaseModel, frozen=True):
    ending: Literal["complete", "cut off", "refused", "failed", "too long"]
    text: str
    """What the model wrote or, if the request did not run, why not."""

    @property
    def ran(self) -> bool:
        return self.ending not in ("failed", "too long")


class Respondent(BaseModel, frozen=True):
    """A model with a prompt, doing one task under one name."""

    task: Literal["highlight", "rate"]
    name: str
    model: str
    prompt: str | None
    """The wording that replaced the default one, if any."""


class Saved(BaseModel, frozen=True):
    by: Respondent
    date: str
    item: Item
    digest: str
    instructions: str
    reply: Reply


def holds_answers(name: str, data: bytes) -> bool:
    """By content, so that a renamed file is never read as a table. By name too, as a kill may leave only a scrap."""
    if name == ANSWERS_FILE and f'{{"{_MARKER}": {FORMAT}, '.encode().startswith(data.partition(b"\n")[0][:26]):
        return True
    return _LINE_START.search(data, 0, 2**16) is not None


def parse(name: str, data: bytes) -> tuple[list[Saved], list[int]]:
    """The answers, and the numbers of the lines that are damaged."""
    answers, damaged = [], []
    for number, line in enumerate(data.removeprefix(b"\xef\xbb\xbf").splitlines(), start=1):
        if (start := _LINE_START.match(line)) and int(start[1]) > FORMAT:
            message = f"format {int(start[1])} is newer than this hlstudy knows"
            raise StudyError([Problem(name, number, message, "Upgrade hlstudy.")])
        try:
            answers.append(Saved.model_validate_json(line))
        except ValidationError:
            if line.strip():
                damaged.append(number)
    return answers, damaged


def append(path: Path, answer: Saved) -> None:
    line = json.dumps({_MARKER: FORMAT} | answer.model_dump()).encode() + b"\n"
    with path.open("a+b") as file:
        if file.tell() > 0:
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # An earlier run was killed in mid-line.
                line = b"\n" + line
        file.write(line)
        file.flush()
        os.fsync(file.fileno())
