"""The notebooks of a run, as files. Light enough to import when nothing needs running."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from hlstudy.errors import StudyError, suggest
from hlstudy.paths import StudyPaths, bundled
from hlstudy.workbook import copies

RUNNER_PARAMETERS = ("study_path", "output_path")


@dataclass(frozen=True)
class Notebook:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def original(self) -> Path:
        """Where the bundled notebook of this name is, if there is one."""
        return bundled("notebooks") / self.path.name

    @cached_property
    def renewed(self) -> dict[str, Any] | None:
        """What runs in its place, if it is an unedited copy from another release."""
        if self.original == self.path or not self.original.is_file():
            return None
        return copies.renewed(copies.read(self.path), copies.read(self.original))

    @cached_property
    def content(self) -> dict[str, Any]:
        return self.renewed or copies.read(self.path)

    @property
    def is_duplicate(self) -> bool:
        """Whether it is a second copy of a bundled notebook, as ``04_votes-Copy1`` is."""
        names = tuple(path.stem for path in bundled("notebooks").glob("*.ipynb"))
        return self.name not in names and self.name.startswith(names)

    @property
    def bundled_sources(self) -> list[str]:
        """The cells of the bundled notebook that it is a copy or a duplicate of, if any."""
        originals = [path for path in bundled("notebooks").glob("*.ipynb") if self.name.startswith(path.stem)]
        return [source.strip() for path in originals for _, source, _ in Notebook(path).cells]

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
    def needs_groups(self) -> bool:
        """Whether it runs only if study.toml names ``groups``."""
        return bool(self.content.get("metadata", {}).get("hlstudy", {}).get("needs_groups"))

    @property
    def parameters(self) -> list[str]:
        declared = "\n".join(source for _, source, tags in self.cells if "parameters" in tags)
        return re.findall(r"^(\w+)\s*(?::[^=\n]+)?=", declared, re.MULTILINE)

    @cached_property
    def is_edited(self) -> bool:
        """Whether it differs from the bundled notebook by more than parameter values, and so may read any file."""
        if not self.original.is_file():
            return True
        own = copies.stamp(self.content)
        return own["parameters"] is None or own["cells"] != copies.stamp(copies.read(self.original))["cells"]


def find_notebooks(paths: StudyPaths) -> list[Notebook]:
    """The bundled notebooks, with the study's own copies in their place and its other numbered ones added."""
    folders = (bundled("notebooks"), paths.folder / "notebooks")
    by_name = {path.stem: path for folder in folders for path in folder.glob("[0-9]*.ipynb")}
    return [Notebook(by_name[name]) for name in sorted(by_name)]


def ignored_notebooks(paths: StudyPaths) -> list[str]:
    """The study's notebooks that no run includes."""
    found = list(paths.folder.glob("notebooks/[!0-9.]*.ipynb"))
    if paths.path.is_dir():  # A lone export's folder may be a whole home.
        found += paths.folder.glob("[!.]*.ipynb")
    return sorted(path.relative_to(paths.folder).as_posix() for path in found)


def select(notebooks: list[Notebook], only: list[str]) -> list[Notebook]:
    """Those named by number (``2`` or ``02``), topic (``agreement``) or both. With no names, all."""

    def spellings(notebook: Notebook) -> set[str]:
        number, _, topic = notebook.name.partition("_")
        return {notebook.name, notebook.path.name, number, number.lstrip("0") or "0", topic}

    wanted = {name.strip() for names in only for name in names.split(",")}
    if unknown := wanted.difference(*map(spellings, notebooks)):
        name = min(unknown)
        raise StudyError(f"No notebook {name!r}. {suggest(name, [notebook.name for notebook in notebooks])}")
    return [notebook for notebook in notebooks if not wanted or wanted & spellings(notebook)]


def check_parameters(notebooks: list[Notebook], given: dict[str, Any]) -> None:
    """Refuse a misspelt parameter."""
    for notebook in notebooks:
        others = [name for name in notebook.parameters if name not in RUNNER_PARAMETERS]
        for name in (name for name in RUNNER_PARAMETERS if name not in notebook.parameters):
            if typos := get_close_matches(name, others, n=1, cutoff=0.8):
                raise StudyError(f"{notebook.path.name} has the parameter {typos[0]!r}. Did you mean {name!r}?")
    known = sorted({name for notebook in notebooks for name in notebook.parameters} - set(RUNNER_PARAMETERS))
    for name in given:
        if name not in known:
            raise StudyError(f"No notebook has the parameter {name!r}. {suggest(name, known)}")
