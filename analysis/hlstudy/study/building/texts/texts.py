"""Documents and their sentences, made consistent with each other."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hlstudy.stats.arrays import Ints, total
from hlstudy.study.building.reading import Reading
from hlstudy.study.building.texts.kept_texts import KeptTexts, Languages
from hlstudy.study.building.texts.numbering import EARLIER_SPLIT, Citations
from hlstudy.study.keys import numbered
from hlstudy.study.schema import COLLECTED_HERE, FILE, STUDY_COLUMNS
from hlstudy.text.blocks import Block, BlockKind, from_cell
from hlstudy.text.tokens import arrow_text

JOINED = "_joined"
"""True for a document whose text we put together from its sentences: outside offsets cannot refer to it."""
_NAMED_IN_A_NOTE = 5
_SPACE = pa.scalar(" ", pa.large_string())


def build_corpus(
    documents: pd.DataFrame,
    sentences: pd.DataFrame,
    kept: KeptTexts,
    cited: dict[str, Citations],
    languages: Languages,
    reading: Reading,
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

    code = numbered(sentences["document"], order)
    if (np.diff(code) < 0).any():
        sentences = sentences.iloc[np.argsort(code, kind="stable")]
    sentences = sentences.reset_index(drop=True)
    code = np.sort(code)
    bounds = np.searchsorted(code, np.arange(len(order) + 1)).tolist()
    pieces, hints = pa.array(sentences["text"]), sentences["start"].fillna(0).astype(int).tolist()
    # A document that has words in its sentences and no text of its own need not be searched for them.
    has_words = total(code, sentences["text"].str.strip() != "", len(order)) > 0
    joined = has_words & (documents["text"].fillna("") == "").to_numpy()
    releases = {name: entry.read_as_in for name, entry in kept.now.items()}
    as_shown = set(sentences.loc[sentences[COLLECTED_HERE].notna(), "document"] if COLLECTED_HERE in sentences else ())
    offsets = np.zeros((len(sentences), 2), dtype=np.int64)
    split: list[tuple[str, str, str, int, int]] = []
    for d, name in zip(np.flatnonzero(~joined).tolist(), order[~joined].tolist(), strict=True):
        rows = slice(bounds[d], bounds[d + 1])
        if given := pieces[rows].to_pylist():
            found = _locate(given, hints[rows], texts[d])
            if found is None:
                joined[d] = True
                continue
            if name in as_shown and not blocks[d]:
                releases[name] = kept.release_of_shown(name, texts[d], found, languages)
            offsets[rows] = found
        elif text := texts[d]:
            entry = kept.split(name, text, blocks[d], cited.get(name, Citations()), languages)
            releases[name] = entry.read_as_in
            split.extend((name, id_, text[start:end], start, end) for id_, start, end in entry.sentences or ())
    whole = pa.array(texts, pa.large_string())
    if joined.any():
        of_joined = np.repeat(joined, np.diff(bounds))
        made_up, offsets[of_joined] = _joined(sentences["text"][of_joined], np.diff(bounds)[joined])
        whole = pc.replace_with_mask(whole, pa.array(joined), made_up)
    sentences[["start", "end"]] = offsets
    if split:
        made = pd.DataFrame(split, columns=["document", "sentence", "text", "start", "end"])
        sentences = pd.concat([sentences, made], ignore_index=True)
        sentences = sentences.iloc[np.argsort(order.get_indexer(sentences["document"]), kind="stable")]
    sentences = sentences.astype({"start": np.int64, "end": np.int64}).reset_index(drop=True)
    sentences["position"] = sentences.groupby("document", sort=False).cumcount()
    documents["blocks"] = documents["blocks"].where(np.array(list(map(bool, blocks)), dtype=bool) & ~joined)
    reading.problems += kept.moved_marks(cited, dict(zip(order.tolist(), documents[FILE].tolist(), strict=True)))
    release = pd.Series([releases.get(name) for name in order], dtype="str")
    _note_earlier_rules(documents.assign(_release=release), reading)
    earlier = release.notna()
    return documents.assign(text=pd.array(whole, dtype="str"), **{JOINED: joined, EARLIER_SPLIT: earlier}), sentences


def omitted_text(kept: KeptTexts, documents: pd.DataFrame) -> pd.DataFrame:
    """What the files of these documents show, and their texts lack."""
    entries = (kept.now[name] for name in documents["document"].tolist() if name in kept.now)
    rows = [(entry.document, *left_out) for entry in entries for left_out in entry.left_out]
    return pd.DataFrame(rows, columns=STUDY_COLUMNS["omitted"], dtype="str")


def _note_earlier_rules(documents: pd.DataFrame, reading: Reading) -> None:
    """Say, beside the file that they came from, which documents keep the text or split of an earlier release."""
    places = {part.file: place for place, part in enumerate(reading.parts) if part.table == "documents"}
    for (file, release), rows in documents.groupby([FILE, "_release"]):
        listed = ", ".join(map(repr, rows["document"].head(_NAMED_IN_A_NOTE)))
        if len(rows) > _NAMED_IN_A_NOTE:
            listed += f" and {len(rows) - _NAMED_IN_A_NOTE:,} more"
        note = f"Read and split as in hlstudy {release}, so that stored marks stay on their words: {listed}."
        part = reading.parts[places[file]]
        reading.parts[places[file]] = replace(part, note=f"{part.note} {note}".strip())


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


def whole_text(sentences: list[str], hints: list[int], text: str) -> str:
    """The text that `build_corpus` gives a document with these sentences."""
    return " ".join(sentences) if _locate(sentences, hints, text) is None else text


def _joined(sentences: pd.Series, counts: Ints) -> tuple[pa.Array, Ints]:
    """Texts of so many sentences each, with a space between them, and where `_locate` would find each sentence."""
    bounds = np.append(0, np.cumsum(counts))
    texts = pc.binary_join(pa.LargeListArray.from_arrays(bounds, arrow_text(sentences)), _SPACE)
    length, core = sentences.str.len().to_numpy(), sentences.str.strip().str.len().to_numpy()
    leading_space = length - sentences.str.lstrip().str.len().to_numpy()
    place = np.cumsum(length + 1) - (length + 1)
    text_start = np.repeat(place[bounds[:-1]], counts)
    # A blank sentence lies where the last one ended.
    end = np.maximum.accumulate(np.where(core > 0, place + leading_space + core, text_start)) - text_start
    return texts, np.column_stack([end - core, end])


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
