"""Batch results of Amazon Mechanical Turk and Turkle."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from hlstudy.errors import Problem
from hlstudy.readers.context import DOCUMENT_ID_FIELDS, Context, Export
from hlstudy.readers.opening.sheets import Sheet, parse_cell
from hlstudy.readers.tools.label_studio_fields import named_document, source_field, system_fields
from hlstudy.readers.tools.passes import passes_filter
from hlstudy.study.kinds import JUDGEMENT_TABLES
from hlstudy.study.schema import FILE, ROW

VOCABULARY = ("HITId", "WorkerId", "AssignmentId", "Turkle.Username")
_PREFIX = re.compile(r"(input|answer)[\W_]", re.IGNORECASE)
_STATUSES = ("submitted", "approved", "rejected")


def read(sheet: Sheet, context: Context) -> Export | None:
    """One row per assignment. The span element (``crowd-entity-annotation``) needs no mapping."""
    inputs, answers = (_prefixed(sheet, prefix) for prefix in ("input", "answer"))
    if not (sheet.find("WorkerId", "Turkle.Username") and (answers or sheet.find("AssignmentId"))):
        return None
    tool = "Turkle batch" if sheet.find("Turkle.Username") else "MTurk batch"
    workers = sheet.cells("Turkle.Username").fillna(sheet.cells("WorkerId"))
    if workers.isna().all():
        workers = workers.fillna(context.nobody(sheet.name))
    status = sheet.keywords("AssignmentStatus")
    context.reading.refuse(
        pd.DataFrame({FILE: sheet.name, ROW: sheet.frame[ROW], "status": sheet.cells("AssignmentStatus")}),
        status.notna() & ~status.isin(_STATUSES),
        lambda row: f"AssignmentStatus is {row['status']!r}",
        "Use Submitted, Approved or Rejected.",
    )
    rejected = status == "rejected"
    sheet = context.keep(sheet, rejected, workers, "rejected")
    spans = _spans(sheet, answers, context)
    tables = {mapping.table for mapping in context.mappings_of(sheet.name)}
    only_judged = spans is None and bool(tables) and tables <= {*JUDGEMENT_TABLES, "survey"}
    documents = _shared_sources(sheet, inputs, context) if only_judged else None
    texts = pd.DataFrame(columns=["document", "text"])
    if documents is None:
        documents, texts = _documents(sheet, inputs, spans, context)
    defaults = {
        "annotator": workers[~rejected],
        "document": documents,
        "seconds": sheet.cells("WorkTimeInSeconds"),
        "modified": sheet.cells("SubmitTime", "AssignmentSubmitTime"),
    }

    def standard() -> None:
        assert spans is not None
        kept = spans[spans["label"].isin([x for x in spans["label"].unique() if passes_filter([str(x)], context)])]
        rows = pd.DataFrame({ROW: sheet.frame[ROW], **defaults, "pass": sheet.frame[ROW]}).reset_index(drop=True)
        unwanted = rows.iloc[spans["assignment"].drop(kept.index)].reset_index(drop=True)
        context.reading.drop("highlights", unwanted, "label not in read.labels", file=sheet.name)
        split = (documents.groupby(sheet.cells("HITId")).nunique() > 1).sum()
        note = f"{split} HITs have rows whose inputs differ, which count as different documents." if split else ""
        context.add("documents", texts, sheet.name, tool, note)
        context.add("highlights", rows.join(kept.set_index("assignment")), sheet.name, tool)

    has_spans = spans is not None and bool(inputs)
    others = tuple(column for column in answers if not (has_spans and _holds_spans(sheet, column)))
    return Export(tool, sheet, defaults, standard if has_spans else None, own_columns=tuple(inputs), answers=others)


def _prefixed(sheet: Sheet, prefix: str) -> list[str]:
    return sorted(c for c in sheet.columns if (found := _PREFIX.match(c)) and found[1].lower() == prefix)


def _holds_spans(sheet: Sheet, column: str) -> bool:
    if column.lower().endswith("entities"):
        return True
    return bool(sheet.frame[column].astype("str").str.contains(r"entities[\"']\s*:").any())


def _spans(sheet: Sheet, answers: list[str], context: Context) -> pd.DataFrame | None:
    """Every span, with the index of its assignment. None if no answer comes from the span element."""
    found: list[tuple[int, Any, Any, Any]] = []
    has_element = False
    for column in answers:
        if not _holds_spans(sheet, column):
            continue
        cells = sheet.frame[column].astype("str").fillna("")
        flattened = column.lower().endswith("entities")
        has_element = True
        for i, cell in enumerate(cells.tolist()):
            answer = parse_cell(cell)
            entities = (answer or []) if flattened else _entities(answer)
            is_cut_short = isinstance(answer, str) and bool(answer.strip())
            if not is_cut_short and isinstance(entities, list) and all(map(_is_entity, entities)):
                found += [(i, span["startOffset"], span["endOffset"], span.get("label")) for span in entities]
            else:
                message = f"{column} is not JSON with startOffset and endOffset in each entity"
                remedy = "Use the file as it was downloaded: spreadsheets cut long cells short."
                context.reading.problems.append(Problem(sheet.name, sheet.frame[ROW].iloc[i], message, remedy))
    spans = pd.DataFrame(found, columns=["assignment", "start", "end", "label"])
    return spans.astype({"assignment": np.int64}) if has_element else None


def _is_entity(span: Any) -> bool:
    if not isinstance(span, dict) or isinstance(span.get("label"), list | dict):
        return False
    return all(isinstance(span.get(key), int | float | str) for key in ("startOffset", "endOffset"))


def _entities(answer: Any) -> list[Any]:
    """Whatever stands under the key ``entities``, at any depth."""
    if type(answer) is dict:
        if entities := answer.get("entities"):
            return entities if type(entities) is list else [entities]
        answer = answer.values()
    elif type(answer) is not list:
        return []
    return [entity for inner in answer for entity in _entities(inner)]


def _shared_sources(sheet: Sheet, inputs: list[str], context: Context) -> pd.Series | None:
    """Each row's document, where HITs show one source with different systems. None if each HIT is a document."""
    if not inputs:
        return None
    given = sheet.frame[inputs].astype("str").fillna("").rename(columns=lambda name: _PREFIX.sub("", name, count=1))
    rows = [{str(name): cell for name, cell in row.items() if cell} for row in given.to_dict("records")]
    tasks = list({tuple(row.items()): row for row in rows}.values())
    field = source_field(tasks) or ""
    named = [named_document({name: cell for name, cell in row.items() if name != field}) for row in rows]
    if all(named):
        return pd.Series(named, sheet.frame.index, dtype="str")
    sources = [row.get(field, "") for row in rows]
    one_system_each = system_fields(list(given.columns))[0] is not None  # the others may be in another batch
    if not all(sources) or (len(set(sources)) == len(tasks) and not one_system_each):
        return None
    ids = [context.catalogue.id_of("mturk judged", x, x, hit) for x, hit in zip(sources, _hits(sheet), strict=True)]
    return pd.Series(ids, sheet.frame.index, dtype="str")


def _hits(sheet: Sheet) -> pd.Series:
    return sheet.cells("HITId").fillna("row " + sheet.frame[ROW].astype("str"))


def _documents(
    sheet: Sheet, inputs: list[str], spans: pd.DataFrame | None, context: Context
) -> tuple[pd.Series, pd.DataFrame]:
    """A document is all of a row's inputs, and its text is the longest of them that fits the offsets."""
    hits = _hits(sheet)
    if not inputs or sheet.frame.empty:
        return hits, pd.DataFrame(columns=["document", "text"])
    given = sheet.frame[inputs].astype("str").fillna("")
    number = given.groupby(inputs, sort=False).ngroup().to_numpy()
    first = np.unique(number, return_index=True)[1]
    given = given.iloc[first]
    lengths = np.column_stack([given[column].str.len() for column in inputs])
    reach = np.zeros(len(first))
    if spans is not None:
        ends = pd.to_numeric(spans["end"], errors="coerce").fillna(0)
        np.maximum.at(reach, number[spans["assignment"]], ends.to_numpy(dtype=float))
    # One column holds the text throughout, so a short passage is not mistaken for its longer question.
    fitting = (lengths >= reach[:, None]).sum(axis=0)
    usual = max(range(len(inputs)), key=lambda i: (fitting[i], lengths[:, i].sum()))
    chosen = np.where(lengths[:, usual] >= np.maximum(reach, 1), usual, lengths.argmax(axis=1)).tolist()
    values = list(zip(*(given[column].tolist() for column in inputs), strict=True))
    texts = [row[i] for row, i in zip(values, chosen, strict=True)]
    own = sheet.cells(*(f"Input.{name}" for name in (*DOCUMENT_ID_FIELDS, "id"))).iloc[first]
    wanted = (own if own.notna().all() and own.is_unique else hits.iloc[first]).tolist()
    keys = [tuple(map(_as_saved_again, row)) for row in values]
    layout = ("mturk", *(column.lower() for column in inputs))
    ids = pd.array(
        [context.catalogue.id_of(layout, *document) for document in zip(keys, texts, wanted, strict=True)], dtype="str"
    )
    table = {"document": ids, "text": texts, ROW: sheet.frame[ROW].to_numpy()[first]}
    table["title"] = sheet.cells("Input.title").array.take(first)
    return pd.Series(ids.take(number), sheet.frame.index), pd.DataFrame(table)


def _as_saved_again(cell: str) -> str:
    """The same for 3 and 3.0, so that a batch that went through a spreadsheet matches one that did not."""
    return unicodedata.normalize("NFKC", cell).strip().removesuffix(".0") if len(cell) < 30 else cell
