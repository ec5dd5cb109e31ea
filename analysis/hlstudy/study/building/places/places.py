"""From places (a sentence id, offsets or a quote) to the sentences that they mark."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hlstudy.stats.arrays import Ints, narrow, places_among
from hlstudy.study.building.cells.cells import as_text
from hlstudy.study.building.places.bad_places import COUNTED_FROM, BadPlaces
from hlstudy.study.building.places.cross_checks import refuse_contradicted_sentences, with_offsets_at_quotes
from hlstudy.study.building.reading import Reading
from hlstudy.study.building.texts.numbering import PREFIXED_ID, as_numbers
from hlstudy.study.building.texts.texts import JOINED
from hlstudy.study.keys import is_repeated, key_codes, numbered, spellings
from hlstudy.study.schema import AROUND_QUOTE, COLLECTED_HERE, FILE
from hlstudy.study.settings.read import ReadSettings
from hlstudy.text.countings import cuts_a_word
from hlstudy.text.quotes import QuoteFinder, fold
from hlstudy.text.spans import Stretches, covered_units

_OWNER, _DOCUMENT = "_owner", "_document"
_AMBIGUOUS, _IN_COPIES = "_ambiguous", "_in_copies"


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
        wanted_codes, wanted = spellings(frame[column])
        wanted = wanted.astype("str")
        found = names.get_indexer(wanted)
        if column == "sentence" and (found < 0).any():  # pandas and R save 3 as 3.0 in a column with blanks
            numbers = as_numbers(pd.Series(wanted))
            found = np.where(found < 0, names.get_indexer(as_text(numbers.where(numbers % 1 == 0))), found)
        found = narrow(found)[wanted_codes]
        known &= found >= 0
        del wanted_codes
        for key, digit in zip(keys, (codes, found), strict=True):
            key *= len(names)
            key += digit
    keys[1][~known] = -1
    return places_among(*keys)


def refuse_unknown_sentences(
    frame: pd.DataFrame, unknown: object, sentences: pd.DataFrame, bad: BadPlaces
) -> pd.DataFrame:
    """``frame`` less the rows that name a sentence which their document does not have."""

    def message(row: dict[str, str]) -> str:
        ids = sentences.loc[sentences["document"] == row["document"], "sentence"]
        has = f"its ids run from {ids.iloc[0]!r} to {ids.iloc[-1]!r}" if len(ids) else "it is empty"
        return f"document {row['document']!r} has no sentence {row['sentence']!r}: {has}"

    wrong = np.asarray(unknown)
    if not wrong.any():
        return frame
    frame = frame.astype({"document": "str", "sentence": "str"})
    first_id = frame["document"].map(sentences.groupby("document")["sentence"].first())
    is_ours = frame["sentence"].str.fullmatch(PREFIXED_ID) | as_numbers(frame["sentence"]).notna()
    prefix = frame["sentence"].str[:1].where(as_numbers(frame["sentence"]).isna(), "")
    two_splits = (is_ours & first_id.isin(["0", "s0", "t0"]) & (first_id != prefix + "0")).to_numpy()
    remedy = (
        "Where hlstudy splits a document, the ids 0, s0 and t0 belong to the splits of different releases. "
        "A document has one split in all tables and responses. Use the ids in study.sentences, or give the place as "
        "a quote."
    )
    bad.reading.refuse(frame, wrong & two_splits, message, remedy)
    remedy = "Use the ids of the sentences table, one per row. Sentences that hlstudy splits count from 0."
    bad.without(frame, wrong & ~two_splits, message, remedy)
    return frame[~wrong]


def resolve_places(
    table: str,
    frame: pd.DataFrame,
    who: str,
    corpus: tuple[pd.DataFrame, pd.DataFrame],
    min_coverage: float,
    reading: Reading,
    settings: ReadSettings | None = None,
) -> Resolved:
    """Resolve each row's place. ``who`` names the column of the annotator or system that marked it."""
    documents, sentences = corpus
    names = pd.Index(documents["document"])
    frame = frame.assign(**{_DOCUMENT: numbered(frame["document"], names)})
    frame = reading.refuse(
        frame,
        frame[_DOCUMENT] < 0,
        lambda row: f"document {row['document']!r} has no text",
        "Add it to the documents or sentences table: unmarked sentences count too.",
    )
    frame = frame.assign(**{_OWNER: key_codes(frame, [who, _DOCUMENT])})
    bad = BadPlaces(table, settings or ReadSettings(), reading)
    frame = with_offsets_at_quotes(frame, documents["text"], frame[_DOCUMENT], bad)
    by_id = frame["sentence"].notna()
    by_offsets = ~by_id & (frame["start"].notna() | frame["end"].notna())
    by_quote = ~by_id & ~by_offsets & frame["quote"].notna()
    blank = frame[~(by_id | by_offsets | by_quote)]

    named = frame if by_id.all() else frame[by_id]
    named = named.assign(_sentence=sentence_rows(sentences, named))
    named = refuse_unknown_sentences(named, named["_sentence"] < 0, sentences, bad)
    named = refuse_contradicted_sentences(named, corpus, bad)
    named["sentence"] = sentences["sentence"].array.take(named["_sentence"].to_numpy())
    same_mark = [_OWNER, "_sentence", "label"]
    if is_repeated(named, same_mark).any():
        named = reading.without(table, named, named.duplicated(same_mark), "repeated: the same mark")

    marks, spans = named, named.take([])  # A slice would keep all the rows in memory.
    if (by_offsets | by_quote).any():
        texts = documents["text"].tolist()
        units = Stretches(
            names.get_indexer(sentences["document"]), sentences["start"].to_numpy(), sentences["end"].to_numpy()
        )
        quoted = _find_quotes(frame[by_quote], texts, units)
        quoted = reading.without(table, quoted, quoted["start"].isna(), "quote not found in the document")
        quoted = _settle_ambiguous(table, quoted, reading)
        spans = pd.concat([_checked_offsets(frame[by_offsets], documents, bad), quoted])
        spans = spans.astype({"start": np.int64, "end": np.int64}).sort_values([_OWNER, "start", "end"])
        stretches = Stretches(*(spans[column].to_numpy() for column in (_DOCUMENT, "start", "end")))
        slices = zip(*(column.tolist() for column in stretches), strict=True)
        spans["text"] = pd.array([texts[d][start:end] for d, start, end in slices], dtype="str")
        owner, unit = covered_units(texts, units, stretches, spans[_OWNER].to_numpy(), min_coverage)
        covered = spans.iloc[_source_spans(spans, owner, units.start[unit])]
        covered = covered.assign(_sentence=unit, sentence=sentences["sentence"].array.take(unit))
        marks = pd.concat([named, covered], ignore_index=True)
        marks = marks[(marks.index < len(named)) | ~marks.duplicated([_OWNER, "_sentence"])]

    seen = frame.drop_duplicates(_OWNER)
    if "seconds" in seen:
        seen = seen.assign(seconds=frame.groupby(_OWNER)["seconds"].max().reindex(seen[_OWNER]).to_numpy())
    # Someone none of whose quotes were found did mark something, so they do not count as marking nothing.
    # A system whose quotes are all invented did run, and picked nothing that is in the text.
    if who != "system":
        seen = seen[seen[_OWNER].isin(np.concatenate([part[_OWNER] for part in (blank, named, spans)]))]
    return Resolved(
        seen.sort_values([_DOCUMENT, _OWNER]),
        marks.iloc[np.lexsort([marks[column] for column in ("_sentence", _OWNER, _DOCUMENT)])],
        spans.sort_values(_DOCUMENT, kind="stable"),
    )


def with_offsets(table: str, frame: pd.DataFrame, texts: list[str], text: Ints, bad: BadPlaces) -> pd.DataFrame:
    """Rows that have offsets or a quote in a system's text, with both. ``text`` is each row's place in ``texts``.

    Each mark counts towards a score, so a quote that is not found is a bad place, and is never just left out.
    """
    owner = frame.groupby(["annotator", "document", "system"]).ngroup()
    frame = frame.assign(**{_DOCUMENT: text, _OWNER: owner})
    frame = with_offsets_at_quotes(frame, texts, frame[_DOCUMENT], bad)
    documents = pd.DataFrame({"text": pd.array(texts, dtype="str"), JOINED: False})
    by_offsets = frame["start"].notna() | frame["end"].notna()
    wholes = Stretches(np.arange(len(texts)), np.zeros(len(texts), np.int64), documents["text"].str.len().to_numpy())
    quoted = _find_quotes(frame[~by_offsets], texts, wholes)
    quoted = bad.without(
        quoted,
        quoted["start"].isna(),
        lambda row: f"the quote {row['quote']!r:.80} is not in {bad.text_of(row)}",
        "Check that it is the text that was shown. For a mark with no place, give a label and no quote.",
    )
    quoted = _settle_ambiguous(table, quoted, bad.reading)
    spans = pd.concat([_checked_offsets(frame[by_offsets], documents, bad), quoted])
    slices = zip(*(spans[column].astype(np.int64).tolist() for column in (_DOCUMENT, "start", "end")), strict=True)
    return spans.assign(text=pd.array([texts[d][start:end] for d, start, end in slices], dtype="str"))


def _source_spans(spans: pd.DataFrame, owner: Ints, unit_start: NDArray[np.integer]) -> Ints:
    """For each marked sentence, the first of its owner's spans to reach it. Extra columns come from there."""
    scale = spans["end"].to_numpy().max(initial=0) + 1
    reach = np.maximum.accumulate(spans[_OWNER].to_numpy() * scale + spans["end"].to_numpy())
    first: Ints = np.searchsorted(reach, owner * scale + unit_start, side="right")
    return first


def _checked_offsets(frame: pd.DataFrame, documents: pd.DataFrame, bad: BadPlaces) -> pd.DataFrame:
    # Our own server showed the very text that we put together.
    from_outside = frame[COLLECTED_HERE].isna().to_numpy() if COLLECTED_HERE in frame else True
    frame = bad.reading.refuse(
        frame,
        documents[JOINED].to_numpy()[frame[_DOCUMENT]] & from_outside,
        lambda row: f"offsets need the whole text of document {row['document']!r}, holding all its sentences",
        "Add it to the documents table, or give the place as a sentence or a quote.",
    )
    frame = frame.assign(_length=documents["text"].str.len().to_numpy()[frame[_DOCUMENT]])
    start, end = frame["start"], frame["end"]
    fits = (start >= 0) & (start <= end) & (end <= frame["_length"]) & (start % 1 == 0) & (end % 1 == 0)
    first = frame.get(COUNTED_FROM, pd.Series(np.nan, frame.index))
    as_given = frame.assign(start=start + first.fillna(0), end=end + first.fillna(0))

    def message(row: dict[str, object]) -> str:
        return (
            f"start {row['start']:g} and end {row['end']:g} are not a span of "
            f"{bad.text_of(row)}, which has {row['_length']} characters"
        )

    give = "Give whole numbers that count code points from"
    remedy = f"{give} 0, with the end excluded. If yours count from 1, put offsets_from = 1 under [read] in study.toml."
    bad.without(as_given, ~fits & (first == 0), message, remedy)
    remedy = f"{give} 1, as offsets_from in study.toml says, with the end excluded."
    bad.without(as_given, ~fits & (first == 1), message, remedy)
    bad.without(as_given, ~fits & first.isna(), message, "Check that the document is the text that was shown.")
    _refuse_included_ends(frame[fits & (first == 1)], documents["text"].tolist(), bad.reading)
    return frame[fits]


def _refuse_included_ends(frame: pd.DataFrame, texts: list[str], reading: Reading) -> None:
    """Programs that count from 1, such as R, often include the end. Most spans would then lose their last letter."""
    for _, rows in frame.groupby(FILE, observed=True):
        ends = [(texts[d], int(end)) for d, end in zip(rows[_DOCUMENT].tolist(), rows["end"].tolist(), strict=True)]
        short = np.array([cuts_a_word(text, end) and not cuts_a_word(text, end + 1) for text, end in ends])
        if short.mean() >= 0.3:
            reading.refuse(
                rows[short].head(1),
                np.array([True]),
                lambda _: "this span and many others stop one letter short of a word's end",
                "The end is excluded, also with offsets_from = 1. If yours is the last character, add 1 to it.",
            )


def _find_quotes(frame: pd.DataFrame, texts: list[str], units: Stretches) -> pd.DataFrame:
    """Fill in start and end. A quote that someone gives twice takes its next occurrence, if it has one.

    A quote is ambiguous if it fits more places than its owner gave it. It is in copies if those places all lie in
    sentences with the same words.
    """
    offsets = np.full((len(frame), 2), np.nan)
    ambiguous, in_copies = np.zeros((2, len(frame)), dtype=bool)
    words = frame.reindex(columns=["quote", *AROUND_QUOTE]).astype(object).fillna("")
    quotes, owners = list(words.itertuples(index=False, name=None)), frame[_OWNER].tolist()
    times = Counter(zip(owners, quotes, strict=True))
    for document, rows in frame.groupby(_DOCUMENT).indices.items():
        first, last = np.searchsorted(units.text, [document, document + 1])
        bounds = list(zip(units.start[first:last], units.end[first:last], strict=True))
        finder = QuoteFinder(texts[document], bounds)
        matches = {quote: finder.find(*quote) for quote in {quotes[row] for row in rows}}
        given: Counter[tuple[int, tuple[str, ...]]] = Counter()
        for row in rows:
            if found := matches[quotes[row]]:
                key = owners[row], quotes[row]
                offsets[row] = found[min(given[key], len(found) - 1)]
                ambiguous[row] = len(found) > times[key]
                in_copies[row] = ambiguous[row] and _are_in_copies(texts[document], bounds, found)
                given[key] += 1
    return frame.assign(start=offsets[:, 0], end=offsets[:, 1], **{_AMBIGUOUS: ambiguous, _IN_COPIES: in_copies})


def _are_in_copies(text: str, sentences: list[tuple[int, int]], places: list[tuple[int, int]]) -> bool:
    around = ("".join(text[a:b] for a, b in sentences if a < end and b > start) for start, end in places)
    first = fold(next(around))
    return all(fold(other) == first for other in around)


def _settle_ambiguous(table: str, quoted: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Leave out people's ambiguous quotes, unless they mark the same words at every place.

    Those stay at the first place, so that two people who chose one sentence agree. So do a system's, since its
    raters are shown that place.
    """
    if table in ("highlights", "gold"):
        reason = "ambiguous: the quote fits several places, and no start, prefix or suffix says which"
        quoted = reading.without(table, quoted, quoted[_AMBIGUOUS] & ~quoted[_IN_COPIES], reason)
    counts = Counter(quoted.loc[quoted[_AMBIGUOUS], FILE])
    for index, part in enumerate(reading.parts):
        if part.table == table and (count := counts.pop(part.file, 0)):
            note = f"Ambiguous quotes, each taken at the first place that it fits: {count:,}."
            reading.parts[index] = replace(part, note=f"{part.note} {note}".strip())
    return quoted
