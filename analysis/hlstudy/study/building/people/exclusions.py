"""Leaving out the people, documents and systems that do not count."""

import pandas as pd

from hlstudy.errors import Problem, suggest
from hlstudy.study.building.people.people import EXCLUDED, People
from hlstudy.study.building.reading import Reading
from hlstudy.study.schema import ID_COLUMNS, TABLES
from hlstudy.study.settings.whole import SETTINGS_FILE, Settings


def without_excluded(
    given: dict[str, pd.DataFrame], people: People, settings: Settings, reading: Reading
) -> dict[str, pd.DataFrame]:
    rules = [(kind, getattr(settings.exclude, kind), EXCLUDED) for kind in ("documents", "systems")]
    for kind, ids, _ in rules:
        if ids:
            frames = [*given.values(), reading.dropped()]
            columns = [frame[column] for frame in frames for column in ID_COLUMNS[kind] if column in frame]
            known = set(pd.concat(columns).dropna().astype("str").unique())
            reading.problems.extend(
                Problem(SETTINGS_FILE, None, f"exclude.{kind}: the study has no {id_!r}", suggest(id_, known))
                for id_ in ids
                if id_ not in known
            )
    for reason in dict.fromkeys(people.leaving.values()):
        rules.insert(0, ("annotators", [who for who, why in people.leaving.items() if why == reason], reason))
    for kind, ids, reason in rules:
        for name, frame in given.items():
            if ids and (columns := [c for c in ID_COLUMNS[kind] if c in TABLES[name].filled]):
                given[name] = reading.without(name, frame, frame[columns].isin(ids).any(axis=1), reason)
    return given
