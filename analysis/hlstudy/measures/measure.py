"""`@measure`: a function of one slice of a study becomes a public measure, whose table says what it is."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any, Literal, ParamSpec

import pandas as pd

from hlstudy.about import About
from hlstudy.errors import MissingData
from hlstudy.origins import remember
from hlstudy.study.model import Study
from hlstudy.study.summary_marks import by_document_and_system, has_second_readers
from hlstudy.words import percent, slug

P = ParamSpec("P")
Wording = Callable[..., Iterable[str]]
"""From a study and a measure's arguments, as keywords, to sentences."""


def measure(
    *,
    each: Literal["criterion", "kind and criterion"] | None = None,
    study_optional: bool = False,
    of_marks: bool = False,
    settings: tuple[str, ...] = (),
    named_by: str | None = None,
    caption: str | None = None,
    methods: str | Wording | None = None,
) -> Callable[[Callable[P, pd.DataFrame]], Callable[P, pd.DataFrame]]:
    """Declare a measure. Its table's ``attrs`` hold its `About`, and what styles a figure.

    Parameters
    ----------
    each : "criterion" or "kind and criterion", optional
        The function is written for ``study.judgement``. It gets each slice that its ``by`` and ``criterion`` select,
        and the tables are stacked. With no ``by``, "criterion" takes the study's first kind only.
    study_optional : bool
        With no judgements to slice, the function is called once, as it was asked.
    of_marks : bool
        The function is about where people marked, and gets `Study.marked`. If that is the systems' texts, the places
        in its table are given by document and system.
    settings : tuple of str
        Arguments that become columns, so that they survive a merge. ``confidence_level`` always does.
    named_by : str, optional
        A column whose value follows the function's name in the name of the table's files.
    caption : str, optional
        For a table that goes into a paper. It may use {interval}, {raters}, and any column, such as {unit}.
    methods : str or callable, optional
        Its sentences for the methods paragraph. A function is asked about each slice that gave rows.
    """

    def declare(function: Callable[P, pd.DataFrame]) -> Callable[P, pd.DataFrame]:
        signature = inspect.signature(function)
        of_slice: Callable[..., pd.DataFrame] = function

        @wraps(function)
        def measured(*args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            given = dict(call.arguments)
            source = given.pop(next(iter(signature.parameters)))

            if each and not (study_optional and _nothing_to_slice(source, given)):
                parts = _slices(source.where(by=given["by"], criterion=given["criterion"]), each)
                tables = for_each(parts, lambda part: of_slice(part, **given))
                table = stacked(tables, with_score=each == "criterion")
                sources = list(tables)
            elif of_marks and source.marks_only_summaries:
                if not has_second_readers(source.summary_highlights):
                    raise MissingData("No system's text was read by two people, so their marks cannot be compared.")
                texts = source.marked
                table, sources = by_document_and_system(of_slice(texts, **given), texts.documents), [texts]
            else:
                table, sources = of_slice(source, **given), [source]
            for name in (*settings, "confidence_level"):
                if name in given:
                    table[name] = given[name]

            if isinstance(source, Study):
                table.attrs |= {"simulated": source.settings.simulated, "systems": source.systems_in_order}
                table.attrs["model_labelled"] = source.model_labelled
                given |= {name: value for name, value in source.scope._asdict().items() if value is not None}
            elif isinstance(source, pd.DataFrame):
                table.attrs |= source.attrs
            words = _words(table)
            name = _file_name(function.__name__, named_by, words, given)
            about = About(name, caption and caption.format_map(words), _sentences(methods, sources, given))
            table.attrs["about"] = about._asdict()  # Plain values, which pandas can write to Parquet.
            remember(table)
            return table

        return measured

    return declare


def for_each(parts: Iterable[Study], compute: Callable[[Study], pd.DataFrame]) -> dict[Study, pd.DataFrame]:
    """A table for each slice. One that lacks the data is left out, unless all do."""
    tables, reasons = {}, []
    for part in parts:
        try:
            tables[part] = compute(part)
        except MissingData as reason:
            reasons.append(reason)
    if not tables:
        raise reasons[0]
    return tables


def stacked(tables: Mapping[Study, pd.DataFrame], *, with_score: bool = True) -> pd.DataFrame:
    """One table, with columns that say what each row is of: criterion and by, then score_name and best."""
    frames = []
    for part, table in tables.items():
        judged = part.judgement
        score = {"score_name": judged.kind.mean, "best": judged.called_best} if with_score else {}
        frames.append(table.assign(criterion=judged.criterion, by=judged.kind.name, **score))
    table = pd.concat(frames, ignore_index=True)
    table.attrs["one_of_several"] = len(part.whole.judged(judged.kind.name)) > 1  # for the names of figures
    return table


def _nothing_to_slice(study: Study | None, given: Mapping[str, Any]) -> bool:
    return study is None or not (given["by"] or given["criterion"] or study.kinds)


def _slices(study: Study, each: str) -> list[Study]:
    kinds = study.split("by") if each == "kind and criterion" else [study]
    return [part for kind in kinds for part in kind.split("criterion")]


def _words(table: pd.DataFrame) -> dict[str, str]:
    """What the table was computed with, as a name or caption says it."""
    first = table.attrs | (table.iloc[0].to_dict() if len(table) else {})
    words = defaultdict(str, {name: str(value) for name, value in first.items()})
    words["interval"] = f"{percent(first['confidence_level'])} interval" if "confidence_level" in first else "interval"
    words["raters"] = ", for these raters only" if words["raters"] == "fixed" else ""
    return words


def _file_name(function: str, named_by: str | None, words: Mapping[str, str], given: Mapping[str, Any]) -> str:
    parts = [words[named_by]] if named_by else []
    if words["raters"]:
        parts = [words["by"], "fixed"]
    parts += [given[name] for name in ("unit", "label", "criterion") if name in given]
    return "_".join([function, *(slug(part) for part in parts if part)])


def _sentences(methods: str | Wording | None, sources: list[Any], given: Mapping[str, Any]) -> tuple[str, ...]:
    if callable(methods):
        return tuple(dict.fromkeys(sentence for source in sources for sentence in methods(source, **given)))
    return (methods,) if methods else ()
