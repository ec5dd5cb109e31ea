"""Qualtrics survey exports. Which question is which phase takes a mapping."""

from dataclasses import dataclass, field, replace

import pandas as pd

from hlstudy.readers.context import Context, Export
from hlstudy.readers.opening.sheets import Sheet, plain
from hlstudy.study.schema import ROW

VOCABULARY = ("ResponseId", "StartDate", "EndDate", "V1", "V2")
_TOOL = "Qualtrics"
_PERSONAL = (
    *("ipaddress", "locationlatitude", "locationlongitude", "locationaccuracy"),
    *("recipientlastname", "recipientfirstname", "name"),
)
_BOOKKEEPING = (
    *("startdate", "enddate", "status", "progress", "durationinseconds", "finished", "recordeddate", "responseid"),
    *("responseset", "distributionchannel", "userlanguage"),
)
# A status is a sum of flags: 1 preview, 2 test, 4 imported, 8 spam, 16 offline, 32 employee survey.
_PREVIEW_TEST_OR_SPAM = 1 | 2 | 8
_SKIPPED = r"[-−]99(?:[.,]0+)?"


@dataclass(frozen=True, eq=False)
class Responses(Sheet):
    """A Qualtrics sheet. ``questions`` has each column's text from the second header row."""

    questions: dict[str, str] = field(default_factory=dict)


def read(sheet: Sheet, context: Context) -> Export | None:
    """The responses, without previews, spam, skipped questions, names, IP addresses and locations."""
    responses = _below_headers(sheet)
    if responses is None:
        return None
    sheet = replace(responses, frame=responses.frame[[c for c in responses.frame if plain(c) not in _PERSONAL]])
    sheet = context.keep(sheet, _not_responses(sheet), sheet.cells("ResponseId"), "a preview, test or spam response")
    sheet = _without_skipped(sheet, context)
    if unfinished := int(sheet.keywords("Finished").isin(["0", "00", "false"]).sum()):
        note = f"{unfinished} of {len(sheet.frame)} responses are unfinished. Their answers count."
        context.add("survey", pd.DataFrame(columns=["annotator", "phase", "item", "answer"]), sheet.name, _TOOL, note)
    defaults = {"annotator": sheet.cells("ResponseId"), "modified": sheet.cells("EndDate", "RecordedDate")}
    # Qualtrics joins ticks with a comma, whatever separator the file was saved with later.
    context.reading.with_semicolons.discard(sheet.name)
    return Export(_TOOL, sheet, defaults, answers=tuple(c for c in sheet.columns if plain(c) not in _BOOKKEEPING))


def _below_headers(sheet: Sheet) -> Responses | None:
    """The rows below the extra header rows, or None if Qualtrics did not write the sheet."""
    frame = sheet.frame
    if sheet.columns[:2] == ["V1", "V2"] and len(frame) and plain(frame.iloc[0, 0]) == "responseid":
        names = {column: str(frame[column].iloc[0]) for column in sheet.columns if column.removeprefix("V").isdigit()}
        frame, headers = frame.rename(columns=names), 1
    elif sheet.find("ResponseId") and sheet.find("StartDate", "RecordedDate"):
        has_date = sheet.cells("StartDate", "RecordedDate").str.contains(r"\d")
        is_response = sheet.cells("ResponseId").str.startswith("R_")
        is_import_id = sheet.cells("ResponseId").str.startswith("{")
        is_header = is_import_id | ~(has_date | is_response)
        headers = int(is_header.head(2).cummin().sum())
    elif len(frame) > 1 and str(frame.iloc[1, 0]).startswith('{"ImportId"'):  # the dates were deleted
        headers = 2
    else:
        return None
    texts = frame.iloc[0].items() if headers else ()
    questions = {str(column): text for column, text in texts if isinstance(text, str) and not text.startswith("{")}
    return Responses(
        sheet.name, frame.iloc[headers:], workbook=sheet.workbook, separator=sheet.separator, questions=questions
    )


def _not_responses(sheet: Sheet) -> pd.Series:
    """Which rows are previews, tests or spam, whether the export has numbers or labels."""
    codes = pd.to_numeric(sheet.cells("Status").str.extract(r"^(\d{1,2})(?:\.0)?$")[0]).fillna(0).astype(int)
    by_label = sheet.keywords("Status").str.contains("preview|surveytest|spam")
    by_channel = sheet.keywords("DistributionChannel").isin(["preview", "test"])  # the same in every language
    unwanted: pd.Series = ((codes & _PREVIEW_TEST_OR_SPAM) > 0) | by_label | by_channel
    return unwanted


def _without_skipped(sheet: Sheet, context: Context) -> Sheet:
    """Blank -99, which an export option writes for a question that was seen and not answered."""
    frame = sheet.frame.copy()
    rows = pd.DataFrame({ROW: frame[ROW], "annotator": sheet.cells("ResponseId")})
    for column in sheet.columns:
        skipped = sheet.cells(column).str.fullmatch(_SKIPPED)
        if skipped.any():
            context.reading.drop(None, rows[skipped], "-99: Qualtrics' code for no answer", file=sheet.name)
            frame[column] = frame[column].mask(skipped)
    return replace(sheet, frame=frame)
