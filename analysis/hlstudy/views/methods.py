"""A methods paragraph for a paper, written from the study's own counts, settings and versions."""

from importlib.metadata import version

from hlstudy import __version__
from hlstudy.measures.judgements import judged_by
from hlstudy.measures.rouge import rouge_signature
from hlstudy.stats.power import ADJUST_BELOW
from hlstudy.study.model import Study
from hlstudy.views.words import count, listed


def methods_paragraph(study: Study) -> str:
    """What the workbook did to this study with its default settings, as plain text."""
    sentences = ["All responses are simulated; no person took part."] * study.settings.simulated
    if study.has("highlights"):
        passes, share = study.assignments, study.settings.budget
        panel = passes.groupby("document").size()
        each = f"{panel.min()}" if panel.min() == panel.max() else f"{panel.min()} to {panel.max()}"
        total = study.sentences["document"].isin(panel.index).sum()
        sentences += [
            f"{count(passes['annotator'].nunique(), 'annotator')} highlighted {count(len(panel), 'document')} "
            f"({count(total, 'sentence')}), {each} per document.",
            "Agreement is Krippendorff's nominal alpha for each document, over all its sentences and the annotators "
            f"who read it (krippendorff {version('krippendorff')}), averaged over documents; its 95% interval "
            "combines the variance between documents with a jackknife over annotators.",
            f"The crowd and uncommon systems take the {100 * share:g}% most and least marked sentences, with ties "
            f"broken at random (seed {study.settings.seed}).",
        ]
    for by in judged_by(study):
        frame = getattr(study, f"{by}s")
        systems = {name for column in ("system", "left", "right") if column in frame for name in frame[column].unique()}
        sentences.append(
            f"{count(frame['annotator'].nunique(), 'rater')} gave {count(len(frame), by)} on "
            f"{count(len(systems), 'system')} and {count(frame['document'].nunique(), 'document')}."
        )
    if judged_by(study):
        sentences.append(
            "Differences between systems have standard errors clustered by rater and by document, with Holm's "
            "correction over pairs. Noise that scores share is removed by generalised least squares where that cuts "
            f"the variance by {1 - ADJUST_BELOW:.0%}. Where systems met in pairs, strengths are Bradley-Terry "
            "estimates with ties as half wins and, if sides are known, a side term."
        )
    if study.has("references"):
        sentences.append(
            f"ROUGE-1, ROUGE-2 and ROUGE-L follow rouge-score {version('rouge-score')} "
            f"({rouge_signature(study).replace(' |', ';').replace(':', ': ')}) and are compared by paired t-tests "
            "over documents."
        )
    if study.survey["phase"].eq("after").any():
        sentences.append("Before and after answers are paired by person and compared by Wilcoxon's signed-rank test.")
    if excluded := study.settings.exclude.annotators:
        sentences.append(f"We excluded {count(len(set(excluded)), 'participant')}.")
    libraries = listed(f"{name} {version(name)}" for name in ("NumPy", "pandas", "SciPy"))
    return " ".join([*sentences, f"Analyses used hlstudy {__version__} with {libraries}."])
