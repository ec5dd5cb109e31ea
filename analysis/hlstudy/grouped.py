"""A table that stacks one result for each group of people or documents: how it is made, and taken apart."""

from collections.abc import Mapping

import pandas as pd

GROUPED_BY = "grouped_by"
"""Names the column of groups. It is a key of ``attrs``, and a column in the CSV files that we write."""
NOT_MEASURED = "not_measured"
"""A column that names the groups without rows, and why. A table has it only if there are such groups."""


def stack(tables: Mapping[str, pd.DataFrame], per: str, lacking: Mapping[str, str]) -> pd.DataFrame:
    """One table of each group's own, with the groups in its first column."""
    column = per
    while any(column in table for table in tables.values()) or column in (GROUPED_BY, NOT_MEASURED):
        column = f"per_{column}"
    stacked = pd.concat(tables.values(), ignore_index=True)
    groups = pd.Series(list(tables), dtype=str).repeat([len(table) for table in tables.values()])
    stacked.insert(0, column, groups.reset_index(drop=True))
    if lacking:
        stacked[NOT_MEASURED] = " ".join(f"No result for {group}: {reason}" for group, reason in lacking.items())
    stacked.attrs = next(iter(tables.values())).attrs | {GROUPED_BY: column}
    return stacked


def group_column(table: pd.DataFrame) -> str | None:
    """The column that holds the groups, if the table stacks groups."""
    column = table[GROUPED_BY].iloc[0] if GROUPED_BY in table and len(table) else table.attrs.get(GROUPED_BY)
    return str(column) if column in table else None


def attribute_of(column: str) -> str:
    """The attribute's name, for a caption or a file."""
    return column.removeprefix("per_")


def unstack(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each group's table as its measure gave it. Empty if the table does not stack groups."""
    column = group_column(table)
    if column is None:
        return {}
    plain = table.drop(columns=[column, GROUPED_BY, NOT_MEASURED], errors="ignore")
    plain.attrs = {key: value for key, value in table.attrs.items() if key != GROUPED_BY}
    places = table.groupby(column, sort=False, dropna=False).indices
    in_order = sorted(places, key=lambda group: places[group][0])
    return {str(group): plain.iloc[places[group]].reset_index(drop=True) for group in in_order}


def not_measured(table: pd.DataFrame) -> str:
    """Sentences on the groups that have no rows, or ""."""
    return str(table[NOT_MEASURED].iloc[0]) if NOT_MEASURED in table and len(table) else ""
