"""``goal = "best"``: pairs follow the race. Another process works it out, so that no participant waits for it."""

import multiprocessing
import random
import signal
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

from hlstudy.collect.assignment import Loads, Pair
from hlstudy.collect.background import repeating
from hlstudy.collect.store import Store
from hlstudy.measures.systems.best import goal_criterion, next_pairs, race_so_far
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import read_study
from hlstudy.study.settings import Settings

_PAIRS_AHEAD = 60
_SECONDS_BETWEEN_LOOKS = 0.5


class Plan(NamedTuple):
    wanted: Counter[frozenset[str]]
    """How often each pair is among the next comparisons. Empty means even pairs."""
    settled: bool


class Racing:
    def __init__(self, paths: StudyPaths, settings: Settings, systems: Sequence[str]) -> None:
        collect = settings.collect.model_copy(update={"systems": tuple(systems)})
        self._paths, self._settings = paths, settings.model_copy(update={"collect": collect})
        self.plan = _plan(self._paths, self._settings)

    def choose_pair(self, loads: Loads, document: str, pairs: Sequence[Pair]) -> Pair:
        """The document is chosen first and the pair by lot, so no system meets easier documents than another."""
        wanted = self.plan.wanted
        weights = [wanted[frozenset(pair)] for pair in pairs]
        if not any(weights):
            return loads.even_pair(document, pairs)
        return random.choices(pairs, weights)[0]

    @contextmanager
    def following(self, store: Store) -> Iterator[None]:
        """Keep the plan up to date with the store."""
        spawn = multiprocessing.get_context("spawn")
        ours, theirs = spawn.Pipe()
        with theirs:
            spawn.Process(target=_keep_planning, args=(theirs, self._paths, self._settings), daemon=True).start()
        planned_at = -1

        def look() -> None:
            nonlocal planned_at
            if (answers := store.comparisons_answered()) != planned_at:
                planned_at = answers
                self._take(ours)

        with closing(ours), repeating(look, _SECONDS_BETWEEN_LOOKS):
            yield

    def _take(self, planner: Connection) -> None:
        try:
            planner.send(None)
            reply = planner.recv()
        except (EOFError, OSError):
            reply = "its process has stopped"
        if isinstance(reply, str):
            print(f"Pairs are even for now, since the race cannot be worked out: {reply}", file=sys.stderr)
            reply = Plan(Counter(), self.plan.settled)
        elif reply.settled and not self.plan.settled:
            print("The best system is settled, so newcomers are turned away. See `hlstudy status`.", flush=True)
        self.plan = reply


def _plan(paths: StudyPaths, settings: Settings) -> Plan:
    study = read_study(paths, settings)
    race = race_so_far(study)
    if race is None:
        return Plan(Counter(), settled=False)
    pairs = next_pairs(study, _PAIRS_AHEAD, criterion=goal_criterion(study))
    wanted = Counter(frozenset(pair) for pair in zip(pairs["system_a"], pairs["system_b"], strict=True))
    return Plan(wanted, settled=race["needs"].iloc[0] == "")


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
