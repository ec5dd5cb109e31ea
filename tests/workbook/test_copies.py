"""Which of a study's copies of the notebooks follow an upgrade."""

import json
from pathlib import Path

import pytest

from builders import write
from hlstudy.cli import main
from hlstudy.workbook import copies
from hlstudy.workbook.notebooks import Notebook

ROOT = Path(__file__).parents[2]
NAME = "notebooks/06_rouge.ipynb"
UNSTAMPED = ROOT / "tests/data/06_rouge-0.1.0.json"


def stamped_copy():
    """As a release whose notebook differed from today's would have made it."""
    return copies.copy_of(copies.read(UNSTAMPED), json.dumps("../my\\export.csv"))


def test_a_copy_that_was_only_run_is_renewed_for_the_same_study(tmp_path):
    saved = stamped_copy()
    saved["cells"][2].update(execution_count=2, outputs=[{"output_type": "stream", "name": "stdout", "text": "ran"}])
    saved["cells"].append({"cell_type": "code", "source": "", "metadata": {}, "outputs": []})
    path = write(tmp_path, {NAME: json.dumps(saved)}) / NAME
    before = path.read_bytes()
    assert not Notebook(path).is_edited
    assert main(["init", str(tmp_path)]) == main(["init", str(tmp_path)]) == 0
    assert [old.read_bytes() for old in tmp_path.glob("notebooks/earlier/*")] == [before]
    ours, today = copies.stamp(copies.read(path)), copies.stamp(copies.read(ROOT / NAME))
    assert ours["cells"] == today["cells"]
    assert ours["parameters"] == today["parameters"] | {"study_path": repr("../my\\export.csv")}


@pytest.mark.parametrize(
    "edit",
    [
        ("stem = False", "stem = True"),
        ("stem = False", "stem = False; print(1)"),
        ("import hlstudy", "import os, hlstudy"),
        ('"copied"', '"unstamped"'),
    ],
)
def test_an_edited_or_unstamped_copy_stays_as_it_is(tmp_path, edit):
    text = json.dumps(stamped_copy()).replace(*edit)
    path = write(tmp_path, {NAME: text}) / NAME
    assert main(["init", str(tmp_path)]) == 0
    assert path.read_text("utf-8") == text
    assert Notebook(path).content == copies.read(path)


def test_every_new_copy_opens_its_own_study(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    paths = {copies.stamp(copies.read(path))["parameters"]["study_path"] for path in tmp_path.glob("notebooks/*.ipynb")}
    assert paths == {"'..'"}
