"""Versions that were shown with no picks. They have no votes, and score 0 by vote."""

from dataclasses import replace

import pandas as pd

from hlstudy.study.kinds import VIEW, Kind
from hlstudy.study.marks import among

_VISIT = ["annotator", "document"]


def with_empty_versions(kind: Kind, votes: pd.DataFrame, shown: pd.DataFrame | None) -> tuple[Kind, pd.DataFrame]:
    """A kind whose scores have a 0 for each view of an empty version, and the votes that people really gave.

    Such a view is a row of ``votes`` with no sentence, or else a row of ``shown`` that is marked ``empty``.
    """
    given = votes["sentence"].notna()
    if shown is None and given.all():
        return kind, votes
    scores = kind.to_scores(votes)
    if shown is not None:
        scores = pd.concat([scores, _unlisted(scores, shown)])
    return replace(kind, to_scores=lambda _: scores), votes[given]


def _unlisted(voted: pd.DataFrame, shown: pd.DataFrame) -> pd.DataFrame:
    """The views of empty versions that the votes lack, each in the comparison where it was seen."""
    shown = shown[shown["annotator"].isin(voted["annotator"].unique())]
    shown = shown.assign(empty=shown["empty"] & ~among(shown, voted, "system"))
    shown = shown[among(shown, shown[shown["empty"]])]
    # Each table numbers its own comparisons, so they are matched by who saw which systems on which document.
    unmatched: dict[tuple[str, str], dict[str, set[str]]] = {}
    nearby = voted.loc[among(voted, shown), [*_VISIT, "comparison", "system"]]
    for annotator, document, comparison, system in nearby.to_numpy():
        unmatched.setdefault((annotator, document), {}).setdefault(comparison, set()).add(system)
    together: dict[tuple[str, str, str], list[tuple[str, str, bool]]] = {}
    columns = [*_VISIT, "comparison", "system", "side", "empty"]
    for annotator, document, comparison, system, side, is_empty in shown[columns].to_numpy():
        together.setdefault((annotator, document, comparison), []).append((system, side, is_empty))
    criterion = voted["criterion"].iloc[0]
    rows: list[tuple[str, ...]] = []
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
    return pd.DataFrame(rows, columns=VIEW).assign(score=0.0, net_votes=0).astype(voted.dtypes)
