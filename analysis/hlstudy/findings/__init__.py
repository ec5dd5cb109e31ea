"""Results as sentences. Each function takes the table of the measure that it is named after."""

from hlstudy.findings.highlights import (
    agreement,
    annotators_needed,
    group_agreement,
    label_agreement,
    leaderboard,
    overlap,
    position,
    span_scores,
    versus_people,
)
from hlstudy.findings.people import intentions, overview, survey_shift
from hlstudy.findings.screening import at_chance, screen, with_and_without
from hlstudy.findings.systems import (
    compare,
    metric_agreement,
    paper_tests,
    plan,
    rank,
    rater_agreement,
    rouge,
    rouge_check,
    side_bias,
    wins,
)

__all__ = [
    "agreement",
    "annotators_needed",
    "at_chance",
    "compare",
    "group_agreement",
    "intentions",
    "label_agreement",
    "leaderboard",
    "metric_agreement",
    "overlap",
    "overview",
    "paper_tests",
    "plan",
    "position",
    "rank",
    "rater_agreement",
    "rouge",
    "rouge_check",
    "screen",
    "side_bias",
    "span_scores",
    "survey_shift",
    "versus_people",
    "wins",
    "with_and_without",
]
