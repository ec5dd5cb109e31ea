"""Where people's ids could show: in the names of systems, files and comparisons."""

import numpy as np
import pandas as pd

from hlstudy.errors import Problem
from hlstudy.study.building.answers.roster import roster_of
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.people.people import People
from hlstudy.study.building.people.privacy import Pseudonyms, may_be_a_platforms
from hlstudy.study.building.reading import Reading
from hlstudy.study.coded import is_coded
from hlstudy.study.keys import distinct_rows, is_first, key_codes
from hlstudy.study.schema import FILE, ID_COLUMNS, TABLES
from hlstudy.study.settings.whole import Settings


def pseudonyms_of(given: dict[str, pd.DataFrame], people: People, settings: Settings, reading: Reading) -> Pseudonyms:
    ids = [frame["annotator"] for name, frame in given.items() if "annotator" in TABLES[name].filled]
    ids += [as_text(reading.dropped()["annotator"]), pd.Series(people.withdrawn)]
    systems = roster_of(given, ())["system"].tolist()
    pseudonyms = Pseudonyms(ids, enabled=settings.anonymize, other_ids=people.spellings, systems=systems)
    for system, who in pseudonyms.named_after_people.items():
        message = f"the system {system!r} has the id of the annotator {who!r} in its name, which would be published"
        remedy = "Rename the annotator if that is chance, or the system if it is that person's work."
        reading.problems.append(Problem(_file_with(system, given), None, message, remedy))
    return pseudonyms


def _file_with(system: str, given: dict[str, pd.DataFrame]) -> str:
    places = ((frame, c) for name, frame in given.items() for c in ID_COLUMNS["systems"] if c in TABLES[name].filled)
    return next(str(file) for frame, column in places for file in frame.loc[frame[column] == system, FILE])


def sole_annotators(given: dict[str, pd.DataFrame], reading: Reading) -> dict[str, str]:
    """The files that are one person's work, with that person."""
    pairs = [distinct_rows(frame, [FILE, "annotator"]) for frame in given.values() if "annotator" in frame]
    dropped = reading.dropped()
    pairs.append(pd.DataFrame({FILE: as_text(dropped["file"]), "annotator": as_text(dropped["annotator"])}))
    sole = pd.concat(pairs).dropna().astype("str").drop_duplicates().drop_duplicates(FILE, keep=False)
    return dict(zip(sole[FILE], sole["annotator"], strict=True))


def comparison_ids(frame: pd.DataFrame, pseudonyms: Pseudonyms) -> pd.Series:
    """An id for each comparison: the given one, if it is unique and leads to nobody."""
    key = ["annotator", "document", "comparison"]
    comparison = key_codes(frame, key)
    if frame["comparison"].notna().all():
        distinct = frame.loc[is_first(comparison), key].astype("str")
        if distinct["comparison"].is_unique and not (pseudonyms.enabled and _may_lead_to_someone(distinct)):
            return frame["comparison"]
    names = ("c" + pd.Series(np.arange(comparison.max() + 1) + 1, dtype="int64[pyarrow]").astype("str")).array
    return pd.Series((pd.Categorical(names) if is_coded(frame["annotator"]) else names).take(comparison), frame.index)


def _may_lead_to_someone(comparisons: pd.DataFrame) -> bool:
    if may_be_a_platforms(comparisons["comparison"]):
        return True
    pairs = zip(comparisons["annotator"].tolist(), comparisons["comparison"].tolist(), strict=True)
    return any(len(who) > 2 and who.lower() in name.lower() for who, name in pairs)
