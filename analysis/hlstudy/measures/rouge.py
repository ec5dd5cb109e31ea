"""ROUGE of each system against the references, in any script."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import Literal

import numpy as np
import pandas as pd
from rouge_score_rs.rouge_scorer import RougeScorer

from hlstudy.errors import MissingData, StudyError
from hlstudy.measures.columns import measure
from hlstudy.measures.highlight import Method
from hlstudy.measures.picks import all_picks
from hlstudy.progress import progress
from hlstudy.stats.arrays import Floats, ranges, ratio, total
from hlstudy.study.model import Study
from hlstudy.text.tokens import ascii_words, word_filter, words
from hlstudy.text.tokens import stopwords as stop_list

METRICS = ("rouge1", "rouge2", "rougeL")
_PAIRS_AT_ONCE = 10_000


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
        system, document, metric, precision, recall, f1, words (the text's length before stopwords go).
    """
    metrics = [metrics] if isinstance(metrics, str) else list(dict.fromkeys(metrics))
    if not metrics or not all(re.fullmatch("rouge[1-9L]", metric) for metric in metrics):
        raise StudyError(f"metrics are 'rouge1' to 'rouge9' and 'rougeL', not {metrics}.")
    if tokens not in ("unicode", "ascii"):
        raise StudyError(f"tokens is 'unicode' or 'ascii', not {tokens!r}.")
    encode = _encoder(study, stopwords, stem, words if tokens == "unicode" else ascii_words)
    candidates, pieces, owner = _candidates(study, methods)
    encoded = {text: encode(text) for text in progress(set(pieces), "tokenizing")}
    bounds = np.searchsorted(owner, np.arange(len(candidates) + 1)).tolist()
    parts = [encoded[piece][0] for piece in pieces]
    texts = [" ".join(parts[bounds[i] : bounds[i + 1]]) for i in range(len(candidates))]
    length, size = (total(owner, [encoded[piece][i] for piece in pieces], len(texts)) for i in (1, 2))

    references = study.references
    order = np.argsort(pd.factorize(references["document"])[0], kind="stable")
    targets = [encode(text) for text in references["text"].array.take(order).tolist()]
    per_document = references.groupby("document", sort=False).size()
    document = per_document.index.get_indexer(candidates["document"])
    count = per_document.to_numpy()[document]
    target = ranges((per_document.cumsum() - per_document).to_numpy()[document], count)
    candidate = np.repeat(np.arange(len(texts)), count)
    recalls = _recalls([targets[t][0] for t in target.tolist()], [texts[c] for c in candidate.tolist()], metrics)

    shorter = np.array([0 if metric == "rougeL" else int(metric[-1]) - 1 for metric in metrics])
    in_target = np.maximum(np.array([found[2] for found in targets])[target, None] - shorter, 0)
    hits, wanted = (
        np.column_stack([total(candidate, column, len(texts)) for column in counts.T])
        for counts in (np.rint(recalls * in_target), in_target)
    )
    precision = np.nan_to_num(ratio(hits, count[:, None] * np.maximum(size[:, None] - shorter, 0))).ravel()
    recall = np.nan_to_num(ratio(hits, wanted)).ravel()
    row = np.repeat(np.arange(len(texts)), len(metrics))
    return pd.DataFrame(
        {
            **{column: candidates[column].array.take(row) for column in ("system", "document")},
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

    candidates, pieces, owner = _candidates(study, None)
    chosen = np.sort(study.rng().permutation(len(candidates))[:pairs])
    sample = candidates.iloc[chosen].assign(
        text=[" ".join(pieces[i] for i in np.flatnonzero(owner == c)) for c in chosen]
    )
    references = study.references.drop_duplicates("document").set_index("document").loc[sample["document"].unique()]
    small = Study.from_frames(summaries=sample, references=references.reset_index(), language=study.language)
    table = rouge(small, stopwords=stopwords, stem=stem)[["system", "document", "metric", "f1"]]
    kept = word_filter(study.language, drop_stopwords=stopwords, stem=stem)
    same_tokens = SimpleNamespace(tokenize=lambda text: kept(words(text)))
    scorer = Reference(list(METRICS), tokenizer=same_tokens)
    theirs = {(s, d): scorer.score(references["text"][d], text) for s, d, text in sample.itertuples(index=False)}
    table["rouge_score_f1"] = [theirs[s, d][metric].fmeasure for s, d, metric, _ in table.itertuples(index=False)]
    return table.assign(difference=table["f1"] - table["rouge_score_f1"])


def rouge_signature(study: Study, *, stopwords: bool = True, stem: bool = False) -> str:
    """The settings behind ROUGE scores, in one line to report beside them."""
    source = "SMART" if study.language == "en" else "stopwords-iso" if stop_list(study.language) else "no list"
    return (
        f"language:{study.language} | tokens:unicode | stopwords:{f'removed ({source})' if stopwords else 'kept'}"
        f" | stemmed:{'yes' if stem else 'no'} | references:pooled"
    )


def _encoder(
    study: Study, stopwords: bool, stem: bool, split: Callable[[str], list[str]]
) -> Callable[[str], tuple[str, int, int]]:
    """Text to ASCII tokens that the compiled scorer leaves alone, with the numbers of words and tokens."""
    kept = word_filter(study.language if stopwords or stem else "en", drop_stopwords=stopwords, stem=stem)

    def encode(text: str) -> tuple[str, int, int]:
        found = split(text)
        tokens = kept(found)
        joined = " ".join(tokens)
        if not joined.isascii():
            joined = " ".join(token if token.isascii() else f"0u0{token.encode().hex()}" for token in tokens)
        return joined, len(found), len(tokens)

    return encode


def _candidates(
    study: Study, methods: Sequence[Method] | Method | None
) -> tuple[pd.DataFrame, list[str], np.typing.NDArray[np.int64]]:
    """Each system and document to score; the pieces of their texts; and the candidate that each piece is of."""
    study.require("references")
    referenced = study.references["document"].unique()
    summaries = study.summaries[study.summaries["document"].isin(referenced)]
    frames, pieces = [summaries[["system", "document"]]], summaries["text"].tolist()
    owners = [np.arange(len(pieces))]
    for picks in all_picks(study, methods):
        layout = study.layout
        written = summaries.loc[summaries["system"] == picks.name, "document"]
        scored = picks.ran & layout.documents.isin(referenced) & ~layout.documents.isin(written)
        rows = picks.rows[scored[layout.document[picks.rows]]]
        owners.append(sum(map(len, frames)) + (np.cumsum(scored) - 1)[layout.document[rows]])
        pieces += study.sentences["text"].array.take(rows).tolist()
        frames.append(pd.DataFrame({"system": picks.name, "document": layout.documents[scored]}))
    candidates = pd.concat(frames, ignore_index=True)
    if candidates.empty:
        raise MissingData("No document has both a reference and a system's highlights or summary.")
    return candidates, pieces, np.concatenate(owners)


def _recalls(targets: list[str], texts: list[str], metrics: list[str]) -> Floats:
    scorer = RougeScorer(metrics)
    batches = (
        scorer.score_batch(targets[i : i + _PAIRS_AT_ONCE], texts[i : i + _PAIRS_AT_ONCE])
        for i in progress(range(0, len(texts), _PAIRS_AT_ONCE), "scoring")
    )
    recalls = [result[metric].recall for result in chain.from_iterable(batches) for metric in metrics]
    return np.array(recalls).reshape(-1, len(metrics))
