"""The events that listeners receive."""

from looppm.core.events import *  # noqa: F403
from looppm.core.events import __all__ as __all__
