"""A notebook's prose and outputs as HTML that needs nothing from elsewhere."""

import base64
import mimetypes
import re
from contextlib import suppress
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

_SVG = "image/svg+xml"
_IMAGES = (_SVG, "image/png", "image/jpeg", "image/gif", "image/webp")
_ARTIST = re.compile(r"(array\()?\[*<(Axes|matplotlib\.|seaborn\.).*|Text\(.*\)", re.DOTALL)
"""The value of a line that draws. The figure is an output of its own."""
_WARNING_PLACE = re.compile(r"^.+:\d+: (?=\w*Warning: )", re.MULTILINE)


def prose_html(source: str, cell: dict[str, Any], folder: Path) -> str:
    """Part of a Markdown cell, with its headings one level down. ``folder`` is where its notebook lies."""
    html = _MARKDOWN.render(source, {"attachments": cell.get("attachments", {}), "folder": folder})
    return re.sub(r"<(/?)h([1-5])>", lambda h: f"<{h[1]}h{int(h[2]) + 1}>", html)


def output_html(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    text = whole_text(output.get("text", data.get("text/plain", "")))
    if "text/html" in data:
        return whole_text(data["text/html"])
    if address := _bundled_image(data):
        return f'<img src="{escape(address)}" alt="{escape(text)}">'
    if "text/markdown" in data:
        return str(_MARKDOWN.render(whole_text(data["text/markdown"])))
    if "text/latex" in data:
        latex = whole_text(data["text/latex"])
        return str(_MARKDOWN.render(latex)) if "$" in latex else _mathml(latex, "block")
    if not text.strip() or (output.get("output_type") == "execute_result" and _ARTIST.fullmatch(text)):
        return ""
    if output.get("name") == "stderr":  # A warning's place is a path on the author's computer.
        return f'<pre class="stderr">{escape(_WARNING_PLACE.sub("", text))}</pre>'
    return f"<pre>{escape(text)}</pre>"


def whole_text(text: str | list[str]) -> str:
    """A notebook may hold a text as a list of lines."""
    return text if isinstance(text, str) else "".join(text)


def svg_address(svg: str) -> str:
    return _address(_SVG, svg.encode())


def _mathml(latex: str, display: str) -> str:
    try:
        formula = convert_to_element(latex, display=display)
    except Exception:  # The converter's errors share no other base.
        return f"<code>{escape(latex)}</code>"
    # Its own serialiser would let markup in \text{} through.
    for element in formula.iter():
        element.text = unescape(element.text or "")
        element.attrib = {key: unescape(value) for key, value in element.attrib.items() if key != "href"}
    return tostring(formula, encoding="unicode", short_empty_elements=False)


def _bundled_image(bundle: dict[str, Any]) -> str | None:
    for kind in (kind for kind in _IMAGES if kind in bundle):
        content = whole_text(bundle[kind]).strip()
        return _address(kind, content.encode()) if content.startswith("<") else f"data:{kind};base64,{content}"
    return None


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _linked_image(link: str, env: dict[str, Any]) -> str | None:
    if link.startswith("data:"):
        return link
    if link.startswith("attachment:"):
        return _bundled_image(env.get("attachments", {}).get(link.removeprefix("attachment:"), {}))
    if "folder" in env:
        with suppress(OSError, ValueError, RuntimeError):
            path, study = (env["folder"] / link).resolve(), env["folder"].parent.resolve()
            kind = mimetypes.guess_type(path.name)[0]
            if kind and kind in _IMAGES and path.is_relative_to(study) and path.is_file():
                return _address(kind, path.read_bytes())
    return None


def _image(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    text = escape(tokens[index].content)
    if address := _linked_image(unquote(tokens[index].attrs["src"]), env):
        return f'<img src="{escape(address)}" alt="{text}">'
    return f"<i>[{text or 'Image'}: not shown, since it is not an image in the study]</i>"


# Pandoc's rule: no space inside the dollars and no digit just outside, so that prices stay text.
_MARKDOWN = MarkdownIt("js-default").use(
    dollarmath_plugin,
    allow_labels=False,
    allow_space=False,
    allow_digits=False,
    double_inline=True,
    renderer=lambda latex, options: _mathml(latex, "block" if options["display_mode"] else "inline"),
)
_MARKDOWN.use(amsmath_plugin, renderer=lambda latex: _mathml(latex, "block"))
_MARKDOWN.add_render_rule("image", _image)
