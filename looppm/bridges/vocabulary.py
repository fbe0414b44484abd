"""A bridge's tables, checked and indexed in both directions.

A *meaning* is one of the names below, and a *spelling* is the bridge's opcode for it. Most meanings
are neutral opcodes of the SSA core; a comparison goes by its predicate.

Invariant: different types of the bridge are different types of the core, so each can be given back.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from looppm.bridges.bridge import Bridge, blaming
from looppm.bridges.code import Operation
from looppm.core.errors import HostError, did_you_mean
from looppm.ir import (
    BOOLEAN,
    FloatConstant,
    FloatType,
    IntegerConstant,
    IntegerType,
    OpaqueType,
    PointerType,
    Type,
    Value,
    opcodes,
    predicates,
)

ON_ANY_TYPE = frozenset(
    {"const", "copy", "phi", "select", "call", "load", "store", "offset", "slot"}
    | {"jump", "branch", "switch", "return", "unreachable"}
)
INTEGER_COMPARISONS = frozenset(predicates.OF_INTEGERS)
FLOAT_COMPARISONS = frozenset({*predicates.FLOAT_ORDERS, "ord", "uno"})
CONVERSIONS = frozenset({"trunc", "zext", "sext", "convert.signed", "convert.unsigned"})
ON_INTEGERS = opcodes.INTEGER_ARITHMETIC | INTEGER_COMPARISONS | CONVERSIONS | {"not", "neg"}
ON_FLOATS = opcodes.FLOAT_ARITHMETIC | FLOAT_COMPARISONS | {"fneg"}

_SIGNED = frozenset({"sdiv", "srem", "ashr", "slt", "sle", "sgt", "sge", "convert.signed"})
_UNSIGNED = frozenset({"udiv", "urem", "lshr", "ult", "ule", "ugt", "uge", "convert.unsigned"})


@dataclass(frozen=True, slots=True)
class _TwinType(IntegerType):
    """An integer type that looks like another of the bridge's, as `u32` looks like `i32`."""

    number: int = 0


class Vocabulary:
    """The types and operations of one bridge."""

    def __init__(self, bridge: Bridge) -> None:
        self.bridge = bridge
        self._lifted: dict[Hashable, Type] = {}
        self._lowered: dict[Type, Any] = {}
        self._meanings: dict[Type | None, dict[Hashable, str]] = {}
        self._spellings: dict[Type | None, dict[str, Hashable]] = {}
        for theirs, table in bridge.operations.items():
            type = None if theirs is None else self.lift_type(theirs)
            for opcode, meaning in table.items():
                self._check(theirs, type, opcode, meaning)
            self._meanings[type] = dict(table)
            self._spellings[type] = {
                meaning: opcode for opcode, meaning in reversed([*table.items()])
            }
        self.typed = [each for each in self._meanings if each is not None]
        """The types that have operations of their own."""
        self.integers = [each for each in self._meanings if isinstance(each, IntegerType)]
        """The integer types that have operations."""
        self.truth = self._truth_type()
        """The type that holds a condition."""
        self.names: set[str] = set()
        """The names of variables and labels seen so far, which the IR is sure to allow."""
        if self.truth.width > 1 and any(_is_bit(each) for each in self._lowered):
            # Its `select` takes a condition of that type, which no comparison yields.
            for spellings in self._spellings.values():
                spellings.pop("select", None)
        self.index: IntegerType | None = None
        """The type of offsets, once one has been seen."""
        self.address: IntegerType | None = None
        """The type of addresses, once it has turned out that they are plain integers."""

    def lift_type(self, theirs: Any) -> Type:
        """The core's type for one of the bridge's."""
        key = theirs if isinstance(theirs, Hashable) else repr(theirs)
        if key not in self._lifted:
            with blaming(self.bridge, "lift_type", f"the type {theirs!r}"):
                type = self.bridge.lift_type(theirs)
                if not isinstance(type, Type):
                    raise HostError(f"{type!r} is no type of looppm.ir, such as IntegerType(32)")
            if type in self._lowered or (type == BOOLEAN and not self._can_branch_on(key)):
                type = _distinct(type, len(self._lowered))
            self._lifted[key], self._lowered[type] = type, theirs
        return self._lifted[key]

    def lower_type(self, type: Type) -> Any:
        """The bridge's type for one that `has_type`."""
        return self._lowered[type]

    def has_type(self, type: Type) -> bool:
        """Whether `type` stands for one of the bridge's."""
        return type in self._lowered

    @property
    def has_pointers(self) -> bool:
        """Whether some type seen so far is a pointer."""
        return any(isinstance(each, PointerType) for each in self._lowered)

    @property
    def has_typed_pointers(self) -> bool:
        """Whether some pointer seen so far knows what it points to."""
        return any(isinstance(each, PointerType) and each.pointee for each in self._lowered)

    def meaning(self, opcode: Hashable, type: Type | None = None) -> str | None:
        """What `opcode` means on a first operand of `type`."""
        general = self._meanings.get(None, {})
        return self._meanings.get(type, general).get(opcode) or general.get(opcode)

    def spelling(self, meaning: str, type: Type | None = None) -> Hashable | None:
        """The bridge's opcode for `meaning` on `type`."""
        general = self._spellings.get(None, {})
        return self._spellings.get(type, general).get(meaning, general.get(meaning))

    def is_ending(self, operation: Operation) -> bool:
        """Whether `operation` ends its block."""
        meaning = self.meaning(operation.opcode)
        has_edges = bool(operation.targets) and meaning != "phi"
        return has_edges or meaning in ("return", "unreachable")

    def number_of(self, constant: Value) -> Any:
        """An integer or float `constant` as the bridge's IR writes it."""
        if isinstance(constant, FloatConstant):
            return constant.value
        assert isinstance(constant, IntegerConstant)
        if constant.type.width == 1:
            return bool(constant.value)
        meanings = self._spellings.get(constant.type, {}).keys()
        is_unsigned = meanings.isdisjoint(_SIGNED) and not meanings.isdisjoint(_UNSIGNED)
        return constant.value if is_unsigned else constant.signed

    def has_signed_operations(self, type: Type) -> bool:
        """Whether the bridge divides, shifts or compares `type` as signed."""
        return not self._spellings.get(type, {}).keys().isdisjoint(_SIGNED)

    def _can_branch_on(self, theirs: Hashable) -> bool:
        """If not, a 1-bit type is no place for the conditions that passes make."""
        meanings = self.bridge.operations.get(theirs, {}).values()
        return not self.bridge.compares_in_branches or not {"eq", "ne"}.isdisjoint(meanings)

    def _truth_type(self) -> IntegerType:
        if self.bridge.truth_type is None:
            for theirs, type in self.bridge.types.items():
                if type == BOOLEAN:
                    self.lift_type(theirs)
            numbers = [each for each in self.integers if each.width > 1]
            return BOOLEAN if self.has_type(BOOLEAN) or not numbers else numbers[0]
        type = self.lift_type(self.bridge.truth_type)
        if not isinstance(type, IntegerType):
            raise HostError(f"{self._name}.truth_type must be an integer type, but is a {type}")
        return type

    def _check(self, theirs: Any, type: Type | None, opcode: Hashable, meaning: str) -> None:
        allowed = ON_ANY_TYPE
        if isinstance(type, IntegerType | FloatType):
            allowed |= ON_INTEGERS if isinstance(type, IntegerType) else ON_FLOATS
        elif isinstance(type, PointerType):
            allowed |= INTEGER_COMPARISONS
        if meaning in allowed:
            return
        if meaning not in ON_INTEGERS | ON_FLOATS:
            cause = f"there is no meaning '{meaning}'{did_you_mean(str(meaning), allowed)}"
        elif type is None:
            cause = f"'{meaning}' belongs under the type that it works on"
        else:
            cause = f"'{meaning}' does not apply to {type}, which is what `types` makes of it"
        raise HostError(f"{self._name}.operations[{theirs!r}][{opcode!r}]: {cause}")

    @property
    def _name(self) -> str:
        return type(self.bridge).__name__


def _is_bit(type: Type) -> bool:
    return isinstance(type, _TwinType) and type.width == 1


def _distinct(type: Type, number: int) -> Type:
    if isinstance(type, IntegerType):
        return _TwinType(type.width, type.is_signed, number)
    if isinstance(type, PointerType):
        return replace(type, tag=number)
    return OpaqueType(f"{type}.{number}")
