"""Prolific's demographic export, as the profile phase of the survey."""

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.sheets import Sheet, plain
from hlstudy.study.schema import ROW

VOCABULARY = ("Participant id", "Submission id", "Status")
_BOOKKEEPING = ("submissionid", "sessionid", "participantid", "timetaken", "completioncode", "enteredcode")


def read(sheet: Sheet, context: Context) -> Export | None:
    """People who revoked consent are left out of every table, and expired values out of this one."""
    if not (sheet.find("Participant id") and sheet.find("Submission id", "session_id") and sheet.find("Status")):
        return None
    people = sheet.cells("Participant id")
    cells = pd.DataFrame({column: sheet.cells(column) for column in sheet.columns})
    revoked = cells.isin(["CONSENT_REVOKED", "CONSENT REVOKED"]).any(axis=1)
    context.reading.withdrawn |= dict.fromkeys(people[revoked], "consent revoked")
    sheet = context.keep(sheet, revoked, people, "consent revoked")

    def standard() -> None:
        items = [
            column
            for column in sheet.columns
            if plain(column) not in _BOOKKEEPING and not column.lower().endswith((" at", "time"))
        ]
        wide = cells.loc[~revoked, items].assign(annotator=people, **{ROW: sheet.frame[ROW]})
        long = wide.melt(["annotator", ROW], var_name="item", value_name="answer").dropna(subset="answer")
        expired = long["answer"].isin(["DATA_EXPIRED", "DATA EXPIRED"])
        context.reading.drop("survey", long[expired], "a value that Prolific marks expired", file=sheet.name)
        context.add("survey", long[~expired].assign(phase="profile"), sheet.name, "Prolific")

    return Export("Prolific", sheet, {"annotator": people[~revoked]}, standard, ("survey",))
