"""From places (a sentence id, offsets or a quote) to the sentences that they mark."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hlstudy.stats.arrays import Ints
from hlstudy.study.cells import as_text
from hlstudy.study.cross_checks import refuse_contradicted_sentences, with_offsets_at_quotes
from hlstudy.study.numbering import NEW_PREFIX, as_numbers
from hlstudy.study.reading import Reading
from hlstudy.study.texts import JOINED
from hlstudy.text.quotes import QuoteFinder
from hlstudy.text.spans import Stretches, covered_units

_OWNER, _DOCUMENT = "_owner", "_document"


class Resolved(NamedTuple):
    """Who saw which document, the sentences that they marked, and those marks that came as spans."""

    seen: pd.DataFrame
    sentences: pd.DataFrame
    spans: pd.DataFrame


def sentence_rows(sentences: pd.DataFrame, frame: pd.DataFrame) -> Ints:
    """For each row of ``frame``, its row in ``sentences``, or -1."""
    keys = np.zeros(len(sentences), dtype=np.int64), np.zeros(len(frame), dtype=np.int64)
    known = np.ones(len(frame), dtype=bool)
    for column in ("document", "sentence"):
        codes, names = pd.factorize(sentences[column])
        wanted_codes, wanted = pd.factorize(frame[column], use_na_sentinel=False)
        found = names.get_indexer(wanted)
        if column == "sentence" and (found < 0).any():  # pandas and R save 3 as 3.0 in a column with blanks
            numbers = as_numbers(pd.Series(wanted))
            found = np.where(found < 0, names.get_indexer(as_text(numbers.where(numbers % 1 == 0))), found)
        found = found[wanted_codes]
        known &= found >= 0
        keys = keys[0] * len(names) + codes, keys[1] * len(names) + found
    return np.where(known, pd.Index(keys[0]).get_indexer(keys[1]), -1)


def refuse_unknown_sentences(
    frame: pd.DataFrame, unknown: object, sentences: pd.DataFrame, reading: Reading
) -> pd.DataFrame:
    """``frame`` less the rows that name a sentence which their document does not have."""

    def message(row: dict[str, str]) -> str:
        ids = sentences.loc[sentences["document"] == row["document"], "sentence"]
        has = f"its ids run from {ids.iloc[0]!r} to {ids.iloc[-1]!r}" if len(ids) else "it is empty"
        return f"document {row['document']!r} has no sentence {row['sentence']!r}: {has}"

    wrong = np.asarray(unknown)
    if not wrong.any():
        return frame
    first_id = frame["document"].map(sentences.groupby("document")["sentence"].first())
    new_among_plain = frame["sentence"].str.fullmatch(rf"{NEW_PREFIX}\d+") & (first_id == "0")
    plain_among_new = as_numbers(frame["sentence"]).notna() & (first_id == f"{NEW_PREFIX}0")
    two_splits = (new_among_plain | plain_among_new).to_numpy()
    remedy = (
        "Where hlstudy splits a document, plain numbers count sentences as version 0.1.0 split it, and s0, s1, ... "
        "as it is split today. A document has one split in all tables and responses. Use the ids in "
        "study.sentences, or give the place as a quote."
    )
    reading.refuse(frame, wrong & two_splits, message, remedy)
    remedy = "Use the ids of the sentences table, one per row. Sentences that hlstudy splits count from 0."
    reading.refuse(frame, wrong & ~two_splits, message, remedy)
    return frame[~wrong]


def resolve_places(
    table: str,
    frame: pd.DataFrame,
    who: str,
    corpus: tuple[pd.DataFrame, pd.DataFrame],
    min_coverage: float,
    reading: Reading,
) -> Resolved:
    """Resolve each row's place. ``who`` names the column of the annotator or system that marked it."""
    documents, sentences = corpus
    names = pd.Index(documents["document"])
    frame = frame.assign(**{_DOCUMENT: names.get_indexer(frame["document"])})
    frame = reading.refuse(
        frame,
        frame[_DOCUMENT] < 0,
        lambda row: f"document {row['document']!r} has no text",
        "Add it to the documents or sentences table: unmarked sentences count too.",
    )
    frame = frame.assign(**{_OWNER: frame.groupby([who, _DOCUMENT], sort=False).ngroup()})
    frame = with_offsets_at_quotes(frame, documents, reading)
    by_id = frame["sentence"].notna()
    by_offsets = ~by_id & (frame["start"].notna() | frame["end"].notna())
    by_quote = ~by_id & ~by_offsets & frame["quote"].notna()
    blank = frame[~(by_id | by_offsets | by_quote)]

    named = frame[by_id].assign(_sentence=sentence_rows(sentences, frame[by_id]))
    named = refuse_unknown_sentences(named, named["_sentence"] < 0, sentences, reading)
    named = refuse_contradicted_sentences(named, corpus, reading)
    named["sentence"] = sentences["sentence"].array.take(named["_sentence"].to_numpy())
    named = reading.without(table, named, named.duplicated([_OWNER, "_sentence", "label"]), "repeated: the same mark")

    marks, spans = named, named.iloc[:0]
    if (by_offsets | by_quote).any():
        texts = documents["text"].tolist()
        units = Stretches(
            names.get_indexer(sentences["document"]), sentences["start"].to_numpy(), sentences["end"].to_numpy()
        )
        quoted = _find_quotes(frame[by_quote], texts, units)
        quoted = reading.without(table, quoted, quoted["start"].isna(), "quote not found in the document")
        spans = pd.concat([_checked_offsets(frame[by_offsets], documents, reading), quoted])
        spans = spans.astype({"start": np.int64, "end": np.int64}).sort_values([_OWNER, "start", "end"])
        stretches = Stretches(*(spans[column].to_numpy() for column in (_DOCUMENT, "start", "end")))
        slices = zip(*(column.tolist() for column in stretches), strict=True)
        spans["text"] = pd.array([texts[d][start:end] for d, start, end in slices], dtype="str")
        owner, unit = covered_units(texts, units, stretches, spans[_OWNER].to_numpy(), min_coverage)
        covered = spans.iloc[_source_spans(spans, owner, units.start[unit])]
        covered = covered.assign(_sentence=unit, sentence=sentences["sentence"].array.take(unit))
        marks = pd.concat([named, covered], ignore_index=True)
        marks = marks[(marks.index < len(named)) | ~marks.duplicated([_OWNER, "_sentence"])]

    # Someone none of whose quotes were found did mark something, so they do not count as marking nothing.
    usable = frame[_OWNER].isin(np.concatenate([part[_OWNER] for part in (blank, named, spans)]))
    # A system whose quotes are all invented did run, and picked nothing that is in the text.
    seen = frame if who == "system" else frame[usable]
    if "seconds" in seen:
        seen = seen.assign(seconds=seen.groupby(_OWNER)["seconds"].transform("max"))
    return Resolved(
        seen.drop_duplicates(_OWNER).sort_values([_DOCUMENT, _OWNER]),
        marks.sort_values([_DOCUMENT, _OWNER, "_sentence"]),
        spans.sort_values(_DOCUMENT, kind="stable"),
    )


def _source_spans(spans: pd.DataFrame, owner: Ints, unit_start: NDArray[np.integer]) -> Ints:
    """For each marked sentence, the first of its owner's spans to reach it. Extra columns come from there."""
    scale = spans["end"].to_numpy().max(initial=0) + 1
    reach = np.maximum.accumulate(spans[_OWNER].to_numpy() * scale + spans["end"].to_numpy())
    first: Ints = np.searchsorted(reach, owner * scale + unit_start, side="right")
    return first


def _checked_offsets(frame: pd.DataFrame, documents: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    frame = reading.refuse(
        frame,
        documents[JOINED].to_numpy()[frame[_DOCUMENT]],
        lambda row: f"offsets need the whole text of document {row['document']!r}, holding all its sentences",
        "Add it to the documents table, or give the place as a sentence or a quote.",
    )
    frame = frame.assign(_length=documents["text"].str.len().to_numpy()[frame[_DOCUMENT]])
    start, end = frame["start"], frame["end"]
    fits = (start >= 0) & (start <= end) & (end <= frame["_length"]) & (start % 1 == 0) & (end % 1 == 0)
    return reading.refuse(
        frame,
        ~fits,
        lambda row: (
            f"start {row['start']:g} and end {row['end']:g} are not a span of document "
            f"{row['document']!r}, which has {row['_length']} characters"
        ),
        "Give whole numbers that count code points from 0, with the end excluded.",
    )


def _find_quotes(frame: pd.DataFrame, texts: list[str], units: Stretches) -> pd.DataFrame:
    """Fill in start and end. A quote that someone gives twice takes its next occurrence, if it has one."""
    offsets = np.full((len(frame), 2), np.nan)
    quotes, owners = frame["quote"].tolist(), frame[_OWNER].tolist()
    for document, rows in frame.groupby(_DOCUMENT).indices.items():
        first, last = np.searchsorted(units.text, [document, document + 1])
        bounds = list(zip(units.start[first:last], units.end[first:last], strict=True))
        finder = QuoteFinder(texts[document], bounds)
        matches = {quote: finder.find(quote) for quote in {quotes[row] for row in rows}}
        given: Counter[tuple[int, str]] = Counter()
        for row in rows:
            if found := matches[quotes[row]]:
                offsets[row] = found[min(given[owners[row], quotes[row]], len(found) - 1)]
                given[owners[row], quotes[row]] += 1
    return frame.assign(start=offsets[:, 0], end=offsets[:, 1])
