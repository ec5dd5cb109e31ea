"""The files that speak for a whole run: the report's page, and the methods paragraph with its references."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from hlstudy.study.model import Study
from hlstudy.views.bibliography import cited_in
from hlstudy.views.methods import methods_from
from hlstudy.views.tables import latex_text
from hlstudy.workbook.notebooks import RUNNER_PARAMETERS, Notebook
from hlstudy.workbook.output import INDEX
from hlstudy.workbook.output_keys import METHODS
from hlstudy.workbook.report import Chapter, render_report


def assemble(
    study: Study, description: str, name: str, chapters: list[Chapter], changed: dict[str, Any], scratch: Path
) -> dict[str, Path]:
    """Write them to ``scratch``."""
    methods = methods_from(description, _methods_used(chapters))
    texts = {
        INDEX: render_report(
            study.settings.title or name, study.settings, chapters, changed, methods, study.model_labelled
        ),
        "tables/methods.txt": f"{methods}\n",
        "tables/methods.tex": f"{latex_text(methods)}\n",
        "tables/methods.bib": "\n".join(work.bibtex for work in cited_in(methods)),
    }
    written = {path: scratch / path.replace("/", "-") for path in texts}
    for path, text in texts.items():
        written[path].write_bytes(text.encode())
    return written


def _methods_used(chapters: list[Chapter]) -> Iterator[str]:
    """The sentences of the tables behind what the notebooks displayed."""
    for executed in filter(None, (chapter.executed for chapter in chapters)):
        for cell in json.loads(executed.read_bytes())["cells"]:
            for output in cell.get("outputs", []):
                yield from output.get("metadata", {}).get(METHODS, [])


def changed_parameters(notebooks: list[Notebook], given: dict[str, Any]) -> dict[str, Any]:
    """The parameters that differ from the bundled defaults, by ``--set`` or by an edit to a notebook's copy."""
    changed: dict[str, Any] = {}
    for notebook in notebooks:
        defaults = _values(Notebook(notebook.original) if notebook.original.is_file() else notebook)
        used = _values(notebook) | {name: given[name] for name in notebook.parameters if name in given}
        changed |= {name: value for name, value in used.items() if defaults.get(name, value) != value}
    return {name: value for name, value in changed.items() if name not in RUNNER_PARAMETERS}


def _values(notebook: Notebook) -> dict[str, Any]:
    values = {}
    for source in (source for _, source, tags in notebook.cells if "parameters" in tags):
        with suppress(SyntaxError):
            for line in ast.parse(source).body:
                if isinstance(line, ast.Assign) and isinstance(line.targets[0], ast.Name):
                    try:
                        values[line.targets[0].id] = ast.literal_eval(line.value)
                    except ValueError:
                        values[line.targets[0].id] = ast.unparse(line.value)
    return values
