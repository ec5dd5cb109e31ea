"""What does finding the best system cost, and how often is it wrong? Prints the table in docs/racing.md.

Usage: python benchmarks/race.py [--runs 500] [--only NAME]

It drives the arrays behind `hl.best`, `hl.next_pairs` and `hl.compare`, since building a study at every look would
take ten times as long. tests/measures/systems/test_best.py holds the two to the same results.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hlstudy.measures.systems.best import evening_out
from hlstudy.stats.fit import Fit
from hlstudy.stats.intervals import Clusters, holm
from hlstudy.stats.race import Race, paired_up
from hlstudy.stats.scores import Scores
from hlstudy.stats.sequential import always_valid_p
from hlstudy.stats.system_means import on_all_documents
from timing import markdown

SUMMEVAL = Path(__file__).resolve().parents[2] / "shared/studies/summeval/raw/ratings.csv"
LENIENCY, EASE, BY_DOCUMENT, BY_RATER, NOISE = 0.8, 0.6, 0.4, 0.3, 1.5
DOCUMENTS, PER_RATER, MOST = 200, 10, 30_000


@dataclass(frozen=True)
class Design:
    name: str
    means: tuple[float, ...]
    tolerance: float = 0.2
    batch: int = 100
    replayed: bool = False
    looks: int = 0
    """Go on for at least this many, even if it is settled."""


@cache
def summeval():
    """Coherence ratings by document, system and expert."""
    ratings = pd.read_csv(SUMMEVAL).query("criterion == 'coherence'").sort_values(["document", "system", "annotator"])
    return ratings["rating"].to_numpy(float).reshape(100, 16, 3)


def designs():
    found = [
        Design("5 systems", (0, -0.2, -0.5, -0.8, -1.2)),
        Design("12 systems", tuple(-0.2 * np.arange(12))),
        Design("Just beyond the tolerance", (0, -0.21, -0.21, -0.21, -0.21), batch=200),
        Design("5 equal systems", (0,) * 5, batch=200),
        Design("2 equal systems, read 15 times", (0, 0), batch=200, looks=15),
    ]
    if SUMMEVAL.is_file():
        found.append(Design("summeval replayed", tuple(summeval().mean(axis=(0, 2))), 0.1, 300, replayed=True))
    return found


class Collection:
    """New raters judge ten pairs each, on documents in turn."""

    def __init__(self, design, rng):
        self.design, self.rng, self.rows, self.size = design, rng, [], 0
        self.systems = len(design.means)
        self.suits = rng.normal(0, BY_DOCUMENT, (DOCUMENTS, self.systems)) + rng.normal(0, EASE, (DOCUMENTS, 1))

    def add(self, pairs):
        rng, number = self.rng, self.size + np.arange(len(pairs))
        rater, new = number // PER_RATER, (np.arange(len(pairs)) // PER_RATER)[:, None]
        if self.design.replayed:  # Each comparison draws an article and an expert, as from an endless supply of such.
            rater = document = number
            article, expert = rng.integers(100, size=(len(pairs), 1)), rng.integers(3, size=(len(pairs), 1))
            scores = summeval()[article, pairs, expert]
        else:
            document = number % DOCUMENTS
            tastes = rng.normal(0, BY_RATER, (len(pairs), self.systems)) + rng.normal(0, LENIENCY, (len(pairs), 1))
            scores = np.array(self.design.means)[pairs] + self.suits[document[:, None], pairs] + tastes[new, pairs]
            scores += rng.normal(0, NOISE, pairs.shape)
        self.rows.append(
            np.column_stack([scores.ravel(), pairs.ravel(), np.repeat(np.c_[number, rater, document], 2, 0)])
        )
        self.size += len(pairs)

    def add_even(self, count):
        self.add(self.rng.random((count, self.systems)).argsort(axis=1)[:, :2])

    def views(self):
        rows = np.vstack(self.rows)
        system, comparison, rater, document = rows[:, 1:].astype(int).T
        sides = np.tile([1.0, -1.0], self.size)
        return Scores(rows[:, 0], system, self.systems, comparison, sides, document, Clusters(rater, document))


def adaptive_run(design, seed):
    rng, means = np.random.default_rng([1, seed]), np.array(design.means)
    study = Collection(design, rng)
    study.add(paired_up(evening_out(np.zeros(len(means)), design.batch, rng), rng))
    best_was_out = false_difference = False
    while True:
        race = Race(Fit(on_all_documents(study.views())), design.tolerance, 0.05)
        best_was_out |= race.out[np.argmax(means)]
        if len(set(design.means)) < len(means):  # What the report would say of equal systems at this look.
            (a, b), found = race.fit.pairs, race.fit.differences.found
            separated = holm(always_valid_p(found.p, found.error, 2 * design.tolerance)) < 0.05
            false_difference |= separated[means[a] == means[b]].any()
        if (race.settled and len(study.rows) >= design.looks) or study.size >= MOST:
            break
        study.add(paired_up(race.next_views(design.batch), rng))
    wrong = best_was_out or (race.settled and means.max() - means[race.leader] > design.tolerance)
    return {"comparisons": study.size, "settled": race.settled, "wrong": wrong, "false": false_difference}


def even_run_settles(design, size, seed):
    """One look, with the usual one-sided bounds on the same estimates."""
    study = Collection(design, np.random.default_rng([2, seed]))
    study.add_even(size)
    views = study.views()
    fit = Fit(on_all_documents(views))
    (a, b), found, leader = fit.pairs, fit.differences.found, fit.order[0]
    ahead = np.where(b == leader, found.value, -found.value)
    bound = ahead + stdtrit(found.df, 1 - 0.05 / (views.systems - 1)) * found.error
    return bool(np.nanmax(bound[(a == leader) | (b == leader)]) <= design.tolerance)


def pair_by_pair_settles(design, size, seed):
    """The usual analysis of even pairs: each system against the leader, from the comparisons in which they met."""
    study = Collection(design, np.random.default_rng([2, seed]))
    study.add_even(size)
    views = study.views()
    systems, scores = views.system.reshape(-1, 2), views.score.reshape(-1, 2)
    leader = np.argmax(np.bincount(views.system, views.score) / np.bincount(views.system))
    met = (systems == leader).any(axis=1)
    ahead = np.where(systems[met, 0] == leader, -1, 1) * (scores[met, 0] - scores[met, 1])
    rivals = pd.Series(ahead).groupby(systems[met].sum(axis=1) - leader).agg(["mean", "sem", "size"])
    bound = rivals["mean"] + stdtrit(rivals["size"] - 1, 1 - 0.05 / (views.systems - 1)) * rivals["sem"]
    return bool(bound.max() <= design.tolerance)


def even_size(settles, design, runs, pool):
    """The size at which even pairs settle it in 80% of studies, by bisection on a logarithmic scale."""
    low, high = 200.0, 60_000.0
    for _ in range(7):
        middle = np.sqrt(low * high)
        power = np.mean(list(pool.map(partial(settles, design, int(middle)), range(runs), chunksize=20)))
        low, high = (middle, high) if power < 0.8 else (low, middle)
    return np.sqrt(low * high)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--sizing-runs", type=int, default=100)
    parser.add_argument("--only", default="")
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    rows = []
    with ProcessPoolExecutor(options.processes) as pool:
        for design in (design for design in designs() if options.only in design.name):
            runs = pd.DataFrame(pool.map(partial(adaptive_run, design), range(options.runs), chunksize=10)).mean()
            usual, even = (
                even_size(settles, design, options.sizing_runs, pool)
                for settles in (pair_by_pair_settles, even_run_settles)
            )
            has_equals = len(set(design.means)) < len(design.means)
            rows.append(
                {
                    "Design": design.name,
                    "Adaptive": f"{runs['comparisons']:,.0f}",
                    "Even, pair by pair": f"{usual:,.0f} ({usual / runs['comparisons']:.1f}x)",
                    "Even, one model": f"{even:,.0f} ({even / runs['comparisons']:.1f}x)",
                    "Settled": f"{runs['settled']:.1%}",
                    "Wrong": f"{runs['wrong']:.1%}",
                    "False difference at any look": f"{runs['false']:.1%}" if has_equals else "n/a",
                }
            )
            print(rows[-1], flush=True)
    print(markdown(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
