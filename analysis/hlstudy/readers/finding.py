"""Which files a study has, and what part each plays in it."""

from dataclasses import dataclass

from hlstudy.errors import Problem, suggest
from hlstudy.paths import StudyPaths
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File, names_file, unpacked
from hlstudy.readers.opening.sheets import ROW_FORMATS
from hlstudy.readers.plain import documents, tables
from hlstudy.readers.tools import (
    collected,
    model_answers,
    side_files,
)
from hlstudy.study.settings.whole import SETTINGS_FILE


@dataclass(frozen=True)
class Inputs:
    """A study's files. Each is in one of these lists."""

    model_answers: list[File]
    """From `hlstudy ask`."""
    stores: list[File]
    """From `hlstudy serve`."""
    structured: list[File]
    """Documents as HTML, Markdown, Word or PDF."""
    documents: list[File]
    """The analyst's own documents, as tables or plain text."""
    others: list[File]


def find_inputs(paths: StudyPaths, context: Context) -> Inputs:
    """The files to read. Those that are ignored, or are a tool's side files, are listed in the context."""
    files = _files(paths, context)
    if paths.path.is_dir():
        _refuse_mappings_of_nothing([file.name for file in files], context)
    answers, stores, structured, own, others = [], [], [], [], []
    for file in files:
        if model_answers.is_answers(file):
            answers.append(file)
        elif collected.is_store(file):
            stores.append(file)
        elif documents.is_structured(file):
            structured.append(file)
        elif tables.table_named(file.name) == "documents" and file.suffix in (*ROW_FORMATS, ".txt"):
            own.append(file)
        else:
            others.append(file)
    return Inputs(answers, stores, structured, side_files.without(own, context), side_files.without(others, context))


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
            with context.problems_of(name):
                files += [file for file in unpacked(path, name) if is_wanted(file.name)]
    return files


def _refuse_mappings_of_nothing(names: list[str], context: Context) -> None:
    for pattern in dict.fromkeys(mapping.file for mapping in context.settings.tables):
        if not any(names_file(pattern, name) or pattern.startswith(f"{name}/") for name in names):
            message = f"read.tables: no file is named {pattern!r}"
            context.reading.problems.append(Problem(SETTINGS_FILE, None, message, suggest(pattern, names)))
