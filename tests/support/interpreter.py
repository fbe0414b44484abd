"""A small interpreter for integer code, which knows about poison and does not use the folder.

A value is its bits as an unsigned number, or None if it is poison. A pointer is a number too, and
`getelementptr` must step over bytes. Calls do nothing but show in the run's `calls`.
"""

import operator
from dataclasses import dataclass, field
from fractions import Fraction

from looppm.ir import IntegerConstant, NullConstant
from support.semantics import signed

RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
WRAPPING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
ON_BITS = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "lshr": operator.rshift,
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "umin": min,
    "umax": max,
}
ON_SIGNED = {
    "smin": min,
    "smax": max,
    "sdiv": lambda a, b: int(Fraction(a, b)),
    "srem": lambda a, b: a - b * int(Fraction(a, b)),
}


def compare(predicate, left, right, width):
    if predicate[0] == "s":
        left, right = signed(left, width), signed(right, width)
    return RELATIONS[predicate[-2:]](left, right)


@dataclass
class Run:
    """`ending` is "returned", "endless", or "undefined" after a branch on poison."""

    values: dict
    ending: str = "endless"
    result: int | None = None
    calls: list = field(default_factory=list)
    trace: list = field(default_factory=list)
    """Each block that was run, with all the values as they were at its end."""

    @property
    def observed(self):
        """The result, and then the arguments of each call."""
        return [self.result, *(value for call in self.calls for value in call)]


class Interpreter:
    """Runs `function`. Freezing poison yields `frozen`."""

    def __init__(self, function, frozen=-3):
        self.function, self.frozen = function, frozen
        self.width_of = function.dialect.layout.width_of
        self.code = {
            block: (block.phis, [self._compile(each) for each in block if not each.is_phi][:-1])
            for block in function.blocks
        }

    def run(self, arguments, most_blocks):
        run = Run(dict(zip(self.function.arguments, arguments, strict=True)))
        values, source, block = run.values, None, self.function.entry
        for _ in range(most_blocks):
            self.note_block(block)
            phis, steps = self.code[block]
            values.update([(phi, _get(values, phi.value_from(source))) for phi in phis])
            for instruction, operands, compute in steps:
                inputs = [_get(values, operand) for operand in operands]
                if compute is None:
                    run.calls.append(inputs)
                else:
                    values[instruction] = compute(*inputs)
            run.trace.append((block, dict(values)))
            last = block.terminator
            choice = _get(values, last.operands[0]) if last.operands else 1
            if last.opcode == "ret":
                run.ending, run.result = "returned", choice
                break
            if choice is None or last.opcode == "unreachable":
                run.ending = "undefined"
                break
            source, block = block, last.blocks[1 - choice]
        return run

    def note_block(self, block):
        """A subclass may want to know that `block` is about to run."""

    def _compile(self, instruction):
        opcode, operands = instruction.opcode, instruction.operands
        if opcode == "call":
            return instruction, operands[1:], None
        if not instruction.blocks and opcode not in ("ret", "unreachable"):
            return instruction, operands, self._meaning(instruction)
        return None

    def _meaning(self, instruction):
        modulus = 1 << self.width_of(instruction.type)
        if instruction.opcode == "freeze":
            return lambda value: self.frozen % modulus if value is None else value
        if instruction.opcode == "select":
            return lambda choice, *arms: None if choice is None else arms[1 - choice]
        compute = _operation(instruction, [self.width_of(o.type) for o in instruction.operands])

        def strictly(*inputs):
            result = None if None in inputs else compute(*inputs)
            return None if result is None else result % modulus

        return strictly


def _get(values, value):
    if isinstance(value, IntegerConstant):
        return value.value
    return 0 if isinstance(value, NullConstant) else values.get(value)


def _operation(instruction, widths):
    opcode, flags, width = instruction.opcode, instruction.flags, widths[0]
    if opcode == "icmp":
        return lambda a, b: compare(instruction.predicate, a, b, width)
    if opcode in WRAPPING:
        return lambda a, b: _checked(WRAPPING[opcode], a, b, width, flags)
    if opcode == "shl":
        return lambda a, b: _checked(lambda x, _: x << b, a, 0, width, flags)
    if opcode in ON_SIGNED:
        return lambda a, b: ON_SIGNED[opcode](signed(a, width), signed(b, width))
    if opcode == "getelementptr":
        return lambda a, b: _address(a + signed(b, widths[1]), width, flags)
    if opcode == "sext":
        return lambda a: signed(a, width)
    if opcode in ("zext", "trunc", "ptrtoint"):
        return lambda a: None if "nneg" in flags and signed(a, width) < 0 else a
    return ON_BITS[opcode]


def _checked(operation, left, right, width, flags):
    result = operation(left, right)
    if "nuw" in flags and result >> width:
        return None
    exact = operation(signed(left, width), signed(right, width))
    return None if "nsw" in flags and exact != signed(result % (1 << width), width) else result


def _address(address, width, flags):
    return None if "inbounds" in flags and address >> width else address
