"""Markdown, as CommonMark with tables, struck text and footnotes."""

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from hlstudy.documents.html import read_html
from hlstudy.documents.model import Document, LeftOut, Unusable

MAX_NESTING = 50

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*\r?\n", re.DOTALL)
_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)


def read_markdown(source: str) -> Document:
    title = None
    left_out = []
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        left_out.append(LeftOut("front matter", " ".join(front[1].split())))
        if named := _TITLE.search(front[1]):
            title = named[1].strip().strip("\"'")
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    tokens = parser.parse(source)
    # The parser leaves out whatever lies deeper.
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise Unusable(f"nests lists or quotations deeper than the limit of {MAX_NESTING}", "Flatten them.")
    for token in tokens:
        if token.type == "footnote_reference_open":  # a note stays where it was written, as an item
            token.type, token.tag = "list_item_open", "li"
        elif token.type == "footnote_reference_close":
            token.type, token.tag = "list_item_close", "li"
        for mark in token.children or []:
            if mark.type == "footnote_ref":
                mark.type, mark.content = "html_inline", f'<sup><a href="#">{mark.meta["id"] + 1}</a></sup>'
    document = read_html(parser.renderer.render(tokens, parser.options, {}), whole_page=False)
    return document._replace(title=title or document.title, left_out=(*left_out, *document.left_out))
