"""The tables and figures that one notebook saves. No file is replaced by another of other content."""

import hashlib
from itertools import chain, count
from pathlib import Path

from hlstudy.errors import StudyError


class Files:
    def __init__(self, output: Path) -> None:
        self._output = output
        self._digests: dict[str, bytes] = {}

    def save(self, folder: str, name: str, contents: dict[str, bytes], *, or_else: str = "") -> str:
        """Write a file for each ending, and return their name: ``name``, else ``or_else``, else that with a number.

        The first of ``contents`` tells whether this was saved before.
        """
        if any(character in name + or_else for character in "/\\:"):
            raise StudyError(f"{name!r}: the name of a table or figure cannot be a path.")
        digest = hashlib.sha256(next(iter(contents.values()))).digest()
        numbered = (f"{or_else or name}_{number}" for number in count(2))
        names = chain([name, or_else or name], numbered)
        free = next(n for n in names if self._digests.get(f"{folder}/{n}".casefold(), digest) == digest)
        self._digests[f"{folder}/{free}".casefold()] = digest  # Some file systems ignore case.
        (self._output / folder).mkdir(parents=True, exist_ok=True)
        for ending, content in contents.items():
            (self._output / folder / f"{free}{ending}").write_bytes(content)
        return free
