"""Did anyone answer carelessly, and would it change the results?"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.measures.agreement import by_position, mean_agreement, panels
from hlstudy.measures.columns import measure
from hlstudy.measures.comparison import scores
from hlstudy.measures.judgements import judged_by
from hlstudy.stats import careless
from hlstudy.stats.arrays import ratio
from hlstudy.stats.careless import Evidence
from hlstudy.study.judged import Judged
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.model import Study

_TASKS = {"assignments": "highlighting", **dict.fromkeys(JUDGEMENT_TABLES, "judging")}
_REASONS = {
    "random_z": "random clicker: no closer to the others than chance (z = {:.1f})",
    "first_k_share": "first-k clicker: marked just the opening sentences in {:.0%} of documents",
    "relative_time": "speeder: took {:.0%} of the usual time",
    "up_share": "always-up voter: {:.0%} of votes are up",
    "down_share": "always-down voter: {:.0%} of votes are down",
    "left_share": "always-left rater: the left side won {:.0%} of pairs",
    "right_share": "always-right rater: the right side won {:.0%} of pairs",
}
_MAIN_CHECKS = ("random_z", "up_share", "left_share")
_PEERS_FOR_A_USUAL_TIME = 5


@measure
def screen(study: Study) -> pd.DataFrame:
    """Flag random and first-k clickers, speeders, and people who always vote one way or pick one side.

    A flag is a reason to look. Nobody is excluded until study.toml says so.

    Returns
    -------
    DataFrame
        annotator, documents, status ("flagged", "ok" or "too little data"), flagged, reasons, and the
        evidence that applies: random_z, first_k_share, relative_time, up_share, down_share, left_share,
        right_share.
    """
    work = [
        getattr(study, table)[["annotator", "document", "seconds"]].assign(task=task)
        for table, task in _TASKS.items()
        if study.has(table)
    ]
    if not work:
        raise MissingData("The study has no highlights, ratings, votes or preferences.")
    visits = pd.concat(work).groupby(["annotator", "document", "task"], as_index=False)["seconds"].max()
    table = visits.groupby("annotator")["document"].nunique().rename("documents").to_frame()
    reasons: dict[str, list[str]] = {}
    judged = pd.Series(False, table.index)
    evidence = {}
    for check, people, found in _checks(study, visits, table.index):
        evidence[check] = pd.Series(found.value, people)
        if check in _MAIN_CHECKS:
            judged[people[found.judged]] = True
        for person, value in zip(people[found.flagged], found.value[found.flagged], strict=True):
            reasons.setdefault(person, []).append(_REASONS[check].format(value))
    flagged = table.index.isin(list(reasons))
    return table.assign(
        status=np.select([flagged, judged], ["flagged", "ok"], "too little data"),
        flagged=flagged,
        reasons=["; ".join(reasons.get(person, [])) for person in table.index],
        **evidence,
    ).reset_index()


@measure
def with_and_without(study: Study, flags: pd.DataFrame | None = None) -> pd.DataFrame:
    """The headline results for everyone, and without the people flagged by `screen`.

    Returns
    -------
    DataFrame
        measure, system, sample ("everyone" or "without flagged"), value, ci_low, ci_high.
    """
    flags = screen(study) if flags is None else flags
    if not flags["flagged"].any():
        raise MissingData("Nobody is flagged, so the results are the same with and without.")
    frames = []
    samples = {"everyone": study, "without flagged": study.without(flags.loc[flags["flagged"], "annotator"])}
    for sample, part in samples.items():
        if part.has("highlights"):
            mean = mean_agreement(part).rename(columns={"alpha": "value"})
            frames.append(mean.assign(measure="mean alpha", system="", sample=sample))
        for by in judged_by(part):
            means = scores(part, by=by).rename(columns={"mean": "value"})
            frames.append(means.assign(measure=f"mean {by}", sample=sample))
    table = pd.concat(frames)[["measure", "system", "sample", "value", "ci_low", "ci_high"]]
    order = table.groupby(["measure", "system"], sort=False).ngroup()
    return table.iloc[np.argsort(order, kind="stable")].reset_index(drop=True)


def _checks(study: Study, visits: pd.DataFrame, everyone: pd.Index) -> Iterator[tuple[str, pd.Index, Evidence]]:
    if study.has("highlights"):
        yield "random_z", study.grid.annotators, careless.random_clicking(panels(study), *by_position(study))
        yield "first_k_share", study.grid.annotators, _first_k(study)
    if visits["seconds"].notna().any():
        same = visits.groupby(["task", "document"])["seconds"]
        overall = visits.groupby("task")["seconds"].transform("median")
        usual = same.transform("median").where(same.transform("count") >= _PEERS_FOR_A_USUAL_TIME, overall)
        relative = ratio(visits["seconds"].to_numpy(), usual.to_numpy())
        person = everyone.get_indexer(visits["annotator"])
        yield "relative_time", everyone, careless.speeding(person, relative, len(everyone))
    if study.has("votes"):
        person, voters = pd.factorize(study.votes["annotator"])
        for check, vote in (("up_share", 1), ("down_share", -1)):
            yield (check, voters, careless.one_answer(person, study.votes["vote"].to_numpy() == vote, len(voters)))
    sided = [
        one for by in judged_by(study, first="preference") for one in study.judged(by).values() if one.views.side.any()
    ]
    if sided:
        with suppress(MissingData):
            yield from _sides(sided[0])


def _first_k(study: Study) -> Evidence:
    marks, d = panels(study), study.grid.pass_document
    k = marks.pass_marks
    opening = marks.by_pass(study.layout.position[marks.mark_unit]) == k * (k - 1) / 2
    opening = np.where((k > 0) & (k < marks.units[d]), opening, np.nan)
    hits = np.nan_to_num(opening)
    among_others = ratio(marks.by_document(hits)[d] - hits, marks.people[d] - 1)
    return careless.habit(marks.pass_annotator, opening, len(study.grid.annotators), among_others)


def _sides(judged: Judged) -> Iterator[tuple[str, pd.Index, Evidence]]:
    views, (a, b) = judged.views, judged.pairs
    lean = np.sign(judged.merit[a] - judged.merit[b]) * np.sign(views.side[a] - views.side[b])
    raters = pd.Index(judged.frame["annotator"].unique())
    for check, side in (("left_share", 1), ("right_share", -1)):
        won = np.where(lean == 0, np.nan, lean == side)
        yield check, raters, careless.habit(views.clusters.annotator[a], won, len(raters))
