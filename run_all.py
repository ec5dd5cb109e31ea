"""Run the workbook: the same as `hlstudy run`, on the example when given no study."""

import sys
from pathlib import Path

from hlstudy.cli import run_all

if __name__ == "__main__":
    sys.exit(run_all(Path(__file__).parent, sys.argv[1:]))
