"""Finding the first difference between a cached result and a fresh one.

Containers are compared item by item, and objects that define `==` with it. Any other object is
compared attribute by attribute, so a result class needs no `__eq__` unless it remembers answers.
"""

import dataclasses
import reprlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import zip_longest
from typing import Any

from looppm.analyses.calls.graph import CallGraph
from looppm.analyses.dominance.dominators import DominatorTree
from looppm.analyses.loop_forest.forest import LoopForest
from looppm.analyses.loop_forest.loop import Loop
from looppm.core.host import block_name
from looppm.ir import Value


class _Missing:
    """Stands for the part that only the other result has."""

    def __repr__(self) -> str:
        return "missing"


_MISSING = _Missing()


def first_difference(cached: Any, fresh: Any) -> str | None:
    """Describe where the two results disagree, or return None if they agree."""
    if isinstance(cached, DominatorTree) and isinstance(fresh, DominatorTree):
        return _dominator_difference(cached, fresh)
    if isinstance(cached, LoopForest) and isinstance(fresh, LoopForest):
        return _forest_difference(cached, fresh)
    if isinstance(cached, CallGraph) and isinstance(fresh, CallGraph):
        return cached._difference(fresh)
    pending, seen = [("the result", cached, fresh)], {}
    while pending:
        path, old, new = pending.pop()
        if old is new or (id(old), id(new)) in seen:
            continue
        seen[id(old), id(new)] = (old, new)  # Held, so that their addresses are not reused.
        parts = _parts(old, new)
        if parts is not None:
            pending += reversed([(path + step, was, now) for step, was, now in parts])
        elif not _are_equal(old, new):
            return f"{path} {_contrast(old, new)}"
    return None


def _parts(old: Any, new: Any) -> list[tuple[str, Any, Any]] | None:
    """The corresponding parts of two objects, or None if they are to be compared whole."""
    if type(old) is not type(new) or isinstance(old, Loop | Value | Enum | type):
        return None
    if isinstance(old, Mapping):
        return [(f"[{key!r}]", _item(old, key), _item(new, key)) for key in {**old, **new}]
    if isinstance(old, list | tuple):
        pairs = zip_longest(old, new, fillvalue=_MISSING)
        return [(f"[{index}]", *pair) for index, pair in enumerate(pairs)]
    if hasattr(type(old), "tolist"):  # The `==` of an array gives an array, not an answer.
        return [("", old.tolist(), new.tolist())]
    if _defines_equality(type(old)):
        return None
    if dataclasses.is_dataclass(old):
        names = [field.name for field in dataclasses.fields(old) if field.compare]
    else:
        shared = set(_attributes(new))
        names = [name for name in _attributes(old) if name in shared]
    return [(f".{name}", getattr(old, name), getattr(new, name)) for name in names]


def _item(mapping: Mapping[Any, Any], key: Any) -> Any:
    """What a reader would find under `key`. Merely reading a defaultdict adds keys to it."""
    if key in mapping or isinstance(mapping, Counter):
        return mapping[key]
    factory = mapping.default_factory if isinstance(mapping, defaultdict) else None
    return _MISSING if factory is None else factory()


def _defines_equality(kind: type) -> bool:
    """Whether `kind` has an `==` of its own, other than the one that `dataclass` generates."""
    method: Any = kind.__eq__
    is_generated = hasattr(method, "__code__") and "__create_fn__" in method.__code__.co_qualname
    return method is not object.__eq__ and not is_generated


def _attributes(value: Any) -> Iterator[str]:
    yield from getattr(value, "__dict__", ())
    for base in type(value).__mro__:
        yield from (name for name in getattr(base, "__slots__", ()) if hasattr(value, name))


def _are_equal(old: Any, new: Any) -> bool:
    if old is _MISSING or new is _MISSING:
        return False
    if isinstance(old, Loop) and isinstance(new, Loop):
        return not old.is_deleted and old.header == new.header
    return bool(old == new) or (old != old and new != new)  # Two NaNs agree.


def _contrast(old: Any, new: Any) -> str:
    if isinstance(old, set | frozenset) and isinstance(new, set | frozenset):
        # The least spelling is shown, so that the message does not depend on hashes.
        verb, members = ("lacks", new - old) if new - old else ("should not have", old - new)
        return f"{verb} {min(map(reprlib.repr, members))}"
    return f"is {reprlib.repr(old)}, but should be {reprlib.repr(new)}"


def _dominator_difference(cached: DominatorTree, fresh: DominatorTree) -> str | None:
    graph = fresh.graph

    def name(block: Any) -> str:
        return block_name(graph.host, graph.function, block)

    for block in fresh:
        if block not in cached:
            return f"block {name(block)} is missing from it"
        if cached.immediate_dominator(block) != (parent := fresh.immediate_dominator(block)):
            wanted = "none" if parent is None else name(parent)
            return f"the immediate dominator of {name(block)} should be {wanted}"
    for block in fresh:
        if set(cached.graph.successors[block]) != set(graph.successors[block]):
            return f"it was not told that the successors of {name(block)} changed"
    if cached != fresh:
        return "it still has a block that is no longer reachable"
    return None


def _forest_difference(cached: LoopForest, fresh: LoopForest) -> str | None:
    old, new = cached._shape(), fresh._shape()
    for loop in fresh:
        if loop.header not in old:
            return f"the loop at {loop.name} is missing from it"
        if old[loop.header] != new[loop.header]:
            return f"the loop at {loop.name} has other blocks, or another parent"
    return None if old.keys() == new.keys() else "it still has a loop that is gone from the CFG"
