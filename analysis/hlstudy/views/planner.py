"""Sliders for planning a study, in JupyterLab."""

from collections.abc import Callable
from html import escape
from typing import Any, NamedTuple

import ipywidgets as widgets

from hlstudy.errors import StudyError
from hlstudy.measures.judgements import judged_by
from hlstudy.measures.planning import annotators_needed, plan
from hlstudy.study.model import Study
from hlstudy.views.controls import Controls
from hlstudy.words import count, share

_LOOK = {"style": {"description_width": "9em"}, "continuous_update": False, "layout": {"width": "26em"}}


class _Half(NamedTuple):
    rows: list[list[Any]]
    draw: Callable[[], str]


def planner(study: Study | None = None, *, criterion: str | None = None, gap: float | None = None) -> Controls:
    """A widget for `plan` if the study has judgements, and for `annotators_needed` if it has highlights.

    With neither, or with no study, it has both and starts from stated assumptions. ``gap`` is as in `plan`.
    """
    judged = study is not None and bool(criterion or judged_by(study))
    highlighted = study is not None and study.has("highlights")
    halves = []
    if judged or not highlighted:
        halves.append(_power(study, criterion, gap))
    if highlighted or not judged:
        halves.append(_consensus(study))
    return Controls([row for half in halves for row in half.rows], lambda: "".join(half.draw() for half in halves))


def _power(study: Study | None, criterion: str | None, gap: float | None) -> _Half:
    if gap == 0:
        raise StudyError("A gap of 0 cannot be found. Give the smallest difference that matters.")
    starts = plan(study, criterion=criterion, gap=gap, documents=20, raters=100)
    start, first = starts.iloc[0], abs(starts["gap"].iloc[0])
    names = list(starts["criterion"]) if start.get("criterion") else []
    chooser = widgets.Dropdown(description="Criterion", options=names)
    widest = 4 * starts["gap"].abs().max()
    sliders = {
        "gap": widgets.FloatSlider(
            first, min=first / 10, max=widest, step=first / 10, description="Gap", readout_format=".3g", **_LOOK
        ),
        "documents": widgets.IntSlider(20, min=2, max=500, description="Documents", **_LOOK),
        "raters": widgets.IntSlider(100, min=2, max=1000, description="Raters", **_LOOK),
        "per_rater": widgets.IntSlider(5, min=1, max=100, description="Comparisons each", **_LOOK),
        "systems": widgets.IntSlider(
            start["systems"], min=2, max=max(25, start["systems"]), description="Systems", **_LOOK
        ),
    }

    def draw() -> str:
        row = plan(study, criterion=chooser.value, **{name: slider.value for name, slider in sliders.items()}).iloc[0]
        sought = f"a gap of {row['gap']:g} in {row.get('score_name', 'mean rating')}"
        if chooser.value and chooser.value != row["by"]:  # an unnamed criterion is called after its kind
            sought += f" for {chooser.value}"
        among = "between the two systems."
        if row["systems"] > 2:
            among = (
                f"when every pair of {row['systems']} systems is tested, as in the report. "
                f"For one pair chosen in advance, it is {share(row['power'])}."
            )
        source = row["source"]
        if study is not None and study.settings.simulated:
            source += ", simulated"
        return (
            f"<p>{row['documents']} documents and {row['raters']} raters give "
            f"<b>{share(row['power_all_pairs'])} power</b> to find {escape(sought)} {among} "
            f"That is {count(row['comparisons'], 'comparison')}, and costs {row['cost']:,.2f} in the currency of "
            f"the prices under [plan] in study.toml. Variation: {escape(source)}.</p>"
        )

    rows = [list(sliders.values())]
    return _Half([[chooser], *rows] if len(names) > 1 else rows, draw)


def _consensus(study: Study | None) -> _Half:
    start = annotators_needed(study).iloc[0]
    first = round(float(start["alpha"]), 3)
    # A slider would read a typed "50%" as 50 and silently move to its end, so one is a box and one counts percent.
    alpha = widgets.FloatText(first, step=0.01, description="Alpha", **_LOOK)
    reliability = widgets.IntSlider(80, min=50, max=99, description="Reliability (%)", **_LOOK)

    def draw() -> str:
        value, source = (start["alpha"], start["source"]) if alpha.value == first else (alpha.value, "assumed")
        if value > 1:
            return "<p>Alpha is at most 1. For 50%, type 0.5.</p>"
        if study is not None and study.settings.simulated and source != "assumed":
            source += ", simulated"
        opening, target = f"At alpha {value:.2f} ({source})", reliability.value / 100
        if value <= 0:
            return f"<p>{opening}, no number of annotators gives a reliable consensus.</p>"
        needed = annotators_needed(alpha=value, reliability=[target])["annotators"].iloc[0]
        return (
            f"<p>{opening}, a consensus with reliability {target:.2f} needs "
            f"<b>{count(needed, 'annotator')}</b> per document.</p>"
        )

    return _Half([[alpha, reliability]], draw)
