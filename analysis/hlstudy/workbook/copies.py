"""A study's copies of the bundled notebooks. One that nobody edited follows the bundled one through upgrades."""

import ast
import hashlib
import json
from pathlib import Path
from typing import Any

from hlstudy.errors import StudyError

Content = dict[str, Any]

# Version 0.1.0 stamped no copy. These are the stamps that its copies would have.
_UNSTAMPED = json.loads(Path(__file__).with_name("unstamped.json").read_bytes())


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


def copy_of(original: Content, values: dict[str, str]) -> Content:
    """A stamped copy, in which these parameters are set to these Python expressions."""
    copy: Content = json.loads(json.dumps(original))
    copy["metadata"].setdefault("hlstudy", {})["copied"] = stamp(original)
    for cell in _parameter_cells(copy):
        for name, node in reversed(_assignments(cell["source"]) or []):
            if name in values:
                lines = cell["source"].encode().splitlines(keepends=True)  # ast counts columns in bytes
                before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
                after = b"".join(lines[(node.end_lineno or node.lineno) - 1 :])[node.end_col_offset :]
                cell["source"] = before.decode() + values[name] + after.decode()
    return copy


def renewed(copy: Content, original: Content, name: str) -> Content | None:
    """Today's notebook with the copy's own parameter values. None if the copy is edited, or is today's already."""
    then, now, today = _about(copy).get("copied") or _UNSTAMPED.get(name), stamp(copy), stamp(original)
    if not then or then == today or now["cells"] != then["cells"] or now["parameters"] is None:
        return None
    values = {key: value for key, value in now["parameters"].items() if value != then["parameters"].get(key)}
    if now["parameters"].keys() != then["parameters"].keys() or not values.keys() <= today["parameters"].keys():
        return None
    return copy_of(original, values)


def _about(content: Content) -> dict[str, Any]:
    return dict(content.get("metadata", {}).get("hlstudy", {}))


def _tags(cell: dict[str, Any]) -> list[str]:
    return list(cell.get("metadata", {}).get("tags", []))


def _parameter_cells(content: Content) -> list[dict[str, Any]]:
    return [cell for cell in content["cells"] if "parameters" in _tags(cell)]


def _parameters(content: Content) -> dict[str, str] | None:
    found = _assignments("\n".join(cell["source"] for cell in _parameter_cells(content)))
    return None if found is None else {name: ast.unparse(value) for name, value in found}


def _assignments(source: str) -> list[tuple[str, ast.expr]] | None:
    """Each name with its value. None if the source does more than assign, or calls anything."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return None
    if any(isinstance(node, ast.Call) for node in ast.walk(tree)):
        return None
    found = []
    for line in tree.body:
        match line:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                found.append((name, value))
            case _:
                return None
    return found
