import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hlstudy.text.spans import Stretches, covered_units
from hlstudy.text.tokens import word_offsets, words


@given(st.text("aZ9 _-.\n"))
def test_ascii_words_are_runs_of_letters_and_digits(text):
    assert word_offsets(text).tolist() == [list(word.span()) for word in re.finditer("[A-Za-z0-9]+", text)]


@given(st.integers(0, 10**6), st.sampled_from([0, 0.5, 1]))
def test_covered_units_equal_counting_letters(seed, least):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice(list("aé ."), 24)) for _ in range(2)]
    units = [(text, start, start + 3) for text in range(2) for start in range(0, 24, 4)]
    spans = [(rng.integers(2), *sorted(rng.integers(0, 25, 2))) for _ in range(8)]
    owners = rng.integers(0, 3, len(spans))

    def letters(text, start, end):
        return {(text, at) for at in range(start, end) if texts[text][at].isalnum()}

    expected = []
    for owner in range(3):
        marked = set().union(*(letters(*span) for span, who in zip(spans, owners, strict=True) if who == owner))
        for number, unit in enumerate(units):
            shared = len(marked & letters(*unit))
            if shared and shared >= least * len(letters(*unit)):
                expected.append((owner, number))
    found = covered_units(texts, Stretches(*np.array(units).T), Stretches(*np.array(spans).T), owners, least)
    assert list(zip(*found, strict=True)) == expected


@given(st.text(st.sampled_from("aZ9 ™½") | st.characters(categories=["Z", "P", "S"])))
def test_punctuation_and_symbols_part_words_as_in_any_script(text):
    assert [*words(text), "é"] == words(f"{text} é")
