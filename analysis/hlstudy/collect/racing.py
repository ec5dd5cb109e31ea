"""``goal = "best"``: pairs follow the race. Another process works it out, so that participants seldom wait for it.

On a busy machine they do wait, since pairs and admissions that follow an old plan waste paid work.
"""

import multiprocessing
import random
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import NamedTuple

from hlstudy.collect.assignment import Loads, Pair
from hlstudy.collect.background import repeating
from hlstudy.collect.store import Store
from hlstudy.measures.systems.best import goal_criterion, is_settled, next_pairs, race_so_far
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import read_study
from hlstudy.study.settings.whole import Settings

_PAIRS_AHEAD = 60
_SECONDS_BETWEEN_LOOKS = 0.5
_MOST_UNSEEN, _MOST_UNSEEN_SHARE = 10, 0.25
"""A plan may be this many comparisons old, or this share of them all if that is more."""


class Plan(NamedTuple):
    wanted: Counter[frozenset[str]]
    """How often each pair is among the next comparisons. Empty means even pairs."""
    settled: bool


class Racing:
    def __init__(self, paths: StudyPaths, settings: Settings, systems: Sequence[str], store: Store) -> None:
        collect = settings.collect.model_copy(update={"systems": tuple(systems)})
        self._paths, self._settings, self._store = paths, settings.model_copy(update={"collect": collect}), store
        self._planner: Callable[[], Plan | str] = partial(_plan, self._paths, self._settings)
        self._planning, self._planned_at = threading.Lock(), store.comparisons_answered()
        self.plan = _plan(self._paths, self._settings)

    def catch_up(self, *, newcomer: bool) -> None:
        """Wait until the plan is recent enough. Nobody is turned away by one that has not seen every answer."""
        answers = self._store.comparisons_answered()
        unseen = 0 if newcomer and self.plan.settled else max(_MOST_UNSEEN, _MOST_UNSEEN_SHARE * answers)
        self._plan_past(answers - unseen)

    def choose_pair(self, loads: Loads, document: str, pairs: Sequence[Pair]) -> Pair:
        """The document is chosen first and the pair by lot, so no system meets easier documents than another."""
        wanted = self.plan.wanted
        weights = [wanted[frozenset(pair)] for pair in pairs]
        if not any(weights):
            return loads.even_pair(document, pairs)
        return random.choices(pairs, weights)[0]

    @contextmanager
    def following(self) -> Iterator[None]:
        """Plan in another process, and ahead of need."""
        spawn = multiprocessing.get_context("spawn")
        ours, theirs = spawn.Pipe()
        with theirs:
            spawn.Process(target=_keep_planning, args=(theirs, self._paths, self._settings), daemon=True).start()
        self._planner = partial(_ask, ours)

        def look() -> None:
            self._plan_past(self._store.comparisons_answered())

        with closing(ours), repeating(look, _SECONDS_BETWEEN_LOOKS):
            yield

    def _plan_past(self, answers: float) -> None:
        if self._planned_at >= answers:
            return
        with self._planning:
            if self._planned_at < answers:  # Whoever held the lock may have done it.
                answered = self._store.comparisons_answered()
                self._take(self._planner())
                self._planned_at = answered

    def _take(self, reply: Plan | str) -> None:
        if isinstance(reply, str):
            print(f"Pairs are even for now, since the race cannot be worked out: {reply}", file=sys.stderr)
            reply = Plan(Counter(), self.plan.settled)
        elif reply.settled and not self.plan.settled:
            print("The best system is settled, so newcomers are turned away. See `hlstudy status`.", flush=True)
        elif self.plan.settled and not reply.settled:
            print("The race is open again, so newcomers are admitted. See `hlstudy status`.", flush=True)
        self.plan = reply


def _ask(planner: Connection) -> Plan | str:
    try:
        planner.send(None)
        reply: Plan | str = planner.recv()
    except (EOFError, OSError):
        return "its process has stopped"
    return reply


def _plan(paths: StudyPaths, settings: Settings) -> Plan:
    study = read_study(paths, settings)
    race = race_so_far(study)
    if race is None:
        return Plan(Counter(), settled=False)
    pairs = next_pairs(study, _PAIRS_AHEAD, criterion=goal_criterion(study))
    wanted = Counter(frozenset(pair) for pair in zip(pairs["system_a"], pairs["system_b"], strict=True))
    return Plan(wanted, settled=is_settled(race))


def _keep_planning(server: Connection, paths: StudyPaths, settings: Settings) -> None:
    """Answer each request with a plan, or with why there is none. It ends with the server, however that ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            server.recv()
            try:
                reply: Plan | str = _plan(paths, settings)
            except Exception as error:  # A file that is added to raw/ must not stop the collection.
                reply = str(error)
            server.send(reply)
