"""`results` as a paper prints it."""

import numpy as np
import pandas as pd

from hlstudy.measures.columns import measure
from hlstudy.views.words import decimals_for


@measure
def side_by_side(results: pd.DataFrame) -> pd.DataFrame:
    """A row for each system and a column for each criterion, whose cells read ``4.18 [4.02, 4.33] ab``.

    Systems are in the order of the first criterion. Criteria are never averaged.
    """
    systems = results["system"].unique()
    columns = [pd.Series(systems, systems, name="system")]
    for criterion, part in results.groupby("criterion", sort=False):
        spec = f"z.{decimals_for(part['mean'])}f"
        cells = []
        for row in part.itertuples():
            interval = "" if np.isnan(row.ci_low) else f" [{row.ci_low:{spec}}, {row.ci_high:{spec}}]"
            cells.append(f"{row.mean:{spec}}{interval} {row.group}")
        header = part["score_name"].iloc[0] if criterion == part["by"].iloc[0] else criterion
        if part["best"].iloc[0] == "low":
            header += " (low is best)"
        columns.append(pd.Series(cells, part["system"].array, name=header).reindex(systems))
    table = pd.concat(columns, axis=1).reset_index(drop=True)
    table.attrs = {name: results[name].iloc[0] for name in ("by", "raters", "confidence_level")}
    return table
