"""The few styles that change what a page says: hidden, struck, raised and lowered text, and the numbers of lists."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from hlstudy.documents.model import Unusable

_MAX_MATCHES = 200_000_000
_DECLARATION = re.compile(
    r"(?:^|;)\s*(display|visibility|vertical-align|text-decoration|white-space|list-style)(?:-line|-type)?\s*:"
    r"([^;!]*)(!\s*important)?"
)
_Rank = tuple[bool, int, int, int]  # important; then how many ids, classes and tags the selector names


class Styles:
    """From ``style`` attributes and the page's own ``<style>`` elements. Linked style sheets are not fetched."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._found: dict[int, dict[str, tuple[_Rank, str]]] = {}
        sheets = [sheet.text() for sheet in page.css("style") if sheet.attributes.get("media") != "print"]
        rules = [rule for sheet in sheets for rule in _rules(sheet)]
        if rules and len(rules) * len(page.css("*")) > _MAX_MATCHES:
            raise Unusable("has too many styles to be read in good time", "Save its text as .txt.")
        for selector, declarations in rules:
            try:
                nodes = page.css(selector)
            except SelectolaxError:
                continue  # as a browser skips a selector that it does not know
            tags = len(re.findall(r"(?:^|[\s>+~])[a-zA-Z]", selector))
            for node in nodes:
                self._apply(node, declarations, (selector.count("#"), len(re.findall(r"[.\[:]", selector)), tags))
        for node in page.css("[style]"):
            self._apply(node, node.attributes["style"] or "", (1000, 0, 0))

    def of(self, node: LexborNode) -> dict[str, str]:
        return {name: value for name, (_, value) in self._found.get(node.mem_id, {}).items()}

    def _apply(self, node: LexborNode, declarations: str, specificity: tuple[int, int, int]) -> None:
        for name, value, important in _DECLARATION.findall(declarations.lower()):
            found, rank = self._found.setdefault(node.mem_id, {}), (bool(important), *specificity)
            if name not in found or rank >= found[name][0]:
                found[name] = rank, value.strip()


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Each selector with its declarations. A rule for some screens only may show text, but does not hide it."""
    opened: list[str] = []
    sheet = re.sub(r"/\*.*?(?:\*/|\Z)|<!--|-->", "", sheet, flags=re.DOTALL)
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", sheet):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened:
            selectors = opened.pop()
            if opened and (not opened[-1].startswith("@") or "print" in opened[-1] or re.search("none|hidden", text)):
                continue
            if _DECLARATION.search(text.lower()):
                for selector in re.findall(r"(?:[^,(]|\([^()]*\))+", selectors):
                    if not re.search(r"@|::|:before|:after", selector):
                        yield selector.strip(), text
