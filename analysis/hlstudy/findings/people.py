"""Findings about a study's size and its people."""

import pandas as pd

from hlstudy.measures.judgements import judged_by
from hlstudy.study.model import Study
from hlstudy.views.words import count, estimate, listed, p_value


def overview(study: Study) -> str:
    """From the study itself."""
    sentences = ["This study is simulated: no person took part."] if study.settings.simulated else []
    people_are_known = not study.settings.ids_per_document
    if study.has("highlights"):
        passes = study.assignments
        who = count(passes["annotator"].nunique(), "person", "people") if people_are_known else "People"
        sentences.append(
            f"{who} highlighted {count(passes['document'].nunique(), 'document')}, "
            f"{passes.groupby('document').size().median():g} per document at the median."
        )
        why = "set in study.toml" if study.settings.unit else "chosen from the size of the marks"
        sentences.append(f"The unit is the {study.unit} ({why}).")
    elif study.has("documents"):
        sentences.append(f"It has {count(len(study.documents), 'document')}.")
    if kinds := judged_by(study):
        answers = {by: getattr(study, f"{by}s") for by in kinds}
        raters = {rater for table in answers.values() for rater in table["annotator"].unique()}
        given = listed(count(len(table), "rank" if by == "ranking" else by) for by, table in answers.items())
        sentences.append(f"{count(len(raters), 'rater') if people_are_known else 'Raters'} gave {given}.")
        if named := {name: None for by in kinds for name in study.judged(by) if name != by}:
            sentences.append(f"Criteria: {listed(named)}.")
    if not people_are_known:
        sentences.append("Ids hold within one document only, so answers are counted, not people.")
    if systems := study.systems_in_order:
        sentences.append(f"Systems: {listed(systems)}.")
    if study.has("documents") or study.has("references") or study.has("summaries"):
        sentences.append(
            f"Language: {study.language} ({'set in study.toml' if study.settings.language else 'detected'})."
        )
    sentences += _judged_without_text(study)
    left_out = len(study.dropped)
    sentences.append(
        f"Left out, with reasons: {count(left_out, 'entry', 'entries')}." if left_out else "Nothing was left out."
    )
    return " ".join(sentences)


def _judged_without_text(study: Study) -> list[str]:
    if not study.has("documents") or not judged_by(study):
        return []
    judged = {name for by in judged_by(study) for name in getattr(study, f"{by}s")["document"].unique()}
    if strangers := judged.difference(study.documents["document"]):
        return [f"Of {count(len(judged), 'judged document')}, {len(strangers):,} match none of the study's documents."]
    return []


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
