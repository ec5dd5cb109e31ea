"""Imported once by the process that notebooks are forked from, so that none of them pays for start-up."""

import gc
from contextlib import suppress
from importlib import import_module


def _warm_up() -> None:
    import hlstudy
    from hlstudy.workbook.engine import shell
    from hlstudy.workbook.small_font import small_font

    for name in dir(hlstudy):
        getattr(hlstudy, name)
    for module in ("hlstudy.workbook.worker", "matplotlib.backends.backend_pdf"):
        import_module(module)
    shell()
    small_font()


# As the manual of gc.freeze advises for a process that forks.
gc.disable()
with suppress(OSError):  # On a full disk, the run says so itself.
    _warm_up()
gc.freeze()
gc.enable()
