"""What a notebook shows and saves: findings, tables and figures."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes

from hlstudy.errors import MissingData, StudyError
from hlstudy.findings.finding import Sentence
from hlstudy.views.provenance import provenance
from hlstudy.views.tables import latex_text, to_csv, to_html, to_latex, with_row_labels
from hlstudy.views.words import slug
from hlstudy.workbook.figure_files import figure_files
from hlstudy.workbook.output_keys import FIGURE, HEADLINE, SKIPPED, TABLE

_MOST_LATEX_ROWS = 50


class Page:
    """Shows results in a notebook, and saves them below ``output`` if that is given."""

    def __init__(self, output: str | PathLike[str] | None = None) -> None:
        self._output = None if output is None else Path(output)
        self._figures: set[str] = set()

    @contextmanager
    def step(self) -> Iterator[None]:
        """A step that the study may lack the data for. If so, it is skipped with the reason."""
        try:
            yield
        except MissingData as reason:
            show_skipped(str(reason))

    def say(self, finding: str, *, headline: bool = True) -> None:
        """Show a result in words. A ``headline`` also goes at the top of the report."""
        text = finding.html if isinstance(finding, Sentence) else escape(finding)
        html = f'<p class="finding" style="border-left:3px solid #e69f00;padding-left:.7em">{text}</p>'
        _show(html, str(finding), {HEADLINE: text} if headline else {})

    def table(self, table: pd.DataFrame | pd.Series, name: str, *, rows: int = 12, latex: str | None = None) -> None:
        """Show the first ``rows``, and save all as ``tables/<name>.csv``, and as LaTeX under that caption."""
        table = with_row_labels(table)
        self._save(f"tables/{name}.csv", to_csv(table).encode())
        if latex and len(table) <= _MOST_LATEX_ROWS:
            self._save(f"tables/{name}.tex", to_latex(table, latex).encode())
        if latex:
            for criterion, suffix, part in _several_criteria(table):
                if len(part) <= _MOST_LATEX_ROWS:
                    caption = f"{latex} Criterion: {criterion}."
                    self._save(f"tables/{name}{suffix}.tex", to_latex(part.drop(columns="criterion"), caption).encode())
        if rows:
            data, metadata = table_bundle(table, rows, name if self._output else None)
            display(data, metadata=metadata, raw=True)

    def figure(self, ax: Axes, name: str, *, by: str | None = None, caption: str = "") -> None:
        """Show a figure, and save it as ``figures/<name>.png`` and PDF. A name used again gets ``_<by>``."""
        name = f"{name}_{by}" if name in self._figures and by else name
        self._figures.add(name)
        figure = ax.get_figure(root=True)
        assert figure is not None
        files = figure_files(figure)
        plt.close(figure)
        self._save(f"figures/{name}.png", files.png)
        self._save(f"figures/{name}.pdf", files.pdf)
        size: dict[str, Any] = {"image/png": {"width": round(100 * figure.get_figwidth())}}
        about = {FIGURE: {"name": name, "caption": caption, "saved": bool(self._output)}}
        display({"image/png": files.png, "text/plain": caption or name}, metadata=size | about, raw=True)

    def paragraph(self, text: str, name: str) -> None:
        """Show a paragraph for a paper, and save it as ``tables/<name>.txt`` and LaTeX."""
        self._save(f"tables/{name}.txt", f"{text}\n".encode())
        self._save(f"tables/{name}.tex", f"{latex_text(text)}\n".encode())
        cited = f"<small>tables/{escape(name)}.txt</small>" if self._output else ""
        _show(f"<blockquote>{escape(text)}</blockquote>{cited}", text, {TABLE: name})

    def _save(self, name: str, content: bytes) -> None:
        if name.count("/") > 1 or "\\" in name or ":" in name:
            raise StudyError(f"{name!r}: the name of a table or figure cannot be a path.")
        if self._output:
            (self._output / name).parent.mkdir(parents=True, exist_ok=True)
            (self._output / name).write_bytes(content)


def show_skipped(reason: str) -> None:
    _show(f'<p class="skipped" style="color:#767676"><i>Skipped. {escape(reason)}</i></p>', reason, {SKIPPED: reason})


def table_bundle(table: pd.DataFrame, rows: int, name: str | None) -> tuple[dict[str, str], dict[str, Any]]:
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
