"""Reading constants.

The type of a constant is always known before the constant is read. One that is a single token is
remembered by its type and spelling, so the thousandth `i32 0` costs one look-up and no memory.
"""

import re
from collections.abc import Callable

from looppm.core.errors import InputError, did_you_mean
from looppm.ir import (
    BOOLEAN,
    AggregateConstant,
    ArrayType,
    Constant,
    ConstantExpression,
    FloatConstant,
    FloatType,
    Function,
    GlobalValue,
    IntegerConstant,
    IntegerType,
    NamedStructType,
    NullConstant,
    OpaqueConstant,
    OpaqueType,
    PointerType,
    Poison,
    StructType,
    Type,
    Undef,
    VectorType,
    opcodes,
)
from looppm.ir.constants import zero_of
from looppm.ir.instruction import NO_FLAGS
from looppm.ir.types import TOKEN, member_type
from looppm.llvm import floats, syntax
from looppm.llvm.details import BlockAddress
from looppm.llvm.names import canonical, unescape
from looppm.llvm.reader.lexer import Cursor
from looppm.llvm.reader.types import INTEGER_TYPE, TypeReader
from looppm.llvm.results import result_type

# Python refuses to convert decimal numbers much longer than this.
_INTEGER = re.compile(r"-?\d{1,4000}|[us]0x[0-9a-fA-F]+")
_WIDEST_EXPANDED_SPLAT = 1024
_OF_ANY_TYPE: dict[str, Callable[[Type], Constant]] = {
    "undef": Undef,
    "poison": Poison,
    "zeroinitializer": zero_of,
}
_ANY_FLAG = NO_FLAGS.union(*syntax.FLAGS.values())
_EXPRESSIONS = syntax.COMPUTATIONS - {"freeze", "extractvalue", "insertvalue"}


class ConstantReader:
    """Reads constants at a cursor. Every global must be in `globals` before it is used."""

    def __init__(self, cursor: Cursor, types: TypeReader) -> None:
        self._cursor = cursor
        self._types = types
        self.globals: dict[str, GlobalValue] = {}
        self.block_addresses: dict[tuple[Function, str], tuple[BlockAddress, int]] = {}
        """By function and label, each address that was taken, and where it first was."""
        self._seen: dict[tuple[int, str], Constant] = {}
        self._flag_sets: dict[tuple[str, ...], frozenset[str]] = {}

    def read(self, type: Type, depth: int = 0) -> Constant:
        """Read a constant of `type`, which must have come from the type reader."""
        cursor = self._cursor
        start = cursor.position
        token = cursor.tokens[start]
        constant = self._seen.get((id(type), token))
        if constant is not None:
            cursor.position = start + 1
            return constant
        cursor.check_depth(depth)
        if token in ("[", "{", "<"):
            constant = self._read_aggregate(type, depth)
        elif token in _EXPRESSIONS:
            constant = self.read_expression(depth)
        else:
            constant = self._read_other(type, depth)
        if constant.type is not type and constant.type != type:
            raise self._types.mismatch(start, constant.type, type)
        if cursor.position == start + 1:
            self._seen[id(type), token] = constant
        return constant

    def read_global(self) -> GlobalValue:
        """Read the name of a global."""
        token = self._cursor.peek()
        if token[0] != "@":
            raise self._cursor.expected("the name of a global")
        if canonical(token) not in self.globals:
            hint = did_you_mean(token, self.globals) or "; declare it"
            raise self._cursor.error(f"{token} is not defined{hint}")
        return self.globals[canonical(self._cursor.take())]

    def _read_other(self, type: Type, depth: int) -> Constant:
        cursor = self._cursor
        start, token = cursor.position, cursor.peek()
        if token[0] == "@":
            return self.read_global()
        if token == "splat" and isinstance(type, VectorType):
            return self._read_splat(type, depth)
        if token == "blockaddress":
            return OpaqueConstant(type, self.read_block_address())
        if cursor.accept("dso_local_equivalent") or cursor.accept("no_cfi"):
            self.read_global()
        elif cursor.accept("ptrauth"):
            cursor.skip_brackets()
        elif cursor.accept("asm"):
            while cursor.peek().isalpha():
                cursor.take()
            cursor.string()
            cursor.expect(",")
            cursor.string()
        else:
            literal = _literal(cursor.take(), type)
            if literal is None:
                raise self._not_a_constant(type, start)
            return literal
        return OpaqueConstant(type, cursor.text_since(start))

    def _not_a_constant(self, type: Type, position: int) -> InputError:
        token = self._cursor.tokens[position]
        if isinstance(type, FloatType) and token.lstrip("+-")[:1].isdigit():
            cause = (
                f"{token} is not a {type}; write a number in its range with a decimal point, "
                "or the bits of one in hexadecimal"
            )
            return self._cursor.error(cause, position)
        kind = "constant" if token[0] == "%" else "value"
        return self._cursor.expected(f"a {kind} of type {type}", position)

    def _read_splat(self, type: VectorType, depth: int) -> Constant:
        cursor = self._cursor
        cursor.take()
        cursor.expect("(")
        start = cursor.position
        lane = self.read(self._types.read(), depth + 1)
        if lane.type != type.element:
            raise self._types.mismatch(start + 1, lane.type, type.element)
        cursor.expect(")")
        if type.is_scalable or type.count > _WIDEST_EXPANDED_SPLAT:
            return ConstantExpression(type, "splat", (lane,))
        return AggregateConstant(type, (lane,) * type.count)

    def _read_aggregate(self, type: Type, depth: int) -> Constant:
        cursor = self._cursor
        start = cursor.position
        shape = type.body if isinstance(type, NamedStructType) else type
        if not isinstance(shape, ArrayType | VectorType | StructType):
            raise self._not_a_constant(type, start)
        opening, closing = syntax.brackets_of(shape)
        for bracket in opening:
            cursor.expect(bracket)
        members: list[Constant] = []
        count = len(shape.fields) if isinstance(shape, StructType) else shape.count
        for _ in cursor.items(closing[0]):
            stated, position = self._types.read(), cursor.position
            wanted = member_type(shape, len(members)) or stated
            if stated is not wanted and stated != wanted:
                raise self._types.mismatch(position, stated, wanted)
            members.append(self.read(stated, depth + 1))
        for bracket in closing[1:]:
            cursor.expect(bracket)
        if len(members) != count:
            raise cursor.error(f"{type} has {count} members, but this has {len(members)}", start)
        return AggregateConstant(type, tuple(members))

    def read_block_address(self) -> BlockAddress:
        """Read `blockaddress(@function, %label)`. The label is looked up when the module ends."""
        cursor = self._cursor
        cursor.expect("blockaddress")
        cursor.expect("(")
        function = self.read_global()
        if not isinstance(function, Function):
            raise cursor.expected("a function", cursor.position - 1)
        cursor.expect(",")
        position, label = cursor.position, canonical(cursor.take())
        cursor.expect(")")
        entry = (BlockAddress(function), position)
        return self.block_addresses.setdefault((function, label), entry)[0]

    # Expressions, and the words they share with instructions

    def read_expression(self, depth: int = 0) -> ConstantExpression:
        """Read an operation on constants, which shows its own type."""
        cursor = self._cursor
        start, opcode = cursor.position, cursor.take()
        flags, details = self.read_flags(opcode), self._read_qualifier(opcode)
        cursor.expect("(")
        element_type = type = None
        if opcode == "getelementptr":
            element_type = self._types.read()
            cursor.expect(",")
        operands: list[Constant] = []
        while not operands or cursor.accept(","):
            if cursor.accept("inrange"):
                details = len(operands)
            operands.append(self.read(self._types.read(), depth + 1))
        if opcode in opcodes.CASTS and len(operands) == 1:
            cursor.expect("to")
            type = self._types.read()
        elif len(operands) in syntax.OPERAND_COUNTS[opcode]:
            type = result_type(opcode, operands, element_type)
        cursor.expect(")")
        if type is None:
            raise cursor.error(f"these operands do not suit {opcode}", start)
        return ConstantExpression(type, opcode, tuple(operands), element_type, flags, details)

    def _read_qualifier(self, opcode: str) -> str | int | None:
        cursor = self._cursor
        start = cursor.position
        if cursor.accept("inrange"):
            cursor.skip_brackets()
            return cursor.text_since(start)
        return self.read_predicate(opcode) if opcode in opcodes.COMPARISONS else None

    def read_flags(self, opcode: str) -> frozenset[str]:
        """Read the flags that `opcode` allows. Equal sets of flags are one object."""
        cursor = self._cursor
        if cursor.tokens[cursor.position] not in _ANY_FLAG:
            return NO_FLAGS
        allowed = syntax.FLAGS.get(opcode, NO_FLAGS)
        if opcode in ("sitofp", "uitofp"):
            return self._read_conversion_flags(allowed)
        words: tuple[str, ...] = ()
        while (word := cursor.tokens[cursor.position]) in allowed:
            cursor.position += 1
            words += () if word in words else (word,)
        if words not in self._flag_sets:
            is_fast = "fast" in words
            self._flag_sets[words] = opcodes.FAST_MATH_FLAGS if is_fast else frozenset(words)
        return self._flag_sets[words]

    def _read_conversion_flags(self, allowed: frozenset[str]) -> frozenset[str]:
        """LLVM 23 adds fast-math flags. They only grant liberties, and 22 could not read them."""
        words = set()
        while self._cursor.peek() in allowed | syntax.FLAGS["fadd"]:
            words.add(self._cursor.take())
        return allowed & words or NO_FLAGS

    def read_predicate(self, opcode: str) -> str:
        """Read the relation that an `icmp` or `fcmp` tests."""
        predicates = syntax.PREDICATES[opcode]
        if self._cursor.peek() not in predicates:
            raise self._cursor.expected(f"a predicate ({', '.join(predicates)})")
        return predicates[predicates.index(self._cursor.take())]


def _literal(token: str, type: Type) -> Constant | None:
    """The constant of `type` that one token stands for, if any."""
    if token in _OF_ANY_TYPE:
        return _OF_ANY_TYPE[token](type)
    match type:
        case IntegerType() if token in ("true", "false"):
            return IntegerConstant(BOOLEAN, token == "true")
        case IntegerType() if _INTEGER.fullmatch(token):
            return IntegerConstant(type, _integer(token))
        case FloatType() if (bits := floats.bits_of(token, type)) is not None:
            return FloatConstant(type, bits=bits)
        case OpaqueType(name) if INTEGER_TYPE.fullmatch(name) and _INTEGER.fullmatch(token):
            return OpaqueConstant(type, token)
        case PointerType() if token == "null":
            return NullConstant(type)
        case ArrayType() if token.startswith('c"') and token.endswith('"'):
            actual = ArrayType(IntegerType(8), len(unescape(token[2:-1])))
            return OpaqueConstant(type if actual == type else actual, token)
    return NullConstant(type) if token == "none" and type == TOKEN else None


def _integer(token: str) -> int:
    if token[0] not in "us":
        return int(token)
    value = int(token[3:], 16)
    # In `s0x...` the highest one is the sign, however many zeros precede it.
    return value - (1 << value.bit_length()) if token[0] == "s" and value else value
