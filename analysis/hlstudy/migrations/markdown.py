"""Markdown, as CommonMark with tables."""

import re

from markdown_it import MarkdownIt

from hlstudy.documents.model import Document, Unusable
from hlstudy.migrations.html import read_html

MAX_NESTING = 50

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*\r?\n", re.DOTALL)
_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)


def read_markdown(source: str) -> Document:
    title = None
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        if named := _TITLE.search(front[1]):
            title = named[1].strip().strip("\"'")
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    tokens = parser.parse(source)
    # The parser leaves out whatever lies deeper.
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise Unusable(f"nests lists or quotations deeper than the limit of {MAX_NESTING}", "Flatten them.")
    document = read_html(parser.renderer.render(tokens, parser.options, {}), whole_page=False)
    return document._replace(title=title or document.title)
