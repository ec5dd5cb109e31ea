"""The input files as bytes and text, with zips opened in memory, within stated limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath

import chardet

from hlstudy.errors import Problem, StudyError
from hlstudy.paths import is_clutter, natural_order

MAX_FILE_BYTES = 2**30
MAX_UNPACKED_BYTES = 2**30
MAX_ZIP_MEMBERS = 200_000
MAX_ZIP_DEPTH = 3

_START_BYTES = 2**16
_LARGE_BYTES = 2**22
_UNOPENED = "Check that you may read it, or list it under `ignore` in study.toml's [read]."
_OFFICE = (".xlsx", ".xlsm", ".ods", ".docx", ".pptx")
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
    *("cp1250", "cp1254", "big5", "cp874", "euc-jp", "mac-roman"),
)


class Unreadable(StudyError):
    """A file that cannot be read at all."""

    def __init__(self, file: str, message: str, remedy: str, row: int | None = None) -> None:
        super().__init__([Problem(file, row, message, remedy)])


@dataclass(frozen=True, eq=False)
class File:
    """One input. ``name`` is its path below raw/, through any zips; ``path`` is set if it is on disk."""

    name: str
    _held: bytes | None
    """None for a large file on disk, which would take as much memory again as the tables that are read from it."""
    path: Path | None = None

    @property
    def data(self) -> bytes:
        return self._read() if self._held is None else self._held

    @property
    def size_if_large(self) -> int:
        return self.path.stat().st_size if self.path and self._held is None else 0

    @cached_property
    def start(self) -> bytes:
        """Its first 64 KiB."""
        return self._read(_START_BYTES) if self._held is None else self._held[:_START_BYTES]

    def _read(self, size: int = -1) -> bytes:
        assert self.path is not None
        try:
            with self.path.open("rb") as opened:
                return opened.read(size)
        except OSError as error:
            raise _not_opened(self.name, error) from None

    @cached_property
    def place(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @property
    def suffix(self) -> str:
        return self.place.suffix.lower()

    @cached_property
    def _encoding(self) -> str:
        return _encoding_of(self.data)

    @property
    def text(self) -> str:
        """The text exactly as saved: offsets count its line ends as they are."""
        data = self.data
        return self._decoded(data, self._encoding_in(data))

    @property
    def as_utf8(self) -> bytes:
        """`text`, for a parser that reads bytes."""
        data = self.data
        encoding = self._encoding_in(data)
        if encoding == "ascii" and data.isascii():  # It is UTF-8 as it stands, and a large file is spared two copies.
            return data
        text = self._decoded(data, encoding)
        del data
        return text.encode()

    def _encoding_in(self, data: bytes) -> str:
        return _encoding_of(data) if self._held is None else self._encoding  # Read a large file once.

    def _decoded(self, data: bytes, encoding: str) -> str:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError as error:
            message = f"not text in any one encoding (byte {error.start})"
            raise Unreadable(self.name, message, "Save it again as UTF-8.") from None

    @cached_property
    def head(self) -> str:
        """The ASCII of its start, enough to tell formats apart."""
        return self.start[:4096].replace(b"\0", b"").decode("ascii", "ignore").lstrip()


def _encoding_of(data: bytes) -> str:
    return chardet.detect(data, max_bytes=MAX_FILE_BYTES + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def read_file(path: Path, name: str) -> File:
    try:
        if path.is_dir():
            raise Unreadable(name, "this folder cannot be opened", _UNOPENED)
        if path.exists() and not path.is_file():
            raise Unreadable(name, "not an ordinary file", _UNOPENED)
        size = path.stat().st_size
        if size > MAX_FILE_BYTES:
            raise Unreadable(name, "larger than the limit of 1 GiB", "Split it into several files.")
        return File(name, None if size > _LARGE_BYTES else path.read_bytes(), path)
    except OSError as error:
        raise _not_opened(name, error) from None


def _not_opened(name: str, error: OSError) -> Unreadable:
    return Unreadable(name, f"cannot be read ({error.strerror})", _UNOPENED)


def unpacked(path: Path, name: str) -> list[File]:
    """The file, or the members of a zip. Nothing is written to disk."""
    return list(_Unpacker().members(read_file(path, name), depth=0))


class _Unpacker:
    """Opens one zip and the zips in it, counting the sizes that they declare before unpacking anything."""

    def __init__(self) -> None:
        self._bytes = self._members = 0

    def members(self, file: File, depth: int) -> Iterator[File]:
        if not file.start.startswith(b"PK\x03\x04") and file.suffix != ".zip":
            yield file
            return
        if depth >= MAX_ZIP_DEPTH and file.suffix not in _OFFICE:
            raise Unreadable(file.name, f"zips nest deeper than the limit of {MAX_ZIP_DEPTH}", "Unpack it.")
        try:
            with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
                entries = sorted(archive.infolist(), key=lambda entry: natural_order(entry.filename))
                self._count(file, entries)
                if file.suffix in _OFFICE:
                    yield file
                    return
                for entry in entries:
                    parts = [p for p in entry.filename.replace("\\", "/").split("/") if p.strip(".")]
                    if not entry.is_dir() and not any(map(is_clutter, parts)):
                        member = File("/".join([file.name, *parts]), archive.read(entry))
                        yield from self.members(member, depth + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
            raise Unreadable(file.name, f"not a readable zip ({error})", "Export it again.") from None

    def _count(self, file: File, entries: list[zipfile.ZipInfo]) -> None:
        self._bytes += sum(entry.file_size for entry in entries)
        self._members += len(entries)
        if self._bytes > MAX_UNPACKED_BYTES or self._members > MAX_ZIP_MEMBERS:
            message = f"unpacks to more than the limit of 1 GiB or {MAX_ZIP_MEMBERS:,} files"
            raise Unreadable(file.name, message, "Put only the annotation files in raw/.")


def names_file(pattern: str, name: str) -> bool:
    """Whether a pattern such as ``batch*.csv`` names this file, or a folder, zip or workbook that holds it."""
    pattern, name = pattern.lower().removeprefix("raw/").rstrip("/"), name.lower()
    shapes = (pattern, f"*/{pattern}", f"{pattern}/*", f"*/{pattern}/*")
    return pattern == name or any(fnmatchcase(name, shape) for shape in shapes)
