"""A web page's headings, lists and paragraphs. Markdown comes through here too."""

import re
from dataclasses import dataclass, replace

import regex
from selectolax.lexbor import LexborHTMLParser, LexborNode

from hlstudy.documents.html_furniture import content, is_note_mark
from hlstudy.documents.html_math import formula
from hlstudy.documents.html_nesting import check_nesting
from hlstudy.documents.html_styles import Styles
from hlstudy.documents.model import Document, LeftOut, Piece, Unusable, assemble, tidy
from hlstudy.documents.notation import lowered, raised, roman
from hlstudy.text.html import BLOCK, is_hidden

_BLOCK = re.compile(rf"(?!br$)(?:{BLOCK.pattern}|center|dialog|dir|hgroup|listing|menu|search|xmp)")
_UNSEEN = re.compile(r"audio|canvas|datalist|desc|noembed|noframes|rp|video")
_REASONS = {
    **dict.fromkeys(("del", "s", "strike"), "struck text"),
    **dict.fromkeys(("button", "select", "textarea"), "a form's control"),
    **dict.fromkeys(("svg", "object"), "a picture"),
    "rt": "a reading aid (ruby)",
}
_CODE = re.compile(r"\b(?:lang(?:uage)?-(?!text|txt|plain|none|markdown|md)|sourceCode)")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*$")
# Chinese and Japanese have no spaces, so a line's end in the source is none (CSS Text 3, 4.1.3). Korean has them.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。，！？「」（）]"
_BREAK_IN_UNSPACED = regex.compile(rf"(?<={_UNSPACED})[ \t]*\n[ \t]*(?={_UNSPACED})")
_LIST_TYPES = {
    **dict.fromkeys(("lower-alpha", "lower-latin"), "a"),
    **dict.fromkeys(("upper-alpha", "upper-latin"), "A"),
    "lower-roman": "i",
    "upper-roman": "I",
}


def read_html(source: str, *, whole_page: bool = True) -> Document:
    """Only a ``whole_page`` is searched for menus and banners."""
    check_nesting(source)
    page = LexborHTMLParser(source)
    walk = _Walk(Styles(page), whole_page=whole_page)
    if page.body:
        try:
            walk.through(page.body)
        except RecursionError:
            raise Unusable("has a formula that nests too deeply", "Save its text as .txt.") from None
    title = page.css_first("head > title")
    return assemble(walk.pieces, " ".join(title.text().split()) if title else None, walk.left_out)


@dataclass
class _Numbers:
    """Of an ordered list."""

    coming: int
    step: int
    kind: str

    def take(self, item: LexborNode) -> str:
        number = _integer(item, "value", self.coming)
        self.coming = number + self.step
        label = roman(number) if self.kind in ("i", "I") else str(number)
        if self.kind in ("a", "A") and number > 0:
            label = ""
            while number:
                number, letter = divmod(number - 1, 26)
                label = chr(ord("a") + letter) + label
        return f"{label.upper() if self.kind.isupper() else label}."


@dataclass(frozen=True)
class _Within:
    """What surrounds a node."""

    heading: int = 0
    list_depth: int = 0
    numbers: _Numbers | None = None
    link: bool = False
    row: bool = False
    content: bool = False
    keeps_lines: bool = False
    invisible: bool = False


class _Walk:
    def __init__(self, styles: Styles, *, whole_page: bool) -> None:
        self.pieces: list[Piece] = []
        self.left_out: list[LeftOut] = []
        self._styles = styles
        self._whole_page = whole_page
        self._furniture: set[int] = set()
        self._names_its_content = False
        self._texts: list[str] = []
        self._has_unlinked_words = False
        self._marker = ""

    def through(self, body: LexborNode) -> None:
        root = body
        if self._whole_page:
            root, self._furniture = content(body)
            self._names_its_content = root is not body
        # A stack, since pages may nest deeper than Python recurses. It also holds what to do at an element's end.
        stack: list[tuple[LexborNode | tuple[str, int], _Within]] = [(body, _Within())]
        while stack:
            node, within = stack.pop()
            if isinstance(node, tuple):
                self._leave(*node, within)
            elif node.is_text_node:
                self._write(node.text_content or "", within)
            elif node.is_element_node and (node is body or not _is_unseen(node)):
                name = str(node.tag)
                style = {} if node is body else self._styles.of(node)
                is_block = node is body or (_is_block(name, style) and not within.row)
                if is_block:
                    self._end_block(within)
                if reason := self._reason_to_leave_out(node, style):
                    self._leave_out(reason, node)
                    if name == "li" and within.numbers and reason == "struck text":
                        within.numbers.take(node)
                elif name == "math":
                    self._write(formula(node, "".join(self._texts[-1:])).rstrip(), within)
                else:
                    if node.mem_id == root.mem_id:
                        within = replace(within, content=True)
                    inner = self._enter(node, style, within)
                    ending = "block" if is_block else style.get("vertical-align", name)
                    if name == "li":
                        stack.append((("item", 0), inner))
                    stack.append(((ending, len(self._texts)), inner))
                    stack += [(child, inner) for child in reversed(list(node.iter(include_text=True)))]

    def _reason_to_leave_out(self, node: LexborNode, style: dict[str, str]) -> str | None:
        if style.get("display") == "none":
            return "hidden by a style"  # listed, since a script may show it
        if node.mem_id in self._furniture:
            return "a menu, banner or footer"
        if "line-through" in style.get("text-decoration", ""):
            return "struck text"
        if is_note_mark(node):
            return "a note's mark"
        if node.tag == "img":
            return "a picture"
        if node.tag == "pre" and any(_CODE.search(part.attributes.get("class") or "") for part in node.css("pre,code")):
            return "code"
        return _REASONS.get(str(node.tag))

    def _leave_out(self, reason: str, element: LexborNode) -> None:
        texts: list[str] = []
        stack = [element]
        if element.tag == "img":  # an empty description says that it is only decoration
            texts.append(element.attributes.get("alt", "(no description)") or "")
        while stack:
            node = stack.pop()
            if node.is_text_node:
                texts.append(node.text_content or "")
            elif node.is_element_node and not _is_unseen(node):
                if _BLOCK.fullmatch(str(node.tag)) or node.tag in ("br", "option", "text"):
                    texts.append(" ")
                stack += reversed(list(node.iter(include_text=True)))
        if words := " ".join("".join(texts).split()):
            self.left_out.append(LeftOut(reason, words))

    def _enter(self, node: LexborNode, style: dict[str, str], within: _Within) -> _Within:
        name = str(node.tag)
        if "visibility" in style:
            within = replace(within, invisible=style["visibility"] in ("hidden", "collapse"))
        if name in ("pre", "xmp", "listing") or style.get("white-space", "").startswith("pre"):
            within = replace(within, keeps_lines=True)
        if within.row and (name == "br" or _BLOCK.fullmatch(name)):
            self._texts.append(" | " if name in ("td", "th") else " ")
        elif name == "br":
            self._line_break(within)
        elif name == "q":
            self._texts.append("“")
        elif re.fullmatch(r"h[1-6]", name):
            return replace(within, heading=int(name[1]))
        elif name in ("ul", "ol"):
            return replace(within, list_depth=within.list_depth + 1, numbers=_numbers(node, style))
        elif name == "li":
            self._marker = within.numbers.take(node) if within.numbers else "•"
            return replace(within, list_depth=max(within.list_depth, 1))
        elif name == "a" and "href" in node.attributes:
            return replace(within, link=True)
        elif name == "tr" and _is_row_of_data(node):
            is_header = all(cell.tag == "th" for cell in node.iter())
            return replace(within, row=True, heading=6 if is_header else 0)
        return within

    def _leave(self, ending: str, start: int, within: _Within) -> None:
        """``start`` is where the element's own texts begin."""
        if ending == "block":
            self._end_block(within)
        elif ending == "item":
            self._marker = ""
        elif ending == "q":
            self._texts.append("”")
        elif ending in ("sup", "super", "sub"):
            shift = lowered if ending == "sub" else raised
            self._texts[start:] = [shift("".join(self._texts[start:]))]

    def _write(self, text: str, within: _Within) -> None:
        if within.invisible:
            if text.strip():
                self.left_out.append(LeftOut("hidden by a style", " ".join(text.split())))
            self._texts.append(" ")
            return
        lines = text.split("\n") if within.keeps_lines and not within.row else [_BREAK_IN_UNSPACED.sub("", text)]
        for number, line in enumerate(lines):
            if number:
                self._line_break(within)
            if not within.link and any(map(str.isalnum, line)):
                self._has_unlinked_words = True
            self._texts.append(re.sub(r"[ \t\r\n\f]+", " ", line))

    def _line_break(self, within: _Within) -> None:
        """Two in a row part paragraphs."""
        if not within.heading and "".join(self._texts[-2:]).rstrip(" ").endswith("\n"):
            self._end_block(within)
        else:
            self._texts.append(" " if within.heading else "\n")

    def _end_block(self, within: _Within) -> None:
        text, only_links = tidy("".join(self._texts)), not self._has_unlinked_words
        self._texts, self._has_unlinked_words = [], False
        if within.row:
            text = text.removeprefix("|").strip()
        if not text.strip("| \u200b\u200e\u200f"):
            return
        marker, self._marker = self._marker, ""
        is_sentence = bool(_SENTENCE_END.search(text))
        if not (within.content or is_sentence or within.heading == 1):
            self.left_out.append(LeftOut("outside the page's main content", text))
        elif within.heading:
            self.pieces.append(Piece(text, "heading", within.heading))
        elif not regex.search(r"[\p{L}\p{N}\p{So}]", text):
            self.left_out.append(LeftOut("a line of signs", text))
        elif only_links and not is_sentence and self._may_be_a_menu(within) and any(map(str.isalnum, text)):
            self.left_out.append(LeftOut("a line of links", text))
        elif marker and within.list_depth:
            self.pieces.append(Piece(text, "item", within.list_depth, marker))
        else:
            self.pieces.append(Piece(text))

    def _may_be_a_menu(self, within: _Within) -> bool:
        """Where a page says which part is its content, a line of links there is taken for content."""
        return self._whole_page and not (self._names_its_content or within.numbers)


def _is_unseen(node: LexborNode) -> bool:
    # KaTeX writes each formula twice: as MathML, and as boxes that only its style sheet puts in place.
    return is_hidden(node) or bool(_UNSEEN.fullmatch(str(node.tag))) or node.attributes.get("class") == "katex-html"


def _is_block(name: str, style: dict[str, str]) -> bool:
    display = style.get("display")
    return display not in ("inline", "none") and (display == "block" or bool(_BLOCK.fullmatch(name)))


def _integer(node: LexborNode, attribute: str, default: int) -> int:
    given = (node.attributes.get(attribute) or "").strip()
    return int(given) if re.fullmatch(r"-?[0-9]{1,9}", given) else default


def _numbers(node: LexborNode, style: dict[str, str]) -> _Numbers | None:
    if node.tag == "ul":
        return None
    kind = _LIST_TYPES.get(style.get("list-style", "")) or node.attributes.get("type") or "1"
    if "reversed" in node.attributes:
        return _Numbers(_integer(node, "start", sum(item.tag == "li" for item in node.iter())), -1, kind)
    return _Numbers(_integer(node, "start", 1), 1, kind)


def _is_row_of_data(row: LexborNode) -> bool:
    """As against a row that lays out a page, whose cells hold whole passages."""
    return not row.css_first("table, ul, ol, h1, h2, h3, p + p") and all(len(cell.text()) < 200 for cell in row.iter())
