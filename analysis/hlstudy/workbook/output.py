"""The report folder, and the record of what was written there. No other file is ever replaced or removed."""

import json
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hlstudy.errors import StudyError
from hlstudy.paths import MANIFEST
from hlstudy.workbook.freshness import file_digest
from hlstudy.writing import write_atomically, writing_to

INDEX = "index.html"
_DRAFT = ".new-"
_OURS = re.compile(r"index(\.edited(-\d+)?)?\.html|(figures|tables|notebooks)/[^/\\:]+\.\w+")


@dataclass
class Result:
    """One notebook's last run."""

    key: str
    """A digest of its cells, the settings and the software."""
    reads: dict[str, str]
    """What it read of the study, each with a digest."""
    files: list[str]
    seconds: float


@dataclass
class Manifest:
    inputs: str = ""
    """A digest of all inputs, if every result was up to date with them."""
    results: dict[str, Result] = field(default_factory=dict)
    files: dict[str, str | None] = field(default_factory=dict)
    """Each with its digest, or with None if it is a user's edit that was set aside."""


class Output:
    def __init__(self, folder: Path, say: Callable[[str], None] = print) -> None:
        self._say = say
        self.folder = folder
        self.manifest = Manifest()
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            saved = json.loads((folder / MANIFEST).read_bytes())
            results = {name: Result(**result) for name, result in saved["results"].items()}
            files = {name: digest for name, digest in saved["files"].items() if _OURS.fullmatch(name)}
            self.manifest = Manifest(saved["inputs"], results, files)

    def is_intact(self, name: str) -> bool:
        """Whether the file is still as it was written."""
        written = self.manifest.files.get(name)
        return written is not None and written == file_digest(self.folder / name)

    def is_whole(self) -> bool:
        return all(self.is_intact(name) for name, written in self.manifest.files.items() if written)

    def publish(self, new: dict[str, Path], inputs: str, results: dict[str, Result], *, force: bool) -> None:
        """Move the new files in, all or none, and remove those of ours that no result has any more."""
        foreign = [name for name in new if name not in self.manifest.files and (self.folder / name).exists()]
        if foreign and not force:
            raise StudyError(
                f"{self.folder / foreign[0]} was not written by hlstudy, and the report would replace it. "
                "Choose another --out, or give --force."
            )
        kept = {name for result in results.values() for name in result.files if name in self.manifest.files}
        files = {name: self.manifest.files[name] for name in kept} | {n: file_digest(p) for n, p in new.items()}
        outdated = [name for name in self.manifest.files if name not in files and self.is_intact(name)]
        edits = self._edits(files)
        files |= {
            name: None for name, ours in self.manifest.files.items() if not ours and (self.folder / name).exists()
        }
        files |= dict.fromkeys(edits.values())
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in (self.folder / name for name in new):  # Fail before anything is replaced.
            path.parent.mkdir(exist_ok=True)
            if path.is_dir():
                raise StudyError(f"{path} cannot be written. Move it away, or choose another --out.")
        for left in self.folder.glob(f"{_DRAFT}*"):  # by a run that was killed, perhaps before someone was excluded
            shutil.rmtree(left, ignore_errors=True)
        with writing_to(self.folder):
            draft = tempfile.TemporaryDirectory(prefix=_DRAFT, dir=self.folder)
        with draft as near:
            copies = {name: Path(near, str(i)) for i, name in enumerate(new)}
            for name, copy in copies.items():
                with writing_to(self.folder / name):
                    shutil.copyfile(new[name], copy)
            touched = list(dict.fromkeys([*new, *outdated, *edits, *edits.values(), MANIFEST]))
            with _uninterrupted(), _all_or_none(self.folder, touched, Path(near)):
                # Claim the names first: after a power cut, the next run still knows them as its own.
                self._record(Manifest("", {}, self.manifest.files | files))
                for name, aside in edits.items():
                    with writing_to(self.folder / name):
                        (self.folder / name).rename(self.folder / aside)
                for name in sorted(copies, key=lambda name: name == INDEX):
                    with writing_to(self.folder / name):
                        copies[name].replace(self.folder / name)
                for name in outdated:
                    (self.folder / name).unlink()
                self._record(Manifest(inputs, results, dict(sorted(files.items()))))
        for name, aside in edits.items():
            self._say(f"{name} was edited since the last run. Your version is kept as {aside}.")

    def mention_edits(self) -> None:
        """No run changes a file that was set aside, so it may hold what the report no longer does."""
        edits = [name for name, ours in self.manifest.files.items() if not ours and (self.folder / name).exists()]
        edits += [path.relative_to(self.folder).as_posix() for path in self.folder.glob("*/.ipynb_checkpoints/*")]
        if edits:
            self._say(
                "Your edits of earlier reports may hold typed text, and the answers of people who are now excluded. "
                f"Read or remove them before you share {self.folder}: {', '.join(edits)}"
            )

    def _edits(self, coming: dict[str, str | None]) -> dict[str, str]:
        """Each file of ours that the user changed, with a free name beside it."""
        edits = {}
        for name, written in self.manifest.files.items():
            path = self.folder / name
            if written and path.is_file() and file_digest(path) not in (written, coming.get(name)):
                edits[name] = free_name(path.with_stem(f"{path.stem}.edited")).relative_to(self.folder).as_posix()
        return edits

    def _record(self, manifest: Manifest) -> None:
        write_atomically(self.folder / MANIFEST, json.dumps(asdict(manifest), indent=1).encode())
        self.manifest = manifest


def free_name(path: Path) -> Path:
    """The path, with a number if it is in use."""
    free, number = path, 1
    while free.exists():
        number += 1
        free = path.with_stem(f"{path.stem}-{number}")
    return free


@contextmanager
def _all_or_none(folder: Path, names: list[str], near: Path) -> Iterator[None]:
    """If one of these files cannot be replaced, as when it is open in Excel, put back those that were."""
    earlier = {name: near / f"earlier-{i}" for i, name in enumerate(names) if (folder / name).is_file()}
    for name, copy in earlier.items():
        with writing_to(folder / name):
            shutil.copy2(folder / name, copy)
    try:
        yield
    except OSError:
        for name in names:
            with suppress(OSError):
                if name in earlier:
                    earlier[name].replace(folder / name)
                else:
                    (folder / name).unlink()
        raise


@contextmanager
def _uninterrupted() -> Iterator[None]:
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
