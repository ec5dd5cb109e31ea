"""A file's text as hlstudy 0.2.0 decoded and extracted it."""

import io
import zipfile

import chardet

from hlstudy.documents.model import Document, Unusable

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
    *("cp1250", "cp1254", "big5", "cp874", "euc-jp", "mac-roman"),
)
_HEAD_START: dict[str | None, float] = {"Windows-1252": 1.25}
_QUICK_XML_BYTES = 2**20


def read_as_0_2(suffix: str, data: bytes) -> Document | None:
    """None for a file that 0.2.0 refused, to which no mark of that time can refer."""
    try:
        if suffix == ".pdf":
            from hlstudy.migrations.pdf import read_pdf

            return read_pdf(data)
        if suffix == ".docx":
            from hlstudy.migrations.docx import read_docx

            return read_docx(data)
        if suffix in (".md", ".markdown"):
            from hlstudy.migrations.markdown import read_markdown

            return read_markdown(_decoded(data))
        from hlstudy.migrations.html import read_html

        return read_html(_decoded(data))
    except (Unusable, UnicodeDecodeError):
        return None


def is_quick_to_read(suffix: str, data: bytes) -> bool:
    """False for a Word file with so much XML that 0.2.0 may take a minute over it."""
    if suffix != ".docx":
        return True
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename) <= _QUICK_XML_BYTES


def _decoded(data: bytes) -> str:
    found = chardet.detect_all(data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    likeliest = max(found, key=lambda guess: guess["confidence"] * _HEAD_START.get(guess["encoding"], 1))
    return data.decode(likeliest["encoding"] or "utf-8")
