"""Why did people choose as they did?"""

import pandas as pd

from hlstudy.measures.columns import measure
from hlstudy.study.model import Study
from hlstudy.text.tokens import word_filter, words

UNCODED = "uncoded"
DEFAULT_CODEBOOK = {
    "main point": ("main", "central", "core", "gist", "theme", "thesis", "topic", "big picture"),
    "important": ("important", "key", "essential", "crucial", "significant", "vital", "matter most"),
    "summary": ("summary", "summarize", "summarise", "sum up", "overview", "outline", "recap", "condense"),
    "facts and details": ("fact", "factual", "detail", "number", "figure", "statistic", "evidence", "specific"),
    "relevant": ("relevant", "relevance", "related", "pertinent", "useful", "helpful", "informative"),
    "explains": ("explain", "explanation", "understand", "context", "background", "clear", "clarify"),
    "interesting": ("interesting", "surprising", "striking", "stood out", "stand out", "attention", "unusual"),
    "story": ("story", "narrative", "timeline", "sequence", "happened", "quote"),
}


@measure
def coded_intentions(study: Study) -> pd.DataFrame:
    """Each answer with one category: the analyst's, or else from the keyword codebook.

    A keyword matches any form of the word. The category with most matches wins, then the one named first
    in the answer. The default codebook, which is English, applies only if the analyst coded nothing.

    Returns
    -------
    DataFrame
        annotator, document, text, category ("uncoded" if nothing matched), coded_by.
    """
    study.require("intentions")
    answers = study.intentions[["annotator", "document", "text", "category"]]
    given = answers["category"].notna()
    codebook = study.settings.codebook or ({} if given.any() else DEFAULT_CODEBOOK)
    stems = word_filter(study.language if study.settings.codebook else "en", drop_stopwords=False, stem=True)

    def spaced(text: str) -> str:
        return f" {' '.join(stems(words(text)))} "

    keywords = {name: {spaced(key) for key in keys if words(key)} for name, keys in codebook.items()}

    def code(text: str) -> str:
        answer = spaced(text)
        found = {name: [answer.find(key) for key in keys if key in answer] for name, keys in keywords.items()}
        return min(
            (name for name in found if found[name]), key=lambda n: (-len(found[n]), min(found[n])), default=UNCODED
        )

    texts = answers["text"].fillna("")
    by_keyword = texts.map({text: code(text) for text in texts[~given].unique()})
    return answers.assign(
        category=answers["category"].fillna(by_keyword.astype("str")),
        coded_by=given.map({True: "analyst", False: "keywords"}),
    )


@measure
def intentions(study: Study) -> pd.DataFrame:
    """How many answers fall in each category, most common first and "uncoded" last.

    Returns
    -------
    DataFrame
        category, answers, share, annotators.
    """
    coded = coded_intentions(study).groupby("category", as_index=False)
    counts = coded.agg(answers=("annotator", "size"), annotators=("annotator", "nunique"))
    counts.insert(2, "share", counts["answers"] / counts["answers"].sum())
    order = counts["answers"].mask(counts["category"] == UNCODED, -1).sort_values(ascending=False, kind="stable")
    return counts.loc[order.index].reset_index(drop=True)
