"""Attention checks, and systems that serve as checks."""

import pandas as pd
import pytest

import hlstudy as hl
from hlstudy.errors import StudyError
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import load_with_real_ids


def rows(column, *comparisons):
    return pd.DataFrame(
        {"annotator": who, "document": document, "system": system, column: value}
        for who, document, answers in comparisons
        for system, value in answers.items()
    )


def study(tmp_path, toml='[checks]\nworst = ["junk"]', **tables):
    (tmp_path / "study.toml").write_text(f"anonymize = false\n{toml}")
    for name, frame in tables.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    return hl.load(tmp_path)


def passed(found):
    return dict(zip(found.checks["annotator"], found.checks["passed"], strict=True))


RATINGS = rows(
    "rating",
    ("p", "d1", {"a": 2, "b": 3}),
    ("p", "d2", {"a": 5, "junk": 1}),
    ("q", "d1", {"a": 2, "b": 4}),
    ("q", "d2", {"a": 1, "junk": 5}),
    ("r", "d1", {"a": 2, "b": 4}),
    ("r", "d2", {"junk": 2}),
)


def test_passed_is_a_boolean():
    checks = pd.DataFrame({"annotator": "p", "check": list("abcdef"), "passed": ["1", "0", "Yes", "no", True, "FALSE"]})
    assert hl.Study.from_frames(checks=checks).checks["passed"].tolist() == [True, False] * 3
    with pytest.raises(StudyError, match="passed is 'maybe'"):
        hl.Study.from_frames(checks=checks.assign(passed="maybe"))


def test_a_pair_with_a_check_system_is_a_check_and_no_result(tmp_path):
    found = study(
        tmp_path, ratings=RATINGS, summaries=pd.DataFrame({"system": ["junk"], "document": "d1", "text": "x"})
    )
    assert passed(found) == {"p": True, "q": False, "r": True}
    assert found.ratings.groupby("system")["rating"].mean()["a"] == 2
    assert found.systems_in_order == ("a", "b")
    assert not found.has("summaries")
    assert len(found.dropped) == 6
    flags = hl.screen(found).set_index("annotator")
    assert flags["checks_failed"].tolist() == [0, 1, 0]
    assert flags["flagged"].tolist() == [False, True, False]
    assert "attention check" in flags.loc["q", "reasons"]
    assert "junk" in load_with_real_ids(StudyPaths.of(tmp_path)).systems_in_order


@pytest.mark.parametrize(
    "toml", ['[checks]\nbest = ["junk"]', '[checks]\nworst = ["junk"]\n[criteria.rating]\nbest = "low"']
)
def test_the_other_end(tmp_path, toml):
    assert passed(study(tmp_path, toml, ratings=RATINGS)) == {"p": False, "q": True, "r": False}


def test_ranks_close_up(tmp_path):
    ranks = rows("rank", ("p", "d", {"a": 1, "b": 2, "junk": 3}), ("q", "d", {"a": 3, "b": 2, "junk": 1}))
    found = study(tmp_path, rankings=ranks)
    assert passed(found) == {"p": True, "q": False}
    assert found.rankings["rank"].tolist() == [1, 2, 2, 1]


def test_best_worst_and_preferences(tmp_path):
    ranks = rows("rank", ("p", "d", {"a": "best", "b": "", "junk": "worst"}), ("p", "e", {"a": "best", "b": "worst"}))
    choices = pd.DataFrame(
        [("q", "d", "a", "junk", "right"), ("r", "d", "junk", "a", "a"), ("r", "e", "a", "b", "b")],
        columns=["annotator", "document", "left", "right", "winner"],
    )
    found = study(tmp_path, rankings=ranks, preferences=choices)
    assert passed(found) == {"p": True, "q": False, "r": True}
    assert set(found.judgements["document"]) == {"e"}


def test_a_misspelt_check_system_is_refused(tmp_path):
    with pytest.raises(StudyError, match=r"(?s)no system 'junks'.*junk"):
        study(tmp_path, '[checks]\nworst = ["junks"]', ratings=RATINGS)


def test_highlighters_are_flagged_too():
    found = hl.Study.from_frames(
        documents={"document": ["d"], "text": ["Snow came. Roads closed."]},
        highlights={"annotator": ["p", "q"], "document": "d", "sentence": "1"},
        checks={"annotator": ["p", "q"], "check": "blue", "passed": [1, 0]},
    )
    assert hl.screen(found)["flagged"].tolist() == [False, True]
