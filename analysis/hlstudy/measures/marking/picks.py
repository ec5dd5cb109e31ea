"""The highlights of the study's own systems and of methods, in one shape."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hlstudy.highlighters.protocol import Request
from hlstudy.highlighters.ranking import ranked
from hlstudy.highlighters.registry import CROWD, FROM_MARKS, Method, highlighter_for
from hlstudy.stats.arrays import Bools, Floats, Ints, distinct, rank_within
from hlstudy.study.building.places.places import sentence_rows
from hlstudy.study.keys import numbered
from hlstudy.study.marks import among, covered, marked_sentences, with_label, words_of
from hlstudy.study.memory import remembered

OWN, BUILT_IN, FUNCTION = "study", "built-in", "function"
AS_BUILT_IN = f" ({BUILT_IN})"
"""What follows a built-in method's name where a system could have the same one."""
Methods = Sequence[Method] | Method | None


class Picks(NamedTuple):
    """One system's highlights."""

    name: str
    source: str
    rows: Ints
    """The units that it picked, in order."""
    ran: Bools
    """For each document, whether the system saw it."""
    ranks: Floats | None
    """Each unit's rank in its document, as far as that is known."""


@remembered
def own_picks(request: Request) -> list[Picks]:
    """The systems table, in alphabetical order. For one label, only the systems that give labels."""
    if not request.study.has("systems"):
        return []
    study, layout = request.study, request.layout
    runner, names = pd.factorize(study.system_runs["system"], sort=True)
    ran = np.zeros((len(names), len(layout.documents)), dtype=bool)
    ran[runner, numbered(study.system_runs["document"], layout.documents)] = True
    units = _units(request, names)
    scored = dict(list(study.systems.groupby("system"))) if study.systems["score"].notna().any() else {}
    labelling = set(study.systems.dropna(subset="label")["system"])
    found = []
    for number, name in enumerate(names.tolist()):
        if request.label is None or name in labelling:
            ranks = _ranks(request, scored[name]) if name in scored else None
            found.append(Picks(name, OWN, units[number], ran[number], ranks))
    return found


def _units(request: Request, names: pd.Index) -> list[Ints]:
    """Each system's units, in order."""
    study, label = request.study, request.label

    def system_of(rows: pd.DataFrame) -> Ints:
        return numbered(rows["system"], names)

    def by_system(owner: Ints, unit: Ints) -> list[Ints]:
        return np.split(unit, np.searchsorted(owner, np.arange(1, len(names))))

    if request.unit == "sentence":
        return by_system(*marked_sentences(study.text, study.systems, study.system_spans, label, system_of))
    spans = with_label(study.system_spans, label)
    words = by_system(*covered(study.text, request.layout, spans, system_of(spans)))
    # A system that picks whole sentences picks all their words.
    whole = with_label(study.systems[~among(study.systems, study.system_spans, "system")], label)
    for name, own in whole.groupby("system"):
        number = names.get_loc(name)
        in_sentences = words_of(distinct(sentence_rows(study.sentences, own)), study.layout, request.layout)
        words[number] = np.sort(np.concatenate([words[number], in_sentences]))
    return words


def _ranks(request: Request, picks: pd.DataFrame) -> Floats | None:
    """From a system's own scores, if it has one for every sentence that it picked."""
    if request.unit == "word" or request.label is not None or picks["score"].isna().any():
        return None
    picks = picks.drop_duplicates(["document", "sentence"])
    rows, document = sentence_rows(request.study.sentences, picks), request.layout.document
    ranks = np.full(len(document), np.nan)
    ranks[rows] = rank_within(document[rows], picks["score"].to_numpy(), request.study.rng())
    return ranks


def method_picks(request: Request, method: Method) -> Picks:
    """A method's picks, under a name that none of the study's own systems has."""
    highlighter = highlighter_for(method)
    found = ranked(highlighter, request)
    rows, layout = found.picked, found.request.layout
    ran = np.bincount(layout.document[rows], minlength=len(layout.documents)) > 0
    source, name = FUNCTION if callable(method) else BUILT_IN, highlighter.name
    if name in request.study.systems_in_order:
        name = f"{name} ({source})"
    if layout.unit != request.unit:
        return Picks(name, source, words_of(rows, layout, request.layout), ran, None)
    return Picks(name, source, rows, ran, found.ranks)


def all_picks(request: Request, methods: Methods) -> list[Picks]:
    """The study's own systems, then the methods. By default those are crowd and uncommon, unless it has them."""
    own = own_picks(request)
    if methods is None:
        names = {picks.name for picks in own}
        methods = [method for method in FROM_MARKS if CROWD.can_run(request.study) and method not in names]
    listed = [methods] if isinstance(methods, str) or callable(methods) else methods
    return own + [method_picks(request, method) for method in listed]


def less_twins(request: Request, methods: Sequence[str]) -> list[str]:
    """Less the built-in methods whose picks one of the study's systems of that name already is, up to ties."""
    own = {picks.name: picks for picks in own_picks(request)}
    return [method for method in methods if method not in own or not is_method(request, own[method], method)]


def is_method(request: Request, picks: Picks, method: str) -> bool:
    """Whether the picks are the method's, however it broke its ties."""
    found = ranked(highlighter_for(method), request)
    if found.request.unit != request.unit:
        return False
    document = request.layout.document
    theirs = found.picked[picks.ran[document[found.picked]]]
    ours = picks.rows[np.isfinite(found.scores[picks.rows])]
    if len(theirs) != len(ours) or not len(ours):
        return False
    own, made = (np.bincount(document[rows], found.scores[rows], len(picks.ran)) for rows in (ours, theirs))
    return bool(np.allclose(own, made))
