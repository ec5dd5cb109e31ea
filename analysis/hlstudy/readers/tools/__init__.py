"""Each tool's own format, and what the tools share. `formats.py` and `rows.py`, one level up, list their readers."""
