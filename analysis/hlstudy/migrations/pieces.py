"""How hlstudy 0.2.0 joined blocks into a text."""

from typing import NamedTuple

from hlstudy.documents.model import Document, Unusable
from hlstudy.text.blocks import Block, BlockKind

_GAP = "\n\n"


class Piece(NamedTuple):
    text: str
    kind: BlockKind = "paragraph"
    level: int = 0
    marker: str = ""


def assemble(pieces: list[Piece], title: str | None = None) -> Document:
    if all(piece.kind == "heading" for piece in pieces):
        raise Unusable("has no text besides headings, menus and code", "")
    blocks, start = [], 0
    for piece in pieces:
        blocks.append(Block(start, start + len(piece.text), piece.kind, piece.level, piece.marker))
        start += len(piece.text) + len(_GAP)
    first_heading = next((piece.text for piece in pieces if piece.kind == "heading"), None)
    return Document(_GAP.join(piece.text for piece in pieces), blocks, title or first_heading)
