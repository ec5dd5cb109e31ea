"""A row that gives its place twice must give the same place."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from hlstudy.study.building.places.bad_places import BadPlaces
from hlstudy.study.building.texts.texts import JOINED
from hlstudy.text.quotes import QuoteFinder, fold


def with_offsets_at_quotes(frame: pd.DataFrame, texts: Iterable[str], text: pd.Series, bad: BadPlaces) -> pd.DataFrame:
    """Where a row has both offsets and a quote, the quote decides, and the offsets say which occurrence of it.

    ``text`` is each row's place in ``texts``.
    """
    both = frame["sentence"].isna() & frame["start"].notna() & frame["quote"].notna()
    if not both.any():
        return frame
    texts = list(texts)  # Only now, since few studies need them all as Python strings.
    finder = cache(lambda document: QuoteFinder(texts[document], []))
    places = []
    for start, end, quote, document in frame[["start", "end", "quote"]].assign(text=text)[both].itertuples(index=False):
        if start >= 0 and end >= start and fold(texts[document][int(start) : int(end)]) == fold(quote):
            places.append((start, end))
        else:
            places.append(finder(document).nearest(quote, start) or (np.nan, np.nan))
    frame = frame.copy(deep=False)
    frame.loc[both, ["start", "end"]] = np.array(places, dtype=float)
    return bad.without(
        frame,
        both & frame["start"].isna(),
        lambda row: f"the quote {row['quote']!r:.80} is not at its offsets, nor anywhere in {bad.text_of(row)}",
        "Check that the document is the text that was shown. To trust the offsets alone, rename the column quote.",
    )


def refuse_contradicted_sentences(
    named: pd.DataFrame, corpus: tuple[pd.DataFrame, pd.DataFrame], bad: BadPlaces
) -> pd.DataFrame:
    """``named`` less the rows whose quote or offsets are not in the sentence that they name, ``_sentence``."""
    documents, sentences = corpus
    if named["quote"].isna().all() and named["start"].isna().all():
        return named
    own = sentences.iloc[named["_sentence"].to_numpy()].set_axis(named.index)
    quoted = named["quote"].notna()
    pairs = zip(named["quote"].fillna("").tolist(), own["text"].tolist(), strict=True)
    differs = np.array([bool(quote) and not _overlap(quote, text) for quote, text in pairs])
    has_offsets = ~named["document"].isin(documents.loc[documents[JOINED], "document"]) & ~quoted
    outside = has_offsets & ((named["start"] >= own["end"]) | (named["end"] <= own["start"]))
    # Offsets may count from the start of the sentence.
    outside &= ~(named["end"] <= own["end"] - own["start"])
    return bad.without(
        named.assign(_text=own["text"]),
        differs | outside,
        lambda row: (
            f"sentence {row['sentence']} of document {row['document']!r} is {row['_text']!r:.80}, which is not where "
            f"the row's {'offsets point' if pd.isna(row['quote']) else 'quote is'}"
        ),
        "Sentences that hlstudy splits count from 0, and may be split otherwise than yours. To go by the quote or "
        "offsets, rename the column sentence. To go by the number, rename the others.",
    )


def _overlap(quote: str, sentence: str) -> bool:
    """Whether one holds the other. A quote may be cut short with an ellipsis, which folds away."""
    quote, sentence = fold(quote), fold(sentence)
    return quote in sentence or (bool(sentence) and sentence in quote)
