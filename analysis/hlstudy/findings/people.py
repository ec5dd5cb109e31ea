"""Findings about a study's size and its people."""

import pandas as pd

from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.model import Study
from hlstudy.views.words import count, estimate, listed, p_value


def overview(study: Study) -> str:
    """From the study itself."""
    sentences = ["This study is simulated: no person took part."] * study.settings.simulated
    if study.has("highlights"):
        passes = study.assignments
        sentences.append(
            f"{count(passes['annotator'].nunique(), 'person', 'people')} highlighted "
            f"{count(passes['document'].nunique(), 'document')}, "
            f"{passes.groupby('document').size().median():g} per document at the median."
        )
    elif study.has("documents"):
        sentences.append(f"It has {count(len(study.documents), 'document')}.")
    kinds = [name for name in JUDGEMENT_TABLES if study.has(name)]
    if kinds:
        raters = {rater for name in kinds for rater in getattr(study, name)["annotator"].unique()}
        given = listed(count(len(getattr(study, name)), name[:-1]) for name in kinds)
        sentences.append(f"{count(len(raters), 'rater')} gave {given}.")
    if systems := study.systems_in_order:
        sentences.append(f"Systems: {listed(systems)}.")
    if study.has("documents") or study.has("references") or study.has("summaries"):
        sentences.append(
            f"Language: {study.language} ({'set in study.toml' if study.settings.language else 'detected'})."
        )
    left_out = len(study.dropped)
    sentences.append(
        f"Left out, with reasons: {count(left_out, 'entry', 'entries')}." if left_out else "Nothing was left out."
    )
    return " ".join(sentences)


def intentions(table: pd.DataFrame) -> str:
    coded = table[table["category"] != "uncoded"]
    total = count(table["answers"].sum(), "answer")
    if coded.empty:
        return f"None of the {total} fits a category. Add a category column, or a [codebook] to study.toml."
    top = listed(f"“{row.category}” ({row.share:.0%})" for row in coded.head(3).itertuples())
    uncoded = table.loc[table["category"] == "uncoded", "share"].sum()
    return f"Among {total} on why people chose as they did, the most common: {top}. Uncoded: {uncoded:.0%}."


def survey_shift(table: pd.DataFrame) -> str:
    moved = table[~table["direction"].isin(["no clear change", "not tested"])]
    sentences = [
        f"Answers on “{row['item']}” were {row['direction']} after than before: the mean changed by "
        f"{estimate(row, 'change', '+.2f')}, {p_value(row['p_adjusted'])} after Holm."
        for _, row in moved.head(4).iterrows()
    ]
    if len(moved) > 4:
        sentences.append(f"{count(len(moved) - 4, 'more item')} changed.")
    for direction, text in (("no clear change", "No clear change"), ("not tested", "Not numbers, so not tested")):
        if len(items := table.loc[table["direction"] == direction, "item"]):
            sentences.append(f"{text}: {listed(f'“{item}”' for item in items)}.")
    return " ".join(sentences)
