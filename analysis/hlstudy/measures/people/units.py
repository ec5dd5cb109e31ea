"""One criterion's answers as values on units: the things that two raters can agree or disagree about."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hlstudy.measures.columns import codes
from hlstudy.stats.arrays import Floats, Ints, combined, narrow
from hlstudy.study.judged import Judged
from hlstudy.study.keys import key_codes, spellings


class Units(NamedTuple):
    """For each row of a criterion's answers. Codes count from 0."""

    annotator: Ints
    document: Ints
    unit: Ints
    value: Floats
    signed: bool
    """Whether the values would change sign if the two systems of a pair were named the other way round."""


def units_of(judged: Judged) -> Units:
    """A unit is a system on a document; for votes, one highlight of it; for preferences, a pair on a document."""
    answers = judged.answers
    annotator, document = (narrow(key_codes(answers, [column])) for column in ("annotator", "document"))
    if judged.kind.name == "preference":
        left, right = codes(pd.concat([answers["left"], answers["right"]])).reshape(2, -1)
        left_won = np.select([answers["winner"] == answers["left"], answers["winner"] == answers["right"]], [1.0, -1.0])
        pair = combined(document, np.minimum(left, right), np.maximum(left, right))
        return Units(annotator, document, pair, np.where(left < right, left_won, -left_won), signed=True)
    unit = key_codes(answers, ["document", "system"])
    if judged.kind.name == "vote":
        highlight = combined(unit, spellings(answers["sentence"])[0])
        return Units(annotator, document, highlight, answers["vote"].to_numpy(float), signed=False)
    return Units(annotator, document, unit, judged.frame["score"].to_numpy(float), signed=False)
