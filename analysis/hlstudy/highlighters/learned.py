"""A highlighter trained on a study's own marks: a ridge regression and a forest, averaged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from hlstudy.highlighters import features
from hlstudy.highlighters.corpus import Corpus, unit_rows
from hlstudy.highlighters.embeddings import embed
from hlstudy.progress import progress
from hlstudy.stats.arrays import Floats, Ints, mean_by

_FOLDS = 5
_MOST_TRAINING_SENTENCES = 30_000
P = dict(ridge=3.0, dense=0.1, trees=60, leaf=5, feat=0.33, mix=0.4, emb=1.0, z=0.5)


@dataclass(frozen=True, eq=False)
class Learner:
    """The features of every sentence of a study."""

    document: Ints
    measured: pd.DataFrame
    wording: sparse.csr_array
    word_labels: dict[int, str]
    meaning: np.typing.NDArray[np.float32]

    @classmethod
    def of(cls, corpora: Sequence[Corpus], embeddings: str | None) -> "Learner":
        lengths = np.concatenate([corpus.lengths for corpus in corpora])
        document = np.repeat(np.arange(len(lengths)), lengths)
        described = [
            (features.measured(c), *features.wording(c)) for c in progress(corpora, "describing sentences")
        ]
        measured = pd.concat([frame for frame, _, _ in described], ignore_index=True)
        words = sparse.vstack([matrix for _, matrix, _ in described], format="csr")
        uses = np.bincount(words.indices, minlength=words.shape[1])
        words.data = (np.log(len(document) / np.maximum(uses, 1)) * (uses > 1)).astype(np.float32)[
            words.indices
        ]
        meaning = np.zeros((len(document), 0), dtype=np.float32)
        if embeddings:
            meaning = embed([sentence for corpus in corpora for sentence in corpus.sentences], embeddings)
            starts = np.cumsum(lengths) - lengths
            centre = np.add.reduceat(meaning, starts)[document] / lengths[document, None]
            measured["close in meaning to the document"] = (meaning * centre).sum(axis=1)
            measured["close in meaning to the first sentence"] = (meaning * meaning[starts][document]).sum(
                axis=1
            )
            meaning = (meaning - centre).astype(np.float32)
        labels = {column: label for _, _, found in described for column, label in found.items()}
        return cls(document, measured, unit_rows(words), labels, meaning)

    def scores(self, share: Floats, group: Ints, rng: np.random.Generator) -> Floats:
        """Each sentence's predicted share of annotators, relative to its document's mean.

        ``share`` is NaN in documents that nobody annotated. Every other document is scored by a model that
        saw no marks from its ``group``: itself, and any document with the same text.
        """
        known = np.isfinite(share)
        groups = np.unique(group[known])
        fold = np.full(group.max() + 1, -1)
        fold[rng.permutation(groups)] = np.arange(len(groups)) % _FOLDS
        fold = fold[group]
        target = share - mean_by(self.document, share)[self.document]
        relative = self._relative()
        for_trees = np.column_stack([relative, self.measured, np.bincount(self.document)[self.document]])
        for_trees = for_trees.astype(np.float32)
        scores = np.zeros(len(share))
        for held_out in progress(np.unique(fold), "training"):
            train, test = self._sample(known & (fold != held_out), rng), np.flatnonzero(fold == held_out)
            linear = self._ridge(relative, train, target).predict(self._design(relative, test))
            forest = ExtraTreesRegressor(
                P["trees"],
                min_samples_leaf=P["leaf"],
                max_features=P["feat"],
                random_state=rng.integers(2**31),
            )
            trees = forest.fit(for_trees[train], target[train]).predict(for_trees[test])
            scores[test] = (1 - P["mix"]) * linear + P["mix"] * trees
        return scores

    def drivers(self, share: Floats, rng: np.random.Generator) -> pd.DataFrame:
        """Each feature's weight in the regression, and its correlation with the marks within documents."""
        target = share - mean_by(self.document, share)[self.document]
        train, relative = self._sample(np.isfinite(share), rng), self._relative()
        weights = self._ridge(relative, train, target).coef_
        x, y = relative[train], target[train]
        named = {
            "feature": self.measured.columns,
            "kind": "measurement",
            "weight": weights[: x.shape[1]] * P["dense"],
            "correlation": x.T @ y / np.maximum(np.linalg.norm(x, axis=0) * np.linalg.norm(y), 1e-12),
        }
        words = self.wording[train]
        typical = words.sum(axis=0) / np.maximum((words > 0).sum(axis=0), 1)
        effect = weights[x.shape[1] : x.shape[1] + words.shape[1]] * typical
        top = [
            column
            for column in np.argsort(-np.abs(effect))[:20]
            if effect[column] and column in self.word_labels
        ]
        worded = {
            "feature": [self.word_labels[column] for column in top],
            "kind": "word",
            "weight": effect[top],
        }
        return pd.concat([pd.DataFrame(named), pd.DataFrame(worded)], ignore_index=True)

    def _relative(self) -> Floats:
        """Measurements less their document's mean, in standard deviations."""
        centred = (self.measured - self.measured.groupby(self.document).transform("mean")).to_numpy()
        relative: Floats = centred / np.maximum(centred.std(axis=0), 1e-6)
        return relative

    def _sample(self, usable: np.typing.NDArray[np.bool_], rng: np.random.Generator) -> Ints:
        rows = np.flatnonzero(usable)
        return np.sort(rng.permutation(rows)[:_MOST_TRAINING_SENTENCES])

    def _design(self, relative: Floats, rows: Ints) -> sparse.csr_array:
        parts = [relative[rows] * P["dense"], self.wording[rows], self.meaning[rows] * P["emb"]]
        return sparse.hstack([sparse.csr_array(part) for part in parts], format="csr", dtype=np.float64)

    def _ridge(self, relative: Floats, rows: Ints, target: Floats) -> Ridge:
        return Ridge(P["ridge"], solver="lsqr").fit(self._design(relative, rows), target[rows])
