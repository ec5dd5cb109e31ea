"""`hlstudy run` inside the tests' process, so that all runs share one warm process to fork notebooks from."""

import io
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from hlstudy.cli import main


def run_here(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = main(["run", *map(str, arguments)])
    return CompletedProcess(arguments, code, out.getvalue(), err.getvalue())
