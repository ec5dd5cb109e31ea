"""An export keeps text exactly, and never as a CSV cell that a spreadsheet would run."""

import pytest

import hlstudy as hl
from builders import frame, write
from hlstudy.cli import main


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        *((text, "jsonl") for text in ("=1+1", " @x", "+cmd", "- A point.", "-inf", "\tx", "a\rb")),
        *((text, "csv") for text in ("-3.5", "a = b", "'=1")),
    ],
)
def test_text_that_csv_would_not_keep_goes_to_json_lines(tmp_path, text, suffix):
    summaries = frame("system document text", ("a", "d", text))
    study = write(tmp_path / "study", {"raw/summaries.json": summaries.to_json(orient="records")})
    assert main(["export", str(study), str(tmp_path / "out")]) == 0
    assert [path.name for path in tmp_path.glob("out/raw/summaries.*")] == [f"summaries.{suffix}"]
    assert hl.load(tmp_path / "out").summaries["text"].tolist() == [text]
