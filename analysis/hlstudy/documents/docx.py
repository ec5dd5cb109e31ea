"""A Word file's body as Word shows it, with tracked changes accepted (ECMA-376, part 1, section 17)."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from mammoth.docx.dingbats import dingbats

from hlstudy.documents.docx_math import equation
from hlstudy.documents.docx_numbers import Numbers
from hlstudy.documents.docx_package import Package, Properties, Styles, child, is_on, value
from hlstudy.documents.model import Document, LeftOut, Piece, Unusable, assemble, tidy
from hlstudy.documents.notation import lowered, raised

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BESIDE_THE_BODY = {
    "header": "a header",
    "footer": "a footer",
    "footnotes": "a footnote",
    "endnotes": "an endnote",
    "comments": "a comment",
    "diagramData": "a diagram",
    "chart": "a chart",
}
_DELETED, _STRUCK, _RUBY, _HIDDEN = "a tracked deletion", "struck text", "a reading aid (ruby)", "hidden"
_SYMBOL_FONTS = {font for font, _ in dingbats}

_Stretch = tuple[str, str]
"""How some text is shown ("", "superscript", "subscript", or why it is left out), and the text."""


def read_docx(data: bytes) -> Document:
    try:
        package = Package(data)
        walk = _Walk(package)
        pieces = list(walk.blocks(package.document))
        if any(walk.in_code):
            raise ValueError("a field has no end")
        left_out = walk.left_out + [LeftOut("the form of a list's number", label) for label in walk.numbers.in_digits]
        for kind, reason in _BESIDE_THE_BODY.items():
            for part in package.parts(kind):
                for note in list(part) if kind in ("footnotes", "endnotes", "comments") else [part]:
                    if words := _words(note):
                        left_out.append(LeftOut(reason, words))
    except Unusable:
        raise
    except Exception as error:  # a damaged file fails in the zip, in the XML, or at any value in it
        remedy = "Save it again from Word as .docx, with no password."
        raise Unusable(f"is not a readable Word file ({error})", remedy) from None
    return assemble(pieces, None, left_out)


def _shown(element: Element) -> list[Element]:
    """Its children. Of alternatives, such as a text box in its new and its old form, only one."""
    if element.tag == "x:AlternateContent":
        return list(element)[:1]
    return [part for part in element if part.tag not in ("pPr", "rPr", "sdtPr", "sdtEndPr", "sectPr")]


def _words(element: Element) -> str:
    def texts(node: Element) -> Iterator[str]:
        if node.tag in ("t", "delText", "m:t", "x:t", "x:v"):
            yield node.text or ""
        for part in _shown(node):
            yield from texts(part)
        if node.tag in ("p", "x:p", "x:v", *_SIGNS):
            yield " "

    return " ".join("".join(texts(element)).split())


class _Walk:
    def __init__(self, package: Package) -> None:
        self.left_out: list[LeftOut] = []
        self._styles = Styles(package)
        self.numbers = Numbers(package, self._styles)
        self.in_code: list[bool] = []  # for each open field, whether its code is being read, or its result
        self._code = ""  # of the latest field, until it is seen to have a result
        self._boxes: list[Element] = []

    def blocks(self, parent: Element) -> Iterator[Piece]:
        carried: list[_Stretch] = []
        for element in _shown(parent):
            if element.tag == "p":
                style = self._styles.of_paragraph(element)
                for part in _shown(element):
                    carried += self._inline(part, style)
                if self._runs_on(element, style):
                    continue
                yield from self._paragraph(carried, style)
                carried = []
                continue
            if element.tag.endswith(("Start", "End")):  # of a bookmark or the like
                continue
            yield from self._paragraph(carried, {"name": ""})
            carried = []
            if element.tag == "altChunk":
                raise Unusable(
                    "holds another file, which Word has not yet merged", "Open it in Word and save it again."
                )
            if element.tag in ("del", "moveFrom") or child(element, "trPr", "del") is not None:
                self._leave_out(_DELETED, _words(element))
            elif element.tag == "tr":
                yield from self._row(element)
            elif element.tag in ("m:oMath", "m:oMathPara"):
                yield from self._paragraph([("", equation(element))], {"name": ""})
            else:
                yield from self.blocks(element)
        yield from self._paragraph(carried, {"name": ""})

    def _runs_on(self, paragraph: Element, style: Properties) -> bool:
        """Whether it joins the next: its end is deleted or hidden, or it is only a dropped capital."""
        mark = self._styles.of_run(child(paragraph, "pPr"), style)
        frame = child(paragraph, "pPr", "framePr")
        is_capital = frame is not None and frame.get("dropCap", "none") != "none"
        return is_capital or "del" in mark or "moveFrom" in mark or (is_on(mark["vanish"]) and "specVanish" not in mark)

    def _paragraph(self, stretches: list[_Stretch], style: Properties) -> Iterator[Piece]:
        text = self._joined(stretches)
        depth, label = self.numbers.take(style)
        name = style["name"]
        level = {"title": 1, "subtitle": 2}.get(name, 0)
        if named := re.fullmatch(r"heading ?([1-9])", name):
            level = min(int(named[1]), 6)
        if re.fullmatch(r"toc ?\d", name):
            self._leave_out("the table of contents", text)
        elif text and level:
            yield Piece(tidy(f"{label} {text}".replace("\n", " ")), "heading", level)
        elif text:
            first, *rest = re.split(r"\n{2,}", text)
            yield Piece(first, "item", depth, label) if label else Piece(first)
            yield from map(Piece, rest)
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            yield from self.blocks(box)

    def _row(self, row: Element) -> Iterator[Piece]:
        """A row of data is one paragraph. A row that lays out passages gives each as it is."""
        parts = [part for part in _shown(row) if part.tag in ("tc", "sdt", "customXml")]
        cells = [list(self.blocks(part)) or [Piece("")] for part in parts]
        if all(len(cell) == 1 and cell[0].kind == "paragraph" and len(cell[0].text) < 200 for cell in cells):
            text = tidy(" | ".join(cell[0].text.replace("\n", " ") for cell in cells))
            if text.strip("| "):
                yield Piece(text, "heading", 6) if is_on(value(row, "trPr", "tblHeader")) else Piece(text)
        else:
            yield from (piece for cell in cells for piece in cell if piece.text)

    def _joined(self, stretches: list[_Stretch]) -> str:
        texts = []
        for how, group in groupby(stretches, key=lambda stretch: stretch[0]):
            text = "".join(text for _, text in group)
            if not how:
                texts.append(text)
            elif how in ("superscript", "subscript"):
                texts.append(raised(text) if how == "superscript" else lowered(text))
            elif how != _HIDDEN:
                self._leave_out(how, text)
        return tidy("".join(texts))

    def _inline(self, element: Element, style: Properties, how: str = "", font: str = "") -> Iterator[_Stretch]:
        tag = element.tag
        if tag == "r":
            run = self._styles.of_run(element, style)
            font = run.get("font", "")
            if is_on(run["vanish"]):
                how = _HIDDEN
            elif not how and (is_on(run["strike"]) or is_on(run.get("dstrike"))):
                how = _STRUCK
            elif not how and run.get("vertAlign") in ("superscript", "subscript"):
                how = run["vertAlign"]
        elif tag in ("del", "moveFrom"):
            how = _DELETED
        elif tag == "rt":
            how = _RUBY
        if tag == "fldChar":
            yield from self._field(element, how)
        elif tag == "txbxContent":
            if how in (_DELETED, _STRUCK):
                self._leave_out(how, _words(element))
            elif how != _HIDDEN:
                self._boxes.append(element)
        elif tag in ("t", "delText", "sym", "m:oMath", "m:oMathPara", *_SIGNS):
            if not any(self.in_code):
                yield how, _text(element, font)
        elif tag == "instrText":
            self._code += element.text or ""
        elif tag == "x:OLEObject" and how not in (_HIDDEN, _DELETED):
            if element.get("ProgID", "").startswith("Equation"):
                remedy = "In Word, right-click it and convert it to Office Math. Or save the text as .txt."
                raise Unusable("has an equation from MathType or the old equation editor", remedy)
            self._leave_out("an embedded object", element.get("ProgID", "unnamed"))
        elif tag in ("x:pic", "x:imagedata") and how != _HIDDEN:
            named = next(element.iter("x:cNvPr"), element)
            self._leave_out("a picture", named.get("descr") or named.get("name") or "(no description)")
        elif tag == "x:textpath":
            self._leave_out("a picture", element.get("string", ""))
        else:
            for part in _shown(element):
                yield from self._inline(part, style, how, font)

    def _field(self, mark: Element, how: str) -> Iterator[_Stretch]:
        """A field is its code, and then the result that Word shows. A form's box or menu has no result."""
        kind = mark.get("fldCharType")
        if kind == "begin":
            self.in_code.append(True)
            self._code = ""
            if (box := child(mark, "ffData", "checkBox")) is not None:
                yield how, "☒" if is_on(value(box, "checked", default=value(box, "default"))) else "☐"
            if (menu := child(mark, "ffData", "ddList")) is not None:
                chosen = int(value(menu, "result", default="0"))
                yield from [(how, entry.get("val", "")) for entry in menu.iter("listEntry")][chosen : chosen + 1]
        elif self.in_code and kind == "separate":
            self.in_code[-1] = False
            self._code = ""
        elif self.in_code:
            self.in_code.pop()
            code, self._code = self._code.strip(), ""
            if ruby := re.fullmatch(r"EQ .*\\s\\up ?\d+\((.*?)\)[,;](.*)\)", code[:1000]):
                yield from [(_RUBY, ruby[1]), (how, ruby[2])]
            elif code.startswith(("EQ ", "SYMBOL ", "MACROBUTTON ", "AUTONUM", "LISTNUM")):
                yield "a field that Word draws", code

    def _leave_out(self, reason: str, text: str) -> None:
        if words := " ".join(text.split()):
            self.left_out.append(LeftOut(reason, words))


def _text(element: Element, font: str) -> str:
    if element.tag in _SIGNS:
        return _SIGNS[element.tag]
    if element.tag.startswith("m:"):
        return equation(element)
    if element.tag == "sym":
        return _symbol(element.get("font", ""), chr(int(element.get("char", ""), 16)))
    text = (element.text or "").replace("\n", " ")
    return "".join(_symbol(font, character) for character in text) if font in _SYMBOL_FONTS else text


def _symbol(font: str, character: str) -> str:
    """A font of symbols has its own in the places of letters, or in those places plus F000."""
    code = ord(character)
    is_private = 0xF000 <= code <= 0xF0FF
    if known := dingbats.get((font, code - 0xF000 if is_private else code)):
        return chr(known)
    if is_private:
        raise Unusable(f"has a symbol that only the font {font!r} can show", "Replace it with a Unicode character.")
    return character
