"""Pickling what a decorator has made of a function.

`pickle` saves a function as its name. A decorator gives that name to something else, a pass or an
analysis, so the function can no longer be found. What is saved in its place is a *stand-in* that
forwards to it, and whose name leads through the pass or analysis: `licm._stand_in`.
"""

import functools
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

_SUFFIX = "._stand_in"


def stand_in_for(function: Callable[..., Any]) -> Callable[..., Any]:
    """What a pass or analysis keeps as `_stand_in`."""

    @functools.wraps(function)
    def stand_in(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords)

    stand_in.__qualname__ += _SUFFIX
    return stand_in


def wrapper_of(function: Any) -> Any:
    """The pass or analysis that took the name of `function`, or of what it stands in for."""
    if not isinstance(function, FunctionType):
        return None
    wrapper: Any = sys.modules.get(function.__module__)
    for name in function.__qualname__.removesuffix(_SUFFIX).split("."):
        wrapper = getattr(wrapper, name, None)
    stand_in = getattr(wrapper, "_stand_in", None)
    return wrapper if function in (stand_in, getattr(stand_in, "__wrapped__", None)) else None


def picklable(function: Any) -> Any:
    """`function`, or its stand-in if a decorator has taken its name."""
    wrapper = wrapper_of(function)
    return function if wrapper is None else wrapper._stand_in


def unpickled(function: Any) -> Any:
    """The function that was given to `picklable`."""
    is_stand_in = isinstance(function, FunctionType) and function.__qualname__.endswith(_SUFFIX)
    return function.__wrapped__ if is_stand_in else function
