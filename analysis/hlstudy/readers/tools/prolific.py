"""Prolific's demographic export: who counts, and the profile phase of the survey."""

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.opening.files import Unreadable
from hlstudy.readers.opening.sheets import Sheet, plain
from hlstudy.study.building.people.person_key import person_key
from hlstudy.study.schema import ROW

VOCABULARY = ("Participant id", "Submission id", "Status")
_TOOL = "Prolific"
_BOOKKEEPING = ("submissionid", "sessionid", "participantid", "timetaken", "completioncode", "enteredcode")
_REVOKED = "consent revoked"
_COMPLETE = ("approved", "partiallyapproved", "awaitingreview", "processing")
_UNDER_WAY = ("active", "reserved")
FAILED = {plain(status): status for status in ("rejected", "returned", "timed out", "screened out")}


def read(sheet: Sheet, context: Context) -> Export | None:
    """People who revoked consent, or whose submissions all failed, are left out of every table."""
    if not (sheet.find("Participant id") and sheet.find("Submission id", "session_id") and sheet.find("Status")):
        return None
    people = sheet.cells("Participant id")
    cells = pd.DataFrame({column: sheet.cells(column) for column in sheet.columns})
    revoked = cells.map(plain, na_action="ignore").eq(plain(_REVOKED)).any(axis=1)
    context.reading.withdrawn |= dict.fromkeys(map(person_key, people[revoked].dropna()), _REVOKED)
    sheet = context.keep(sheet, revoked, people, _REVOKED)
    sheet = _without_failed(sheet, context)
    people = people[sheet.frame.index]

    def standard() -> None:
        items = [
            column
            for column in sheet.columns
            if plain(column) not in _BOOKKEEPING and not column.lower().endswith((" at", "time"))
        ]
        wide = cells.loc[sheet.frame.index, items].assign(annotator=people, **{ROW: sheet.frame[ROW]})
        long = wide.melt(["annotator", ROW], var_name="item", value_name="answer").dropna(subset="answer")
        expired = long["answer"].isin(["DATA_EXPIRED", "DATA EXPIRED"])
        context.reading.drop("survey", long[expired], "a value that Prolific marks expired", file=sheet.name)
        context.add("survey", long[~expired].assign(phase="profile"), sheet.name, _TOOL)

    return Export(_TOOL, sheet, {"annotator": people}, standard, ("survey",))


def _without_failed(sheet: Sheet, context: Context) -> Sheet:
    """The submissions that count. Whoever has none, in this file or another, is withdrawn."""
    people, statuses = sheet.cells("Participant id").map(person_key, na_action="ignore"), sheet.keywords("Status")
    unknown = ~statuses.isin([*_COMPLETE, *_UNDER_WAY, *FAILED])
    if unknown.any():
        remedy = "Write APPROVED if the submission counts, and REJECTED if not."
        raise Unreadable(sheet.name, "not a status that Prolific gives", remedy, int(sheet.frame[ROW][unknown].iloc[0]))
    failed = {key: status for key, status in FAILED.items() if status not in context.settings.prolific_keep}
    counted = set(people[~statuses.isin(failed)])
    for part in context.reading.parts:
        if part.read_as.startswith(_TOOL) and "annotator" in part.frame:
            counted.update(map(person_key, part.frame["annotator"].dropna()))
    withdrawn = context.reading.withdrawn
    for key, status in failed.items():
        reason = f"{status} on Prolific"
        for person in people[statuses == key].dropna():
            withdrawn.setdefault(person, reason)
        sheet = context.keep(sheet, sheet.keywords("Status") == key, sheet.cells("Participant id"), reason)
    for person in counted:
        if withdrawn.get(person, "").endswith(" on Prolific"):
            del withdrawn[person]
    return sheet
