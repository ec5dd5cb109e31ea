"""Qualtrics survey exports. Which question is which phase takes a mapping."""

from hlstudy.readers.context import Context, Export
from hlstudy.readers.sheets import Sheet, plain

VOCABULARY = ("ResponseId", "StartDate", "EndDate", "V1", "V2")
_PERSONAL = ("ipaddress", "location", "recipientlastname", "recipientfirstname", "name")
_NOT_RESPONSES = ("1", "2", "8", "9", "surveypreview", "surveytest", "spam", "surveypreviewspam")


def read(sheet: Sheet, context: Context) -> Export | None:
    """The responses, without the extra header rows, previews, names, IP addresses and locations."""
    frame = sheet.frame
    if sheet.columns[:2] == ["V1", "V2"] and len(frame) and plain(frame.iloc[0, 0]) == "responseid":
        names = {column: frame[column].iloc[0] for column in sheet.columns if column.removeprefix("V").isdigit()}
        frame = frame.rename(columns=names).iloc[1:]
    elif sheet.find("ResponseId") and sheet.find("StartDate", "RecordedDate"):
        has_no_date = ~sheet.cells("StartDate", "RecordedDate").str.match(r"\d")
        frame = frame[~has_no_date.cummin()]
    elif len(frame) > 1 and str(frame.iloc[1, 0]).startswith('{"ImportId"'):  # the dates were deleted
        frame = frame.iloc[2:]
    else:
        return None
    sheet = Sheet(sheet.name, frame[[c for c in frame.columns if not plain(c).startswith(_PERSONAL)]])
    previews = sheet.keywords("Status").isin(_NOT_RESPONSES)
    sheet = context.keep(sheet, previews, sheet.cells("ResponseId"), "a preview, test or spam response")
    defaults = {"annotator": sheet.cells("ResponseId"), "modified": sheet.cells("EndDate", "RecordedDate")}
    return Export("Qualtrics", sheet, defaults)
