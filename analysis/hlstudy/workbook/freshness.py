"""Digests of everything that a result depends on. Light enough to import when nothing needs running."""

import hashlib
import json
import os
import sys
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hlstudy.paths import MANIFEST, StudyPaths, is_clutter, is_stored_texts, package_folder
from hlstudy.workbook.notebooks import Notebook

_LARGEST_HASHED = 2**30


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str | None:
    """Of a file's content. None if it cannot be read, or is larger than any input may be."""
    with suppress(OSError), path.open("rb") as file:
        if path.stat().st_size <= _LARGEST_HASHED:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def files_digest(files: Iterable[Path], base: Path) -> str:
    return digest([(path.relative_to(base).as_posix(), file_digest(path)) for path in sorted(files)])


def software_digest(paths: StudyPaths) -> str:
    """Of our source, Python, the version of every installed library, and any model folder in use."""
    libraries = []
    for folder in filter(os.path.isdir, sys.path):
        libraries += [path.name for path in Path(folder).iterdir() if path.suffix in (".dist-info", ".egg-info")]
    model = []
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        folder_ = paths.folder / tomllib.loads(paths.settings.read_text("utf-8-sig"))["embeddings"]
        model = [(str(path), path.stat().st_mtime_ns) for path in sorted(folder_.rglob("*"))]
    return digest(files_digest(_files_below(package_folder()), package_folder()), sys.version, sorted(libraries), model)


def raw_digest(paths: StudyPaths, notebooks: list[Notebook]) -> str:
    """Of the study's inputs, and of every other file in it if a notebook of the user's could read them."""
    files = {*paths.inputs(), paths.settings}
    if any(notebook.is_edited for notebook in notebooks):
        if paths.raw == paths.folder and paths.path.is_file():  # A lone export's folder may be a whole home.
            others = [path for path in paths.folder.iterdir() if not is_clutter(path.name)]
            others += _files_below(paths.folder / "notebooks")
        else:
            others = _files_below(paths.folder)
        files |= {path for path in others if path.suffix != ".ipynb" and path.is_file() and not is_stored_texts(path)}
    return digest(str(paths.path), files_digest(files, paths.folder))


def notebook_digest(notebook: Notebook, parameters: dict[str, Any]) -> str:
    own = {name: value for name, value in parameters.items() if name in notebook.parameters}
    attachments = [cell.get("attachments") or None for cell in notebook.content["cells"]]
    return digest(notebook.name, notebook.cells, attachments, notebook.needs, notebook.needs_groups, own)


def _files_below(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        if MANIFEST in names or "pyvenv.cfg" in names:  # a report, or a virtual environment
            folders.clear()
            continue
        folders[:] = [name for name in folders if not is_clutter(name) and name != "_bundled"]
        found += [Path(parent, name) for name in names if not is_clutter(name)]
    return found
