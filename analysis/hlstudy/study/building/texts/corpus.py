"""The documents and their sentences, in a language that is detected only if splitting needs it."""

from functools import cache

import pandas as pd

from hlstudy.study.building.cells.cells import empty_table
from hlstudy.study.building.reading import Reading
from hlstudy.study.building.texts.kept_texts import KeptTexts, Languages
from hlstudy.study.building.texts.numbering import Citations
from hlstudy.study.building.texts.texts import JOINED, blocks_of, build_corpus
from hlstudy.study.schema import FILE
from hlstudy.study.settings.whole import Settings
from hlstudy.text.language import detect_language


def corpus_of(
    given: dict[str, pd.DataFrame], settings: Settings, kept: KeptTexts, cited: dict[str, Citations], reading: Reading
) -> tuple[tuple[pd.DataFrame, pd.DataFrame], str | None]:
    """The documents and sentences tables, and the language if it was needed."""

    @cache
    def language() -> str:
        return settings.language or detect_language(given["documents"]["text"].dropna().tolist())

    @cache
    def earlier_language() -> str:
        """As hlstudy 0.1.0 detected it, which could not read the documents that have blocks."""
        documents = given["documents"].dropna(subset="text")
        cells = zip(documents["blocks"].tolist(), documents["text"].tolist(), strict=True)
        plain = [text for cell, text in cells if not blocks_of(cell, text)]
        return language() if settings.language or len(plain) == len(documents) else detect_language(plain)

    corpus = empty_table("documents").assign(**{JOINED: False, FILE: ""}), empty_table("sentences")
    if "documents" in given or "sentences" in given:
        documents, sentences = given.get("documents", corpus[0]), given.get("sentences", corpus[1])
        languages = Languages(settings.language, language, earlier_language)
        corpus = build_corpus(documents, sentences, kept, cited, languages, reading)
    return corpus, language() if language.cache_info().currsize else None
