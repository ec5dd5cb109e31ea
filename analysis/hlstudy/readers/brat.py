"""brat standoff: ``x.txt`` beside ``x.ann``, one folder per annotator."""

import re

from hlstudy.readers.context import Context
from hlstudy.readers.files import File, Unreadable
from hlstudy.readers.folders import owners_by_folder
from hlstudy.readers.passes import Passes, Span

_SPAN = re.compile(r"T\S*\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?")


def read(files: list[File], context: Context) -> list[File]:
    """Read brat's files, and return the others."""
    by_name = {file.name.lower(): file for file in files}
    annotations = [file for file in files if file.suffix == ".ann"]
    used = set(annotations)
    for file, (annotator, name) in owners_by_folder(annotations, context).items():
        source = by_name.get(str(file.place.with_suffix(".txt")).lower())
        if source is None:
            raise Unreadable(file.name, "no .txt file of the same name", "Put the document's text beside it.")
        used.add(source)
        spans = []
        for row, line in enumerate(re.split(r"\r\n|\r|\n", file.text), start=1):
            if not line.startswith("T"):
                continue
            if not (found := _SPAN.fullmatch(line)):
                raise Unreadable(file.name, "not a brat span", "Write it as: T1<tab>Label 0 4<tab>text.", row)
            stored = found[3] or ""
            for part in found[2].split(";"):  # the stored text has a space between a span's parts
                start, end = map(int, part.split())
                size = end - start if ";" in found[2] else len(stored)
                spans.append(Span(start, end, (found[1],), stored[:size]))
                stored = stored[size + 1 :]
        passes = Passes(context, file.name, "brat")
        document = context.catalogue.id_of("brat", (name, source.text), source.text, name)
        passes.add(None, annotator, (document, source.text), spans, empty_means="unmarked")
        passes.finish()
    return [file for file in files if file not in used]
