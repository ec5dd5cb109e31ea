"""The ``[read]`` section of study.toml: how to read exports. docs/inputs.md describes each key."""

from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, field_validator, model_validator

from hlstudy.errors import suggest
from hlstudy.study.schema import TABLES
from hlstudy.study.settings.section import Section


class TableMapping(Section):
    """How the rows of some files become rows of one table."""

    file: str
    table: str
    where: str | None = None
    each: str | tuple[str, ...] = ()
    match: str | tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    columns: dict[str, str | tuple[str, ...]] = Field(default_factory=dict)
    constants: dict[str, str] = Field(default_factory=dict)
    split: dict[str, str] = Field(default_factory=dict)
    values: dict[str, dict[str, str]] = Field(default_factory=dict)
    marked: tuple[str, ...] = ()
    unmarked: tuple[str, ...] = ()

    @field_validator("marked", "unmarked", mode="before")
    @classmethod
    def _booleans_as_text(cls, given: Any) -> Any:
        return [str(value) for value in (given if isinstance(given, list | tuple) else [given])]

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        if self.table not in TABLES:
            raise ValueError(f"there is no table {self.table!r}. {suggest(self.table, TABLES)}")
        if self.table == "annotators":  # Any name is an attribute's.
            return self
        known = (*TABLES[self.table].columns, "label", "marked")
        for name in (*self.columns, *self.constants, *self.split, *self.values):
            if self.table == "documents" and name.startswith("document_"):  # An attribute, such as document_type.
                continue
            if name not in known and (hint := suggest(name, known)).startswith("Did"):
                raise ValueError(f"the {self.table} table has no column {name!r}. {hint}")
        return self


class ReadSettings(Section):
    """Options for the readers."""

    labels: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    empty: Literal["unseen", "unmarked"] | None = None
    annotator_per_file: bool = False
    prolific_keep: tuple[Literal["rejected", "returned", "timed out", "screened out"], ...] = ()
    repeats: Literal["latest"] | None = None
    marked: str | Literal[False] | None = None
    unmatched_documents: Literal["keep"] | None = None
    offsets_from: Literal[0, 1] = 0
    bad_rows: Literal["refuse", "list"] = "refuse"
    missing: tuple[str, ...] = ()
    tables: tuple[TableMapping, ...] = ()

    def is_missing(self, cells: pd.Series) -> pd.Series:
        """Which cells hold a code for no answer: -99 is also -99.0, and words count in any letter case."""
        if not self.missing:
            return pd.Series(False, cells.index)
        numbers = pd.to_numeric(pd.Series(self.missing), errors="coerce").dropna()
        text = cells.astype("str").str.strip().str.lower().str.replace("−", "-")
        as_number = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
        return text.isin([code.lower() for code in self.missing]) | as_number.isin(numbers)


class Download(Section):
    """Where `hlstudy init --from` gets a public study's file."""

    url: str
    sha256: str
