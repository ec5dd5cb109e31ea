"""The format of ``raw/model-answers.jsonl``: a line of JSON for each request, only ever added to.

Each line starts with the format's version. It holds the reply as it came, which is checked whenever it is read.
Format 1 lacks `Usage` and the ending "cut off twice", and is otherwise the same.
"""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hlstudy.ask.questions import Item
from hlstudy.errors import Problem, StudyError
from hlstudy.writing import writing_to

ANSWERS_FILE = "model-answers.jsonl"
FORMAT = 2
_MARKER = "hlstudy_model_answer"
_LINE_START = re.compile(rb'^(?:\xef\xbb\xbf)?\{\s*"%s":\s*(\d{1,9})\s*,' % _MARKER.encode(), re.MULTILINE)


class Usage(BaseModel, frozen=True):
    """What the server says of a request, if it does."""

    model: str | None = None
    """Its own name for the model, which often has a version that --model lacks."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Reply(BaseModel, frozen=True):
    ending: Literal["complete", "cut off", "cut off twice", "refused", "failed", "too long"]
    text: str
    """What the model wrote or, if the request failed or was too long, why."""
    usage: Usage = Usage()

    @property
    def answer(self) -> str:
        """The text less any reasoning. Some chat templates open the <think> block in the prompt."""
        rest = self.text.rpartition("</think>")[2].strip()
        return "" if rest.startswith("<think>") else rest

    @property
    def why_not_run(self) -> str:
        """Empty if the reply is the model's to answer for."""
        if self.ending in ("failed", "too long"):
            return self.text
        if self.ending == "complete" and not self.answer:
            return "the reply is empty, or holds only reasoning"
        if self.ending != "refused" and not self.answer:
            return "the server's limit on tokens came before any answer"
        return "cut off, and to be asked once more" if self.ending == "cut off" else ""

    @property
    def ran(self) -> bool:
        return not self.why_not_run

    @property
    def failed(self) -> bool:
        """Whether the server gave no answer, though it might have."""
        return self.ending == "failed" or (self.ending not in ("refused", "too long") and not self.answer)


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
    if name == ANSWERS_FILE and f'{{"{_MARKER}": '.encode().startswith(data.partition(b"\n")[0][:25]):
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


def check_room(path: Path, size: int) -> None:
    """Refuse unless ``size`` more bytes can be saved. It writes them, since free space says nothing of quotas."""
    block = bytes(2**12)
    with writing_to(path), path.open("ab") as answers, tempfile.TemporaryFile(dir=path.parent, prefix=".") as trial:
        trial.seek(answers.tell())  # There may be a limit on the size of one file too.
        trial.writelines(block for _ in range(0, size, len(block)))
        trial.flush()
        os.fsync(trial.fileno())


def append(path: Path, answer: Saved) -> None:
    line = json.dumps({_MARKER: FORMAT} | answer.model_dump()).encode() + b"\n"
    with writing_to(path), path.open("a+b") as file:
        if file.tell() > 0:
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # An earlier run was killed in mid-line.
                line = b"\n" + line
        file.write(line)
        file.flush()
        os.fsync(file.fileno())
