"""CoNLL's layout: a token on each row with its tag, a blank row after each sentence, a folder for each person."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import pandas as pd

from hlstudy.errors import Problem
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.readers.opening.sheets import plain
from hlstudy.readers.tools.folders import owners_by_folder
from hlstudy.readers.tools.label_studio_formats import EXPORT_AGAIN
from hlstudy.readers.tools.passes import PassCollector, Span

_TOOL = "CoNLL"
_OWN_SUFFIX = re.compile(r"\.(conll\w*|iob\w*|bio\w*)")
_SHARED_SUFFIXES = ("", ".txt", ".tsv", ".csv")
# Begin, inside or middle, end or last, single or unit: IOB1, IOB2, IO, BIOES, BILOU and BMES.
_TAG = re.compile(r"O|_|([BIMELSU])(?:[-_](.+))?", re.IGNORECASE)
_TELLING_TAG = re.compile(r'[\s,;"](O|[BIMELSU][-_][^\s,;"]+)(?=[\s,;"]|$)', re.IGNORECASE)
_CHUNKS = frozenset({"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"})
"""The phrases of CoNLL-2000, which a parser adds in a column of their own."""
_TOKEN_TITLE = re.compile(r"(tok|token|word|form|text)s?")
_SENTENCE_TITLE = re.compile(r"sent(ence)?(id|idx|no|number)?")
_TABLE_TITLE = re.compile(r"(annotator|worker|rater|user|coder|system|doc|document)(id|name)?")
_LAYOUT = "Give each row the same columns, with a token and a tag such as O, B-key or I-key."


class _Row(NamedTuple):
    number: int
    cells: list[str]


class _Document(NamedTuple):
    """``text`` is the tokens with a space between them."""

    row: int
    text: str
    sentences: list[str]
    spans: list[Span]


def claim(files: list[File], context: Context) -> list[File]:
    """The files that hold tagged tokens, unless a mapping says how to read them."""
    return [file for file in files if _has_tagged_tokens(file) and not context.mappings_of(file.name)]


def read(files: list[File], context: Context) -> None:
    parsed = {}
    for file in files:
        try:
            parsed[file] = _parse(file)
        except Unreadable as error:
            context.reading.problems.extend(error.problems)
    texts = {file: "\n".join(document.text for document in documents) for file, documents in parsed.items()}
    marks = {file: sum(len(document.spans) for document in documents) for file, documents in parsed.items()}
    first_copies: dict[str, tuple[File, _Document]] = {}
    for file, (annotator, name) in owners_by_folder(texts, marks, context).items():
        passes, sentences = PassCollector(context, file.name, _TOOL), []
        for number, document in enumerate(parsed[file], start=1):
            wanted = name if len(parsed[file]) == 1 else f"{name}-{number}"
            _refuse_other_tokens((file, document), first_copies.setdefault(wanted, (file, document)), context)
            known_as = context.catalogue.id_of(_TOOL, document.text, document.text, wanted)
            passes.add(document.row, annotator, (known_as, document.text), document.spans, empty_means="unmarked")
            if len(document.sentences) > 1:  # without blank rows, the file does not say where sentences end
                sentences += [(known_as, str(i), text) for i, text in enumerate(document.sentences)]
        passes.finish()
        if sentences:
            frame = pd.DataFrame(sentences, columns=["document", "sentence", "text"])
            context.add("sentences", frame, file.name, _TOOL)


def _has_tagged_tokens(file: File) -> bool:
    if _OWN_SUFFIX.fullmatch(file.suffix) or file.head.startswith("-DOCSTART-"):
        return True
    if file.suffix not in _SHARED_SUFFIXES:
        return False
    lines = [line for line in file.head.splitlines() if line.strip(" \t,;") and not line.startswith("#")]
    if 2 * sum(bool(_TELLING_TAG.search(line)) for line in lines) <= len(lines):
        return False
    rows = [row.cells for row in _rows(file) if row.cells and not _is_comment(row.cells)]
    # A table that says itself whose rows these are, or of which document, is more than CoNLL's layout.
    is_table = any(_TABLE_TITLE.fullmatch(plain(title)) for title in rows[0]) and not _has_a_tag(rows[0])
    return not is_table and bool(_tag_columns(rows))


def _rows(file: File) -> Iterator[_Row]:
    """CoNLL has no quoting: a quotation mark is a token. Only a spreadsheet puts a pair of them around a cell."""
    lines = re.split(r"\r\n|\r|\n", file.text)
    separator = max("\t,;", key=file.head.count) if file.suffix == ".csv" else "\t"
    for number, line in enumerate(lines, start=1):
        cells = line.split(separator) if separator in line else re.split(" +", line.strip())
        if separator != "\t" and separator in line:
            cells = next(csv.reader([line], delimiter=separator))
        else:
            cells = [c[1:-1].replace('""', '"') if re.fullmatch(r'".+"', c) else c for c in cells]
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        yield _Row(number, cells)


def _has_a_tag(cells: list[str]) -> bool:
    return any(map(_TAG.fullmatch, cells[1:]))


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and ("=" in cells[1:3] or not _has_a_tag(cells))


def _starts_a_document(cells: list[str]) -> bool:
    return bool(re.match(r"-DOCSTART-|# ?newdoc\b", " ".join(cells), re.IGNORECASE))


def _tag_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold mostly tags, less a parser's phrases."""
    columns: list[int] = []
    phrases: list[int] = []
    for column in range(1, _usual_width(rows)):
        tags = [tag for cells in rows if column < len(cells) and (tag := _TAG.fullmatch(cells[column]))]
        labels = {tag[2] for tag in tags if tag[2]}
        if 2 * len(tags) > len(rows) and (labels or any(tag[0].upper() == "O" for tag in tags)):
            (phrases if labels and labels <= _CHUNKS else columns).append(column)
    return columns or phrases


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0


def _parse(file: File) -> list[_Document]:
    rows = [row for row in _rows(file) if not row.cells or _starts_a_document(row.cells) or not _is_comment(row.cells)]
    body = [row for row in rows if row.cells and not _starts_a_document(row.cells)]
    if file.head.startswith("-DOCSTART- -X- O") and body and body[0].cells[1:3] == ["-X-", "_"]:
        message = "Label Studio's CoNLL export, which keeps neither the annotators nor the text as it was shown"
        raise Unreadable(file.name, message, EXPORT_AGAIN)
    titles = [plain(title) for title in body[0].cells] if body and not _has_a_tag(body[0].cells) else []
    if any(map(_TOKEN_TITLE.fullmatch, titles)):
        rows.remove(body.pop(0))
    else:
        titles = []
    table = [row.cells for row in body]
    tags, width = _tag_columns(table), _usual_width(table)
    if not tags:
        raise Unreadable(file.name, "no column of this CoNLL file holds tags", _LAYOUT)
    for row in body:
        if len(row.cells) != width or not all(_TAG.fullmatch(row.cells[column]) for column in tags):
            raise Unreadable(file.name, f"{' '.join(row.cells)!r:.80} is not a tagged token", _LAYOUT, row.number)
    token = _titled(titles, _TOKEN_TITLE)
    if token is None:  # columns before the token may count sentences, tokens or characters
        token = next((c for c in range(tags[0]) if not all(re.fullmatch(r"[\d.-]*", cells[c]) for cells in table)), 0)
    if blank := next((row for row in body if not row.cells[token]), None):
        raise Unreadable(file.name, "this row has a tag and no token", _LAYOUT, blank.number)
    documents = _grouped(rows, _titled(titles, _SENTENCE_TITLE))
    return [_document(sentences, token, tags) for sentences in documents]


def _titled(titles: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((column for column, title in enumerate(titles) if pattern.fullmatch(title)), None)


def _grouped(rows: list[_Row], sentence_column: int | None) -> list[list[list[_Row]]]:
    """The rows of each sentence of each document."""
    documents: list[list[list[_Row]]] = [[[]]]
    sentence = ""
    for row in rows:
        if not row.cells:
            documents[-1].append([])
        elif _starts_a_document(row.cells):
            documents.append([[]])
        else:
            if sentence_column is not None and row.cells[sentence_column] not in ("", sentence):
                sentence = row.cells[sentence_column]
                documents[-1].append([])
            documents[-1][-1].append(row)
    return [list(filter(None, sentences)) for sentences in documents if any(sentences)]


def _document(sentences: list[list[_Row]], token: int, tags: list[int]) -> _Document:
    texts, spans, reached = [], [], 0
    for rows in sentences:
        tokens = [row.cells[token] for row in rows]
        starts = list(accumulate((len(word) + 1 for word in tokens), initial=reached))
        for column in tags:
            for first, last, label in _runs([row.cells[column] for row in rows]):
                spans.append(Span(starts[first], starts[last + 1] - 1, (label,) if label else ()))
        texts.append(" ".join(tokens))
        reached = starts[-1]
    return _Document(sentences[0][0].number, " ".join(texts), texts, spans)


def _runs(tags: list[str]) -> list[tuple[int, int, str]]:
    """Each span's first and last token, and its label. As in conlleval, I starts a span if no such span is open."""
    runs: list[tuple[int, int, str]] = []
    open_label = None
    for at, tag in enumerate(tags):
        kind, label = tag[0].upper(), tag[2:]
        if kind in "IMEL" and label == open_label:
            runs[-1] = (runs[-1][0], at, label)
        elif kind not in "O_":
            runs.append((at, at, label))
        open_label = label if kind in "BIM" else None
    return runs


def _refuse_other_tokens(copy: tuple[File, _Document], first: tuple[File, _Document], context: Context) -> None:
    """Two copies that differ in a few tokens would count as two documents, each with one reader."""
    ours, theirs = copy[1].text.split(), first[1].text.split()
    if ours != theirs and len({*ours} & {*theirs}) >= 0.8 * len({*ours} | {*theirs}):
        pairs = zip([*ours, ""], [*theirs, ""], strict=False)
        here, there = next(pair for pair in pairs if pair[0] != pair[1])
        message = f"nearly the document in {first[0].name}, but with the token {here!r} where that has {there!r}"
        remedy = "Give every copy the same tokens. If they are two documents, rename one file."
        context.reading.problems.append(Problem(copy[0].name, copy[1].row, message, remedy))
