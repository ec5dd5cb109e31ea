"""Did anyone answer carelessly, and would it change the results?"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.measures.marking.hits import Counts
from hlstudy.measures.marking.standards import pass_counts
from hlstudy.measures.measure import measure
from hlstudy.measures.people.agreement import pooled_agreement
from hlstudy.measures.people.rater_checks import Check, rater_evidence
from hlstudy.measures.systems.results import estimates_without
from hlstudy.stats import careless
from hlstudy.stats.arrays import Bools, Floats, Ints, ratio, total
from hlstudy.stats.careless import Evidence, Status
from hlstudy.study.keys import distinct_rows, is_among, is_first, key_codes, numbered
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.layout import Unit
from hlstudy.study.marks import Marks
from hlstudy.study.memory import release_memory, remembered
from hlstudy.study.model import Study
from hlstudy.words import share

_TASKS = {"assignments": "highlighting", **dict.fromkeys((*JUDGEMENT_TABLES, "summary_highlights"), "judging")}
_PEERS_FOR_A_USUAL_TIME = 5
_SHARE_OF_CHECKS = 0.2
"""Failing this share is flagged: any failure among five checks, but not one slip among dozens."""
_PLENTY_OF_ANSWERS = 30
_PLENTY_OF_DOCUMENTS = 15


@measure()
def screen(study: Study, *, unit: Unit | None = None, label: str | None = None, per: str | None = None) -> pd.DataFrame:
    """Flag people who seem careless. A flag is a reason to look: nobody is excluded until study.toml says so.

    The flags are for random and first-k clickers, speeders, and raters who give one answer throughout, always pick
    one side, or whose answers are reversed or unrelated to the others'. All criteria count as evidence.
    Anyone who failed a fifth or more of their attention checks is flagged too. In documents with gold, marks are
    held against that in place of the others', and the column gold_f1 has each person's F1 there.
    Readings are no evidence, so someone who only read is listed only if they had attention checks.

    Returns
    -------
    DataFrame
        annotator, documents, status, flagged, reasons, and the evidence that applies: checks_failed, random_z,
        first_k_share, relative_time, correlation (with the other raters), and the shares of one answer or one side.
        The status is "flagged", "ok", or why the person cannot be judged: "too little data", "nobody to compare with",
        "others agree too little" or "agreement at chance". annotator_ids repeats that setting: if it is
        "per_document", a row is one person's answers on one document.

    Examples
    --------
    >>> table = hl.screen(hl.simulate())
    >>> table["status"].value_counts().to_dict()
    {'ok': 355, 'flagged': 5}
    """
    if study.whole is not study:  # A slice has less evidence, and `remembered` would give it the whole study's.
        return _screened(study, unit, label)
    return _screened_once(study, unit, label).copy()


@remembered
def _screened_once(study: Study, unit: Unit | None, label: str | None) -> pd.DataFrame:
    return _screened(study, unit, label)


def _screened(study: Study, unit: Unit | None, label: str | None) -> pd.DataFrame:
    work = _work(study)
    people_of_tasks = [distinct_rows(answers, ["annotator"])["annotator"].astype("str") for _, answers in work]
    everyone = pd.Index(pd.concat(people_of_tasks).unique(), name="annotator").sort_values()

    # The largest step comes first, while the study does not yet hold its marks as arrays.
    raters = rater_evidence(study, everyone)
    release_memory()
    visits = pd.concat(_visits(answers).assign(task=task) for task, answers in work)
    visits = visits.groupby(["annotator", "document", "task"], as_index=False)["seconds"].max()
    table = visits.groupby("annotator")["document"].nunique().rename("documents").to_frame()
    checks: list[Check] = []
    judged, at_chance = np.zeros((2, len(everyone)), dtype=bool)
    plenty, plenty_compared = np.zeros((2, len(everyone)), dtype=bool)
    if study.has("checks"):
        checks.append(_failed_checks(study.checks, everyone))
        # Attention checks are all the screening that someone who only read can get.
        judged |= ~everyone.isin(visits.loc[visits["task"] != "reading", "annotator"])
    if study.marked.has("highlights"):
        marks = study.marked.marks(unit=unit, label=label)
        people = marks.annotators
        gold = pass_counts(marks, study.gold_marks(unit=unit, label=label)) if study.marked.has("gold") else None
        told = careless.GoldCounts(gold.scored, gold.both, gold.marked) if gold else None
        random = _for_everyone(careless.random_clicking(marks, *marks.by_position(), told), people, everyone)
        first_k = _for_everyone(_first_k(marks), people, everyone)
        checks += _highlighting_checks(random, first_k, "the gold and the others" if gold else "the others")
        if gold:
            checks.append(_gold_f1(gold, everyone.get_indexer(people)[marks.pass_annotator], len(everyone)))
        person = everyone.get_indexer(people)[marks.pass_annotator]
        judged |= random.judged
        plenty |= total(person, None, len(everyone)) >= _PLENTY_OF_DOCUMENTS
        plenty_compared |= total(person, marks.people[marks.pass_document] > 1, len(everyone)) >= _PLENTY_OF_DOCUMENTS
    if visits["seconds"].notna().any():
        checks.append(_speeding(visits, everyone))
    if raters:
        checks += raters.checks
        judged |= raters.judged
        at_chance |= raters.at_chance & (raters.compared > 0)
        plenty |= raters.answers >= _PLENTY_OF_ANSWERS
        plenty_compared |= raters.compared >= _PLENTY_OF_ANSWERS

    flagged = np.any([check.flagged for check in checks], axis=0)
    first_that_holds = {
        Status.FLAGGED: flagged,
        Status.AT_CHANCE: at_chance,
        Status.OK: judged,
        Status.WEAK_AGREEMENT: plenty_compared,
        Status.ALONE: plenty,
    }
    return table.assign(
        status=np.select(list(first_that_holds.values()), list(first_that_holds), Status.TOO_LITTLE),
        flagged=flagged,
        reasons=[
            "; ".join(_reason(check, person) for check in checks if check.flagged[person])
            for person in range(len(everyone))
        ],
        **{check.column: check.value for check in checks},
        annotator_ids=study.settings.annotator_ids,
    ).reset_index()


@measure()
def with_and_without(study: Study, flags: pd.DataFrame | None = None, *, per: str | None = None) -> pd.DataFrame:
    """The headline results for everyone, and without the people flagged by `screen`, for each criterion.

    Returns
    -------
    DataFrame
        measure, criterion, system, sample ("everyone" or "without flagged"), value, ci_low, ci_high, and best
        (the better end of the scores, "high" or "low").

    Examples
    --------
    >>> table = hl.with_and_without(hl.simulate())
    >>> table[["measure", "sample", "value"]].head(2).round(2)
            measure           sample  value
    0  pooled alpha         everyone   0.16
    1  pooled alpha  without flagged   0.16
    """
    flags = screen(study) if flags is None else flags
    if not flags["flagged"].any():
        raise MissingData("Nobody is flagged, so the results are the same with and without.")
    flagged = flags.loc[flags["flagged"], "annotator"]
    frames = []
    for kind in study.split("by") if study.kinds else ():
        # This fit comes first since it is not kept, as everyone's is.
        without = []
        with suppress(MissingData):
            without.append(_mean_scores(estimates_without(kind, flagged), "without flagged"))
        release_memory()
        frames += [_mean_scores(estimates_without(kind, ()), "everyone"), *without]
    samples = {"everyone": study, "without flagged": study.without(flagged)}
    marked = {sample: part.marked for sample, part in samples.items() if part.marked.has("highlights")}
    alphas = [_pooled_alpha(part, study.marked.unit, sample) for sample, part in marked.items()]
    table = pd.concat([*alphas, *frames])[
        ["measure", "criterion", "system", "sample", "value", "ci_low", "ci_high", "best"]
    ]
    order = table.groupby(["measure", "criterion", "system"], sort=False).ngroup()
    return table.iloc[np.argsort(order, kind="stable")].reset_index(drop=True)


def _reason(check: Check, person: int) -> str:
    value = check.value[person]
    return check.reason.replace("{:.0%}", share(value)).format(value)  # A share is rounded in one way everywhere.


def _pooled_alpha(study: Study, unit: Unit, sample: str) -> pd.DataFrame:
    pooled = pd.DataFrame([pooled_agreement(study.marks(unit=unit))]).rename(columns={"alpha": "value"})
    return pooled.assign(measure="pooled alpha", criterion="", system="", sample=sample, best="high")


def _mean_scores(means: pd.DataFrame, sample: str) -> pd.DataFrame:
    names = means["score_name"].where(means["by"] == "ranking", "mean " + means["by"])
    of_readings = means["criterion"].map({"time": "mean log seconds", "comprehension": "share of right answers"})
    names = names.mask(means["by"] == "reading", of_readings)
    return means.rename(columns={"low": "ci_low", "high": "ci_high"}).assign(measure=names, sample=sample)


def _work(study: Study) -> list[tuple[str, pd.DataFrame]]:
    """Each table that says who worked on what, after the name of its task."""
    work = [(task, study.stored(table)) for table, task in _TASKS.items() if study.has(table)]
    checked_readers = study.readings[study.readings["annotator"].isin(study.checks["annotator"].unique())]
    if len(checked_readers):
        work.append(("reading", checked_readers.assign(seconds=np.nan)))
    if not work and study.has("readings"):
        raise MissingData(
            "Readers are screened only by attention checks, and the study has none. "
            "Their times and quiz scores are the results, so neither is held against them."
        )
    if not work:
        raise MissingData("The study has no highlights, ratings, votes, preferences or rankings.")
    return work


def _visits(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each person and document, with the longest time that any of its answers gives."""
    visit = key_codes(answers, ["annotator", "document"])
    seconds = answers["seconds"].groupby(visit).max().to_numpy()
    return answers.loc[is_first(visit), ["annotator", "document"]].astype("str").assign(seconds=seconds)


def _for_everyone(found: Evidence, people: pd.Index, everyone: pd.Index) -> Evidence:
    value: Floats = pd.Series(found.value, people).reindex(everyone).to_numpy()
    judged: Bools = is_among(everyone, people[found.judged])
    return Evidence(value, judged, is_among(everyone, people[found.flagged]))


def _highlighting_checks(random: Evidence, first_k: Evidence, guide: str) -> Iterator[Check]:
    reason = f"random clicker: no closer to {guide} than chance (z = {{:.1f}})"
    yield Check("random_z", random.value, random.flagged, reason)
    reason = "first-k clicker: marked just the opening in {:.0%} of documents"
    yield Check("first_k_share", first_k.value, first_k.flagged, reason)


def _gold_f1(gold: Counts, person: Ints, people: int) -> Check:
    """For the reader only: honest people differ too much in how much they mark for a low F1 to be a flag."""
    both, size = (total(person, gold.scored * count, people) for count in (gold.both, gold.picked + gold.marked))
    return Check("gold_f1", ratio(2 * both, size), np.zeros(people, dtype=bool), "")


def _failed_checks(checks: pd.DataFrame, everyone: pd.Index) -> Check:
    failures = (~checks["passed"]).groupby(checks["annotator"])
    failed = failures.sum().reindex(everyone, fill_value=0).to_numpy()
    flagged = (failures.mean().reindex(everyone) >= _SHARE_OF_CHECKS).to_numpy()
    return Check("checks_failed", failed, flagged, "attention check failure: failed {:.0f}")


def _speeding(visits: pd.DataFrame, everyone: pd.Index) -> Check:
    same = visits.groupby(["task", "document"])["seconds"]
    overall = visits.groupby("task")["seconds"].transform("median")
    usual = same.transform("median").where(same.transform("count") >= _PEERS_FOR_A_USUAL_TIME, overall)
    relative = ratio(visits["seconds"].to_numpy(), usual.to_numpy())
    found = careless.speeding(numbered(visits["annotator"], everyone), relative, len(everyone))
    return Check("relative_time", found.value, found.flagged, "speeder: took {:.0%} of the usual time")


def _first_k(marks: Marks) -> Evidence:
    d = marks.pass_document
    k = marks.pass_marks
    position = marks.mark_unit - marks.layout.offsets[d[marks.mark_pass]]
    opening = marks.by_pass(position) == k * (k - 1) / 2
    opening = np.where((k > 0) & (k < marks.units[d]), opening, np.nan)
    hits = np.nan_to_num(opening)
    among_others = ratio(marks.by_document(hits)[d] - hits, marks.people[d] - 1)
    return careless.habit(marks.pass_annotator, opening, len(marks.annotators), among_others)
