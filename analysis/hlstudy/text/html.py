"""The text that an HTML page shows, and where each place in the page lies in that text."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hlstudy.text.offsets import from_utf16

_UNSEEN = re.compile(r"script|style|title|template|noscript|iframe")
BLOCK = re.compile(
    r"address|article|aside|blockquote|br|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6]"
    r"|header|hr|legend|li|main|nav|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SPACE_OR_WORD = re.compile(r"([ \t\r\n\f]+)|[^ \t\r\n\f]+")
_STEP = re.compile(r"([^\[\]]+)(?:\[(\d{1,9})\])?")
_GAP = "\n\n"


class WebPage:
    """``text`` has no styles or scripts. Runs of spaces are one space, and a blank line parts blocks and cells.

    A *position* counts as a script in a browser would: every character of the body's text nodes, seen or not,
    and one for each ``<br>``.
    """

    def __init__(self, source: str) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._separator = ""
        self._offsets: list[int] = []  # for each position, the offset into the text
        self._nodes: list[tuple[int, str]] = [(0, "")]  # each node's position and own text; the body is first
        self._children: dict[tuple[int, str, int], int] = {}  # by parent, name, and count among those of that name
        if body := LexborHTMLParser(source).body:
            self._walk(body)
        self._offsets.append(self._length)
        self.text = "".join(self._pieces)

    def position(self, xpath: str, offset: int) -> int | None:
        """The position so many UTF-16 units into a node such as ``/p[2]/text()[1]``. None if there is no such node."""
        node = 0
        for step in filter(None, xpath.lower().split("/")):
            parts = _STEP.fullmatch(step)
            child = self._children.get((node, parts[1], int(parts[2] or 1))) if parts else None
            if child is None:
                return None
            node = child
        start, text = self._nodes[node]
        return start + from_utf16(text, offset, offset)[0]

    def stretch(self, start: int, end: int) -> tuple[int, int] | None:
        """Two positions as offsets into the text. None if they are not in the page."""
        if not 0 <= start <= end < len(self._offsets):
            return None
        first = self._offsets[start]
        return first, first + len(self.text[first : self._offsets[end]].rstrip())

    def _walk(self, body: LexborNode) -> None:
        # A stack, since pages may nest deeper than Python recurses. None marks the end of a block.
        stack: list[tuple[LexborNode | None, int, bool, bool]] = []
        stack += [(child, 0, True, False) for child in reversed(list(body.iter(include_text=True)))]
        counts: Counter[tuple[int, str]] = Counter()
        while stack:
            node, parent, seen, verbatim = stack.pop()
            if node is None:
                self._separator = _GAP
                continue
            name = "text()" if node.is_text_node else str(node.tag)
            text = node.text_content or ""
            counts[parent, name] += 1
            number = self._children[parent, name, counts[parent, name]] = len(self._nodes)
            self._nodes.append((len(self._offsets), text))
            if node.is_text_node:
                self._write(text, seen, verbatim)
            elif node.is_element_node:
                seen = seen and not is_hidden(node)
                if name == "br":
                    self._offsets.append(self._length)
                if seen and BLOCK.fullmatch(name):
                    self._separator = _GAP
                    stack.append((None, parent, seen, verbatim))
                children = reversed(list(node.iter(include_text=True)))
                stack += [(child, number, seen, verbatim or name == "pre") for child in children]

    def _write(self, text: str, seen: bool, verbatim: bool) -> None:
        for run in _SPACE_OR_WORD.finditer(text):
            is_space = bool(run[1]) and not verbatim
            if is_space or not seen:
                self._offsets += [self._length] * len(run[0])
                if seen and not self._separator:
                    self._separator = " "
                continue
            piece = self._separator + run[0] if self._pieces else run[0]
            self._pieces.append(piece)
            self._length += len(piece)
            self._offsets += range(self._length - len(run[0]), self._length)
            self._separator = ""


def is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    by_style = _HIDING_STYLE.search(attributes.get("style") or "")
    return bool(_UNSEEN.fullmatch(str(node.tag)) or "hidden" in attributes or by_style)
