"""Who gave each answer, and who is to be left out."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from hlstudy.errors import Problem, suggest
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.people.person_key import PROLIFIC_ID, Keys, as_whole_number
from hlstudy.study.building.reading import Part, Reading
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import FILE, TABLES
from hlstudy.study.settings.whole import SETTINGS_FILE, Settings

EXCLUDED = "excluded in study.toml"
_RESPELT = "Some ids are spelt otherwise elsewhere, as in another letter case, and count as the same person."


def with_a_person_per_row(part: Part) -> Part:
    """Where a table of judgements has no ids at all, nothing links two rows, so each is someone else's."""
    has_ids = "annotator" in [str(column).strip().lower() for column in part.frame.columns]
    if has_ids or part.table not in JUDGEMENT_TABLES or part.table == "rankings":
        return part
    numbers = np.arange(1, len(part.frame) + 1)
    return replace(part, frame=part.frame.assign(annotator=[f"{part.file} #{number}" for number in numbers]))


class People:
    """Gives each person one id in every table, before anything else looks at an id."""

    def __init__(self, given: dict[str, pd.DataFrame], settings: Settings, reading: Reading) -> None:
        self._given, self._reading = given, reading
        self._tables = [name for name in given if "annotator" in TABLES[name].filled]
        self.spellings = self._found()
        """Every id as it was given, with those of files before those of our server."""
        self._keys = Keys(self.spellings, chain(*reading.served.values()))
        self._chosen: dict[str, str] = {}
        for who in sorted([*self.spellings, *reading.withdrawn], key=lambda who: as_whole_number(who) != who):
            self._chosen.setdefault(self._keys.of(who), who)
        self._refuse_doubtful()
        self._respell()
        self._in_documents = self._make_ids_per_document() if settings.ids_per_document else {}
        self.withdrawn = [self._id(who) for who in reading.withdrawn]
        self.leaving = self._leaving(settings.exclude.annotators)
        """By id in the tables, why each person is left out."""

    def _id(self, who: str) -> str:
        return self._chosen.get(self._keys.of(who), who)

    def _found(self) -> list[str]:
        ids: list[str] = []
        for frame in (self._given[name] for name in self._tables):
            people = frame["annotator"]
            if self._reading.served:
                people = people[~frame[FILE].isin(list(self._reading.served))]
            ids += people.unique().tolist()
        ids += chain(*self._reading.served.values())
        return list(dict.fromkeys([*ids, *as_text(self._reading.dropped()["annotator"]).dropna()]))

    def _refuse(self, ids: list[str], fault: str, remedy: str) -> None:
        for frame in (self._given[name] for name in self._tables if ids):
            bad = frame["annotator"].isin(ids)
            self._reading.refuse(frame, bad, lambda row: f"annotator {row['annotator']!r} {fault}", remedy)

    def _refuse_doubtful(self) -> None:
        self._refuse(
            [who for who in self.spellings if self._keys.in_doubt(who)],
            "differs only in a final .0 from another id, in a study with ids such as 1.1",
            "Spell them alike if they are the same, or else rename one.",
        )

    def _respell(self) -> None:
        reading = self._reading
        changes = {who: self._id(who) for who in self.spellings if self._id(who) != who}
        if not changes:
            return

        def respelt(frame: pd.DataFrame) -> pd.DataFrame:
            ids = as_text(frame["annotator"])
            return frame.assign(annotator=ids.map(changes).fillna(ids).astype("str"))

        files: set[str] = set()
        for name in self._tables:
            frame = self._given[name]
            files.update(frame.loc[frame["annotator"].isin(list(changes)), FILE].unique())
            self._given[name] = respelt(frame)
        reading.left_out, reading.notes = [respelt(reading.dropped())], []
        for place, part in enumerate(reading.parts):
            if part.file in files and part.table in self._tables:
                files.remove(part.file)
                reading.parts[place] = replace(part, note=f"{part.note} {_RESPELT}".strip())

    def _make_ids_per_document(self) -> dict[str, str]:
        """Make each id ``<document>/<id>``, so that rater 1 of two documents is two people. Returns the plain ids."""
        plain: dict[str, str] = {}
        for name in self._tables:
            frame = self._given[name]
            if "document" in TABLES[name].filled:
                ids = frame["document"].astype("str") + "/" + frame["annotator"].astype("str")
                plain.update(zip(ids.tolist(), frame["annotator"].tolist(), strict=True))
                self._given[name] = frame.assign(annotator=ids)
        return plain

    def _leaving(self, excluded: tuple[str, ...]) -> dict[str, str]:
        known = {*self._chosen.values(), *self._in_documents}
        leaving = {self._id(who): reason for who, reason in self._reading.withdrawn.items()}
        for who in excluded:
            document, _, rest = who.rpartition("/")
            meant = {who, self._id(who), f"{document}/{self._id(rest)}"} & known
            if not meant:
                message = f"exclude.annotators: the study has no {who!r}"
                self._reading.problems.append(Problem(SETTINGS_FILE, None, message, suggest(who, sorted(known))))
            leaving |= dict.fromkeys(meant, EXCLUDED)
        leaving |= {who: leaving[plain] for who, plain in self._in_documents.items() if plain in leaving}

        if not leaving:
            return leaving

        # Such as "PID 5f8a...", or a file named after them. It is probably theirs, but that would be a guess.
        gone = set(map(self._keys.of, leaving))
        staying = {who: self._in_documents.get(who, who) for who in known - leaving.keys()}
        self._refuse(
            [who for who, plain in staying.items() if gone.intersection(PROLIFIC_ID.findall(self._keys.of(plain)))],
            "holds the Prolific id of someone who is left out",
            "Write the id alone, or list this spelling too under [exclude] annotators in study.toml.",
        )
        return leaving
