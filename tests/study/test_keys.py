import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from hlstudy.study.keys import is_first, is_repeated, key_codes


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
