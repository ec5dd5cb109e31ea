"""The `learned` highlighter: what it is trained on, and when it can be."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData
from hlstudy.highlighters.protocol import Request
from hlstudy.highlighters.ranking import ranked
from hlstudy.highlighters.simple import FROM_TEXT
from hlstudy.stats.arrays import Floats
from hlstudy.study.model import Study

if TYPE_CHECKING:
    from hlstudy.highlighters.learned import Learner


@dataclass(frozen=True)
class Learned:
    name = "learned"
    needs_marks = True
    reads_text = True
    skips_repeats = True

    def can_run(self, study: Study) -> bool:
        if not study.has("highlights"):
            return False
        marked = study.marks(unit="sentence").marks > 0
        return bool(study.documents["text"][marked].nunique() >= 2)

    def scores(self, request: Request, rng: np.random.Generator) -> Floats:
        layout, plain = request.layout, replace(request, budget=None)
        learner = self.learner(plain)
        same_text = pd.factorize(request.study.documents["text"])[0][layout.document]
        simple = [ranked(method, plain).ranks < layout.budget[layout.document] for method in FROM_TEXT]
        return learner.scores(request.marks.share, same_text, simple, rng)

    def learner(self, request: Request) -> "Learner":
        from hlstudy.highlighters.learned import Learner

        request.study.require("highlights")
        if not self.can_run(request.study):
            raise MissingData("The learned method needs highlights on at least two different documents.")
        model = request.embeddings
        return request.study.remember(("learner", model), lambda: Learner.of(request.corpora, model))
