"""The labels of people's and systems' marks."""

import pandas as pd

from hlstudy.errors import Problem, suggest
from hlstudy.study.building.reading import Reading
from hlstudy.study.schema import FILE, PLACE
from hlstudy.study.settings.read import ReadSettings
from hlstudy.study.settings.whole import SETTINGS_FILE


def name_labels(given: dict[str, pd.DataFrame], settings: ReadSettings, reading: Reading) -> None:
    """Give each label one spelling, and blank the marks of plain tables whose label ``read.labels`` does not list."""
    spellings: dict[str, str] = {}
    wanted = {label.casefold() for label in settings.labels}
    for table in (name for name in ("highlights", "summary_highlights", "systems", "gold") if name in given):
        frame = given[table]
        labels = frame["label"].dropna().unique().tolist()
        if not labels:
            continue
        spelt = {label: spellings.setdefault(label.casefold(), label) for label in sorted(labels)}
        frame = frame.assign(label=frame["label"].map(spelt).astype("str"))
        # The readers of tools have filtered theirs, also by names that are not labels, such as a layer's.
        plain = frame[FILE].isin(reading.plain_files) & frame["label"].notna()
        if wanted and plain.any():
            unwanted = plain & ~frame["label"].str.casefold().isin(wanted)
            if table in ("highlights", "summary_highlights") and unwanted.equals(frame["label"].notna()):
                message = f"no span is labelled {settings.labels[0]!r}"
                reading.problems.append(Problem(SETTINGS_FILE, None, message, suggest(settings.labels[0], labels)))
            reading.drop(table, frame[unwanted], "label not in read.labels")
            frame = frame.assign(**{place: frame[place].mask(unwanted) for place in mark_columns(table)})
        given[table] = frame


def mark_columns(table: str) -> tuple[str, ...]:
    """The columns that make a row a mark. In a system's text, a label or a severity is one even without a place."""
    return (*PLACE, "label", "severity") if table == "summary_highlights" else PLACE
