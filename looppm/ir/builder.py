"""A cursor that makes instructions and puts them in a block, working out their types."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from looppm.ir.block import Block
from looppm.ir.constants import AggregateConstant, IntegerConstant, NullConstant
from looppm.ir.function import Function
from looppm.ir.instruction import Instruction
from looppm.ir.types import (
    BOOLEAN,
    VOID,
    IntegerType,
    PointerType,
    Type,
    VectorType,
    member_type,
    with_scalar,
)
from looppm.ir.values import Value, checked_value


class Builder:
    """Inserts before an instruction, or at the end of a block."""

    def __init__(self, position: Instruction | Block) -> None:
        self.block = position if isinstance(position, Block) else position.block
        """The block that it inserts into."""
        self.before = position if isinstance(position, Instruction) else None
        """The instruction that it inserts before, or None at the end of the block."""

    def insert(self, instruction: Instruction) -> Instruction:
        """Put `instruction` at the cursor. A finished block ends before its terminator."""
        before, last = self.before, self.block.last
        terminators = self.block.function.dialect.terminators
        if before is None and last and last.opcode in terminators:
            before = None if instruction.opcode in terminators else last
        return self.block.insert(instruction, before)

    def _make(self, opcode: str, type: Type, *operands: Value, **fields: Any) -> Instruction:
        return self.insert(Instruction(opcode, type, map(checked_value, operands), **fields))

    # Computations

    def binary(
        self,
        opcode: str,
        left: Value,
        right: Value | int,
        name: str = "",
        flags: Iterable[str] = (),
    ) -> Instruction:
        """Arithmetic such as "add", "smax" or "fmul". `right` may be a Python integer."""
        right = _like(left, right)
        return self._make(opcode, left.type, left, right, name=name, flags=frozenset(flags))

    def icmp(self, predicate: str, left: Value, right: Value | int, name: str = "") -> Instruction:
        """Compare integers or pointers. `right` may be a Python integer."""
        right = _like(left, right)
        type = with_scalar(left.type, BOOLEAN)
        return self._make("icmp", type, left, right, name=name, predicate=predicate)

    def fcmp(self, predicate: str, left: Value, right: Value, name: str = "") -> Instruction:
        """Compare floating-point numbers."""
        type = with_scalar(left.type, BOOLEAN)
        return self._make("fcmp", type, left, right, name=name, predicate=predicate)

    def cast(self, opcode: str, value: Value, type: Type, name: str = "") -> Instruction:
        """A conversion such as "zext" or "sitofp"."""
        return self._make(opcode, type, value, name=name)

    def select(
        self, condition: Value, if_true: Value, if_false: Value, name: str = ""
    ) -> Instruction:
        """Choose between two values without branching."""
        type = checked_value(if_true).type
        return self._make("select", type, condition, if_true, if_false, name=name)

    def freeze(self, value: Value, name: str = "") -> Instruction:
        """Turn poison or undef into one arbitrary but fixed value."""
        return self._make("freeze", checked_value(value).type, value, name=name)

    def phi(
        self, type: Type, entries: Iterable[tuple[Value, Block]] = (), name: str = ""
    ) -> Instruction:
        """A phi. It goes after the block's other phis, wherever the cursor is."""
        phi = Instruction("phi", type, name=name)
        phi.set_incoming(entries)
        return self.block.insert(phi, next((each for each in self.block if not each.is_phi), None))

    # Memory and calls

    def alloca(self, type: Type, name: str = "") -> Instruction:
        """Room on the stack for one value of `type`."""
        address = self.block.function.dialect.pointer_to(type)
        return self._make("alloca", address, name=name, element_type=type)

    def load(
        self, type: Type, pointer: Value, name: str = "", alignment: int | None = None
    ) -> Instruction:
        """Read a value of `type`. Without `alignment`, the address has the type's own."""
        return self._make("load", type, pointer, name=name, alignment=alignment)

    def store(self, value: Value, pointer: Value, alignment: int | None = None) -> Instruction:
        """Write `value`. Without `alignment`, the address has the type's own."""
        return self._make("store", VOID, value, pointer, alignment=alignment)

    def getelementptr(
        self, element_type: Type, pointer: Value, indices: Sequence[Value], name: str = ""
    ) -> Instruction:
        """The address of a part of the array of `element_type` that starts at `pointer`."""
        type = address_type(element_type, pointer, indices)
        if type is None:
            raise ValueError(f"{element_type} has no member at the indices {list(indices[1:])}")
        return self._make(
            "getelementptr", type, pointer, *indices, name=name, element_type=element_type
        )

    def call(self, callee: Function, arguments: Sequence[Value], name: str = "") -> Instruction:
        """Call a function of the module."""
        signature = callee.signature
        return self._make(
            "call", signature.result, callee, *arguments, name=name, element_type=signature
        )

    # Terminators

    def jump(self, target: Block) -> Instruction:
        """Go to `target`."""
        return self._make("br", VOID, blocks=(target,))

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> Instruction:
        """Go one of two ways."""
        return self._make("br", VOID, condition, blocks=(if_true, if_false))

    def ret(self, value: Value | None = None) -> Instruction:
        """Leave the function."""
        return self._make("ret", VOID) if value is None else self._make("ret", VOID, value)

    def unreachable(self) -> Instruction:
        """Promise that control never gets here."""
        return self._make("unreachable", VOID)


def address_type(element_type: Type, pointer: Value, indices: Sequence[Value]) -> Type | None:
    """What a `getelementptr` yields, or None if that depends on a member that does not exist."""
    type = pointer.type
    if isinstance(scalar := type.scalar, PointerType) and scalar.pointee is not None:
        member = indexed_type(element_type, indices[1:])
        if member is None:
            return None
        type = with_scalar(type, PointerType(scalar.address_space, member))
    for index in indices:
        if isinstance(index.type, VectorType):
            return with_scalar(index.type, type.scalar)
    return type


def indexed_type(aggregate: Type, indices: Sequence[Value]) -> Type | None:
    """The member of `aggregate` that `indices` reach, if any. Only a constant selects a field."""
    for index in indices:
        lane = index.members[0] if isinstance(index, AggregateConstant) and index.members else index
        unknown = 0 if isinstance(lane, NullConstant) else -1
        member = member_type(
            aggregate, lane.value if isinstance(lane, IntegerConstant) else unknown
        )
        if member is None:
            return None
        aggregate = member
    return aggregate


def _like(model: Value, operand: Value | int) -> Value:
    type = checked_value(model).type
    if isinstance(operand, int) and isinstance(type, IntegerType):
        return IntegerConstant(type, operand)
    return checked_value(operand)
