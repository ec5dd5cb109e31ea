"""Known results of other people's studies and exports. They skip where ../shared is absent."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import hlstudy as hl

ROOT = Path(__file__).parents[1]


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
    assert study.language == "ar"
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
            found = len(study.documents), len(study.identities), len(study.assignments) + repeats
            assert found == (known["documents"], known["annotators"] or 1, known["annotations"]), name
            assert repeats or len(study.spans) == known["spans"], name
            assert {span["text"] for span in known["sample_spans"]} <= set(study.spans["text"]), name


def test_aspectnews_from_its_raw_batch(shared, tmp_path):
    shutil.copy(shared / "exports/mturk/aspectnews/batch_results.csv", tmp_path)
    shutil.copy(ROOT / "data/public/aspectnews/study.toml", tmp_path)
    assert hl.mean_agreement(hl.load(tmp_path))["alpha"][0] == pytest.approx(0.147233, abs=1e-6)


def test_checkboxes_with_the_mapping_in_the_docs(shared, tmp_path):
    shutil.copyfile(shared / "exports/mturk/cast-sentence-checkboxes/batch_results.csv", tmp_path / "batch.csv")
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/inputs.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "study.toml").write_text(next(toml for toml in examples if "Input.sentences" in toml))
    study = hl.load(tmp_path)
    assert [len(table) for table in (study.documents, study.identities, study.assignments, study.highlights)] == [
        13,
        29,
        38,
        113,
    ]
