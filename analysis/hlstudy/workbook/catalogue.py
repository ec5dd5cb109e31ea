"""The file name and caption of each table and figure."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from hlstudy.views.words import metric_label, percent, slug

_NAMED_BY_KIND = (
    *("scores", "results", "side_by_side", "compare", "paper_tests", "view_scores"),
    *("wins", "rank", "deltas", "side_bias", "metric_agreement", "compare_metrics"),
)
_FOR_A_PAPER = {
    "mean_agreement": "Mean of the documents' alphas on {unit}s, with its {interval}.",
    "agreement": "Krippendorff's alpha by document, on {unit}s, with {interval}s.",
    "label_agreement": "Krippendorff's alpha on labels, with {interval}s.",
    "rater_agreement": "Krippendorff's alpha among raters, with {interval}s{raters}.",
    "span_scores": "Precision, recall and F1 against annotators' {unit}s, with {interval}s of F1.",
    "scores": "Each system's {score_name}, plain and like for like, with {interval}s{raters}.",
    "side_by_side": "Means by {by}, with {interval}s{raters}. Systems that share a letter are not separated.",
    "compare": "Differences between systems by {by}, with {interval}s{raters}.",
    "wins": "Win rates by {by}, with {interval}s.",
    "rank": "Bradley-Terry log-strengths by {by}, with {interval}s.",
    "rouge_means": "Mean ROUGE, with {interval}s.",
    "alt_test": "The alternative annotator test of each metric.",
    "intentions": "Reasons given for highlights.",
    "survey_shift": "Survey answers before and after, with signed-rank tests.",
    "participants": "Who took part.",
}
_FIGURES = {
    "annotator_quality": "How many people show each amount of the main evidence of care, and who is flagged.",
    "highlight_map": "Who marked which {unit} of one document. Vertical stripes are {unit}s that most people chose.",
    "alpha_by_document": "Agreement on {unit}s, document by document.",
    "convergence": "Alpha among fewer annotators. The band closes at the full panel by construction.",
    "position_profile": "How often a {unit} is marked, from the start of a document to its end.",
    "group_agreement": "Agreement of people who share an intention or a profile answer, and of those who do not.",
    "label_agreement": "Agreement on what to mark, on which label to give, and on each label.",
    "label_confusion": "For each label that one person gave, the labels that others gave to the same {unit}.",
    "span_scores": "How well each system's {unit}s match a person's, beside one person's match with another.",
    "leaderboard": "The share of annotators who marked a {unit} that each system picked, as a mean over documents.",
    "crowd_overlap": "How many of the crowd's top {unit}s each system picked too.",
    "versus_people": "Each system's score minus that of a person, against the same annotators.",
    "drivers": "The features of a sentence that go most with being marked.",
    "results": "Each system's {score_name}{like}{raters}, best first. Systems that share a letter are not separated.",
    "scores": "Each system's {score_name}{like}{raters}, best first. Systems that share a letter are not separated.",
    "compare": "The difference in {score_name} between each two systems{raters}.",
    "vote_boxplots": "Up votes minus down votes each time that someone judged a system.",
    "win_rates": "The share of its pairs that each system won, by {by}.",
    "rank": "Each system's strength by {by}, allowing for its opponents and sides.",
    "win_deltas": "By how much each system won when it did, by {by}.",
    "rouge": "Each system's {metric} against the references, over the documents.",
    "metric_agreement": "How closely each metric follows people's {by}s.",
    "intentions": "The reasons that people gave, by category.",
    "survey_shift": "Answers to each survey item before and after the task.",
    "participants": "The profile of the people who took part.",
    "annotators_needed": "Annotators per document for each reliability of their consensus.",
    "split_half": "How many top {unit}s two separate groups of annotators share, by the size of the groups.",
    "power": "The chance of finding a real gap with each mix of documents and raters, and its cost at your prices.",
}


def _settings(table: pd.DataFrame) -> dict[str, str]:
    """What the table was computed with, as a caption says it."""
    first = table.attrs | (table.iloc[0].to_dict() if len(table) else {})
    words = defaultdict(str, {name: str(first[name]) for name in ("by", "score_name", "unit") if name in first})
    words["interval"] = f"{percent(first['confidence_level'])} interval" if "confidence_level" in first else "interval"
    if first.get("raters") == "fixed":
        words["raters"] = ", for these raters only"
    if {"mean", "estimate"} <= set(table) and ((table["mean"] - table["estimate"]).abs() > 1e-9).any():
        words["like"] = ", like for like"
    return words


def table_entry(measure: str, kwargs: Mapping[str, Any], table: pd.DataFrame) -> tuple[str, str | None]:
    """Its name, and its caption if it is also saved as LaTeX."""
    words = _settings(table)
    parts = [measure]
    if measure in _NAMED_BY_KIND or (measure == "rater_agreement" and words["raters"]):
        parts.append(words["by"])
    if measure == "highlight" and len(table):
        parts.append(slug(table["system"].iloc[0]))
    if words["raters"]:
        parts.append("fixed")
    parts += [slug(kwargs[name]) for name in ("unit", "label", "criterion") if kwargs.get(name)]
    caption = _FOR_A_PAPER.get(measure)
    return "_".join(filter(None, parts)), caption and caption.format_map(words)


def figure_entry(plot: str, table: pd.DataFrame, kwargs: Mapping[str, Any]) -> tuple[str, str, str]:
    """Its name, its kind of judgement, and its caption."""
    words = _settings(table)
    parts = ["alpha_convergence" if plot == "convergence" else plot]
    if plot == "rouge":
        parts = [kwargs.get("metric", "rouge1")]
        words["metric"] = metric_label(parts[0], kwargs.get("measure", "f1"))
    if plot in ("results", "scores", "compare", "rank"):
        parts.append(words["by"])
    if words["raters"] and plot != "power":
        parts.append("fixed")
    caption = _FIGURES[plot].format_map(words)
    if "criterion" in table and table["criterion"].nunique() > 1 and plot == "results":
        caption = caption.replace("best first", f"in their order on {table['criterion'].iloc[0]}")
    if "group" not in table:
        caption = caption.removesuffix(" Systems that share a letter are not separated.")
    if table.attrs.get("one_of_several") and table["criterion"].nunique() == 1:
        parts.append(slug(table["criterion"].iloc[0]))
        caption = f"{caption} Criterion: {table['criterion'].iloc[0]}."
    return "_".join(parts), words["by"], caption
