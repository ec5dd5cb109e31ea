"""Who began and finished each task of `hlstudy serve`, from the stored steps."""

import json
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import Any

import pandas as pd

from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File
from hlstudy.readers.tools import collected
from hlstudy.study.building.people.person_key import PROLIFIC_ID, person_key
from hlstudy.study.settings.read import ReadSettings

_MTURK_WORKER, _MTURK_ASSIGNMENT = re.compile(r"A[0-9A-Z]+"), re.compile(r"[0-9A-Z]{30}")
_COLUMNS = ["participant", "platform", "assignment", "task", "viewed", "did_all", "finished", "minutes", "last_seen"]


def read_sessions(stores: list[File]) -> pd.DataFrame:
    """A row for each person and task. ``viewed`` has the documents that they answered, less attention checks.

    ``did_all`` says whether they answered the last document that was meant for them.
    """
    steps: defaultdict[tuple[str, str], list[sqlite3.Row]] = defaultdict(list)
    spelling: dict[str, str] = {}
    for file in stores:
        with closing(sqlite3.connect(":memory:")) as copy:
            collected.copy_store(file, copy)
            copy.row_factory = sqlite3.Row
            for step in copy.execute("SELECT * FROM steps ORDER BY id"):
                who = spelling.setdefault(person_key(step["annotator"]), step["annotator"].rstrip("."))
                steps[who, step["task"]].append(step)
    rows = [_session(who, task, own) for (who, task), own in steps.items()]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"participant": "str", "did_all": bool, "finished": bool})


def failed_checks(stores: list[File]) -> list[str]:
    """Who failed, once for each failed check. The stores also have people whom the study's tables leave out."""
    context = Context(ReadSettings())
    for file in stores:
        with closing(sqlite3.connect(":memory:")) as copy:
            collected.copy_store(file, copy)
            copy.execute("DELETE FROM steps WHERE json_extract(content, '$.check') IS NULL")
            collected.add_responses(copy, file.name, context)
    checks = [part.frame for part in context.reading.parts if part.table == "checks"]
    return [who for table in checks for who in table.loc[~table["passed"].astype(int).astype(bool), "annotator"]]


def _session(who: str, task: str, steps: list[sqlite3.Row]) -> dict[str, Any]:
    answered = [step for step in steps if step["answer"] is not None]
    views = [step for step in answered if step["kind"] == task and "check" not in json.loads(step["content"])]
    places = [json.loads(step["content"]) for step in answered if step["kind"] == task]
    # The last screen was also shown to people for whom no document was left.
    worked_as = {step["annotator"] for step in views}
    ends = [step for step in answered if step["kind"] == "done" and step["annotator"] in worked_as]
    # Of several spellings, the one that finished has the assignment to pay and the time that it took.
    visit = [step for step in steps if step["annotator"] == (ends or views or steps)[0]["annotator"]]
    assignment = next((step["assignment"].rstrip(".") for step in reversed(visit) if step["assignment"]), "")
    consent: dict[str, Any] = next((json.loads(step["content"]) for step in visit if step["kind"] == "consent"), {})
    times = [step["answered_at"] or step["shown_at"] for step in visit]
    end = ends[0]["answered_at"] if ends else max(times)
    return {
        "participant": who,
        "platform": consent.get("platform") or _certain_platform(who, assignment),
        "assignment": assignment,
        "task": task,
        "viewed": {step["document"] for step in views},
        "did_all": any(place["n"] == place["total"] for place in places if "total" in place),
        "finished": bool(ends),
        "minutes": (end - visit[0]["shown_at"]) / 60,
        "last_seen": max(step["answered_at"] or step["shown_at"] for step in steps),
    }


def _certain_platform(who: str, assignment: str) -> str:
    """For stores that do not say. Only Prolific and MTurk give an assignment, and their ids look different."""
    if assignment and PROLIFIC_ID.fullmatch(person_key(who)):
        return "prolific"
    if _MTURK_WORKER.fullmatch(who) and _MTURK_ASSIGNMENT.fullmatch(assignment):
        return "mturk"
    return "link" if who.startswith("link-") else ""
