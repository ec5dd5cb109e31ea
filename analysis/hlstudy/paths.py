"""Where things are in a study, and in the installed package. Light enough to import on every start."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from hlstudy.errors import StudyError

MANIFEST = ".hlstudy.json"
"""Marks a folder as a report, and lists what the last run wrote there."""

TEXTS_FILE = "texts.jsonl"
_TEXTS_START = b'{"hlstudy": "texts"'
_NOT_INPUTS = ("report", "notebooks", "study.toml")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".zip", ".sqlite")
_REPORT_PARTS = ("index.html", "figures", "tables", "notebooks")


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or left by an editor, a database or an operating system."""
    system = name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
    return system or name.startswith((".", "~$")) or name.endswith(".sqlite-journal")


def natural_order(name: str) -> list[list[str | int]]:
    """A key that puts batch2 before batch10, folder by folder."""
    pieces = (re.split(r"([0-9]{1,30})", part) for part in name.split("/"))
    return [[int(piece) if i % 2 else piece for i, piece in enumerate(part)] for part in pieces]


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
    def texts(self) -> Path | None:
        """Where the study's texts are stored. None for a single export, or if a table of the user's has that name."""
        path = self.folder / TEXTS_FILE
        return None if self.path.is_file() or _is_users_table(path) else path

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
        """Everything that the study reads or lists, and so all that can change its report."""
        return list(self.found())

    def found(self) -> dict[Path, str]:
        """Every file in natural order, with the reason if it is not to be read. Clutter and reports are not here.

        A folder is here in place of its files if it cannot be opened, or is not to be read.
        """
        if self.path.is_file():
            return {self.path: ""}
        found = self._below_raw() | self._beside_raw()
        found = {path: reason for path, reason in found.items() if not is_stored_texts(path)}
        return {path: found[path] for path in sorted(found, key=lambda p: (natural_order(p.as_posix()), p))}

    def _below_raw(self) -> dict[Path, str]:
        found: dict[Path, str] = {}
        seen: set[Path] = set()
        written: set[Path] = set()
        folders, links = [self.raw], list[Path]()
        while folders or links:
            folder = folders.pop() if folders else links.pop(0)  # links last, so a folder goes by its own name
            real = folder.resolve()
            if real in seen or (folder != self.raw and self.raw.resolve().is_relative_to(real)):
                found[folder] = "a link to a folder that is read already, or that holds the study"
                continue
            seen.add(real)
            try:
                entries = sorted(folder.iterdir())
            except OSError:
                found[folder] = ""
                continue
            if folder / MANIFEST in entries:
                written |= _written_by_a_run(folder)
            for path in entries:
                if is_clutter(path.name) or path in written or (folder == self.folder and path.name in _NOT_INPUTS):
                    continue
                if _is_folder(path):
                    (links if path.is_symlink() else folders).append(path)
                else:
                    found[path] = ""
        return found

    def _beside_raw(self) -> dict[Path, str]:
        """Tables, and folders of them, that were put in the study but not in its raw/."""
        if self.raw == self.folder:
            return {}
        found = {}
        for path in self.folder.iterdir():
            if is_clutter(path.name) or path.name in (*_NOT_INPUTS, "raw"):
                continue
            inside = [path]
            if _is_folder(path):
                with suppress(OSError):
                    inside = list(path.iterdir())
            if path / MANIFEST in inside:
                continue
            if path.name == "documents" or any(file.suffix.lower() in _TABLE_SUFFIXES for file in inside):
                found[path] = "outside raw/, so not read"
        return found


def is_stored_texts(path: Path) -> bool:
    """Whether hlstudy wrote this file to keep a study's texts. It is no input."""
    if path.name == TEXTS_FILE and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return _TEXTS_START in file.read(100)
    return False


def _is_users_table(path: Path) -> bool:
    """Whether it starts with a whole record, and not ours. Anything else is our file, if perhaps damaged."""
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        first = next(filter(bytes.strip, file), b"")
        return isinstance(json.loads(first), dict | list) and not is_stored_texts(path)
    return False


def _is_folder(path: Path) -> bool:
    """False too where we may not look. Reading it then says so."""
    with suppress(OSError):
        return path.is_dir()
    return False


def _written_by_a_run(folder: Path) -> set[Path]:
    """The report's own files in a folder that was an ``--out``. Anything else there is the user's."""
    try:
        return {folder / name for name in json.loads((folder / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):  # a damaged manifest
        return {folder / name for name in _REPORT_PARTS}


class PathOfRun(str):
    """A notebook's ``study_path`` under `hlstudy run`. It carries the study as the run read it.

    So all notebooks load the same study, even while answers are coming in, and none reads the files again.
    """

    study: Callable[[], Any]

    @classmethod
    def of(cls, path: str, study: Callable[[], Any]) -> "PathOfRun":
        made = cls(path)
        made.study = study
        return made
