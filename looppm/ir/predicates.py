"""How the predicates of comparisons relate to each other.

An integer predicate is "eq", "ne", or a sign ("s" or "u") and an order. A float predicate starts
with "o" if it is false on NaN, and with "u" if it is true there.
"""

__all__ = ["float_inverse", "inverse", "swapped"]

OF_INTEGERS = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
FLOAT_ORDERS = tuple(nan + each for nan in "ou" for each in ("eq", "ne", "lt", "le", "gt", "ge"))
"""The float predicates other than "ord", "uno", "true" and "false"."""

_SWAPPED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_OPPOSITE = {"lt": "ge", "ge": "lt", "gt": "le", "le": "gt", "eq": "ne", "ne": "eq"}
_FLOAT_OPPOSITE = {"ord": "uno", "uno": "ord", "true": "false", "false": "true"}


def swapped(predicate: str) -> str:
    """The predicate that gives the same answer when the operands change places."""
    return predicate[:-2] + _SWAPPED.get(predicate[-2:], predicate[-2:])


def inverse(predicate: str) -> str:
    """The integer predicate that gives the opposite answer."""
    return predicate[:-2] + _OPPOSITE[predicate[-2:]]


def float_inverse(predicate: str) -> str:
    """The float predicate that gives the opposite answer, on NaN too."""
    if predicate in _FLOAT_OPPOSITE:
        return _FLOAT_OPPOSITE[predicate]
    return ("u" if predicate[0] == "o" else "o") + _OPPOSITE[predicate[1:]]
