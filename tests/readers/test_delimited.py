"""Text with separators, held against Python's own reader."""

import csv
import io
import random

import pytest

from hlstudy.readers.opening import delimited


@pytest.mark.parametrize("quoted", [False, True])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_short_long_and_empty_rows_keep_their_cells_and_places_across_blocks(monkeypatch, quoted, line_end):
    rng = random.Random(0)
    cells = ["a", "é b", "", "12", *(['"p,q"', f'"u{line_end}v"', '"a""b"'] if quoted else [])]
    for block_bytes in range(40, 60):
        monkeypatch.setattr(delimited, "_BLOCK_BYTES", block_bytes)
        rows = [",".join(rng.choices(cells, k=rng.choice([0, 1, 3, 3, 3, 5]))) for _ in range(30)]
        text = line_end.join(["system,rating,document", *rows, ""])
        found = delimited.Delimited.of("a.csv", text.encode(), {"system", "rating"}).cells()
        expected = [row + [""] * (found.shape[1] - len(row)) for row in csv.reader(io.StringIO(text, newline=""))]
        assert found.to_numpy().tolist() == expected
