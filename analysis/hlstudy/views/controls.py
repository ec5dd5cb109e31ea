"""Controls above a piece of HTML, which is also what shows where widgets cannot run."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets

from hlstudy.errors import StudyError


class Controls(widgets.VBox):  # type: ignore[misc]
    """Draws again whenever a control changes. It avoids ``interact``, which hides errors and stalls batch runs."""

    def __init__(self, rows: Sequence[Sequence[Any]], draw: Callable[[], str]) -> None:
        self._draw, self._drawing = draw, False
        self.view = widgets.HTML(draw())
        bars = [widgets.HBox(list(row), layout={"flex_flow": "row wrap"}) for row in rows]
        super().__init__([*bars, self.view])
        for row in rows:
            for control in row:
                control.observe(self._redraw, "value")

    def _redraw(self, _change: object) -> None:
        if self._drawing:  # drawing may itself update the controls
            return
        self._drawing = True
        try:
            self.view.value = self._draw()
        except StudyError as error:
            self.view.value = f"<p>{escape(str(error))}</p>"
        finally:
            self._drawing = False

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), "text/plain": "A preview", "text/html": self.view.value}
