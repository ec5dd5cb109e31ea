"""Codes for a table's rows, from their values in some columns.

pandas holds the codes of all the columns at once, several times over. Taking one column at a time needs less
memory, which counts in a table of millions of votes.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from hlstudy.stats.arrays import Bools, Ints, dense_ranks

_MANY_ROWS = 10_000
_FEW = 1024
"""Without a hint, pandas makes room for as many distinct values as there are rows."""


def key_codes(frame: pd.DataFrame, key: Sequence[str]) -> Ints:
    """A code for each row, as ``groupby(key, sort=False, dropna=False).ngroup()`` gives."""
    starts, codes = _runs(frame, key)
    return codes if len(starts) == len(frame) else np.repeat(codes, np.diff(starts, append=len(frame)))


def distinct_rows(frame: pd.DataFrame, key: Sequence[str]) -> pd.DataFrame:
    """As ``frame[key].drop_duplicates()``."""
    starts, codes = _runs(frame, key)
    is_new = np.zeros(len(frame), dtype=bool)
    is_new[starts[is_first(codes)]] = True
    return frame[list(key)][is_new]


def is_first(codes: Ints) -> Bools:
    """Whether each row is the first with its code, given `key_codes`."""
    highest_so_far = np.maximum.accumulate(codes)
    first = np.ones(len(codes), dtype=bool)
    first[1:] = highest_so_far[1:] > highest_so_far[:-1]
    return first


def is_repeated(frame: pd.DataFrame, key: Sequence[str]) -> Bools:
    """Whether another row has the same key."""
    numbers = _as_one_number(frame, key)
    ordered = np.sort(numbers)
    return np.isin(numbers, ordered[1:][ordered[1:] == ordered[:-1]])


def spellings(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Each cell's place among some distinct values, of which one may be blank, and some may not occur."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = column.cat.categories
        return np.add(column.cat.codes.to_numpy(), 1, dtype=np.int32), values.insert(0, np.nan)
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return codes, values


def numbered(column: pd.Series, names: pd.Index) -> Ints:
    """The place of each cell in ``names``. Looking up only the distinct ones saves a Python string for each row."""
    cell, values = spellings(column)
    places: Ints = names.get_indexer(values)[cell]
    return places


def is_among(column: pd.Series | pd.Index, ids: Iterable[str]) -> Bools:
    """`Series.isin`, which for text converts the ids one at a time, and so is slow where they are thousands."""
    codes, distinct = pd.factorize(column)
    wanted = set(ids.tolist() if hasattr(ids, "tolist") else ids)
    found: Bools = np.array([*(id_ in wanted for id_ in distinct.tolist()), False])[codes]
    return found


def _runs(frame: pd.DataFrame, key: Sequence[str]) -> tuple[Ints, Ints]:
    """The first rows of runs with one key, and their codes.

    Rows with one key mostly stand together, and comparing neighbours is quicker than looking up every row.
    """
    is_start = np.ones(len(frame), dtype=bool)
    if len(frame) >= _MANY_ROWS:
        is_start[1:] = np.any([_differs_from_the_last(frame[column]) for column in key], axis=0)
    if np.count_nonzero(is_start) <= len(frame) / 2:
        starts, frame = np.flatnonzero(is_start), frame[list(key)][is_start]
    else:
        starts = np.arange(len(frame))
    return starts, pd.factorize(_as_one_number(frame, key), size_hint=_FEW)[0]


def _differs_from_the_last(column: pd.Series) -> Bools:
    """For each cell but the first. Two blanks are alike."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return np.asarray(codes[1:] != codes[:-1])
    cells, is_blank = column.array, column.isna().to_numpy()
    if is_blank.all():
        return np.zeros(len(cells) - 1, dtype=bool)
    differs = pd.Series(cells[1:] != cells[:-1], copy=False).to_numpy(dtype=bool, na_value=True)
    found: Bools = differs & ~(is_blank[1:] & is_blank[:-1])
    return found


def _as_one_number(frame: pd.DataFrame, key: Sequence[str]) -> Ints:
    """Each column's code is one digit of the number."""
    numbers = np.zeros(len(frame), dtype=np.int64)
    for column in key:
        if frame[column].isna().all():  # as the columns are that a file did not have
            continue
        digit, values = spellings(frame[column])
        size = len(values)
        if (int(numbers.max(initial=0)) + 1) * size > np.iinfo(np.int64).max:
            numbers = dense_ranks(numbers)
        numbers *= size
        numbers += digit
    return numbers
