"""What a table is called, and how it was computed."""

from typing import NamedTuple

import pandas as pd


class About(NamedTuple):
    name: str
    """The stem of the table's files, such as ``scores_rating_fixed``."""
    caption: str | None = None
    """None if the table is not one for a paper, and so is not saved as LaTeX."""
    methods: tuple[str, ...] = ()
    """Its sentences for the methods paragraph."""


def about(table: pd.DataFrame) -> About | None:
    """What the measure that made this table says of it. None for any other table."""
    found = table.attrs.get("about")
    return About(found["name"], found["caption"], tuple(found["methods"])) if found else None
