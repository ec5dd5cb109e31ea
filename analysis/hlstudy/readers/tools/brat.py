"""brat standoff: ``x.txt`` beside ``x.ann``, one folder per annotator."""

import re

from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.readers.tools.folders import owners_by_folder
from hlstudy.readers.tools.passes import PassCollector, Span

_SPAN = re.compile(r"T\S*\s+(\S+) (\d{1,11} \d{1,11}(?:;\d{1,11} \d{1,11})*)(?:\s(.*))?", re.DOTALL)
_OTHER_RECORD = re.compile(r"[REAMN#*](?:\d*\s|\S*\t)")
_LINE_END = re.compile(r"\r\n|\r|\n")


def claim(files: list[File], context: Context) -> list[File]:
    """The .ann files and their texts."""
    sources = _sources(files)
    return [*sources, *filter(None, sources.values())]


def read(files: list[File], context: Context) -> None:
    sources = _sources(files)
    has_texts = any(sources.values())
    texts, spans = {}, {}
    for file, source in sources.items():
        reason = "a brat .ann file with no .txt file of the same name"
        try:
            if source:
                spans[file] = _spans(file, source.text, context)
                texts[file] = source.text
            elif has_texts:
                context.leave_out(file.name, reason)
            else:
                raise Unreadable(file.name, reason, "Put the document's text beside it.")
        except Unreadable as error:
            context.reading.problems.extend(error.problems)
    marks = {file: len(spans[file]) for file in texts}
    for file, (annotator, name) in owners_by_folder(texts, marks, context).items():
        passes = PassCollector(context, file.name, "brat")
        document = context.catalogue.id_of("brat", (name, texts[file]), texts[file], name)
        passes.add(None, annotator, (document, texts[file]), spans[file], empty_means="unmarked")
        passes.finish()


def _sources(files: list[File]) -> dict[File, File | None]:
    """Each .ann file, with the .txt file of its name."""
    by_name = {file.name.lower(): file for file in files}
    annotations = [file for file in files if file.suffix == ".ann"]
    return {file: by_name.get(str(file.place.with_suffix(".txt")).lower()) for file in annotations}


def _spans(file: File, text: str, context: Context) -> list[Span]:
    spans = []
    lines = _LINE_END.split(file.text)
    row = 0
    while row < len(lines):
        line = lines[row]
        row += 1
        if found := _SPAN.fullmatch(line):
            parts = [(int(start), int(end)) for start, end in map(str.split, found[2].split(";"))]
            stored = found[3] or ""
            # Scripts that write brat's format copy a span's line breaks into the file, or stop at the first.
            first, *rest = _LINE_END.split(" ".join(text[start:end] for start, end in parts))
            if rest and first.strip() == stored.strip():
                if [one.strip() for one in lines[row : row + len(rest)]] == [one.strip() for one in rest]:
                    row += len(rest)
                spans += [Span(start, end, (found[1],)) for start, end in parts]
                continue
            for start, end in parts:  # the stored text has a space between a span's parts
                size = end - start if len(parts) > 1 else len(stored)
                spans.append(Span(start, end, (found[1],), stored[:size]))
                stored = stored[size + 1 :]
        elif _OTHER_RECORD.match(line):
            context.leave_out(file.name, "a relation, event, attribute or note, not a span", row)
        elif line.strip():
            raise Unreadable(file.name, "not a brat span", "Write it as: T1<tab>Label 0 4<tab>text.", row)
    return spans
