"""How the copies that `hlstudy highlight` writes are known again."""

import hashlib
import re

GENERATOR = '<meta name="generator" content="hlstudy">'
AUTHOR = "hlstudy"
"""Of the annotations in a PDF."""

_PAGE_START = re.compile(rb"\s*<!doctype html>.{0,1000}?" + re.escape(GENERATOR.encode()), re.IGNORECASE | re.DOTALL)
_PDF_SEAL = re.compile(rb"%hlstudy [0-9a-f]{64}\n")
_PDF_AUTHOR = re.compile(rb"/T\s*\(" + AUTHOR.encode() + rb"\)")


def is_our_copy(name: str, data: bytes) -> bool:
    """Whether `hlstudy highlight` wrote the file, even if someone has since added notes. A page may have any name."""
    if name.lower().endswith(".pdf"):
        return bool(_PDF_SEAL.search(data) or _PDF_AUTHOR.search(data))
    return bool(_PAGE_START.match(data))


def sealed(data: bytes) -> bytes:
    """With a last line, a comment, that holds the digest of the rest."""
    return data + _seal(data)


def is_unchanged(data: bytes) -> bool:
    """Whether it is just as `sealed` gave it, so that replacing it loses nobody's work."""
    last_line = data.rfind(b"\n", 0, -1) + 1
    return data == sealed(data[:last_line])


def _seal(data: bytes) -> bytes:
    digest = hashlib.sha256(data).hexdigest().encode()
    if data.startswith(b"%PDF"):
        return b"%hlstudy " + digest + b"\n"
    return b"<!-- hlstudy " + digest + b" -->\n"
