import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import hlstudy as hl
from hlstudy.highlighters.protocol import Request
from hlstudy.measures.marking.hits import held_out_hits
from hlstudy.stats.arrays import dense_ranks, mid_ranks, places_among


def results_of_an_uneven_study():
    rng = np.random.default_rng(0)
    lengths, panels = [3, 9, 4, 12, 2, 7, 5, 8], [4, 4, 4, 1, 2, 5, 5, 4]
    sentences = [(f"d{d}", n, f"Line {n}.") for d, length in enumerate(lengths) for n in range(length)]
    marks = [
        (f"p{person}", f"d{d}", n)
        for d, (length, panel) in enumerate(zip(lengths, panels, strict=True))
        for person in range(panel)
        for n in rng.choice(length, rng.integers(1, length), replace=False)
    ]
    study = hl.Study.from_frames(
        sentences=pd.DataFrame(sentences, columns=["document", "sentence", "text"]),
        highlights=pd.DataFrame(marks, columns=["annotator", "document", "sentence"]),
        language="en",
    )
    hits = pd.DataFrame({most: held_out_hits(Request(study), most=most) for most in (True, False)})
    return hl.convergence(study, n_resamples=20), hl.split_half(study), hits


def test_documents_taken_together_give_what_each_gives_alone(monkeypatch):
    together = results_of_an_uneven_study()
    monkeypatch.setattr("hlstudy.study.marks._NUMBERS_IN_A_STACK", 0)
    for one, other in zip(together, results_of_an_uneven_study(), strict=True):
        pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize("step", [1, 1000, 2**50, 2**57, -1])
def test_dense_ranks_of_keys_however_far_apart(step):
    keys = np.random.default_rng(0).integers(0, 30, 50) * step
    assert dense_ranks(keys).tolist() == (rankdata(keys, "dense") - 1).tolist()


@pytest.mark.parametrize("step", [1, 10**9])
def test_places_among_keys_however_far_apart(step):
    keys, wanted = step * np.array([5, 0, 3]), step * np.array([3, 4, 0, 9, 5])
    assert places_among(keys, np.append(wanted, -1)).tolist() == [2, -1, 1, -1, 0, -1]


def test_ranks_within_groups_are_scipys_but_for_where_they_start():
    group, values = np.random.default_rng(0).integers(0, 5, (2, 60))
    ranks = mid_ranks(values.astype(float), group)
    for one in range(5):
        assert (ranks[group == one] - (group < one).sum()).tolist() == rankdata(values[group == one]).tolist()
