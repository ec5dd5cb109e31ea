"""The `hlstudy` command: its arguments, and how it ends."""

import argparse
import atexit
import errno
import gc
import io
import json
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from hlstudy import __version__
from hlstudy.errors import StudyError
from hlstudy.study.responses import TASKS

BAD_INPUT, INTERRUPTED = 2, 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's usual 700, the libraries and a long document's lines are searched for garbage again and again."""
_MAKE_ROOM = "Free some space on that disk, and try again."
_REMEDIES = {
    errno.ENOSPC: _MAKE_ROOM,
    errno.EDQUOT: _MAKE_ROOM,
    errno.EFBIG: _MAKE_ROOM,
    errno.EROFS: "That disk is read-only. Work on a copy, in a folder that you may write to.",
    errno.ENOENT: "Check the path, and that its folder exists.",
}
_ANY_REMEDY = (
    "If it is open in another program, such as Excel, close it. "
    "Otherwise check that you may write to its folder, and that the disk has room. Then try again."
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand. Bad input is printed without a traceback."""
    parser = _parser()
    options, others = parser.parse_known_args(arguments)
    if others and options.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    options.others = others
    return _execute(options)


def run_all(checkout: Path, arguments: Sequence[str]) -> int:
    """`hlstudy run`. With no study, run the checkout's example and refresh its ``figures/``."""
    options = _parser().parse_args(["run", *arguments])
    if options.study is None:
        options.study = checkout / "data" / "example"
        options.gallery = checkout / "figures" if options.out is None else None
    return _execute(options)


def _execute(options: argparse.Namespace) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Python would search everything several times on its way out.
    try:
        return int(import_module(f"hlstudy.commands.{options.command}").main(options) or 0)
    except StudyError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except OSError as error:
        places = (getattr(options, name, None) for name in ("out", "folder", "study", "file"))
        print(disk_message(error, next(filter(None, places), Path.cwd())), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED


def disk_message(error: OSError, place: Path | None = None) -> str:
    """What every command says of a full disk, a read-only folder or a locked file. ``place`` is where it worked."""
    path = error.filename2 or error.filename or f"{place}, or the temporary folder"
    return f"{path}: {error.strerror or error}. {_REMEDIES.get(error.errno or 0, _ANY_REMEDY)}"


def _assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return name, value


def _at_least(lowest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"give a whole number from {lowest} up")
        return int(text)

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="hlstudy", description="A workbook for studies of text highlighting.")
    parser.add_argument("--version", action="version", version=f"hlstudy {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, *, study: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if study:
            sub.add_argument("study", nargs="?", type=Path, help="a study folder or one export (default: here)")
        return sub

    init = command("init", "start a study folder", study=False)
    init.add_argument("folder", type=Path)
    init.add_argument("--from", dest="source", metavar="NAME", help="start from 'example', or download 'aspectnews'")

    command("check", "read a study, and say what is in it, what was left out and who is flagged")

    run = command("run", "run the notebooks and write the report")
    run.add_argument("--out", type=Path, metavar="DIR", help="where to write (default: the study's report/)")
    run.add_argument("--only", action="extend", nargs="+", default=[], metavar="NN", help="only these notebooks")
    run.add_argument("--force", action="store_true", help="run even what is up to date")
    run.add_argument(
        "--set", "-p", action="append", default=[], type=_assignment, metavar="NAME=VALUE", help="a notebook parameter"
    )
    run.add_argument("--free-text", action="store_true", help="include what people wrote in their own words")
    run.set_defaults(gallery=None)

    command(
        "lab", "open the study's notebooks in JupyterLab"
    ).epilog = "Other options, such as --no-browser or --port=8890, go to JupyterLab."

    highlight = command("highlight", "highlight a text, web page, Markdown, Word file or PDF", study=False)
    highlight.add_argument("file", type=Path)
    highlight.add_argument("--method", default="coverage", help="a built-in method (default: coverage)")
    highlight.add_argument("--budget", type=float, default=0.2, help="the share of sentences (default: 0.2)")
    highlight.add_argument("--language", help="a code such as en (default: detected)")
    highlight.add_argument("--study", type=Path, help="the study that the method 'learned' learns from")
    highlight.add_argument("--out", "-o", type=Path, metavar="FILE", help="default: beside it, as .html or .pdf")

    serve = command("serve", "serve an annotation task, and store the responses in the study's raw/")
    serve.add_argument("--task", choices=TASKS, required=True)
    serve.add_argument("--port", type=int, default=8000)
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")

    ask = command("ask", "have a language model highlight or rate, and store its answers in the study's raw/")
    ask.add_argument("--task", choices=["highlight", "rate"], required=True)
    ask.add_argument("--model", required=True, metavar="NAME", help="the model, as the endpoint names it")
    ask.add_argument("--url", help="an OpenAI-compatible endpoint (default: OPENAI_BASE_URL, or else OpenAI's)")
    ask.add_argument("--name", help="what to call the system or metric (default: the model's name)")
    ask.add_argument("--prompt", type=Path, metavar="FILE", help="instructions to give in place of the participants'")
    ask.add_argument("--limit", type=_at_least(0), metavar="N", help="send at most this many requests")
    ask.add_argument("--parallel", type=_at_least(1), default=4, metavar="N", help="requests at once (default: 4)")
    ask.add_argument("--timeout", type=_at_least(1), default=120, metavar="SECONDS", help="for a try (default: 120)")
    ask.add_argument("--retries", type=_at_least(0), default=3, metavar="N", help="for each request (default: 3)")

    status = command("status", "say how far collection has come, and who to pay")
    status.add_argument("--csv", action="store_true", help="only a table, with a row for each person and task")

    export = command("export", "write a study folder that is fit to publish")
    export.add_argument("folder", type=Path, help="a new or empty folder")
    export.add_argument("--free-text", action="store_true", help="include what people wrote in their own words")
    export.add_argument("--profiles", action="store_true", help="include people's profile answers")
    export.add_argument("--extra-columns", action="store_true", help="include your tables' own columns")
    return parser
