"""`hlstudy status`. It prints real ids, which is why none of it goes into the report."""

import math
import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from hlstudy.findings import race as findings
from hlstudy.measures.systems.best import collection, race_so_far
from hlstudy.measures.systems.progress import views_lacking, views_so_far
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import read_study, stores_of
from hlstudy.readers.tools.prolific import FAILED
from hlstudy.readers.tools.sessions import failed_checks, read_sessions
from hlstudy.study.building.people.person_key import PROLIFIC_ID, Keys, person_key
from hlstudy.study.model import Study
from hlstudy.study.settings.whole import Settings, read_settings
from hlstudy.views.tables import not_a_formula
from hlstudy.words import count

COLUMNS = ["participant", "platform", "assignment", "task", "documents", "finished", "checks_failed", "minutes"]
_NO_TARGET = "Collection is closed: no server is running, and study.toml sets no target."


def main(options: Namespace) -> None:
    paths = StudyPaths.of(options.study)
    settings = read_settings(paths.settings)
    # Leaving someone out of the analysis changes neither the work that they did nor the checks that they failed.
    everyone = {
        "anonymize": False,
        "exclude": settings.exclude.model_copy(update={"annotators": ()}),
        "read": settings.read.model_copy(update={"prolific_keep": tuple(FAILED.values())}),
    }
    study = read_study(paths, settings.model_copy(update=everyone))
    stores = stores_of(paths, settings)
    sessions = _with_counts(read_sessions(stores), failed_checks(stores), study)
    if options.csv:
        _write_csv(sessions)
    else:
        print("\n".join(_report(sessions, study, settings)))
        # The rest is what the report says, so it leaves out whoever the report leaves out.
        analysed = read_study(paths, settings)
        state = collection(analysed)
        if state["open"].item():
            print(findings.collection(state))
        elif len(sessions):
            print("Collection is complete." if settings.collect.views or state["adaptive"].item() else _NO_TARGET)
        if state["racing"].item() and (settings.collect.goal == "best" or "compare" in set(sessions["task"])):
            print("\n".join(_race(analysed)))


def _with_counts(sessions: pd.DataFrame, failed_here: list[str], study: Study) -> pd.DataFrame:
    keys = Keys(study.identities["original"], sessions["participant"])
    failed = Counter(map(keys.of, study.checks.loc[~study.checks["passed"], "annotator"]))
    # Whoever withdrew consent is in no table, which must not clear their failures and get them approved.
    failed |= Counter(map(keys.of, failed_here))
    return sessions.assign(
        documents=[len(viewed) for viewed in sessions["viewed"]],
        checks_failed=[failed[keys.of(who)] for who in sessions["participant"]],
    )


def _write_csv(sessions: pd.DataFrame) -> None:
    table = sessions[COLUMNS].assign(finished=sessions["finished"].map({True: "true", False: "false"}))
    for column in ("participant", "platform", "assignment", "task"):
        table[column] = table[column].astype("str").map(not_a_formula, na_action="ignore")
    table.to_csv(sys.stdout, index=False, float_format="%.2f", lineterminator="\n")


def _report(sessions: pd.DataFrame, study: Study, settings: Settings) -> Iterator[str]:
    if settings.simulated:
        yield "This study is simulated."
    if sessions.empty:
        yield "Nobody has begun a task yet. `hlstudy serve` starts one."
    for task, own in sessions.groupby("task", sort=False):
        yield f"Task: {task}"
        yield f"  {_views(str(task), study)}"
        yield from (f"  {line}" for line in _people(own, settings))
        yield from _to_pay(own[own["finished"]])
        yield from _to_review(own)
        yield ""


def _race(study: Study) -> Iterator[str]:
    race = race_so_far(study)
    if race is None:
        yield "The race has not begun: no two systems have been judged."
        return
    yield f"The race: {findings.best(race)}"
    shown = race[["system", "status", "views", "behind", "may_lead_by"]].replace(math.inf, math.nan)
    yield from (f"  {line}" for line in shown.to_string(index=False, float_format="%.2f", na_rep="?").splitlines())


def _views(task: str, study: Study) -> str:
    views, target = views_so_far(study).get(task, {}), study.settings.collect.views
    of_summaries = any(isinstance(viewed, tuple) for viewed in views)
    one, many = ("summary", "summaries") if of_summaries else ("document", "documents")
    if target is None or not views:
        return f"{count(sum(views.values()), 'view')} of {count(sum(map(bool, views.values())), one, many)}."
    lacking, wanted = views_lacking(target, views, views.__getitem__), target * len(views)
    return (
        f"{wanted - sum(lacking.values()):,} of {count(wanted, 'view')}. "
        f"{many.capitalize()} at the target of {target:,}: {len(views) - len(lacking):,} of {len(views):,}."
    )


def _people(sessions: pd.DataFrame, settings: Settings) -> Iterator[str]:
    finished, others = sessions[sessions["finished"]], sessions[~sessions["finished"]]
    hold = settings.collect.hold_minutes
    recent = int((others["last_seen"] > time.time() - 60 * hold).sum())
    yield (
        f"{len(sessions):,} began: {len(finished):,} finished, {len(others) - recent:,} dropped out, "
        f"{recent:,} unfinished but seen in the last {hold:g} minutes."
    )
    if len(finished):
        yield f"Median time of those who finished: {finished['minutes'].median():.1f} minutes."


def _to_pay(finished: pd.DataFrame) -> Iterator[str]:
    """Prolific's bulk approval takes participant ids. Each list has a line of its own, so that it can be copied."""
    passed = finished[finished["checks_failed"] == 0]
    for platform, people in passed.groupby("platform"):
        heading, ids = f"platform: {platform or 'not recorded'}", people["participant"].tolist()
        if platform == "prolific":
            heading = "paste into Prolific's bulk approval"
            ids = [person_key(who) if PROLIFIC_ID.fullmatch(person_key(who)) else who for who in ids]
        yield f"  Finished and failed no check ({len(ids):,}; {heading}):"
        yield ",".join(ids)


def _to_review(sessions: pd.DataFrame) -> Iterator[str]:
    """People whose pay needs a decision. Nobody is in two lists."""
    finished, failed = sessions["finished"], sessions["checks_failed"] > 0
    lists = {
        "Finished, but failed a check": finished & failed,
        "Did every document, but not the last screen, so got no code": ~finished & sessions["did_all"],
        "Failed a check, and did not finish": ~finished & ~sessions["did_all"] & failed,
    }
    for heading, listed in lists.items():
        if listed.any():
            yield f"  {heading} ({listed.sum():,}; review each):"
            for row in sessions[listed].itertuples():
                yield f"    {row.participant}: {row.checks_failed or 'no check'} failed"
