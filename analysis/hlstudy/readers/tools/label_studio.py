"""Label Studio's exports: who did the work, on which document, and which table each control goes to."""

from dataclasses import replace

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.opening.sheets import Sheet
from hlstudy.readers.tools.label_studio_batches import batches_of
from hlstudy.readers.tools.label_studio_fields import Record, named_document, source_field, text_of
from hlstudy.readers.tools.label_studio_formats import Project, project_in
from hlstudy.readers.tools.label_studio_judgements import Judgements
from hlstudy.readers.tools.label_studio_rankings import Rankings, is_list_of_items
from hlstudy.readers.tools.label_studio_spans import ProjectSpans, is_on_other_media
from hlstudy.study.schema import ROW

VOCABULARY = ("annotation_id", "annotator", "lead_time")
_TOOL = "Label Studio"


def read(sheet: Sheet, context: Context) -> Export | None:
    """One row per annotation, as in JSON-MIN: the task's data, and the values of each control."""
    project = project_in(sheet, context)
    if project is None:
        return None
    sheet, marks = project.sheet, ProjectSpans(project)
    documents = marks.documents(context) if marks.controls else _judged_documents(project, context)
    defaults = {
        "annotator": _annotators(sheet, context),
        "document": pd.Series(documents, sheet.frame.index, dtype="str"),
        "seconds": sheet.cells("lead_time"),
        "modified": sheet.cells("updated_at").fillna(sheet.cells("created_at")),
    }
    rows: list[Record] = pd.DataFrame({ROW: sheet.frame[ROW], **defaults}).to_dict("records")
    names_people = any("annotator" in (*m.columns, *m.constants) for m in context.mappings_of(sheet.name))
    if context.settings.repeats is None and not names_people:
        batches_of(context).check_users(project, rows)

    def standard() -> None:
        _add_tables(project, marks, rows, context)

    # No tables are claimed, since a mapping for one must not stop the others from being read.
    return Export(_TOOL, sheet, defaults, standard if rows else None, tables=(), own_columns=tuple(project.fields))


def _annotators(sheet: Sheet, context: Context) -> pd.Series:
    named, nobody = sheet.cells("annotator"), context.nobody(sheet.name)
    if context.settings.annotator_per_file and named.nunique() <= 1:
        return pd.Series(nobody, sheet.frame.index, dtype="str")
    return named.fillna(nobody)


def _judged_documents(project: Project, context: Context) -> list[str]:
    """The document that the task names. Failing that, tasks that show the same source share a document."""
    tasks = list({one.task: one.data for one in project.annotations}.values())
    if Rankings(project).controls:  # the items are what was judged, and never the source
        tasks = [{name: value for name, value in task.items() if not is_list_of_items(value)} for task in tasks]
    field = source_field(tasks)
    names = []
    for annotation in project.annotations:
        text = text_of(annotation.data.get(field or ""))
        own = named_document({name: value for name, value in annotation.data.items() if name != field})
        names.append(
            own or context.catalogue.id_of("label-studio judged", text or annotation.task, text, annotation.task)
        )
    return names


def _add_tables(project: Project, marks: ProjectSpans, rows: list[Record], context: Context) -> None:
    """Read each control whose meaning is clear and whose table has no mapping, and list the others."""
    file, judgements, rankings = project.sheet.name, Judgements(project), Rankings(project)
    mappings = context.mappings_of(file)
    if not (marks.controls or judgements.tables or rankings.controls or mappings):
        raise _not_understood(project, judgements, rankings)
    mapped = {mapping.table for mapping in mappings}
    first_part = len(context.reading.parts)
    if marks.controls and "highlights" not in mapped:
        marks.add(rows, _TOOL, context)
    tables = judgements.tables | dict.fromkeys(rankings.controls, "rankings")
    for table in sorted(set(tables.values()) - mapped):
        frame = pd.DataFrame(rankings.rows(rows) if table == "rankings" else judgements.rows(table, rows))
        batches_of(context).name_criteria(table, frame, context)
        context.add(table, frame, file, _TOOL)
    tables |= dict.fromkeys(marks.controls, "highlights")
    # A mapping with blanks in it may reach any control.
    reach_all = any(mapping.match or mapping.parts for mapping in mappings)
    paths = str([(mapping.each, *mapping.columns.values()) for mapping in mappings])
    for control in project.controls:
        was_read = control in tables and tables[control] not in mapped
        if not (was_read or reach_all or control in paths):
            context.leave_out(file, f"the answers to {control!r}, which only a mapping could read")
    if project.unsure and not mappings:
        part = context.reading.parts[first_part]
        note = (
            "This format writes a task's data and people's choices and comments alike. Not read as answers: "
            f"{', '.join(sorted(project.unsure))}. If one is an answer, use the JSON export."
        )
        context.reading.parts[first_part] = replace(part, note=f"{part.note} {note}".strip())


def _not_understood(project: Project, judgements: Judgements, rankings: Rankings) -> Unreadable:
    file = project.sheet.name
    values = (value for one in project.annotations for found in one.answers.values() for value in found)
    ignore = "list the file under `ignore` in study.toml's [read]"
    if any(map(is_on_other_media, values)):
        message = "a Label Studio export of work on images, audio, video or time series, and hlstudy reads only text"
        return Unreadable(file, message, f"Export a project whose tasks hold text, or {ignore}.")
    for control, why in rankings.unread.items():
        remedy = "Make a rankings table from it, with annotator, document, system and rank (1 is best), and"
        return Unreadable(file, f"Label Studio's Ranker {control!r} cannot be read: {why}", f"{remedy} {ignore}.")
    columns = f"Its columns are {', '.join(project.sheet.columns)}"
    fill_in = "add a mapping to study.toml, and fill in what is between < and >. Start from:\n\n"
    if mappings := judgements.mappings():
        message = f"a Label Studio export that does not say which systems were judged, or what answers mean. {columns}"
        remedy = f"To say so, {fill_in}{mappings}\n"
        return Unreadable(file, message, remedy)
    message = f"a Label Studio export in which no span, rating or choice can be told from the tasks' data. {columns}"
    remedy = f"{project.export_again} You can {ignore}. Or {fill_in}{judgements.blank_mapping()}\n"
    return Unreadable(file, message, remedy.lstrip())
