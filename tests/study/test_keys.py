import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hlstudy.study.keys import distinct_rows, is_first, is_repeated, key_codes


@given(st.integers(0, 10**6), st.integers(0, 60), st.sampled_from([1, 3, 40]))
def test_keys_equal_pandas(seed, rows, columns):
    """Forty columns overflow one number."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.choice(["a", "b", "c", "d", None], (30, columns))[rng.integers(0, 30, rows)], dtype="str")
    key = list(frame.columns)
    codes = key_codes(frame, key)
    assert codes.tolist() == frame.groupby(key, sort=False, dropna=False).ngroup().tolist()
    assert is_first(codes).tolist() == (~frame.duplicated(key)).tolist()
    assert is_repeated(frame, key).tolist() == frame.duplicated(key, keep=False).tolist()


@pytest.mark.parametrize("kind", ["str", "string", "category", object, "Int64", float])
@pytest.mark.parametrize("run", [1, 7])
def test_keys_of_a_long_table_equal_pandas(kind, run):
    rng = np.random.default_rng(0)
    cells = rng.choice(np.array([1, 2, 3, None]), (12_000, 2)).repeat(run, axis=0)
    frame = pd.DataFrame(cells, columns=["a", "b"]).astype(kind).assign(blank=np.nan).iloc[::-1]
    key = ["a", "blank", "b"]
    assert key_codes(frame, key).tolist() == frame.groupby(key, sort=False, dropna=False).ngroup().tolist()
    pd.testing.assert_frame_equal(distinct_rows(frame, key), frame[key].drop_duplicates())
