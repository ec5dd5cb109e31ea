"""The base of every part of study.toml."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Frozen settings in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)
