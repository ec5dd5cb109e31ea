"""Attributes of people and documents: where they come from, what is refused, and what is published."""

import shutil

import pandas as pd
import pytest

import hlstudy as hl
from hlstudy.errors import StudyError
from hlstudy.export.folder import export
from hlstudy.export.tables import Extras
from hlstudy.paths import StudyPaths
from hlstudy.publishing import publishable
from hlstudy.study.attributes import MISSING, attribute
from hlstudy.study.building.people.publishable import RARE

POOLS = {"ann": "expert", "bob": "expert", "cyd": "crowd", "dee": "crowd", "eve": None}
GENRES = {"d1": "news", "d2": "news", "d3": "fiction", "d4": None}
PEOPLE = pd.DataFrame({"annotator": list(POOLS), "pool": list(POOLS.values())})
RATINGS = pd.DataFrame(
    [(who, document, system) for who in POOLS for document in GENRES for system in "AB"],
    columns=["annotator", "document", "system"],
).assign(rating=lambda frame: frame.index % 3 + 1)
WITH_COLUMNS = RATINGS.assign(pool=RATINGS["annotator"].map(POOLS), genre=RATINGS["document"].map(GENRES))
PROFILE = PEOPLE.rename(columns={"pool": "answer"}).assign(phase="profile", item="pool")
DESCRIBED = pd.DataFrame({"document": list(GENRES), "genre": list(GENRES.values()), "part_of": list("xxyy")})
SOURCES = {
    "tables": {"ratings": RATINGS, "annotators": PEOPLE, "documents": DESCRIBED},
    "profile": {"ratings": RATINGS, "survey": PROFILE, "documents": DESCRIBED.assign(text="One here. Two here.")},
    "columns": {"ratings": WITH_COLUMNS},
}
BOTH = 'groups = ["pool", "genre"]\n'


def folder(tmp_path, settings="", **tables):
    raw = tmp_path / "study" / "raw"
    raw.mkdir(parents=True)
    (raw.parent / "study.toml").write_text(f'language = "en"\n{settings}')
    for name, frame in tables.items():
        frame.to_csv(raw / f"{name}.csv", index=False)
    return raw.parent


def exported(path, **extras):
    export(StudyPaths.of(path), path.parent / "out", Extras(**extras))
    files = [file for file in (path.parent / "out").rglob("*") if file.is_file()]
    return hl.load(path.parent / "out"), "".join(file.read_text() for file in files)


def assert_planted(study):
    pool, genre = attribute(study, "pool"), attribute(study, "Genre")
    assert (pool.of, pool.groups) == ("annotator", ("crowd", "expert", MISSING))
    assert pool.values.tolist() == [value or MISSING for value in POOLS.values()]
    assert (genre.of, genre.values.to_dict()) == ("document", {id_: value or MISSING for id_, value in GENRES.items()})


@pytest.mark.parametrize("settings", ["", BOTH])
@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_groups(tmp_path, source, settings):
    assert_planted(hl.load(folder(tmp_path, settings, **SOURCES[source])))


@pytest.mark.parametrize("everything", [False, True])
@pytest.mark.parametrize("source", SOURCES)
def test_an_export_reloads_to_the_same_groups(tmp_path, source, everything):
    copy, _ = exported(folder(tmp_path, BOTH, **SOURCES[source]), profiles=everything, columns=everything)
    assert_planted(copy)
    assert copy.settings.groups == ("pool", "genre")


def test_ids_within_documents_keep_their_groups_in_an_export(tmp_path):
    copy, _ = exported(folder(tmp_path, BOTH + 'annotator_ids = "per_document"', ratings=WITH_COLUMNS))
    assert attribute(copy, "pool").values.value_counts().to_dict() == {"expert": 8, "crowd": 8, MISSING: 4}


def test_mappings_fill_both(tmp_path):
    mappings = """
    [[read.tables]]
    file = "who.csv"
    table = "annotators"
    columns = { annotator = "Worker", pool = "From" }
    [[read.tables]]
    file = "what.csv"
    table = "documents"
    columns = { document = "Item", genre = "Kind" }
    """
    who, what = PEOPLE.set_axis(["Worker", "From"], axis=1), DESCRIBED.set_axis(["Item", "Kind", "Set"], axis=1)
    assert_planted(hl.load(folder(tmp_path, BOTH + mappings, ratings=RATINGS, who=who, what=what)))


def test_a_named_column_is_no_criterion(tmp_path):
    wide = RATINGS.rename(columns={"rating": "fluency"}).assign(clarity=2, year=(RATINGS["annotator"] < "c") + 1)
    study = hl.load(folder(tmp_path, 'groups = ["year"]', ratings=wide))
    assert set(study.ratings["criterion"]) == {"fluency", "clarity"}
    assert attribute(study, "year").values.tolist() == list("22111")


def test_someone_who_marked_nothing_keeps_their_group():
    marks = PEOPLE.head(3).assign(document="d", quote=["One here.", "Two here.", None])
    given = {"highlights": marks, "documents": {"document": ["d"], "text": ["One here. Two here."]}, "language": "en"}
    study = hl.Study.from_frames(**given, groups=["pool"])
    assert attribute(study, "pool").values.tolist() == ["expert", "expert", "crowd"]
    with pytest.raises(StudyError, match="Name it in `groups`"):
        attribute(hl.Study.from_frames(**given), "pool")


def test_a_file_named_annotators_with_marks_is_highlights(tmp_path):
    documents = pd.DataFrame({"document": ["d"], "text": ["One here. Two here."]})
    study = hl.load(folder(tmp_path, documents=documents, annotators=PEOPLE.assign(document="d", quote="One here.")))
    assert len(study.assignments) == 5
    assert not study.has("annotators")


def test_people_are_matched_excluded_and_renamed_as_everywhere(tmp_path):
    people = PEOPLE.assign(annotator=PEOPLE["annotator"].str.upper(), pool=["expert", "Expert", "expert", "x", None])
    study = hl.load(folder(tmp_path, 'exclude = ["dee"]', ratings=RATINGS, annotators=people[::-1]))
    expected = {"anon-001": "expert", "anon-002": "expert", "anon-003": "expert", "anon-005": MISSING}
    assert attribute(study, "pool").values.to_dict() == expected
    assert set(study.annotators["annotator"]) == set(expected)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (
            {"annotators": PEOPLE.rename(columns={"pool": "pools"})},
            "study.toml: groups: .*'pool'. Did you mean 'pools'",
        ),
        (
            {"annotators": pd.concat([PEOPLE, PEOPLE.head(1).assign(pool="crowd")])},
            "annotators.csv, row 7: annotator 'ann' has pool 'crowd' here, but 'expert'",
        ),
        ({"ratings": WITH_COLUMNS.assign(pool=["crowd", *WITH_COLUMNS["pool"][1:]])}, "ratings.csv, row 3: annotator"),
        ({"annotators": PEOPLE, "survey": PROFILE.assign(answer="crowd")}, "has two values of pool"),
        ({"annotators": PEOPLE.assign(annotator=list("12345"))}, "annotators.csv: none of its people"),
        ({"ratings": RATINGS.assign(annotator=RATINGS.index, pool=RATINGS.index)}, "pool has 40 groups.*at most 20"),
    ],
)
def test_faults_are_refused_at_load(tmp_path, tables, message):
    with pytest.raises(StudyError, match=message):
        hl.load(folder(tmp_path, 'groups = ["pool"]', **({"ratings": RATINGS} | tables)))


def test_only_named_attributes_and_no_lone_value_are_published(tmp_path):
    people = PEOPLE.assign(pool=PEOPLE["pool"].fillna("harbour master"), town="Ulverston")
    path = folder(tmp_path, 'groups = ["pool"]', ratings=RATINGS, annotators=people, documents=DESCRIBED)
    copy, text = exported(path)
    assert not [word for word in ("harbour", "Ulverston", "fiction") if word in text]
    assert copy.descriptions["part_of"].tolist() == list("xxyy")
    for study in (copy, publishable(hl.load(path), free_text=False)):
        assert attribute(study, "pool").groups == ("crowd", "expert", RARE)


def test_biographies_has_its_published_group_sizes(shared, tmp_path):
    study = hl.load(shutil.copytree(shared / "studies" / "biographies", tmp_path / "study"))
    for name, answers in {"age": {"over30": 370, "under30": 215}, "gender": {"female": 221, "male": 364}}.items():
        assert study.preferences["annotator"].map(attribute(study, name).values).value_counts().to_dict() == answers


def test_reader_views_people_load(shared, tmp_path):
    shutil.copy(shared / "studies" / "reader-view" / "raw" / "annotators.csv", tmp_path)
    assert len(attribute(hl.load(tmp_path), "english_native").values) == 346
