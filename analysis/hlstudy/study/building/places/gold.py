"""The gold table, with every place as offsets."""

import pandas as pd

from hlstudy.study.building.places.bad_places import COUNTED_FROM
from hlstudy.study.building.places.places import resolve_places, sentence_rows
from hlstudy.study.building.reading import Reading
from hlstudy.study.building.texts.texts import JOINED
from hlstudy.study.settings.whole import Settings

_WHO = "_gold"


def placed_gold(
    frame: pd.DataFrame, corpus: tuple[pd.DataFrame, pd.DataFrame], settings: Settings, reading: Reading
) -> pd.DataFrame:
    """A row for each span, for each sentence that was named, and for each document with nothing to be marked."""
    documents, sentences = corpus
    frame = frame.assign(**{_WHO: 0}, _named=frame["sentence"].notna())
    if "text" in frame:
        frame, documents = _confirmed_by_text(frame, documents)
        corpus = documents, sentences
    seen, marked, spans = resolve_places("gold", frame, _WHO, corpus, settings.min_coverage, reading, settings.read)
    named = marked[marked["_named"]]
    own = sentences.iloc[sentence_rows(sentences, named)]
    named = named.assign(**{column: own[column].array for column in ("start", "end", "text")})
    marks = pd.concat([named, spans])
    blank = seen.loc[~seen["document"].isin(marks["document"]), ["document"]]
    gold = pd.concat([marks, blank]).astype({"start": "Int64", "end": "Int64", "text": "str"})
    order = pd.Index(documents["document"]).get_indexer(gold["document"])
    return gold.assign(_order=order).sort_values(["_order", "start", "end"], kind="stable")


def _confirmed_by_text(frame: pd.DataFrame, documents: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Take offsets as written where the row's own text stands exactly there, as in a saved consensus.

    Those count from 0 whatever ``offsets_from`` says, and also hold in a text that was joined from sentences.
    """
    if COUNTED_FROM not in frame:
        return frame, documents
    texts = dict(zip(documents["document"], documents["text"], strict=True))
    placed = frame.dropna(subset=["start", "end"])
    first = frame[COUNTED_FROM].fillna(0)
    rows = zip(placed["document"], *(placed[c] + first[placed.index] for c in ("start", "end")), strict=True)
    found = [texts[d][int(a) : int(b)] if 0 <= a < b <= len(texts.get(d, "")) else None for d, a, b in rows]
    holds = (pd.Series(found, placed.index, dtype="str") == placed["text"].astype("str")).astype(bool)
    shift = first.where(holds.reindex(frame.index, fill_value=False), 0)
    counted = {"start": frame["start"] + shift, "end": frame["end"] + shift, COUNTED_FROM: frame[COUNTED_FROM] - shift}
    unconfirmed = documents["document"].isin(placed.loc[~holds, "document"])
    return frame.assign(**counted), documents.assign(**{JOINED: documents[JOINED] & unconfirmed})
