"""The parts that the readers found, as one long, typed table of each kind."""

from dataclasses import replace

import pandas as pd

from hlstudy.progress import progress
from hlstudy.study.building.answers.quiz import stated_quiz
from hlstudy.study.building.cells.cells import typed_table
from hlstudy.study.building.cells.spellings import refuse_respelt_ids, unify_float_ids
from hlstudy.study.building.cells.wide import made_long
from hlstudy.study.building.people.people import with_a_person_per_row
from hlstudy.study.building.places.bad_places import count_from_zero
from hlstudy.study.building.reading import Part, Reading
from hlstudy.study.building.texts.descriptions import marked_if_textless
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import TABLES
from hlstudy.study.settings.whole import Settings


def typed_tables(reading: Reading, settings: Settings) -> dict[str, pd.DataFrame]:
    reading.parts = [*reading.parts, *stated_quiz(settings)]
    if settings.ids_per_document:
        reading.parts = list(map(with_a_person_per_row, reading.parts))
    reading.parts = [_less_missing_codes(made_long(part, settings), settings) for part in reading.parts]
    reading.parts = list(map(marked_if_textless, reading.parts))
    # A table of millions of rows goes first, since as text it takes the room that the others need.
    largest_first = sorted(TABLES, key=lambda name: -_millions_of_rows(name, reading))
    typed = {name: typed_table(name, reading) for name in progress(largest_first, "checking cells")}
    given = {name: frame for name in TABLES if (frame := typed.pop(name)) is not None}
    unify_float_ids(given)
    refuse_respelt_ids(given, reading)
    count_from_zero(given, settings.read, reading)
    return given


def _millions_of_rows(table: str, reading: Reading) -> int:
    return sum(len(part.frame) for part in reading.parts if part.table == table) // 1_000_000


def _less_missing_codes(part: Part, settings: Settings) -> Part:
    """Blank the answers that ``read.missing`` lists. They are then left out as skipped."""
    if not settings.read.missing or part.table not in (*JUDGEMENT_TABLES, "survey", "readings"):
        return part
    answers = ("seconds", "correct") if part.table == "readings" else TABLES[part.table].present
    frame = part.frame.copy(deep=False)
    for place, column in enumerate(frame.columns):
        if str(column).strip().lower() in answers:
            cells = frame.iloc[:, place]
            frame.isetitem(place, cells.mask(settings.read.is_missing(cells)))
    return replace(part, frame=frame)
