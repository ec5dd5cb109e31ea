"""What to tell an analyst whose file was not understood: its columns, and a mapping to start from."""

import json
from difflib import get_close_matches

from hlstudy.errors import Problem
from hlstudy.readers.context import Export
from hlstudy.readers.sheets import plain
from hlstudy.study.schema import TABLES

_SHOWN = 60
_ALIASES = {
    "annotator": ("worker", "workerid", "user", "userid", "rater", "participant", "coder", "judge"),
    "document": ("doc", "docid", "article", "documentid"),
    "system": ("model", "method"),
    "rating": ("score", "grade"),
}
_TOOL_MAPPINGS = {
    "Qualtrics": """table = "survey"
match = ["{question}"]  # the questions of one phase; * matches anything
constants = {{ phase = "before" }}  # before, after or profile
columns = {{ annotator = "ResponseId" }}  # or the question that asks for the worker id""",
    "Prodigy": """table = "votes"
columns = {{ vote = "answer" }}  # name a field here for system or sentence, if tasks have one
constants = {{ system = "my-system", sentence = "0" }}
values.vote = {{ accept = 1, reject = -1 }}""",
}


def not_understood(export: Export) -> Problem:
    """A problem that lists the file's columns and shows the mapping to write."""
    sheet = export.sheet
    columns = ", ".join(sheet.columns[:_SHOWN])
    if len(sheet.columns) > _SHOWN:
        columns += f" and {len(sheet.columns) - _SHOWN} more"
    what = f"a {export.tool} export with no standard layout" if export.defaults else "not a table that hlstudy knows"
    question = next((column for column in sheet.columns if column.startswith("Q")), "Q*")
    body = _TOOL_MAPPINGS.get(export.tool, "").format(question=question) or _guess(export)
    mapping = f"[[read.tables]]\nfile = {json.dumps(sheet.name, ensure_ascii=False)}\n{body}"
    remedy = (
        "Add a mapping to study.toml (docs/inputs.md has examples), or list the file under `ignore` in its "
        f"[read] section. Start from:\n\n{mapping}\n"
    )
    return Problem(sheet.name, None, f"{what}. Its columns are {columns}", remedy)


def _guess(export: Export) -> str:
    names = {plain(c.removeprefix("Input.").removeprefix("Answer.")): c for c in export.sheet.columns}

    def column_for(wanted: str) -> str | None:
        close = [a for a in _ALIASES.get(wanted, ()) if a in names] or get_close_matches(wanted, names, 1, 0.75)
        return names[wanted] if wanted in names else names[close[0]] if close else None

    def needs(table: str) -> list[str]:
        place = ["sentence"] * ("quote" in TABLES[table].optional)
        return [column for column in (*TABLES[table].required, *place) if column not in export.defaults]

    def fit(table: str) -> tuple[bool, int]:
        found = [column_for(column) is not None for column in needs(table)]
        return all(found), sum(found)

    candidates = [name for name in TABLES if not export.defaults or "annotator" in TABLES[name].filled]
    table = max(candidates, key=fit)
    table = table if fit(table)[0] and table != "intentions" else "highlights"
    lines = [f'table = "{table}"  # one of: {", ".join(TABLES)}']
    lines += [f"columns.{c} = {json.dumps(column_for(c) or '?', ensure_ascii=False)}" for c in needs(table)]
    if export.defaults:
        lines.append(f"# {', '.join(export.defaults)} come from the export, unless you name columns for them")
    lines.append('# With a column per sentence, name them all at once: match = "Answer.{sentence}.on"')
    return "\n".join(lines)
