"""Label Studio's Rating and Pairwise results, and the systems that they are about."""

import re
from typing import Any

from hlstudy.readers.sheets import plain
from hlstudy.study.schema import TIE

Record = dict[str, Any]
_SIDES = (("left", "a", "1"), ("right", "b", "2"))


def field_named(task: Record, names: tuple[str, ...]) -> Any:
    """The value of the first of these fields that the task has, however it spells it."""
    by_plain_name = {plain(key): value for key, value in task.items()}
    return next((by_plain_name[plain(name)] for name in names if plain(name) in by_plain_name), None)


def judgements(
    rows: list[Record], data: list[Record], results: list[list[tuple[str, Record]]]
) -> dict[str, list[Record]]:
    """Ratings and pairwise choices whose systems the task names. Others need a mapping."""
    tables: dict[str, list[Record]] = {}
    for row, task, found in zip(rows, data, results, strict=True):
        pair = [_system_on(task, side) for side in _SIDES]
        choices = [value for _, value in found if "selected" in value]
        if all(pair):
            choices += [{"selected": v} for v in task.values() if v in ("left", "right") and not choices][:1]
        for value in choices[:1]:
            targets = str(value.get("to_name")).split(",")
            left, right = pair if all(pair) else targets if len(targets) == 2 else ("left", "right")
            winner = {"left": left, "right": right, "none": TIE}.get(str(value["selected"]).lower())
            tables.setdefault("preferences", []).append({**row, "left": left, "right": right, "winner": winner})
        ratings = [(name, value) for name, value in found if "rating" in value and "start" not in value]
        system = field_named(task, ("system", "model"))
        targets = [system or value.get("to_name") or name for name, value in ratings]
        if len(set(targets)) < len(targets) and not all(pair):
            return {}  # several criteria for one system: only the analyst can say which to analyse
        for name, value in ratings:
            ending = re.search(r"(left|right|(?<![a-z])[ab]|[12])$", name.lower())
            side = next((i for i, words in enumerate(_SIDES) if ending and ending[1] in words), None)
            if not system and all(pair) and side is not None:
                extra = {"system": pair[side], "side": _SIDES[side][0], "comparison": "|".join(sorted(map(str, pair)))}
            else:
                extra = {"system": system or value.get("to_name") or name}
            tables.setdefault("ratings", []).append({**row, **extra, "rating": value["rating"]})
    return tables


def _system_on(task: Record, side: tuple[str, ...]) -> Any:
    names = [f"{noun}{word}" for noun in ("system", "model") for word in side]
    return field_named(task, (*names, f"{side[0]}system", f"{side[0]}model"))
