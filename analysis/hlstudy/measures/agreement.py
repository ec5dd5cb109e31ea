"""Do people mark the same sentences, or the same words?"""

from typing import Literal

import krippendorff
import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError
from hlstudy.measures.columns import measure
from hlstudy.stats.alpha import FEWEST_FOR_INTERVAL, Panels
from hlstudy.stats.arrays import Bools, Floats, mean_by, ratio
from hlstudy.stats.position import position_effects
from hlstudy.study.model import Study
from hlstudy.text.spans import Stretches, covered_units
from hlstudy.text.tokens import word_offsets

Unit = Literal["sentence", "word"]
_MOST_FOR_LIBRARY = 2_000


def panels(study: Study, unit: Unit = "sentence") -> Panels:
    """The study's marks, on sentences or on words."""
    grid = study.grid
    if unit == "word":
        return study.remember("word panels", lambda: _word_panels(study))
    if unit != "sentence":
        raise StudyError(f"unit is 'sentence' or 'word', not {unit!r}.")
    return study.remember(
        "panels",
        lambda: Panels(
            grid.layout.lengths, grid.pass_document, grid.pass_annotator, grid.mark_pass, grid.mark_sentence
        ),
    )


@measure
def agreement(study: Study, *, unit: Unit = "sentence", confidence_level: float = 0.95) -> pd.DataFrame:
    """Krippendorff's nominal alpha for each document, over all its sentences and the people who read it.

    Alphas come from `krippendorff`. Words, and studies of over 2,000 documents, use a closed form that is
    tested against it.

    Parameters
    ----------
    unit : "sentence" or "word"
        Words need marks that came as offsets or quotes.

    Returns
    -------
    DataFrame
        document, annotators, sentences (or words), alpha, ci_low, ci_high (jackknife over annotators),
        raw_agreement (the share of units on which two people agree), share_marked, and note, which gives
        the reason for any NaN.
    """
    marks = panels(study, unit)
    alpha = _reported_alphas(study, unit)
    low, high = marks.document_intervals(confidence_level)
    reasons = {
        "the document is empty": marks.units == 0,
        "one annotator: agreement needs two, each with an identity": marks.people < 2,
        "no variation: nobody marked anything": marks.marks == 0,
        "no variation: everybody marked everything": np.isnan(alpha),
        f"an interval needs {FEWEST_FOR_INTERVAL} annotators": marks.people < FEWEST_FOR_INTERVAL,
        "no interval: leaving anyone out changes nothing": np.isnan(low),
    }
    read = marks.people > 0
    columns = {
        "document": study.layout.documents,
        "annotators": marks.people.astype(int),
        f"{unit}s": marks.units,
        "alpha": alpha,
        "ci_low": low,
        "ci_high": high,
        "raw_agreement": 1 - marks.disagreement,
        "share_marked": ratio(marks.marks, marks.people * marks.units),
        "note": np.select(list(reasons.values()), list(reasons), ""),
    }
    return pd.DataFrame({name: column[read] for name, column in columns.items()})


@measure
def mean_agreement(study: Study, *, unit: Unit = "sentence", confidence_level: float = 0.95) -> pd.DataFrame:
    """The mean of the documents' alphas, with an interval that allows for both documents and annotators.

    Returns
    -------
    DataFrame
        One row: documents (those with an alpha), undefined (those without), alpha, ci_low, ci_high,
        raw_agreement, share_marked, position_alpha (the alpha that position alone would give), note.
    """
    marks = panels(study, unit)
    alpha = _reported_alphas(study, unit)
    mean = marks.study_mean(alpha, marks.left_out)
    low, high = marks.mean_interval(mean, confidence_level)
    defined = np.isfinite(alpha)
    shares = ratio(marks.marks, marks.people * marks.units)
    note = mean.note
    if marks.people.max() < 2:
        note = "no document has two annotators: agreement needs two, each with an identity"
    row = {
        "documents": int(defined.sum()),
        "undefined": int((~defined & (marks.people > 0)).sum()),
        "alpha": mean.value,
        "ci_low": low,
        "ci_high": high,
        "raw_agreement": _mean(1 - marks.disagreement),
        "share_marked": _mean(shares),
        "position_alpha": _position_alpha(study, defined) if unit == "sentence" else np.nan,
        "note": note,
    }
    return pd.DataFrame([row])


@measure
def highlight_map(study: Study, document: str | None = None) -> pd.DataFrame:
    """Who marked which sentence of one document: by default the most read, with the median alpha among those.

    Returns
    -------
    DataFrame
        document, annotator, position (from 0), sentence, marked.
    """
    grid, marks = study.grid, panels(study)
    d = typical_document(study) if document is None else study.layout.index_of(document)
    matrix = grid.matrix(d)
    people = grid.annotators[grid.pass_annotator[grid.pass_offsets[d] : grid.pass_offsets[d + 1]]]
    return pd.DataFrame(
        {
            "document": study.layout.documents[d],
            "annotator": people.repeat(marks.units[d]),
            "position": np.tile(np.arange(marks.units[d]), len(matrix)),
            "sentence": np.tile(study.sentences["sentence"].iloc[study.layout.rows(d)], len(matrix)),
            "marked": matrix.ravel(),
        }
    )


def typical_document(study: Study) -> int:
    """Among the documents that most people read, and the longer half of those, the one with the median alpha."""
    marks = panels(study)
    readers = marks.people * (marks.units > 0)
    most = np.flatnonzero(readers == readers.max())
    most = most[marks.units[most] >= np.median(marks.units[most])]
    return int(most[np.argsort(np.nan_to_num(marks.alpha[most], nan=-1), kind="stable")[len(most) // 2]])


@measure
def position_profile(study: Study, *, bins: int = 10) -> pd.DataFrame:
    """How often sentences are marked, by their place in the document.

    Returns
    -------
    DataFrame
        position (the middle of the bin: 0 is the start, 1 the end), sentences, share_marked.
    """
    grid, layout = study.grid, study.layout
    share = ratio(grid.counts, grid.panel[layout.document])
    place = layout.position * bins // layout.lengths[layout.document]
    profile = {
        "position": (np.arange(bins) + 0.5) / bins,
        "sentences": np.bincount(place[np.isfinite(share)], minlength=bins),
        "share_marked": mean_by(place, share, bins),
    }
    return pd.DataFrame(profile).dropna(ignore_index=True)


def _mean(values: Floats) -> float:
    return float(mean_by(np.zeros(len(values), dtype=np.int64), values, 1)[0])


def _reported_alphas(study: Study, unit: Unit) -> Floats:
    marks = panels(study, unit)
    if unit == "word" or len(marks.alpha) > _MOST_FOR_LIBRARY:
        return marks.alpha

    def compute() -> Floats:
        alphas = np.full(len(marks.alpha), np.nan)
        for d in np.flatnonzero(np.isfinite(marks.alpha)):
            marked = study.grid.counts[study.layout.rows(d)]
            counts = np.column_stack([study.grid.panel[d] - marked, marked])
            alphas[d] = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
        return alphas

    return study.remember("alphas", compute)


def by_position(study: Study) -> tuple[Floats, Floats]:
    """`position_effects` of the study's marks."""
    grid, layout = study.grid, study.layout
    share = ratio(grid.counts, grid.panel[layout.document])
    return study.remember("by position", lambda: position_effects(layout.document, layout.position, share))


def _position_alpha(study: Study, defined: Bools) -> float:
    observed, predicted = by_position(study)
    return _mean(mean_by(study.layout.document, observed * predicted, len(defined))[defined])


def _word_panels(study: Study) -> Panels:
    """Only passes whose marks came as spans, or that marked nothing in a document where others' did."""
    if not study.has("spans"):
        raise MissingData("Word-level agreement needs marks that came as offsets or quotes.")
    grid, spans = study.grid, study.spans
    document = study.layout.documents.get_indexer(spans["document"])
    span_pass = grid.pass_of(spans["annotator"], document)
    with_spans = np.isin(np.arange(len(study.layout.documents)), document)
    kept = np.isin(np.arange(len(grid.pass_document)), span_pass)
    kept |= with_spans[grid.pass_document] & (panels(study).pass_marks == 0)
    texts = [text if wanted else "" for text, wanted in zip(study.documents["text"], with_spans, strict=True)]
    offsets = [word_offsets(text) for text in texts]
    sizes = np.array([len(found) for found in offsets])
    words = Stretches(np.repeat(np.arange(len(texts)), sizes), *np.concatenate(offsets).T)
    marked = Stretches(document, spans["start"].to_numpy(), spans["end"].to_numpy())
    mark_pass, word = covered_units(texts, words, marked, (np.cumsum(kept) - 1)[span_pass])
    return Panels(sizes, grid.pass_document[kept], grid.pass_annotator[kept], mark_pass, word)
