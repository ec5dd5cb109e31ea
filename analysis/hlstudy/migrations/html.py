"""A web page's headings, lists and paragraphs. Markdown and Word files come through here too."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, repeat

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hlstudy.documents.model import Document, Unusable
from hlstudy.migrations.html_furniture import content
from hlstudy.migrations.pieces import Piece, assemble

MAX_NESTING = 1000

_UNSEEN = re.compile(r"script|style|title|template|noscript|iframe")
BLOCK = re.compile(
    r"address|article|aside|blockquote|br|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6]"
    r"|header|hr|legend|li|main|nav|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z][a-z0-9-]*)", re.IGNORECASE)
_NEEDS_NO_END = re.compile(
    r"a|area|base|br|col|colgroup|d[dt]|embed|hr|img|input|li|link|meta|option|p|param|path|r[pt]|source|t[dhr]|tbody"
    r"|track|wbr|circle|rect|line|polygon|stop|use"
)
_NOT_PROSE = re.compile(r"pre|svg|button|select|textarea|canvas|video|audio|object|annotation|r[pt]")
_SENTENCE_END = (".", "!", "?", "。", "！", "？")


def read_html(source: str, *, whole_page: bool = True) -> Document:
    """Only a ``whole_page`` is searched for menus and banners."""
    _check_nesting(source)
    page = LexborHTMLParser(source)
    walk = _Walk(drop_links=whole_page)
    if page.body:
        walk.through(*(content(page.body) if whole_page else (page.body, set())))
    title = page.css_first("head > title")
    return assemble(walk.pieces, " ".join(title.text().split()) if title else None)


def _check_nesting(source: str) -> None:
    """Before parsing, whose time grows with the square of the depth."""
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(source):
        name = tag[2].lower()
        if _NEEDS_NO_END.fullmatch(name) or (tag[1] and not unclosed[name]):
            continue
        step = -1 if tag[1] else 1
        unclosed[name] += step
        depth += step
        if depth > MAX_NESTING:
            raise Unusable(f"nests elements deeper than the limit of {MAX_NESTING:,}", "Save its text as .txt.")


@dataclass(frozen=True)
class _Within:
    """What surrounds a node."""

    heading: int = 0
    list_depth: int = 0
    markers: Iterator[str] | None = None
    link: bool = False
    row: bool = False


class _Walk:
    def __init__(self, *, drop_links: bool) -> None:
        self.pieces: list[Piece] = []
        self._drop_links = drop_links
        self._texts: list[str] = []
        self._has_unlinked_words = False
        self._marker = ""

    def through(self, root: LexborNode, furniture: set[int]) -> None:
        # A stack, since pages may nest deeper than Python recurses. None marks the end of a block.
        stack: list[tuple[LexborNode | None, _Within]] = [(None, _Within()), (root, _Within())]
        while stack:
            node, within = stack.pop()
            if node is None:
                self._end_block(within)
            elif node.is_text_node:
                self._write(node.text_content or "", within)
            elif node.is_element_node and not is_hidden(node):
                name = str(node.tag)
                is_block = bool(BLOCK.fullmatch(name)) and name != "br" and not within.row
                if is_block:
                    self._end_block(within)
                if node.mem_id in furniture or _NOT_PROSE.fullmatch(name):
                    continue
                inner = self._enter(node, within)
                if is_block:
                    stack.append((None, inner))
                stack += [(child, inner) for child in reversed(list(node.iter(include_text=True)))]

    def _enter(self, node: LexborNode, within: _Within) -> _Within:
        name = str(node.tag)
        if within.row and BLOCK.fullmatch(name):
            parts_cells = name in ("td", "th") and any(map(str.strip, self._texts))
            self._texts.append(" | " if parts_cells else " ")
        elif name == "br":
            self._line_break(within)
        elif re.fullmatch(r"h[1-6]", name):
            return replace(within, heading=int(name[1]))
        elif name in ("ul", "ol"):
            return replace(within, list_depth=within.list_depth + 1, markers=_markers(node))
        elif name == "li":
            self._marker = next(within.markers) if within.markers else "•"
            return replace(within, list_depth=max(within.list_depth, 1))
        elif name == "a" and "href" in node.attributes:
            return replace(within, link=True)
        elif name == "tr" and _is_row_of_data(node):
            is_header = all(cell.tag == "th" for cell in node.iter())
            return replace(within, row=True, heading=6 if is_header else 0)
        return within

    def _write(self, text: str, within: _Within) -> None:
        if not within.link and any(map(str.isalnum, text)):
            self._has_unlinked_words = True
        self._texts.append(re.sub(r"[ \t\r\n\f]+", " ", text))

    def _line_break(self, within: _Within) -> None:
        """Two in a row part paragraphs."""
        if not within.heading and "".join(self._texts[-2:]).rstrip(" ").endswith("\n"):
            self._end_block(within)
        else:
            self._texts.append(" " if within.heading else "\n")

    def _end_block(self, within: _Within) -> None:
        text = "".join(self._texts).replace("\xad", "").replace("\ufeff", "")
        text = "\n".join(re.sub(" +", " ", line).strip() for line in text.split("\n")).strip()
        only_links = not self._has_unlinked_words
        self._texts, self._has_unlinked_words = [], False
        if not any(map(str.isalnum, text)):
            return
        marker, self._marker = self._marker, ""
        if within.heading:
            self.pieces.append(Piece(text, "heading", within.heading))
        elif only_links and self._drop_links and not text.endswith(_SENTENCE_END):
            return  # a menu that is not marked up as one
        elif marker and within.list_depth:
            self.pieces.append(Piece(text, "item", within.list_depth, marker))
        else:
            self.pieces.append(Piece(text))


def is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    by_style = _HIDING_STYLE.search(attributes.get("style") or "")
    return bool(_UNSEEN.fullmatch(str(node.tag)) or "hidden" in attributes or by_style)


def _markers(node: LexborNode) -> Iterator[str]:
    if node.tag == "ul":
        return repeat("•")
    start = node.attributes.get("start") or ""
    return (f"{number}." for number in count(int(start) if re.fullmatch(r"[0-9]{1,9}", start) else 1))


def _is_row_of_data(row: LexborNode) -> bool:
    """As against a row that lays out a page, whose cells hold whole passages."""
    return not row.css_first("table, ul, ol, h1, h2, h3, p + p") and all(len(cell.text()) < 200 for cell in row.iter())
