"""The input of a tool that must not edit it: its host, and copies that leave it as it was."""

from copy import deepcopy
from typing import Any

from looppm.core.errors import HostError
from looppm.hosts import default_host


def host_of(module: Any, host: Any) -> Any:
    """`host` or, if that is None, the one that looppm has for `module`."""
    if host is None and isinstance(module, str | list):
        raise HostError(
            f"the module comes after the passes, and cannot be a {type(module).__name__}; "
            "read a file with looppm.llvm.read, or text with looppm.llvm.parse"
        )
    return default_host(module) if host is None else host


def copy_module(module: Any, host: Any) -> Any:
    """A copy that shares nothing a pass can edit: the host's own, if it has a `copy` method."""
    return getattr(host, "copy", deepcopy)(module)
