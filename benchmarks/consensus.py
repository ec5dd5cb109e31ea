"""The consensus beside the majority and crowd-kit's Dawid-Skene: F1, speed and growth. Run it with no arguments."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

import hlstudy as hl
from hlstudy.stats.alpha import Passes
from hlstudy.stats.arrays import ranges, rank_within
from hlstudy.stats.consensus import crowd_units, some_passes
from timing import STUDIES, markdown, seconds

PEOPLE, PHRASES, WORDS = 30, 30, 4
CROWDS = {  # each person's chance of marking a true phrase, a false one, and the added chance for a tempting one
    "equal skill": (np.full(PEOPLE, 0.7), np.full(PEOPLE, 0.06), 0),
    "half of them poor": (np.resize([0.85, 0.3], PEOPLE), np.resize([0.03, 0.2], PEOPLE), 0),
    "shared mistakes": (np.linspace(0.6, 0.9, PEOPLE), np.full(PEOPLE, 0.02), 0.3),
}


def load(name):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "raw").mkdir()
        for file in (STUDIES / name / "raw").iterdir():
            shutil.copyfile(file, Path(folder) / "raw" / file.name)
        return hl.load(folder)


def simulated(kind, readers, documents, rng):
    hits, false_alarms, temptation = CROWDS[kind]
    true, tempting = rng.random((2, documents, PHRASES)) < 0.15
    document = np.repeat(np.arange(documents), readers)
    person = rng.random((documents, PEOPLE)).argsort()[:, :readers].ravel()
    chance = np.where(true[document], hits[person, None], false_alarms[person, None] + temptation * tempting[document])
    owner, word = np.nonzero(np.repeat(rng.random(chance.shape) < chance, WORDS, axis=1))
    size = PHRASES * WORDS
    passes = Passes(np.full(documents, size), document, person, owner, document[owner] * size + word, document)
    return passes, np.repeat(true, WORDS)


def f1(chosen, truth):
    return 2 * (chosen & truth).sum() / (chosen.sum() + truth.sum())


def both(trials):
    scores = [
        [f1(crowd_units(crowd, m), truth) for m in ("weighted", "majority")] for crowd, truth in trials if truth.any()
    ]
    return "{:.3f} ({:.3f})".format(*np.mean(scores, axis=0))


def few_and_rest(marks, readers, rng):
    few = np.isin(marks.pass_annotator, rng.choice(len(marks.annotators), readers, replace=False))
    return some_passes(marks, few), crowd_units(some_passes(marks, ~few), "majority")


def quality(pico, spans, rng):
    marks, gold = pico.marks(), pico.gold_marks().units
    orders = [rank_within(marks.pass_document, np.zeros(len(marks.pass_document)), rng) for _ in range(10)]
    rows = {
        "pico": lambda k: [(some_passes(marks, order < k), gold) for order in orders],
        "error-spans": lambda k: [few_and_rest(spans.marks(), k, rng) for _ in range(30)],
        "error-spans, each label": lambda k: [
            few_and_rest(spans.marks(label=label), k, rng) for label in spans.labels[:3] for _ in range(10)
        ],
    }
    for kind in CROWDS:
        rows[f"simulated, {kind}"] = lambda k, kind=kind: [simulated(kind, k, 60, rng) for _ in range(10)]
    rows["simulated, equal skill, 2 documents"] = lambda k: [simulated("equal skill", k, 2, rng) for _ in range(60)]
    table = [
        {"Crowd": name} | {str(k): both(trials(k)) if name != "pico" or k <= 6 else "" for k in (2, 3, 4, 5, 6, 9, 15)}
        for name, trials in rows.items()
    ]
    print(markdown(pd.DataFrame(table)))


def against_crowd_kit(pico):
    marks, gold = pico.marks(), pico.gold_marks().units
    units = marks.units[marks.pass_document]
    owner, task = np.repeat(np.arange(len(units)), units), ranges(marks.layout.offsets[marks.pass_document], units)
    marked = np.isin(owner * len(gold) + task, marks.mark_pass * len(gold) + marks.mark_unit)
    answers = pd.DataFrame({"task": task, "worker": marks.pass_annotator[owner], "label": marked.astype(int)})
    theirs = DawidSkene().fit_predict(answers).reindex(range(len(gold)), fill_value=0).to_numpy() == 1
    print(f"crowd-kit: F1 {f1(theirs, gold):.3f}, {seconds(lambda: DawidSkene().fit_predict(answers), 1):.3f} s")
    ours = seconds(hl.consensus, setup=lambda: [replace(pico)])  # a copy, which has not yet found its words
    print(f"hl.consensus: F1 {both([(marks, gold)])}, {ours:.3f} s")


def growth(pico):
    for copies in (5, 54):
        tables = {
            name: pd.concat(table.assign(document=table["document"] + f"-{copy}") for copy in range(copies))
            for name in ("documents", "highlights")
            for table in [pd.read_csv(STUDIES / "pico" / "raw" / f"{name}.csv", dtype={"document": str})]
        }
        study = hl.Study.from_frames(**tables, language=pico.language)
        print(f"{len(study.documents):,} documents: {seconds(hl.consensus, 1, lambda study=study: [study]):.2f} s")


if __name__ == "__main__":
    pico = load("pico")
    quality(pico, load("error-spans"), np.random.default_rng(0))
    against_crowd_kit(pico)
    growth(pico)
