"""Annotators and documents from the paths of tools that save one file for each pair."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import takewhile

import pandas as pd

from hlstudy.errors import Problem
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File

Owners = dict[File, tuple[str, str]]
"""Each file's annotator and document."""

_NAMED_AS_A_COPY = re.compile(r"(?<![^\W_])(copy|copie|copia|kopie|backup|bak)(?![^\W_])", re.IGNORECASE)
# Two people may well mark one or two short documents exactly alike.
_TOO_MANY_FILES, _TOO_MANY_MARKS = 3, 20


def owners_by_folder(texts: dict[File, str], marks: dict[File, int], context: Context) -> Owners:
    """The owners, given each file's text and number of marks. Nothing, and a problem, if the paths leave it open."""
    owners = _owners_by_path(texts, context)
    if not context.settings.annotator_per_file:
        _refuse_copies(owners, marks, context)
    return owners


def _refuse_copies(owners: Owners, marks: dict[File, int], context: Context) -> None:
    """A folder of copies would count as one more person, who agrees perfectly."""
    twins = {file: group for group in _groups(owners, lambda file: (owners[file][1], file.data)) for file in group}
    suspects = []
    for files in _groups(owners, lambda file: owners[file][0]):
        marked = [file for file in files if marks[file]]
        if marked and all(_people(owners, twins[file]) > 1 for file in marked):
            by_name = bool(_NAMED_AS_A_COPY.search(owners[marked[0]][0]))
            if by_name or len(marked) >= _TOO_MANY_FILES or sum(marks[file] for file in marked) >= _TOO_MANY_MARKS:
                suspects.append((by_name, marked))
    if suspects:
        _, marked = max(suspects, key=lambda suspect: (suspect[0], len(suspect[1])))
        person = owners[marked[0]][0]
        twin = next(file for file in twins[marked[0]] if owners[file][0] != person)
        message = f"every marked file of {person!r} is an exact copy of someone else's, as this one is of {twin.name}"
        remedy = (
            "Move the copies out of raw/, or list them under `ignore` in study.toml's [read]. If each file really is "
            "a person's own work, put annotator_per_file = true there."
        )
        context.reading.problems.append(Problem(marked[0].name, None, message, remedy))


def _owners_by_path(texts: dict[File, str], context: Context) -> Owners:
    """A person has one copy of a document, so the people are the level of folders that tells its copies apart."""
    copies = [group for group in _groups(texts, lambda file: (file.place.stem, texts[file])) if len(group) > 1]
    if not copies and _has_a_folder_per_document(texts):
        return {file: (file.place.stem, file.place.parent.name or "document") for file in texts}

    levels = zip(*(file.place.parent.parts for file in texts), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    folders = {file: file.place.parent.parts[shared:] for file in texts}
    choices = [_owners(folders, level, context) for level in range(max([1, *map(len, folders.values())]))]
    if not copies:
        if not all(_same_people(choices[0], other) for other in choices[1:]):
            note = "No document has two copies to show which folders are people. The outermost are taken as people."
            context.add(
                "documents", pd.DataFrame(columns=["document", "text"]), next(iter(texts)).name, "folders", note
            )
        return choices[0]
    fitting = [owners for owners in choices if all(_people(owners, group) == len(group) for group in copies)]
    if not fitting or not all(_same_people(fitting[0], other) for other in fitting[1:]):
        examples = ", ".join(file.name for file in copies[0][:4])
        message = f"cannot tell which folders are the annotators ({examples})"
        remedy = "Move each person's files into one folder, raw/<annotator>/, with one copy of each document."
        context.reading.problems.append(Problem(copies[0][0].name, None, message, remedy))
        return {}
    return fitting[0]


def _groups(files: Iterable[File], key: Callable[[File], Hashable]) -> list[list[File]]:
    groups = defaultdict(list)
    for file in files:
        groups[key(file)].append(file)
    return list(groups.values())


def _has_a_folder_per_document(texts: dict[File, str]) -> bool:
    """Whether the layout is ``<document>/<annotator>.tsv``: the files of each folder hold one text."""
    folders = _groups(texts, lambda file: file.place.parent)
    return len(folders) < len(texts) and all(len({texts[file] for file in files}) == 1 for files in folders)


def _owners(folders: dict[File, tuple[str, ...]], level: int, context: Context) -> Owners:
    """The owners if the folders at this level are people. Those above are batches, those below name documents."""
    owners = {}
    for file, path in folders.items():
        if path:
            person, *below = path[min(level, len(path) - 1) :]
            owners[file] = (person.removesuffix(".zip"), "/".join([*below, file.place.stem]))
        else:
            owners[file] = (context.nobody(file.name), file.place.stem)
    return owners


def _people(owners: Owners, files: Iterable[File]) -> int:
    return len({owners[file][0] for file in files})


def _same_people(first: Owners, second: Owners) -> bool:
    """Whether the two differ only in what they call each person."""
    pairs = {(first[file][0], second[file][0]) for file in first}
    return len(pairs) == _people(first, first) == _people(second, second)
