"""Files that a known tool leaves beside its annotations, and forms of its data that hlstudy cannot read."""

from hlstudy.errors import Problem
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File
from hlstudy.readers.opening.sheets import ROW_FORMATS

_POTATO_ANNOTATIONS = ("annotated_instances.jsonl", "user_state.json")
_POTATO_OTHERS = (
    *("annotated_instances.tsv", "annotated_instances.csv", "annotation_order.txt"),
    *("assigned_user_data.json", "task_assignment.json", "user_config.json"),
)


def without(files: list[File], context: Context) -> list[File]:
    """The files less such ones, which are listed or refused."""
    has_potato = any(file.place.name in _POTATO_ANNOTATIONS for file in files)
    has_rows = any(file.suffix in ROW_FORMATS for file in files)
    has_lines = any(file.suffix == ".jsonl" and file.head for file in files)
    others = []
    for file in files:
        if has_potato and file.place.name in _POTATO_OTHERS:
            context.leave_out(file.name, "one of Potato's own files, beside the annotations")
        elif has_lines and file.suffix == ".jsonl" and not file.data.strip():
            # doccano and Potato write a file for every member of a project.
            context.leave_out(file.name, "an empty file, as for a member who annotated nothing")
        elif (form := _unreadable_form(file)) is None:
            others.append(file)
        elif has_rows:
            context.leave_out(file.name, " ".join([f"{form[0]}.", form[1]]))
        else:
            context.reading.problems.append(Problem(file.name, None, *form))
    return others


def _unreadable_form(file: File) -> tuple[str, str] | None:
    """What the file is, and how to get one that can be read."""
    as_csv = "In Qualtrics, choose Data & Analysis, Export & Import, Export Data, CSV."
    if file.place.name == "prodigy.db":
        return "Prodigy's database, not an export", "Run: prodigy db-out DATASET > raw/prodigy.jsonl"
    if file.suffix == ".qsf":
        return "a Qualtrics survey's design, without responses", as_csv
    if file.suffix == ".sav" and b"ResponseId" in file.data:
        return "a Qualtrics export for SPSS", as_csv
    if file.suffix == ".xml" and "<Responses>" in file.head:
        return "a Qualtrics export as XML", as_csv
    return None
