"""A methods paragraph for a paper, written from the study's own counts, settings and versions."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any

import pandas as pd

from hlstudy import __version__
from hlstudy.measures.judgements import answers_given
from hlstudy.measures.marking.overlap import crowd_methods
from hlstudy.measures.metrics.rouge import rouge_methods
from hlstudy.measures.metrics.rouge_summary import PAIRED, rouge_settings
from hlstudy.measures.metrics.tracking import COMPARED, CORRELATED
from hlstudy.measures.people.agreement import mean_alpha_methods
from hlstudy.measures.people.surveys import SIGNED_RANK
from hlstudy.measures.systems.looks import is_adaptive, tolerance_for
from hlstudy.measures.systems.methods import estimate_methods
from hlstudy.measures.systems.results import rater_views
from hlstudy.measures.systems.wins import rank_methods
from hlstudy.study.judged import Judged
from hlstudy.study.model import Study
from hlstudy.views.reading import readings_made
from hlstudy.words import count, listed


def methods_paragraph(study: Study, *, rouge: pd.DataFrame | None = None) -> str:
    """What the workbook does to this study, as plain text, with the settings of the ``rouge`` table if given.

    Examples
    --------
    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> hl.methods_paragraph(study).split(". ")[0]
    '3 raters gave 6 ratings on 2 systems and 3 documents'
    """
    return methods_from(description_of(study), _of_the_workbook(study, rouge))


def methods_from(description: str, sentences: Iterable[str]) -> str:
    """The study's description, then each of these sentences once. They are the `About.methods` of some tables."""
    libraries = listed(f"{name} {version(name)}" for name in ("NumPy", "pandas", "SciPy"))
    software = f"Analyses used hlstudy {__version__} with {libraries}."
    return " ".join(filter(None, [description, *dict.fromkeys(sentences), software]))


def _of_the_workbook(study: Study, rouge: pd.DataFrame | None) -> Iterator[str]:
    """The sentences of the measures that the bundled notebooks would run, without running them all."""
    rated = [by for by in study.kinds if by != "reading"]
    if study.has("highlights"):
        yield from mean_alpha_methods(study)
        yield from crowd_methods(study)
    for by in study.kinds:
        for raters in rater_views(study, by=by):
            for part in study.where(by=by).split("criterion"):
                yield from estimate_methods(part, raters=raters)
    if rated:
        yield from rank_methods(study)
    if study.has("references"):
        used = {} if rouge is None else rouge_settings(rouge) | {"metrics": rouge["metric"].tolist()}
        yield from (*rouge_methods(study, **used), PAIRED)
    if study.has("metrics") and rated:
        yield from (CORRELATED, COMPARED)
    if study.survey["phase"].eq("after").any():
        yield SIGNED_RANK


def description_of(study: Study) -> str:
    """Who did what, which holds whatever is computed."""
    return " ".join(_description(study))


def _description(study: Study) -> Iterator[str]:
    if study.settings.simulated:
        yield "All responses are simulated; no person took part."
    if study.has("highlights"):
        yield _highlights(study)
    for by in study.kinds:
        yield _experiment(study) if by == "reading" else _judgements(study, by)
    yield from map(_score_from_marks, study.judged("marks").values())
    if study.kinds and is_adaptive(study):
        tolerance = tolerance_for(study, study.split("criterion")[0].judgement)
        yield (
            "Comparisons were assigned adaptively, to the leading system and those that could still beat it, until "
            f"none could be ahead of it by more than {tolerance:g} or recruiting ended."
        )
    yield from map(_model, study.models.to_dict("records"))
    if declared := [name for name in study.settings.model_labelled if name not in set(study.models["name"])]:
        yield f"These are model-labelled, and were never pooled with people: {', '.join(declared)}."
    if excluded := study.settings.exclude.annotators:
        yield f"We excluded {count(len(set(excluded)), 'participant')}."


def _highlights(study: Study) -> str:
    panel, marks = study.assignments.groupby("document").size(), study.marks()
    who = "Annotators, whose ids do not link their work across documents,"
    if study.annotator_count is not None:
        who = count(study.annotator_count, "annotator")
    units = count(marks.units[marks.people > 0].sum(), study.unit)
    return f"{who} highlighted {count(len(panel), 'document')} ({units}), {_from_to(panel)} per document."


def _model(asked: dict[str, Any]) -> str:
    invalid = "counted as picking nothing" if asked["role"] == "system" else "were left out"
    return (
        f"The {asked['role']} {asked['name']} is model-labelled: the language model {asked['model']} gave "
        f"{count(asked['answered'], 'answer')} ({asked['dates']}; {asked['prompt']}), of which {asked['invalid']:,} "
        f"were invalid and {invalid}, and {count(asked['not_run'], 'request')} did not run."
    )


def _score_from_marks(judged: Judged) -> str:
    stated = judged.stated
    if stated.marks == "share":
        score = "the share of its words that they marked"
    elif stated.marks == "any":
        score = "1 if they marked anything"
    elif stated.weights:
        weights = ", ".join(f"{name} {weight:g}" for name, weight in stated.weights.items())
        score = f"the sum of the weights of their marks ({weights})"
    else:
        score = "the number of their marks"
    only = f", counting only the labels {', '.join(stated.labels)}" if stated.labels else ""
    named = "" if judged.criterion == "marks" else f" on {judged.criterion}"
    return f"A person's score for a text{named} is {score}{only}, and 0 if they read it and marked nothing."


def _experiment(study: Study) -> str:
    readings = study.readings
    conditions = ", ".join(sorted(readings["system"].unique()))
    control = f"; the control was {study.control}" if study.control else ""
    sentences = [f"{readings_made(study)} ({conditions}){control}."]
    if not study.settings.ids_per_document:
        sentences.append(f"Each person made {_from_to(readings.groupby('annotator').size())} of them.")
    if "comprehension" in study.judged("reading"):
        asked = study.judged("reading")["comprehension"].answers["questions"]
        which = "each reading" if len(asked) == len(readings) else f"each of {count(len(asked), 'reading')}"
        noun = "question" if asked.max() == 1 else "questions"
        sentences.append(f"There was a quiz of {_from_to(asked)} {noun} on {which}.")
    else:
        sentences.append("There was no quiz, so comprehension was not measured.")
    return " ".join(sentences)


def _from_to(counts: pd.Series) -> str:
    return f"{counts.min():,.0f}" if counts.min() == counts.max() else f"{counts.min():,.0f} to {counts.max():,.0f}"


def _judgements(study: Study, by: str) -> str:
    criteria = study.judged(by)
    views = pd.concat([judged.frame for judged in criteria.values()])
    answers = count(sum(len(judged.answers) for judged in criteria.values()), "rank" if by == "ranking" else by)
    if by == "marks":
        answers = answers_given(study, by)
    who = count(views["annotator"].nunique(), "rater")
    if study.rater_count is None:
        who = "Raters, whose ids do not link their work across documents,"
    text = (
        f"{who} gave {answers} on {count(views['system'].nunique(), 'system')} and "
        f"{count(views['document'].nunique(), 'document')}"
    )
    names = [f"{name} (low is best)" if judged.called_best == "low" else name for name, judged in criteria.items()]
    if list(criteria) != [by]:
        return f"{text}, for {', '.join(names)}{'; criteria are analysed apart' if len(names) > 1 else ''}."
    return f"{text}; low is best." if criteria[by].called_best == "low" else f"{text}."
