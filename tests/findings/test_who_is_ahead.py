"""Which highlighter is best, and which system leads on ROUGE: paired, like for like, and worded as the table has it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hlstudy as hl
from builders import CASES, frame, marks_tables, study_of
from wording import named


def contenders(table):
    return set(table.loc[table["may_be_best"], "system"])


def rouge_table(**systems):
    """NaN where a system has no text."""
    wide = pd.DataFrame(systems).rename_axis("document").reset_index()
    table = wide.melt("document", var_name="system", value_name="f1").dropna()
    return table.assign(metric="rouge1", precision=table["f1"], recall=table["f1"], words=10)


def f1_means(scores):
    return hl.rouge_means(scores).query("measure == 'f1'").reset_index(drop=True)


@pytest.mark.parametrize("easy", [10, 17])
def test_a_highlighter_does_not_lead_for_running_on_easy_documents(easy):
    """On an easy document, all eight people mark sentence 0, and seven sentence 1. On a hard one, they scatter."""
    plain, hard = np.zeros((8, 10), dtype=int), np.eye(8, 10, dtype=int)
    plain[:, :2] = 1
    marks = {f"d{d}": plain.copy() if d < easy else hard for d in range(20)}
    for d in range(easy):
        marks[f"d{d}"][d % 8, 1] = 0
    picks = [("steady", f"d{d}", 0 if d < easy else 9) for d in range(20)] + [
        ("lucky", f"d{d}", 1) for d in range(easy)
    ]
    study = study_of(**marks_tables(**marks), systems=frame("system document sentence", *picks))
    table = hl.leaderboard(study, methods=[]).head(2)
    assert table["hit_rate"].tolist() == pytest.approx([easy / 20, 7 / 8])
    assert table["estimate"].tolist() == pytest.approx([easy / 20, easy / 20 - 1 / 8])
    assert contenders(table) == contenders(hl.span_scores(study)) == {"steady"}
    assert named("@ comes closest", hl.findings.leaderboard(table)) == ["steady"]


def test_the_crowd_overlap_names_no_leader_that_paired_documents_contradict():
    """Lucky ran only where everyone finds the crowd's sentence, and there it does a little worse than steady."""
    easy, hard = np.tile([1, 0, 0], (4, 1)), np.tile([0, 0, 1], (4, 1))
    marks = {f"d{d}": easy if d < 16 else hard for d in range(20)}
    picks = [("steady", name, 0) for name in marks] + [("lucky", f"d{d}", int(d == 0)) for d in range(16)]
    study = study_of(**marks_tables(**marks), systems=frame("system document sentence", *picks))
    table = hl.overlap(study, methods=[])
    assert table.set_index("system")["crowd_overlap"].to_dict() == pytest.approx({"steady": 0.8, "lucky": 15 / 16})
    assert table["system"][0] == "steady"
    assert hl.findings.overlap(table).startswith("Systems share from 80% to 94% of their sentences with the crowd.")


def test_an_exact_tie_and_a_single_view_have_no_leader():
    systems = frame("system document sentence", *[(s, d, 0) for s in "ab" for d in "de"])
    tied = study_of(**marks_tables(d=[[1, 0], [1, 1]], e=[[0, 1], [1, 0]]), systems=systems)
    said = hl.findings.leaderboard(hl.leaderboard(tied, methods=[]))
    assert said.startswith("a and b tie for first place")
    assert "closest" not in said
    once = study_of(**marks_tables(d=[[1, 0]]), systems=frame("system document sentence", ("a", "d", 0), ("b", "d", 1)))
    assert hl.findings.leaderboard(hl.leaderboard(once, methods=[])).startswith("Too few documents are shared")


def test_without_systems_none_is_best():
    study = hl.load(CASES / "no-systems")
    for name in ("leaderboard", "span_scores"):
        said = getattr(hl.findings, name)(getattr(hl, name)(study))
        assert not said.answers
        assert "uncommon" not in said


def test_rouge_is_like_for_like():
    rng = np.random.default_rng(0)
    ease = np.linspace(0.8, 0.2, 30)
    lucky = np.where(np.arange(30) < 25, ease - 0.02 + rng.normal(0, 0.005, 30), np.nan)
    scores = rouge_table(lucky=lucky, steady=ease)
    means = f1_means(scores)
    assert means["mean"].is_monotonic_increasing
    assert contenders(means) == {"steady"}
    assert hl.rouge_tests(scores)["p"][0] == pytest.approx(
        stats.ttest_rel(lucky[:25], ease[:25]).pvalue, rel=1e-6, abs=0
    )
    said = hl.findings.rouge(hl.rouge_means(scores))
    assert named("@ comes first", said) == ["steady"]
    assert "the order comes from those that they share" in said


def test_systems_that_share_no_document_have_no_leader():
    scores = rouge_table(a=[0.9, 0.8, np.nan, np.nan], b=[np.nan, np.nan, 0.1, 0.2])
    assert hl.findings.rouge(hl.rouge_means(scores)) == (
        "Too few documents are shared to put one system first by ROUGE-1 F1: the best may be any of a and b."
    )


@given(st.integers(0, 10**6))
def test_the_first_is_among_the_best_and_nobody_behind_is(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 6), rng.choice([1, 3, 20])
    values = rng.random((shape[0], 1)) * rng.choice([0, 0.3]) + rng.random(shape) * rng.choice([0, 0.1, 0.5])
    values[:, 1:][rng.random(shape)[:, 1:] < rng.choice([0, 0.5])] = np.nan
    scores = rouge_table(**dict(zip("abcde", values, strict=False)))
    means, tests = f1_means(scores), hl.rouge_tests(scores).query("separated")
    assert means["may_be_best"][0]
    assert not contenders(means) & set(tests["system_b"].where(tests["difference"] > 0, tests["system_a"]))
    assert set() < set(named(r"^.*?\.( |$)", hl.findings.rouge(means))) <= contenders(means)
    if np.isfinite(values).all():
        assert means["estimate"].tolist() == pytest.approx(means["mean"].tolist())


def test_parts_of_one_story_count_as_one():
    """Each story has three documents that are alike, so they must say what one document of each story says."""

    def study(copies):
        rng, texts, ratings, metrics, documents = np.random.default_rng(1), [], [], [], []
        for story in range(6):
            names = [f"{story}-{copy}" for copy in range(copies)]
            documents += [(name, f"story {story}", "red green blue black") for name in names]
            for system in "abcd":
                text, rating, value = " ".join(rng.choice(["red", "green", "blue", "cat"], 3)), *rng.random(2)
                texts += [(system, name, text) for name in names]
                ratings += [("p", system, name, 1 + 4 * rating) for name in names]
                metrics += [("m", system, name, value) for name in names]
        documents = frame("document part_of text", *documents)
        return study_of(
            documents=documents,
            references=documents[["document", "text"]],
            summaries=frame("system document text", *texts),
            ratings=frame("annotator system document rating", *ratings),
            metrics=frame("metric system document value", *metrics),
        )

    def intervals(study):
        scores = hl.rouge(study, metrics="rouge1")
        tables = [hl.rouge_means(scores), hl.rouge_tests(scores), hl.metric_agreement(study), hl.compare_metrics(study)]
        return pd.concat(tables)["ci_low"].sort_values().to_numpy()

    assert intervals(study(3)) == pytest.approx(intervals(study(1)), nan_ok=True, abs=1e-6)


def test_over_systems_a_metric_meets_people_on_the_same_texts():
    rng = np.random.default_rng(0)
    cells = frame("system document", *[(s, f"d{d}") for s in "abcde" for d in range(6)])
    cells["rating"] = rng.integers(1, 6, len(cells))
    metrics = cells.rename(columns={"rating": "value"}).assign(metric="copy").sample(20, random_state=1)
    study = study_of(ratings=cells.assign(annotator="p").sample(24, random_state=2), metrics=metrics)
    assert hl.metric_agreement(study).query("level == 'system'")["pearson"].tolist() == pytest.approx([1])
