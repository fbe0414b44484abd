"""The test kit: mock passes and analyses, one-line graphs, and scenarios to compare with LLVM."""

import lazy_loader

# Every run of pytest imports this package, for its plugin. The names are in `__init__.pyi`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
