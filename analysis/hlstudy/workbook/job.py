"""What a notebook's process is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    notebook: Path
    content: dict[str, Any]
    parameters: dict[str, Any]
    snapshot: Path
    folder: Path
    """Where its tables, figures and executed copy go."""
    shown_path: str
    shares_process: bool
    """Whether it may follow, or be followed by, another such notebook in one process."""
    is_edited: bool
    """If not, nothing needs its ``lab-only`` cells, and they are not run."""
