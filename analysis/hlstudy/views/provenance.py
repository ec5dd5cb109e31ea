"""Whether a table's data is simulated, and which of its systems and metrics are a language model's answers."""

import pandas as pd

from hlstudy.origins import before_merge, origins
from hlstudy.words import listed

_NAMES = ("system", "system_a", "system_b", "winner", "loser", "metric", "metric_a", "metric_b")


def is_model_labelled(table: pd.DataFrame) -> pd.Series:
    """For each row, whether it names one."""
    return _names(table).isin(models_in(table)).any(axis=1)


def models_in(table: pd.DataFrame) -> list[str]:
    models = dict.fromkeys(name for origin in origins(table) for name in origin.model_labelled)
    return [name for name in models if _names(table).eq(name).any(axis=None)]


def simulated(table: pd.DataFrame) -> str:
    """What its CSV says, if anything. A merged table may come from a real or a simulated study, if both are in use."""
    answers = {origin.simulated for origin in origins(table)}
    if True not in answers:
        return ""
    return "may be simulated" if False in answers else "simulated"


def provenance(table: pd.DataFrame) -> list[str]:
    """What must be said wherever the table shows."""
    notes = []
    if state := simulated(table):
        notes.append("Simulated data" if state == "simulated" else "May hold simulated data")
    if models := models_in(table):
        notes.append(f"Model-labelled: {listed(models)}")
    return notes


def _names(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, [before_merge(column) in _NAMES for column in table.columns]]
