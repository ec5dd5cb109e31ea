"""`hlstudy export`."""

from argparse import Namespace

from hlstudy.export.folder import export
from hlstudy.export.tables import Extras
from hlstudy.paths import StudyPaths


def main(options: Namespace) -> None:
    extras = Extras(options.free_text, options.profiles, options.extra_columns)
    export(StudyPaths.of(options.study), options.folder, extras)
    print(f"Wrote {options.folder}. Read its DATASHEET.md, and add a licence, before you publish it.")
