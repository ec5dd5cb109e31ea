"""A methods paragraph for a paper, written from the study's own counts, settings and versions."""

from importlib.metadata import version
from typing import Any

import pandas as pd

from hlstudy import __version__
from hlstudy.measures.judgements import each_criterion, judged_by
from hlstudy.measures.metrics.rouge import METRICS, rouge_signature
from hlstudy.measures.metrics.rouge_summary import rouge_settings
from hlstudy.measures.systems.looks import is_adaptive, looks_for, tolerance_for
from hlstudy.measures.systems.results import rater_views
from hlstudy.study.model import Study
from hlstudy.views.words import count, listed, rouge_name


def methods_paragraph(study: Study, *, rouge: pd.DataFrame | None = None, with_rouge: bool = True) -> str:
    """What the workbook does to this study, as plain text, with the settings of the ``rouge`` table if given."""
    sentences = ["All responses are simulated; no person took part."] if study.settings.simulated else []
    if study.has("highlights"):
        passes, share = study.assignments, study.settings.budget
        panel = passes.groupby("document").size()
        each = f"{panel.min()}" if panel.min() == panel.max() else f"{panel.min()} to {panel.max()}"
        who = "Annotators" if study.settings.ids_per_document else count(passes["annotator"].nunique(), "annotator")
        marks, unit = study.marks(), study.unit
        total = marks.units[marks.people > 0].sum()
        amount = f"{100 * share:g}% " if unit == "sentence" else ""
        as_many = "" if unit == "sentence" else " (as many as a person marked on average)"
        sentences += [
            f"{who} highlighted {count(len(panel), 'document')} ({count(total, unit)}), {each} per document.",
            f"Agreement is Krippendorff's nominal alpha for each document, over all its {unit}s and the annotators "
            f"who read it (krippendorff {version('krippendorff')}), averaged over documents; its 95% interval "
            "combines the variance between documents with a jackknife over annotators.",
            f"The crowd and uncommon systems take the {amount}most and least marked {unit}s{as_many}, with ties "
            f"broken at random (seed {study.settings.seed}).",
        ]
    for by in judged_by(study):
        sentences.append(_judgements(study, by))
    if judged_by(study):
        criteria = [judged for by in judged_by(study) for judged in study.judged(by).values()]
        clusters = "documents"
        if any(len(set(judged.views.clusters.document)) < len(set(judged.views.document)) for judged in criteria):
            clusters = "the larger units that documents are part of"
        sentences.append(
            "Systems are ordered by what they would score on all documents, against an average opponent, estimated by "
            "generalised least squares within documents, or within comparisons for preferences and ranks. Differences "
            f"have standard errors clustered by raters and by {clusters}, with Holm's correction over the pairs of "
            "each criterion. A system may be best unless one of its K - 1 rivals beats it at p < 0.05 / (K - 1), or is "
            "separated from it. Where systems met in pairs, strengths are Bradley-Terry estimates with ties as half "
            "wins and, if sides are known, a side term."
        )
        if is_adaptive(study):
            tolerance = tolerance_for(study, each_criterion(study, None, None)[0])
            sentences.append(
                "Comparisons were assigned adaptively, to the leading system and those that could still beat it, until "
                f"none could be ahead of it by more than {tolerance:g} or recruiting ended."
            )
        if looks_for(study, None) == "any":
            sentences.append(
                "Intervals and p-values of judgements are normal-mixture confidence sequences (Robbins, 1970), which "
                "hold under repeated looks and optional stopping."
            )
        if "fixed" in rater_views(study):
            sentences.append(
                "Since the raters are few, the variance of their tastes is pooled over systems (Satterthwaite's "
                "degrees of freedom); results for these raters alone, with raters fixed, are given too."
            )
    if with_rouge and study.has("references"):
        metrics = METRICS if rouge is None else rouge["metric"].unique().tolist()
        used: dict[str, Any] = {} if rouge is None else rouge_settings(rouge) | {"metrics": metrics}
        names, one = listed(map(rouge_name, metrics)), len(metrics) == 1
        sentences.append(
            f"{names} {'follows' if one else 'follow'} rouge-score {version('rouge-score')} "
            f"({rouge_signature(study, **used).replace(' |', ';').replace(':', ': ')}) "
            f"and {'is' if one else 'are'} compared by paired t-tests over documents."
        )
    sentences += map(_model, study.models.to_dict("records"))
    if declared := [name for name in study.settings.model_labelled if name not in set(study.models["name"])]:
        sentences.append(f"These are model-labelled, and were never pooled with people: {', '.join(declared)}.")
    if study.has("metrics") and judged_by(study):
        sentences.append(
            "Metrics were correlated with people's mean scores over systems and within documents, and compared by "
            "Williams's test and by paired t-tests respectively, with Holm's correction."
        )
    if study.survey["phase"].eq("after").any():
        sentences.append("Before and after answers are paired by person and compared by Wilcoxon's signed-rank test.")
    if excluded := study.settings.exclude.annotators:
        sentences.append(f"We excluded {count(len(set(excluded)), 'participant')}.")
    libraries = listed(f"{name} {version(name)}" for name in ("NumPy", "pandas", "SciPy"))
    return " ".join([*sentences, f"Analyses used hlstudy {__version__} with {libraries}."])


def _model(asked: dict[str, Any]) -> str:
    invalid = "counted as picking nothing" if asked["role"] == "system" else "were left out"
    return (
        f"The {asked['role']} {asked['name']} is model-labelled: the language model {asked['model']} gave "
        f"{count(asked['answered'], 'answer')} ({asked['dates']}; {asked['prompt']}), of which {asked['invalid']:,} "
        f"were invalid and {invalid}, and {count(asked['not_run'], 'request')} did not run."
    )


def _judgements(study: Study, by: str) -> str:
    criteria = study.judged(by)
    views = pd.concat([judged.frame for judged in criteria.values()])
    answers = count(sum(len(judged.answers) for judged in criteria.values()), "rank" if by == "ranking" else by)
    who = count(views["annotator"].nunique(), "rater")
    if study.settings.ids_per_document:
        who = "Raters, whose ids do not link their work across documents,"
    text = (
        f"{who} gave {answers} on {count(views['system'].nunique(), 'system')} and "
        f"{count(views['document'].nunique(), 'document')}"
    )
    names = [f"{name} (low is best)" if judged.best == "low" else name for name, judged in criteria.items()]
    if list(criteria) != [by]:
        return f"{text}, for {', '.join(names)}{'; criteria are analysed apart' if len(names) > 1 else ''}."
    return f"{text}; low is best." if criteria[by].best == "low" else f"{text}."
