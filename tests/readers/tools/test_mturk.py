"""MTurk batches: what a judged document is, and that no assignment goes missing."""

import json
import random
import shutil

import pandas as pd
import pytest

import hlstudy as hl
from builders import CASES, frame, load, rows

TEXT = "The bridge is closed. Repairs start in May. Buses still run."
COLUMNS = "HITId WorkerId AssignmentStatus Input.text Answer.taskAnswers"


def test_hits_that_show_one_article_share_a_document(tmp_path):
    study = hl.load(shutil.copytree(CASES / "mturk-document-per-hit", tmp_path / "s"))
    assert (len(study.ratings), study.ratings["document"].nunique()) == (4, 1)


def test_also_with_a_batch_for_each_system(tmp_path):
    case = CASES / "mturk-document-per-hit"
    files = {f"{hit}.csv": batch for hit, batch in pd.read_csv(case / "raw/batch.csv").groupby("HITId")}
    study = load(tmp_path, files, (case / "study.toml").read_text().replace("batch.csv", "*.csv"))
    assert (len(study.ratings), study.ratings["document"].nunique()) == (4, 1)


@pytest.mark.parametrize(
    "entities", [7, "x", [7], [{"startOffset": 1}], [{"startOffset": [1], "endOffset": 2}], {"startOffset": None}]
)
def test_a_damaged_answer_is_refused_with_its_row(tmp_path, entities):
    batch = frame(COLUMNS, ("H", "w", "Submitted", TEXT, json.dumps([{"x": {"entities": entities}}])))
    with pytest.raises(hl.StudyError, match="startOffset and endOffset in each") as raised:
        load(tmp_path, {"b.csv": batch})
    assert raised.value.problems[0].row == 2


@pytest.mark.parametrize("seed", range(3))
def test_every_assignment_is_in_a_table_or_listed(tmp_path, seed):
    rng = random.Random(seed)
    assignments = []
    for n in range(20):
        spans = [{"startOffset": 0, "endOffset": 9, "label": rng.choice("ab")} for _ in range(rng.randrange(3))]
        status = rng.choice(["Submitted", "Approved", "Rejected"])
        assignments.append((f"H{n % 3}", f"w{n}", status, f"{TEXT} {n % 3}", json.dumps([{"x": {"entities": spans}}])))
    study = load(tmp_path, {"b.csv": frame(COLUMNS, *assignments)}, "[read]\nlabels = ['a']")
    counted = set(study.assignments["annotator"])
    assert counted == {worker for _, worker, status, _, _ in assignments if status != "Rejected"}
    assert counted | {worker for (worker,) in rows(study.dropped, "annotator")} == {f"w{n}" for n in range(20)}
