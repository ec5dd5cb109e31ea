"""The tables of a study, their checks, study.toml and the frozen Study."""
