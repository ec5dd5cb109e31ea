"""Annotators and documents from the paths of tools that save one file for each pair."""

from itertools import takewhile

from hlstudy.readers.context import Context
from hlstudy.readers.files import File


def owners_by_folder(files: list[File], context: Context) -> dict[File, tuple[str, str]]:
    """Each file's annotator and document, where the first folder that differs names the annotator."""
    levels = zip(*(file.place.parent.parts for file in files), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    owners = {}
    for file in files:
        *folders, name = file.place.with_suffix("").parts[shared:]
        annotator = folders[0].removesuffix(".zip") if folders else context.nobody(file.name)
        owners[file] = (annotator, "/".join([*folders[1:], name]))
    return owners
