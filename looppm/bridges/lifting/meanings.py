"""Translating one operation: as the neutral instructions that it means, or else as opaque.

An operation is neutral only where the core gives it the same meaning on all operands. So one whose
types do not fit is opaque, and so is a shift that may be by the width or more, which is poison in
the core but has some meaning in most IRs.
"""

from collections.abc import Sequence
from numbers import Integral, Real

from looppm import ir
from looppm.bridges.code import Constant, Effect, Operation
from looppm.bridges.dialect import BridgeDialect, Opaque, OpaqueValue
from looppm.bridges.expansion import COMPARISONS
from looppm.bridges.vocabulary import CONVERSIONS
from looppm.ir import BOOLEAN, VOID, Builder, Instruction, IntegerType, Type, Value, opcodes
from looppm.ir.types import TOKEN

_BYTE = IntegerType(8)


class Meanings:
    """Makes the instructions for the operations of one bridge."""

    def __init__(self, dialect: BridgeDialect) -> None:
        self._dialect = dialect
        self._vocabulary = dialect.vocabulary
        self._bridge = dialect.vocabulary.bridge

    def constant(self, constant: Constant, is_assigned: bool = False) -> ir.Constant:
        """A number if it is one. `is_assigned` says that it came from a `const` operation."""
        type, value = self._vocabulary.lift_type(constant.type), constant.value
        if isinstance(type, IntegerType) and isinstance(value, Integral):
            return ir.IntegerConstant(type, int(value))
        if isinstance(type, ir.FloatType) and isinstance(value, Real):
            return ir.FloatConstant(type, float(value))
        return ir.OpaqueConstant(type, OpaqueValue(value, is_assigned))

    def compute(self, builder: Builder, operation: Operation, operands: list[Value]) -> list[Value]:
        """The values of the results of an operation that ends no block."""
        types = list(map(self._vocabulary.lift_type, operation.results.values()))
        meaning = self._meaning(operation, operands)
        result = types[0] if types else VOID
        match meaning, operation.operands, list(operation.results.values()):
            case "const", [Constant(value=number)], [type]:
                return [self.constant(Constant(number, type), is_assigned=True)]
        value = None
        if meaning is not None and len(types) <= 1:
            value = self._neutral(builder, meaning, operation, operands, result)
        if value is not None:
            if isinstance(value, Instruction) and value not in operands:
                value.metadata = operation.payload
            return [value] if types else []
        is_shift = meaning in opcodes.SHIFTS
        default = Effect.TRAPS if is_shift else Effect.ANY
        opaque = self._opaque(builder, operation, operands, TOKEN if types[1:] else result, default)
        if len(types) <= 1:
            return [opaque] if types else []
        opaque.element_type = ir.StructType(tuple(types))
        parts = (Instruction("result", t, [opaque], details=n) for n, t in enumerate(types))
        return list(map(builder.insert, parts))

    def end(
        self, builder: Builder, ending: Operation, operands: list[Value], targets: list[ir.Block]
    ) -> bool:
        """End the block, or return False if `ending` has targets and no meaning."""
        returned = builder.block.function.signature.result
        match self._meaning(ending, operands), operands, targets:
            case "jump", [], [target]:
                builder.jump(target)
            case "branch", [test], [yes, no] if isinstance(test.type, IntegerType):
                builder.branch(_as_condition(builder, test), yes, no)
            case "switch", [selector, *cases], _ if _are_cases(selector, cases, targets):
                builder.insert(Instruction("switch", VOID, operands, targets))
            case meaning, [a, b], [yes, no] if meaning in COMPARISONS and a.type == b.type:
                builder.branch(_compare(builder, meaning, a, b), yes, no)
            case "return", _, [] if [e.type for e in operands or [ir.Undef(VOID)]] == [returned]:
                builder.ret(*operands)
            case "unreachable", [], []:
                builder.unreachable()
            case _, _, []:
                self._opaque(builder, ending, operands, VOID, Effect.ANY, is_terminator=True)
                builder.unreachable()
            case _:
                return False
        return True

    def _meaning(self, operation: Operation, operands: Sequence[Value]) -> str | None:
        if operation.effect is not None:
            return None
        return self._vocabulary.meaning(operation.opcode, operands[0].type if operands else None)

    def _opaque(
        self,
        builder: Builder,
        operation: Operation,
        operands: list[Value],
        type: Type,
        default: Effect,
        is_terminator: bool = False,
    ) -> Instruction:
        effect = operation.effect or self._bridge.effects.get(operation.opcode, default)
        effect = Effect.ANY if is_terminator and effect is not Effect.UNIQUE else effect
        details = Opaque(
            operation.opcode, operation.payload, effect, operation.callee, is_terminator
        )
        return builder.insert(Instruction("opaque", type, operands, details=details))

    def _neutral(
        self,
        builder: Builder,
        meaning: str,
        operation: Operation,
        operands: list[Value],
        type: Type,
    ) -> Value | None:
        types = [each.type for each in operands]
        if meaning == "call":
            return _call(builder, operation.callee, operands, type)
        if meaning in ("load", "store", "offset"):
            return self._access(builder, meaning, operands, type)
        if meaning in CONVERSIONS and len(operands) == 1:
            return _convert(builder, meaning, operands[0], type)
        if meaning in COMPARISONS and len(types) == 2 and types[0] == types[1]:
            is_integer = isinstance(type, IntegerType)
            test = _compare(builder, meaning, *operands) if is_integer else None
            return test and (
                test if type == BOOLEAN else _convert(builder, "convert.unsigned", test, type)
            )
        if meaning == "select" and types[1:] == [type, type] and self._is_testable(types[0]):
            return builder.select(_as_condition(builder, operands[0]), operands[1], operands[2])
        return self._arithmetic(builder, meaning, operands) if set(types) == {type} else None

    def _arithmetic(self, builder: Builder, meaning: str, operands: list[Value]) -> Value | None:
        match meaning, operands:
            case "copy", [value]:
                return value
            case "not", [value] if isinstance(value.type, IntegerType):
                return builder.binary("xor", value, ir.IntegerConstant(value.type, -1))
            case "neg", [value]:
                return builder.binary("sub", ir.zero_of(value.type), value)
            case "fneg", [value]:
                return builder.insert(Instruction("fneg", value.type, operands))
            case _, [a, b] if meaning in opcodes.ARITHMETIC:
                is_in_range = isinstance(b, ir.IntegerConstant) and b.value < b.type.width
                if meaning in opcodes.SHIFTS and not is_in_range:
                    return None
                return builder.binary(meaning, a, b, flags=self._promises(meaning, a.type))
        return None

    def _is_testable(self, type: Type) -> bool:
        """Whether a value of `type` can be a condition, should passes want to branch on it."""
        can_compare = isinstance(type, IntegerType) and self._dialect.plans.of("ne", type)
        return type == self._vocabulary.truth or bool(can_compare)

    def _promises(self, meaning: str, type: Type) -> list[str]:
        may_promise = meaning in ("add", "sub", "mul") and self._bridge.signed_overflow_is_undefined
        return ["nsw"] if may_promise and self._vocabulary.has_signed_operations(type) else []

    def _access(
        self, builder: Builder, meaning: str, operands: list[Value], type: Type
    ) -> Value | None:
        match meaning, operands:
            case "load", [address] if type != VOID:
                pointer = self._pointer(builder, address, type)
                return pointer and builder.load(type, pointer)
            case "store", [address, value] if type == VOID:
                pointer = self._pointer(builder, address, value.type)
                return pointer and builder.store(value, pointer)
            case "offset", [pointer, index] if isinstance(type, ir.PointerType):
                if pointer.type == type and self._is_index(index.type, type.pointee):
                    element = type.pointee or _BYTE
                    return builder.insert(
                        Instruction("getelementptr", type, operands, element_type=element)
                    )
        return None

    def _pointer(self, builder: Builder, address: Value, accessed: Type) -> Value | None:
        """`address` as a pointer to `accessed`, if the layout can tell how large that is."""
        if isinstance(address.type, ir.PointerType):
            pointee = address.type.pointee
            return address if pointee == (accessed if self._counts_elements else None) else None
        if not self._is_index(address.type, None) or self._vocabulary.has_pointers:
            return None
        self._vocabulary.address = self._vocabulary.index
        return builder.getelementptr(_BYTE, self._dialect.memory, [address])

    def _is_index(self, type: Type, pointee: Type | None) -> bool:
        """All offsets are of one type, the first that is seen, and count in one unit."""
        if not isinstance(type, IntegerType) or self._counts_elements != (pointee is not None):
            return False
        self._vocabulary.index = self._vocabulary.index or type
        return type == self._vocabulary.index

    @property
    def _counts_elements(self) -> bool:
        return self._dialect.counts_elements


def _as_condition(builder: Builder, value: Value) -> Value:
    match value:
        case Instruction(opcode="zext", operands=[test]) if test.type == BOOLEAN:
            return test
    return value if value.type == BOOLEAN else builder.icmp("ne", value, 0)


def _compare(builder: Builder, predicate: str, a: Value, b: Value) -> Value:
    is_float = isinstance(a.type, ir.FloatType)
    return builder.fcmp(predicate, a, b) if is_float else builder.icmp(predicate, a, b)


def _are_cases(selector: Value, cases: Sequence[Value], targets: Sequence[ir.Block]) -> bool:
    numbers = {e for e in cases if isinstance(e, ir.IntegerConstant) and e.type == selector.type}
    return len(numbers) == len(cases) == len(targets) - 1


def _convert(builder: Builder, meaning: str, value: Value, type: Type) -> Value | None:
    if not isinstance(value.type, IntegerType) or not isinstance(type, IntegerType):
        return None
    if type.width > value.type.width:
        cast = "sext" if meaning in ("sext", "convert.signed") else "zext"
    else:
        cast = "trunc" if type.width < value.type.width else "bitcast"
    if meaning != cast and not meaning.startswith("convert"):
        return None
    return value if type == value.type else builder.cast(cast, value, type)


def _call(builder: Builder, name: str, operands: list[Value], type: Type) -> Value | None:
    callee = builder.block.function.module.functions.get(name)
    if callee is None or type not in (VOID, callee.signature.result):
        return None
    is_fit = tuple(each.type for each in operands) == callee.signature.parameters
    return builder.call(callee, operands) if is_fit else None
