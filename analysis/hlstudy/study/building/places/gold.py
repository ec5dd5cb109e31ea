"""The gold table, with every place as offsets."""

import pandas as pd

from hlstudy.study.building.places.places import resolve_places, sentence_rows
from hlstudy.study.building.reading import Reading
from hlstudy.study.settings.whole import Settings

_WHO = "_gold"


def placed_gold(
    frame: pd.DataFrame, corpus: tuple[pd.DataFrame, pd.DataFrame], settings: Settings, reading: Reading
) -> pd.DataFrame:
    """A row for each span, for each sentence that was named, and for each document with nothing to be marked."""
    documents, sentences = corpus
    frame = frame.assign(**{_WHO: 0}, _named=frame["sentence"].notna())
    seen, marked, spans = resolve_places("gold", frame, _WHO, corpus, settings.min_coverage, reading, settings.read)
    named = marked[marked["_named"]]
    own = sentences.iloc[sentence_rows(sentences, named)]
    named = named.assign(**{column: own[column].array for column in ("start", "end", "text")})
    marks = pd.concat([named, spans])
    blank = seen.loc[~seen["document"].isin(marks["document"]), ["document"]]
    gold = pd.concat([marks, blank]).astype({"start": "Int64", "end": "Int64", "text": "str"})
    order = pd.Index(documents["document"]).get_indexer(gold["document"])
    return gold.assign(_order=order).sort_values(["_order", "start", "end"], kind="stable")
