"""Pickling what a decorator has made of a function.

`pickle` saves a function as its name. A decorator gives that name to something else, a pass or an
analysis, and the function lives on as an attribute of that. So its name needs one more part.
"""

import sys
from types import FunctionType
from typing import Any


def wrapper_of(function: Any, attribute: str) -> Any:
    """What took the name of `function` in its module and holds it as `attribute`, or None."""
    if not isinstance(function, FunctionType):
        return None
    wrapper: Any = sys.modules.get(function.__module__)
    for name in function.__qualname__.removesuffix(f".{attribute}").split("."):
        wrapper = getattr(wrapper, name, None)
    is_holder = not isinstance(wrapper, type) and getattr(wrapper, attribute, None) is function
    return wrapper if is_holder else None


def make_findable(function: Any, attribute: str) -> None:
    """If a wrapper has taken the name of `function`, rename that after where it is now."""
    if wrapper_of(function, attribute) is not None:
        suffix = f".{attribute}"
        function.__qualname__ = function.__qualname__.removesuffix(suffix) + suffix
