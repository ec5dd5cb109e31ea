"""Do people who mark the same place give it the same label?"""

import numpy as np
import pandas as pd
from scipy import sparse

from hlstudy.errors import MissingData
from hlstudy.measures.measure import measure
from hlstudy.measures.people.agreement import (
    alpha_columns,
    defined_mean,
    descriptives,
    mean_alpha_methods,
    pooled_agreement,
)
from hlstudy.stats.arrays import total
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.coded_alpha import Alpha
from hlstudy.stats.intervals import Clusters, Estimate
from hlstudy.study.layout import Unit
from hlstudy.study.model import Study

MARKED, THIS_LABEL, WHICH_LABEL = "marked or not", "this label or not", "which label"
_MOST_LABELS = 50
_COLUMNS = [
    *("question", "label", "documents", "alpha", "ci_low", "ci_high", "mean_alpha", "fleiss_kappa", "pairwise_f1"),
    *("raw_agreement", "share_marked", "note"),
]


@measure(
    of_marks=True,
    caption="Krippendorff's alpha on labels, pooled over documents, with {interval}s.",
    methods=mean_alpha_methods,
)
def label_agreement(
    study: Study, *, unit: Unit | None = None, confidence_level: float = 0.95, per: str | None = None
) -> pd.DataFrame:
    """Agreement on what to mark, on each label, and on the label itself.

    Returns
    -------
    DataFrame
        question, label, documents, alpha (pooled over them), ci_low, ci_high, mean_alpha (the mean of their own
        alphas), fleiss_kappa, pairwise_f1, raw_agreement, share_marked, note. The questions "marked or not" and
        "this label or not" have the figures of `mean_agreement`. "which label" is the nominal alpha of the
        labels on the units that two people or more marked; several labels from one person count as one category.

    Examples
    --------
    >>> study = hl.Study.from_frames(
    ...     sentences={"document": "d", "sentence": [1, 2, 3], "text": ["Rain fell.", "It was May.", "We left."]},
    ...     highlights={"annotator": list("pqpq"), "document": "d", "sentence": [1, 1, 3, 3], "label": list("AAAB")},
    ...     language="en",
    ... )
    >>> table = hl.label_agreement(study)
    >>> table[["question", "label", "alpha"]].round(2)
                question label  alpha
    0      marked or not         1.00
    1        which label         0.00
    2  this label or not     A   0.44
    3  this label or not     B   0.00
    """
    given = _given(study, unit)
    rows = []
    for part in (study, *study.split("label")):
        marks, label = part.marks(unit=unit), part.scope.label
        row = pooled_agreement(marks, confidence_level) | descriptives(marks)
        question = MARKED if label is None else THIS_LABEL
        rows.append(row | {"mean_alpha": defined_mean(marks.alpha), "label": label or "", "question": question})
    marks = study.marks(unit=unit)
    answers = given.assign(bit=2 ** given["label"]).groupby(["unit", "pass"], as_index=False)["bit"].sum()
    answers = answers[answers.duplicated("unit", keep=False)]
    estimate, raw = Estimate(np.nan).noting(Caveat.NEVER_SHARED), np.nan
    person, document = marks.pass_annotator[answers["pass"]], marks.pass_document[answers["pass"]]
    if len(answers):
        found = Alpha(pd.factorize(answers["unit"])[0], person, answers["bit"].to_numpy(float), "nominal")
        clusters = Clusters(person, marks.independent_unit[document])
        estimate, raw = clusters.estimate(found.value, found.influence, found.weight), found.raw_agreement
    row = alpha_columns(estimate, confidence_level) | {"raw_agreement": raw}
    rows.insert(1, row | {"question": WHICH_LABEL, "label": "", "documents": len(np.unique(document))})
    return pd.DataFrame(rows, columns=_COLUMNS).assign(unit=marks.layout.unit)


@measure(of_marks=True)
def label_confusion(study: Study, *, unit: Unit | None = None, per: str | None = None) -> pd.DataFrame:
    """Which labels two people give to a unit that they both marked.

    Returns
    -------
    DataFrame
        label, other (the second person's), pairs (of people on a unit, in both orders), share (of the pairs in
        which the first gave ``label``).

    Examples
    --------
    >>> study = hl.Study.from_frames(
    ...     sentences={"document": "d", "sentence": [1, 2, 3], "text": ["Rain fell.", "It was May.", "We left."]},
    ...     highlights={"annotator": list("pqpq"), "document": "d", "sentence": [1, 1, 3, 3], "label": list("AAAB")},
    ...     language="en",
    ... )
    >>> table = hl.label_confusion(study)
    >>> table[["label", "other", "share"]].round(2)
      label other  share
    0     A     A   0.67
    1     A     B   0.33
    2     B     A   1.00
    3     B     B   0.00
    """
    given, size = _given(study, unit), len(study.labels)

    def together(group: pd.Series) -> np.ndarray:
        counts = sparse.csr_array((np.ones(len(given)), (group, given["label"])), shape=(group.max() + 1, size))
        return np.asarray((counts.T @ counts).toarray())

    pairs = together(given["unit"]) - together(given.groupby(["unit", "pass"]).ngroup())
    if not pairs.any():
        raise MissingData("No two people gave a label to the same place.")
    first, second = np.divmod(np.arange(size * size), size)
    labels = np.array(study.labels, dtype=object)
    table = pd.DataFrame({"label": labels[first], "other": labels[second], "pairs": pairs.ravel().astype(int)})
    return table.assign(share=table["pairs"] / total(first, pairs.ravel())[first], unit=unit or study.unit)


def _given(study: Study, unit: Unit | None) -> pd.DataFrame:
    """A row for each label, by number, that each pass gave to each unit."""
    study.require("highlights")
    if len(study.labels) < 2:
        raise MissingData("People did not choose between labels.")
    if len(study.labels) > _MOST_LABELS:
        raise MissingData(f"With over {_MOST_LABELS} labels, they look like free text. Name some under read.labels.")
    frames = []
    for number, part in enumerate(study.split("label")):
        marks = part.marks(unit=unit)
        frames.append(pd.DataFrame({"unit": marks.mark_unit, "pass": marks.mark_pass, "label": number}))
    given = pd.concat(frames, ignore_index=True)
    if given.empty:
        raise MissingData("No labelled mark covers a word.")
    return given
