"""Highlights made by a method: a built-in one, or any function from sentences to scores."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hlstudy.errors import MissingData, StudyError, suggest
from hlstudy.highlighters import coverage, facts, frequency, lead, lexrank
from hlstudy.highlighters.corpus import Corpus
from hlstudy.highlighters.embeddings import DEFAULT_MODEL
from hlstudy.measures.columns import codes, measure
from hlstudy.progress import progress
from hlstudy.stats.arrays import Floats, Ints, rank_within, ratio
from hlstudy.study.grid import budget_for
from hlstudy.study.model import Seed, Study

if TYPE_CHECKING:
    from hlstudy.highlighters.learned import Learner

Method = str | Callable[[list[str]], Any]
FROM_TEXT = {
    "frequency": frequency.score,
    "coverage": coverage.score,
    "facts": facts.score,
    "lexrank": lexrank.score,
    "lead": lead.score,
}
FROM_MARKS = ("crowd", "uncommon")
METHODS = (*FROM_TEXT, "random", "learned", *FROM_MARKS)
_BATCH_SENTENCES = 20_000


@measure
def highlight(
    study: Study, method: Method, *, budget: float | None = None, embeddings: str | bool | None = None, rng: Seed = None
) -> pd.DataFrame:
    """Each document's k highest-scoring sentences, in reading order. Ties are broken at random.

    Parameters
    ----------
    method : str or callable
        One of `METHODS`, or a function from one document's sentences to a score for each.
    budget : float, optional
        The share of sentences to pick; by default the study's.
    embeddings : str or bool, optional
        For "learned": an ONNX sentence model, by Hugging Face name or folder, or True for MiniLM. By default
        that of study.toml, if any.

    Returns
    -------
    DataFrame
        system, document, sentence, score.
    """
    scores, ranks = ranking(study, method, budget=budget, embeddings=embeddings, rng=rng)
    rows = np.flatnonzero(ranks < _budgets(study, budget)[study.layout.document])
    picks = {column: study.sentences[column].array.take(rows) for column in ("document", "sentence")}
    return pd.DataFrame({"system": method_name(method), **picks, "score": scores[rows]})


def highlight_one(study: Study, document: str, method: str, budget: float | None = None) -> list[str]:
    """The ids of the sentences that a method picks in one document. Most methods then read no other."""
    if method in FROM_TEXT:
        tables = {name: study.rows_of(name, document) for name in ("documents", "sentences")}
        study = Study(tables, study.settings, study.language)
    picks = highlight(study, method, budget=budget)
    return list(picks.loc[picks["document"] == document, "sentence"])


def method_name(method: Method) -> str:
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__).strip("<>")


def ranking(
    study: Study, method: Method, *, budget: float | None = None, embeddings: str | bool | None = None, rng: Seed = None
) -> tuple[Floats, Floats]:
    """Every sentence's score, and its rank in its document: NaN where the method has nothing to go on."""
    if not study.has("documents"):
        raise MissingData("The study has no documents or sentences table.")
    if isinstance(method, str) and method not in METHODS:
        raise StudyError(f"No method {method!r}. {suggest(method, METHODS)}")

    def compute() -> tuple[Floats, Floats]:
        # A stream for each method: with a shared one, two methods would break their ties alike.
        generator = np.random.default_rng([study.rng(rng).integers(2**63), *method_name(method).encode()])
        scores = _scores(study, method, budget, _model(study, embeddings), generator)
        order = np.nan_to_num(scores, nan=-np.inf, posinf=np.inf, neginf=-np.inf)
        document = study.layout.document
        ranks = rank_within(document, order, generator)
        if isinstance(method, str) and method not in FROM_MARKS and (spare := _spare(study)).any():
            ranks = rank_within(document, -1.0 * (ranks + spare * len(ranks)), generator)
        return scores, np.where(np.isnan(scores), np.nan, ranks)

    if rng is not None or not isinstance(method, str):
        return compute()
    return study.remember(("ranking", method, budget if method == "coverage" else None, embeddings), compute)


def available_methods(study: Study) -> list[str]:
    """The built-in methods that can run on this study."""
    if not study.has("sentences"):
        return []
    if not study.has("highlights"):
        return [*FROM_TEXT, "random"]
    return [method for method in METHODS if method != "learned" or _can_learn(study)]


@measure
def drivers(study: Study, *, embeddings: str | bool | None = None) -> pd.DataFrame:
    """What goes with being marked by this crowd, strongest first, from the regression in "learned".

    Returns
    -------
    DataFrame
        feature, kind ("measurement" or "word"), weight (the change in the share of annotators who mark a
        sentence, for one standard deviation or for having the word, others held fixed), correlation (alone).
    """
    table = _learner(study, _model(study, embeddings)).drivers(_marked_share(study), study.rng())
    return table.sort_values("weight", key=np.abs, ascending=False, kind="stable", ignore_index=True)


def _scores(study: Study, method: Method, budget: float | None, model: str | None, rng: np.random.Generator) -> Floats:
    layout = study.layout
    if not len(layout.document):
        return np.zeros(0)
    if callable(method):
        texts = study.sentences["text"].tolist()
        documents = progress(np.flatnonzero(layout.lengths), method_name(method))
        return np.concatenate([_called(method, texts[layout.rows(d)], layout.documents[d]) for d in documents])
    if method == "random":
        return rng.random(len(layout.document))
    if method in FROM_MARKS:
        return _marked_share(study) if method == "crowd" else 1 - _marked_share(study)
    if method == "learned":
        same_text = codes(study.documents["text"])[layout.document]
        learner, k = _learner(study, model), layout.budget[layout.document]
        simple = [ranking(study, name)[1] < k for name in FROM_TEXT]
        return learner.scores(_marked_share(study), same_text, simple, rng)
    corpora = _corpora(study, budget if method == "coverage" else None)
    return np.concatenate([FROM_TEXT[method](corpus) for corpus in progress(corpora, method)])


def _called(function: Callable[[list[str]], Any], sentences: list[str], document: str) -> Floats:
    result = function(sentences)
    try:
        scores = np.array(list(result), dtype=float)
    except (TypeError, ValueError):
        scores = np.array(np.nan)
    if scores.shape != (len(sentences),) or np.isnan(scores).any():
        raise StudyError(
            f"{method_name(function)} must return a number for each of the {len(sentences)} sentences of "
            f"document {document!r}, but returned {result!r:.80}."
        )
    return scores


def _budgets(study: Study, share: float | None) -> Ints:
    if share is not None and not 0 < share <= 1:
        raise StudyError(f"budget is a share of the sentences, above 0 and up to 1, not {share}.")
    return study.layout.budget if share is None else budget_for(study.layout.lengths, share)


def _corpora(study: Study, budget: float | None = None) -> Sequence[Corpus]:
    """The documents that have sentences, in batches that bound the memory of any method."""

    def compute() -> list[Corpus]:
        layout, texts = study.layout, study.sentences["text"].tolist()
        filled = np.flatnonzero(layout.lengths)
        cuts = [*np.unique(layout.offsets[filled] // _BATCH_SENTENCES, return_index=True)[1], len(filled)]
        batches = [filled[first:last] for first, last in pairwise(cuts)]
        k = _budgets(study, budget)
        return [
            Corpus(texts[layout.offsets[d[0]] : layout.offsets[d[-1] + 1]], layout.lengths[d], k[d], study.language)
            for d in batches
        ]

    return study.remember("corpora", compute) if budget is None else compute()


def _spare(study: Study) -> Ints:
    """1 for a repeat of an earlier sentence of its document, 2 for one with no word: these are picked last."""

    def compute() -> Ints:
        texts = study.sentences["text"].str.strip()
        repeats = pd.DataFrame({"document": study.layout.document, "text": texts.str.lower()}).duplicated()
        wordless = [not any(map(str.isalnum, text)) for text in texts.tolist()]
        return np.where(wordless, 2, repeats.to_numpy())

    return study.remember("spare sentences", compute)


def _marked_share(study: Study) -> Floats:
    return ratio(study.grid.counts, study.grid.panel[study.layout.document])


def _model(study: Study, embeddings: str | bool | None) -> str | None:
    chosen = study.settings.embeddings if embeddings is None else embeddings
    return DEFAULT_MODEL if chosen is True else chosen or None


def _can_learn(study: Study) -> bool:
    annotated = (study.grid.panel > 0) & (study.layout.lengths > 0)
    return bool(study.documents["text"][annotated].nunique() >= 2)


def _learner(study: Study, model: str | None) -> "Learner":
    from hlstudy.highlighters.learned import Learner

    if not _can_learn(study):
        raise MissingData("The learned method needs highlights on at least two different documents.")
    return study.remember(("learner", model), lambda: Learner.of(_corpora(study), model))
