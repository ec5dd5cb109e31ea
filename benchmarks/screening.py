"""How often does `screen` catch planted careless raters, and how often does it wrong honest ones?

    python benchmarks/screening.py [studies of each design and kind of rater]

The studies are simulated. In each, a tenth of the answers are missing and people differ in skill, leniency and taste.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import hlstudy as hl

CARELESS = ("one answer", "reversed", "unrelated")


@dataclass(frozen=True)
class Panel:
    name: str
    table: str
    raters: int
    documents: int
    per_document: int
    systems: int
    criteria: int = 1
    noise: float = 0.9
    """Against a true quality with a standard deviation of 1."""
    middle: float = 3.0
    """The mean rating, before it is rounded and cut to the scale of 1 to 5."""


PANELS = (
    Panel("3 experts, 4 criteria", "ratings", 3, 50, 3, 6, criteria=4),
    Panel("3 experts, 120 ratings each", "ratings", 3, 30, 3, 4),
    Panel("3 experts, most ratings are 5", "ratings", 3, 50, 3, 6, criteria=2, middle=5.2),
    Panel("8 raters, 60 ratings each", "ratings", 8, 30, 4, 4),
    Panel("200 workers, 60 ratings each", "ratings", 200, 1000, 3, 4),
    Panel("200 workers, most ratings are 5", "ratings", 200, 1000, 5, 4, criteria=2, middle=5.2),
    Panel("3 experts, 30 rankings each", "rankings", 3, 30, 3, 5),
    Panel("60 workers, 15 rankings each", "rankings", 60, 300, 3, 5),
    Panel("3 experts, 200 preferences each", "preferences", 3, 200, 3, 2),
    Panel("100 workers, 80 preferences each", "preferences", 100, 1600, 5, 2),
    Panel("100 workers, 120 votes each", "votes", 100, 400, 5, 6),
    Panel("200 workers, 12 ratings each", "ratings", 200, 200, 3, 4),
)


def judgements(panel, rng, careless=None, planted=0):
    """A table of judgements, in which the first ``planted`` raters are careless in the given way."""
    rater = rng.random((panel.documents, panel.raters)).argsort(axis=1)[:, : panel.per_document]
    shape = (*rater.shape, panel.systems, panel.criteria)

    def normal(*size):
        """Half of the variance is shared by the criteria."""
        return (rng.normal(size=(*size, 1)) + rng.normal(size=(*size, panel.criteria))) / np.sqrt(2)

    quality = 0.5 * normal(panel.systems) + 0.87 * normal(panel.documents, 1, panel.systems)
    skill = rng.lognormal(0, 0.2, panel.raters)[rater][..., None, None]
    taste = 0.25 * normal(panel.raters, panel.systems)[rater] + 0.25 * normal(*rater.shape, 1)
    seen = quality + taste + panel.noise / skill * normal(*shape[:-1])
    bad = np.broadcast_to((rater < planted)[..., None, None], shape)
    if careless == "unrelated":
        seen = np.where(bad, 1.4 * normal(*shape[:-1]), seen)
    leniency = rng.normal(0, 0.5, panel.raters)[rater][..., None, None]

    if panel.table == "ratings":
        answer = np.clip(np.round(panel.middle + leniency + 0.9 * seen), 1, 5)
        opposite, same = 6 - answer, rng.integers(1, 6, panel.raters)[rater][..., None, None]
    elif panel.table == "rankings":
        answer = rankdata(-seen, axis=2)
        opposite, same = panel.systems + 1 - answer, np.arange(1, panel.systems + 1)[:, None]
    elif panel.table == "votes":
        answer = np.sign(0.4 + leniency + seen)
        opposite, same = -answer, rng.choice([1, -1], panel.raters)[rater][..., None, None]
    else:
        gap = seen - seen[:, :, ::-1]
        answer = np.where(np.abs(gap) < 0.3, 0, np.sign(gap))
        opposite, same = -answer, 0
    answer = np.where(bad, {"reversed": opposite, "one answer": same}.get(careless, answer), answer)

    document, slot, system, criterion = (index.ravel() for index in np.indices(shape))
    table = pd.DataFrame({"annotator": rater[document, slot], "document": document, "criterion": criterion})
    answer, kept = answer.ravel(), rng.random(len(table)) > 0.1
    if panel.table == "ratings":
        return table.assign(system=system, rating=answer)[kept]
    if panel.table == "rankings":
        return table.assign(system=system, rank=answer)[(rng.random(rater.shape) > 0.1)[document, slot]]
    if panel.table == "votes":
        return table.assign(system=system % 2, sentence=system, vote=answer.astype(int))[kept]
    left = rng.choice(["A", "B"], len(table))
    winner = np.select([answer > 0, answer < 0], ["A", "B"], "tie")
    return table.assign(left=left, right=np.where(left == "A", "B", "A"), winner=winner)[kept & (system == 0)]


def study_of(panel, table):
    return hl.Study.from_frames(**{panel.table: table}, language="en", anonymize=False)


def with_random_batch(panel, rng):
    """An honest batch, and one as large in which other people answer at random on other documents."""
    batch = judgements(panel, rng, "unrelated", panel.raters)
    batch = batch.assign(annotator=batch["annotator"] + panel.raters, document=batch["document"] + panel.documents)
    return pd.concat([judgements(panel, rng), batch])


def flagged(panel, table):
    flags = hl.screen(study_of(panel, table))
    return flags["annotator"].astype(int).to_numpy(), flags["flagged"].to_numpy()


def rates(panel, studies, rng):
    """The share caught of each kind, and the share of honest raters flagged, alone and beside the worst kind."""
    planted, row, wronged = max(panel.raters // 10, 1), {}, {}
    for careless in (*CARELESS, None):
        count = planted if careless else 0
        runs = [flagged(panel, judgements(panel, rng, careless, count)) for _ in range(studies)]
        rater, flag = map(np.concatenate, zip(*runs, strict=True))
        wronged[careless] = flag[rater >= count].mean()
        if careless:
            row[careless] = flag[rater < count].mean()
    return row | {"honest, alone": wronged.pop(None), "honest, beside them": max(wronged.values())}


def batch_rates(panel, studies, rng):
    """What is said where everyone answers at random, and where one batch of two does."""
    warned, blamed, in_batch, beside = [], [], [], []
    for _ in range(studies):
        study = study_of(panel, judgements(panel, rng, "unrelated", panel.raters))
        warned.append(bool(hl.findings.at_chance(hl.rater_agreement(study))))
        blamed.append(hl.screen(study)["flagged"].mean())
        rater, flag = flagged(panel, with_random_batch(panel, rng))
        in_batch.append(flag[rater >= panel.raters].mean())
        beside.append(flag[rater < panel.raters].mean())
    found = {"all random: warned": warned, "blamed": blamed, "random batch: caught": in_batch, "honest": beside}
    return {name: np.mean(shares) for name, shares in found.items()}


if __name__ == "__main__":
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    rng, found = np.random.default_rng(0), {}
    for panel in PANELS:
        runs = studies * 10 if panel.raters < 10 else studies  # Few raters need more studies for as precise a rate.
        found[panel.name] = rates(panel, runs, rng) | batch_rates(panel, runs, rng)
    print(pd.DataFrame(found).T.to_string(float_format="{:.1%}".format))
