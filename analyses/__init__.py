"""Analyses that read IR and never edit it."""

import lazy_loader

# To verify its input, a command needs dominators and little else. See `__init__.pyi`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
