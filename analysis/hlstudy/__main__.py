"""``python -m hlstudy``."""

import sys

from hlstudy.cli import main

if __name__ == "__main__":
    sys.exit(main())
