"""Writing a file so that a failure leaves the last good one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Afterwards the file holds all of ``content``, or is as it was. An ``OSError`` names ``path``."""
    target = path.resolve()  # A link stays a link.
    draft = target.with_name(f".hlstudy-{secrets.token_hex(8)}")
    with writing_to(path):
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # There is no earlier file, or the disk has no modes.
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Make an ``OSError`` name the path that the user knows. A full disk names none, and a draft's is of no use."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
