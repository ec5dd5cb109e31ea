"""The highlights of the study's own systems and of built-in methods, in one shape."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hlstudy.measures.highlight import FROM_MARKS, Method, method_name, ranking
from hlstudy.stats.arrays import Bools, Floats, Ints, rank_within
from hlstudy.study.model import Study
from hlstudy.study.places import sentence_rows

OWN, BUILT_IN, FUNCTION = "study", "built-in", "function"
AS_BUILT_IN = f" ({BUILT_IN})"
"""What follows a built-in method's name where a system could have the same one."""


class Picks(NamedTuple):
    """One system's highlights."""

    name: str
    source: str
    rows: Ints
    """The rows of ``study.sentences`` that it picked, in order."""
    ran: Bools
    """For each document, whether the system saw it."""
    ranks: Floats | None
    """Each sentence's rank in its document, as far as that is known."""


def own_picks(study: Study) -> list[Picks]:
    """The systems table, in alphabetical order."""

    def compute() -> list[Picks]:
        layout, systems, runs = study.layout, study.systems, study.system_runs
        rows, scores = sentence_rows(study.sentences, systems), systems["score"].to_numpy()
        runner, names = pd.factorize(runs["system"], sort=True)
        ran = np.zeros((len(names), len(layout.documents)), dtype=bool)
        ran[runner, layout.documents.get_indexer(runs["document"])] = True
        system, found = names.get_indexer(systems["system"]), []
        for number, name in enumerate(names.tolist()):
            own, ranks = np.flatnonzero(system == number), None
            if len(own) and np.isfinite(scores[own]).all():
                ranks = np.full(len(layout.document), np.nan)
                ranks[rows[own]] = rank_within(layout.document[rows[own]], scores[own], study.rng())
            found.append(Picks(name, OWN, rows[own], ran[number], ranks))
        return found

    return study.remember("own picks", compute) if study.has("systems") else []


def method_picks(study: Study, method: Method) -> Picks:
    """A method's picks, under a name that none of the study's own systems has."""
    layout, ranks = study.layout, ranking(study, method)[1]
    rows = np.flatnonzero(ranks < layout.budget[layout.document])
    source, name = BUILT_IN if isinstance(method, str) else FUNCTION, method_name(method)
    ran = np.bincount(layout.document[rows], minlength=len(layout.documents)) > 0
    return Picks(f"{name} ({source})" if name in study.systems_in_order else name, source, rows, ran, ranks)


def all_picks(study: Study, methods: Sequence[Method] | Method | None) -> list[Picks]:
    """The study's own systems, then the methods. By default those are crowd and uncommon, unless it has them."""
    own = own_picks(study)
    if methods is None:
        names = {picks.name for picks in own}
        methods = [method for method in FROM_MARKS if study.has("highlights") and method not in names]
    listed = [methods] if isinstance(methods, str) or callable(methods) else methods
    return own + [method_picks(study, method) for method in listed]
