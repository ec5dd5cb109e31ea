"""Where things are in a study, and in the installed package. Light enough to import on every start."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from hlstudy.errors import StudyError

MANIFEST = ".hlstudy.json"
"""Marks a folder as a report, and lists what the last run wrote there."""

_NOT_INPUTS = ("report", "notebooks", "study.toml")


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or left by an editor, a database or an operating system."""
    system = name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
    return system or name.startswith((".", "~$")) or name.endswith(".sqlite-journal")


def package_folder() -> Path:
    return Path(str(files("hlstudy")))


def bundled(name: str) -> Path:
    """The ``notebooks`` or ``data`` folder that ships with hlstudy, in a wheel or in a checkout."""
    package = package_folder()
    installed = package / "_bundled" / name
    return installed if installed.is_dir() else package.parents[1] / name


@dataclass(frozen=True)
class StudyPaths:
    """A study on disk: a folder with ``raw/``, a folder of exports, or a single export."""

    path: Path

    @classmethod
    def of(cls, path: str | os.PathLike[str] | None) -> "StudyPaths":
        """The study at ``path``. None means the current folder, if that is plainly a study."""
        if path is None:
            if not (Path("study.toml").is_file() or Path("raw").is_dir()):
                raise StudyError("This folder is not a study. Name one, or start one with `hlstudy init DIR`.")
            path = "."
        found = Path(path).expanduser().resolve()
        if not found.exists():
            raise StudyError(f"{path}: no such file or folder. Start a study with `hlstudy init`.")
        names_its_study = found.name == "study.toml" or (found.name == "raw" and found.is_dir())
        return cls(found.parent if names_its_study else found)

    @property
    def folder(self) -> Path:
        """The folder that holds study.toml, if there is one."""
        if self.path.is_dir():
            return self.path
        return self.path.parents[1] if self.path.parent.name == "raw" else self.path.parent

    @property
    def settings(self) -> Path:
        return self.folder / "study.toml"

    @property
    def raw(self) -> Path:
        """The folder that input files are named relative to."""
        if self.path.is_file():
            return self.path.parent
        return self.path / "raw" if (self.path / "raw").is_dir() else self.path

    @property
    def report(self) -> Path:
        return self.folder / ("report" if self.path.is_dir() else f"{self.path.stem}-report")

    def inputs(self) -> list[Path]:
        """Every input file, sorted. Clutter and reports are not inputs."""
        if self.path.is_file():
            return [self.path]
        found = []
        for folder, folders, names in os.walk(self.raw):
            if MANIFEST in names:
                folders.clear()
                continue
            skipped = _NOT_INPUTS if Path(folder) == self.folder else ()
            folders[:] = [name for name in folders if not is_clutter(name) and name not in skipped]
            found += [Path(folder, n) for n in names if not is_clutter(n) and n not in skipped]
        return sorted(found)


snapshot_of: dict[StudyPaths, Callable[[], Any]] = {}
"""Set only in a process that runs one notebook, so that all notebooks of a run load the same study."""
