"""What to tell an analyst whose file was not understood: its columns, and a mapping to start from."""

import json
import re

from hlstudy.errors import Problem
from hlstudy.readers.context import Export
from hlstudy.readers.names import ALIASES, FILL_IN, LIKELY, abridged, holds_numbers, one_line, plain, without_labels
from hlstudy.readers.patterns import compiled, inferred
from hlstudy.readers.sheets import Sheet
from hlstudy.study.cells import as_numbers, as_text
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import TABLES

_TOOL_MAPPINGS = {
    "Qualtrics": """table = "survey"
match = [{question}]  # the questions of one phase; * matches anything
constants = {{ phase = "before" }}  # before, after or profile
columns = {{ annotator = "ResponseId" }}  # or the question that asks for the worker id
# If the columns are ratings of items, give table = "ratings" and a pattern as in docs/mappings.md""",
    "Prodigy": """table = "votes"
columns = {{ vote = "answer" }}  # name a field here for system or sentence, if tasks have one
constants = {{ system = "my-system", sentence = "0" }}
values.vote = {{ accept = 1, reject = -1 }}""",
}
_NOT_ANSWERS = re.compile(r"id|status|progress|finished|duration.*|totalpoints|age|.*time|.*seconds|column\d+")
_SIDES = re.compile(r"(summary|system|model|option|text)?[ab]|left|right|tie|equal|same|neither|both")
_TOP_RATING, _MOST_CHOICES = 100, 7


def not_understood(export: Export) -> Problem:
    """A problem that lists the file's columns and shows the mapping to write."""
    sheet = export.sheet
    what = f"a {export.tool} export with no standard layout" if export.defaults else "not a table that hlstudy knows"
    if sheet.repeated:
        title, numbered = next(iter(sheet.repeated.items()))
        what = f"two columns are named {title!r}, so rename one or name each by its position, as {numbered[1]!r}"
    mapping = "\n".join(["[[read.tables]]", f"file = {_quoted(sheet.name)}", *_Proposal(export).lines()])
    remedy = (
        "Add a mapping to study.toml (docs/mappings.md has examples), or list the file under `ignore` in its "
        f"[read] section. Start from:\n\n{mapping}\n"
    )
    return Problem(sheet.name, None, f"{what}. Its columns are {abridged(sheet.columns, 40)}", remedy)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class _Proposal:
    """The lines of a mapping. What the file does not show is left to fill in."""

    def __init__(self, export: Export) -> None:
        self._export, self._sheet = export, export.sheet
        own = [c for c in self._sheet.columns if c.startswith(("Input.", "Answer."))] or self._sheet.columns
        self._names = {plain(c.removeprefix("Input.").removeprefix("Answer.")): c for c in reversed(own)}
        described = {self._column(column) for column in ("annotator", "document", "system", "criterion", "modified")}
        answers = [c for c in own if c not in described and not c.startswith("Input.")]
        self._answers = [c for c in answers if not _NOT_ANSWERS.fullmatch(plain(c))]
        self._scores = [c for c in self._answers if _holds_scores(self._sheet, c)]

    def lines(self) -> list[str]:
        tool = self._export.tool
        if tool in _TOOL_MAPPINGS:
            found = inferred(self._scores)
            if tool == "Qualtrics" and found and found[1].keys() & {"document", "system"}:
                return self._by_pattern("ratings", self._scores)
            question = next((column for column in self._sheet.columns if column.startswith("Q")), "Q*")
            return [_TOOL_MAPPINGS[tool].format(question=_quoted(question))]
        for table in ("votes", "preferences", "rankings", "ratings"):
            if self._column(TABLES[table].present[0]) and self._column(TABLES[table].filled[-1]):
                return self._by_column(table)
        if self._column("sentence") or self._column("quote") or (self._column("start") and self._column("end")):
            by_system = self._column("system") and not self._column("annotator") and not self._export.defaults
            return self._by_column("systems" if by_system else "highlights")
        if self._scores:
            return self._by_pattern("ratings", self._scores)
        if sides := [c for c in self._answers if _holds_sides(self._sheet, c)]:
            return self._by_pattern("preferences", sides)
        if self._export.defaults and not self._column("system"):
            per_sentence = '# With a column per sentence, name them all at once: match = "Answer.{sentence}.on"'
            return [*self._by_column("highlights"), per_sentence]
        for table in ("metrics", "survey", "summaries", "documents"):
            if all(map(self._column, TABLES[table].required)):
                return self._by_column(table)
        if choices := [c for c in self._answers if 0 < len(_words(self._sheet, c)) <= _MOST_CHOICES]:
            words = _words(self._sheet, choices[0])
            numbers = ", ".join(f'{_quoted(word)} = "{FILL_IN}"' for word in words)
            return [*self._by_pattern("ratings", choices), f"values.rating = {{ {numbers} }}  # a number for each"]
        return self._by_column("ratings")

    def _column(self, wanted: str) -> str | None:
        names = (wanted, *ALIASES.get(wanted, ()), *LIKELY.get(wanted, ()))
        found = (self._names[name] for name in names if name in self._names)
        # Microsoft Forms gives everyone the address "anonymous" and a blank name.
        return next((c for c in found if self._sheet.keywords(c).replace("anonymous", None).notna().any()), None)

    def _by_column(self, table: str) -> list[str]:
        wanted = list(TABLES[table].required)
        if "quote" in TABLES[table].optional:
            wanted += [c for c in ("sentence", "quote", "start", "end") if self._column(c)] or ["sentence"]
        return [_table_line(table), *self._columns(table, wanted)]

    def _by_pattern(self, table: str, answers: list[str]) -> list[str]:
        schema = TABLES[table]
        found = inferred(answers)
        if len(answers) == 1:
            source = f"columns.{schema.present[0]} = {_quoted(one_line(answers[0]))}"
            return [_table_line(table), source, *self._columns(table, list(schema.filled))]
        if found is None or found[0] in (f"{{{name}}}" for name in found[1]):
            # The whole name is the value: of the criterion, unless no column names the system.
            role = "criterion" if self._column("system") else FILL_IN
            found = f"{{{role}}}", {role: answers}
        template, blanks = found
        lines = [_table_line(table), f"match = {_quoted(template)}"]
        for name, values in blanks.items():
            task = ": write document, system or criterion in its place" if name.startswith(FILL_IN) else ""
            lines.append(f"# {{{name}}} is {abridged(values, 4)}{task}")
        pattern = compiled(template)
        if missed := [column for column in answers if not pattern.fullmatch(column)]:
            lines.append(f"# Not matched: {abridged(missed, 6)}. To read them too, give `match` a list of patterns")
        rest = [column for column in schema.filled if column not in blanks]
        named = {self._column(column) for column in (*rest, "criterion", "modified")}
        if others := [c for c in self._sheet.columns if c not in (*answers, *named) and pattern.fullmatch(c)]:
            lines.append(f"skip = [{', '.join(map(_quoted, others))}]  # these match too, but are not answers")
        unnamed = sum(name.startswith(FILL_IN) for name in blanks)
        absent = [c for c in rest if c in ("document", "system") and not self._has(c)]
        if absent and unnamed >= len(absent):
            rest = [column for column in rest if column not in absent]
        a_form = not any(map(self._column, schema.filled[1:]))
        return lines + self._columns(table, rest, a_form=a_form, captured=tuple(blanks))

    def _has(self, column: str) -> bool:
        return column in self._export.defaults or self._column(column) is not None

    def _columns(
        self, table: str, wanted: list[str], *, a_form: bool = False, captured: tuple[str, ...] = ()
    ) -> list[str]:
        supplied = [column for column in self._export.defaults if column in TABLES[table].columns]
        if table in JUDGEMENT_TABLES:
            wanted = wanted + [c for c in ("criterion", "modified") if self._column(c) and c not in captured]
        lines = []
        for column in wanted:
            source = self._column(column)
            if source and (column not in supplied or column == "document"):
                lines.append(f"columns.{column} = {_quoted(one_line(source))}")
            elif column in supplied:
                continue
            elif column == "annotator" and a_form:
                lines.append("# Each row counts as one person, unless columns.annotator names a column of ids")
            elif column == "annotator":
                lines.append(f'columns.annotator = "{FILL_IN}"  # or delete this, and set read.annotator_per_file')
            elif a_form:
                lines.append(f'constants.{column} = "{FILL_IN}"  # its name, if it is the same in all these columns')
            else:
                lines.append(f'columns.{column} = "{FILL_IN}"  # the column that holds it')
        if supplied:
            lines.append(f"# {', '.join(supplied)} come from the export, unless you name columns for them")
        return lines


def _table_line(table: str) -> str:
    return f'table = "{table}"  # one of: {", ".join(TABLES)}'


def _words(sheet: Sheet, column: str) -> list[str]:
    return list(as_text(sheet.frame[column]).dropna().unique())


def _holds_scores(sheet: Sheet, column: str) -> bool:
    cells = sheet.frame[column]
    return holds_numbers(cells) and bool(as_numbers(without_labels(cells)).abs().max() <= _TOP_RATING)


def _holds_sides(sheet: Sheet, column: str) -> bool:
    words = _words(sheet, column)
    return bool(words) and all(_SIDES.fullmatch(plain(word)) for word in words)
