"""`hlstudy highlight`."""

from argparse import Namespace
from html import escape

import pandas as pd

from hlstudy.errors import StudyError
from hlstudy.highlighters.registry import FROM_MARKS
from hlstudy.measures.highlight import highlight
from hlstudy.readers.files import read_file
from hlstudy.study.model import Study
from hlstudy.views.passages import Passage

_GENERATOR = '<meta name="generator" content="hlstudy">'
_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">{generator}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<body style="max-width:46rem;margin:2rem auto;padding:0 1rem">{passage}</body>
</html>
"""


def main(options: Namespace) -> None:
    file = options.file
    out = options.out or file.with_suffix(".html")
    if out.resolve() == file.resolve():
        raise StudyError(f"The page would replace {file}. Give --out another name.")
    if not options.out and out.exists() and _GENERATOR.encode() not in out.read_bytes():
        raise StudyError(f"{out} exists, and hlstudy did not write it. Give --out.")
    if options.method in FROM_MARKS or (options.method == "learned" and not options.study):
        raise StudyError(f"The method {options.method!r} needs people's marks. Use --method learned --study STUDY.")
    name = file.name
    tables = {"documents": pd.DataFrame({"document": [name], "text": [read_file(file, name).text]})}
    settings = {"language": options.language}
    if options.study:
        from hlstudy.readers.load import load

        teacher = load(options.study)
        teacher.require("highlights")
        while name in teacher.layout.documents:
            name += " (new)"
        tables = {
            "documents": pd.concat([teacher.documents, tables["documents"].assign(document=name, title=file.name)]),
            "sentences": teacher.sentences,
            "highlights": teacher.assignments.merge(teacher.highlights[["annotator", "document", "sentence"]], "left"),
        }
        settings = {"language": options.language or teacher.language, "embeddings": teacher.settings.embeddings}
    study = Study.from_frames(**tables, **settings)
    passage = Passage(study, name).by_picks(highlight(study, options.method, budget=options.budget))
    page = _PAGE.format(language=study.language, generator=_GENERATOR, title=escape(file.name), passage=passage)
    out.write_text(page, encoding="utf-8")
    print(f"Wrote {out}")
