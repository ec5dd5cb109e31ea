"""Annotation and survey tools: their states, their offsets, and files that are not as they write them."""

import copy
import json
import random
import shutil

import pytest

import hlstudy as hl
from builders import CASES, jsonl, load, rows
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.readers.opening.sheets import from_records
from hlstudy.readers.tools import doccano, inception, potato, prodigy
from hlstudy.study.settings.read import ReadSettings

TEXT = "Rain fell. It stopped. We left."


@pytest.fixture
def case(tmp_path):
    def loaded(name, more=""):
        shutil.copytree(CASES / name, tmp_path / name, dirs_exist_ok=True)
        toml = CASES / name / "study.toml"
        return load(tmp_path / name, {}, more + (toml.read_text() if toml.exists() else ""))

    return loaded


def people(table):
    return set(table["annotator"].dropna())


def brat(*paths):
    return {f"{path}.{end}": body for path in paths for end, body in (("txt", TEXT), ("ann", "T1\tKey 0 4\tRain\n"))}


def test_brat_batches_are_not_people(case):
    study = case("brat-batches")
    assert people(study.assignments) == {"alice", "bob", "carol", "dave"}
    assert study.documents["document"].tolist() == ["storm"]


@pytest.mark.parametrize(
    "paths", [("a/news/d", "b/news/d"), ("d/a", "d/b"), ("1/a/d", "1/b/d", "2/a/e", "2/b/e"), ("x/a/d", "x/b/d")]
)
def test_people_are_the_folders_that_tell_copies_apart(tmp_path, paths):
    assert people(load(tmp_path, brat(*paths)).assignments) == {"a", "b"}


def test_folders_that_leave_it_open_are_refused(tmp_path):
    with pytest.raises(hl.StudyError, match="which folders are the annotators"):
        load(tmp_path, brat("1/a/d", "1/b/d", "2/a/d"))


def test_folders_with_no_shared_document_say_how_they_were_read(tmp_path):
    study = load(tmp_path, brat("a/x/d", "a/y/e", "b/x/f"))
    assert people(study.assignments) == {"a", "b"}
    assert "outermost are taken as people" in " ".join(study.sources["note"].dropna())


def test_brat_span_over_a_line_break(case, tmp_path):
    assert case("brat-newline").highlights["sentence"].tolist() == ["0", "1"]
    files = {"d.txt": "Rain fell.\nThen hail.", "d.ann": "T1\tKey 0 21\tRain fell.\nThen hail.\n"}
    assert load(tmp_path / "t", files).spans["text"].tolist() == [files["d.txt"]]


def test_brat_annotations_without_text_are_listed(tmp_path):
    assert load(tmp_path, brat("a/d") | {"a/lost.ann": ""}).dropped["file"].tolist() == ["a/lost.ann"]


def test_doccano_graphemes_and_empty_members(case):
    study = case("doccano-grapheme")
    assert study.spans["text"].tolist() == ["कोई घायल नहीं हुआ।"]
    assert "graphemes" in " ".join(study.sources["note"].dropna())
    study = case("doccano-approved-only")
    assert people(study.assignments) == {"asha"}
    assert study.dropped["file"].tolist() == ["export.zip/admin.jsonl"]


def test_inception_states(case):
    study = case("inception-states")
    assert hl.agreement(study)["alpha"].tolist() == [1]
    assert (people(study.assignments), people(study.dropped)) == ({"ana", "ben"}, {"cyd", "dan"})
    assert people(case("inception-states", '[read]\nempty = "unmarked"').assignments) == {"ana", "ben", "cyd"}
    assert len(case("inception-states", '[read]\nignore = ["*exportedproject*"]').assignments) == 4


@pytest.mark.parametrize("name", ["no-secondary-format", "curated-only", "inline-xml", "xmi11-formfeed"])
def test_inception_in_other_forms_is_named(case, name):
    with pytest.raises(hl.StudyError) as raised:
        case(f"inception-{name}")
    (problem,) = raised.value.problems
    assert "INCEpTION" in problem.message
    assert "UIMA CAS JSON" in str(raised.value)


@pytest.mark.parametrize(("name", "advice"), [("prodigy.db", "db-out"), ("survey.qsf", "Export Data")])
def test_other_tools_in_other_forms_are_named(tmp_path, name, advice):
    with pytest.raises(hl.StudyError, match=advice):
        load(tmp_path, {name: "x"})


def test_potato(case):
    study = case("potato1-labels-only")
    assert (len(study.assignments), people(study.dropped)) == (0, {"ann"})
    assert len(case("potato1-labels-only", '[read]\nempty = "unmarked"').assignments) == 1
    study = case("potato1-side-files")
    assert (study.spans["text"].tolist(), len(study.dropped)) == (["Repairs start in May."], 3)
    assert case("potato2-displayed-text").spans["text"].tolist() == ["Service resumes on Friday."] * 3


def test_potato_spans_in_two_fields(tmp_path):
    spans = [{"start": 0, "end": 4, "target_field": field} for field in ("body", "summary")]
    files = {
        "data.jsonl": jsonl({"id": "i", "body": TEXT, "summary": "Hail."}),
        "out.jsonl": jsonl({"user_id": "a", "instance_id": "i", "spans": spans}),
    }
    with pytest.raises(hl.StudyError, match=r'labels = \["body"\]'):
        load(tmp_path, files)
    assert load(tmp_path, files, '[read]\nlabels = ["body"]').spans["text"].tolist() == ["Rain"]


def test_prodigy_sessions_are_people(case):
    assert people(case("prodigy-session-id").assignments) == {"ferry-ana", "ferry-ben", "ferry-cyd"}


def test_prolific_statuses(case):
    study = case("prolific-statuses")
    assert people(study.assignments) == people(study.survey) == {"p-APPROVED"}
    assert people(study.dropped) == {"p-REJECTED", "p-RETURNED", "p-TIMED-OUT", "p-SCREENEDOUT"}
    kept = case("prolific-statuses", '[read]\nprolific_keep = ["timed out"]')
    assert people(kept.assignments) == {"p-APPROVED", "p-TIMED-OUT"}


@pytest.mark.parametrize("statuses", [("RETURNED", "APPROVED"), ("APPROVED", "RETURNED")])
def test_one_good_submission_in_any_file_counts(tmp_path, statuses):
    files = {f"{n}.csv": f"Submission id,Participant id,Status\n{n},p,{status}\n" for n, status in enumerate(statuses)}
    assert rows(load(tmp_path, files).survey, "annotator answer") == [("p", "APPROVED")]


def test_qualtrics(case):
    study = case("qualtrics-minus-99")
    assert (len(study.survey), set(study.survey["answer"])) == (19, {"2", "3", "4"})
    assert study.dropped[study.dropped["reason"].str.contains("-99")]["annotator"].tolist() == ["R_0"]
    study = case("qualtrics-status-and-names")
    assert people(study.survey) == {"R_ok", "R_unfinished", "R_skipped"}
    assert people(study.dropped) == {"R_preview", "R_offlinepreview", "R_importedspam", "R_skipped"}
    assert set(study.survey["item"]) == {"news", "named_entities", "location_maps"}
    assert "1 of 3 responses are unfinished" in " ".join(study.sources["note"].dropna())


def tsv(text, label):
    return f"#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Key|value\n\n#Text={text}\n1-1\t0-4\tRain\t{label}\t\n"


def random_export(tool, pick, units):
    """Files in which each of ``units`` is the annotator or the document of one row, in a random state."""
    span = {"start": 0, "end": 4}
    if tool == "brat":
        bodies = ["", "T1\tKey 0 4\tRain", "T1\tKey 0 4\tSnow"]
        return {f"{u}/d.txt": TEXT for u in units} | {f"{u}/d.ann": pick(bodies) for u in units}
    if tool == "doccano":
        return {f"{u}.jsonl": jsonl({"text": TEXT, "label": pick([[], [[0, 4, "k"]]])}) for u in units}
    if tool == "inception":
        states = ["NEW", "IN_PROGRESS", "FINISHED", "IGNORE"]
        project = {"annotation_documents": [{"name": "d", "user": u, "state": pick(states)} for u in units]}
        return {f"annotation/d/{u}.tsv": tsv(TEXT, pick("k_")) for u in units} | {"exportedproject.json": project}
    if tool == "potato 1":
        line = {"id": "i", "displayed_text": TEXT, "label_annotations": {"q": 1}}
        return {f"{u}/annotated_instances.jsonl": jsonl(line | {"span_annotations": pick([{}, [span]])}) for u in units}
    if tool == "potato 2":
        lines = [{"user_id": u, "instance_id": "i", "spans": pick([[], [span]])} for u in units]
        return {"out.jsonl": jsonl(*lines), "data.json": [{"id": "i", "text": TEXT}]}
    if tool == "prodigy":
        task = {"text": TEXT, "_input_hash": 1, "spans": [span]}
        answers, views = ["accept", "reject", "ignore"], ["ner_manual", "blocks", "ner"]
        lines = [task | {"_session_id": u, "answer": pick(answers), "_view_id": pick(views)} for u in units]
        return {"x.jsonl": jsonl(*lines)}
    if tool == "prolific":
        statuses = ["APPROVED", "AWAITING REVIEW", "RETURNED", "Timed-out", "ACTIVE"]
        lines = [f"s,{u},{pick(statuses)},{pick(['30', '', 'CONSENT_REVOKED'])}" for u in units]
        return {"x.csv": "\n".join(["Submission id,Participant id,Status,Age", *lines])}
    if tool == "qualtrics":
        lines = [f"{pick(['', '2026-01-01'])},{pick([0, 0, 1, 4, 12])},{u},{pick([1, 2, -99])}" for u in units]
        return {"q.csv": "\n".join(["StartDate,Status,ResponseId,pre_1", "Start,Type,Response ID,Why?", *lines])}
    return {"docs": "".join(f"<DOC><DOCNO>{u}</DOCNO><TEXT>{pick([TEXT, u])}</TEXT></DOC>" for u in units)}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "tool", ["brat", "doccano", "inception", "potato 1", "potato 2", "prodigy", "prolific", "qualtrics", "duc"]
)
def test_every_row_is_in_a_table_or_listed(tmp_path, tool, seed):
    units = [f"R_{n}" for n in range(15)]
    mapping = '[[read.tables]]\nfile = "q.csv"\ntable = "survey"\nmatch = "pre_{item}"\nconstants.phase = "before"'
    study = load(
        tmp_path, random_export(tool, random.Random(seed).choice, units), mapping if tool == "qualtrics" else ""
    )
    counted = people(study.assignments) | people(study.survey)
    if tool == "duc":
        counted = set(study.documents["document"])
    assert counted
    assert counted | people(study.dropped) == set(units)


def damaged(value):
    """Every copy of a JSON value with one part deleted, or of another type."""
    yield from (None, True, -1, 1.5, 10**30, "x", [], [[]], [1], {}, {"x": 1})
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys:
        without = copy.copy(value)
        del without[key]
        yield without
        for part in damaged(value[key]):
            changed = copy.copy(value)
            changed[key] = part
            yield changed


SPAN = {"start": 0, "end": 4, "text": "Rain", "span": "Rain", "target_field": "text", "additional_parts": []}
RECORDS = [
    (doccano, {"text": "é " + TEXT, "label": [[0, 1, "k"]], "entities": [{"start_offset": 2, "end_offset": 6}]}),
    (prodigy, {"text": TEXT, "_input_hash": 1, "_session_id": "a", "answer": "accept", "spans": [SPAN]}),
    (potato, {"id": "i", "displayed_text": TEXT, "span_annotations": [SPAN], "behavioral_data": {"time_string": "1s"}}),
    (potato, {"user_id": "a", "instance_id": "i", "spans": {"s": [SPAN]}}),
    (potato, {"user_id": "a", "instance_id_to_span_to_value": {"i": [[SPAN, "k"]]}}),
    (inception, {"annotation_documents": [{"name": "d", "user": "a", "state": "NEW"}]}),
]


@pytest.mark.parametrize(("reader", "record"), RECORDS)
def test_damaged_records_are_read_or_refused_with_their_file(reader, record):
    data = from_records("data.json", [{"id": "i", "text": TEXT}], [1])
    refused = []
    for broken in (one for one in damaged(record) if isinstance(one, dict)):
        context = Context(ReadSettings())
        sheet = from_records("x.json", [record, broken], [1, 2])
        try:
            if reader is inception:
                inception.read([File("exportedproject.json", json.dumps(broken).encode())], context)
            elif reader is potato:
                potato.read([sheet, data], context)
            else:
                reader.read(sheet, context).standard()
        except Unreadable as error:
            refused += error.problems
    assert {problem.file for problem in refused} == {"exportedproject.json" if reader is inception else "x.json"}
