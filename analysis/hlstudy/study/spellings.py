"""Ids that differ only as typing does: `Lead` and `lead.` would silently split one system into two."""

import unicodedata

import pandas as pd

from hlstudy.study.reading import Reading
from hlstudy.study.schema import ID_COLUMNS, TABLES


def refuse_respelt_ids(given: dict[str, pd.DataFrame], reading: Reading) -> None:
    """Make a problem of each later spelling, in any table."""
    for kind, columns in ID_COLUMNS.items():
        places = [(frame, c) for name, frame in given.items() for c in columns if c in TABLES[name].filled]
        first: dict[str, str] = {}
        twins = {}
        for frame, column in places:
            for name in frame[column].unique().tolist():
                plain = unicodedata.normalize("NFKC", name).lower().rstrip(".")
                if len(plain) > 1 and first.setdefault(plain, name) != name:
                    twins[name] = first[plain]
        if kind == "documents":
            twins = {name: twin for name, twin in twins.items() if not _have_own_texts(given, name, twin)}
        for frame, column in places if twins else []:
            _refuse(frame, column, twins, reading)


def _refuse(frame: pd.DataFrame, column: str, twins: dict[str, str], reading: Reading) -> None:
    reading.refuse(
        frame,
        frame[column].isin(list(twins)),
        lambda row: f"{column} {row[column]!r} differs only in letter case or a full stop from {twins[row[column]]!r}",
        "Spell them alike if they are the same, or else rename one.",
    )


def _have_own_texts(given: dict[str, pd.DataFrame], *names: str) -> bool:
    if "documents" in given and given["documents"]["document"].isin(names).sum() > 1:
        return True
    sentences = given.get("sentences")
    return sentences is not None and bool(
        sentences.loc[sentences["document"].isin(names), "sentence"].duplicated().any()
    )
