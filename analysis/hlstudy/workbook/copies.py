"""A study's copies of the bundled notebooks. One that nobody edited follows the bundled one through upgrades."""

import ast
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from hlstudy.errors import StudyError

Content = dict[str, Any]

_STUDY_PATH = re.compile(r"^study_path = .*$", re.MULTILINE)


def read(path: Path) -> Content:
    """A notebook, with each cell's source as one string."""
    try:
        content: Content = json.loads(path.read_bytes())
        for cell in content["cells"]:
            cell["source"] = "".join(cell["source"])
    except (ValueError, KeyError, TypeError) as error:
        raise StudyError(f"{path.name} is not a notebook ({error}). Repair or remove it.") from None
    return content


def stamp(content: Content) -> dict[str, Any]:
    """A digest of all but the parameters, and those apart. Running and saving a notebook changes neither."""
    cells = [(c["cell_type"], c["source"].strip(), _tags(c)) for c in content["cells"] if "parameters" not in _tags(c)]
    written = [cell for cell in cells if cell[1]]
    digest = hashlib.sha256(json.dumps([written, _about(content).get("needs", [])]).encode()).hexdigest()
    return {"cells": digest, "parameters": _parameters(content)}


def copy_of(original: Content, study_path: str) -> Content:
    """A stamped copy that opens the study at this path, which is given as a Python expression."""
    copy: Content = json.loads(json.dumps(original))
    copy["metadata"].setdefault("hlstudy", {})["copied"] = stamp(original)
    for cell in _parameter_cells(copy):
        cell["source"] = _STUDY_PATH.sub(lambda _: f"study_path = {study_path}", cell["source"])
    return copy


def renewed(copy: Content, original: Content) -> Content | None:
    """A copy of today's notebook, for the same study. None if the copy is edited, unstamped, or today's already."""
    then, now = _about(copy).get("copied"), stamp(copy)
    if not then or then == stamp(original) or now["cells"] != then["cells"]:
        return None
    # The stamp is the original's, and copying sets the study's path.
    study_path = (now["parameters"] or {}).get("study_path")
    if study_path is None or now["parameters"] != then["parameters"] | {"study_path": study_path}:
        return None
    return copy_of(original, study_path)


def _about(content: Content) -> dict[str, Any]:
    return dict(content.get("metadata", {}).get("hlstudy", {}))


def _tags(cell: dict[str, Any]) -> list[str]:
    return list(cell.get("metadata", {}).get("tags", []))


def _parameter_cells(content: Content) -> list[dict[str, Any]]:
    return [cell for cell in content["cells"] if "parameters" in _tags(cell)]


def _parameters(content: Content) -> dict[str, str] | None:
    """Each parameter's value, as source. None if their cells do more than assign, or call anything."""
    try:
        tree = ast.parse("\n".join(cell["source"] for cell in _parameter_cells(content)))
    except SyntaxError:
        return None
    if any(isinstance(node, ast.Call) for node in ast.walk(tree)):
        return None
    found = {}
    for line in tree.body:
        match line:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                found[name] = ast.unparse(value)
            case _:
                return None
    return found
