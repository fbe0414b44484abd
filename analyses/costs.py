"""The cost model: how much room code takes, and how long it runs.

A pass that copies code asks for its *size*, and one that makes code run more or less often asks
for its *time*. Both are counted in simple instructions, such as an addition, and both rest on
`Dialect.cost`, so an IR that must spell out an operation makes it dearer for every pass at once.

The two differ where a machine has a short instruction that is slow, as for a multiplication, and
where it folds one operation into the next, as it does with most addresses.
"""

from looppm.fold import Expression
from looppm.ir import BOOLEAN, Constant, Dialect, Instruction, Type, opcodes

__all__ = ["can_make", "code_size", "has_immediates", "is_native", "of_operation", "running_time"]

_ABSORBED = frozenset({"getelementptr", "trunc", "zext", "sext", "bitcast", "ptrtoint", "inttoptr"})
"""One instruction of each of these usually becomes part of the instruction that uses it."""
_SHORT_BUT_SLOW = frozenset({"mul", "fdiv", "frem", "call"})
_FREE_SCALES = (1, 2, 4, 8)
"""Machines multiply an index by these as part of an address."""
_TYPED_BY_OPERAND = opcodes.COMPARISONS | opcodes.CASTS | {"store", "switch"}
_UNSIGNED_ORDERS = frozenset({"ult", "ule", "ugt", "uge"})


def code_size(instruction: Instruction) -> int:
    """Roughly how many machine instructions each copy of `instruction` adds to the program."""
    match instruction.opcode, instruction.operands:
        case "store", [_, Instruction(opcode="getelementptr", operands=[*_, index])]:
            return 1 if isinstance(index, Constant) else 2
        case "call", [_, _, _, *_]:
            return 2
        case opcode, _ if opcode in _SHORT_BUT_SLOW:
            return 1
        case opcode, _ if opcode in _ABSORBED:
            return max(_cost(instruction) - 1, 0)
    return _cost(instruction)


def running_time(instruction: Instruction) -> int:
    """Roughly how long `instruction` takes each time it runs, not counting what it calls."""
    if instruction.opcode == "getelementptr" and instruction.element_type:
        dialect = instruction.block.function.dialect
        offset = dialect.layout.offset_of(instruction.element_type, instruction.operands[1:])
        for index, stride in offset.scaled if offset else ():
            if stride not in _FREE_SCALES:
                return max(_cost(instruction), dialect.cost("mul", index.type) or 0)
    return _cost(instruction)


def can_make(dialect: Dialect, opcode: str, type: Type) -> bool:
    """Whether the IR can express the operation at any price. If not, no pass may make one."""
    return dialect.cost(opcode, type) is not None


def is_native(dialect: Dialect, opcode: str, type: Type) -> bool:
    """Whether the operation costs no more than on a usual machine, so it need not be avoided."""
    cost, usual = dialect.cost(opcode, type), Dialect.cost(dialect, opcode, type)
    return cost is not None and usual is not None and cost <= usual


def of_operation(dialect: Dialect, operation: Instruction | Expression) -> int | None:
    """What `Dialect.cost` says of an operation that exists or is proposed."""
    opcode = operation.opcode
    type = operation.operands[0].type if opcode in _TYPED_BY_OPERAND else operation.type
    if opcode == "icmp" and operation.predicate in _UNSIGNED_ORDERS:
        opcode = "icmp.unsigned"
    elif opcode == "icmp" and operation.predicate in ("eq", "ne"):
        opcode = "icmp.equality"
    return dialect.cost(opcode, type)


def has_immediates(dialect: Dialect) -> bool:
    """Whether a number can be an operand. If not, each takes an instruction of its own."""
    return is_native(dialect, "constant", BOOLEAN)


def _cost(instruction: Instruction) -> int:
    if instruction.is_jump:
        return 0  # Most jumps go to the block that is laid out next.
    cost = of_operation(instruction.block.function.dialect, instruction)
    # What no pass may make can still have come with the input.
    return 1 if cost is None else cost
