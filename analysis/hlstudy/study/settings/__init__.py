"""study.toml: each section, checked."""
