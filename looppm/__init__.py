"""LLVM's new pass manager as a Python library, for any IR.

Each name is imported on first use, so a program pays only for the layers that it touches.
`__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
