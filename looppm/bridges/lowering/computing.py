"""Copying the instructions that compute, with only the operations and types of the bridge.

A value whose type the bridge lacks is carried in one that it has: a condition as 0 or 1, a pointer
as an address. Where the bridge has a cheaper operation that is the same on these operands, such as
a signed division of numbers that cannot be negative, that is taken instead.
"""

from typing import Any

from looppm import ir
from looppm.analyses import range_of
from looppm.bridges.dialect import Opaque
from looppm.bridges.expansion import LOGIC, InexpressibleError
from looppm.bridges.lowering.maker import LegalFunction, Test
from looppm.bridges.text import meaning_of
from looppm.ir import BOOLEAN, Instruction, IntegerType, Value, opcodes

_SIGNED_TWINS = {"udiv": "sdiv", "urem": "srem", "umin": "smin", "umax": "smax"} | {
    f"u{order}": f"s{order}" for order in ("lt", "le", "gt", "ge")
}


class Computations:
    """What each value of the original function has become."""

    def __init__(self, make: LegalFunction) -> None:
        self._make = make
        self._dialect = make.dialect
        self._carrier = make.dialect.plans.carrier
        self.values: dict[Value, Value | Test] = {}
        self.tests: dict[Value, Test] = {}
        """Conditions that have a value, but that a branch does better to take as a test."""

    def operand(self, value: Value) -> Any:
        """The copy of `value`, which may still be a `Test`."""
        if isinstance(value, ir.LocalValue):
            return self.values[value]
        type = self._carrier(value.type)
        if isinstance(value, ir.IntegerConstant) and isinstance(type, IntegerType):
            return ir.IntegerConstant(type, value.value)
        is_number = isinstance(type, IntegerType | ir.FloatType)
        if value is self._dialect.memory or isinstance(
            value, ir.Undef | ir.Poison | ir.NullConstant
        ):
            return ir.zero_of(type) if is_number else ir.Undef(type)
        return value

    def value(self, value: Value) -> Value:
        """The copy of `value`, computed now if it was only a test."""
        return self._make.value_of(self.operand(value))

    def condition(self, value: Value) -> Any:
        """The copy of `value`, in the form that is best to branch on."""
        return self.tests.get(value) or self.operand(value)

    def compute(self, instruction: Instruction) -> Any:
        """Append what does the work of `instruction`, and return its result."""
        make, opcode, type = self._make, instruction.opcode, self._carrier(instruction.type)
        if opcode == "call":
            callee, *arguments = instruction.operands
            details = Opaque(make.spelling("call"), callee=getattr(callee, "name", ""))
            return make.append("call", details, type, list(map(self.operand, arguments)))
        operands = list(map(self.operand, instruction.operands))
        if opcode in ("opaque", "get", "set", "result"):
            copy = make.append(opcode, instruction.details, type, operands)
            copy.element_type = instruction.element_type
            return copy
        if opcode in ("load", "store"):
            return make.append(
                opcode, make.spelling(opcode, operands[-1].type), type, operands[::-1]
            )
        if opcode == "getelementptr":
            return self._offset(instruction, *operands)
        if opcode in opcodes.CASTS:
            return self._cast(instruction, operands[0])
        return operands[0] if opcode == "freeze" else self._arithmetic(instruction, operands)

    def _arithmetic(self, instruction: Instruction, operands: list[Any]) -> Any:
        make, meaning = self._make, meaning_of(instruction)
        if not operands:
            raise InexpressibleError(meaning)
        if meaning in ("true", "false"):
            return ir.IntegerConstant(make.vocabulary.truth, int(meaning == "true"))
        if instruction.operands[-1].type == BOOLEAN:
            return self._logic(instruction, meaning, operands)
        if meaning == "select":
            operands[0] = self.tests.get(instruction.operands[0], operands[0])
        meaning, operands = self._cheapest_form(instruction, meaning, operands)
        return make(meaning, *operands)

    def _cheapest_form(
        self, instruction: Instruction, meaning: str, operands: list[Any]
    ) -> tuple[str, list[Any]]:
        """An operation that the bridge has and that is the same on these operands, if one is."""
        spelling, type = self._make.vocabulary.spelling, operands[-1].type
        last = operands[-1].signed if isinstance(operands[-1], ir.IntegerConstant) else None
        if meaning == "sub" and operands[0] == ir.zero_of(type) and spelling("neg", type):
            return "neg", operands[1:]
        if spelling(meaning, type) is not None or not isinstance(type, IntegerType):
            return meaning, operands
        if meaning == "xor" and last == -1:
            return "not", operands[:1]
        are_small = all(
            range_of(each)[0] >= 0 for each in instruction.operands if each.type == type
        )
        return (_SIGNED_TWINS.get(meaning, meaning) if are_small else meaning), operands

    def _logic(self, instruction: Instruction, meaning: str, operands: list[Any]) -> Any:
        make = self._make
        match meaning, instruction.operands:
            case "xor" | "ne", [test, ir.TRUE] | [ir.TRUE, test]:
                return make("negation", self.condition(test))
            case "select", [_, _, ir.FALSE]:
                return make("both", operands[0], operands[1])
            case "select", [_, ir.TRUE, _]:
                return make("either", operands[0], operands[2])
        if meaning == "select" or make.vocabulary.spelling(meaning, BOOLEAN) is not None:
            return make(meaning, *operands)
        if meaning == "eq":
            return make("negation", make("differ", *operands))
        if meaning not in LOGIC:
            raise InexpressibleError(f"{meaning} on conditions")
        return make(LOGIC[meaning], *operands)

    def _cast(self, cast: Instruction, operand: Any) -> Any:
        make, source, type = self._make, cast.operands[0], self._carrier(cast.type)
        if cast.opcode == "bitcast" and isinstance(operand.type, ir.PointerType):
            return operand
        if source.type == BOOLEAN and isinstance(type, IntegerType):
            if cast.opcode == "zext" and type == make.vocabulary.truth:
                return make.value_of(operand)
            if operand.type != BOOLEAN or not make.dialect.plans.conversions(
                BOOLEAN, type, cast.opcode
            ):
                one = ir.IntegerConstant(type, 1 if cast.opcode == "zext" else -1)
                return make("select", self.tests.get(source, operand), one, 0)
        if cast.type == BOOLEAN and type != BOOLEAN:
            return make("ne", make("shl", operand, operand.type.width - 1), 0)
        is_signed = cast.opcode == "sext"
        return make.convert(make.value_of(operand), type, "sext" if is_signed else "zext")

    def _offset(self, address: Instruction, pointer: Value, *indices: Value) -> Value:
        make, index_type = self._make, self._make.vocabulary.index
        size = address.element_type and self._dialect.layout.allocated_size(address.element_type)
        if len(indices) != 1 or index_type is None or size is None:
            raise InexpressibleError("this kind of offset")
        index = make.convert(indices[0], index_type, "sext")
        index = index if size == 1 else make("mul", index, size)
        if isinstance(pointer.type, IntegerType):
            total: Value = (
                index if pointer == ir.zero_of(pointer.type) else make("add", pointer, index)
            )
            return total
        return make.append(
            "offset", make.spelling("offset", pointer.type), pointer.type, [pointer, index]
        )
