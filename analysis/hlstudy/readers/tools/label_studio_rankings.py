"""Label Studio's Ranker: an order of the items of a List, each of which is a system's output."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from hlstudy.readers.tools.label_studio_fields import Record, asks_for_the_worse, system_fields
from hlstudy.readers.tools.label_studio_formats import Annotation, Project


class Rankings:
    """The Ranker controls that order systems, best first. ``unread`` says why each other one cannot be read."""

    def __init__(self, project: Project) -> None:
        self._project = project
        found = {control for one in project.annotations for control in one.answers if _columns(one, control)}
        self.unread = {control: why for control in sorted(found) if (why := self._obstacle(control))}
        self.controls = sorted(found - set(self.unread))

    def rows(self, defaults: list[Record]) -> Iterator[Record]:
        """A row for each item. Where someone saved no order, the ranks are blank."""
        for control in self.controls:
            field = self._list_field(control)
            for annotation, row in zip(self._project.annotations, defaults, strict=True):
                systems = _systems(annotation.data.get(field))
                ranks = {item: rank for rank, item in enumerate(_order(annotation, control), start=1)}
                shared = {"criterion": control, "comparison": "|".join(sorted(systems.values()))}
                for item, system in systems.items():
                    yield {**row, **shared, "system": system, "rank": ranks.get(item)}

    def _list_field(self, control: str) -> str:
        """The field whose items the control orders, or nothing."""
        ordered = [(one.data, set(_order(one, control))) for one in self._project.annotations]
        fields = self._project.fields
        return next((f for f in fields if all(ids <= set(_systems(data.get(f))) for data, ids in ordered)), "")

    def _obstacle(self, control: str) -> str | None:
        annotations = self._project.annotations
        # Without Bucket tags, the only key is the control's name: https://labelstud.io/tags/ranker
        if any(set(_columns(one, control)) - {control} for one in annotations):
            return "it sorts items into buckets, which are no ranking"
        if asks_for_the_worse(control):
            return "its name suggests that the worst comes first"
        if not (field := self._list_field(control)):
            return "its ids are not those of a list in the tasks"
        lists = {one.task: set(_systems(one.data.get(field)).values()) for one in annotations}
        tasks_with = Counter(system for systems in lists.values() for system in systems)
        are_positions = all(system.isdigit() or len(system) == 1 for system in tasks_with)
        are_one_offs = len(lists) > 1 and max(tasks_with.values(), default=0) == 1
        named = all(_system_field(one.data.get(field)) for one in annotations if field in one.data)
        if (are_positions or are_one_offs) and not named:
            return "its items' ids do not name systems, and they have no field `system`"
        return None


def is_list_of_items(value: Any) -> bool:
    """Whether this is the data of a List tag."""
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) and "id" in item for item in value)


def _columns(annotation: Annotation, control: str) -> Record:
    found = (value.get("ranker") for value in annotation.answers.get(control, []))
    return next((columns for columns in found if isinstance(columns, dict)), {})


def _order(annotation: Annotation, control: str) -> list[str]:
    ids = _columns(annotation, control).get(control)
    return list(map(str, ids)) if isinstance(ids, list) else []


def _system_field(items: Any) -> str | None:
    if not is_list_of_items(items):
        return None
    return system_fields([key for key in items[0] if all(key in item for item in items)])[0]


def _systems(items: Any) -> dict[str, str]:
    """Each item's system, by its id."""
    field = _system_field(items) or "id"
    return {str(item["id"]): str(item[field]) for item in items} if is_list_of_items(items) else {}
