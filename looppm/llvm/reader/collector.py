"""Keeping Python's cycle collector out of the way while a module is read.

The collector starts after every few hundred new objects, and now and then looks at all the old ones
too. Reading makes hardly any garbage, so that work is in vain.

Invariant: none of a user's code runs during a pause, not even a `__hash__`.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Postpone collections. If threads overlap, the one that paused it is the one to resume it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
