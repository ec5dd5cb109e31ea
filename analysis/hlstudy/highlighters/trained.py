"""The `learned` highlighter: what it is trained on, and when it can be."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.highlighters.protocol import Request
from hlstudy.highlighters.ranking import Ranked, ranked
from hlstudy.highlighters.simple import FROM_TEXT
from hlstudy.stats.arrays import Floats, Ints, combined, mean_by
from hlstudy.study.memory import release_memory, remembered
from hlstudy.study.model import Study

if TYPE_CHECKING:
    from hlstudy.highlighters.learned import Learner

_TEXTS_AT_ONCE = 500


@dataclass(frozen=True)
class Learned:
    name = "learned"
    needs_marks = True
    reads_text = True
    skips_repeats = True

    def can_run(self, study: Study) -> bool:
        if not study.has("highlights"):
            return False
        marked, texts = np.flatnonzero(study.marks(unit="sentence").marks > 0), study.documents["text"]
        return len(marked) > 1 and bool((texts != texts.iloc[marked[0]]).iloc[marked].any())

    def scores(self, request: Request, rng: np.random.Generator) -> Floats:
        plain = replace(request, budget=None)
        learner = self.learner(plain)
        simple = [_chance_of_pick(ranked(method, plain)) for method in FROM_TEXT]
        scores = learner.scores(request.marks.share, _same_text(request.study), simple)
        release_memory()
        return scores

    def drivers(self, request: Request) -> pd.DataFrame:
        return self.learner(request).drivers(request.marks.share, _same_text(request.study))

    def learner(self, request: Request) -> "Learner":
        request.study.require("highlights")
        if not self.can_run(request.study):
            raise MissingData("The learned method needs highlights on at least two different documents.")
        return _learner(request.study, request.embeddings)


@remembered
def _learner(study: Study, model: str | None) -> "Learner":
    from hlstudy.highlighters.learned import Learner

    learner = Learner.of(Request(study).corpora, model)
    release_memory()  # of the words, before training needs its own
    return learner


@remembered
def _same_text(study: Study) -> Ints:
    """For each sentence, a number for its document's text.

    The numbers follow a hash of the text: as good as a shuffle, but the same for any seed, order or names.
    """
    texts = study.documents["text"]
    batches = (texts.iloc[first : first + _TEXTS_AT_ONCE] for first in range(0, len(texts), _TEXTS_AT_ONCE))
    hashes = np.concatenate([pd.util.hash_array(batch.to_numpy(dtype=object)) for batch in batches])
    return np.unique(hashes, return_inverse=True)[1][study.layout.document]


def _chance_of_pick(ranking: Ranked) -> Floats:
    """1 for a method's picks and 0 for the rest. Tied sentences share their picks, so that the seed plays no part."""
    layout = ranking.request.layout
    tie = combined(layout.document, pd.factorize(ranking.scores, use_na_sentinel=False)[0])
    return mean_by(tie, ranking.ranks < layout.budget[layout.document])[tie]
