"""Label Studio's exports: one result from three formats, or a refusal that helps."""

import copy
import json
import random
import shutil

import pandas as pd
import pytest

import hlstudy as hl
from builders import CASES, load, rows
from hlstudy.text.html import WebPage

TEXT = "The bridge is closed. Repairs start in May. Buses still run."
FORMATS = ["json", "min", "csv"]
PAIR = {"article": TEXT, "system_a": "x", "system_b": "y"}
SPAN = {"start": 22, "end": 43, "text": "Repairs start in May.", "labels": ["key"]}
each_format = pytest.mark.parametrize("form", FORMATS)


def case(folder, name, part, toml=""):
    return load(folder, {path.name: path.read_bytes() for path in (CASES / name / part).iterdir()}, toml)


def task(number, data, *answers, day=1):
    """A task with an annotation for each dict of answers, by users 1, 2, ..."""
    annotations = [
        {
            "id": 10 * number + who,
            "completed_by": who,
            "created_at": f"2024-01-0{day}T10:00:00Z",
            "result": [{"from_name": name, "to_name": "t", "value": value} for name, value in given.items()],
        }
        for who, given in enumerate(answers, start=1)
    ]
    return {"id": number, "data": data, "annotations": annotations}


def exported(tasks, form, name="e"):
    """The file that Label Studio's converter would write."""
    if form == "json":
        return {f"{name}.json": tasks}
    records = []
    for one in tasks:
        for annotation in one["annotations"]:
            record = {**one["data"], "id": one["id"], "annotator": annotation["completed_by"]}
            for result in annotation["result"]:
                value = result["value"]
                bare = None if "start" in value else value.get("choices") or value.get("text")
                record[result["from_name"]] = bare[0] if bare else [value]
            records.append(record | {"annotation_id": annotation["id"], "created_at": annotation["created_at"]})
    if form == "min":
        return {f"{name}.json": records}
    return {f"{name}.csv": pd.DataFrame(records).map(lambda x: json.dumps(x) if isinstance(x, list) else x)}


def refusal(*arguments):
    with pytest.raises(hl.StudyError) as raised:
        load(*arguments)
    return str(raised.value)


@each_format
@pytest.mark.parametrize(
    ("name", "table", "columns", "expected"),
    [
        ("ls-choices", "preferences", "criterion winner", {("preference", "beta")}),
        ("ls-two-pairwise", "preferences", "criterion winner", {("fluent", "alpha"), ("accurate", "beta")}),
        (
            "ls-side-field-becomes-vote",
            "ratings",
            "criterion system rating",
            {("rating", "alpha", 1), ("rating", "beta", 5)},
        ),
        (
            "ls-pair-two-criteria",
            "ratings",
            "criterion system rating",
            {("fluency", "alpha", 5), ("fluency", "beta", 1), ("coverage", "alpha", 2), ("coverage", "beta", 4)},
        ),
        (
            "ls-criteria-become-systems",
            "ratings",
            "document criterion system",
            {("1", criterion, system) for criterion in ("fluency", "coverage") for system in ("alpha", "beta")},
        ),
        ("ls-two-texts", "highlights", "sentence", {("1",), ("3",)}),
        ("ls-html-no-stored-text", "highlights", "sentence", {("7",)}),
        ("ls-html-style-script", "spans", "text", {("Wind tore two sails.",)}),
        (
            "ls-html-style-script",
            "sentences",
            "text",
            {("The ferry stopped at noon.",), ("Wind tore two sails.",), ("Ferry",), ("Late",)},
        ),
    ],
)
def test_three_formats_give_one_result(tmp_path, form, name, table, columns, expected):
    assert set(rows(getattr(case(tmp_path, name, form), table), columns)) == expected


@each_format
def test_a_side_in_the_data_is_no_preference(tmp_path, form):
    assert not case(tmp_path, "ls-side-field-becomes-vote", form).has("preferences")


def test_a_lone_number_in_a_csv_is_not_taken_for_a_rating(tmp_path):
    files = exported([task(1, {"article": TEXT, "model": "x"}, {"q": {"choices": ["4"]}})], "csv")
    toml = refusal(tmp_path, files).partition("Start from:")[2].replace("<the field with the answer>", "q")
    assert rows(load(tmp_path, {}, toml).ratings, "system rating") == [("x", 4)]


@each_format
def test_unnamed_systems_are_refused_with_a_mapping_that_works(tmp_path, form):
    with pytest.raises(hl.StudyError, match="which systems") as raised:
        case(tmp_path, "ls-pairwise-to-name", form)
    toml = str(raised.value).partition("Start from:")[2]
    for side, name in (("left", "alpha"), ("right", "beta")):
        toml = toml.replace(f'columns.{side} = "<the field that names this system>"', f'constants.{side} = "{name}"')
    assert set(rows(load(tmp_path, {}, toml).preferences, "annotator winner")) == {("1", "alpha"), ("2", "beta")}


@each_format
def test_choices_count_only_where_their_meaning_is_clear(tmp_path, form):
    def files(control, data, *labels):
        return exported([task(1, data, *({control: {"choices": [label]}} for label in labels))], form)

    assert list(load(tmp_path, files("q", PAIR, "Summary B", "Tie", "x")).preferences["winner"]) == ["y", "tie", "x"]
    single = {"article": TEXT, "model": "x"}
    assert list(load(tmp_path, files("q", single, "5 - Good", "2")).ratings["rating"]) == [5, 2]
    assert "what answers mean" in refusal(tmp_path, files("worse", PAIR, "left", "right"))
    toml = refusal(tmp_path, files("q", single, "Good", "Poor")).partition("Start from:")[2]
    toml = toml.replace("<a number>", "3", 1).replace("<a number>", "1")
    assert list(load(tmp_path, {}, toml).ratings["rating"]) == [3, 1]


def test_systems_and_documents_come_from_the_task(tmp_path):
    study = case(tmp_path / "a", "ls-rating-model-name", "raw")
    assert rows(study.ratings, "document system rating") == [("1", "lead", 2), ("1", "gpt", 5)]
    study = hl.load(shutil.copytree(CASES / "ls-judged-document-by-model", tmp_path / "b"))
    assert list(study.preferences["document"]) == ["1", "2"]


@each_format
def test_a_long_output_is_not_the_document(tmp_path, form):
    shown = [(prompt, model) for prompt in ("Is it open?", "Who runs it?") for model in "xy"]
    tasks = [
        task(n, {"ask": prompt, "gen": f"{TEXT} {n}.", "model": model}, {"q": {"rating": 3}})
        for n, (prompt, model) in enumerate(shown)
    ]
    assert list(load(tmp_path, exported(tasks, form)).ratings["document"]) == ["0", "0", "2", "2"]


def test_a_comment_makes_no_new_document(tmp_path):
    study = case(tmp_path, "ls-textarea-splits-document", "raw")
    assert (len(study.documents), len(study.identities)) == (1, 3)


@each_format
def test_nor_does_a_comment_in_each_persons_own_file(tmp_path, form):
    files = {}
    for who in ("ann", "bob"):
        files |= exported([task(1, {"text": TEXT}, {"label": SPAN, "why": {"text": [f"So says {who}."]}})], form, who)
    study = load(tmp_path, files, "[read]\nannotator_per_file = true")
    assert rows(study.assignments, "annotator document") == [("ann", "1"), ("bob", "1")]


def test_everyone_is_user_1_in_their_own_installation(tmp_path):
    study = case(tmp_path, "ls-own-install", "raw", "[read]\nannotator_per_file = true")
    assert rows(study.spans, "annotator text") == [("ann", "Repairs start in May."), ("bob", "Buses still run.")]
    assert "annotator_per_file = true" in refusal(tmp_path, {})


@each_format
def test_a_later_export_of_one_project_is_a_repeat(tmp_path, form):
    first, second = (task(n, {"text": f"{TEXT} Day {n}."}, {"label": SPAN}, day=n) for n in (1, 2))
    study = load(tmp_path, exported([first], "json", "early") | exported([first, second], form, "late"))
    assert rows(study.assignments, "annotator document") == [("1", "1"), ("1", "2")]


def test_a_project_for_each_criterion(tmp_path):
    data = {"article": TEXT, "system": "x"}
    files = {f"{n}.json": [task(n, data, {name: {"rating": n}})] for n, name in ((1, "fluency"), (2, "truth"))}
    assert set(rows(load(tmp_path, files).ratings, "criterion rating")) == {("fluency", 1), ("truth", 2)}


@pytest.mark.parametrize(
    "content",
    [
        {"images": [], "categories": [], "annotations": []},
        [task(1, {"image": "/data/a.png"}, {"box": {"x": 1, "y": 2, "rectanglelabels": ["cat"]}})],
        [task(1, {"audio": "/data/a.wav", "text": TEXT}, {"label": {"start": 0.5, "end": 2.25, "labels": ["a"]}})],
    ],
)
def test_other_media_are_named(tmp_path, content):
    message = refusal(tmp_path, {"e.json": content})
    assert "Label Studio" in message
    assert "images" in message


def test_conll_is_named(tmp_path):
    assert "Label Studio's CoNLL export" in refusal(tmp_path, {"result.conll": "-DOCSTART- -X- O\nRain -X- _ O\n"})


def test_the_visible_text_of_a_page():
    page = WebPage("<p>A\n  <b>b</b>c &amp; 🙂 d<br>e</p><script>x()</script><i hidden>no</i><ul><li>f<li>g</ul>")
    assert page.text == "A bc & 🙂 d\n\ne\n\nf\n\ng"
    start, end = page.stretch(page.position("/p[1]/text()[2]", 7), page.position("/ul[1]/li[1]/text()[1]", 1))
    assert page.text[start:end] == "d\n\ne\n\nf"
    assert page.position("/p[2]", 0) is None


@each_format
@pytest.mark.parametrize("seed", range(3))
def test_every_annotation_is_in_a_table_or_listed(tmp_path, form, seed):
    rng = random.Random(seed)
    controls = {"q_a": {"rating": 2}, "q_b": {"rating": 4}, "pw": {"selected": "left"}, "label": SPAN}
    asked = rng.sample(sorted(controls), 2)
    tasks = []
    for n in range(1, 9):
        answers = [{name: controls[name] for name in asked if rng.random() < 0.6} for _ in range(rng.randint(1, 3))]
        tasks.append(task(n, PAIR | {"article": f"{TEXT} Day {n}."}, *answers))
    study = load(tmp_path, exported(tasks, form))
    tables = (study.assignments, study.ratings, study.preferences, study.dropped.dropna(subset="annotator"))
    found = {pair for table in tables for pair in rows(table, "annotator document")}
    assert found == {(str(a["completed_by"]), str(one["id"])) for one in tasks for a in one["annotations"]}


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("form", ["json", "min"])
def test_a_damaged_export_loads_or_is_refused_in_our_words(tmp_path, form):
    rng = random.Random(0)
    in_page = {"start": "/p[1]/text()[1]", "end": "/p[1]/text()[1]", "startOffset": 0, "endOffset": 3, "labels": ["k"]}
    answers = {"label": SPAN, "q_a": {"rating": 2}, "pw": {"selected": "left"}, "c": {"choices": ["left"]}}
    projects = [[task(1, PAIR, answers, {})], [task(1, {"html": f"<p>{TEXT}</p>"}, {"label": in_page})]]
    messages = []
    for _ in range(25):
        files = copy.deepcopy(exported(rng.choice(projects), form))
        holder, key = rng.choice(list(places(files["e.json"])))
        holder[key] = rng.choice([None, -1, 1.5, "x", [], [1], [[]], {}, {"a": 1}, True])
        if rng.random() < 0.3:
            del holder[key]
        try:
            load(tmp_path, files)
        except hl.StudyError as error:
            messages.append(str(error))
    assert messages
    assert [message for message in messages if "Error" in message] == []
