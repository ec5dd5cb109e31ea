"""Timing and printing, for every benchmark."""

import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STUDIES = ROOT.parent / "shared" / "studies"


def seconds(job, repeat=3, setup=tuple):
    """The best of a few runs of ``job(*setup())``."""
    times = []
    for _ in range(repeat):
        arguments = setup()
        start = time.perf_counter()
        job(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def markdown(table):
    rows = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
