"""Checks of what passes do to a program."""

import lazy_loader

# The checks of hosts and claims need no LLVM reader, as the runner does. See `__init__.pyi`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
