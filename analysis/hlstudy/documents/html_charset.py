"""The encoding that a web page declares (HTML Standard, "Determining the character encoding")."""

import codecs
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from hlstudy.documents.model import Unusable

_HEAD_BYTES = 2**15  # the standard looks at 1,024 first, but obeys a later <meta> too
_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# Labels of the Encoding Standard that Python lacks.
_LABELS = {"windows-874": "cp874", "windows-31j": "cp932", "iso-8859-8-i": "iso-8859-8", "user-defined": "cp1252"}
# On the web these names stand for a wider encoding. A page in which "utf-16" can be read as ASCII is not in UTF-16.
_MEANT = {
    **dict.fromkeys(("ascii", "iso8859-1"), "cp1252"),
    **dict.fromkeys(("iso8859-11", "tis-620"), "cp874"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("utf-16", "utf-16-le", "utf-16-be"), "utf-8"),
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
}
_OF_THE_WEB = re.compile(r"utf-8|cp\d{3,4}|iso8859-\d+|koi8-[ru]|mac-\w+|gb18030|big5hkscs|euc_jp|iso2022_jp")


def as_declared(data: bytes) -> str | None:
    """The page's source, in the encoding that it declares. None if it declares none."""
    encoding = next(_encodings(data), None)
    if encoding is None:
        return None
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        reason = f"declares the encoding {encoding}, which byte {error.start} does not fit"
        raise Unusable(reason, "Save it again as UTF-8.") from None


def _encodings(data: bytes) -> Iterator[str]:
    """In order of precedence."""
    yield from (encoding for mark, encoding in _MARKS.items() if data.startswith(mark))
    # Saving a page as UTF-8 leaves its old declaration in place, and other encodings hardly ever make valid UTF-8.
    if not data.isascii() and data.decode("utf-8", "ignore").encode() == data:
        yield "utf-8"
    for label in _labels(data[:_HEAD_BYTES].decode("latin-1")):
        label = label.strip().lower().removeprefix("x-")
        try:
            name = codecs.lookup(_LABELS.get(label, label)).name
        except (LookupError, ValueError):
            continue
        name = _MEANT.get(name, name)
        if _OF_THE_WEB.fullmatch(name):
            yield name


def _labels(head: str) -> Iterator[str]:
    for meta in LexborHTMLParser(head).css("meta"):
        given = meta.attributes
        if label := given.get("charset"):
            yield label
        elif (given.get("http-equiv") or "").lower() == "content-type":
            yield from re.findall(r"""(?i)charset\s*=\s*["']?([^\s;"']+)""", given.get("content") or "")
    yield from re.findall(r"""^<\?xml[^>]*encoding\s*=\s*["']([^"']+)""", head)
