"""What is known of the tables that measures returned, beyond what pandas keeps in ``attrs``.

``attrs`` outlive a change to a table's numbers, and do not outlive a merge. So they can say neither whether a table is
still a measure's own, nor whether a merged one holds simulated data.
"""

import weakref
from typing import NamedTuple

import pandas as pd

from hlstudy.about import about


class Origin(NamedTuple):
    simulated: bool
    model_labelled: tuple[str, ...]


_as_returned: dict[int, pd.DataFrame] = {}
"""A copy of each measure's table that is still in use. It shares the table's memory until that changes."""
_columns: dict[Origin, set[str]] = {}
"""The columns of all tables that were measured on studies of each origin."""


def remember(table: pd.DataFrame) -> None:
    """Note a table as its measure returns it."""
    _as_returned[id(table)] = table.copy(deep=False)
    weakref.finalize(table, _as_returned.pop, id(table), None)
    if "simulated" in table.attrs:
        _columns.setdefault(_stated(table), set()).update(map(str, table.columns))


def copy_of(table: pd.DataFrame) -> pd.DataFrame:
    """A copy that still counts as measured, if the table does, once the table itself is changed or gone."""
    copy = table.copy(deep=False)
    if is_as_measured(table):
        remember(copy)
    return copy


def forget_origins() -> None:
    """For a process that goes on to other work."""
    _columns.clear()


def is_as_measured(table: pd.DataFrame) -> bool:
    """Whether a measure returned this table, and nothing in it has changed since."""
    described = about(table)
    return described is not None and any(
        about(returned) == described and returned.equals(table) for returned in _as_returned.copy().values()
    )


def origins(table: pd.DataFrame) -> list[Origin]:
    """The table's own. If it has lost that, those of the measured tables that it shares a column with."""
    if "simulated" in table.attrs or "model_labelled" in table.attrs:
        return [_stated(table)]
    names = {before_merge(name) for name in [*table.columns, *table.index.names]}
    return [origin for origin, columns in _columns.items() if names & columns]


def before_merge(column: object) -> str:
    return str(column).removesuffix("_x").removesuffix("_y")


def _stated(table: pd.DataFrame) -> Origin:
    return Origin(bool(table.attrs.get("simulated")), tuple(table.attrs.get("model_labelled", ())))
