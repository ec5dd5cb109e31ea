"""DUC 2001: articles in TREC SGML, and their per-document summaries."""

import re

import pandas as pd

from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.text.offsets import without_markup

_START = re.compile(r"<(DOC>|SUM\s)", re.IGNORECASE)


def claim(files: list[File], context: Context) -> list[File]:
    return [file for file in files if _START.match(file.head)]


def read(files: list[File], context: Context) -> None:
    """Read articles as documents and summaries as references."""
    for file in files:
        articles, summaries = [], []
        for _, body in _elements("DOC", file.text):
            if not (number := _content("DOCNO", body)):
                raise Unreadable(file.name, "a <DOC> has no <DOCNO>", "Use the file as NIST distributes it.")
            text = _content("LEADPARA|LP|TEXT", body)
            title = " ".join(_content("HEADLINE|HEAD|HL", body).split())
            articles.append((context.catalogue.id_of("duc", number, text, number), text, title))
        for attributes, body in _elements("SUM", file.text):
            given = {k.upper(): v.strip() for k, v in re.findall(r'(\w+)\s*=\s*"([^"]*)"', attributes)}
            if given.get("TYPE", "").upper() == "PERDOC":
                if not given.get("DOCREF"):
                    raise Unreadable(file.name, "a <SUM> has no DOCREF", "Use the file as NIST distributes it.")
                summaries.append((given["DOCREF"], " ".join(without_markup(body)[0].split())))
            else:
                context.leave_out(file.name, "a summary of several documents", table="references")
        if articles:
            context.add("documents", pd.DataFrame(articles, columns=["document", "text", "title"]), file.name, "DUC")
        if summaries:
            context.add("references", pd.DataFrame(summaries, columns=["document", "text"]), file.name, "DUC")


def _elements(names: str, source: str) -> list[tuple[str, str]]:
    """Attributes and content of each such element. One that is never closed ends where the next starts."""
    pattern = rf"<(?:{names})(\s[^<>]*)?>(.*?)(?=</?(?:{names})[\s>]|\Z)"
    return re.findall(pattern, source, re.DOTALL | re.IGNORECASE)


def _content(names: str, source: str) -> str:
    paragraphs = "\n\n".join(without_markup(body)[0] for _, body in _elements(names, source))
    # The articles are hard-wrapped, and an indent or a blank line starts a paragraph.
    pieces = re.split(r"\n(?:\s*\n|[ \t]{2,})", paragraphs)
    return "\n\n".join(" ".join(piece.split()) for piece in pieces if piece.strip())
