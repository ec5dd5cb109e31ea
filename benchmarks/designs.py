"""Simulated studies with a known truth, made without hlstudy's own simulator."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

import hlstudy as hl

SYSTEMS = 5
NAMES = np.array(list("ABCDE"))
CROWD = 400
"""Simulated annotators per document from whom its true alpha is measured."""


@dataclass(frozen=True)
class Design:
    name: str
    documents: int
    annotators: int
    """Per document."""
    pool: int
    """People who highlight."""
    raters: int
    per_rater: int
    gap: float
    """How much better system A is, when it is, in rating points."""
    sentences: int = 30
    signal: float = 0.65
    by_document: float = 0.5
    by_rater: float = 0.3
    side_bias: float = 0.0


DESIGNS = (
    Design("The paper's", 10, 40, 80, 280, 5, gap=0.7),
    Design("200 documents x 3", 200, 3, 60, 60, 10, gap=0.45),
    Design("8 raters x 50 documents", 50, 8, 8, 8, 50, gap=1.0, by_rater=0.5),
    Design("Unbalanced, side bias", 30, 10, 60, 100, 6, gap=0.6, side_bias=0.6),
    Design("Never recur", 40, 6, 240, 400, 1, gap=0.7),
)
LENIENCY, EASE, NOISE = 0.8, 0.6, 1.5


def _spread(people, each, choices, rng):
    """``each`` different choices for each person, used evenly."""
    rounds = -(-people // (choices // each))
    dealt = rng.random((rounds, choices)).argsort(axis=1)[:, : choices // each * each]
    return dealt.reshape(-1, each)[:people]


def _importance(design, rng):
    shape = (design.documents, 1, design.sentences)
    lead = 0.8 * np.exp(-np.arange(design.sentences) / 3)
    return design.signal * rng.lognormal(0, 0.25, (design.documents, 1, 1)) * (rng.normal(size=shape) + lead)


def _top(values, k):
    return values >= np.partition(values, -k, axis=-1)[..., -k, None]


def _marks(importance, skill, rng):
    shape = (*skill.shape, importance.shape[-1])
    return _top(importance * skill[..., None] + rng.normal(size=shape), round(0.2 * shape[-1]))


def _skill(shape, rng):
    return rng.lognormal(0, 0.2, shape)


def _true_alphas(importance, rng):
    """One minus observed over expected disagreement, between different people of a large crowd."""
    share = _marks(importance, _skill((len(importance), CROWD), rng), rng).mean(axis=1)
    p = share.mean(axis=1)
    return 1 - (share * (1 - share)).mean(axis=1) * CROWD / (CROWD - 1) / (p * (1 - p))


@cache
def true_highlighting(design):
    """The mean alpha, and the hit rate of the opening sentences, over endless documents and annotators."""
    rng, alphas, hits = np.random.default_rng(1), [], []
    for _ in range(20_000 // design.documents):
        importance = _importance(design, rng)
        marks = _marks(importance, _skill((design.documents, 30), rng), rng)
        share, k = marks.mean(axis=1), round(0.2 * design.sentences)
        p = share.mean(axis=1)
        alphas.append(1 - (share * (1 - share)).mean(axis=1) * 30 / 29 / (p * (1 - p)))
        hits.append(share[:, :k].mean())
    return float(np.mean(alphas)), float(np.mean(hits))


@cache
def true_pooled_alpha(design):
    """Pooled alpha over endless documents and annotators."""
    rng, shares = np.random.default_rng(2), []
    for _ in range(20_000 // design.documents):
        marks = _marks(_importance(design, rng), _skill((design.documents, 30), rng), rng)
        shares.append(marks.mean(axis=1))
    share = np.concatenate(shares)
    return float(1 - (share * (1 - share)).mean() * 30 / 29 / (share.mean() * (1 - share.mean())))


def highlighting(design, rng, clickers=0):
    """The tables of a highlighting study, its marks as an array, and its first document's true alpha.

    The first ``clickers`` people pick at random.
    """
    importance = _importance(design, rng)
    person = _spread(design.documents, design.annotators, design.pool, rng)
    skill = _skill(design.pool, rng) * (np.arange(design.pool) >= clickers)
    marks = _marks(importance, skill[person], rng)
    d, slot, sentence = np.nonzero(marks)
    seconds = 90 * rng.lognormal(0, 0.4, design.pool)[person] * rng.lognormal(0, 0.3, person.shape)
    every_d, every_s = np.divmod(np.arange(design.documents * design.sentences), design.sentences)
    tables = {
        "sentences": pd.DataFrame({"document": every_d, "sentence": every_s, "text": every_s}),
        "highlights": pd.DataFrame(
            {"annotator": person[d, slot], "document": d, "sentence": sentence, "seconds": seconds[d, slot]}
        ),
    }
    return tables, marks, _true_alphas(importance[:1], rng)[0]


def true_means(design):
    """Systems B to E are equal, and A is better by the gap."""
    return 5 + design.gap * (np.arange(SYSTEMS) == 0)


def ratings(design, rng, *, equal=False, votes=False):
    """A ratings table, and optionally votes on six highlights a view."""
    document = _spread(design.raters, design.per_rater, design.documents, rng).ravel()
    rater = np.repeat(np.arange(design.raters), design.per_rater)
    pairs = np.array(list(combinations(range(SYSTEMS), 2)))
    weights = np.linspace(4, 1, len(pairs)) if design.side_bias else np.ones(len(pairs))
    system = pairs[rng.choice(len(pairs), len(rater), p=weights / weights.sum())]
    swapped = rng.random(len(rater)) < (0.2 if design.side_bias else 0.5)
    system = np.where(swapped[:, None], system[:, ::-1], system)
    d, r = document[:, None], rater[:, None]
    lenient = rng.normal(0, LENIENCY, design.raters)[r]
    rating = (
        (np.full(SYSTEMS, 5.0) if equal else true_means(design))[system]
        + lenient
        + rng.normal(0, EASE, design.documents)[d]
        + rng.normal(0, design.by_document, (design.documents, SYSTEMS))[d, system]
        + rng.normal(0, design.by_rater, (design.raters, SYSTEMS))[r, system]
        + design.side_bias * np.array([0.5, -0.5])
        + rng.normal(0, NOISE, system.shape)
    )
    views = pd.DataFrame(
        {
            "annotator": np.repeat(rater, 2) + 10_000,
            "document": np.repeat(document, 2),
            "system": NAMES[system.ravel()],
            "side": np.tile(["left", "right"], len(rater)),
        }
    )
    tables = {"ratings": views.assign(rating=rating.ravel())}
    if votes:
        up = rng.random((rating.size, 6)) < expit(0.5 + 0.4 * (rating.reshape(-1, 1) - 5))
        rows = views.loc[views.index.repeat(6)]
        tables["votes"] = rows.assign(sentence=np.tile(np.arange(6), len(views)), vote=2 * up.ravel() - 1)
    return tables


@cache
def true_wins(design):
    """System A's win rate and Bradley-Terry strength in this design, with endless documents and raters."""
    spread = np.sqrt(2 * (design.by_document**2 + design.by_rater**2 + NOISE**2))
    pairs = np.array(list(combinations(range(SYSTEMS), 2)))
    weights = np.linspace(4, 1, len(pairs)) if design.side_bias else np.ones(len(pairs))
    swap = 0.2 if design.side_bias else 0.5
    games, weights = np.vstack([pairs, pairs[:, ::-1]]), np.r_[weights * (1 - swap), weights * swap]
    means = true_means(design)
    left_wins = ndtr((means[games[:, 0]] - means[games[:, 1]] + design.side_bias) / spread)
    with_a = (games == 0).any(axis=1)
    rate = np.average(np.where(games[:, 0] == 0, left_wins, 1 - left_wins)[with_a], weights=weights[with_a])
    x = np.column_stack([np.eye(SYSTEMS)[games[:, 0]] - np.eye(SYSTEMS)[games[:, 1]], np.ones(len(games))])
    fit = np.zeros(SYSTEMS + 1)
    for _ in range(2000):
        fit += 2 * x.T @ (weights * (left_wins - expit(x @ fit))) / weights.sum()
    return float(rate), float(fit[0] - fit[:-1].mean())


@dataclass(frozen=True)
class Experts:
    """A few raters who each judge every system on every document, but for the answers that are missing."""

    name: str
    raters: int
    systems: int
    documents: int = 60
    by: str = "rating"
    missing: float = 0.1
    taste: float = 0.2
    divisive: float = 1.0
    """How many times more tastes vary for every fourth system."""
    spread: float = 2.0
    """From the worst system to the best, when they differ."""

    def true_means(self, *, equal=False):
        return np.full(self.systems, 5.0) if equal else 5 + self.spread * np.linspace(0.5, -0.5, self.systems)


PANELS = (
    Experts("3 raters, 14 systems", 3, 14),
    Experts("The same, uneven tastes", 3, 14, taste=0.15, divisive=2.0),
    Experts("6 raters, 10 systems", 6, 10),
    Experts("Rankings: 4 raters, 6 systems", 4, 6, by="ranking"),
    Experts("3 raters, 2 systems", 3, 2, spread=1.0),
)


def expert_answers(design, rng, *, equal=False):
    """A ratings or rankings table. Systems are named in the order of their true means, best first."""
    raters, documents, systems = shape = (design.raters, design.documents, design.systems)
    taste = design.taste * np.where(np.arange(systems) % 4 == 0, design.divisive, 1)
    score = (
        design.true_means(equal=equal)
        + rng.normal(0, 0.4, (raters, 1, 1))  # leniency
        + rng.normal(0, 0.4, (1, documents, 1))  # ease
        + rng.normal(0, taste, (raters, 1, systems))
        + rng.normal(0, 0.5, (1, documents, systems))  # a system suits some documents
        + rng.normal(0, 0.7, shape)
    )
    rater, document, system = np.nonzero(rng.random(shape) >= design.missing)
    names = np.array([f"s{number:03}" for number in range(systems)])
    table = pd.DataFrame({"annotator": rater, "document": document, "system": names[system]})
    table["rating"] = score[rater, document, system]
    if design.by == "ranking":
        table["rank"] = table.groupby(["annotator", "document"])["rating"].rank(ascending=False)
        return table.drop(columns="rating")
    return table


def study_of(tables):
    return hl.Study.from_frames(**tables, language="en", anonymize=False)
