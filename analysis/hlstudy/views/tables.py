"""A table as CSV, HTML and LaTeX. In each, users' text stays text."""

import math
import re
import textwrap
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hlstudy.grouped import GROUPED_BY, NOT_MEASURED, group_column, not_measured
from hlstudy.views.fitting import Column, fits, fits_on_one_line, in_parts, lines_of_rows, upright, width_of
from hlstudy.views.provenance import is_model_labelled, models_in, provenance, simulated
from hlstudy.words import interval_name

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_COMMA, _LINE_END = pa.scalar(",", pa.large_string()), pa.scalar("\r\n", pa.large_string())
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
}
_BEYOND_PDFLATEX = re.compile(
    r"[^\x20-\x7e\xa1-\xaa\xac-\xba\xbc-\xcf\xd1-\xdd\xdf-\xef\xf1-\xfd\xff–—‘’“”…ŁłŒœŠšŽžČčŘřĆćŃńŚśŹźŻżŞşĞğİıŐőŰűĚěŮů]"
)
_LINES_AT_ONCE = 20_000
_MOST_CHARACTERS = 300
_MOST_COLUMNS = 10
_LATEX_WIDTH, _LATEX_WIDTH_OF_SMALL_TYPE, _LATEX_LINES = 79, 85, 50
"""The digits of footnote size, those of script size, and the lines that fit the text of LaTeX's article class."""
_PAPER_WIDTH = 106
"""The digits that fit across the printed report."""
_HEADERS = {
    "n": "count",
    "p_adjusted": "p, corrected",
    "system_a": "system",
    "system_b": "against",
    "limited_by": "short of",
    "group": "letters",
    "had": "its mean had",
    "by": "judgement",
    "views": "pairs",
    "f1_chance": "F1 by chance",
    "hit_rate_chance": "hit rate by chance",
    "crowd_overlap_chance": "overlap by chance",
    "power_all_pairs": "power over all pairs",
    "gold_f1": "F1 against gold",
    "random_z": "agreement (z)",
    "pearson": "Pearson's r",
    "fleiss_kappa": "Fleiss's kappa",
    "pairwise_f1": "pairwise F1",
    "rouge_score_f1": "F1 from rouge-score",
}
_SETTINGS = (
    *("by", "score_name", "best", "raters", "n_raters", "comparable", "component", "confidence_level"),
    *("stopwords", "stem", "tokens", "unit", "best_by", "looks", "opponents"),
)


def with_row_labels(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """With its index as columns, unless that only numbers the rows, and with one row of column names."""
    frame = table.to_frame() if isinstance(table, pd.Series) else table
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis([" ".join(filter(None, map(str, parts))) for parts in frame.columns], axis=1)
    numbers_the_rows = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
    repeats_columns = set(frame.index.names) <= set(frame.columns)
    if numbers_the_rows or repeats_columns:
        return frame
    return frame.reset_index(allow_duplicates=False)


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV, as UTF-8, in which a spreadsheet runs no cell."""
    added: dict[str, Any] = {}
    if state := simulated(table):
        added["data"] = state
    if column := group_column(table):  # So that findings and plots keep the groups apart when it is read back.
        added[GROUPED_BY] = column
    if models_in(table):
        added["model_labelled"] = is_model_labelled(table)
    table = _without_attrs(table).assign(**added)
    # The csv module looks at every character of every cell, which takes seconds for a large study's tables.
    columns = [_csv_cells(str(name), column) for name, column in table.items()]
    starts = range(0, len(table) + 1, _LINES_AT_ONCE)
    if not columns:
        return b""
    pieces = [_csv_lines([cells[at : at + _LINES_AT_ONCE] for cells in columns]) for at in starts]
    return b"\r\n".join([*pieces, b""])


def _csv_lines(columns: list[pa.DictionaryArray]) -> pa.Buffer:
    lines = pc.binary_join_element_wise(*(cells.dictionary_decode() for cells in columns), _COMMA)
    if len(columns) == 1:  # An empty line would be no row.
        lines = pc.replace_substring_regex(lines, "^$", '""')
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), _LINE_END)
    return whole[0].as_buffer()


def _without_attrs(table: pd.DataFrame) -> pd.DataFrame:
    """pandas would make a deep copy of them for each column that is taken."""
    return pd.DataFrame(table, copy=False)


def not_a_formula(cell: str) -> str:
    """With a leading apostrophe, if a spreadsheet would run it."""
    if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _csv_cell(text: str) -> str:
    """Quoted as RFC 4180 says."""
    if text.isalnum():  # as most ids are
        return text
    text = not_a_formula(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _csv_cells(name: str, column: pd.Series) -> pa.DictionaryArray:
    """The name, and then the column's cells. Each distinct value is written out once."""
    if pd.api.types.is_float_dtype(column):
        # By their bits, or else 0 and -0 would be one value.
        codes, bits = pd.factorize(column.to_numpy(dtype=float, na_value=np.nan).view(np.int64))
        cells = ["" if math.isnan(number) else f"{number:.12g}" for number in bits.view(float).tolist()]
    else:
        codes, values = pd.factorize(column.astype(pd.StringDtype()) if column.dtype == object else column)
        cells = list(map(_csv_cell, values.array.astype(pd.StringDtype()).tolist()))
    written = pa.array([_csv_cell(name), "", *cells], pa.large_string())
    return pa.DictionaryArray.from_arrays(np.append(0, codes + 2).astype(np.int32), written)  # A blank has the code -1.


def to_html(table: pd.DataFrame, *, rows: int) -> str:
    """The first ``rows`` rows, rounded for display.

    Paper does not scroll. So a wide table is followed by its parts, hidden, which the report prints in its place.
    """
    columns = _for_display(table.head(rows), joined=True)
    parts = in_parts(columns, _PAPER_WIDTH)
    if len(parts) == 1:
        return _html_table(columns)
    return f'{_html_table(columns)}<div class="in-parts" hidden>{"".join(map(_html_table, parts))}</div>'


def _html_table(columns: list[Column]) -> str:
    head = "".join(f'<th style="text-align:{column.align}">{escape(column.header)}</th>' for column in columns)
    cells = []
    for column in columns:
        start = f'<td class="long" style="text-align:{column.align}">'
        start = start if column.wraps else f'<td style="text-align:{column.align}">'
        cells.append([f"{start}<bdi>{escape(cell)}</bdi></td>" for cell in column.cells])
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def to_latex(table: pd.DataFrame, caption: str) -> str:
    r"""A ``table`` environment for pdfLaTeX, XeLaTeX or LuaLaTeX. It needs ``\usepackage{booktabs}``.

    If it is too wide for a page, the columns with one value go into the caption. If it is still too wide, it stands
    upright, or is continued in further tables that repeat the columns which name its rows.

    Examples
    --------
    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> table = hl.scores(study)[["system", "mean"]]
    >>> print(hl.to_latex(table, "Mean ratings.").strip())
    % Needs \usepackage{booktabs}
    \begin{table}[htbp]\centering\footnotesize\setlength{\tabcolsep}{3pt}
    \caption{Mean ratings.}
    \begin{tabular}{lr}
    \toprule
    System & Mean \\
    \midrule
    x & 7 \\
    y & 5 \\
    \bottomrule
    \end{tabular}
    \end{table}
    """
    printed = table.drop(columns=["note", "method", "limited_by", NOT_MEASURED], errors="ignore")
    columns = _for_display(printed)
    if len(table) == 1 and len(columns) > _MOST_COLUMNS:  # One long row would run off the page, so it stands upright.
        columns = upright([Column("", ["Value"], "left"), *columns])
    caption = f"{caption} {not_measured(table)}".strip()
    narrow = not fits_on_one_line(columns, _LATEX_WIDTH)
    if not fits(columns, _LATEX_WIDTH):
        columns, in_every_row = _narrowed(columns)
        caption += in_every_row
    size = "footnotesize" if fits(columns, _LATEX_WIDTH) else "scriptsize"
    parts = in_parts(columns, _LATEX_WIDTH_OF_SMALL_TYPE)
    tabulars = [_tabular(page, narrow=narrow) for part in parts for page in _by_page(part)]

    notes = "".join(f" {note}." for note in provenance(table))
    caption += notes
    lines = [r"% Needs \usepackage{booktabs}"]
    for number, tabular in enumerate(tabulars):
        lines += [
            rf"\begin{{table}}[htbp]\centering\{size}\setlength{{\tabcolsep}}{{3pt}}",
            *([r"\addtocounter{table}{-1}"] if number else []),
            rf"\caption{{{latex_text(f'Continued.{notes}' if number else caption)}}}",
            *tabular,
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _narrowed(columns: list[Column]) -> tuple[list[Column], str]:
    """Less the columns with one value, and upright if it then fits. Also a sentence that gives those values."""
    varying = [column for column in columns if len(set(column.cells)) > 1]
    if not varying:
        return columns, ""
    constant = "; ".join(f"{column.header}: {column.cells[0]}" for column in columns if column not in varying)
    names_the_rows = len(set(varying[0].cells)) == len(varying[0].cells) and varying[0].align == "left"
    is_too_wide = not fits(varying, _LATEX_WIDTH_OF_SMALL_TYPE)
    if names_the_rows and is_too_wide and fits(upright(varying), _LATEX_WIDTH_OF_SMALL_TYPE):
        varying = upright(varying)
    return varying, f" The same throughout: {constant}." if constant else ""


def _by_page(columns: list[Column]) -> list[list[Column]]:
    starts, used = [0], 0
    for row, lines in enumerate(lines_of_rows(columns)):
        if used and used + lines > _LATEX_LINES:
            starts, used = [*starts, row], 0
        used += lines
    ends = [*starts[1:], None]
    return [[c._replace(cells=c.cells[start:end]) for c in columns] for start, end in zip(starts, ends, strict=True)]


def _tabular(columns: list[Column], *, narrow: bool) -> list[str]:
    """If ``narrow``, headers and long cells are broken into lines. A digit is about half an em wide."""
    kinds, headers, cells = [], [], []
    for column in columns:
        if narrow and column.wraps:
            kinds.append(f"p{{{column.width / 2:.1f}em}}")
            cells.append([_latex_lines(cell, column.width, r"\newline ") for cell in column.cells])
        else:
            kinds.append(column.align[0])
            cells.append([_latex_cell(cell) for cell in column.cells])
        header = _latex_lines(column.header, column.width if narrow else math.inf, r"\\")
        headers.append(rf"\shortstack[{column.align[0]}]{{{header}}}" if r"\\" in header else header)
    header, *body = (" & ".join(row) + r" \\" for row in (headers, *zip(*cells, strict=True)))
    start = rf"\begin{{tabular}}{{{''.join(kinds)}}}"
    return [start, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]


def _latex_lines(text: str, width: float, line_break: str) -> str:
    """Broken here, since TeX would let a long name or address run into the next column."""
    if width_of(text) <= width:
        return _latex_cell(text)
    characters = math.ceil(width / width_of("i"))  # as many as could ever fit
    while characters > 1 and max(map(width_of, textwrap.wrap(text, characters)), default=0) > width:
        characters -= 1
    return line_break.join(map(_latex_cell, textwrap.wrap(text, characters)))


def _latex_cell(text: str) -> str:
    return re.sub(r"^-(?=\d)", "$-$", latex_text(text))


def latex_text(text: str) -> str:
    """Text for LaTeX. A letter that pdfLaTeX lacks is itself under a Unicode engine, and else its code point."""

    def guarded(found: re.Match[str]) -> str:
        return rf"\ifdefined\Umathchar {found[0]}\else{{}}[U+{ord(found[0]):04X}]\fi{{}}"

    visible = "".join(character if character.isprintable() else " " for character in text)
    return _BEYOND_PDFLATEX.sub(guarded, visible.translate(str.maketrans(_LATEX)))


def _for_display(table: pd.DataFrame, *, joined: bool = False) -> list[Column]:
    """Cells as text, without empty columns. ``joined`` makes an interval one cell."""
    interval = interval_name(table) if "confidence_level" in table and len(table) else "interval"
    table = _without_settings(_without_attrs(table), group_column(table))
    cells = {name: _cells(column.tolist(), str(name)) for name, column in table.items()}
    cells = {name: column for name, column in cells.items() if any(column) or table.empty}
    numeric = table.select_dtypes("number").columns
    if joined:
        cells = _with_joined_intervals(cells, interval)
    return [Column(_header(name), own, "right" if name in numeric else "left") for name, own in cells.items()]


def _with_joined_intervals(cells: dict[Any, list[str]], interval: str) -> dict[Any, list[str]]:
    joined = {}
    for name, column in cells.items():
        stem, _, end = str(name).rpartition("_")
        if end == "low" and f"{stem}_high" in cells:
            header = interval if stem == "ci" else f"{stem}: {interval}"
            joined[header] = [
                low and f"{low}\u00a0to\u00a0{high}" for low, high in zip(column, cells[f"{stem}_high"], strict=True)
            ]
        elif not (end == "high" and f"{stem}_low" in cells):
            joined[name] = column
    return joined


def _header(name: object) -> str:
    if ": " in str(name) and not str(name).endswith(
        "interval"
    ):  # It holds the name of a group, which is the user's text.
        return str(name)
    text = _HEADERS.get(str(name), str(name).replace("ci_", "CI ").replace("_", " "))
    return text if text.startswith("p") and text[1:2] in ("", ",") else text[:1].upper() + text[1:]


def _without_settings(table: pd.DataFrame, groups: str | None) -> pd.DataFrame:
    """Less the columns that say, the same in every row, what the table was computed with. The CSV keeps them."""
    if not _is_ours(table):
        return table
    if "best" in table and (table["best"] == "unstated").any():
        table = table.rename(columns={"may_be_best": "may_come_first", "best": "better_end"})
        table = table.drop(columns="better_end") if table["better_end"].nunique() == 1 else table
    constant = [name for name in _SETTINGS if name in table and name != groups and table[name].nunique() == 1]
    if "label" in table and (table["label"] == "").all():
        constant.append("label")
    if "criterion" in table and "by" in table:
        if (table["criterion"] == table["by"]).all():
            constant.append("criterion")
        else:
            leading = [groups, "criterion"] if groups else ["criterion"]
            table = table[[*leading, *table.columns.drop(leading)]]
    return table.drop(columns=constant)


def _is_ours(table: pd.DataFrame) -> bool:
    """A user's own table may have a column named ``raters`` or ``best`` that is a result."""
    return "confidence_level" in table or "score_name" in table or "stopwords" in table


def _cells(values: list[Any], name: str) -> list[str]:
    """One column as text, with the same number of decimals throughout."""
    sizes = [abs(value) for value in values if isinstance(value, float) and math.isfinite(value)]
    largest = max(sizes, default=0)
    if largest > 1 and all(size % 1 == 0 for size in sizes):
        decimals = 0
    elif largest >= 20:
        decimals = 1
    else:
        decimals = 3
    return [_cell(value, name, decimals) for value in values]


def _cell(value: Any, name: str, decimals: int) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        text = str(value)
        return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"
    if name in ("p", "p_adjusted"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:z,.{decimals}f}"
