"""What only several Label Studio exports together can show: who user 1 is, and whether criteria need names."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import pandas as pd

from hlstudy.readers.context import Catalogue, Context
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.opening.sheets import plain
from hlstudy.readers.tools.label_studio_fields import Record
from hlstudy.readers.tools.label_studio_formats import Annotation, Project
from hlstudy.readers.tools.label_studio_spans import is_span


class _Version(NamedTuple):
    """One annotation, as one export has it."""

    modified: str
    content: list[str]
    in_full: list[str]

    def differs_from(self, other: "_Version") -> bool:
        return self.content != other.content or (self.modified != other.modified and self.in_full != other.in_full)


class Batches:
    """The exports of one study that have been read so far."""

    def __init__(self) -> None:
        self._versions: dict[tuple[str, ...], _Version] = {}
        self._files: dict[tuple[str, ...], str] = {}
        self._criteria: dict[str, set[str]] = {}
        self._unnamed: dict[str, list[tuple[pd.DataFrame, pd.Series]]] = {}

    def check_users(self, project: Project, rows: list[Record]) -> None:
        """Refuse an export whose numbered user seems to be another person than in an earlier export.

        Each installation counts users and annotations from 1. A later export of one project is told by the
        annotations that it shares with the earlier one: the same id, made at the same time. If one of those has
        changed, a second person may have worked in a copy of the project, which keeps the first person's ids.
        """
        sheet = project.sheet
        stamps = zip(sheet.cells("annotation_id").fillna(""), sheet.cells("created_at").fillna(""), strict=True)
        versions: dict[tuple[str, ...], _Version] = {}
        work: list[tuple[str, ...]] = []
        for annotation, row, (number, created) in zip(project.annotations, rows, stamps, strict=True):
            if (user := row["annotator"]).isdigit():
                versions[user, number, created] = _Version(
                    str(row["modified"]), _content(annotation), _in_full(annotation)
                )
                work += [(user, *key) for key in _work(annotation, row["document"])]
                if number:
                    work.append((user, number))
        shared = [(version, self._versions[key]) for key, version in versions.items() if key in self._versions]
        changed = any(new.differs_from(old) for new, old in shared)
        clash = next((key for key in work if key in self._files), None)
        if clash and (changed or not shared):
            message = (
                f"user {clash[0]} here may be another person than user {clash[0]} in {self._files[clash]}: the work "
                "differs, and each installation of Label Studio, or copy of a project, has the same numbers for users"
            )
            remedy = (
                "If each file is one person's, put annotator_per_file = true under [read] in study.toml. "
                'If one person did the work again, put repeats = "latest" there.'
            )
            raise Unreadable(sheet.name, message, remedy)
        self._versions |= versions
        self._files |= dict.fromkeys(work, sheet.name)

    def name_criteria(self, table: str, frame: pd.DataFrame, context: Context) -> None:
        """Leave the criterion of a study's only control blank, unless study.toml names it. Changes frames in place."""
        names = self._criteria.setdefault(table, set())
        names.update(map(plain, frame["criterion"].unique()))
        unnamed = self._unnamed.setdefault(table, [])
        if len(names) == 1 and names.isdisjoint(map(plain, context.criteria)):
            unnamed.append((frame, frame.pop("criterion")))
            return
        while unnamed:
            earlier, criteria = unnamed.pop()
            earlier["criterion"] = criteria


_by_study: WeakKeyDictionary[Catalogue, Batches] = WeakKeyDictionary()


def batches_of(context: Context) -> Batches:
    return _by_study.setdefault(context.catalogue, Batches())


def _content(annotation: Annotation) -> list[str]:
    """The answers, as far as all three formats write them alike."""
    values = (value for found in annotation.answers.values() for value in found)
    parts = ([str(value[key]) for key in ("start", "end", "rating", "selected") if key in value] for value in values)
    return sorted(" ".join(part) for part in parts if part)


def _in_full(annotation: Annotation) -> list[str]:
    values = (value for found in annotation.answers.values() for value in found)
    return sorted(str(sorted(item for item in value.items() if item[0] != "to_name")) for value in values)


def _work(annotation: Annotation, document: str) -> list[tuple[str, ...]]:
    """What one person would do only once: mark a document, or answer a control about the same things."""
    shown = str(hash(tuple(sorted(map(str, annotation.data.values())))))
    return [
        (document, control) if any(map(is_span, values)) else (document, control, shown)
        for control, values in annotation.answers.items()
    ]
