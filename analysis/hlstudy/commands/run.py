"""`hlstudy run`."""

import shutil
import sys
from argparse import Namespace

from hlstudy.errors import NotebookFailed
from hlstudy.paths import StudyPaths
from hlstudy.workbook.run import Run


def main(options: Namespace) -> int:
    paths = StudyPaths.of(options.study)
    out = (options.out or paths.report).expanduser().resolve()
    try:
        page = Run(paths, out, options.only, options.force, dict(options.set), free_text=options.free_text)()
    except NotebookFailed as failure:
        print(f"{failure}\nThe report was not changed.", file=sys.stderr)
        return 1
    if options.gallery and (out / "figures").is_dir():
        shutil.copytree(out / "figures", options.gallery, dirs_exist_ok=True)
    print(f"Report: {page}")
    return 0
