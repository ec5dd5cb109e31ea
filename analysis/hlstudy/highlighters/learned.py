"""A highlighter trained on a study's own marks: ridge regression on measurements, words and embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge

from hlstudy.highlighters import features
from hlstudy.highlighters.corpus import Corpus
from hlstudy.highlighters.embeddings import embed
from hlstudy.progress import progress
from hlstudy.stats.arrays import Bools, Floats, Ints, mean_by

_FOLDS = 10
_MOST_TRAINING_SENTENCES = 40_000
_PENALTY = 3.0
# The scale of each block of columns sets how far the penalty lets it move a prediction.
_MEASUREMENT, _WORD, _MEANING, _BY_LENGTH, _DOCUMENT = 0.1, 0.22, 1.0, 0.03, 3.0
_WORDS_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Learner:
    """The features of every sentence of a study."""

    document: Ints
    measured: pd.DataFrame
    """Less their document's mean, in standard deviations."""
    wording: sparse.csr_array
    word_labels: list[str]
    meaning: np.typing.NDArray[np.float32]

    @classmethod
    def of(cls, corpora: Sequence[Corpus], embeddings: str | None) -> "Learner":
        lengths = np.concatenate([corpus.lengths for corpus in corpora])
        document = np.repeat(np.arange(len(lengths)), lengths)
        measured = pd.concat(map(features.measured, progress(corpora, "describing sentences")), ignore_index=True)
        meaning = np.zeros((len(document), 0), dtype=np.float32)
        if embeddings:
            meaning = embed([sentence for corpus in corpora for sentence in corpus.sentences], embeddings)
            starts = np.cumsum(lengths) - lengths
            centre = (np.add.reduceat(meaning, starts) / lengths[:, None]).astype(np.float32)[document]
            measured["close in meaning to the document"] = (meaning * centre).sum(axis=1)
            measured["close in meaning to the first sentence"] = (meaning * meaning[starts][document]).sum(axis=1)
            meaning -= centre
        measured -= measured.groupby(document).transform("mean")
        return cls(document, measured / measured.std(ddof=0).clip(lower=1e-5), *features.wording(corpora), meaning)

    def scores(self, share: Floats, group: Ints, simple_picks: list[Bools], rng: np.random.Generator) -> Floats:
        """Each sentence's predicted share of annotators, relative to the others of its document.

        ``share`` is NaN in documents that nobody annotated. Every other document is scored by a model that
        saw no marks from its ``group``: itself, and any document with the same text. The picks of the simple
        method that did best in training get a head start of one standard error, so that a model with little
        data overrules them only with reason.
        """
        known = np.isfinite(share)
        groups = np.unique(group[known])
        fold = np.full(group.max() + 1, -1)
        fold[rng.permutation(groups)] = np.arange(len(groups)) % _FOLDS
        fold = fold[group]
        target = share - mean_by(self.document, share)[self.document]
        scores = np.zeros(len(share))
        for held_out in progress(np.unique(fold), "training"):
            train, test = self._sample(known & (fold != held_out), rng), np.flatnonzero(fold == held_out)
            best = simple_picks[np.argmax([picks[train] @ target[train] for picks in simple_picks])]
            scores[test] = self._design(test) @ self._weights(train, target)
            scores[test] += best[test] * target[train].std() / np.sqrt(len(train))
        return scores

    def drivers(self, share: Floats, rng: np.random.Generator) -> pd.DataFrame:
        """Each feature's weight in the regression, and its correlation with the marks within documents."""
        target = share - mean_by(self.document, share)[self.document]
        train = self._sample(np.isfinite(share), rng)
        x, y = self.measured.to_numpy()[train], target[train]
        named, words, _ = np.split(self._weights(train, target), np.cumsum([x.shape[1], len(self.word_labels)]))
        top = np.argsort(-np.abs(words), kind="stable")[:_WORDS_SHOWN]
        measurements = {
            "feature": self.measured.columns,
            "kind": "measurement",
            "weight": named * _MEASUREMENT,
            "correlation": x.T @ y / np.maximum(np.linalg.norm(x, axis=0) * np.linalg.norm(y), 1e-12),
        }
        worded = {"feature": [self.word_labels[i] for i in top], "kind": "word", "weight": words[top] * _WORD}
        return pd.concat([pd.DataFrame(measurements), pd.DataFrame(worded)], ignore_index=True)

    def _sample(self, usable: Bools, rng: np.random.Generator) -> Ints:
        """The usable sentences, or those of a random share of the documents if there are too many."""
        chosen = rng.random(self.document[-1] + 1)[self.document]
        cut = np.sort(chosen[usable])[:_MOST_TRAINING_SENTENCES][-1]
        return np.flatnonzero(usable & (chosen <= cut))

    @cached_property
    def _length(self) -> Floats:
        """How long each sentence's document is, in standard deviations: short ones are marked differently."""
        length = np.log(np.bincount(self.document))[self.document]
        standard: Floats = np.clip((length - length.mean()) / max(length.std(), 0.2), -3, 3)
        return standard

    def _design(self, rows: Ints) -> sparse.csr_array:
        measured = self.measured.to_numpy()[rows]
        blocks = [
            measured * _MEASUREMENT,
            self.wording[rows] * _WORD,
            self.meaning[rows] * _MEANING,
            measured * self._length[rows, None] * _BY_LENGTH,
        ]
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr", dtype=np.float64)

    def _weights(self, rows: Ints, target: Floats) -> Floats:
        """A column for each document takes up its level, so that only differences within documents teach."""
        design, document = self._design(rows), np.unique(self.document[rows], return_inverse=True)[1]
        levels = sparse.csr_array((np.full(len(rows), _DOCUMENT), (np.arange(len(rows)), document)))
        model = Ridge(_PENALTY, solver="lsqr", fit_intercept=False)
        weights: Floats = model.fit(sparse.hstack([design, levels], format="csr"), target[rows]).coef_
        return weights[: design.shape[1]]
