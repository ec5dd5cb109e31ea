"""The keys in an output's metadata that tell the report what the output is."""

HEADLINE = "hlstudy_finding"
"""A finding that also goes at the top of the report."""
SKIPPED = "hlstudy_skipped"
TABLE = "hlstudy_table"
FIGURE = "hlstudy_figure"
METHODS = "hlstudy_methods"
"""The sentences that say how the tables behind an output were computed."""
