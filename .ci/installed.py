"""Try an installed hlstudy as a user would, in an empty folder: init, run, serve and lab."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

HLSTUDY = shutil.which("hlstudy", path=sysconfig.get_path("scripts"))
OPENER = build_opener(ProxyHandler({}))


def fetch(address):
    """A server may print its address before it listens."""
    for _ in range(60):
        with suppress(URLError):
            return OPENER.open(address)
        time.sleep(0.5)
    return OPENER.open(address)


@contextmanager
def started(*arguments, folder):
    """The loopback address that the command prints."""
    options = {"cwd": folder, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([HLSTUDY, *arguments], **options) as process:
        try:
            yield next(m[0] for line in process.stdout if (m := re.search(r"http://127.0.0.1:\d+", line)))
        finally:
            process.terminate()


with tempfile.TemporaryDirectory() as folder:
    subprocess.run([HLSTUDY, "init", "study", "--from", "example"], cwd=folder, check=True)
    subprocess.run([HLSTUDY, "run", "study"], cwd=folder, check=True)
    assert Path(folder, "study/report/figures/win_rates.pdf").is_file()
    report = Path(folder, "study/report/index.html").read_text("utf-8")
    assert report.index("Which system is best?") < report.index("<img")
    assert Path(folder, "study/report/tables/methods.txt").is_file()
    with started("serve", "study", "--task", "compare", "--port", "0", folder=folder) as address:
        assert b"export function mount" in fetch(f"{address}/task.js").read()
    lab = ("--no-browser", "--allow-root", "--ip=127.0.0.1", "--IdentityProvider.token=check")
    with started("lab", "study", *lab, folder=folder) as address:
        kernels = json.load(fetch(f"{address}/api/kernelspecs?token=check"))["kernelspecs"]
        assert Path(kernels["python3"]["spec"]["argv"][0]).parent == Path(sys.executable).parent
        assert fetch(f"{address}/api/contents/notebooks/02_agreement.ipynb?token=check").status == 200
print("The installed package works.")
