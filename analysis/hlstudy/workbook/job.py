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
    is_small: bool
    """Whether the study is."""
    is_edited: bool
    """If not, nothing needs its ``lab-only`` cells, and they are not run."""

    @property
    def shares_process(self) -> bool:
        """Whether it may follow, or be followed by, another such notebook in one process.

        A new process costs time, but gives back all the memory of the last, and none of its state.
        """
        return self.is_small and not self.is_edited

    @property
    def hands_over(self) -> bool:
        """Whether it shares costly results with other such notebooks. In a small study, that saves too little."""
        return not self.is_small and not self.is_edited
