"""Sliders for planning a study, in JupyterLab."""

from html import escape

import ipywidgets as widgets

from hlstudy.measures.planning import annotators_needed, plan
from hlstudy.study.model import Study
from hlstudy.views.panel import Panel
from hlstudy.views.words import count


def planner(study: Study | None = None, *, criterion: str | None = None) -> Panel:
    """A widget for `plan` and `annotators_needed`. With no study, it starts from stated assumptions."""
    starts = plan(study, criterion=criterion, documents=20, raters=100)
    start = starts.iloc[0]
    names = list(starts.get("criterion", [None]))
    chooser = widgets.Dropdown(description="Criterion", options=names if start.get("criterion") else [])
    alpha = min(max(annotators_needed(study)["alpha"].iloc[0], 0.01), 0.99)
    style = {"style": {"description_width": "9em"}, "continuous_update": False, "layout": {"width": "26em"}}
    gap = widgets.FloatSlider(
        start["gap"],
        min=start["gap"] / 10,
        max=4 * starts["gap"].max(),
        step=start["gap"] / 10,
        description="Gap",
        **style,
    )
    sliders = {
        "documents": widgets.IntSlider(20, min=2, max=500, description="Documents", **style),
        "raters": widgets.IntSlider(100, min=2, max=1000, description="Raters", **style),
        "per_rater": widgets.IntSlider(5, min=1, max=100, description="Comparisons each", **style),
        "systems": widgets.IntSlider(
            start["systems"], min=2, max=max(25, start["systems"]), description="Systems", **style
        ),
    }
    agreement = widgets.FloatSlider(alpha, min=0.01, max=0.99, step=0.01, description="Alpha", **style)
    reliability = widgets.FloatSlider(0.8, min=0.5, max=0.99, step=0.01, description="Reliability", **style)

    def draw() -> str:
        row = plan(
            study, criterion=chooser.value, gap=gap.value, **{name: slider.value for name, slider in sliders.items()}
        ).iloc[0]
        needed = annotators_needed(alpha=agreement.value, reliability=[reliability.value])["annotators"].iloc[0]
        source = row["source"] + ", simulated" * bool(study and study.settings.simulated)
        return (
            f"<p>{row['documents']} documents and {row['raters']} raters ({count(row['comparisons'], 'comparison')}, "
            f"cost {row['cost']:,.0f}) find a gap of {row['gap']:.2g} with <b>{row['power']:.0%} power</b>, or at "
            f"least {row['power_all_pairs']:.0%} if all pairs of {row['systems']} systems are tested. "
            f"Variation: {escape(source)}.</p>"
            f"<p>At alpha {agreement.value:.2f}, a consensus with reliability {reliability.value:.2f} needs "
            f"<b>{count(needed, 'annotator')}</b> per document.</p>"
        )

    rows = [[gap, *sliders.values()], [agreement, reliability]]
    return Panel([[chooser], *rows] if len(names) > 1 else rows, draw)
