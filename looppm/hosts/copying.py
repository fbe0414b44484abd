"""Copies of a module, for the tools that must leave their input as it was."""

from copy import deepcopy
from typing import Any


def copy_module(module: Any, host: Any) -> Any:
    """A copy that shares nothing a pass can edit: the host's own, if it has a `copy` method."""
    return getattr(host, "copy", deepcopy)(module)
