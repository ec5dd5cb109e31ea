"""Codes for a table's rows, from their values in some columns.

pandas holds the codes of all the columns at once, several times over. Taking one column at a time needs less
memory, which counts in a table of millions of votes.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hlstudy.stats.arrays import Bools, Ints, dense_ranks


def key_codes(frame: pd.DataFrame, key: Sequence[str]) -> Ints:
    """A code for each row, as ``groupby(key, sort=False, dropna=False).ngroup()`` gives."""
    codes: Ints = pd.factorize(_as_one_number(frame, key))[0]
    return codes


def is_first(codes: Ints) -> Bools:
    """Whether each row is the first with its code, given `key_codes`."""
    highest_so_far = np.maximum.accumulate(codes)
    return np.diff(highest_so_far, prepend=-1) > 0


def is_repeated(frame: pd.DataFrame, key: Sequence[str]) -> Bools:
    """Whether another row has the same key."""
    numbers = _as_one_number(frame, key)
    ordered = np.sort(numbers)
    return np.isin(numbers, ordered[1:][ordered[1:] == ordered[:-1]])


def numbered(column: pd.Series, names: pd.Index) -> Ints:
    """The place of each cell in ``names``. Looking up only the distinct ones saves a Python string for each row."""
    cell, spellings = pd.factorize(column)
    places: Ints = names.get_indexer(spellings)[cell]
    return places


def _as_one_number(frame: pd.DataFrame, key: Sequence[str]) -> Ints:
    """Each column's code is one digit of the number."""
    numbers = np.zeros(len(frame), dtype=np.int64)
    for column in key:
        digit, values = pd.factorize(frame[column], use_na_sentinel=False)
        if (int(numbers.max(initial=0)) + 1) * len(values) > np.iinfo(np.int64).max:
            numbers = dense_ranks(numbers)
        numbers *= len(values)
        numbers += digit
    return numbers
