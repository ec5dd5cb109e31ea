"""Saving and skipping out of sight, so that a notebook's cells hold only the analysis."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.axes import Axes

from hlstudy.errors import MissingData
from hlstudy.watching import listener
from hlstudy.workbook.catalogue import figure_entry, table_entry
from hlstudy.workbook.page import Page, show_skipped, table_bundle

_RECORDER = "_hlstudy_recorder"
_ROWS_SHOWN = 12


def record(output: str | PathLike[str] | None = None) -> Page:
    """From the next cell on, save each table and figure that the notebook asks of hlstudy below ``output``.

    A cell that the study lacks the data for is skipped with the reason, and so are the cells that build on it.
    In a loop, only that turn is. The `Page` that it returns saves anything else.
    """
    page, shell = Page(output), get_ipython()
    if shell is not None:
        recorder = shell.user_ns[_RECORDER] = _Recorder(page, saves=output is not None)
        shell.ast_transformers[:] = [*(t for t in shell.ast_transformers if not isinstance(t, _Wrapper)), _Wrapper()]
        shell.display_formatter.mimebundle_formatter.for_type(pd.DataFrame, recorder.bundle)
    return page


class _Recorder:
    def __init__(self, page: Page, *, saves: bool) -> None:
        self._saves = saves
        self._page = page
        self._tables: dict[str, pd.DataFrame] = {}
        self._figures: list[tuple[Axes, tuple[str, str, str]]] = []
        self._never_set: set[str] = set()

    @contextmanager
    def step(self, *assigns: str) -> Iterator[None]:
        """A cell, or one turn of its loop, that assigns these names."""
        token = listener.set(self._heard)
        try:
            yield
        except MissingData as reason:
            self._never_set.update(assigns)
            show_skipped(str(reason))
        except NameError as error:
            if error.name not in self._never_set:
                raise
            self._never_set.update(assigns)
        finally:
            listener.reset(token)
            self._show_figures()

    def show(self, value: object) -> None:
        """The value of a cell's last line."""
        self._show_figures()
        if value is not None and not isinstance(value, Axes):
            display(value)

    def bundle(self, table: pd.DataFrame) -> tuple[dict[str, str], dict[str, Any]]:
        name = next((name for name, saved in self._tables.items() if saved is table), None)
        return table_bundle(table, _ROWS_SHOWN, name if self._saves else None)

    def _heard(self, function: str, args: tuple[Any, ...], kwargs: Mapping[str, Any], result: Any) -> None:
        if isinstance(result, Axes):
            if kwargs.get("ax") is None:  # Shown at the end of the step, so that the cell can still change it.
                self._figures.append((result, figure_entry(function, args[0], kwargs)))
            return
        base, caption = table_entry(function, kwargs, result)
        name, number = base, 1
        while name in self._tables and not self._tables[name].equals(result):
            number += 1
            name = f"{base}_{number}"
        if name not in self._tables:
            self._page.table(result, name, rows=0, latex=caption)
        self._tables[name] = result

    def _show_figures(self) -> None:
        waiting, self._figures = self._figures, []
        for ax, (name, by, caption) in waiting:
            if plt.fignum_exists(ax.figure.number):  # type: ignore[union-attr]
                self._page.figure(ax, name, by=by, caption=caption)


class _Wrapper(ast.NodeTransformer):
    """Puts each cell, and the body of each of its outer loops, inside ``with recorder.step():``."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        if not node.body:
            return node
        for statement in node.body:
            if isinstance(statement, ast.For):
                statement.body = [_in_a_step(statement.body)]
        if isinstance(last := node.body[-1], ast.Expr):
            last.value = _call("show", [last.value])
        node.body = [_in_a_step(node.body)]
        return ast.fix_missing_locations(node)


def _call(method: str, arguments: list[ast.expr]) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(_RECORDER, ast.Load()), method, ast.Load()), arguments, [])


def _in_a_step(body: list[ast.stmt]) -> ast.stmt:
    names = (node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name))
    assigns: list[ast.expr] = [ast.Constant(name.id) for name in names if isinstance(name.ctx, ast.Store)]
    return ast.copy_location(ast.With([ast.withitem(_call("step", assigns))], body), body[0])
