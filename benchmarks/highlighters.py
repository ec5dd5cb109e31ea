"""Hit rates on real studies, and speed against sumy. Usage: python benchmarks/highlighters.py [--embeddings]"""

import multiprocessing
import resource
import sys

import numpy as np
import pandas as pd

import hlstudy as hl
from peers import sumy_document, sumy_summarizer
from timing import ROOT, STUDIES, markdown, seconds

NO_MARKS = ["lead", "frequency", "coverage", "facts", "lexrank", "random"]
SUBSETS = 30


def rebuilt(study, documents=None, rng=None):
    """The study cut to some documents, or with each document's marks moved to random sentences."""
    texts, sentences = study.documents[["document", "text", "title"]], study.sentences
    marks = study.assignments.merge(study.highlights[["annotator", "document", "sentence"]], "left")
    if documents is not None:
        texts, sentences, marks = (table[table["document"].isin(documents)] for table in (texts, sentences, marks))
    if rng is not None:
        moved = sentences.assign(to=sentences.groupby("document")["sentence"].transform(rng.permutation))
        marks = marks.merge(moved[["document", "sentence", "to"]], "left").assign(sentence=lambda rows: rows["to"])
    return hl.Study.from_frames(
        documents=texts,
        sentences=sentences[["document", "sentence", "text"]],
        highlights=marks,
        language=study.language,
    )


def hit_rates(study, methods):
    return hl.leaderboard(study, methods=methods).set_index("system")["hit_rate"]


def quality():
    rng, columns = np.random.default_rng(0), {}
    studies = {name: hl.load(STUDIES / name) for name in ("aspectnews", "lfqa", "easc")}
    for name, study in studies.items():
        rates = hit_rates(study, [*NO_MARKS, "learned"]).reindex(
            ["chance", *NO_MARKS, "learned", "one person", "crowd of the others"]
        )
        rates["learned, marks shuffled"] = np.mean(
            [hit_rates(rebuilt(study, rng=rng), "learned")["learned"] for _ in range(5)]
        )
        if "--embeddings" in sys.argv:
            embedded = hl.Study(study.tables, study.settings.model_copy(update={"embeddings": True}))
            rates["learned, with embeddings"] = hit_rates(embedded, "learned")["learned"]
        columns[name] = rates
    print(markdown(pd.DataFrame(columns).map("{:.3f}".format).reset_index(names="Hit rate")))
    names = studies["lfqa"].documents["document"]
    subsets = [
        hit_rates(rebuilt(studies["lfqa"], rng.choice(names, 150, replace=False)), [*NO_MARKS, "learned"])
        for _ in range(SUBSETS)
    ]
    leads = np.array([rates["learned"] - rates[NO_MARKS].max() for rates in subsets])
    print(
        f"\nOn {SUBSETS} subsets of 150 lfqa documents, learned leads the best method that sees no marks by "
        f"{leads.mean():.3f} on average; the worst is {leads.min():+.3f}, "
        f"and {(leads < -0.01).sum()} are more than 0.01 behind.\n"
    )


def speed():
    from sumy.summarizers import lex_rank, lsa, luhn, reduction, sum_basic, text_rank

    texts = pd.read_csv(ROOT / "data/example/raw/sentences.csv")["text"].tolist()
    texts += [f"Later, {text}" for text in texts[: 400 - len(texts)]]
    study = hl.Study.from_frames(sentences={"document": "d", "sentence": range(400), "text": texts}, language="en")
    kinds = [lex_rank.LexRankSummarizer, lsa.LsaSummarizer, luhn.LuhnSummarizer, reduction.ReductionSummarizer]
    kinds += [sum_basic.SumBasicSummarizer, text_rank.TextRankSummarizer]
    theirs = {
        kind.__name__: seconds(lambda kind=kind: sumy_summarizer(kind)(sumy_document(texts), 80)) for kind in kinds
    }
    fastest, rows = min(theirs, key=theirs.get), []
    for method in NO_MARKS:
        mine = seconds(hl.highlight, 7, lambda method=method: (hl.Study(study.tables, study.settings), method))
        peer = "LexRankSummarizer" if method == "lexrank" else fastest
        rows.append(
            (method, f"{1000 * mine:.1f} ms", peer, f"{1000 * theirs[peer]:.1f} ms", f"{theirs[peer] / mine:.1f}x")
        )
    print(markdown(pd.DataFrame(rows, columns=["400 sentences", "hlstudy", "sumy's", "sumy", "Ratio"])))


def on_a_long_document(method):
    """Seconds and peak MB on 16,000 sentences from 30 words, so that nearly every two are alike."""
    words = np.random.default_rng(0).integers(0, 30, (16_000, 12))
    texts = [" ".join(f"word{number}" for number in row) + "." for row in words]
    study = hl.Study.from_frames(sentences={"document": "d", "sentence": range(16_000), "text": texts}, language="en")
    took = seconds(lambda: hl.highlight(study, method), 1)
    return method, f"{took:.1f} s", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB"


def long_document():
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as apart:
        rows = apart.map(on_a_long_document, ["coverage", "lexrank"], chunksize=1)
    print(f"\n{markdown(pd.DataFrame(rows, columns=['16,000 sentences', 'Time', 'Memory']))}")


if __name__ == "__main__":
    if STUDIES.is_dir():
        quality()
    else:
        print(f"The real studies are not in {STUDIES}, so only speed is measured.\n")
    speed()
    long_document()
