"""The ``[[read.tables]]`` mappings of study.toml, which say how a file's columns become one of our tables."""
