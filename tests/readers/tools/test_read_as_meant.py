"""Exports that could be read as something that nobody did."""

import json
import random

import pytest

import hlstudy as hl
from builders import CASES, frame, jsonl, load, rows, study_of

LIST = '[read]\nbad_rows = "list"'
FROM_ONE = "[read]\noffsets_from = 1"
TEXT = "The mill closed in June. Forty people lost work."
DOCUMENTS = frame("document text", ("d", TEXT))


def case(name):
    raw = CASES / name / "raw"
    return {path.relative_to(raw).as_posix(): path.read_bytes() for path in raw.rglob("*") if path.is_file()}


def refusal(*arguments):
    with pytest.raises(hl.StudyError) as raised:
        load(*arguments)
    return str(raised.value)


def test_a_folder_of_copies_is_no_person(tmp_path):
    assert "'all together' is an exact copy" in refusal(tmp_path, case("copied-folder-is-a-person"))
    study = load(tmp_path, {}, '[read]\nignore = ["all together/*"]')
    assert set(study.assignments["annotator"]) == {"kim", "lee"}


def test_two_people_may_agree_on_a_document_but_a_copy_is_named(tmp_path):
    files = {"d.txt": TEXT, "d.ann": "T1\tKey 0 3\tThe"}
    assert len(load(tmp_path, {f"{who}/{n}": c for who in ("kim", "lee") for n, c in files.items()}).spans) == 2
    assert "'kim - Copy'" in refusal(tmp_path, {f"kim - Copy/{n}": c for n, c in files.items()})


def test_prefix_and_suffix_place_a_quote(tmp_path):
    assert rows(load(tmp_path, case("quote-occurs-twice")).spans, "annotator start end") == [
        ("kim", 37, 47),
        ("lee", 0, 10),
    ]


def test_a_quote_with_nothing_to_place_it_by_is_listed(tmp_path):
    marks = frame("annotator document quote", ("kim", "d", "Sales rose"), *[("lee", "d", "Sales rose")] * 2)
    study = load(tmp_path, case("quote-occurs-twice") | {"highlights.csv": marks})
    assert rows(study.spans, "annotator start") == [("lee", 0), ("lee", 37)]
    assert list(study.dropped["reason"].str[:9]) == ["ambiguous"]
    assert list(study.assignments["annotator"]) == ["lee"]


def test_a_repeated_sentence_is_marked_at_its_first_place_with_a_note():
    marks = frame("annotator document quote", ("kim", "d", "Forty people"))
    study = study_of(documents=frame("document text", ("d", f"{TEXT} {TEXT}")), highlights=marks)
    assert list(study.spans["start"]) == [25]
    assert study.sources["note"].str.contains("Ambiguous").sum() == 1


def test_a_comment_is_no_label(tmp_path):
    assert list(load(tmp_path, case("inception-comment-becomes-label")).spans["label"]) == ["key"] * 4


def test_a_layer_over_every_word_is_no_marks(tmp_path):
    assert 'labels = ["Claim"]' in refusal(tmp_path, case("xmi-token-layer-is-marks"))
    assert len(load(tmp_path, {}, '[read]\nlabels = ["Claim"]').spans) == 2


def test_webanno_tokens_are_at_their_offsets(tmp_path):
    files = case("webanno-unicode-escapes")
    assert list(load(tmp_path, files).spans["text"]) == ["Autos"]
    moved = {name: content.replace(b"=Die", b"=Die alte") for name, content in files.items()}
    assert "'Autos' is not at its offsets" in refusal(tmp_path, moved)


def test_the_worse_of_a_pair_is_no_winner(tmp_path):
    mapping = "[[read.tables]]" + refusal(tmp_path, case("ls-pairwise-worse")).partition("[[read.tables]]")[2]
    blank = "<left or right: the better one>"
    study = load(tmp_path, {}, mapping.replace(blank, "right", 1).replace(blank, "left"))
    assert list(study.preferences["winner"]) == ["beta", "beta"]


def test_a_second_person_in_a_copy_of_the_project(tmp_path):
    assert "annotator_per_file" in refusal(tmp_path, case("ls-second-person-edits-first"))
    assert len(load(tmp_path, {}, "[read]\nannotator_per_file = true").spans) == 2
    assert list(load(tmp_path, {}, '[read]\nrepeats = "latest"').spans["start"]) == [25]


@pytest.mark.parametrize(
    ("name", "named", "kept"),
    [
        ("ls-one-broken-span", "from null to 0", "Forty people lost work"),
        ("ls-html-xpath-after-highlight", "text()[2]", "The road shut"),
    ],
)
def test_one_broken_span(tmp_path, name, named, kept):
    message = refusal(tmp_path, case(name))
    assert named in message
    assert "bad_rows" in message
    assert "JSON" not in message
    study = load(tmp_path, {}, LIST)
    assert list(study.spans["text"]) == [kept]
    assert list(study.dropped["reason"]) == ["its place is not in the text"]


def test_taxonomy_spans(tmp_path):
    files = case("ls-taxonomy-spans")
    assert rows(load(tmp_path, files).spans, "end label") == [(23, "Event/Closure")] * 2
    tasks = json.loads(files["p.json"])
    for annotation in tasks[0]["annotations"]:
        annotation["result"].append(
            {"from_name": "z", "to_name": "text", "value": {"start": 0, "end": 23, "labels": ["k"]}}
        )
    assert list(load(tmp_path, {"p.json": tasks}).spans["label"]) == ["k", "k"]


def test_ranker(tmp_path):
    rankings = load(tmp_path, case("ls-ranker")).rankings
    assert (len(rankings), rankings["document"].nunique()) == (12, 2)
    assert rows(rankings.query("annotator == '2' and document == '1'"), "system rank") == [
        ("m1", 3),
        ("m2", 1),
        ("m3", 2),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"rank": [', b'"relevant": [', "buckets"),
        (b'"m', b'"', "do not name systems"),
        (b'"rank"', b'"worst"', "worst"),
    ],
)
def test_a_ranker_that_is_no_ranking_of_systems(tmp_path, old, new, cause):
    assert cause in refusal(tmp_path, {"p.json": case("ls-ranker")["p.json"].replace(old, new)})


def test_offsets_from_one(tmp_path):
    assert "offsets_from = 1" in refusal(tmp_path, case("offsets-from-one-no-way-in"))
    assert list(load(tmp_path, {}, FROM_ONE).spans["text"]) == [TEXT, TEXT[25:]]


def test_offsets_from_shifts_mappings_and_not_tools(tmp_path):
    mapping = '[[read.tables]]\nfile = "m.csv"\ntable = "highlights"\n'
    mapping += 'columns = { annotator = "who", document = "on", start = "a", end = "b" }'
    files = {
        "documents.csv": DOCUMENTS,
        "m.csv": frame("who on a b", ("kim", "d", 5, 9)),
        "lee.jsonl": jsonl({"text": TEXT, "label": [[4, 8, "key"]]}),
    }
    assert list(load(tmp_path, files, f"{FROM_ONE}\n{mapping}").spans["text"]) == ["mill", "mill"]


@pytest.mark.parametrize(("start", "end", "cause"), [(5, 8, "add 1"), (0, 4, "start 0 and end 4")])
def test_offsets_that_do_not_count_as_offsets_from_says(start, end, cause):
    marks = frame("annotator document start end", ("kim", "d", start, end))
    with pytest.raises(hl.StudyError, match=cause):
        study_of(documents=DOCUMENTS, highlights=marks, read={"offsets_from": 1})


def test_bad_rows_of_every_kind_are_listed(tmp_path):
    places = [
        (None, 4, 8, None),
        (None, 4, 99, None),
        (7, None, None, None),
        (None, 0, 3, "Cats"),
        (0, None, None, "Forty"),
    ]
    marks = frame("annotator document sentence start end quote", *[(f"p{n}", "d", *p) for n, p in enumerate(places)])
    files = {"documents.csv": DOCUMENTS, "highlights.csv": marks}
    assert refusal(tmp_path, files).count("bad_rows") >= 4
    study = load(tmp_path, {"lee.jsonl": jsonl({"text": TEXT, "label": [[None, 8, "key"], [0, 3, "key"]]})}, LIST)
    assert sorted(study.assignments["annotator"]) == ["lee", "p0"]
    assert sorted(study.dropped["annotator"]) == ["lee", "p1", "p2", "p3", "p4"]


def test_a_token_on_each_row(tmp_path):
    study = load(tmp_path, case("token-per-row-files"))
    assert rows(study.spans, "annotator document text label") == [
        ("kim", "d", "The mill closed", "key"),
        ("lee", "d", "mill closed", "key"),
    ]


@pytest.mark.parametrize("scheme", ["BIIB", "BIES", "BILU", "BMES", "IIII"])
@pytest.mark.parametrize("layout", ["{word}\t{tag}", "{word} NN B-NP {tag}", "{n}\t{word}\t{tag}\tO"])
def test_planted_spans_come_back_from_any_tags(tmp_path, scheme, layout):
    rng, lines, planted = random.Random(scheme), [], []
    for document in (1, 2):
        lines += ["-DOCSTART- -X- -X- O", ""]
        for _ in range(3):
            words = [rng.choice(['"', "#", "O", "I", ",", "naïve", "1,5"]) for _ in range(3)]
            words += [f"w{rng.random()}" for _ in range(4)]
            size = rng.randint(1, 4)
            kinds = scheme[0] + scheme[1] * (size - 2) + scheme[2] if size > 1 else scheme[3]
            tags = ["O"] * (7 - size) + [f"{kind}-key" for kind in kinds]
            lines += [*(layout.format(n=n, word=words[n], tag=tags[n]) for n in range(7)), ""]
            planted.append((f"news-{document}", " ".join(words[-size:])))
    study = load(tmp_path, {"kim/news.txt": "\r\n".join(lines)})
    assert rows(study.spans, "document text") == planted
    assert len(study.sentences) == 6


def test_a_conll_file_without_spans_was_read(tmp_path):
    study = load(tmp_path, {"kim/d.txt": "Mills B-key\nclose B-key\n", "lee/d.txt": "Mills O\nclose O\n"})
    assert (len(study.assignments), list(study.spans["text"])) == (2, ["Mills", "close"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b"I-key", b"key", "not a tagged token"), (b"June", b"", "no token"), (b".\tX\tO", b"", "the token '")],
)
def test_faults_in_a_conll_file(tmp_path, old, new, cause):
    files = case("token-per-row-files")
    assert cause in refusal(tmp_path, files | {"lee/d.tsv": files["lee/d.tsv"].replace(old, new)})
