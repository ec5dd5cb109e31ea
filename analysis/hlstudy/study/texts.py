"""Documents and their sentences, made consistent with each other."""

from typing import get_args

import numpy as np
import pandas as pd

from hlstudy.study.numbering import EARLIER_SPLIT, Splitter
from hlstudy.study.reading import Reading
from hlstudy.study.schema import COLLECTED_HERE, FILE
from hlstudy.text.blocks import Block, BlockKind, from_cell

JOINED = "_joined"
"""True for a document whose text we put together from its sentences: outside offsets cannot refer to it."""


def build_corpus(
    documents: pd.DataFrame, sentences: pd.DataFrame, splitter: Splitter, reading: Reading
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every document with a text, and every sentence with a position and offsets, in document order.

    Sentences that were given are used as they are. Other documents are split.
    """
    documents = _distinct(documents.assign(text=documents["text"].fillna("")), ["document"], reading)
    totals = sentences["text"].isna() & sentences["document"].str.fullmatch(r"(?i)(grand |sub)?total:?|sum")
    sentences = reading.without("sentences", sentences, totals, "a row of totals")
    sentences = sentences.assign(text=sentences["text"].fillna(""))
    sentences = _distinct(sentences, ["document", "sentence"], reading)
    order = pd.Index(pd.concat([documents["document"], sentences["document"]]).unique(), name="document")
    documents = documents.set_index("document").reindex(order).reset_index()
    texts = documents["text"].fillna("").tolist()
    blocks = list(map(blocks_of, documents["blocks"].tolist(), texts))

    code = order.get_indexer(sentences["document"])
    sentences = sentences.iloc[np.argsort(code, kind="stable")].reset_index(drop=True)
    bounds = np.searchsorted(np.sort(code), np.arange(len(order) + 1)).tolist()
    pieces, hints = sentences["text"].tolist(), sentences["start"].fillna(0).astype(int).tolist()
    joined = np.zeros(len(order), dtype=bool)
    earlier = np.zeros(len(order), dtype=bool)
    as_shown = set(sentences.loc[sentences[COLLECTED_HERE].notna(), "document"] if COLLECTED_HERE in sentences else ())
    offsets: list[tuple[int, int]] = []
    split: list[tuple[str, str, str, int, int]] = []
    for d, name in enumerate(order):
        rows = slice(bounds[d], bounds[d + 1])
        if given := pieces[rows]:
            found = _locate(given, hints[rows], texts[d])
            if found is None:
                joined[d], texts[d], blocks[d] = True, " ".join(given), []
                found = _locate(given, [0] * len(given), texts[d]) or []
            elif name in as_shown and not blocks[d]:
                earlier[d] = splitter.is_earlier(texts[d], found)
            offsets.extend(found)
        elif text := texts[d]:
            found, prefix, earlier[d] = splitter.split(name, text, blocks[d])
            split.extend((name, f"{prefix}{i}", text[start:end], start, end) for i, (start, end) in enumerate(found))
    sentences[["start", "end"]] = np.array(offsets, dtype=np.int64).reshape(-1, 2)
    if split:
        made = pd.DataFrame(split, columns=["document", "sentence", "text", "start", "end"])
        sentences = pd.concat([sentences, made], ignore_index=True)
        sentences = sentences.iloc[np.argsort(order.get_indexer(sentences["document"]), kind="stable")]
    sentences = sentences.astype({"start": np.int64, "end": np.int64}).reset_index(drop=True)
    sentences["position"] = sentences.groupby("document", sort=False).cumcount()
    documents["blocks"] = documents["blocks"].where(np.array(list(map(bool, blocks)), dtype=bool))
    return documents.assign(text=pd.Series(texts, dtype="str"), **{JOINED: joined, EARLIER_SPLIT: earlier}), sentences


def blocks_of(cell: object, text: str) -> list[Block]:
    """Nothing unless the cell holds blocks of this text, in order: a stored table may have its own such column."""
    try:
        blocks = from_cell(cell)
    except (ValueError, TypeError, RecursionError):
        return []
    reached = 0
    for block in blocks:
        if list(map(type, block)) != [int, int, str, int, str] or block.kind not in get_args(BlockKind):
            return []
        if not reached <= block.start <= block.end <= len(text):
            return []
        reached = block.end
    return blocks


def _distinct(frame: pd.DataFrame, key: list[str], reading: Reading) -> pd.DataFrame:
    """One row per key. Several exports may repeat a text, but they must agree on it."""
    if not frame.duplicated(key).any():
        return frame
    if "title" in frame:
        frame = frame.assign(**{name: frame.groupby(key)[name].transform("first") for name in ("title", "blocks")})
    frame = frame.drop_duplicates([*key, "text"])
    first = frame.groupby(key)[FILE].transform("first")
    return reading.refuse(
        frame.assign(_first=first),
        frame.duplicated(key),
        lambda row: f"{' '.join(f'{k} {row[k]!r}' for k in key)} already has another text in {row['_first']}",
        "Give each text its own id.",
    )


def _locate(sentences: list[str], hints: list[int], text: str) -> list[tuple[int, int]] | None:
    """Offsets of the sentences in the text, in order, or None if it does not hold them all."""
    found, cursor = [], 0
    for sentence, hint in zip(sentences, hints, strict=True):
        core = sentence.strip()
        start = text.find(core, max(cursor, hint))
        if start < 0:
            return None
        cursor = start + len(core)
        found.append((start, cursor))
    return found
