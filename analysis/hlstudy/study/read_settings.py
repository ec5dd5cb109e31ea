"""The ``[read]`` section of study.toml: how to read exports. docs/inputs.md describes each key."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from hlstudy.errors import suggest
from hlstudy.study.schema import TABLES
from hlstudy.study.section import Section


class TableMapping(Section):
    """How the rows of some files become rows of one table."""

    file: str
    table: str
    where: str | None = None
    each: str | None = None
    match: str | tuple[str, ...] = ()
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
        known = (*TABLES[self.table].columns, "label", "marked")
        for name in (*self.columns, *self.constants, *self.split, *self.values):
            if name not in known and (hint := suggest(name, known)).startswith("Did"):
                raise ValueError(f"the {self.table} table has no column {name!r}. {hint}")
        return self


class ReadSettings(Section):
    """Options for the readers."""

    labels: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    empty: Literal["unseen", "unmarked"] | None = None
    annotator_per_file: bool = False
    tables: tuple[TableMapping, ...] = ()


class Download(Section):
    """Where `hlstudy init --from` gets a public study's file."""

    url: str
    sha256: str
