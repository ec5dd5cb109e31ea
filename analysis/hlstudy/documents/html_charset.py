"""The encoding that a web page declares."""

from selectolax.lexbor import LexborHTMLParser


def as_declared(data: bytes) -> str | None:
    """The page's source in the encoding that it declares. None if that does not fit."""
    source = LexborHTMLParser(data, encoding=True).raw_html.decode("utf-8", "replace")
    return None if "\ufffd" in source else source
