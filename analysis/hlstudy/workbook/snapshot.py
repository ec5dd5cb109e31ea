"""The study as one run sees it: read once, then opened by each notebook, which records what it uses."""

import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from hlstudy.study.memory import HANDOVER
from hlstudy.study.model import Study
from hlstudy.study.schema import STUDY_COLUMNS
from hlstudy.workbook.freshness import digest
from hlstudy.workbook.table_file import open_table, save_table

LANGUAGE = "language"
_PRESENT = "has "
_WRITERS = 2


def save_snapshot(study: Study, folder: Path) -> dict[str, str]:
    """Write the study to a private folder. Returns a digest of each thing that a notebook can read of it."""
    folder.mkdir()
    with ThreadPoolExecutor(_WRITERS) as writers:  # No notebook runs yet, and writing and hashing need no GIL.
        found = writers.map(save_table, study.tables.values(), [folder / name for name in study.tables])
        saved = dict(zip(study.tables, found, strict=True))
    (folder / "settings").write_bytes(pickle.dumps((study.settings, study.language)))
    digests = {name: saved.get(name, "") for name in STUDY_COLUMNS}
    return digests | {_PRESENT + name: str(name in study.tables) for name in STUDY_COLUMNS} | {LANGUAGE: study.language}


class Snapshot(Mapping[str, pd.DataFrame]):
    """A saved study's tables, each loaded when it is first used."""

    def __init__(self, folder: Path, *, hands_over: bool = False) -> None:
        """With ``hands_over``, its study shares the results that are `handed_over` with other such snapshots."""
        self._folder, self._hands_over = folder, hands_over
        self._loaded: dict[str, pd.DataFrame] = {}
        self.reads = {LANGUAGE}

    def study(self) -> Study:
        study = Study(self, *pickle.loads((self._folder / "settings").read_bytes()))
        if self._hands_over:
            study.memory[HANDOVER] = self._result
        return study

    def _result(self, name: str, compute: Callable[[], object]) -> object:
        """Whoever takes a result over depends on all that its notebook had read by then."""
        path = self._folder / f"result-{digest(name)}"
        if path.exists():
            result, reads = pickle.loads(path.read_bytes())
            self.reads |= reads
            return result
        result = compute()
        unfinished = path.with_suffix(f".{os.getpid()}")  # Another notebook may look for it at any moment.
        unfinished.write_bytes(pickle.dumps((result, self.reads)))
        unfinished.replace(path)
        return result

    def __contains__(self, name: object) -> bool:
        if name not in STUDY_COLUMNS:
            return False
        self.reads.add(f"{_PRESENT}{name}")
        return (self._folder / str(name)).is_file()

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._loaded:
            if name not in self:
                raise KeyError(name)
            self.reads.add(name)
            self._loaded[name] = open_table(self._folder / name)
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in STUDY_COLUMNS if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
