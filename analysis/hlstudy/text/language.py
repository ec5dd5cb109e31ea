"""Which language a study is in."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

RIGHT_TO_LEFT = {"R", "AL"}
"""Unicode's classes for Hebrew and Arabic letters."""

_SAMPLED_TEXTS = 40
_SAMPLED_CHARACTERS = 400
_AMPLE_CHARACTERS = 2000
_SURE = 0.5


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def detect_language(texts: Sequence[str]) -> str:
    """The language code of an even sample of the texts. English where the sample is too thin to tell."""
    step = max(1, len(texts) // _SAMPLED_TEXTS)
    sample = " ".join(text[:_SAMPLED_CHARACTERS] for text in texts[::step])
    if not sample.strip():
        return "en"
    language, confidence = _identifier().classify(sample)
    return str(language) if confidence >= _SURE else "en"


def language_of_summaries(texts: Sequence[str]) -> str:
    """From a smaller sample, which is ample. That of documents must stay as it is, since sentence ids depend on it."""
    characters = sum(min(len(text), _SAMPLED_CHARACTERS) for text in texts)
    return detect_language(texts[:: max(1, characters // _AMPLE_CHARACTERS)])


def direction(text: str) -> str:
    """ "rtl" if most of the first letters are written right to left, else "ltr"."""
    kinds = Counter(map(unicodedata.bidirectional, text[:_SAMPLED_CHARACTERS]))
    return "rtl" if sum(kinds[kind] for kind in RIGHT_TO_LEFT) > kinds["L"] else "ltr"
