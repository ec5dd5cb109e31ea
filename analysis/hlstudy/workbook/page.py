"""What a notebook shows and saves: findings, tables and figures."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from os import PathLike
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes

from hlstudy.errors import MissingData, StudyError
from hlstudy.plots.style import settings
from hlstudy.views.tables import latex_text, to_csv, to_html, to_latex
from hlstudy.views.words import slug
from hlstudy.workbook.report import FINDING, SKIPPED

_DOTS_PER_INCH = 200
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
            html = f'<p class="skipped" style="color:#767676"><i>Skipped. {escape(str(reason))}</i></p>'
            _show(html, str(reason), {SKIPPED: str(reason)})

    def say(self, finding: str, *, headline: bool = True) -> None:
        """Show a result in words. A ``headline`` also goes at the top of the report."""
        html = f'<p class="finding" style="border-left:3px solid #e69f00;padding-left:.7em">{escape(finding)}</p>'
        _show(html, finding, {FINDING: finding} if headline else {})

    def table(self, table: pd.DataFrame, name: str, *, rows: int = 12, latex: str | None = None) -> None:
        """Show the first ``rows``, and save all as ``tables/<name>.csv``, and as LaTeX under that caption."""
        self._save(f"tables/{name}.csv", to_csv(table).encode())
        if latex and len(table) <= _MOST_LATEX_ROWS:
            self._save(f"tables/{name}.tex", to_latex(table, latex).encode())
        if latex:
            for criterion, suffix, part in _several_criteria(table):
                if len(part) <= _MOST_LATEX_ROWS:
                    caption = f"{latex} Criterion: {criterion}."
                    self._save(f"tables/{name}{suffix}.tex", to_latex(part.drop(columns="criterion"), caption).encode())
        if rows and table.empty:
            _show("<p><i>None.</i></p>", "None.")
        elif rows:
            rows = len(table) if len(table) <= 2 * rows else rows
            size = f"First {rows} of {len(table):,} rows. " * (len(table) > rows)
            about = escape(f"{'Simulated data. ' * bool(table.attrs.get('simulated'))}{size}tables/{name}.csv")
            html = f'<div class="table" style="overflow-x:auto">{to_html(table, rows=rows)}</div><small>{about}</small>'
            _show(html, about)

    def figure(self, ax: Axes, name: str, *, by: str | None = None) -> None:
        """Show a figure, and save it as ``figures/<name>.png`` and PDF. A name used again gets ``_<by>``."""
        name = f"{name}_{by}" if name in self._figures and by else name
        self._figures.add(name)
        figure = ax.get_figure(root=True)
        assert figure is not None
        png, pdf = io.BytesIO(), io.BytesIO()
        with plt.rc_context(settings()), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(png, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
            if self._output:
                figure.set_layout_engine("none")
                figure.savefig(pdf, format="pdf", dpi=_DOTS_PER_INCH, metadata={"CreationDate": None})
        plt.close(figure)
        self._save(f"figures/{name}.png", png.getvalue())
        self._save(f"figures/{name}.pdf", pdf.getvalue())
        size = {"image/png": {"width": round(100 * figure.get_figwidth())}}
        display({"image/png": png.getvalue(), "text/plain": f"figures/{name}.png"}, metadata=size, raw=True)

    def figures(self, plot: Callable[[pd.DataFrame], Axes], table: pd.DataFrame, name: str) -> None:
        """`figure` for each criterion of the table. If it has several, each name ends in ``_<criterion>``."""
        for _, suffix, part in _several_criteria(table) or [("", "", table)]:
            self.figure(plot(part), name + suffix)

    def paragraph(self, text: str, name: str) -> None:
        """Show a paragraph for a paper, and save it as ``tables/<name>.txt`` and LaTeX."""
        self._save(f"tables/{name}.txt", f"{text}\n".encode())
        self._save(f"tables/{name}.tex", f"{latex_text(text)}\n".encode())
        _show(f"<blockquote>{escape(text)}</blockquote><small>tables/{escape(name)}.txt</small>", text)

    def _save(self, name: str, content: bytes) -> None:
        if name.count("/") > 1 or "\\" in name or ":" in name:
            raise StudyError(f"{name!r}: the name of a table or figure cannot be a path.")
        if self._output:
            (self._output / name).parent.mkdir(parents=True, exist_ok=True)
            (self._output / name).write_bytes(content)


def _several_criteria(table: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """Each criterion, the end of its files' names, and its rows. Nothing if there is only one."""
    if "criterion" not in table or table["criterion"].nunique() < 2:
        return []
    return [(name, f"_{slug(str(name))}", part) for name, part in table.groupby("criterion", sort=False)]


def _show(html: str, text: str, metadata: dict[str, str] | None = None) -> None:
    bundle = {"text/html": f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>', "text/plain": text}
    display(bundle, metadata=metadata or {}, raw=True)
