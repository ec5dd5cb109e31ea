"""Versions that were shown with no picks. They have no votes, and score 0 by vote."""

from dataclasses import replace

import pandas as pd

from hlstudy.study.kinds import VIEW, Kind
from hlstudy.study.marks import among

_VISIT = ["annotator", "document"]


def with_empty_versions(kind: Kind, votes: pd.DataFrame, shown: pd.DataFrame, empty: pd.DataFrame) -> Kind:
    """A kind whose scores include a 0 for each view of an empty version. The votes stay what people answered.

    ``shown`` has the views of another kind of judgement, which tell who saw what together. ``empty`` has each
    system and document with no picks.
    """
    voted = kind.to_scores(votes)
    empty = empty[~among(empty, voted, "system")]
    shown = shown.drop_duplicates([*_VISIT, "comparison", "system", "side"])
    shown = shown.assign(empty=among(shown, empty, "system"))[shown["annotator"].isin(voted["annotator"].unique())]
    shown = shown[among(shown, shown[shown["empty"]])]
    if shown.empty:
        return kind
    # Each table numbers its own comparisons, so they are matched by who saw which systems on which document.
    unmatched: dict[tuple[str, str], dict[str, set[str]]] = {}
    nearby = voted.loc[among(voted, shown), [*_VISIT, "comparison", "system"]]
    for annotator, document, comparison, system in nearby.to_numpy():
        unmatched.setdefault((annotator, document), {}).setdefault(comparison, set()).add(system)
    together: dict[tuple[str, str, str], list[tuple[str, str, bool]]] = {}
    columns = [*_VISIT, "comparison", "system", "side", "empty"]
    for annotator, document, comparison, system, side, is_empty in shown[columns].to_numpy():
        together.setdefault((annotator, document, comparison), []).append((system, side, is_empty))
    criterion, rows = voted["criterion"].iloc[0], []
    for (annotator, document, comparison), views in together.items():
        name = f"{comparison} empty"
        if others := {system for system, _, is_empty in views if not is_empty}:
            own = unmatched.get((annotator, document), {})
            fitting = [one for one, systems in own.items() if systems <= others]
            if not fitting:  # There was something to vote on and no vote, so votes were not asked for here.
                continue
            name = max(fitting, key=lambda one: (len(own[one]), one == comparison))
            del own[name]
        rows += [(criterion, annotator, document, name, system, side) for system, side, is_empty in views if is_empty]
    zeros = pd.DataFrame(rows, columns=VIEW).assign(score=0.0, net_votes=0).astype(voted.dtypes)
    scores = pd.concat([voted, zeros])
    return replace(kind, to_scores=lambda _: scores)


def without_picks(runs: pd.DataFrame, picks: pd.DataFrame) -> pd.DataFrame:
    return runs[~among(runs, picks, "system")]
