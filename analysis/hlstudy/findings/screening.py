"""Findings about careless answers."""

import numpy as np
import pandas as pd

from hlstudy.stats.careless import Status
from hlstudy.views.words import count, listed

_UNJUDGED = {
    Status.TOO_LITTLE: "There is too little data to judge {}.",
    Status.ALONE: "For {}, there is nobody to compare with: others judged too few of the same items, or never "
    "varied their answers.",
    Status.WEAK_AGREEMENT: "The others agree too little among themselves to judge {}.",
}
_MOST_CLAUSES = 6


def at_chance(table: pd.DataFrame) -> str:
    """From `rater_agreement`: a warning to put before all results, or "" if none is called for."""
    chance = table[table["at_chance"]]
    if chance.empty:
        return ""
    named = listed(
        f"{_judgements(row['by'], row['criterion'])} (alpha {row['alpha']:.2f})" for _, row in chance.iterrows()
    )
    scope = "any result" if len(chance) == len(table) else "the results from those"
    return (
        f"Raters agree no better than chance on {named}. Before relying on {scope}, check whether answers were "
        "given at random, matched to the wrong items, or given on a scale that some read the other way round."
    )


def _judgements(by: str, criterion: str) -> str:
    return f"{by}s" if criterion == by else f"{criterion} {by}s"


def screen(table: pd.DataFrame) -> str:
    flagged, statuses = table[table["flagged"]], table["status"].value_counts()
    noun = ("person", "people")
    if "annotator_ids" in table and table["annotator_ids"].eq("per_document").any():
        noun = ("set of answers", "sets of answers")  # Nobody knows how many people gave them.
    everyone = count(len(table), *noun)
    if len(table) == 1 and flagged.empty and Status.OK not in statuses:
        return f"The only {noun[0]} cannot be screened: {statuses.index[0]}."
    if statuses.get(Status.TOO_LITTLE) == len(table):
        return f"There is too little data on each of the {everyone} to screen anyone."
    sentences = []
    if chance := statuses.get(Status.AT_CHANCE):
        sentences.append(
            f"For {chance:,} of {everyone}, agreement among raters is no better than chance, so the careful "
            "cannot be told from the careless."
        )
    if len(flagged):
        reasons = flagged["reasons"].str.split("; ").explode().str.partition(":")[0]
        kinds = reasons.groupby(reasons).apply(lambda same: same.index.nunique()).sort_values(ascending=False)
        sentences.append(
            f"{len(flagged):,} of {everyone} {'is' if len(flagged) == 1 else 'are'} flagged: "
            f"{listed(count(n, str(kind)) for kind, n in kinds.items())}. Up to 3% of honest people are flagged by "
            "chance, and nobody has been excluded for it."
        )
    elif not chance:
        cleared = statuses.get(Status.OK, 0)
        if cleared == len(table):
            sentences.append(f"None of the {everyone} is flagged as careless.")
        elif cleared:
            sentences.append(f"Of {everyone}, {cleared:,} could be screened, and none is flagged as careless.")
        else:
            sentences.append(f"None of the {everyone} could be screened.")
    sentences += [text.format(f"{statuses[status]:,}") for status, text in _UNJUDGED.items() if status in statuses]
    return " ".join(sentences)


def with_and_without(table: pd.DataFrame) -> str:
    parts = [part for _, part in table.groupby(["measure", "criterion"], sort=False)]
    changes = [_change(part, table["sample"].unique()[0]) for part in parts]
    if len(changes) > _MOST_CLAUSES:  # A change of leader matters most, so those are the last to be cut.
        changes.sort(key=lambda change: not change[1])
    clauses = [clause for clause, _ in changes[:_MOST_CLAUSES]]
    more = len(changes) - len(clauses)
    rest = f" The table has {count(more, 'more criterion', 'more criteria')}." if more else ""
    return f"Without those flagged, {'; '.join(clauses)}.{rest}"


def _change(part: pd.DataFrame, everyone: str) -> tuple[str, bool]:
    """What becomes of one measure on one criterion, and whether its leader changes."""
    name, criterion, best = part[["measure", "criterion", "best"]].iloc[0]
    if criterion not in ("", "rating", "vote", "preference", "ranking"):
        name = f"{name} for {criterion}"
    values = part.dropna(subset="value").set_index("system")
    before, after = (values.loc[rows, "value"] for rows in (values["sample"] == everyone, values["sample"] != everyone))
    moved = (after - before).abs().max()
    if np.isnan(moved):
        return f"no {name} is left", True
    if name == "mean alpha":
        return f"mean alpha goes from {before.iloc[0]:.3f} to {after.iloc[0]:.3f}", False

    clause = f"no {name} changes" if moved < 1e-12 else f"no {name} moves by more than {_rounded_up(moved):g}"
    if lost := sorted(set(before.index) - set(after.index)):
        clause += f", nothing is left on {listed(lost)}"
    was, now = _leaders(before, best), _leaders(after, best)
    end = "highest" if best == "high" else "best (lowest)"
    if was != now:
        return f"{clause}, and the {end} is that of {listed(now)}, where it was that of {listed(was)}", True
    if moved < 1e-12:
        return clause, False
    return f"{clause}, and the {end} is still that of {listed(now)}", False


def _leaders(means: pd.Series, best: str) -> list[str]:
    top = means.max() if best == "high" else means.min()
    return sorted(means.index[np.isclose(means, top, rtol=0, atol=1e-9)])


def _rounded_up(bound: float) -> float:
    """To two digits, and upwards so that it is still a bound."""
    step = 10 ** (np.floor(np.log10(bound)) - 1)
    return float(np.ceil(bound / step - 1e-6) * step)
