"""The report: one self-contained page, made from the executed notebooks."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markdown_it import MarkdownIt

from hlstudy import __version__
from hlstudy.study.settings import Settings

FINDING = "hlstudy_finding"
"""The metadata key of an output that goes at the top of the report."""
SKIPPED = "hlstudy_skipped"
"""That of a skipped step. Its reason goes at the top if every step was skipped."""
_MARKDOWN = MarkdownIt("js-default")


class Section(NamedTuple):
    name: str
    title: str
    executed: Path | None
    reason: str
    """Why it was not run, if it was not."""


def render_report(title: str, settings: Settings, sections: list[Section]) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("hlstudy", "workbook"), autoescape=True)
    return templates.get_template("report.html").render(
        title=title,
        settings=settings,
        version=__version__,
        sections=[_rendered(section) for section in sections if section.executed],
        skipped=[section for section in sections if not section.executed],
    )


def _rendered(section: Section) -> dict[str, Any]:
    assert section.executed
    metadata, blocks = [], []
    for cell in json.loads(section.executed.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            below_title = _MARKDOWN.render(re.sub(r"\A# .+", "", source))
            blocks.append({"html": re.sub(r"<(/?)h([1-5])>", lambda h: f"<{h[1]}h{int(h[2]) + 1}>", below_title)})
        elif cell["cell_type"] == "code" and cell["outputs"]:
            metadata += [output.get("metadata", {}) for output in cell["outputs"]]
            blocks.append({"html": "".join(map(_output, cell["outputs"])), "code": source})
    key = SKIPPED if all(SKIPPED in about for about in metadata) else FINDING
    findings = list(dict.fromkeys(about[key] for about in metadata if key in about))
    return {**section._asdict(), "findings": findings, "blocks": blocks}


def _output(output: dict[str, Any]) -> str:
    data = {kind: "".join(content) for kind, content in output.get("data", {}).items()}
    text = escape("".join(output.get("text", data.get("text/plain", ""))))
    if "text/html" in data:
        return data["text/html"]
    if "image/png" in data:
        source = f"data:image/png;base64,{escape(data['image/png'].strip())}"
        return f'<figure><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>'
    return _MARKDOWN.render(data["text/markdown"]) if "text/markdown" in data else f"<pre>{text}</pre>"
