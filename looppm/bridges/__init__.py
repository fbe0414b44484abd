"""Bridges: every pass on your own IR, by lifting it into `looppm.ir` and lowering it back."""

import lazy_loader

# Every run asks whether its host is a `Bridge`, and should not load the rest for that.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
