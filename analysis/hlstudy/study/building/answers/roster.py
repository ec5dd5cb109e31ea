"""The systems of a study."""

import pandas as pd

from hlstudy.study.building.answers.check_systems import (
    is_check_system,
)
from hlstudy.study.schema import ID_COLUMNS, TABLES


def roster_of(given: dict[str, pd.DataFrame], check_systems: tuple[str, ...]) -> pd.DataFrame:
    """Every real system that any table names, in alphabetical order."""
    columns = (frame[c] for name, frame in given.items() for c in ID_COLUMNS["systems"] if c in TABLES[name].filled)
    systems = pd.Series(sorted({system for column in columns for system in column.unique()}), dtype="str")
    return pd.DataFrame({"system": systems[~is_check_system(systems, check_systems)]})
