"""What a notebook shows and saves: findings, tables and figures."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hlstudy.about import about
from hlstudy.errors import MissingData
from hlstudy.findings.finding import Sentence
from hlstudy.views.provenance import provenance
from hlstudy.views.tables import latex_text, to_csv, to_html, to_latex, with_row_labels
from hlstudy.words import slug
from hlstudy.workbook.figure_files import figure_files
from hlstudy.workbook.files import Files
from hlstudy.workbook.output_keys import FIGURE, HEADLINE, METHODS, SKIPPED, TABLE
from hlstudy.workbook.phone_figures import leading_kind, narrow_svg, readable_width

Bundle = tuple[dict[str, Any], dict[str, Any]]
"""An output's data and metadata."""
_MOST_LATEX_ROWS = 50
_HANDFUL = 4


class Page:
    """Shows results in a notebook, and saves them below ``output`` if that is given.

    A name that it has already used for something else gets a number.

    Examples
    --------
    >>> page = hl.Page("results")
    >>> page.save_table(hl.scores(hl.simulate()), "scores", "Mean ratings.")
    'scores'
    """

    def __init__(self, output: str | PathLike[str] | None = None) -> None:
        self._files = None if output is None else Files(Path(output))
        self._kinds_drawn: set[str] = set()
        self._second_names: dict[Figure | None, str] = {}

    @contextmanager
    def step(self) -> Iterator[None]:
        """A step that the study may lack the data for. If so, it is skipped with the reason.

        Examples
        --------
        >>> ratings = {
        ...     "annotator": ["p", "p", "q", "q", "r", "r"],
        ...     "document": ["a", "a", "b", "b", "c", "c"],
        ...     "system": ["x", "y"] * 3,
        ...     "rating": [7, 5, 8, 4, 6, 6],
        ... }
        >>> study = hl.Study.from_frames(ratings=ratings)
        >>> with hl.Page().step():
        ...     hl.agreement(study)
        The study has no highlights table.
        """
        try:
            yield
        except MissingData as reason:
            show_skipped(str(reason))

    def say(self, finding: str, *, headline: bool = True) -> None:
        """Show a result in words. A ``headline`` also goes at the top of the report.

        Examples
        --------
        >>> hl.Page().say("Most people marked the first sentence.")
        Most people marked the first sentence.
        """
        text = finding.html if isinstance(finding, Sentence) else escape(finding)
        html = f'<p class="finding" style="border-left:3px solid #e69f00;padding-left:.7em">{text}</p>'
        _show(html, str(finding), {HEADLINE: text} if headline else {})

    def table(self, table: pd.DataFrame | pd.Series, name: str, *, rows: int = 12, latex: str | None = None) -> None:
        """Show the first ``rows``, and save all as ``tables/<name>.csv``, and as LaTeX under that caption.

        Examples
        --------
        >>> hl.Page("results").table(hl.scores(hl.simulate()), "scores")
        Simulated data. tables/scores.csv
        """
        table = with_row_labels(table)
        saved, described = self.save_table(table, name, latex), about(table)
        methods = {METHODS: list(described.methods)} if described else {}
        if rows:
            data, metadata = table_bundle(table, rows, saved)
            display(data, metadata=metadata | methods, raw=True)
        elif saved and methods and get_ipython():
            display({"text/plain": ""}, metadata=methods, raw=True)

    def figure(self, ax: Axes, name: str, *, by: str | None = None, caption: str = "") -> None:
        """Show a figure, and save it as ``figures/<name>.png`` and PDF. A name used again gets ``_<by>``.

        Examples
        --------
        >>> ax = hl.plots.annotators_needed(hl.annotators_needed(alpha=0.3))
        >>> hl.Page().figure(ax, "needed", caption="Annotators needed.")
        Annotators needed.
        """
        figure = ax.get_figure(root=True)
        assert figure is not None
        data, metadata = self.figure_bundle(figure, name, by=by, caption=caption)
        plt.close(figure)
        display(data, metadata=metadata, raw=True)

    def save_also_as(self, ax: Axes, name: str) -> None:
        """When this figure is saved, write its files under this name too, without drawing it again.

        Examples
        --------
        >>> page, ax = hl.Page("results"), hl.plots.annotators_needed(hl.annotators_needed(alpha=0.3))
        >>> page.save_also_as(ax, "figure_2")
        >>> page.figure(ax, "needed", caption="Annotators needed.")
        Annotators needed.
        """
        self._second_names[ax.get_figure(root=True)] = name

    def paragraph(self, text: str, name: str) -> None:
        """Show a paragraph for a paper, and save it as ``tables/<name>.txt`` and LaTeX.

        Examples
        --------
        >>> hl.Page("results").paragraph("We paid each rater for an hour.", "payment")
        We paid each rater for an hour.
        """
        cited = ""
        if self._files:
            contents = {".txt": f"{text}\n".encode(), ".tex": f"{latex_text(text)}\n".encode()}
            name = self._files.save("tables", name, contents)
            cited = f"<small>tables/{escape(name)}.txt</small>"
        _show(f"<blockquote>{escape(text)}</blockquote>{cited}", text, {TABLE: name})

    def save_table(self, table: pd.DataFrame, name: str, latex: str | None) -> str | None:
        """Save it without showing it. Returns the name that it got, if there is a folder to save in.

        Examples
        --------
        A name that is taken gets a number.

        >>> page, study = hl.Page("results"), hl.simulate()
        >>> page.save_table(hl.scores(study), "table", None), page.save_table(hl.wins(study), "table", None)
        ('table', 'table_2')
        """
        if not self._files:
            return None
        table = with_row_labels(table)
        contents = {".csv": to_csv(table)}
        if latex and len(table) <= _MOST_LATEX_ROWS:
            contents[".tex"] = to_latex(table, latex).encode()
        if latex:
            for criterion, suffix, part in _several_criteria(table):
                if len(part) <= _MOST_LATEX_ROWS:
                    caption = f"{latex} Criterion: {criterion}."
                    contents[f"{suffix}.tex"] = to_latex(part.drop(columns="criterion"), caption).encode()
        return self._files.save("tables", name, contents)

    def figure_bundle(self, figure: Figure, name: str, *, by: str | None, caption: str) -> Bundle:
        """Save a figure, and return its display.

        Examples
        --------
        >>> ax = hl.plots.annotators_needed(hl.annotators_needed(alpha=0.3))
        >>> data, metadata = hl.Page().figure_bundle(ax.figure, "needed", by=None, caption="Annotators needed.")
        >>> sorted(data)
        ['image/png', 'text/plain']
        """
        files = figure_files(figure, with_pdf=self._files is not None)
        second_name = self._second_names.pop(figure, None)
        if self._files:
            contents = {".png": files.png, ".pdf": files.pdf}
            or_else = f"{name}_{by}" if by and by not in name.split("_") else ""
            name = self._files.save("figures", name, contents, or_else=or_else)
            if second_name:
                self._files.save("figures", second_name, contents)
        metadata = {
            "image/png": {"width": round(100 * figure.get_figwidth())},
            FIGURE: {"name": name, "caption": caption, "saved": self._files is not None}
            | self._for_report(figure, name),
        }
        return {"image/png": files.png, "text/plain": caption or name}, metadata

    def _for_report(self, figure: Figure, name: str) -> dict[str, Any]:
        """What the report needs to know to place a figure. Only the first of a kind can lead a section."""
        if not self._files:
            return {}
        drawn, kind = getattr(figure, "hlstudy", None), leading_kind(name)
        about = {
            "readable_width": readable_width(figure),
            "inches_tall": float(figure.get_figheight()),
            "says_little": bool(drawn and _says_little(figure, drawn.table)),
        }
        if not drawn or not kind or kind in self._kinds_drawn:
            return about
        self._kinds_drawn.add(kind)
        return about | {"narrow": narrow_svg(figure)}


def _says_little(figure: Figure, table: pd.DataFrame) -> bool:
    """Whether it shows one value, or a handful with no intervals. A sentence says those as well."""
    values = len(table)
    if "flagged" in table and figure.axes[0].yaxis_inverted():  # It has a row only for each person with a value.
        values = sum(len(ax.get_yticks()) for ax in figure.axes)
    return values <= (1 if any(str(column).endswith("_low") for column in table) else _HANDFUL)


def show_skipped(reason: str) -> None:
    _show(f'<p class="skipped" style="color:#767676"><i>Skipped. {escape(reason)}</i></p>', reason, {SKIPPED: reason})


def table_bundle(table: pd.DataFrame, rows: int, name: str | None) -> Bundle:
    """The display of a table's first rows, or of all if it has only a few more. ``name`` is that of its file."""
    table = with_row_labels(table)
    if table.empty:
        return {"text/html": "<p><i>None.</i></p>", "text/plain": "None."}, {TABLE: "empty"}
    rows = len(table) if len(table) <= 2 * rows else rows
    notes = [f"{note}." for note in provenance(table)]
    if len(table) > rows:
        notes.append(f"First {rows} of {len(table):,} rows.")
    if name:
        notes.append(f"tables/{name}.csv")
    html = (
        f'<div class="table tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{to_html(table, rows=rows)}</div>'
        f"<small>{escape(' '.join(notes))}</small>"
    )
    return {"text/html": html, "text/plain": " ".join(notes) or "A table"}, {TABLE: name or ""}


def _several_criteria(table: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """Each criterion, the end of its files' names, and its rows. Nothing if there is only one."""
    if "criterion" not in table or table["criterion"].nunique() < 2:
        return []
    return [(name, f"_{slug(str(name))}", part) for name, part in table.groupby("criterion", sort=False)]


def _show(html: str, text: str, metadata: dict[str, str] | None = None) -> None:
    bundle = {"text/html": f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>', "text/plain": text}
    display(bundle, metadata=metadata or {}, raw=True)
