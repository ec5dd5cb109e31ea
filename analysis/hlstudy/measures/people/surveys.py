"""Who took part, and did their answers change from before to after?"""

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.measures.columns import with_holm, with_interval
from hlstudy.measures.measure import measure
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.one_way import sample_mean
from hlstudy.stats.signed_rank import signed_rank_p
from hlstudy.study.building.cells.cells import plain_numbers
from hlstudy.study.building.people.publishable import RARE, withheld
from hlstudy.study.keys import is_among
from hlstudy.study.kinds import TASK_TABLES
from hlstudy.study.model import Study
from hlstudy.study.responses import BEST_END

_MOST_ANSWERS = 8
_UP = {None: "higher", "high": "better", "low": "worse"}
_DOWN = {None: "lower", "high": "worse", "low": "better"}
SIGNED_RANK = "Before and after answers are paired by person and compared by Wilcoxon's (1945) signed-rank test."


@measure()
def survey_answers(study: Study, *, per: str | None = None) -> pd.DataFrame:
    """How often each answer was given before and after, among people who gave both.

    Returns
    -------
    DataFrame
        item, phase, answer, order (its number, or its place on the scale), people, share.

    Examples
    --------
    >>> table = hl.survey_answers(hl.simulate())
    >>> table[["phase", "answer", "people"]].head(3)
        phase answer  people
    0  before      1     138
    1   after      1     166
    2  before      2      91
    """
    paired = _paired(study).melt(["annotator", "item"], ["before", "after"], "phase", "answer")
    scale = study.settings.survey.scale
    items = paired.groupby("item", sort=False)
    paired["answer"] = pd.concat([withheld(rows["answer"], rows["annotator"], scale) for _, rows in items])
    paired["value"] = _values(paired["answer"], paired["item"], study)
    counts = paired.groupby(["item", "phase", "answer", "value"], sort=False, dropna=False).size()
    counts = counts.rename("people").reset_index().sort_values(["value", "answer"], kind="stable")
    counts["share"] = counts["people"] / counts.groupby(["item", "phase"])["people"].transform("sum")
    order = pd.Index(paired["item"].unique()).get_indexer(counts["item"])
    return counts.iloc[np.argsort(order, kind="stable")].rename(columns={"value": "order"}).reset_index(drop=True)


@measure(caption="Survey answers before and after, with signed-rank tests.", methods=SIGNED_RANK)
def survey_shift(study: Study, *, confidence_level: float = 0.95, per: str | None = None) -> pd.DataFrame:
    """Each item's change from before to after, paired by person, with Wilcoxon's signed-rank test.

    Returns
    -------
    DataFrame
        item, people, before, after (means), change, ci_low, ci_high, note, p, p_adjusted (Holm), direction:
        "higher" or "lower", or "better" or "worse" once study.toml says which end is best, or "no clear change".
        In the comparison task's own ranking, the lowest is always best.

    Examples
    --------
    >>> table = hl.survey_shift(hl.simulate())
    >>> table[["before", "after", "direction"]].head(2).round(1)
       before  after direction
    0     1.7    1.6    better
    1     2.5    2.3    better
    """
    rows = []
    for item, answers in _paired(study).groupby("item", sort=False):
        before, after = (_values(answers[phase], answers["item"], study) for phase in ("before", "after"))
        usable = before.notna() & after.notna()
        change = (after - before)[usable].to_numpy().round(9)
        row = {"item": item, "people": len(change), "before": before[usable].mean(), "after": after[usable].mean()}
        row |= with_interval("change", sample_mean(change, Caveat.ONE_PERSON), confidence_level)
        if not usable.all():
            row["note"] = f"{(~usable).sum()} left out: not numbers, and not in [survey] scale in study.toml"
        rows.append(row | {"p": signed_rank_p(change)})
    shift = with_holm(pd.DataFrame(rows))
    ranked = _ranked_items(study)
    best = ["low" if item in ranked else study.settings.survey.best for item in shift["item"]]
    up, down = np.array([_UP[end] for end in best]), np.array([_DOWN[end] for end in best])
    clear = shift["p_adjusted"] < 1 - confidence_level
    cases = [shift["p"].isna(), ~clear, shift["change"] > 0]
    return shift.assign(direction=np.select(cases, ["not tested", "no clear change", up], down))


@measure(caption="Who took part.")
def participants(study: Study, *, per: str | None = None) -> pd.DataFrame:
    """The profile answers of the people who did a task, or of all who answered if none of them can be linked.

    An item with many answers has its numbers put into bands, or its rare answers merged.

    Returns
    -------
    DataFrame
        item, answer, people, share.

    Examples
    --------
    >>> table = hl.participants(hl.simulate())
    >>> table[["item", "answer", "people"]].head(3)
      item      answer  people
    0  age    18 to 29     132
    1  age    30 to 44     140
    2  age  45 or over      88
    """
    profile = study.survey[study.survey["phase"] == "profile"]
    if profile.empty:
        raise MissingData("The study has no survey answers with the phase 'profile'.")
    active = is_among(
        profile["annotator"], [who for task in TASK_TABLES for who in study.stored(task)["annotator"].unique().tolist()]
    )
    frames = []
    for item, rows in (profile[active] if active.any() else profile).groupby("item", sort=False):
        counts = _counted(withheld(rows["answer"], rows["annotator"], _options(study, item)))
        frames.append(pd.DataFrame({"item": item, "answer": counts.index.astype("str"), "people": counts.array}))
    table = pd.concat(frames, ignore_index=True)
    return table.assign(share=table["people"] / table.groupby("item")["people"].transform("sum"))


def _options(study: Study, item: str) -> tuple[str, ...]:
    return next((question.options for question in study.settings.collect.profile if question.item == item), ())


def _counted(answers: pd.Series) -> pd.Series:
    if answers.nunique() <= _MOST_ANSWERS:
        return answers.value_counts().sort_index()
    numbers = pd.to_numeric(answers, errors="coerce")
    if numbers.notna().all():
        bands = numbers.groupby(pd.qcut(numbers, 4, duplicates="drop"), observed=True).agg(["min", "max", "size"])
        return pd.Series(bands["size"].array, [f"{a:g} to {b:g}" for a, b in bands[["min", "max"]].to_numpy()])
    counts = answers.value_counts()
    common = counts[(counts > 1) & (counts.index != RARE)].head(_MOST_ANSWERS - 1)
    return pd.concat([common, pd.Series({RARE: counts.sum() - common.sum()})])


def _paired(study: Study) -> pd.DataFrame:
    study.require("survey")
    before, after = (
        study.survey.loc[study.survey["phase"] == phase, ["annotator", "item", "answer"]].rename(
            columns={"answer": phase}
        )
        for phase in ("before", "after")
    )
    paired = before.merge(after)
    if paired.empty:
        raise MissingData("Nobody answered the same survey item both before and after.")
    return paired


def _ranked_items(study: Study) -> set[str]:
    """The items of the comparison task's ranking, to which ``[survey]`` in study.toml does not apply."""
    survey = study.survey
    return set(survey.loc[survey[BEST_END] == "low", "item"]) if BEST_END in survey else set()


def _values(answers: pd.Series, items: pd.Series, study: Study) -> pd.Series:
    """Answers as numbers: their place on the scale in study.toml, from 1, or else as written."""
    scale = {label.lower(): place for place, label in enumerate(study.settings.survey.scale, start=1)}
    places = answers.str.lower().map(scale).astype(float).mask(items.isin(_ranked_items(study)))
    return places.fillna(plain_numbers(answers))
