"""Which of a table's systems and metrics are a language model's answers."""

import pandas as pd

from hlstudy.views.words import listed

_NAMES = ("system", "system_a", "system_b", "winner", "loser", "metric", "metric_a", "metric_b")


def is_model_labelled(table: pd.DataFrame) -> pd.Series:
    """For each row, whether it names one."""
    return table.filter(items=_NAMES).isin(table.attrs.get("model_labelled", ())).any(axis=1)


def models_in(table: pd.DataFrame) -> list[str]:
    models = table.attrs.get("model_labelled", ())
    return [name for name in models if table.filter(items=_NAMES).eq(name).any(axis=None)]


def provenance(table: pd.DataFrame) -> list[str]:
    """What must be said wherever the table shows."""
    notes = ["Simulated data"] if table.attrs.get("simulated") else []
    if models := models_in(table):
        notes.append(f"Model-labelled: {listed(models)}")
    return notes
