"""Mappings, and the ones that hlstudy prints."""

import random

import pytest

import hlstudy as hl
from builders import CASES, frame, load, rows
from hlstudy.study.model import Study


def printed(folder, files):
    with pytest.raises(hl.StudyError, match="Start from:") as raised:
        load(folder, files)
    return str(raised.value).partition("Start from:")[2]


def test_zero_in_a_joined_id():
    assert hl.load(CASES / "join-zero").ratings["document"].tolist() == ["news|0", "news|1"]


def test_a_repeated_title_is_named_by_position(tmp_path):
    with pytest.raises(hl.StudyError, match=r'"Which summary is better\? #2"'):
        hl.load(CASES / "gforms-same-question")
    toml = (CASES / "gforms-same-question/study.toml").read_text().replace('better?"', 'better? #2"')
    files = {"responses.csv": (CASES / "gforms-same-question/raw/responses.csv").read_text()}
    assert load(tmp_path, files, toml).preferences["winner"].tolist() == ["B", "B"]
    toml = '[[read.tables]]\nfile = "responses.csv"\ntable = "preferences"\nconstants = { left = "A", right = "B" }\n'
    toml += 'match = "Which summary is better? #{document}"'
    assert rows(load(tmp_path, files, toml).preferences, "document winner") == [
        *(("1", "A"), ("2", "B")),
        *(("1", "B"), ("2", "B")),
    ]


@pytest.mark.parametrize(
    ("meta", "cells", "title"),
    [
        (["Timestamp"], ["2024/01/0{n} 10:00:00"], "Article {d}, summary {s} [{c}]"),
        (
            ["ID", "Completion time", "Email", "Name"],
            ["{n}", "1/5/24", "anonymous", ""],
            "Read article {d}.\nHow is system {s}?\n({c})",
        ),
        (["StartDate", "ResponseId", "Progress"], ["2024-01-01", "R_{n}", "100"], "doc{d}_sys{s}_{c}"),
    ],
)
def test_a_form_with_a_column_for_each_item(tmp_path, meta, cells, title):
    items = [(d, s, c) for d in range(30) for s in "AB" for c in ("Fluency", "Coherence")]
    answers = ["4 - Good" if s == "A" else "2 - Poor" for _, s, _ in items]
    form = frame("", *[]).reindex(columns=[*meta, *(title.format(d=d, s=s, c=c) for d, s, c in items)]).astype(object)
    for n in (1, 2, 3):
        form.loc[n] = [*(cell.format(n=n) for cell in cells), *answers]
    toml = printed(tmp_path, {"form.csv": form})
    pattern = " ".join(title.format(d="{document}", s="{system}", c="{criterion}").split())
    toml = toml.replace("FILL_IN", "ratings", 1)
    with pytest.raises(hl.StudyError, match="placeholder in match"):
        load(tmp_path, {}, toml)
    toml = toml.replace("FILL_IN", pattern, 1)
    ratings = load(tmp_path, {}, toml).ratings
    assert ratings[["annotator", "document", "system", "criterion"]].nunique().tolist() == [3, 30, 2, 2]
    assert ratings.groupby("system")["rating"].agg(["mean", "size"]).to_numpy().tolist() == [[4, 180], [2, 180]]


def test_an_aspect_takes_a_mapping(tmp_path):
    files = {"mine.csv": "rater,doc,model,aspect,score\na,d,x,style,3\na,e,x,facts,5\n"}
    study = load(tmp_path, files, printed(tmp_path, files).replace("FILL_IN", "aspect"))
    assert rows(study.ratings, "criterion rating") == [("style", 3), ("facts", 5)]


def test_a_column_for_each_system_and_a_file_for_each_rater(tmp_path):
    files = {"ann.csv": "doc,bart,t5\n1,3,4\n2,5,1\n"}
    toml = '[[read.tables]]\nfile = "ann.csv"\ntable = "ratings"\nmatch = "{system}"'
    with pytest.raises(hl.StudyError, match="annotator_per_file"):
        load(tmp_path, files, toml)
    ratings = load(tmp_path, files, f"[read]\nannotator_per_file = true\n{toml}").ratings
    assert rows(ratings, "annotator document system rating")[:2] == [("ann", "1", "bart", 3), ("ann", "1", "t5", 4)]


def test_a_default_document_that_no_two_systems_share(tmp_path):
    header = "HITId,AssignmentId,WorkerId,Input.key,Input.system,Answer.score\n"
    files = {"batch.csv": f"{header}H1,A1,W,k,x,4\nH2,A2,W,k,y,2\n"}
    toml = '[[read.tables]]\nfile = "batch.csv"\ntable = "ratings"\ncolumns.system = "Input.system"\n'
    toml += 'columns.rating = "Answer.score"\n'
    with pytest.raises(hl.StudyError, match=r"no two systems share.*columns\.document.*Input\.key"):
        load(tmp_path, files, toml)
    assert load(tmp_path, files, f'{toml}columns.document = "Input.key"').ratings["document"].tolist() == ["k", "k"]


def test_unused_columns_are_kept_for_the_check_of_repeats(tmp_path, monkeypatch):
    readings, build = [], Study.from_reading
    monkeypatch.setattr(
        Study, "from_reading", lambda *given, **more: readings.append(given[0]) or build(*given, **more)
    )
    toml = '[[read.tables]]\nfile = "a.csv"\ntable = "ratings"\ncolumns.rating = "r"'
    load(tmp_path, {"a.csv": "rater,document,system,r,topic\na,d,x,3,sport\n"}, toml)
    own = readings[0].own_columns
    assert own["a.csv", "ratings"].to_dict() == {"topic": {2: "sport"}}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("header", "mapping"),
    [
        ("annotator document system rating note", ""),
        ("rater doc model score note", ""),
        ("who what by r note", 'columns = { annotator = "who", document = "what", system = "by", rating = "r" }'),
        ("rater doc model r_style note", 'match = "r_{criterion}"\nwhere = "model != \'z\'"'),
    ],
)
def test_each_row_is_in_a_table_or_in_dropped(tmp_path, seed, header, mapping):
    rng = random.Random(seed)
    given = [["w", "d0", "x", "3", "fine"]]
    for n in range(1, 30):
        row = ["w", f"d{n}", rng.choice("xyz"), rng.choice(["1", "5 - Best", ""]), "fine"]
        given.append(["", "", "", "", "a note"] if rng.random() < 0.15 else row)
    toml = f'[[read.tables]]\nfile = "a.csv"\ntable = "ratings"\n{mapping}' if mapping else ""
    study = load(tmp_path, {"a.csv": frame(header, *given)}, toml)
    kept = [int(document[1:]) + 2 for document in study.ratings["document"]]
    assert sorted([*kept, *study.dropped["row"].dropna()]) == list(range(2, 32))
