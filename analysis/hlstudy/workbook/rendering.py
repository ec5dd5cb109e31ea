"""A notebook's prose and outputs as HTML that needs nothing from elsewhere."""

import re
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("js-default")


def prose_html(source: str, cell: dict[str, Any], folder: Path) -> str:
    """Part of a Markdown cell, with its headings one level down. ``folder`` is where its notebook lies."""
    return re.sub(r"<(/?)h([1-5])>", lambda h: f"<{h[1]}h{int(h[2]) + 1}>", _MARKDOWN.render(source))


def output_html(output: dict[str, Any]) -> str:
    data = {kind: "".join(content) for kind, content in output.get("data", {}).items()}
    text = escape("".join(output.get("text", data.get("text/plain", ""))))
    if "text/html" in data:
        return data["text/html"]
    if "image/png" in data:
        return f'<img src="data:image/png;base64,{escape(data["image/png"].strip())}" alt="{text}">'
    if "text/markdown" in data:
        return str(_MARKDOWN.render(data["text/markdown"]))
    return f"<pre>{text}</pre>" if text.strip() else ""
