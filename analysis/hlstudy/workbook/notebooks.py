"""The notebooks of a run, as files. Light enough to import when nothing needs running."""

import json
import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from hlstudy.errors import StudyError, suggest
from hlstudy.paths import StudyPaths, bundled

RUNNER_PARAMETERS = ("study_path", "output_path")


@dataclass(frozen=True)
class Notebook:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def content(self) -> dict[str, Any]:
        try:
            content: dict[str, Any] = json.loads(self.path.read_bytes())
            for cell in content["cells"]:
                cell["source"] = "".join(cell["source"])
        except (ValueError, KeyError, TypeError) as error:
            raise StudyError(f"{self.path.name} is not a notebook ({error}). Repair or remove it.") from None
        return content

    @property
    def cells(self) -> list[tuple[str, str, list[str]]]:
        """Each cell's type, source and tags: all that decides what the notebook does."""
        return [(c["cell_type"], c["source"], c.get("metadata", {}).get("tags", [])) for c in self.content["cells"]]

    @property
    def title(self) -> str:
        headings = (re.match(r"# (.+)", source) for kind, source, _ in self.cells if kind == "markdown")
        return next((heading[1] for heading in headings if heading), self.name)

    @property
    def needs(self) -> list[list[str]]:
        """It runs if the study has one table of each of these lists."""
        needs: list[list[str]] = self.content.get("metadata", {}).get("hlstudy", {}).get("needs", [])
        return needs

    @property
    def parameters(self) -> list[str]:
        declared = "\n".join(source for _, source, tags in self.cells if "parameters" in tags)
        return re.findall(r"^(\w+)\s*(?::[^=\n]+)?=", declared, re.MULTILINE)

    @property
    def is_edited(self) -> bool:
        """Whether its code differs from the bundled notebook's, and so may read any file."""

        def code(notebook: Notebook) -> list[str]:
            return [source for kind, source, tags in notebook.cells if kind == "code" and "parameters" not in tags]

        original = bundled("notebooks") / self.path.name
        return not original.is_file() or (original != self.path and code(Notebook(original)) != code(self))


def find_notebooks(paths: StudyPaths) -> list[Notebook]:
    """The bundled notebooks, with the study's own copies in their place and its other numbered ones added."""
    folders = (bundled("notebooks"), paths.folder / "notebooks")
    by_name = {path.stem: path for folder in folders for path in folder.glob("[0-9]*.ipynb")}
    return [Notebook(by_name[name]) for name in sorted(by_name)]


def select(notebooks: list[Notebook], only: list[str]) -> list[Notebook]:
    """Those named by number (``2`` or ``02``), topic (``agreement``) or both. With no names, all."""

    def spellings(notebook: Notebook) -> set[str]:
        number, _, topic = notebook.name.partition("_")
        return {notebook.name, notebook.path.name, number, number.lstrip("0") or "0", topic}

    wanted = {name.strip() for names in only for name in names.split(",")}
    for name in sorted(wanted.difference(*map(spellings, notebooks))):
        raise StudyError(f"No notebook {name!r}. {suggest(name, [notebook.name for notebook in notebooks])}")
    return [notebook for notebook in notebooks if not wanted or wanted & spellings(notebook)]


def check_parameters(notebooks: list[Notebook], given: dict[str, Any]) -> None:
    """Refuse a misspelt parameter, which papermill would only warn of."""
    for notebook in notebooks:
        others = [name for name in notebook.parameters if name not in RUNNER_PARAMETERS]
        for name in (name for name in RUNNER_PARAMETERS if name not in notebook.parameters):
            for typo in get_close_matches(name, others, n=1, cutoff=0.8):
                raise StudyError(f"{notebook.path.name} has the parameter {typo!r}. Did you mean {name!r}?")
    known = sorted({name for notebook in notebooks for name in notebook.parameters} - set(RUNNER_PARAMETERS))
    for name in (name for name in given if name not in known):
        raise StudyError(f"No notebook has the parameter {name!r}. {suggest(name, known)}")
