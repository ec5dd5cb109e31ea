"""What the learned highlighter sees of a sentence. None of it comes from anyone's marks."""

import zlib

import numpy as np
import pandas as pd
from scipy import sparse

from hlstudy.highlighters import facts, frequency, lexrank
from hlstudy.highlighters.corpus import Corpus, unit_rows
from hlstudy.stats.arrays import Floats, total

WORD_COLUMNS = 2**16
_OPENS = "^"


def measured(corpus: Corpus) -> pd.DataFrame:
    """Named measurements of each sentence: its place, its form, and how it relates to its document."""
    position, length = corpus.position, corpus.lengths[corpus.document]
    relative = position / np.maximum(length - 1, 1)
    text = pd.Series(corpus.sentences, dtype="str").str.strip()
    words = np.maximum(corpus.words_in, 1)
    present = (corpus.counts > 0).astype(float)
    terms = np.maximum(present.sum(axis=1), 1)
    vectors = unit_rows(corpus.counts)
    first_use = _first_uses(present)
    previous = vectors[np.maximum(np.arange(len(position)) - 1, 0)].multiply(vectors).sum(axis=1) * (
        position > 0
    )
    counted = frequency.score(corpus)
    columns = {
        "first sentence": position == 0,
        "second sentence": position == 1,
        "last sentence": relative == 1,
        "near the start": np.exp(-position / 3),
        "late in the document": relative,
        "far from the middle": (2 * relative - 1) ** 2,
        "length": np.log(words),
        "very short": words < 6,
        "length after the previous one": np.log(words / np.roll(words, 1)) * (position > 0),
        "content words": corpus.counts.sum(axis=1) / words,
        "digits": np.log1p(text.str.count(r"\d+")),
        "capitalised words": np.log1p(text.str.count(r" [A-ZÀ-ÞΑ-ΩА-Я]")),
        "commas": np.log1p(text.str.count("[,،，]")),
        "quotation marks": text.str.contains('["“”«»]'),
        "brackets": text.str.contains("[(（]"),
        "question": text.str.contains("[?؟？]"),
        "frequent words": np.log1p(counted),
        "mean word frequency": np.log1p(counted / terms),
        "like the whole document": vectors @ vectors.sum(axis=0) - (present.sum(axis=1) > 0),
        "like the first sentence": vectors @ (vectors.T @ (position == 0)) * (position > 0),
        "like the previous sentence": previous,
        "like the next sentence": np.roll(previous, -1),
        "new words": first_use.sum(axis=1) / terms,
        "introduces later words": np.log1p(first_use @ (present.sum(axis=0) - 1)),
        "lexrank": lexrank.score(corpus) * np.sqrt(length),
        "facts": np.log1p(facts.score(corpus)),
    }
    return pd.DataFrame({name: np.asarray(column, dtype=np.float32) for name, column in columns.items()})


def wording(corpus: Corpus) -> tuple[sparse.csr_array, dict[int, str]]:
    """Which stems each sentence has, and which it opens with, hashed into columns; and a word for each column."""
    tokens = corpus.tokens
    stem = tokens.stem[tokens.word]
    opens = np.flatnonzero(np.diff(tokens.sentence, prepend=-1))
    keys = [*tokens.stems, *(_OPENS + entry for entry in tokens.stems)]
    hashes = np.array([zlib.crc32(key.encode()) % WORD_COLUMNS for key in keys], dtype=np.int32)
    key = np.concatenate([stem, stem[opens] + len(tokens.stems)])
    rows = np.concatenate([tokens.sentence, tokens.sentence[opens]])
    shape = (len(corpus.sentences), WORD_COLUMNS)
    matrix = sparse.csr_array((np.ones(len(rows), dtype=np.float32), (rows, hashes[key])), shape=shape)
    matrix.data[:] = 1
    spelt = [tokens.vocabulary[word] for word in np.unique(tokens.stem, return_index=True)[1]]
    labels = [*(f"the word “{word}”" for word in spelt), *(f"opens with “{word}”" for word in spelt)]
    uses = total(key, None, len(keys))
    return matrix, {int(hashes[k]): labels[k] for k in np.argsort(uses) if uses[k] > 1}


def _first_uses(present: sparse.csr_array) -> sparse.csr_array:
    first: Floats = np.zeros(present.nnz)
    first[np.unique(present.indices, return_index=True)[1]] = 1
    return sparse.csr_array((first, present.indices, present.indptr), shape=present.shape)
