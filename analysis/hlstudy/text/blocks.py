"""The structure of a document that came with some: its headings, list items and paragraphs."""

import json
from typing import Literal, NamedTuple

BlockKind = Literal["heading", "item", "paragraph"]


class Block(NamedTuple):
    """A stretch of a document's text. No sentence crosses its ends, and a heading holds none."""

    start: int
    end: int
    kind: BlockKind
    level: int = 0
    """Of a heading, from 1. Of an item, how deeply its list is nested, from 1."""
    marker: str = ""
    """What stands before an item, such as a bullet or "2.". It is not part of the text."""


def to_cell(blocks: list[Block]) -> str:
    """For the ``blocks`` column of the documents table."""
    return json.dumps(blocks, ensure_ascii=False)


def from_cell(cell: object) -> list[Block]:
    """Nothing for plain text, whose cell is blank."""
    return [Block(*block) for block in json.loads(cell)] if isinstance(cell, str) else []
