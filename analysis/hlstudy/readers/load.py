"""Loading a study from disk: each file goes to the reader that recognises it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from os import PathLike
from typing import TypeVar

from hlstudy.ask.saved import Saved
from hlstudy.errors import Problem, StudyError, suggest
from hlstudy.paths import PathOfRun, StudyPaths
from hlstudy.readers.context import Context, Export
from hlstudy.readers.opening.files import File, Unreadable, unpacked
from hlstudy.readers.opening.sheets import ROW_FORMATS, Sheet, plain, read_sheets
from hlstudy.readers.plain import documents, rating_sheets, tables, ticks
from hlstudy.readers.plain.mapping import apply_mapping, list_unread, mapped_columns, names_file, unshared_documents
from hlstudy.readers.plain.unknown import not_understood
from hlstudy.readers.tools import (
    brat,
    collected,
    conll,
    doccano,
    duc,
    inception,
    label_studio,
    model_answers,
    mturk,
    potato,
    prodigy,
    prolific,
    qualtrics,
    side_files,
)
from hlstudy.study.building.reading import Reading
from hlstudy.study.building.texts.kept_texts import KeptTexts
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.model import Study
from hlstudy.study.schema import TABLES
from hlstudy.study.settings.read import TableMapping
from hlstudy.study.settings.whole import SETTINGS_FILE, CheckSystems, Settings, read_settings

T = TypeVar("T", File, Sheet)
_FILE_READERS = (
    side_files.read,
    inception.read,
    brat.read,
    duc.read,
    tables.read_texts,
    conll.read,
)
_SHEET_READERS = (
    qualtrics.read,
    prolific.read,
    mturk.read,
    prodigy.read,
    label_studio.read,
    doccano.read,
    potato.for_mapping,
)
_VOCABULARY = {
    plain(name)
    for names in (
        *(table.columns for table in TABLES.values()),
        *(tool.VOCABULARY for tool in (qualtrics, prolific, mturk, label_studio)),
    )
    for name in names
}


def load(path: str | PathLike[str]) -> Study:
    """Read and check a study: a folder with ``raw/``, a folder of exports, or one export.

    Raises
    ------
    StudyError
        With every problem found, each with its file, row and remedy.
    """
    if isinstance(path, PathOfRun):
        study: Study = path.study()
        return study
    paths = StudyPaths.of(path)
    return read_study(paths, read_settings(paths.settings))


def load_with_real_ids(paths: StudyPaths) -> Study:
    """For the server, which shows check systems too, stores everything under its own name, and writes no report."""
    settings = read_settings(paths.settings).model_copy(update={"anonymize": False})
    return read_study(paths, settings, keep_check_systems=True)


def read_study(paths: StudyPaths, settings: Settings, *, keep_check_systems: bool = False) -> Study:
    if isinstance(settings.embeddings, str) and (model := paths.folder / settings.embeddings).is_dir():
        settings = settings.model_copy(update={"embeddings": str(model)})
    context = Context(settings.read, tuple(settings.criteria), study=settings, texts=KeptTexts.of(paths))
    answers = model_answers.ModelAnswers()
    stores = _read_inputs(paths, context, answers)
    context.model_systems.update(answers.names("highlight"))
    # A model's answer counts only if the study would still ask that question, so the study is first built without
    # it. Highlights come first, since ratings can be of them.
    for task in ("highlight", "rate"):
        if answers.names(task):
            absent = answers.names(task) if task == "highlight" else []
            answers.add(task, _built(paths, _draft(context, absent), stores), context)
    study = _built(paths, context, stores, keep_check_systems=keep_check_systems)
    context.texts.save()
    return answers.labelled(study)


def _draft(context: Context, absent: list[str]) -> Context:
    """A copy to build from, since building uses up a reading. Its settings do not name the absent systems."""
    reading, settings = context.reading, context.study

    def present(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in absent)

    exclude = settings.exclude.model_copy(update={"systems": present(settings.exclude.systems)})
    checks = CheckSystems(worst=present(settings.checks.worst), best=present(settings.checks.best))
    return replace(
        context,
        reading=Reading(**{name: held.copy() for name, held in vars(reading).items()}),
        catalogue=deepcopy(context.catalogue),
        texts=context.texts.copy(),
        study=settings.model_copy(update={"exclude": exclude, "checks": checks}),
    )


def _built(paths: StudyPaths, context: Context, stores: list[File], *, keep_check_systems: bool = False) -> Study:
    for file in stores:  # last, since it checks what people saw against the other files
        with _as_problems(file.name, context):
            collected.read(file, context)
    if not context.reading.parts and not context.reading.problems:
        remedy = "Add an export or a table such as highlights.csv; docs/inputs.md lists what hlstudy reads."
        raise StudyError([Problem(paths.raw.name, None, "nothing here is a table or an export", remedy)])
    return Study.from_reading(context.reading, context.study, context.texts, keep_check_systems=keep_check_systems)


def stores_of(paths: StudyPaths, settings: Settings) -> list[File]:
    """The study's stores of responses from `hlstudy serve`."""
    context = Context(settings.read, tuple(settings.criteria), study=settings)
    return [file for file in _files(paths, context) if collected.is_store(file)]


def model_answers_of(paths: StudyPaths, settings: Settings) -> list[Saved]:
    """All that `hlstudy ask` has saved in the study, whether it still counts or not."""
    context, answers = Context(settings.read, tuple(settings.criteria), study=settings), model_answers.ModelAnswers()
    answers.read([file for file in _files(paths, context) if model_answers.is_answers(file)], context)
    return answers.saved


def _files(paths: StudyPaths, context: Context) -> list[File]:
    """Every file to read, with each zip replaced by its members. The others are listed."""

    def is_wanted(name: str) -> bool:
        ignored = any(names_file(pattern, name) for pattern in context.settings.ignore)
        if ignored:
            context.leave_out(name, "ignored in study.toml")
        return not ignored

    files: list[File] = []
    for path, reason in paths.found().items():
        name = path.relative_to(paths.raw if path.is_relative_to(paths.raw) else paths.folder).as_posix()
        if reason:
            context.leave_out(name, reason)
        elif is_wanted(name):
            with _as_problems(name, context):
                files += [file for file in unpacked(path, name) if is_wanted(file.name)]
    return files


def _read_inputs(paths: StudyPaths, context: Context, answers: model_answers.ModelAnswers) -> list[File]:
    """Read every file but the stores of responses, which are returned."""
    files = _files(paths, context)
    if paths.path.is_dir():
        names = [file.name for file in files]
        for pattern in dict.fromkeys(mapping.file for mapping in context.settings.tables):
            if not any(names_file(pattern, name) or pattern.startswith(f"{name}/") for name in names):
                message = f"read.tables: no file is named {pattern!r}"
                context.reading.problems.append(Problem(SETTINGS_FILE, None, message, suggest(pattern, names)))
    from_models = [file for file in files if model_answers.is_answers(file)]
    with _as_problems(paths.raw.name, context):
        answers.read(from_models, context)
    context.texts.asked.update(saved.item.document for saved in answers.saved)
    files = [file for file in files if file not in from_models]
    # The analyst's own documents come first, so that every export takes their ids.
    stores = [file for file in files if collected.is_store(file)]
    structured = [file for file in files if documents.is_structured(file)]
    files = [file for file in files if not collected.is_store(file) and not documents.is_structured(file)]
    own = [f for f in files if tables.table_named(f.name) == "documents" and f.suffix in (*ROW_FORMATS, ".txt")]
    first = set(own)
    for batch in (own, [file for file in files if file not in first]):
        for reader in _FILE_READERS:
            batch = _rest(reader, batch, context)
        sheets = [sheet for file in batch for sheet in _sheets(file, context)]
        mapped = [sheet for sheet in sheets if _mappings(sheet.name, context)]
        unknown = []
        for sheet in mapped + _rest(potato.read, [s for s in sheets if not _mappings(s.name, context)], context):
            with _as_problems(sheet.name, context):
                unknown += _read_sheet(sheet, context)
        # Beside tables that are named as such, a sheet of a workbook may be a copy or a summary.
        books = {part.file.rpartition("/")[0] for part in context.reading.parts}
        rest = []
        for export in unknown:
            with _as_problems(export.sheet.name, context):
                if not _read_by_common_names(export, export.sheet.workbook in books, context):
                    rest.append(export)
        books = {part.file.rpartition("/")[0] for part in context.reading.parts}
        for export in rest:
            if export.sheet.workbook in books and not export.sheet.repeated and not _is_named(export.sheet):
                context.leave_out(export.sheet.name, "a sheet that is not a table or an export")
            else:
                context.reading.problems.append(not_understood(export))
    # After the tables and exports, whose own text of a document is the one that their marks refer to.
    documents.read_structured(structured, stores, context)
    ticks.split_quotes(context.reading)
    context.reading.problems.extend(unshared_documents(context))
    seen = {label.lower() for label in context.labels_seen}
    for label in context.settings.labels:
        if seen and label.lower() not in seen:
            remedy = suggest(label, sorted(context.labels_seen))
            context.reading.problems.append(Problem(SETTINGS_FILE, None, f"no span is labelled {label!r}", remedy))
    return stores


def _mappings(name: str, context: Context) -> list[TableMapping]:
    return [mapping for mapping in context.settings.tables if names_file(mapping.file, name)]


def _sheets(file: File, context: Context) -> list[Sheet]:
    mappings = _mappings(file.name, context)
    first_cells = file.head.partition("\n")[0].replace("\t", ",").replace(";", ",").split(",")
    has_header = sum(plain(cell) in _VOCABULARY for cell in first_cells) > 1
    has_records = file.suffix in ("", ".txt") and file.head.startswith(("[{", '{"', "[\n"))
    if not (file.suffix in ROW_FORMATS or mappings or has_header or has_records):
        context.leave_out(file.name, "not a table or an export")
        return []
    with _as_problems(file.name, context):
        sheets = read_sheets(file, _VOCABULARY | {plain(c) for m in mappings for c in mapped_columns(m)})
        if not sheets:
            context.leave_out(file.name, "no rows")
        context.reading.with_semicolons.update(sheet.name for sheet in sheets if sheet.separator == ";")
        return [_with_titles_settled(sheet, context) for sheet in sheets]
    return []


def _with_titles_settled(sheet: Sheet, context: Context) -> Sheet:
    """Columns with one title stay numbered for a mapping that goes by position. Else only differing ones do."""
    if any("#" in f"{mapping.columns}{mapping.match}" for mapping in _mappings(sheet.name, context)):
        return sheet
    sheet = sheet.without_copies()
    for title in sheet.repeated:
        if plain(title) in _VOCABULARY:
            remedy = f'Rename one, or name each by its position in a mapping, as "{title} #1" and "{title} #2".'
            raise Unreadable(sheet.name, f"two columns are named {title!r}", remedy)
    return sheet


def _read_sheet(sheet: Sheet, context: Context) -> list[Export]:
    """Read the sheet, or else return it as not understood."""
    if sheet.repeated and not _mappings(sheet.name, context):
        return [Export("table", sheet)]
    export = next(filter(None, (read(sheet, context) for read in _SHEET_READERS)), Export("table", sheet))
    mappings = _mappings(sheet.name, context)
    read: set[str] = set()
    if export.standard and not any(mapping.table in export.tables for mapping in mappings):
        export.standard()
        read.update(export.own_columns or ())
    for mapping in mappings:
        with _as_problems(sheet.name, context):
            read |= apply_mapping(mapping, export, context)
    if mappings:
        list_unread(export, mappings, read, context)
    if mappings or export.standard:
        return []
    if not export.defaults and (table := tables.table_of(sheet)):
        _read_table(sheet, table, context)
    elif export.sheet.frame.empty:
        context.leave_out(sheet.name, "no rows")
    else:
        return [export]
    return []


def _is_named(sheet: Sheet) -> bool:
    return tables.table_named(sheet.name.rpartition("/")[2]) in JUDGEMENT_TABLES


def _read_table(sheet: Sheet, table: str, context: Context) -> None:
    complete = rating_sheets.is_complete(sheet, table, context)
    # One person's votes have all the columns of a system's highlights.
    votes = table == "systems" and context.settings.annotator_per_file and sheet.find("vote")
    if (votes or not complete) and (found := rating_sheets.understand(sheet, context)):
        rating_sheets.add(found, context)
    elif not complete and table in JUDGEMENT_TABLES and not all(map(sheet.find, TABLES[table].filled)):
        context.reading.problems.append(not_understood(Export("table", sheet)))
    else:
        tables.add_table(sheet, table, context)


def _read_by_common_names(export: Export, beside_tables: bool, context: Context) -> bool:
    sheet = export.sheet
    if export.defaults or sheet.repeated:
        return False
    if beside_tables and not context.settings.annotator_per_file and not _is_named(sheet):
        return False
    if found := rating_sheets.understand(sheet, context):
        rating_sheets.add(found, context)
    return found is not None


def _rest(reader: Callable[[list[T], Context], list[T]], inputs: list[T], context: Context) -> list[T]:
    """What a reader of several files leaves for the others. After a fault, it goes on without that file."""
    while inputs:
        before = len(context.reading.problems)
        with _as_problems(f"{inputs[0].name} or a file after it", context):
            return reader(inputs, context)
        faulty = {problem.file for problem in context.reading.problems[before:]}
        inputs = [one for one in inputs if one.name not in faulty] if before < 20 else []
    return []


@contextmanager
def _as_problems(file: str, context: Context) -> Iterator[None]:
    """Turn a file's failure into a problem, so that the other files are still checked."""
    try:
        yield
    except StudyError as error:
        context.reading.problems.extend(error.problems or [Problem(file, None, str(error).rstrip("."), "")])
    except Exception as error:
        if not hasattr(error, "__notes__"):
            error.add_note(f"This is a bug in hlstudy, met while reading {file}. Please report it.")
        raise
