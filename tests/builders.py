"""Small studies for tests."""

import atexit
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import hlstudy as hl


def writable_copy(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for folder in (target, *filter(Path.is_dir, target.rglob("*"))):
        folder.chmod(0o755)
    return target


CASES = writable_copy(Path(__file__).parent / "cases", Path(tempfile.mkdtemp(prefix="hlstudy-cases-")))
"""Small invented studies, each of which was once easy to get wrong. A copy, since loading a study writes to it."""
atexit.register(shutil.rmtree, CASES, ignore_errors=True)

ODD = ["$5 to $9", "_a_b 50%", "<script>x</script>", "=1+1", "[x] \\ {y} ~ ^ # &", "Добрый 好"]
"""Names that HTML, LaTeX, Matplotlib or a spreadsheet could take for something else."""


def frame(columns, *rows):
    return pd.DataFrame(list(rows), columns=columns.split())


def marks_tables(**documents):
    """Sentences and highlights from a 0/1 matrix for each document, with a row per annotator."""
    sentences, highlights = [], []
    for name, matrix in documents.items():
        matrix = np.asarray(matrix)
        sentences += [(name, s, f"Sentence {s} of {name}.") for s in range(matrix.shape[1])]
        for person, row in enumerate(matrix):
            highlights += [(f"p{person}", name, s) for s in np.flatnonzero(row).tolist() or [None]]
    return {
        "sentences": frame("document sentence text", *sentences),
        "highlights": frame("annotator document sentence", *highlights),
    }


def marks_study(**documents):
    return study_of(**marks_tables(**documents))


def study_of(**given):
    return hl.Study.from_frames(**{"language": "en", "anonymize": False, **given})


def write(folder, files):
    """Write text, bytes, DataFrames (as CSV) or anything else (as JSON) below ``folder``."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        elif not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def load(folder, files, toml=""):
    """Load these files as raw/, in English and with real ids unless ``toml`` says otherwise."""
    (folder / "texts.jsonl").unlink(missing_ok=True)  # Each call is a new study, even in the same folder.
    defaults = [line for line in ('language = "en"', "anonymize = false") if line.split()[0] not in toml]
    write(folder, {"study.toml": "\n".join([*defaults, toml])})
    return hl.load(write(folder / "raw", files).parent)


def jsonl(*records):
    return "\n".join(map(json.dumps, records))


def rows(table, columns):
    return [tuple(row) for row in table[columns.split()].to_numpy().tolist()]


COMMAND = [sys.executable, "-m", "hlstudy"]


def command(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
