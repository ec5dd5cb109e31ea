"""The bundled notebooks, as someone meets them in JupyterLab: under a real kernel, with no runner to skip a cell."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import hlstudy as hl
from builders import frame, marks_tables, write

NOTEBOOKS = {
    path.stem: nbformat.read(path, 4) for path in sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
}
CHOICES = frame(
    "annotator document left right winner", *((f"p{n}", f"d{n % 3}", "a", "b", "aab"[n % 3]) for n in range(6))
)
# Each study, with a table that it must give.
STUDIES = {
    "documents only": ({"documents": frame("document text", ("d", "Hi."))}, "plan"),
    "one annotator's marks": (marks_tables(d=[[1, 0]]), "highlight_crowd"),
    "one rater and one system": (
        {"ratings": frame("annotator document system rating", ("p", "d", "a", 1), ("p", "e", "a", 2))},
        "scores_rating",
    ),
    "preferences only": ({"preferences": CHOICES}, "wins_preference"),
}


def code_of(notebook):
    """The parameters, the cell that loads the study, and the rest."""
    parameters, loading, *rest = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    return parameters, loading, rest


def test_every_notebook_runs_to_its_end_on_studies_that_lack_most_things(tmp_path):
    sources = []  # for one kernel, which is slow to start
    for name, (tables, _) in STUDIES.items():
        study = write(tmp_path / name, {f"raw/{table}.csv": rows for table, rows in tables.items()})
        given = f"study_path, output_path = {str(study)!r}, {str(study / 'report')!r}"
        for notebook in NOTEBOOKS.values():
            parameters, loading, rest = code_of(notebook)
            sources += ["%reset -f", parameters, given, loading, *rest]
    together = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(together, kernel_name="python3").execute()
    assert not [output.text for cell in together.cells for output in cell.outputs if output.get("name") == "stderr"]
    for name, (_, expected) in STUDIES.items():
        assert (tmp_path / name / f"report/tables/{expected}.csv").exists()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_asks_a_question_and_is_stored_stripped(name):
    cells = NOTEBOOKS[name].cells
    assert cells[0].source.splitlines()[0].endswith("?")
    assert not any(cell.get("outputs") or re.search(r"\bdef |sys\.path|for by in", cell.source) for cell in cells)


def test_the_guard_gives_the_reason_and_hides_no_other_error(capsys):
    study = hl.Study.from_frames(preferences=CHOICES)
    with hl.if_possible():
        hl.scores(study, by="rating")
    assert "no ratings table" in capsys.readouterr().out
    with pytest.raises(hl.StudyError, match="by cannot be"), hl.if_possible():
        hl.scores(study, by="ratting")
