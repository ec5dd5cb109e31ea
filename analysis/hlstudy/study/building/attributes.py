"""Attributes as files give them: in the annotators table, or as a column beside people's answers."""

from typing import Literal

import pandas as pd

from hlstudy.errors import Problem
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.reading import Reading
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import FILE, ROW, STUDY_COLUMNS, TABLES
from hlstudy.study.settings.whole import Settings

Owner = Literal["annotator", "document"]
ANSWER_TABLES = ("highlights", "summary_highlights", *JUDGEMENT_TABLES, "readings")


def same_name(one: object, other: object) -> bool:
    return str(one).strip().casefold() == str(other).strip().casefold()


def own_columns(table: str, frame: pd.DataFrame) -> list[str]:
    """The columns that are the user's own."""
    ours = (*STUDY_COLUMNS[table], *(TABLES[table].columns if table in TABLES else ()))
    return [column for column in frame.columns if column not in ours and not str(column).startswith("_")]


def said_in(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """The filled cells of a column as ``value``, with whose they are and, while the study is built, where."""
    about = frame[frame.columns.intersection(["annotator", "document", FILE, ROW])]
    said = about.assign(value=as_text(frame[column])).dropna(subset="value")
    return said.astype(dict.fromkeys(said.columns.intersection(["annotator", "document"]), "str"))


def second_values(said: pd.DataFrame, of: Owner) -> pd.DataFrame:
    """The rows that give a person or a document another value than its ``first_value``. Letter case is no matter."""
    said = said.drop_duplicates([of, "value"])
    said = said.assign(folded=said["value"].str.casefold()).drop_duplicates([of, "folded"])
    return said.assign(first_value=said.groupby(of)["value"].transform("first"))[said.duplicated(of)]


def owner_of(said: pd.DataFrame) -> Owner:
    """Whether a column beside answers describes people or documents: it is constant for each of them.

    If it is for both, the groups have the same answers either way. It then goes with those of which there are fewer,
    since any column is constant for people who answered once. If for neither, it goes with those it fits better.
    """

    def misfit(of: Owner) -> tuple[float, int]:
        count = said[of].nunique()
        return second_values(said, of)[of].nunique() / max(count, 1), count

    return "annotator" if misfit("annotator") <= misfit("document") else "document"


def refuse_unmatched_people(given: dict[str, pd.DataFrame], settings: Settings, reading: Reading) -> None:
    """With ids that match nobody, everyone's attributes would be missing."""
    if "annotators" not in given:
        return
    known = {who for table in ANSWER_TABLES if table in given for who in given[table]["annotator"].unique().tolist()}
    if not known:
        return
    for file, ids in given["annotators"].groupby(FILE, observed=True)["annotator"]:
        if not ids.isin(known).any():
            remedy = "Use the same ids as in the answers."
            if settings.ids_per_document:
                remedy = "Ids hold within one document here, so give attributes as columns beside the answers."
            message = f"none of its people, such as {ids.iloc[0]!r}, is among those who answered"
            reading.problems.append(Problem(str(file), None, message, remedy))


def take_annotators(
    given: dict[str, pd.DataFrame], descriptions: pd.DataFrame, settings: Settings, reading: Reading
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each described person, and the descriptions of documents.

    A column beside answers that ``groups`` names moves into one of the two.
    """
    listed = given.pop("annotators", pd.DataFrame({"annotator": pd.array([], dtype="str")}))
    of_people: dict[str, list[pd.DataFrame]] = {}
    for column in own_columns("annotators", listed):
        name = next((name for name in of_people if same_name(name, column)), str(column).strip())
        of_people.setdefault(name, []).append(said_in(listed, column))

    for group in settings.groups:
        if (said := _take_column(given, group)) is None:
            continue
        for_people = next((name for name in of_people if same_name(name, group)), None)
        for_documents = next((name for name in descriptions if same_name(name, group)), None)
        if for_people or (not for_documents and owner_of(said) == "annotator"):
            of_people.setdefault(for_people or group, []).append(said)
        else:
            name = for_documents or group
            earlier = [said_in(descriptions, name)] if for_documents else []
            values = _one_value_each([*earlier, said], "document", name, reading)
            descriptions = _with_column(descriptions, "document", values)

    annotators = listed[["annotator"]].drop_duplicates()
    for name, statements in of_people.items():
        annotators = _with_column(annotators, "annotator", _one_value_each(statements, "annotator", name, reading))
    return annotators, descriptions


def _take_column(given: dict[str, pd.DataFrame], name: str) -> pd.DataFrame | None:
    found = []
    for table in (table for table in ANSWER_TABLES if table in given):
        for column in own_columns(table, given[table]):
            if same_name(column, name):
                found.append(said_in(given[table], column))
                given[table] = given[table].drop(columns=column)
    return pd.concat(found, ignore_index=True) if found else None


def _one_value_each(statements: list[pd.DataFrame], of: Owner, name: str, reading: Reading) -> pd.Series:
    said = pd.concat(statements, ignore_index=True)
    second = second_values(said, of)
    reading.refuse(
        second,
        second[of].notna(),
        lambda row: f"{of} {row[of]!r} has {name} {row['value']!r} here, but {row['first_value']!r} earlier",
        "An attribute has one value for each person, or one for each document. Correct one of the two.",
    )
    return said.drop_duplicates(of).set_index(of)["value"].rename(name)


def _with_column(frame: pd.DataFrame, of: Owner, values: pd.Series) -> pd.DataFrame:
    table = frame.set_index(of)
    table = table.reindex(table.index.union(values.index, sort=False))
    table[values.name] = values
    return table.rename_axis(of).reset_index()
