"""Imported once by the process that notebooks are forked from, so that none of them pays for start-up."""

import gc
from contextlib import suppress
from importlib import import_module


def _warm_up() -> None:
    import matplotlib.pyplot as plt

    import hlstudy
    from hlstudy.workbook.engine import shell
    from hlstudy.workbook.figure_files import figure_files

    for name in dir(hlstudy):
        getattr(hlstudy, name)
    for module in ("hlstudy.workbook.worker", "scipy.stats"):
        import_module(module)
    shell()
    # What the first figure loads and looks up then serves every notebook.
    figure, _ = plt.subplots(figsize=(1, 1))
    figure_files(figure)
    plt.close(figure)


# As the manual of gc.freeze advises for a process that forks.
gc.disable()
with suppress(OSError):  # On a full disk, the run says so itself.
    _warm_up()
gc.freeze()
gc.enable()
