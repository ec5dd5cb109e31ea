"""Known results of other people's studies and exports. They skip where ../shared is absent."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import hlstudy as hl

ROOT = Path(__file__).parents[1]
MANUAL = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))


@pytest.fixture(scope="module")
def real(shared):
    return lambda name: hl.load(shared / "studies" / name)


def test_mean_alphas(real):
    aspectnews = real("aspectnews")
    assert hl.mean_agreement(aspectnews)["alpha"][0] == pytest.approx(0.147233, abs=1e-6)
    assert hl.agreement(aspectnews)["alpha"][0] == pytest.approx(-0.133333, abs=1e-6)
    assert hl.mean_agreement(real("lfqa"))["alpha"][0] == pytest.approx(0.530773, abs=1e-6)


def test_arabic_quotes_are_found(real):
    study = real("easc")
    assert (study.language, study.unit) == ("ar", "sentence")
    assert len(study.spans) / (len(study.spans) + len(study.dropped)) >= 0.997


def test_memsum(real):
    study = real("memsum")
    assert hl.wins(study, by="preference").set_index("system")["wins"].to_dict() == {"MemSum": 134, "NeuSum": 118}
    scores = hl.rouge(study, stopwords=False, stem=True, tokens="ascii", metrics="rouge1")
    assert scores.query("system == 'MemSum'")["f1"].mean() == pytest.approx(0.486888, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "means"),
    [
        (
            "stackoverflow",
            {"lexrank": 0.624060, "wordpattern": 0.541353, "simpleif": 0.421053, "condinsight": 0.338346},
        ),
        ("lfqa-ratings", {"gpt": 2.620952, "decontext": 2.588571, "abstract": 2.563810, "extract": 2.550476}),
    ],
)
def test_mean_scores(real, name, means):
    assert hl.scores(real(name)).set_index("system")["mean"].to_dict() == pytest.approx(means, abs=1e-6)


def test_realsumm(real, shared):
    study = real("realsumm")
    perl = pd.read_csv(shared / "studies/realsumm/perl_rouge_stopwords.csv", index_col=[0, 1, 2])
    ours = hl.rouge(study).set_index(["system", "document", "metric"]).loc[perl.index, perl.columns]
    assert (ours - perl).abs().max(axis=None) < 2e-5
    tracking = hl.metric_agreement(study, stopwords=False, stem=True).query("metric == 'rouge1' and level == 'system'")
    assert tracking["pearson"].tolist() == pytest.approx([-0.18, 0.70, 0.11], abs=0.03)


@pytest.mark.parametrize(("name", "learned", "person"), [("aspectnews", 0.49, 0.38), ("lfqa", 0.465, 0.69)])
def test_hit_rates(real, name, learned, person):
    rates = hl.leaderboard(real(name)).set_index("system")["hit_rate"]
    assert rates["learned"] >= learned
    assert rates["one person"] == pytest.approx(person, abs=0.01)


def test_every_export_loads_with_its_counts_or_shows_a_mapping(shared):
    facts = json.loads((shared / "exports/facts.json").read_text("utf-8"))
    custom = ("qualtrics", "mturk/cast-sentence", "mturk/raw", "mturk/clt", "prodigy/pydata")
    for name, known in facts.items():
        if name.startswith(custom):
            with pytest.raises(hl.StudyError, match=r"(?s)Its columns are.*\[\[read.tables\]\]"):
                hl.load(shared / "exports" / name)
        elif not name.startswith("_"):
            study = hl.load(shared / "exports" / name)
            repeats = study.dropped["reason"].str.startswith("repeated").sum()
            not_read = study.dropped["reason"].str.startswith(("only opened", "labels only")).sum()
            found = len(study.documents), len(study.identities), len(study.assignments) + repeats + not_read
            assert found == (known["documents"], known["annotators"] or 1, known["annotations"]), name
            assert repeats or len(study.spans) == known["spans"], name
            assert {span["text"] for span in known["sample_spans"]} <= set(study.spans["text"]), name


def test_aspectnews_from_its_raw_batch(shared, tmp_path):
    shutil.copy(shared / "exports/mturk/aspectnews/batch_results.csv", tmp_path)
    shutil.copy(ROOT / "data/public/aspectnews/study.toml", tmp_path)
    assert hl.mean_agreement(hl.load(tmp_path))["alpha"][0] == pytest.approx(0.147233, abs=1e-6)


def test_checkboxes_with_the_mapping_in_the_docs(shared, tmp_path):
    shutil.copyfile(shared / "exports/mturk/cast-sentence-checkboxes/batch_results.csv", tmp_path / "batch.csv")
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    (tmp_path / "study.toml").write_text(next(toml for toml in examples if "Input.sentences" in toml))
    study = hl.load(tmp_path)
    assert [len(table) for table in (study.documents, study.identities, study.assignments, study.highlights)] == [
        13,
        29,
        38,
        113,
    ]


def means(study, **options):
    return hl.results(study, **options).set_index(["criterion", "system"])["mean"]


def test_summeval(real):
    study = real("summeval")
    best = hl.results(study).drop_duplicates("criterion")
    assert best["system"].tolist() == ["M22", "M2", "M0", "M23"]
    assert best["mean"].tolist() == pytest.approx([4.180, 4.990, 4.937, 4.260], abs=5e-4)
    assert best["ci_high"].max() <= 5
    for level, alpha in (("interval", 0.5591), ("ordinal", 0.5537)):
        assert hl.rater_agreement(study, criterion="coherence", level=level)["alpha"][0] == pytest.approx(
            alpha, abs=1e-4
        )


def test_steen_ranks(real):
    study = real("steen-ranks")
    found = hl.results(study)
    assert found["system"].tolist() == ["BART", "onmt_pg", "abssentrw", "__REFERENCE__", "seneca"]
    assert found["mean"].tolist() == pytest.approx([1.73, 2.68, 3.17, 3.31, 4.11], abs=0.005)
    assert hl.rater_agreement(study)["alpha"][0] == pytest.approx(0.43, abs=0.005)


def as_published(shared, name, mapping_with, folder):
    """A study with the mapping that the manual prints for it."""
    shutil.copytree(shared / "studies" / name / "raw", folder / "raw", copy_function=shutil.copyfile)
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    (folder / "study.toml").write_text(next(toml for toml in examples if mapping_with in toml))
    return hl.load(folder)


def test_dialsumm(shared, tmp_path):
    study = as_published(shared, "dialsumm", "human_judgment", tmp_path)
    assert means(study)["consistency"][["B", "A", "E"]].tolist() == pytest.approx([4.360, 4.273, 1.737], abs=5e-4)
    alphas = hl.rater_agreement(study, level="interval")["alpha"]
    assert alphas.tolist() == pytest.approx([0.5534, 0.4928, 0.1336, 0.3867], abs=1e-4)


def test_squality(shared, tmp_path):
    study = as_published(shared, "squality", "all-responses", tmp_path)
    assert (len(study.documents), study.documents["part_of"].nunique(), study.has("documents")) == (100, 20, False)
    assert len(set(study.independent_units(study.ratings["document"]))) == 20
    assert means(study)["overall"].tolist() == pytest.approx([91.3, 27.9, 18.1], abs=0.05)
    assert means(study)["correctness"].tolist() == pytest.approx([94.11, 45.40, 34.84], abs=0.005)
    assert means(study, by="ranking")["overall"].index.tolist() == ["human", "bart-dpr", "bart"]


def test_emphasis(real):
    study = real("emphasis")
    assert (study.unit, hl.mean_agreement(study)["alpha"][0]) == ("word", pytest.approx(0.2044, abs=1e-4))
    assert hl.versus_people(study).set_index("system")["verdict"]["random"] == "worse"


def test_error_spans(real):
    study = real("error-spans")
    assert hl.mean_agreement(study)["alpha"][0] == pytest.approx(0.2764, abs=1e-4)
    contradictory = hl.mean_agreement(study, label="contradictory").iloc[0]
    assert (contradictory["documents"], contradictory["alpha"]) == (10, pytest.approx(0.2735, abs=1e-4))
    assert hl.span_scores(study)["f1"].tolist() == pytest.approx(
        [0.640, 0.633, 0.629, 0.471, 0.458, 0.398, 0.612], abs=6e-4
    )


def test_paired_tests_say_which_highlighter_may_be_best(real):
    assert hl.leaderboard(real("easc")).query("may_be_best")["system"].tolist() == ["learned"]
    study = real("error-spans")
    f1, board = hl.span_scores(study).set_index("system"), hl.leaderboard(study)
    assert f1["may_be_best"].iloc[0]
    assert "<b " not in hl.findings.leaderboard(board).html
    versus = hl.versus_people(study, of=board["best_by"][0], methods=[]).set_index("system")
    assert versus["difference"].to_dict() == pytest.approx((f1["f1"].iloc[:-1] - f1["f1"]["one person"]).to_dict())
