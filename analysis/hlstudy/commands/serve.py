"""`hlstudy serve`."""

import signal
import socket
import sys
from argparse import Namespace
from contextlib import ExitStack, suppress

import uvicorn

from hlstudy.cli import disk_message
from hlstudy.collect.background import marked_as_serving
from hlstudy.collect.racing import Racing
from hlstudy.collect.server import create_app
from hlstudy.collect.store import Store
from hlstudy.collect.task import Task
from hlstudy.errors import StudyError
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import load_with_real_ids
from hlstudy.study.responses import RESPONSES_FILE


def main(options: Namespace) -> None:
    paths = StudyPaths.of(options.study)
    if paths.path.is_file():
        raise StudyError("Responses are stored in a study folder. Start one with `hlstudy init DIR`.")
    study = load_with_real_ids(paths)
    if study.settings.simulated:
        print("Note: study.toml says that this study is simulated, so its report will say that of real answers too.")
    task = Task(study, options.task)
    for note in task.notes():
        print(f"Note: {note}")
    try:
        family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
        listener = socket.create_server((options.host, options.port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise StudyError(f"Cannot listen on {options.host}:{options.port} ({error}). Try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    task.store = Store(paths.raw / RESPONSES_FILE)
    with ExitStack() as background, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that either signal closes the collection
        background.enter_context(marked_as_serving(task.store, task.name))
        if task.protocol.racers() and study.settings.collect.goal == "best":
            racing = Racing(paths, study.settings, task.protocol.racers(), task.store)
            task.follow(racing)
            background.enter_context(racing.following())
        host = f"[{options.host}]" if ":" in options.host else options.host
        print(f"The {options.task} task is at http://{host}:{listener.getsockname()[1]}/")
        print(f"Responses go to {paths.raw / RESPONSES_FILE}. The completion code is {task.code}. Stop with Ctrl+C.")
        app = create_app(task, lambda error: print(disk_message(error), file=sys.stderr))
        # No access log: its lines would hold participants' ids and addresses.
        config = uvicorn.Config(app, access_log=False, log_level="warning", server_header=False)
        uvicorn.Server(config).run([listener])
