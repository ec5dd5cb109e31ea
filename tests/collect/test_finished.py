"""The server, `status`, the report and an exported copy agree on whether collection is finished, and on the results."""

import random
import shutil
from pathlib import Path

import pandas as pd
import pytest

import hlstudy as hl
from builders import frame, study_of, write
from hlstudy.cli import main
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from hlstudy.measures.systems.looks import looks_for
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import load_with_real_ids
from serving import any_answer


def case(name, tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "cases" / name, tmp_path / "study")


def task_of(folder):
    return Task(load_with_real_ids(StudyPaths.of(folder)), "compare", Store(folder / "raw/responses.sqlite"))


def take_part(task, name, rng):
    screen = task.reply(name, {})
    while screen["kind"] not in ("done", "full"):
        screen = task.reply(name, {"step": screen["step"], "answer": any_answer(screen, rng)})
    return screen["kind"]


def same_when_exported(folder):
    assert main(["export", str(folder), str(folder.parent / "copy")]) == 0
    study, copy = hl.load(folder), hl.load(folder.parent / "copy")
    for measure in (hl.best, hl.scores, hl.compare, hl.wins):
        for by in ("rating", "vote"):
            pd.testing.assert_frame_equal(measure(study, by=by), measure(copy, by=by))
    pd.testing.assert_frame_equal(hl.collection(study).assign(serving=False), hl.collection(copy))
    assert looks_for(study, None) == looks_for(copy, None)
    return study, copy


def test_a_version_that_cannot_be_shown_is_no_contender(tmp_path):
    study, _ = same_when_exported(case("race-after-edit", tmp_path))
    race = hl.best(study).set_index("system")
    assert race.loc[["zeta", "mid (as shown)"], "status"].tolist() == ["best", "out"]
    assert not hl.collection(study)["open"].item()
    assert "mid (as shown)" not in hl.next_pairs(study, 50).to_numpy()


def test_a_withdrawn_winner_neither_leads_nor_puts_others_out(tmp_path):
    folder = case("race-after-edit", tmp_path)
    systems = pd.read_csv(folder / "raw/systems.csv")
    systems[systems["system"] != "zeta"].to_csv(folder / "raw/systems.csv", index=False)
    assert "no system that can still be shown can be ahead of alpha" in hl.findings.best(hl.best(hl.load(folder)))


def test_an_exported_race_stays_settled(tmp_path):
    _, copy = same_when_exported(case("race-export", tmp_path))
    assert hl.collection(copy)[["open", "racing"]].iloc[0].tolist() == [False, True]
    assert hl.best(copy)[["system", "status"]].iloc[0].tolist() == ["zeta", "best"]


def test_a_full_server_is_a_complete_study_on_the_served_scale(tmp_path, capsys):
    folder = case("full-but-open", tmp_path)
    assert task_of(folder).reply("newcomer", {})["kind"] == "full"
    for study in same_when_exported(folder):
        assert not hl.collection(study)[["open", "racing"]].iloc[0].any()
        assert looks_for(study, None) == "one"
        assert study.judged("rating")["rating"].stated.scale == (1, 10)
    main(["status", str(folder)])
    said = capsys.readouterr().out
    assert "9 of 9 views" in said
    assert "Collection is complete." in said
    assert "race" not in said


@pytest.mark.parametrize("goal", ["even", "best"])
def test_it_is_open_exactly_while_the_server_admits(tmp_path, goal):
    documents = [(f"d{d}", f"Item {d} is tin. Item {d} is zinc. Item {d} is lead.") for d in range(5)]
    picks = [("a", d, 0) for d, _ in documents] + [("b", f"d{d}", min(d, 1)) for d in range(4)]
    settings = f'[collect]\ngoal = "{goal}"\nviews = 3\ndocuments_per_person = 2\n'
    files = {
        "raw/documents.csv": frame("document text", *documents),
        "raw/systems.csv": frame("system document sentence", *picks),
        "study.toml": settings,
    }
    folder = write(tmp_path / "study", files)
    task, rng = task_of(folder), random.Random(0)
    for person in range(6):
        is_open = hl.collection(hl.load(folder))["open"].item() if person else True
        assert is_open == (take_part(task, f"p{person}", rng) == "done")
        if person == 3:
            study, _ = same_when_exported(folder)
            assert study.ratings["identical_picks"].notna().any()
    assert not is_open
    write(folder, {"study.toml": settings + '[exclude]\nannotators = ["p0"]'})
    assert not hl.collection(hl.load(folder))["open"].item()


def test_ratings_on_two_scales_are_not_pooled(tmp_path):
    folder = case("full-but-open", tmp_path)
    write(folder, {"study.toml": "[collect]\nrating_scale = [1, 5]"})
    take_part(task_of(folder), "later", random.Random(0))
    scales = {name: judged.stated.scale for name, judged in hl.load(folder).judged("rating").items()}
    assert scales == {"rating": (1, 10), "rating (1 to 5)": (1, 5)}


def test_an_empty_version_scores_0_by_vote(tmp_path):
    for study in same_when_exported(case("empty-versions", tmp_path)):
        assert hl.scores(study, by="vote")["system"].iloc[0] == "steady"
        views = hl.view_scores(study, by="vote")
        assert views.groupby("comparison").size().tolist() == [2] * 100
        picked = study.systems.query("system == 'lazy'")["document"]
        assert set(views.loc[(views["system"] == "lazy") & ~views["document"].isin(picked), "score"]) == {0}


def test_empty_versions_in_plain_tables_join_their_own_comparison_and_leave_agreement_alone():
    met = [(who, "d", n, system) for who in "pqr" for n, pair in enumerate(["ea", "ab", "eb"]) for system in pair]
    votes = [(*view, int(view[3] == "b"), 1 if "a" in view or "p" in view else -1) for view in met if "e" not in view]
    tables = {
        "documents": frame("document text", ("d", "Rain fell. Roads closed.")),
        "ratings": frame("annotator document comparison system", *met).assign(rating=[1, 2, 3] * 6),
        "votes": frame("annotator document comparison system sentence vote", *reversed(votes)),
    }
    picks = [("a", "d", "0"), ("b", "d", "1")]
    known = study_of(**tables, systems=frame("system document sentence", *picks, ("e", "d", "")))
    unknown = study_of(**tables, systems=frame("system document sentence", *picks))
    together = hl.view_scores(known, by="vote").sort_values("system").groupby("comparison")["system"].agg("".join)
    assert together.value_counts().to_dict() == {"ae": 3, "ab": 3, "be": 3}
    assert "e" not in set(hl.view_scores(unknown, by="vote")["system"])
    pd.testing.assert_frame_equal(hl.rater_agreement(known, by="vote"), hl.rater_agreement(unknown, by="vote"))
    pd.testing.assert_frame_equal(hl.screen(known), hl.screen(unknown))


def test_an_open_race_names_no_leader():
    study = study_of(ratings=frame("annotator document system rating", ("p", "d", "a", 3), ("p", "d", "b", 3)))
    assert hl.findings.best(hl.best(study)).startswith("The race is not settled yet: a and b stay in it")


def test_a_vote_row_with_no_sentence_is_an_empty_version(tmp_path):
    rows = "".join(f"{who},d,a,0,1\n{who},d,a,1,{vote}\n{who},d,e,,\n" for who, vote in zip("pq", (1, -1), strict=True))
    files = {
        "raw/votes.csv": "annotator,document,system,sentence,vote\n" + rows,
        "raw/documents.csv": frame("document text", ("d", "Rain fell. Roads closed.")),
    }
    folder = write(tmp_path / "study", files)
    assert main(["export", str(folder), str(tmp_path / "copy")]) == 0
    for study in (hl.load(folder), hl.load(tmp_path / "copy")):
        assert hl.view_scores(study).groupby("system")["score"].agg(list).to_dict() == {"a": [1, 0], "e": [0, 0]}
        assert len(study.judged("vote")["vote"].answers) == 4
    for stray in ("p,d,a,,\n", "r,d,e,,1\n"):
        write(folder, {"raw/votes.csv": files["raw/votes.csv"] + stray})
        with pytest.raises(hl.StudyError, match="no sentence"):
            hl.load(folder)
