"""What is in a study, where it came from, and what was left out."""

import pandas as pd

from hlstudy.errors import first_few
from hlstudy.measures.measure import measure
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.marks import among
from hlstudy.study.model import Study
from hlstudy.study.schema import TABLES
from hlstudy.study.summary_marks import is_mark
from hlstudy.words import count

_ROWS_LISTED = 5


@measure()
def overview(study: Study, *, per: str | None = None) -> pd.DataFrame:
    """The size of each table that the study has, beside the rows that were read for it.

    Returns
    -------
    DataFrame
        table, rows_read (in all its files, without headers and empty lines; blank for a part of a study, or if no
        file gave the table), rows (those that count), annotators (blank where the ids do not tell who is who),
        documents, systems, note (what the rows are, and why the two counts differ).

    Examples
    --------
    >>> ratings = {
    ...     "annotator": ["p", "p", "q", "q", "r", "r"],
    ...     "document": ["a", "a", "b", "b", "c", "c"],
    ...     "system": ["x", "y"] * 3,
    ...     "rating": [7, 5, 8, 4, 6, 6],
    ... }
    >>> study = hl.Study.from_frames(ratings=ratings)
    >>> table = hl.overview(study)
    >>> table[["table", "rows"]]
         table  rows
    0  ratings     6
    """
    rows = []
    is_part = not study.is_whole
    read = {} if is_part else study.sources.groupby("table")["rows"].sum().to_dict()
    dropped = study.dropped["table"].value_counts()
    for name in filter(study.has, TABLES):
        frame = study.stored({"highlights": "assignments", "systems": "system_runs"}.get(name, name))
        if name == "preferences":
            frame = pd.concat([frame.assign(system=frame[side]) for side in ("left", "right")])
        sizes = {f"{c}s": frame[c].nunique() for c in ("annotator", "document", "system") if c in TABLES[name].filled}
        sizes |= {"systems": frame["system"].nunique()} if name == "preferences" else {}
        uncounted = name == "highlights" and study.annotator_count is None
        uncounted |= name in (*JUDGEMENT_TABLES, "summary_highlights") and study.rater_count is None
        if uncounted or study.settings.ids_per_document:
            sizes.pop("annotators", None)
        marks, unmarked = _marks(study, name)
        notes = [f"{count(marks, 'mark')}, and {count(unmarked, 'row')} with nothing marked"] if unmarked else []
        if name in read:
            notes += _why_they_differ(read[name] - marks - unmarked, dropped.get(name, 0))
        elif name == "sentences" and not is_part:
            notes.append("split from the documents")
        counts = {"rows_read": read.get(name), "rows": marks + unmarked}
        rows.append({"table": name, **counts, **sizes, "note": "; ".join(notes)})
    numbers = ["rows_read", "rows", "annotators", "documents", "systems"]
    return pd.DataFrame(rows, columns=["table", *numbers, "note"]).astype(dict.fromkeys(numbers, "Int64"))


def _marks(study: Study, name: str) -> tuple[int, int]:
    """A table's rows as its file has them: those with content, and those that say that nothing was marked.

    The study holds a row for each sentence that a span touches, which nobody can count in their file.
    """
    if name == "summary_highlights":
        marks = int(is_mark(study.summary_highlights).sum())
        return marks, len(study.summary_highlights) - marks
    if name == "highlights":
        passes, sentences, spans, who = study.assignments, study.highlights, study.spans, "annotator"
    elif name == "systems":
        passes, sentences, spans, who = study.system_runs, study.systems, study.system_spans, "system"
    else:
        return len(study.stored(name)), 0
    unmarked = ~among(passes, spans, who) & ~among(passes, sentences, who)
    return len(spans) + int((~among(sentences, spans, who)).sum()), int(unmarked.sum())


def _why_they_differ(missing: int, dropped: int) -> list[str]:
    if missing <= 0:
        return ["some rows gave more than one"] if missing else []
    if missing <= dropped:
        return [f"{missing:,} left out"]
    return [f"{missing:,} {'left out, ' if dropped else ''}repeated or merged"]


@measure()
def left_out(study: Study, *, per: str | None = None) -> pd.DataFrame:
    """``study.dropped`` counted by file and reason.

    Returns
    -------
    DataFrame
        file, table, reason, count, rows (the first few).

    Examples
    --------
    >>> ratings = {"annotator": ["p", "q"], "document": "a", "system": "x", "rating": [7, 5]}
    >>> study = hl.Study.from_frames(ratings=ratings, exclude={"annotators": ["q"]})
    >>> hl.left_out(study)[["reason", "count"]]
                       reason  count
    0  excluded in study.toml      1
    """

    def listed_rows(rows: pd.Series) -> str:
        return first_few(rows.dropna().unique(), _ROWS_LISTED)

    grouped = study.dropped.fillna({"table": ""}).groupby(["file", "table", "reason"], sort=False, as_index=False)
    return grouped.agg(count=("reason", "size"), rows=("row", listed_rows))
