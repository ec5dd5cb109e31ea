"""Findings about a study's size and its people."""

import numpy as np
import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Finding, Interval, Sentence, finding
from hlstudy.findings.tables import worded_from
from hlstudy.measures.judgements import judged_by
from hlstudy.study.model import Study
from hlstudy.views.words import count

_MOST_ITEMS = 4
_MANY_DOCUMENTS = 20


def overview(study: Study) -> Sentence:
    """From the study itself."""
    sentences = [finding(Claim.SIMULATED)] if study.settings.simulated else []
    sentences += _work(study)
    if study.systems_in_order:
        sentences.append(finding(Claim.SYSTEMS, study.systems_in_order))
    if study.has("documents") or study.has("references") or study.has("summaries"):
        why = "set in study.toml" if study.settings.language else "detected"
        sentences.append(finding(Claim.LANGUAGE, language=study.language, why=why))
    if kept := int(np.sum(study.documents.get("earlier_split", 0))):
        sentences.append(finding(Claim.EARLIER_SPLIT, documents=kept))
    if study.has("documents"):
        judged = {name for by in judged_by(study) for name in getattr(study, f"{by}s")["document"].unique()}
        if strangers := judged.difference(study.documents["document"]):
            sentences.append(finding(Claim.WITHOUT_TEXT, judged=len(judged), strangers=len(strangers)))
    left_out = len(study.dropped)
    sentences.append(finding(Claim.LEFT_OUT, entries=left_out) if left_out else finding(Claim.NOTHING_LEFT_OUT))
    return Sentence(sentences, "overview")


def _work(study: Study) -> list[Finding]:
    """Who did what."""
    counted = not study.settings.ids_per_document
    sentences = []
    if study.has("highlights"):
        passes = study.assignments
        sizes = passes.groupby("document").size()
        # Many published sets number their anonymous annotators anew in each document.
        counted = counted and not (len(sizes) >= _MANY_DOCUMENTS and passes["annotator"].is_unique)
        who = count(passes["annotator"].nunique(), "person", "people") if counted else "People"
        sentences.append(finding(Claim.HIGHLIGHTED, who=who, documents=len(sizes), median=sizes.median()))
        why = "set in study.toml" if study.settings.unit else "chosen from the size of the marks"
        sentences.append(finding(Claim.UNIT, unit=study.unit, why=why))
    elif study.has("documents") and not judged_by(study):
        sentences.append(finding(Claim.DOCUMENTS, documents=len(study.documents)))
    if not counted:
        sentences.append(finding(Claim.ANSWERS_NOT_PEOPLE))
    if kinds := judged_by(study):
        answers = {by: getattr(study, f"{by}s") for by in kinds}
        raters = {rater for table in answers.values() for rater in table["annotator"].unique()}
        one_each = len(raters) == sum(map(len, answers.values())) >= _MANY_DOCUMENTS
        who = "Raters" if study.settings.ids_per_document or one_each else count(len(raters), "rater")
        documents = len({name for table in answers.values() for name in table["document"].unique()})
        given = tuple(count(len(table), "rank" if by == "ranking" else by) for by, table in answers.items())
        sentences.append(finding(Claim.GAVE, who=who, answers=given, documents=documents))
        if named := {name: None for by in kinds for name in study.judged(by) if name != by}:
            sentences.append(finding(Claim.CRITERIA, names=tuple(named)))
    return sentences


@worded_from("intentions")
def intentions(table: pd.DataFrame) -> Sentence:
    coded, answers = table[table["category"] != "uncoded"], table["answers"].sum()
    if coded.empty:
        return Sentence([finding(Claim.NO_CATEGORY, answers=answers)], "intentions")
    top = tuple(f"“{row.category}” ({row.share:.0%})" for row in coded.head(3).itertuples())
    uncoded = [finding(Claim.UNCODED, share=share) for share in table.loc[table["category"] == "uncoded", "share"]]
    return Sentence([finding(Claim.REASONS, answers=answers, top=top), *uncoded], "intentions")


@worded_from("survey_shift")
def survey_shift(table: pd.DataFrame) -> Sentence:
    moved = table[~table["direction"].isin(["no clear change", "not tested"])]
    sentences = [
        finding(Claim.SHIFTED, item=row["item"], direction=row["direction"], change=Interval.of(row, "change"))
        for _, row in moved.head(_MOST_ITEMS).iterrows()
    ]
    if len(moved) > _MOST_ITEMS:
        sentences.append(finding(Claim.MORE_SHIFTED, items=len(moved) - _MOST_ITEMS))
    for direction, claim in (("no clear change", Claim.NO_SHIFT), ("not tested", Claim.NOT_NUMBERS)):
        if len(items := table.loc[table["direction"] == direction, "item"]):
            sentences.append(finding(claim, items=tuple(f"“{item}”" for item in items)))
    return Sentence(sentences, "survey_shift")
