"""`hlstudy lab`."""

import json
import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from hlstudy.commands.init import copy_notebooks
from hlstudy.paths import StudyPaths, bundled
from hlstudy.writing import write_atomically


def main(options: Namespace) -> int:
    checkout = bundled("notebooks").parent
    paths = StudyPaths.of(options.study or (checkout / "data" / "example" if Path.cwd() == checkout else None))
    root = checkout
    if paths.path != checkout / "data" / "example":
        copy_notebooks(paths)
        root = paths.folder
    with tempfile.TemporaryDirectory(prefix="hlstudy-") as data:
        # Jupyter looks in JUPYTER_PATH first, so this python3 kernel wins over any other of that name.
        kernel = Path(data, "kernels", "python3")
        kernel.mkdir(parents=True)
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec = {"argv": launch, "display_name": "Python 3 (hlstudy)", "language": "python"}
        write_atomically(kernel / "kernel.json", json.dumps(spec).encode())
        search = os.pathsep.join(filter(None, [data, os.environ.get("JUPYTER_PATH")]))
        opening = "--LabApp.default_url=/lab/tree/notebooks/00_overview.ipynb"
        command = [sys.executable, "-m", "jupyterlab", opening, *options.others]
        with subprocess.Popen(command, cwd=root, env=os.environ | {"JUPYTER_PATH": search}) as lab:
            try:
                return lab.wait()
            except KeyboardInterrupt:
                lab.terminate()
                return lab.wait()
