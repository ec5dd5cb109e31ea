"""`results` as a paper prints it."""

import numpy as np
import pandas as pd

from hlstudy.measures.measure import measure
from hlstudy.words import decimals_for


@measure(
    named_by="by", caption="Means by {by}, with {interval}s{raters}. Systems that share a letter are not separated."
)
def side_by_side(results: pd.DataFrame) -> pd.DataFrame:
    """A row for each system and a column for each criterion, whose cells read ``4.18 [4.02, 4.33] ab``.

    Systems are in the order of the first criterion. Criteria are never averaged. The cells hold plain means. Where the
    estimates order the systems differently, they get a further column, and the letters stand there.
    """
    systems = results["system"].unique()
    columns = [pd.Series(systems, systems, name="system")]
    for criterion, part in results.groupby("criterion", sort=False):
        spec = f"z.{decimals_for(part['mean'])}f"
        header = part["score_name"].iloc[0] if criterion == part["by"].iloc[0] else criterion
        if part["best"].iloc[0] == "low":
            header += " (low is best)"
        part = part.set_index("system")
        means, letters = _cells(part[["mean", "ci_low", "ci_high"]], spec), " " + part["group"]
        if part["mean"].rank().equals(part["estimate"].rank()):
            columns.append((means + letters).rename(header))
        else:
            estimates = _cells(part[["estimate", "estimate_low", "estimate_high"]], spec)
            columns += [means.rename(header), (estimates + letters).rename(f"{header}, like for like")]
    table = pd.concat(columns, axis=1).reindex(systems).reset_index(drop=True)
    table.attrs = {name: results[name].iloc[0] for name in ("by", "raters", "confidence_level")}
    return table


def _cells(values: pd.DataFrame, spec: str) -> pd.Series:
    cells = []
    for value, low, high in values.to_numpy():
        interval = "" if np.isnan(low) else f" [{low:{spec}}, {high:{spec}}]"
        cells.append("none" if np.isnan(value) else f"{value:{spec}}{interval}")
    return pd.Series(cells, values.index)
