"""Alias analysis: whether two accesses can touch the same memory.

There are three arguments for "no". The pointers may lead into different objects: two variables, or
a local whose address never escapes and a pointer that came from elsewhere. They may have the same
base, and offsets that keep them apart, as `a[i]` and `a[i + 1]` do. Or the front end may have
promised it, by the types and scopes in `tags`.

The second argument needs `i` to be the same number in both. So by default a question is about one
moment, at which each SSA value has one value. With `across=loop` it is about any two iterations of
one run of that loop, and `a[i]` may then alias `a[i + 1]`. The two questions are the same if
either pointer is invariant in the loop.

Invariant: nothing is remembered from an earlier `version` of the function, so no pass can leave
this analysis stale. Every search has a fixed limit, so starting afresh after each edit is cheap.
"""

from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar

from looppm.analyses import paths
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.memory import addresses, tags
from looppm.analyses.memory.addresses import Address
from looppm.core.analysis import Analysis, Invalidator
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import ContractError
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Argument, Function, Instruction, LocalValue, Value
from looppm.ir.pointers import Footprint, Location, Pointee, Reach, Region, Scope, Tags

_MOST_USES = 200
_ERRNO_SIZE = 4
_Subject = TypeVar("_Subject", bound=Value)
_Answer = TypeVar("_Answer")


class AliasResult(Enum):
    """How two locations are related. The values are LLVM's names."""

    NO = "NoAlias"
    MAY = "MayAlias"
    MUST = "MustAlias"
    """They start at the same address, whatever their sizes."""


class Aliasing:
    """Answers questions about the memory of one function, as it is when they are asked.

    Without `types` or `scopes`, it ignores that half of the accesses' `Tags`. Without `pointers`,
    as without LLVM's basic-aa, `alias` tells nothing from the objects and offsets.
    """

    def __init__(
        self, function: Function, *, pointers: bool = True, types: bool = True, scopes: bool = True
    ) -> None:
        self._uses_pointers = pointers
        self._uses_types, self._uses_scopes = types, scopes
        self._declarations = tags.Declarations(function)
        self._function = function
        self._facts = function.dialect.pointers
        self._version = function.version
        self._answers: dict[tuple[Any, Value], Any] = {}

    # Pointers

    def location_of(self, instruction: Instruction) -> Location | None:
        """What a load reads or a store writes; None for any other instruction."""
        is_access = instruction.opcode in ("load", "store")
        return self._facts.location_of(instruction) if is_access else None

    def underlying_objects(self, pointer: Value) -> tuple[Value, ...]:
        """The variables, arguments and other pointers that `pointer` may be derived from."""
        return self._remembered(addresses.underlying_objects, pointer)

    def pointee(self, pointer: Value) -> Pointee:
        """What the dialect knows about one of the `underlying_objects`."""
        return self._remembered(self._facts.pointee, pointer)

    def address_of(self, pointer: Value) -> Address:
        """`pointer` as a base and an offset."""
        return self._remembered(self._decompose, pointer)

    def distance(self, start: Value, end: Value) -> int | None:
        """How many bytes the pointer `end` lies after `start` at one moment, if that is fixed."""
        if start == end:
            return 0
        one, other = self.address_of(start), self.address_of(end)
        is_fixed = one.base == other.base and one.strides == other.strides
        return other.constant - one.constant if is_fixed else None

    def escapes_of(self, local: Value) -> tuple[Instruction, ...] | None:
        """The instructions that may give away an object's address; None if unknown."""
        return self._remembered(self._find_escapes, local)

    def alias(
        self, first: Location, second: Location, *, across: Loop | None = None
    ) -> AliasResult:
        """Whether two locations overlap, at one moment or `across` the iterations of a loop."""
        if first.size == 0 or second.size == 0:
            return AliasResult.NO
        if self._uses_pointers and all(
            self._are_different_objects(one, other)
            or self._is_too_small(one, second)
            or self._is_too_small(other, first)
            for one in self.underlying_objects(first.pointer)
            for other in self.underlying_objects(second.pointer)
        ):
            return AliasResult.NO
        result = AliasResult.MAY
        if self._uses_pointers:
            result = self._compare_offsets(first, second, across)
        if result is AliasResult.MAY and self._are_tags_apart(first.tags, second.tags, across):
            # Programs do read one type as another. Where that is plain to see, it keeps working.
            return result if self._plainly_overlap(first, second) else AliasResult.NO
        return result

    # Instructions

    def footprint(self, instruction: Instruction) -> Footprint:
        """The memory that `instruction` may read, and that it may write."""
        return self._remembered(self._facts.footprint, instruction)

    def may_read(
        self, instruction: Instruction, location: Location, *, across: Loop | None = None
    ) -> bool:
        """Whether `instruction` may read any of `location`."""
        if self._may_access(instruction, self.footprint(instruction).read, location, across):
            return True
        # After a long jump the function may read whatever it likes, but for its stack slots.
        return (
            self._facts.has_long_jumps()
            and instruction.effects.may_not_return
            and not all(each.is_on_stack for each in self._pointees(location))
        )

    def may_write(
        self, instruction: Instruction, location: Location, *, across: Loop | None = None
    ) -> bool:
        """Whether `instruction` may change or free any of `location`."""
        written = self.footprint(instruction).written
        may_access = self._may_access(instruction, written, location, across)
        return may_access and not self.is_constant(location)

    def may_affect(
        self, writer: Instruction, reader: Instruction, *, across: Loop | None = None
    ) -> bool:
        """Whether `writer` may change anything that `reader`, which may be a call, reads."""
        read, written = self.footprint(reader).read, self.footprint(writer).written
        return (
            min(read.reach, written.reach) > Reach.NOTHING
            or any(self.may_write(writer, each, across=across) for each in read.locations)
            or any(self._is_within(read.reach, each) for each in written.locations)
        )

    def is_constant(self, location: Location) -> bool:
        """Whether nothing may write `location` while the function runs."""
        type = location.tags.type if location.tags and self._uses_types else None
        if type and type.is_immutable:
            return True
        return all(pointee.is_constant for pointee in self._pointees(location))

    def _may_access(
        self, instruction: Instruction, region: Region, location: Location, across: Loop | None
    ) -> bool:
        """Like `_may_touch`. A call's tags cover all its `region`; those of an atomic do not."""
        if location.tags and instruction.opcode in self._function.dialect.calls:
            is_apart = self._are_tags_apart(self._facts.tags_of(instruction), location.tags, across)
            if is_apart and region.reach is not Reach.EVERYTHING:
                return False
        return self._may_touch(region, location, across=across)

    def _may_touch(self, region: Region, location: Location, *, across: Loop | None = None) -> bool:
        """Whether `region`, one half of a footprint, may include any of `location`."""
        return self._is_within(region.reach, location) or any(
            self.alias(each, location, across=across) is not AliasResult.NO
            for each in region.locations
        )

    def _is_within(self, reach: Reach, location: Location) -> bool:
        if not self._uses_pointers:
            return reach > Reach.NOTHING
        if reach is Reach.SHARED:
            return not all(map(self._never_escapes, self.underlying_objects(location.pointer)))
        if reach is Reach.ERRNO:
            is_too_large = (location.size or 0) > _ERRNO_SIZE
            return not (is_too_large or all(each.is_local for each in self._pointees(location)))
        return reach is Reach.EVERYTHING

    # Different objects

    def _pointees(self, location: Location) -> list[Pointee]:
        return [self.pointee(each) for each in self.underlying_objects(location.pointer)]

    def _are_different_objects(self, one: Value, other: Value) -> bool:
        if one == other:
            return False
        if self.pointee(one).is_distinct and self.pointee(other).is_distinct:
            return True
        if self._facts.are_apart(one, other):
            return True
        return self._is_out_of_reach(one, other) or self._is_out_of_reach(other, one)

    def _is_out_of_reach(self, local: Value, pointer: Value) -> bool:
        """Whether `local` is a local object that `pointer` cannot have got the address of."""
        if not self.pointee(local).is_local or addresses.is_derived(pointer):
            return False
        return isinstance(pointer, Argument) or self._never_escapes(local)

    def _is_too_small(self, object: Value, location: Location) -> bool:
        size = self.pointee(object).size
        return size is not None and location.size is not None and size < location.size

    def _never_escapes(self, object: Value) -> bool:
        return self.escapes_of(object) == ()

    def _find_escapes(self, local: Value) -> tuple[Instruction, ...] | None:
        if not isinstance(local, LocalValue) or not self.pointee(local).is_local:
            return None
        escapes, pending, seen, uses = [], [local], {local}, 0
        for pointer in pending:
            uses += len(pointer.users)
            if uses > _MOST_USES:
                return None
            for user in pointer.users:
                if not addresses.is_derived(user):
                    if self._facts.may_capture(user, pointer):
                        escapes.append(user)
                elif user not in seen:
                    seen.add(user)
                    pending.append(user)
        return tuple(escapes)

    # Different offsets

    def _decompose(self, pointer: Value) -> Address:
        return addresses.decompose(pointer, self._function.dialect.layout)

    def _compare_offsets(
        self, first: Location, second: Location, across: Loop | None
    ) -> AliasResult:
        def is_same(value: Value) -> bool:
            return across is None or is_invariant(value, across)

        if first.pointer == second.pointer and is_same(first.pointer):
            return AliasResult.MUST
        width = self._function.dialect.layout.width_of(first.pointer.type)
        if width is None:
            one_path, other_path = paths.path_of(first.pointer), paths.path_of(second.pointer)
            if self._facts.may_members_overlap(one_path.base) and not paths.start_alike(
                one_path, other_path, is_same
            ):
                return AliasResult.MAY
            are_apart = (
                first.size and second.size and paths.are_apart(one_path, other_path, is_same)
            )
            return AliasResult.NO if are_apart else AliasResult.MAY
        one, other = self.address_of(first.pointer), self.address_of(second.pointer)
        if one.base != other.base or not is_same(one.base):
            return AliasResult.MAY
        least, most, remainder, modulus = addresses.distance(one, other, width, is_same)
        if least == most == 0:
            return AliasResult.MUST
        if first.size is None or second.size is None:
            return AliasResult.MAY
        is_beyond = least >= second.size or most <= -first.size
        is_interleaved = second.size <= remainder <= modulus - first.size
        return AliasResult.NO if is_beyond or is_interleaved else AliasResult.MAY

    # Different tags

    def _are_tags_apart(self, one: Tags | None, other: Tags | None, across: Loop | None) -> bool:
        def holds(scope: Scope) -> bool:
            return not self._declarations.may_repeat(scope, across)

        if one is None or other is None:
            return False
        types = (one.type, other.type) if self._uses_types else (None, None)
        if types[0] and types[1] and tags.are_types_apart(types[0], types[1]):
            return True
        return self._uses_scopes and (
            tags.are_scopes_apart(one, other, holds) or tags.are_scopes_apart(other, one, holds)
        )

    def _plainly_overlap(self, first: Location, second: Location) -> bool:
        distance = self.distance(first.pointer, second.pointer)
        return distance is not None and -(second.size or 1) < distance < (first.size or 1)

    def _remembered(self, question: Callable[[_Subject], _Answer], subject: _Subject) -> _Answer:
        if self._version != self._function.version:
            self._version, self._answers = self._function.version, {}
        key = (question, subject)
        if key not in self._answers:
            self._answers[key] = question(subject)
        answer: _Answer = self._answers[key]
        return answer


class AliasAnalysis(Analysis[Aliasing]):
    """Which accesses can touch the same memory. Loop passes have it as `standard.aliasing`."""

    name = "aa"
    class_name = "AAManager"
    is_checked = False

    def run(self, function: Function, analyses: AnalysisManager) -> Aliasing:
        if not isinstance(function, Function):
            raise ContractError(
                f"alias analysis works on looppm.ir only, not on a {type(function).__name__}; "
                "write an analysis for your own IR, or translate it to looppm.ir"
            )
        return Aliasing(function)

    def invalidate(
        self, result: Aliasing, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        return preserved.is_abandoned(AliasAnalysis)
