"""A workbook for studies of text highlighting. Names load on first use, so importing is instant."""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
