"""Studies with missing documents, unequal opponents, nested documents, and means near the end of a scale.

Each design is a function of a generator, and returns what came of one simulated study. A's truth is known, and
"false" is a difference between systems that are equal.
"""

from functools import partial

import numpy as np
import pandas as pd

import hlstudy as hl
from designs import NAMES, study_of

FALSE, ANY_FALSE = "False difference, one pair", "Any false difference after Holm"
ESTIMATE, MEAN, DIFFERENCE = "Covers: estimate", "Covers: mean", "Covers: difference"
DROPPED, POWER = "A true best is dropped", "Power"


def _crossed(**sizes):
    levels = pd.MultiIndex.from_product([range(size) for size in sizes.values()], names=list(sizes))
    return levels.to_frame(index=False)


def _effect(rng, sd, table, *columns):
    """A normal effect for each combination of these columns."""
    level = table.groupby(list(columns)).ngroup().to_numpy()
    return rng.normal(0, sd, level.max() + 1)[level]


def _rated(table, rng, *, by_document=0.5):
    """Ratings of equal systems around 5."""
    rating = 5 + _effect(rng, 0.4, table, "annotator") + _effect(rng, 0.2, table, "annotator", "system")
    return rating + _effect(rng, by_document, table, "document", "system") + rng.normal(0, 0.7, len(table))


def _named(table):
    return table.assign(system=NAMES[table["system"]])


def _of_equal_systems(study, truth=5, **options):
    tests, first = hl.compare(study, **options), hl.scores(study, **options).set_index("system").loc["A"]
    return {
        FALSE: tests["p"][0] < 0.05,
        ANY_FALSE: tests["separated"].any(),
        ESTIMATE: first["estimate_low"] <= truth <= first["estimate_high"],
        DIFFERENCE: tests["ci_low"][0] <= 0 <= tests["ci_high"][0],
        DROPPED: not first["may_be_best"],
    }


def _three_of_thirty(table, rng):
    """Three raters for each document, who judge every system there."""
    chosen = rng.random((table["document"].max() + 1, 30)).argsort(axis=1)
    return table.assign(annotator=chosen[table["document"], table["annotator"]])


def easier_half(rng, *, alone=False):
    """A ran only on the easier half of the documents. If ``alone``, each view has a rater drawn for it."""
    table, ease = _crossed(document=40, annotator=3, system=4), rng.normal(0, 0.6, 40)
    table = _three_of_thirty(table, rng)
    if alone:
        table = table.assign(annotator=rng.integers(30, size=len(table))).drop_duplicates()
    table = table[(table["system"] > 0) | (ease[table["document"]] > np.median(ease))]
    return _of_equal_systems(
        study_of({"ratings": _named(table.assign(rating=_rated(table, rng) + ease[table["document"]]))})
    )


def two_batches(rng):
    """A and C ran on one batch of documents, and B and D on a harder one. The batches share three documents."""
    table = _three_of_thirty(_crossed(document=60, annotator=3, system=4), rng)
    table = table[np.where(table["system"] % 2 == 0, table["document"] < 31, table["document"] >= 28)]
    rating = _rated(table, rng) + _effect(rng, 0.4, table, "document") + np.where(table["document"] < 30, 0.5, -0.5)
    return _of_equal_systems(study_of({"ratings": _named(table.assign(rating=rating))}))


def one_baseline(rng):
    """Every system meets only the baseline, E. A and B are equal, and best."""
    beats_baseline = np.array([0.62, 0.62, 0.30, 0.25])
    table = _crossed(document=50, system=4, turn=2).assign(annotator=rng.integers(40, size=400))
    table = table.drop_duplicates(["document", "system", "annotator"])
    won = rng.random(len(table)) < beats_baseline[table["system"]] + _effect(rng, 0.1, table, "document", "system")
    rival, is_left = NAMES[table["system"]], rng.random(len(table)) < 0.5
    choices = table[["annotator", "document"]].assign(
        left=np.where(is_left, rival, "E"), right=np.where(is_left, "E", rival), winner=np.where(won, rival, "E")
    )
    study = study_of({"preferences": choices})
    # Shares add up along a chain: A's against C is a half, plus A's against the baseline, less C's.
    truth = 0.5 + beats_baseline[0] - np.mean([*beats_baseline[1:], 0.5])
    found = _of_equal_systems(study, truth)
    del found[ANY_FALSE]
    return found | {"The baseline leads": hl.scores(study)["system"][0] == "E"}


def stories(rng, *, sizes, raters="sample"):
    """A quarter of the variance of how systems suit documents is the story's."""
    story = np.repeat(np.arange(len(sizes)), sizes)
    table = _three_of_thirty(_crossed(document=len(story), annotator=3, system=4), rng)
    table["story"] = story[table["document"]]
    rating = _rated(table, rng, by_document=0.6 * np.sqrt(0.75)) + _effect(rng, 0.3, table, "story", "system")
    if raters == "fixed":  # The truth is then about these raters, so they get no tastes of their own.
        rating = 5 + rng.normal(0, 0.9, len(table)) + _effect(rng, 0.3, table, "story", "system")
    rating += _effect(rng, 0.3, table, "story") + _effect(rng, 0.3, table, "document")
    documents = pd.DataFrame({"document": np.arange(len(story)), "part_of": story})
    ratings = _named(table.drop(columns="story").assign(rating=rating))
    return _of_equal_systems(study_of({"ratings": ratings, "documents": documents}), raters=raters)


def near_the_top(rng, *, at_top, steps):
    """That share of the ratings is the highest of ``steps``, and study.toml states no scale."""
    table = _three_of_thirty(_crossed(document=30, annotator=3, system=2), rng)
    fails = rng.random(len(table)) < (1 - at_top) * rng.gamma(4, 1 / 4, 30)[table["document"]]
    rating = np.where(fails, rng.integers(1, steps, len(table)), steps)
    truth = at_top * steps + (1 - at_top) * steps / 2
    study = study_of({"ratings": _named(table.assign(rating=rating - 1))})
    first = hl.scores(study).set_index("system").loc["A"]
    return _of_equal_systems(study, truth - 1) | {MEAN: first["ci_low"] <= truth - 1 <= first["ci_high"]}


def one_system_each(rng, *, arms):
    """Each person sees one system, on all 20 documents. For power, A is then better by 1."""
    table = _crossed(annotator=sum(arms), document=20)
    table["system"] = (table["annotator"] >= arms[0]).astype(int)
    rating = _rated(table, rng, by_document=0.2) + _effect(rng, 0.4, table, "document")
    ahead = study_of({"ratings": _named(table.assign(rating=rating + (table["system"] == 0)))})
    found = _of_equal_systems(study_of({"ratings": _named(table.assign(rating=rating))}))
    return found | {POWER: hl.compare(ahead)["separated"][0]}


_UNEQUAL = (2, 2, 3, 3, 4, 5, 6, 8, 10, 15, 25, 40)
UNEVEN = {
    "One system ran only on the easier half": easier_half,
    "The same, each system judged alone": partial(easier_half, alone=True),
    "Two batches of systems share three documents": two_batches,
    "Every system meets one baseline": one_baseline,
    "20 stories of 5 documents": partial(stories, sizes=(5,) * 20),
    'The same, `raters="fixed"`': partial(stories, sizes=(5,) * 20, raters="fixed"),
    "12 stories of 2 to 40 documents": partial(stories, sizes=_UNEQUAL),
    "95% successes": partial(near_the_top, at_top=0.95, steps=2),
    "98% successes": partial(near_the_top, at_top=0.98, steps=2),
    "88% of ratings at the top of five": partial(near_the_top, at_top=0.88, steps=5),
    "One system each, 5 people in each arm": partial(one_system_each, arms=(5, 5)),
    "The same, 3 against 12": partial(one_system_each, arms=(3, 12)),
}


def uneven_run(name, seed):
    rng = np.random.default_rng([seed, list(UNEVEN).index(name)])
    return {result: float(value) for result, value in UNEVEN[name](rng).items()}


def uneven_misses(table):
    """``table`` has a row for each design."""
    too_high = table[[FALSE, ANY_FALSE, DROPPED]].stack().loc[lambda rate: rate > 0.07]
    too_low = table[[ESTIMATE, MEAN, DIFFERENCE]].stack().loc[lambda rate: rate < 0.92]
    return [f"{design}: {name} is {rate:.1%}" for (design, name), rate in pd.concat([too_high, too_low]).items()]
