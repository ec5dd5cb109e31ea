"""ROUGE of each system against the references, in any script."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from rouge_score_rs.rouge_scorer import RougeScorer

from hlstudy.errors import MissingData, StudyError
from hlstudy.highlighters.registry import Method
from hlstudy.measures.columns import measure
from hlstudy.measures.marking.highlight import request_for, texts_of
from hlstudy.measures.marking.picks import all_picks
from hlstudy.progress import progress
from hlstudy.stats.arrays import Floats, ratio, total
from hlstudy.study.memory import remembered
from hlstudy.study.model import Study
from hlstudy.text.tokens import ascii_words, word_filter, words
from hlstudy.text.tokens import stopwords as stop_list

METRICS = ("rouge1", "rouge2", "rougeL")
_PAIRS_AT_ONCE = 10_000


class _Encoded(NamedTuple):
    text: str
    """ASCII tokens that the compiled scorer leaves alone."""
    words: int
    tokens: int


_Encoder = Callable[[str], _Encoded]
_Candidates = dict[tuple[str, str], list[str]]
"""The pieces of each system's text on each document: its sentences, which systems share, or else all of it."""


@measure
def rouge(
    study: Study,
    *,
    stopwords: bool = True,
    stem: bool = False,
    metrics: Sequence[str] | str = METRICS,
    methods: Sequence[Method] | Method | None = None,
    tokens: Literal["unicode", "ascii"] = "unicode",
) -> pd.DataFrame:
    """ROUGE of each system's summary, or of its highlights in reading order, on each document with a reference.

    With one reference the scores equal rouge-score's on the same tokens. Several references pool their
    counts, as in ROUGE-1.5.5, whose ``-s`` scores these match on ASCII text.

    Parameters
    ----------
    stopwords : bool
        Remove stopwords before n-grams are formed.
    metrics : list of str
        Any of "rouge1" to "rouge9", and "rougeL".
    methods : list of str or callable, optional
        Methods to score beside the study's own systems. By default crowd and uncommon, if it has highlights.
    tokens : "unicode" or "ascii"
        "ascii" keeps only a-z and 0-9, as rouge-score does, to reproduce published numbers.

    Returns
    -------
    DataFrame
        system, document, metric, precision, recall, f1, words (the text's length before stopwords go), and
        the settings: stopwords, stem, tokens.

    Examples
    --------
    >>> study = hl.Study.from_frames(
    ...     summaries={"system": ["x"], "document": "d", "text": "The storm closed the bridge."},
    ...     references={"document": ["d"], "text": "A storm closed roads and schools."},
    ...     language="en",
    ... )
    >>> hl.rouge(study, metrics="rouge1")[["precision", "recall"]].round(2)
       precision  recall
    0       0.67     0.5
    """
    metrics = [metrics] if isinstance(metrics, str) else list(dict.fromkeys(metrics))
    if not metrics or not all(re.fullmatch("rouge[1-9L]", metric) for metric in metrics):
        raise StudyError(f"metrics are 'rouge1' to 'rouge9' and 'rougeL', not {metrics}.")
    if tokens not in ("unicode", "ascii"):
        raise StudyError(f"tokens is 'unicode' or 'ascii', not {tokens!r}.")

    if methods is not None:
        return _table(study, methods, stopwords, stem, tokens, tuple(metrics))
    return remembered(_table)(study, None, stopwords, stem, tokens, tuple(metrics)).copy(deep=False)


def _table(
    study: Study,
    methods: Sequence[Method] | Method | None,
    stopwords: bool,
    stem: bool,
    tokens: str,
    metrics: Sequence[str],
) -> pd.DataFrame:
    split = partial(words, language=study.language) if tokens == "unicode" else ascii_words
    encode = _encoder(study, stopwords, stem, split)
    table = _scores(_candidates(study, methods), study.references, encode, list(metrics))
    return table.assign(stopwords=stopwords, stem=stem, tokens=tokens)


def _scores(candidates: _Candidates, references: pd.DataFrame, encode: _Encoder, metrics: list[str]) -> pd.DataFrame:
    """ROUGE with pooled references (Lin, 2004), where matches are summed over a document's R references:

    recall = matches / n-grams in all references, and precision = matches / (R * n-grams in the candidate).
    """
    targets: dict[str, list[_Encoded]] = {}
    for document, text in zip(references["document"].tolist(), references["text"].tolist(), strict=True):
        targets.setdefault(document, []).append(encode(text))
    pieces = list(chain.from_iterable(candidates.values()))
    encoded = {piece: encode(piece) for piece in progress(set(pieces), "tokenizing")}
    texts = [" ".join([encoded[piece].text for piece in own]) for own in candidates.values()]
    owner = np.repeat(np.arange(len(texts)), list(map(len, candidates.values())))
    length = total(owner, [encoded[piece].words for piece in pieces], len(texts))
    candidate_tokens = total(owner, [encoded[piece].tokens for piece in pieces], len(texts))

    # One pair for each candidate and each reference of its document.
    against = [target for _, document in candidates for target in targets[document]]
    reference_count = np.array([len(targets[document]) for _, document in candidates])
    candidate = np.repeat(np.arange(len(texts)), reference_count)
    recalls = _recalls([target.text for target in against], [texts[c] for c in candidate.tolist()], metrics)

    def pooled(by_pair: Floats) -> Floats:
        return np.column_stack([total(candidate, column, len(texts)) for column in by_pair.T])

    # A text of t tokens has t - n + 1 n-grams, and ROUGE-L counts single tokens.
    n = np.array([1 if metric == "rougeL" else int(metric[-1]) for metric in metrics])
    in_reference = np.maximum(np.array([target.tokens for target in against])[:, None] - n + 1, 0)
    in_candidate = np.maximum(candidate_tokens[:, None] - n + 1, 0)
    matches = pooled(np.rint(recalls * in_reference))  # The scorer gives shares, so its counts are recovered.
    precision = np.nan_to_num(ratio(matches, reference_count[:, None] * in_candidate)).ravel()
    recall = np.nan_to_num(ratio(matches, pooled(in_reference))).ravel()
    row = np.repeat(np.arange(len(texts)), len(metrics))
    system, document = (pd.array(names, dtype="str").take(row) for names in zip(*candidates, strict=True))
    return pd.DataFrame(
        {
            "system": system,
            "document": document,
            "metric": pd.array(metrics, dtype="str").take(np.tile(np.arange(len(metrics)), len(texts))),
            "precision": precision,
            "recall": recall,
            "f1": np.nan_to_num(ratio(2 * precision * recall, precision + recall)),
            "words": length.astype(int)[row],
        }
    )


@measure
def rouge_check(study: Study, *, pairs: int = 20, stopwords: bool = True, stem: bool = False) -> pd.DataFrame:
    """`rouge` beside the `rouge-score` package, on a sample of the study's texts, each with one reference.

    Returns
    -------
    DataFrame
        system, document, metric, f1, rouge_score_f1, difference.
    """
    from rouge_score.rouge_scorer import RougeScorer as Reference

    candidates = list(_candidates(study, None).items())
    chosen = (candidates[c] for c in np.sort(study.rng().permutation(len(candidates))[:pairs]))
    sample = pd.DataFrame([(*key, " ".join(pieces)) for key, pieces in chosen], columns=["system", "document", "text"])
    references = study.references.drop_duplicates("document").set_index("document").loc[sample["document"].unique()]
    small = Study.from_frames(summaries=sample, references=references.reset_index(), language=study.language)
    table = rouge(small, stopwords=stopwords, stem=stem)[["system", "document", "metric", "f1"]]
    kept = word_filter(study.language, drop_stopwords=stopwords, stem=stem)
    same_tokens = SimpleNamespace(tokenize=lambda text: kept(words(text, study.language)))
    scorer = Reference(list(METRICS), tokenizer=same_tokens)
    theirs = {(s, d): scorer.score(references["text"][d], text) for s, d, text in sample.itertuples(index=False)}
    table["rouge_score_f1"] = [theirs[s, d][metric].fmeasure for s, d, metric, _ in table.itertuples(index=False)]
    return table.assign(difference=table["f1"] - table["rouge_score_f1"])


def rouge_signature(study: Study, *, stopwords: bool = True, stem: bool = False, tokens: str = "unicode") -> str:
    """The settings behind ROUGE scores, in one line to report beside them."""
    if study.language == "en":
        source = "SMART"
    else:
        source = "stopwords-iso" if stop_list(study.language) else "no list"
    settings = {
        "language": study.language,
        "tokens": tokens,
        "stopwords": f"removed ({source})" if stopwords else "kept",
        "stemmed": "yes" if stem else "no",
        "references": "pooled",
    }
    return " | ".join(f"{name}:{value}" for name, value in settings.items())


def _encoder(study: Study, stopwords: bool, stem: bool, split: Callable[[str], list[str]]) -> _Encoder:
    kept = word_filter(study.language if stopwords or stem else "en", drop_stopwords=stopwords, stem=stem)

    def encode(text: str) -> _Encoded:
        found = split(text)
        tokens = kept(found)
        joined = " ".join(tokens)
        if not joined.isascii():
            joined = " ".join(token if token.isascii() else f"0u0{token.encode().hex()}" for token in tokens)
        return _Encoded(joined, len(found), len(tokens))

    return encode


def _candidates(study: Study, methods: Sequence[Method] | Method | None) -> _Candidates:
    """The texts to score. A system's summary of a document goes before its highlights there."""
    study.require("references")
    found: _Candidates = {}
    if study.has("summaries"):
        columns = (study.summaries[column].tolist() for column in ("system", "document", "text"))
        found = {(system, document): [text] for system, document, text in zip(*columns, strict=True)}
    request = request_for(study, None, None)
    if systems := all_picks(request, methods):
        documents = study.layout.documents.tolist()
        for picks in systems:
            picked = texts_of(study, request.layout, picks.rows)
            bounds = np.searchsorted(picks.rows, request.layout.offsets).tolist()
            for d in np.flatnonzero(picks.ran).tolist():
                pieces = picked[bounds[d] : bounds[d + 1]]
                if request.unit == "word":
                    pieces = [" ".join(pieces)]
                found.setdefault((picks.name, documents[d]), pieces)
    referenced = set(study.references["document"].tolist())
    if not (found := {key: pieces for key, pieces in found.items() if key[1] in referenced}):
        raise MissingData("No document has both a reference and a system's highlights or summary.")
    return found


def _recalls(targets: list[str], texts: list[str], metrics: list[str]) -> Floats:
    scorer = RougeScorer(metrics)
    batches = (
        scorer.score_batch(targets[i : i + _PAIRS_AT_ONCE], texts[i : i + _PAIRS_AT_ONCE])
        for i in progress(range(0, len(texts), _PAIRS_AT_ONCE), "scoring")
    )
    recalls = [result[metric].recall for result in chain.from_iterable(batches) for metric in metrics]
    return np.array(recalls).reshape(-1, len(metrics))
