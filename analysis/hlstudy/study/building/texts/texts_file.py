"""texts.jsonl: a line that names the format, then a line for each document. docs/sentences.md describes it."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, model_validator

from hlstudy.documents.model import Document, LeftOut
from hlstudy.errors import Problem, StudyError
from hlstudy.text.blocks import Block
from hlstudy.writing import write_atomically

FORMAT = 1
_RESTORE = (
    "Restore it from a backup. If you have none, delete it, and see "
    '"If texts.jsonl is lost" in docs/sentences.md before you trust marks that are offsets.'
)


class StoredText(BaseModel):
    model_config = ConfigDict(frozen=True)

    document: str
    source: str | None
    """SHA-256 of the file that we extracted the text from, or else of the text. A user blanks it to accept an edit."""
    read_as_in: str | None = None
    """The release whose rules gave this text or these sentences, if they were not the rules of the day."""
    language: str | None = None
    title: str | None = None
    text: str
    blocks: list[Block] = []
    left_out: tuple[LeftOut, ...] = ()
    sentences: list[tuple[str, int, int]] | None = None
    """Id, start and end. None until we have to split the text."""

    @model_validator(mode="after")
    def _sentences_fit(self) -> "StoredText":
        if not all(0 <= start <= end <= len(self.text) for _, start, end in self.sentences or ()):
            raise ValueError("a sentence lies outside its text")
        return self

    def as_document(self) -> Document:
        return Document(self.text, self.blocks, self.title, self.left_out)


def read_texts(path: Path) -> dict[str, StoredText]:
    """By document. Nothing if there is no file yet."""
    try:
        header, *lines = path.read_bytes().splitlines() or [b""]
    except FileNotFoundError:
        return {}
    except OSError as error:
        problem = Problem(path.name, None, f"cannot be read ({error.strerror})", "Check that you may read it.")
        raise StudyError([problem]) from None
    texts, row = {}, 1
    try:
        facts = json.loads(header)
        if facts["format"] > FORMAT:
            message = f"format {facts['format']} is newer than this hlstudy knows"
            raise StudyError([Problem(path.name, None, message, "Upgrade hlstudy.")])
        for line in lines:
            row += 1
            if line.strip():
                text = StoredText.model_validate(json.loads(line))
                texts[text.document] = text
        if len(texts) != facts["documents"]:
            message = f"has {len(texts):,} of its {facts['documents']:,} documents"
            raise StudyError([Problem(path.name, None, message, _RESTORE)])
    except StudyError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise StudyError([Problem(path.name, row, "this line is damaged", _RESTORE)]) from None
    return texts


def add_texts(path: Path, changed: dict[str, StoredText]) -> None:
    """The file is read again, to keep what another process has stored since."""
    texts = read_texts(path) | changed
    lines = [json.dumps({"hlstudy": "texts", "format": FORMAT, "documents": len(texts)})]
    lines += [json.dumps(text.model_dump(exclude_defaults=True), ensure_ascii=False) for text in texts.values()]
    write_atomically(path, "\n".join([*lines, ""]).encode())
