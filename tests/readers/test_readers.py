import io
import json
import re
import zipfile

import pandas as pd
import pytest

import hlstudy as hl
from builders import frame, jsonl, load, rows

TEXT = "🙂 Rain fell. It stopped."


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def batch(*assignments, **more):
    """An MTurk batch from (worker, status, spans)."""
    answers = [
        json.dumps([{"x": {"entities": [{"startOffset": a, "endOffset": b, "label": label} for a, b, label in spans]}}])
        for _, _, spans in assignments
    ]
    table = frame("WorkerId AssignmentStatus", *(one[:2] for one in assignments))
    return table.assign(HITId="H", **{"Input.query": "Why?", "Input.body": TEXT, "Answer.taskAnswers": answers}, **more)


def task(*annotations, number=1, **data):
    return {"id": number, "data": data or {"body": TEXT, "source": "x"}, "annotations": list(annotations)}


def annotation(who, *values, name="label", to="text", **more):
    return {"completed_by": who, "result": [{"from_name": name, "to_name": to, "value": v} for v in values], **more}


def span(start, end, text="Rain"):
    return {"start": start, "end": end, "text": text, "labels": ["key"]}


TSV = (
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Span|label\n\n#Text=🙂 Rain fell.\n"
    "1-1\t0-2\t🙂\t_\t\n1-2\t3-7\tRain\tkey\t\n1-3\t8-13\tfell.\t_\t\n"
)
CAS = {
    "%TYPES": {},
    "%FEATURE_STRUCTURES": [
        {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaNum": 1, "sofaID": "_InitialView", "sofaString": TEXT},
        {"%ID": 2, "%TYPE": "uima.tcas.Annotation", "@sofa": 1, "begin": 3, "end": 7},
    ],
    "%VIEWS": {"_InitialView": {"%SOFA": 1, "%MEMBERS": [2]}},
}
POTATO_DATA = {"data/items.json": [{"id": "i1", "text": TEXT}]}
RAIN_BY_ANN = {
    "mturk": {"x.csv": batch(("ann", "Submitted", [(2, 6, "key")]), ("bad", "Rejected", [(13, 15, "key")]))},
    "mturk, re-saved": {"x.csv": batch(("ann", "Approved", [(2, 6, "key")])).replace('"', "'", regex=True)},
    "turkle": {"x.csv": batch((7, "", [(2, 6, "key")]), **{"Turkle.Username": "ann"}).drop(columns="AssignmentStatus")},
    "label studio": {
        "x.json": [
            task(annotation({"email": "ann"}, span(2, 6)), annotation(2, span(13, 15, "It"), was_cancelled=True))
        ]
    },
    "label studio, old": {"x.json": [{"data": {"body": TEXT}, "completions": [annotation("ann", span(3, 7))]}]},
    "label studio, min": {"x.json": [{"body": TEXT, "annotator": "ann", "annotation_id": 1, "label": [span(2, 6)]}]},
    "label studio, csv": {
        "x.csv": frame("body annotator annotation_id label", (TEXT, "ann", 1, json.dumps([span(2, 6)])))
    },
    "label studio, paragraphs": {
        "x.json": [
            task(
                annotation(
                    "ann", {"start": "1", "end": "1", "startOffset": 2, "endOffset": 6, "paragraphlabels": ["key"]}
                ),
                talk=[{"author": "A", "text": "Hello."}, {"author": "B", "text": TEXT}],
            )
        ]
    },
    "label studio, hypertext": {
        "x.json": [task(annotation("ann", span("/p[1]/text()[1]", "/p[1]/text()[1]")), html=f"<p>{TEXT}</p>")]
    },
    "doccano": {
        "x.zip": zipped({"ann.jsonl": jsonl({"id": 1, "text": TEXT, "label": [[3, 7, "key"]]}), "__MACOSX/._a": "x"})
    },
    "prodigy": {
        "x.jsonl": jsonl(
            *(
                {
                    "text": TEXT,
                    "_input_hash": -3,
                    "_annotator_id": who,
                    "answer": answer,
                    "spans": [{"start": 2, "end": 6}],
                }
                for who, answer in [("ann", "accept"), ("b", "ignore"), ("c", "reject")]
            )
        )
    },
    "potato 1": {
        "ann/annotated_instances.jsonl": jsonl(
            {
                "id": "1",
                "displayed_text": "<b>Rain</b> fell.",
                "span_annotations": [{"start": 3, "end": 7, "span": "Rain"}],
            }
        )
    },
    "potato 2, state": POTATO_DATA
    | {
        "ann/user_state.json": {
            "user_id": "ann",
            "instance_id_to_span_to_value": {"i1": [[{"start": 3, "end": 7}, "key"]]},
        }
    },
    "potato 2, export": POTATO_DATA
    | {"annotations.jsonl": jsonl({"user_id": "ann", "instance_id": "i1", "spans": {"s": [{"start": 3, "end": 7}]}})},
    "webanno tsv": {
        "annotation/d.txt/ann.tsv": TSV,
        "annotation/d.txt/INITIAL_CAS.tsv": TSV,
        "curation/d.txt/CURATION_USER.tsv": TSV,
    },
    "cas json": {
        "p.zip": zipped({"annotation/d.txt/ann.zip": zipped({"d.json": json.dumps(CAS)}), "exportedproject.json": "{}"})
    },
    "brat": {
        "ann/d.txt": "Oh.\r\nRain fell.",
        "ann/d.ann": "T1\tkey 4 8\tRain\nR1\tx\n",
        "bob/d.txt": "Oh.\r\nRain fell.",
        "bob/d.ann": "",
    },
}


@pytest.mark.parametrize("tool", RAIN_BY_ANN)
def test_each_tools_standard_layout(tmp_path, tool):
    study = load(tmp_path, RAIN_BY_ANN[tool])
    assert rows(study.spans, "annotator text") == [("ann", "Rain")]
    assert set(study.assignments["annotator"]) <= {"ann", "bob"}
    assert study.highlights.merge(study.sentences)["text"].str.contains("Rain fell").tolist() == [True]


def test_tools_and_batches_combine_on_the_same_text(tmp_path):
    files = {
        "documents.csv": frame("document text", ("mine", TEXT)),
        "1.csv": batch(("a", "Submitted", [(2, 6, "key")])),
        "2.csv": batch(("b", "Submitted", [])).assign(HITId="other"),
        "c.jsonl": jsonl({"id": 9, "text": TEXT, "label": [[3, 7, "key"]]}),
        "d.json": [task(annotation("d", span(2, 6))), task(annotation("d"), body="Snow came.")],
    }
    assert rows(hl.agreement(load(tmp_path, files)), "document annotators") == [("mine", 4), ("1", 1)]


def test_click_order_does_not_matter_and_labels_can_be_filtered(tmp_path):
    spans = [(13, 15, "aside"), (2, 6, "Key")]
    files = {"x.csv": batch(("a", "Submitted", spans), ("b", "Submitted", spans[::-1]), ("c", "Submitted", spans[:1]))}
    assert rows(load(tmp_path, files).highlights, "sentence")[:4] == [("0",), ("1",)] * 2
    filtered = load(tmp_path, files, "[read]\nlabels = ['key']")
    assert (len(filtered.assignments), len(filtered.highlights), len(filtered.dropped)) == (3, 2, 3)
    with pytest.raises(hl.StudyError, match="Did you mean 'aside'"):
        load(tmp_path, files, "[read]\nlabels = ['asid']")


def test_doccano_says_how_it_read_empty_lines_and_missing_identity(tmp_path):
    files = {"all.jsonl": jsonl({"text": TEXT, "label": [[3, 7, "k"]]}, {"text": "Snow came.", "label": []})}
    study = load(tmp_path, files)
    assert len(study.assignments) == 1
    assert re.search("Agreement needs an identity.*1 without spans.*never opened", " ".join(study.sources["note"]))
    assert len(load(tmp_path, files, "[read]\nempty = 'unmarked'").assignments) == 2


def test_label_studio_pairwise_and_ratings(tmp_path):
    data = {"article": "A long article. " * 3, "system_a": "x", "system_b": "y"}
    judged = annotation(1, {"selected": "right"}, name="pw")
    judged["result"] += [{"from_name": f"rating_{side}", "value": {"rating": n}} for side, n in (("a", 2), ("b", 5))]
    study = load(tmp_path, {"x.json": [task(judged, **data)]})
    assert rows(study.preferences, "left right winner") == [("x", "y", "y")]
    assert rows(study.ratings, "system side rating") == [("x", "left", 2), ("y", "right", 5)]


def test_duc_articles_and_summaries(tmp_path):
    files = {
        "docs/AP1": "<DOC>\n<DOCNO> AP1 </DOCNO><HEAD>Storm</HEAD>\n"
        "<LEADPARA>Rain & hail\nfell.</LEADPARA><TEXT><P>It stopped.</P></TEXT></DOC>",
        "perdocs": '<SUM\nTYPE="PERDOC"\nSIZE="100"\nDOCREF="AP1 "\nSUMMARIZER="A">\n'
        'It\nrained.</SUM><SUM TYPE="MULTI">x</SUM>',
    }
    study = load(tmp_path, files)
    assert rows(study.sentences, "document text") == [("AP1", "Rain & hail fell."), ("AP1", "It stopped.")]
    assert rows(study.references, "document text") == [("AP1", "It rained.")]


QUALTRICS = """StartDate,Status,IPAddress,LocationLatitude,ResponseId,PID,pre_1,post_1
Start Date,Type,IP,Lat,Response ID,Your id,Before,After
{},{},{},{},{},{},{},{}
2024-01-01 10:00,IP Address,192.0.2.7,51.5,R_1,p1,Strongly agree,Disagree
2024-01-01 11:00,Survey Preview,,,R_2,me,Disagree,Disagree
2024-01-01 12:00,IP Address,192.0.2.8,48.1,R_3,p2,Disagree,Disagree
"""
PROLIFIC = """Submission id,Participant id,Status,Started at,Age,Sex
1,p1,APPROVED,x,DATA_EXPIRED,F
2,p2,RETURNED,x,CONSENT_REVOKED,CONSENT_REVOKED
"""


def test_surveys_through_a_mapping_less_those_who_revoked_consent(tmp_path):
    toml = "".join(
        f"""[[read.tables]]
        file = "q.csv"
        table = "survey"
        match = "{prefix}_{{item}}"
        columns.annotator = "PID"
        constants.phase = "{phase}"
        values.answer = {{ "strongly agree" = 1, Disagree = 4 }}
        """
        for prefix, phase in (("pre", "before"), ("post", "after"))
    )
    study = load(tmp_path, {"q.csv": QUALTRICS, "p.csv": PROLIFIC}, toml)
    assert set(study.survey["annotator"]) == {"p1"}
    assert set(rows(study.survey, "phase item answer")) == {
        *(("before", "1", "1"), ("after", "1", "4"), ("profile", "Sex", "F"), ("profile", "Status", "APPROVED"))
    }
    assert not any("192.0.2" in table.to_csv() or "51.5" in table.to_csv() for table in study.tables.values())


def test_wide_layouts_and_json_cells(tmp_path):
    wide = pd.DataFrame(
        {
            "who": ["a", "b"],
            "doc": "d",
            "parts": json.dumps([{"n": "s1", "t": "One."}, {"n": "s2", "t": "Two."}]),
            "mark.s1": ["True", "False"],
            "mark.s2": ["", "false"],
            "chosen": ["s1|s2", ""],
            **{"system_a": "x", "rating_a": [1, 2], "system_b": "y", "rating_b": [3, 4]},
        }
    )
    tables = {
        "sentences": 'each = "parts"\ncolumns = { document = "doc", sentence = "item.n", text = "item.t" }',
        "highlights": 'match = "mark.{sentence}"\ncolumns = { annotator = "who", document = "doc" }',
        "systems": 'columns = { system = "who", document = "doc", sentence = "chosen" }\nsplit.sentence = "|"',
        "ratings": 'parts = ["a", "b"]\nvalues.side = { a = "left", b = "right" }\n'
        'columns = { annotator = "who", document = "doc", system = "system_{part}", '
        'rating = "rating_{part}", side = "part" }',
    }
    toml = "\n".join(f'[[read.tables]]\nfile = "w*.csv"\ntable = "{name}"\n{body}' for name, body in tables.items())
    study = load(tmp_path, {"wide.csv": wide}, toml)
    assert (rows(study.highlights, "annotator sentence"), len(study.assignments)) == ([("a", "s1")], 2)
    assert rows(study.systems, "system sentence") == [("a", "s1"), ("a", "s2")]
    assert rows(study.ratings, "system side rating")[:2] == [("x", "left", 1), ("y", "right", 3)]
    for right, wrong, message in [
        ('"chosen"', '"chosn"', "Did you mean 'chosen'"),
        ("mark.{", "tick.{", "fits nothing"),
        ("w*.csv", "x.csv", "no file is named"),
        ('"item.n"', "\"__import__('os').getcwd()\"", "in the mapping"),
    ]:
        with pytest.raises(hl.StudyError, match=message):
            load(tmp_path, {}, toml.replace(right, wrong))


def test_limits_are_refused(tmp_path):
    nested = b"x"
    for depth in range(5):
        nested = zipped({f"{depth}.zip": nested})
    bomb = bytearray(zipped({"big.csv": "x"}))
    size = bomb.rindex(b"PK\x01\x02") + 24
    bomb[size : size + 4] = (2**31 - 1).to_bytes(4, "little")
    files = {"nested.zip": nested, "bomb.zip": bytes(bomb), "deep.json": "[" * 100_000, "huge.csv": ""}
    (tmp_path / "raw").mkdir()
    with (tmp_path / "raw" / "sparse.csv").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    with pytest.raises(hl.StudyError) as raised:
        load(tmp_path, files)
    assert sum("limit" in problem.message for problem in raised.value.problems) == 4


def test_a_zip_writes_nothing(tmp_path):
    study = load(tmp_path / "s", {"x.zip": zipped({"../../documents.csv": "document,text\nd,Hi.\n"})})
    assert len(study.documents) == 1
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == ["study.toml", "texts.jsonl", "x.zip"]


def test_file_names_that_name_people_are_replaced(tmp_path):
    line = {"id": 1, "text": TEXT, "label": [[3, 7, "key"]]}
    study = load(tmp_path, {"jo.jsonl": jsonl(line), "kim@example.org.jsonl": jsonl(line)}, "anonymize = true")
    assert set(study.sources["file"]) == {"anon-001.jsonl", "anon-002.jsonl"}
