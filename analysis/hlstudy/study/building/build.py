"""From what the readers found to the tables of a Study, or to one error with every problem."""

from dataclasses import replace
from functools import cache

import pandas as pd

from hlstudy.errors import Problem, StudyError, suggest
from hlstudy.study.building.answers.answers import checked_answers
from hlstudy.study.building.answers.check_systems import (
    is_check_system,
    refuse_unknown_check_systems,
    set_aside_judgements,
    set_aside_outputs,
)
from hlstudy.study.building.answers.criteria import name_criteria
from hlstudy.study.building.answers.repeats import latest_passes
from hlstudy.study.building.cells.cells import as_text, empty_table, typed_table
from hlstudy.study.building.cells.spellings import refuse_respelt_ids, unify_float_ids
from hlstudy.study.building.cells.wide import made_long
from hlstudy.study.building.people.people import EXCLUDED, People, with_a_person_per_row
from hlstudy.study.building.people.privacy import Pseudonyms, may_be_a_platforms
from hlstudy.study.building.places.bad_places import count_from_zero
from hlstudy.study.building.places.flags import without_unmarked_rows
from hlstudy.study.building.places.labels import name_labels
from hlstudy.study.building.places.places import resolve_places
from hlstudy.study.building.reading import Part, Reading
from hlstudy.study.building.texts.descriptions import described, marked_if_textless, take_descriptions
from hlstudy.study.building.texts.kept_texts import KeptTexts, Languages
from hlstudy.study.building.texts.matching import check_judged_documents, refuse_models_as_people
from hlstudy.study.building.texts.numbering import citations
from hlstudy.study.building.texts.texts import JOINED, blocks_of, build_corpus, omitted_text
from hlstudy.study.keys import is_first, key_codes
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.memory import release_memory
from hlstudy.study.schema import FILE, ID_COLUMNS, STUDY_COLUMNS, TABLES
from hlstudy.study.settings.whole import SETTINGS_FILE, Settings
from hlstudy.text.language import detect_language

_ANSWERS = ("summaries", "references", *JUDGEMENT_TABLES, "metrics", "checks", "survey", "intentions")
_INPUT_OF = {"assignments": "highlights", "spans": "highlights", "system_runs": "systems", "system_spans": "systems"}


def build_tables(
    reading: Reading, settings: Settings, kept: KeptTexts, *, keep_check_systems: bool = False
) -> tuple[dict[str, pd.DataFrame], str | None]:
    """The study's non-empty tables, and its language if splitting sentences had to detect it."""
    given = _typed_tables(reading, settings)
    people = People(given, settings, reading)
    pseudonyms = _pseudonyms(given, people, settings, reading)
    owners = _sole_annotators(given, reading)
    name_criteria(given, settings, reading)
    cited = citations(given, reading)
    refuse_unknown_check_systems(given, settings, reading)
    given = _without_excluded(given, people, settings, reading)
    descriptions = take_descriptions(given, settings.read, reading)
    set_aside = () if keep_check_systems else settings.checks.names
    if set_aside:
        set_aside_outputs(given, settings, reading)

    @cache
    def language() -> str:
        return settings.language or detect_language(given["documents"]["text"].dropna().tolist())

    @cache
    def earlier_language() -> str:
        """As hlstudy 0.1.0 detected it, which could not read the documents that have blocks."""
        documents = given["documents"].dropna(subset="text")
        cells = zip(documents["blocks"].tolist(), documents["text"].tolist(), strict=True)
        plain = [text for cell, text in cells if not blocks_of(cell, text)]
        return language() if settings.language or len(plain) == len(documents) else detect_language(plain)

    corpus = empty_table("documents").assign(**{JOINED: False, FILE: ""}), empty_table("sentences")
    if "documents" in given or "sentences" in given:
        documents, sentences = given.get("documents", corpus[0]), given.get("sentences", corpus[1])
        languages = Languages(settings.language, language, earlier_language)
        corpus = build_corpus(documents, sentences, kept, cited, languages, reading)
    tables = {"documents": described(corpus[0], descriptions), "sentences": corpus[1], "descriptions": descriptions}
    for name in given.keys() & {"highlights", "systems"}:
        given[name] = without_unmarked_rows(name, given[name], settings.read, reading)
    name_labels(given, settings.read, reading)
    refuse_models_as_people(given, settings, reading)
    check_judged_documents(given, settings.read, reading)
    roster = _roster(given, set_aside)

    # From here on, each table leaves ``given`` as it is used, so that a large one is not held twice.
    if "highlights" in given:
        given["highlights"] = latest_passes(given["highlights"], settings.read, reading)
        tables["assignments"], tables["highlights"], tables["spans"] = resolve_places(
            "highlights", given.pop("highlights"), "annotator", corpus, settings.min_coverage, reading, settings.read
        )
    if "systems" in given:
        tables["system_runs"], tables["systems"], tables["system_spans"] = resolve_places(
            "systems", given.pop("systems"), "system", corpus, settings.min_coverage, reading, settings.read
        )
    for name in _ANSWERS:
        if name in given:
            release_memory()
            tables[name] = checked_answers(name, given.pop(name), corpus[1], settings, reading)
    if reading.problems:
        raise StudyError(dict.fromkeys(reading.problems))

    if set_aside:
        set_aside_judgements(tables, settings, reading)
    for name in tables.keys() & {"ratings", "votes", "rankings"}:
        release_memory()
        tables[name]["comparison"] = _comparison_ids(tables[name], pseudonyms)
    tables |= _accounts(reading) | {"roster": roster, "omitted": omitted_text(kept, corpus[0])}
    tables = {name: _finished(name, frame) for name, frame in tables.items() if len(frame)}
    for name in tables:
        release_memory()
        tables[name] = pseudonyms.scrubbed(name, tables[name], owners)
    if pseudonyms.names:
        tables["identities"] = pseudonyms.identities()
    return tables, language() if language.cache_info().currsize else None


def _typed_tables(reading: Reading, settings: Settings) -> dict[str, pd.DataFrame]:
    if settings.ids_per_document:
        reading.parts = list(map(with_a_person_per_row, reading.parts))
    reading.parts = [_less_missing_codes(made_long(part, settings), settings) for part in reading.parts]
    reading.parts = list(map(marked_if_textless, reading.parts))
    given = {name: frame for name in TABLES if (frame := typed_table(name, reading)) is not None}
    unify_float_ids(given)
    refuse_respelt_ids(given, reading)
    count_from_zero(given, settings.read, reading)
    return given


def _less_missing_codes(part: Part, settings: Settings) -> Part:
    """Blank the answers that ``read.missing`` lists. They are then left out as skipped."""
    if not settings.read.missing or part.table not in (*JUDGEMENT_TABLES, "survey"):
        return part
    frame = part.frame.copy(deep=False)
    for place, column in enumerate(frame.columns):
        if str(column).strip().lower() in TABLES[part.table].present:
            cells = frame.iloc[:, place]
            frame.isetitem(place, cells.mask(settings.read.is_missing(cells)))
    return replace(part, frame=frame)


def _pseudonyms(given: dict[str, pd.DataFrame], people: People, settings: Settings, reading: Reading) -> Pseudonyms:
    ids = [frame["annotator"] for name, frame in given.items() if "annotator" in TABLES[name].filled]
    ids += [as_text(reading.dropped()["annotator"]), pd.Series(people.withdrawn)]
    systems = _roster(given, ())["system"].tolist()
    pseudonyms = Pseudonyms(ids, enabled=settings.anonymize, other_ids=people.spellings, systems=systems)
    for system, who in pseudonyms.named_after_people.items():
        message = f"the system {system!r} has the id of the annotator {who!r} in its name, which would be published"
        remedy = "Rename the annotator if that is chance, or the system if it is that person's work."
        reading.problems.append(Problem(_file_with(system, given), None, message, remedy))
    return pseudonyms


def _file_with(system: str, given: dict[str, pd.DataFrame]) -> str:
    places = ((frame, c) for name, frame in given.items() for c in ID_COLUMNS["systems"] if c in TABLES[name].filled)
    return next(str(file) for frame, column in places for file in frame.loc[frame[column] == system, FILE])


def _without_excluded(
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


def _comparison_ids(frame: pd.DataFrame, pseudonyms: Pseudonyms) -> pd.Series:
    """An id for each comparison: the given one, if it is unique and leads to nobody."""
    key = ["annotator", "document", "comparison"]
    comparison = key_codes(frame, key)
    distinct = frame.loc[is_first(comparison), key]
    if distinct["comparison"].notna().all() and distinct["comparison"].is_unique:
        pairs = zip(distinct["annotator"].tolist(), distinct["comparison"].tolist(), strict=True)
        tells = (len(who) > 2 and who.lower() in name.lower() for who, name in pairs)
        if not (pseudonyms.enabled and (may_be_a_platforms(distinct["comparison"]) or any(tells))):
            return frame["comparison"]
    names = pd.array([f"c{number + 1}" for number in range(len(distinct))], dtype="str")
    return pd.Series(names.take(comparison), frame.index)


def _sole_annotators(given: dict[str, pd.DataFrame], reading: Reading) -> dict[str, str]:
    """The files that are one person's work, with that person."""
    pairs = [frame[[FILE, "annotator"]].drop_duplicates() for frame in given.values() if "annotator" in frame]
    dropped = reading.dropped()
    pairs.append(pd.DataFrame({FILE: as_text(dropped["file"]), "annotator": as_text(dropped["annotator"])}))
    sole = pd.concat(pairs).dropna().astype("str").drop_duplicates().drop_duplicates(FILE, keep=False)
    return dict(zip(sole[FILE], sole["annotator"], strict=True))


def _roster(given: dict[str, pd.DataFrame], check_systems: tuple[str, ...]) -> pd.DataFrame:
    """Every real system that any table names, in alphabetical order."""
    columns = (frame[c] for name, frame in given.items() for c in ID_COLUMNS["systems"] if c in TABLES[name].filled)
    systems = pd.Series(sorted({system for column in columns for system in column.unique()}), dtype="str")
    return pd.DataFrame({"system": systems[~is_check_system(systems, check_systems)]})


def _accounts(reading: Reading) -> dict[str, pd.DataFrame]:
    sources = [(part.file, part.read_as, part.table, len(part.frame), part.note) for part in reading.parts]
    accounts = {"sources": pd.DataFrame(sources, columns=STUDY_COLUMNS["sources"])}
    accounts["collection"] = pd.DataFrame(reading.collection, columns=STUDY_COLUMNS["collection"])
    dropped = reading.dropped()
    if dropped.empty:
        return accounts
    text = {column: as_text(dropped[column]) for column in dropped.columns if column != "row"}
    return accounts | {"dropped": dropped.assign(**text, row=pd.to_numeric(dropped["row"]).astype("Int64"))}


def _finished(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    """The standard columns, then the user's own."""
    standard = STUDY_COLUMNS[name]
    source = TABLES.get(_INPUT_OF.get(name, name))
    spent = (*source.columns, "text") if source and name != "documents" else ()
    extra = [c for c in frame.columns if c not in (*standard, *spent) and not str(c).startswith("_")]
    frame = frame[[*standard, *([] if name in ("assignments", "system_runs") else extra)]]
    return frame.reset_index(drop=True)
