"""What the bundled notebooks use to fit any study: a guard, and the short account of a further kind of judgement."""

from contextlib import AbstractContextManager

from IPython.display import display

from hlstudy import findings, plots
from hlstudy.measures.people.raters import rater_agreement
from hlstudy.measures.systems.comparison import compare, paper_tests
from hlstudy.measures.systems.results import rater_views, results, scores
from hlstudy.measures.systems.wins import rank, side_bias, wins
from hlstudy.study.kinds import By
from hlstudy.study.model import Study
from hlstudy.views.groups import side_by_side
from hlstudy.workbook.page import Page


def if_possible() -> AbstractContextManager[None]:
    """A ``with`` block that ends with the reason, not a traceback, if the study lacks the data for it.

    Each measure knows what it needs, such as two systems or two annotators of one document, and raises `MissingData`
    without it. So a notebook need not repeat those conditions. Any other error is raised as usual.
    """
    return Page().step()


def show_scores(study: Study, *, by: By) -> None:
    """Show one kind of judgement's scores and differences, as the notebook ``04_votes`` does for the first kind."""
    means, lettered = scores(study, by=by), results(study, by=by)
    display(side_by_side(lettered), means)
    plots.scores(lettered)
    with if_possible():
        tests = compare(study, by=by)
        display(findings.compare(means, tests), tests)
        for _, pairs in tests.groupby("criterion", sort=False):
            plots.compare(pairs)
    if "fixed" in rater_views(study, by=by):
        with if_possible():
            fixed = results(study, by=by, raters="fixed")
            display(findings.compare(fixed, compare(study, by=by, raters="fixed")), side_by_side(fixed))
        with if_possible():
            raters = rater_agreement(study, by=by, raters="fixed")
            display(findings.rater_agreement(raters), raters)
    with if_possible():
        display(findings.paper_tests(paper_tests(study, by=by)))


def show_wins(study: Study, *, by: By) -> None:
    """Show one kind of judgement's win rates, ranking and side bias, as ``05_wins`` does for the first kind."""
    with if_possible():
        rates, ranking = wins(study, by=by), rank(study, by=by)
        display(findings.wins(rates), rates, findings.rank(ranking), ranking)
        plots.win_rates(rates)
        plots.rank(ranking)
        display(findings.side_bias(side_bias(study, by=by)))
