"""WebAnno TSV 3, as INCEpTION writes it."""

import re

from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.readers.tools.passes import Span
from hlstudy.readers.tools.uima import EXPORT_AGAIN, labels_in
from hlstudy.text.quotes import fold

_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)\])?", re.DOTALL)
_MAX_GAP = 100_000


def parse(file: File) -> tuple[str, list[Span]]:
    """The document's text and the spans of every span layer, with offsets in UTF-16 units."""
    layers: list[tuple[str, list[str]]] = []
    units = bytearray()
    sentence: list[str] = []
    spans: dict[object, Span] = {}
    for row, line in enumerate(re.split(r"\r\n|\n", file.text), start=1):
        if line.startswith("#T_SP="):
            layer, *features = line.removeprefix("#T_SP=").strip().rstrip("|").split("|")
            layers.append((layer, features or [""]))
        elif line.startswith("#Text="):
            sentence.append(_unescape(line.removeprefix("#Text=")))
        elif line.strip() and not line.startswith("#"):
            cells = line.split("\t")
            offsets = re.fullmatch(r"(\d{1,11})-(\d{1,11})", cells[1]) if len(cells) > 2 else None
            if not offsets or int(offsets[1]) - len(units) // 2 > _MAX_GAP:
                raise Unreadable(file.name, "not a token row of WebAnno TSV 3", EXPORT_AGAIN, row)
            start, end = int(offsets[1]), int(offsets[2])
            if sentence:
                units += ("\n" * (start - len(units) // 2)).encode("utf-16-le")
                units[2 * start :] = "\n".join(sentence).encode("utf-16-le")
                sentence = []
            token, there = _unescape(cells[2]), units[2 * start : 2 * end].decode("utf-16-le", "replace")
            if fold(token) != fold(there) and any(cell not in ("_", "") for cell in cells[3:]):
                message = f"the token {token!r:.40} is not at its offsets, where the #Text line has {there!r:.40}"
                raise Unreadable(file.name, message, EXPORT_AGAIN, row)
            _add_token(spans, layers, cells, start, end)
    return units.decode("utf-16-le", "replace"), list(spans.values())


def _add_token(
    spans: dict[object, Span], layers: list[tuple[str, list[str]]], cells: list[str], start: int, end: int
) -> None:
    column = 3
    for layer, features in layers:
        stacks = [_STACKED.findall(cell) for cell in cells[column : column + len(features)]]
        column += len(features)
        for depth, item in enumerate(stacks[0] if stacks and stacks[0] != ["_"] else []):
            number = _split(item)[1]
            values = {
                name: _split(stack[depth])[0]
                for name, stack in zip(features, stacks, strict=False)
                if depth < len(stack)
            }
            labels = labels_in(layer, {name: _unescape(v) for name, v in values.items() if v not in ("*", "_")})
            key = (layer, number) if number else (layer, cells[0], depth)
            earlier = spans.get(key, Span(start, end, labels))
            spans[key] = earlier._replace(end=end if "." in cells[0] else max(end, earlier.end))


def _split(item: str) -> tuple[str, str | None]:
    found = _NUMBERED.fullmatch(item)
    return (found[1], found[2]) if found else (item, None)


def _unescape(text: str) -> str:
    """Some writers also escape as Java does, with a pair of \\uXXXX for a character beyond U+FFFF."""

    def meant(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2])

    units = re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", meant, text)
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
