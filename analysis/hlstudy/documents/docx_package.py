"""The XML parts of a Word file, and the styles in them (ECMA-376, part 1, section 17.7)."""

import io
import posixpath
import zipfile
from functools import cache
from xml.etree.ElementTree import Element, fromstring

from hlstudy.documents.model import Unusable, check_size

MAX_XML_MIB = 20
MAX_ELEMENTS = 500_000

Properties = dict[str, str]
_OFF = ("0", "false", "off")
_TOGGLES = ("vanish", "strike")


class Package:
    """Tags lose their namespaces, of which each has two spellings: ``p``, ``m:f`` in formulas, and else ``x:blip``."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._bytes = self._elements = 0
        self._main = next(iter(self._targets("", "officeDocument")), "word/document.xml")
        self.document = self._parse(self._main)

    def parts(self, kind: str) -> list[Element]:
        """Such as "styles" or "header"."""
        names = self._targets(self._main, kind) or [f"word/{kind}.xml"]
        return [self._parse(name) for name in names if name in self._archive.NameToInfo]

    def _targets(self, source: str, kind: str) -> list[str]:
        folder, file = posixpath.split(source)
        name = posixpath.join(folder, "_rels", f"{file}.rels")
        if name not in self._archive.NameToInfo:
            return []
        links = [link for link in self._parse(name) if link.get("Type", "").endswith(f"/{kind}")]
        return [posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/") for link in links]

    def _parse(self, name: str) -> Element:
        self._bytes += self._archive.getinfo(name).file_size
        check_size(self._bytes, MAX_XML_MIB, "unpacks, pictures aside, to")
        xml = self._archive.read(name)
        self._elements += xml.count(b"<") - xml.count(b"</")
        if self._elements > MAX_ELEMENTS:
            raise Unusable(f"has more than the limit of {MAX_ELEMENTS:,} XML elements", "Split it, or save it as .txt.")
        if b"<!DOCTYPE" in xml.replace(b"\0", b""):
            raise ValueError(
                "it declares a document type"
            )  # the format forbids it, and entities would evade the limits
        root = fromstring(xml)
        for element in root.iter():
            element.tag = _short(element.tag)
            element.attrib = {key.rpartition("}")[2]: given for key, given in element.items()}
        return root


@cache
def _short(tag: str) -> str:
    space, _, name = tag.rpartition("}")
    if space.endswith(("wordprocessingml/2006/main", "wordprocessingml/main")):
        return name
    return f"m:{name}" if space.endswith("/math") else f"x:{name}"


def child(element: Element | None, *tags: str) -> Element | None:
    for tag in tags:
        element = None if element is None else next((part for part in element if part.tag == tag), None)
    return element


def value(element: Element | None, *tags: str, default: str = "") -> str:
    found = child(element, *tags)
    return default if found is None else found.get("val", "1")


def is_on(setting: str | None) -> bool:
    return bool(setting) and setting not in _OFF


def properties(element: Element | None) -> Properties:
    """What a ``pPr`` or an ``rPr`` sets."""
    found: Properties = {}
    for part in [] if element is None else element:
        if part.tag == "numPr":
            found |= properties(part)
        elif part.tag == "rFonts" and "ascii" in part.attrib:
            found["font"] = part.attrib["ascii"]
        else:
            found[part.tag] = part.get("val", "1")
    return found


class Styles:
    def __init__(self, package: Package) -> None:
        parts = package.parts("styles")
        self._styles = {style.get("styleId", ""): style for part in parts for style in part.iter("style")}
        self._resolved: dict[tuple[str, str], Properties] = {}
        self._default = ""
        for name, style in self._styles.items():
            if style.get("type") == "paragraph" and is_on(style.get("default")):
                self._default = name

    def of_paragraph(self, paragraph: Element) -> Properties:
        own = properties(child(paragraph, "pPr"))
        style = own.setdefault("pStyle", self._default)
        name = value(self._styles.get(style), "name", default=style).lower()
        return self.inherited(style, "pPr") | own | {"name": name}

    def of_run(self, run: Element | None, paragraph: Properties) -> Properties:
        own = properties(child(run, "rPr"))
        outer, inner = self.inherited(paragraph["pStyle"], "rPr"), self.inherited(own.get("rStyle", ""), "rPr")
        # Set by both a paragraph's style and a character style, a toggle is off (17.7.3).
        toggled = {name: str(int(is_on(outer.get(name)) != is_on(inner.get(name)))) for name in _TOGGLES}
        return outer | inner | toggled | own

    def inherited(self, name: str, kind: str) -> Properties:
        if (name, kind) not in self._resolved:
            self._resolved[name, kind] = {}  # ends a circle of styles
            if (style := self._styles.get(name)) is not None:
                base = self.inherited(value(style, "basedOn"), kind)
                self._resolved[name, kind] = base | properties(child(style, kind))
        return self._resolved[name, kind]
