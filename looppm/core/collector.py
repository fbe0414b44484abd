"""Keeping Python's cycle collector out of the way while a large structure is built.

The collector starts after every few hundred new objects, and now and then looks at all the old ones
too. Building a module or a tree makes no garbage, so that work, often half of the time, is in vain.

Invariant: no pass, listener or method of a host runs during a pause.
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
