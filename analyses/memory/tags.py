"""Telling accesses apart by their tags: the front end's word on their types and scopes.

*Types.* C lets a `float` be read as a `float` or as bytes, but never as an `int`; and one field of
a structure is never another. So two accesses meet only if one's path runs through the other's type.

*Scopes.* When a function with a `restrict` parameter is inlined, the accesses through it get a
scope, and the others are marked as apart from that scope. The promise was about one call. So it
holds only until the scope's *declaration* runs again, as it does in each iteration of a loop
around that call.
"""

from collections import defaultdict
from collections.abc import Callable

from looppm.analyses.loop_forest.loop import Loop
from looppm.ir import Block, Function, Instruction
from looppm.ir.pointers import AccessType, Scope, Tags

_MOST_BLOCKS = 64


def are_types_apart(one: AccessType, other: AccessType) -> bool:
    """Whether no memory can be accessed as both."""
    if one.ancestors[-1] != other.ancestors[-1]:
        return False  # They are types of two languages.
    return not _may_hold(one, other) and not _may_hold(other, one)


def _may_hold(outer: AccessType, inner: AccessType) -> bool:
    """Whether `outer` may reach the memory of `inner` through the type that `inner` starts at."""
    start, offset = inner.path[0]
    is_whole = start == inner.ancestors[0]
    if is_whole and start in outer.ancestors:
        return True
    return any(
        type == start and (at == offset or is_whole or type == outer.ancestors[0])
        for type, at in outer.path
    )


def are_scopes_apart(one: Tags, other: Tags, holds: Callable[[Scope], bool]) -> bool:
    """Whether, in some domain, `other` is apart from every scope of `one`, and each `holds`."""
    for domain in {scope.domain for scope in one.scopes & other.apart_from}:
        scopes = [scope for scope in one.scopes if scope.domain == domain]
        if other.apart_from.issuperset(scopes) and all(map(holds, scopes)):
            return True
    return False


class Declarations:
    """Where the scopes of one function are declared.

    They are searched for again only if one is gone or a scope is new. That is enough, because the
    accesses that are copied with a declaration do not keep its scope.
    """

    def __init__(self, function: Function) -> None:
        self._function = function
        self._by_scope: dict[Scope, list[Instruction]] = {}

    def may_repeat(self, scope: Scope, loop: Loop | None) -> bool:
        """Whether `scope` may be declared anew during a run of `loop`, or else of the function."""
        known = self._by_scope.get(scope)
        if known is None or any(each.parent is None for each in known):
            self._search()
        blocks = [each.block for each in self._by_scope.setdefault(scope, [])]
        if loop is not None:
            return any(block in loop.blocks for block in blocks)
        return len(blocks) > 1 or any(map(_may_be_in_cycle, blocks))

    def _search(self) -> None:
        facts = self._function.dialect.pointers
        found: dict[Scope, list[Instruction]] = defaultdict(list)
        for instruction in self._function.instructions():
            for scope in facts.scopes_declared_by(instruction):
                found[scope].append(instruction)
            for scope in tags.scopes if (tags := facts.tags_of(instruction)) else ():
                found.setdefault(scope, [])
        self._by_scope = dict(found)


def _may_be_in_cycle(start: Block) -> bool:
    pending, seen = [start], {start}
    for block in pending:
        if start in block.predecessors or len(seen) + len(block.predecessors) > _MOST_BLOCKS:
            return True
        pending += [each for each in block.predecessors if each not in seen]
        seen.update(block.predecessors)
    return False
