"""A cursor that makes instructions and puts them in a block, working out their types.

A Python number may stand for any operand whose type follows from the others or from its place.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from looppm.ir.block import Block
from looppm.ir.constants import (
    AggregateConstant,
    Constant,
    GlobalVariable,
    IntegerConstant,
    NullConstant,
    constant_of,
    pointer_cast,
)
from looppm.ir.function import Function
from looppm.ir.instruction import Instruction
from looppm.ir.types import (
    BOOLEAN,
    VOID,
    ArrayType,
    FloatType,
    FunctionType,
    IntegerType,
    PointerType,
    Type,
    VectorType,
    member_type,
    with_scalar,
)
from looppm.ir.values import Value, checked_value

Operand = Value | float
"""A value, or a Python integer, float or bool."""

_BYTE, _INT32, _INT64 = IntegerType(8), IntegerType(32), IntegerType(64)


class Builder:
    """Inserts before an instruction, or at the end of a block.

    An operand may be a Python number wherever its type can be told. See `constant_of`.
    """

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
        self, opcode: str, left: Operand, right: Operand, name: str = "", flags: Iterable[str] = ()
    ) -> Instruction:
        """Arithmetic such as "add", "smax" or "fmul"."""
        left, right = _alike(left, right)
        return self._make(opcode, left.type, left, right, name=name, flags=frozenset(flags))

    def icmp(self, predicate: str, left: Operand, right: Operand, name: str = "") -> Instruction:
        """Compare integers or pointers."""
        return self._compare("icmp", predicate, *_alike(left, right), name)

    def fcmp(self, predicate: str, left: Operand, right: Operand, name: str = "") -> Instruction:
        """Compare floating-point numbers."""
        return self._compare("fcmp", predicate, *_alike(left, right), name)

    def _compare(
        self, opcode: str, predicate: str, left: Value, right: Value, name: str
    ) -> Instruction:
        type = with_scalar(left.type, BOOLEAN)
        return self._make(opcode, type, left, right, name=name, predicate=predicate)

    def cast(self, opcode: str, value: Value, type: Type, name: str = "") -> Instruction:
        """A conversion such as "zext" or "sitofp"."""
        return self._make(opcode, type, value, name=name)

    def select(
        self, condition: Operand, if_true: Operand, if_false: Operand, name: str = ""
    ) -> Instruction:
        """Choose between two values without branching."""
        choices = _alike(if_true, if_false)
        return self._make("select", choices[0].type, _as(BOOLEAN, condition), *choices, name=name)

    def extractvalue(self, aggregate: Value, indices: Sequence[int], name: str = "") -> Instruction:
        """A member of an array or structure."""
        type, constants = _member_path(aggregate, indices)
        return self._make("extractvalue", type, aggregate, *constants, name=name)

    def insertvalue(
        self, aggregate: Value, member: Operand, indices: Sequence[int], name: str = ""
    ) -> Instruction:
        """An array or structure like `aggregate`, but with another `member` at `indices`."""
        type, constants = _member_path(aggregate, indices)
        operands = (aggregate, _as(type, member), *constants)
        return self._make("insertvalue", aggregate.type, *operands, name=name)

    def extractelement(self, vector: Value, index: Operand, name: str = "") -> Instruction:
        """One lane of a vector."""
        type = checked_value(vector).type.scalar
        return self._make("extractelement", type, vector, _as(_INT32, index), name=name)

    def insertelement(
        self, vector: Value, lane: Operand, index: Operand, name: str = ""
    ) -> Instruction:
        """A vector like `vector`, but with another `lane` at `index`."""
        operands = (vector, _as(checked_value(vector).type.scalar, lane), _as(_INT32, index))
        return self._make("insertelement", vector.type, *operands, name=name)

    def freeze(self, value: Value, name: str = "") -> Instruction:
        """Turn poison or undef into one arbitrary but fixed value."""
        return self._make("freeze", checked_value(value).type, value, name=name)

    def phi(
        self, type: Type, entries: Iterable[tuple[Operand, Block]] = (), name: str = ""
    ) -> Instruction:
        """A phi. It goes after the block's other phis, wherever the cursor is."""
        phi = Instruction("phi", type, name=name)
        phi.set_incoming((_as(type, value), block) for value, block in entries)
        return self.block.insert(phi, next((each for each in self.block if not each.is_phi), None))

    # Memory and calls

    def alloca(self, type: Type, name: str = "") -> Instruction:
        """Room on the stack for one value of `type`."""
        dialect = self.block.function.dialect
        address = dialect.pointer_to(type)
        if (space := dialect.symbols.stack_address_space()) is not None:
            address = replace(address, address_space=space)
        return self._make("alloca", address, name=name, element_type=type)

    def stack_slot(self, type: Type, name: str = "") -> Instruction:
        """An `alloca` at the top of the function, wherever the cursor is. A loop pass may add one.

        It is allocated once for each call, and `mem2reg` can promote it.
        """
        entry = self.block.function.entry or self.block
        return Builder(entry.insertion_point or entry).alloca(type, name)

    def load(
        self, type: Type, pointer: Value, name: str = "", alignment: int | None = None
    ) -> Instruction:
        """Read a value of `type`. Without `alignment`, the address has the type's own."""
        return self._make("load", type, pointer, name=name, alignment=alignment)

    def store(self, value: Operand, pointer: Value, alignment: int | None = None) -> Instruction:
        """Write `value`. Without `alignment`, the address has the type's own.

        A number takes its type from the slot, variable or `getelementptr` that `pointer` is.
        """
        value = _as(_stored_type(checked_value(pointer)), value)
        return self._make("store", VOID, value, pointer, alignment=alignment)

    def getelementptr(
        self, element_type: Type, pointer: Value, indices: Sequence[Operand], name: str = ""
    ) -> Instruction:
        """The address of a part of the array of `element_type` that starts at `pointer`."""
        values: list[Value] = []
        for index in indices:
            outer = indexed_type(element_type, values[1:])
            is_field = bool(values) and not isinstance(outer, ArrayType | VectorType)
            values.append(_as(_INT32 if is_field else _index_type(index), index))
        type = address_type(element_type, checked_value(pointer), values)
        if type is None or indexed_type(element_type, values[1:]) is None:
            raise ValueError(f"{element_type} has no member at the indices {values[1:]}")
        return self._make(
            "getelementptr", type, pointer, *values, name=name, element_type=element_type
        )

    def transfer(
        self, opcode: str, destination: Value, source: Operand, length: Operand
    ) -> Instruction:
        """A "memcpy" or "memmove" of `length` bytes, or a "memset", whose `source` is a byte."""
        source = _as(_BYTE if opcode == "memset" else None, source)
        return self._make(opcode, VOID, destination, source, _as(_INT64, length))

    def call(
        self,
        callee: Value,
        arguments: Sequence[Operand],
        name: str = "",
        *,
        signature: FunctionType | None = None,
    ) -> Instruction:
        """Call a function. Any other address, or a call as another type, needs a `signature`."""
        if signature is None:
            if not isinstance(callee, Function):
                raise TypeError(f"{callee!r} is not a function; say how to call it with signature=")
            signature = callee.signature
        elif isinstance(callee, Constant):
            callee = pointer_cast(callee, signature)
        types = dict(enumerate(signature.parameters))
        values = [_as(types.get(index), each) for index, each in enumerate(arguments)]
        return self._make(
            "call", signature.result, callee, *values, name=name, element_type=signature
        )

    # Terminators

    def jump(self, target: Block) -> Instruction:
        """Go to `target`."""
        return self._make("br", VOID, blocks=(target,))

    def branch(self, condition: Operand, if_true: Block, if_false: Block) -> Instruction:
        """Go one of two ways."""
        return self._make("br", VOID, _as(BOOLEAN, condition), blocks=(if_true, if_false))

    def switch(self, selector: Value, default: Block, cases: Mapping[int, Block]) -> Instruction:
        """Go to the block of the case that equals `selector`, or else to `default`."""
        values = [constant_of(checked_value(selector).type, case) for case in cases]
        return self._make("switch", VOID, selector, *values, blocks=(default, *cases.values()))

    def ret(self, value: Operand | None = None) -> Instruction:
        """Leave the function."""
        if value is None:
            return self._make("ret", VOID)
        return self._make("ret", VOID, _as(self.block.function.signature.result, value))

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


def member_at(aggregate: Type, indices: Sequence[Value]) -> Type | None:
    """The type of the member that `extractvalue` or `insertvalue` reaches, if there is one."""
    type: Type | None = aggregate
    for index in indices:
        if type is None or isinstance(type, VectorType) or not isinstance(index, IntegerConstant):
            return None
        if isinstance(type, ArrayType) and index.value >= type.count:
            return None
        type = member_type(type, index.value)
    return type


def _member_path(aggregate: Value, indices: Sequence[int]) -> tuple[Type, list[Constant]]:
    """The type of the member at `indices`, and those as operands."""
    constants = [constant_of(_INT32, index) for index in indices]
    type = member_at(checked_value(aggregate).type, constants)
    if type is None or not indices:
        raise ValueError(f"{aggregate.type} has no member at the indices {list(indices)}")
    return type, constants


def _as(type: Type | None, operand: Operand) -> Value:
    """`operand` as a value. A number becomes a constant of `type`, if that is known."""
    if isinstance(operand, Value):
        return operand
    if type is None:
        raise TypeError(
            f"{operand!r} is not a value of the IR, and nothing here tells its type; "
            f"write constant_of(type, {operand!r})"
        )
    return constant_of(type, operand)


def _alike(first: Operand, second: Operand) -> tuple[Value, Value]:
    """Two operands of one type."""
    if isinstance(first, Value):
        return first, _as(first.type, second)
    if isinstance(first, bool) and isinstance(second, bool):
        second = constant_of(BOOLEAN, second)
    second = _as(None, second)
    return _as(second.type, first), second


def _index_type(index: Operand) -> Type:
    """Indices are signed. Not every IR has 64-bit integers, so those are used only if needed."""
    return _INT32 if isinstance(index, Value) or -(1 << 31) <= index < 1 << 31 else _INT64


def _stored_type(pointer: Value) -> Type | None:
    """The type of the number or vector that `pointer` was made to hold, if that is plain."""
    match pointer:
        case Value(type=PointerType(pointee=Type() as pointee)):
            type: Type | None = pointee
        case GlobalVariable():
            type = pointer.value_type
        case Instruction(opcode="alloca"):
            type = pointer.element_type
        # An offset in bytes may lead to anything.
        case Instruction(opcode="getelementptr", element_type=Type() as element) if (
            element != _BYTE
        ):
            type = indexed_type(element, pointer.operands[2:])
        case _:
            return None
    return type if isinstance(type, IntegerType | FloatType | PointerType | VectorType) else None
