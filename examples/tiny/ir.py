"""Tiny's IR: labeled lists of three-address instructions, over variables that may be reassigned.

Invariant: each block ends in a `jump`, a `branch` or a `return`, and has none elsewhere.
"""

import operator
from dataclasses import dataclass

Operand = str | int
"""The name of a variable, or a number."""

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "<": operator.lt,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
}


@dataclass(frozen=True)
class Instruction:
    """Arithmetic, or one of copy, call, print, jump, branch and return."""

    opcode: str
    operands: tuple[Operand, ...] = ()
    targets: tuple[str, ...] = ()
    """The labels it may go to. A branch takes the first unless its operand is 0."""
    result: str = ""
    callee: str = ""

    @property
    def is_safe_division(self) -> bool:
        """Whether this divides by a number other than 0, and so cannot trap."""
        if self.opcode not in ("/", "%"):
            return False
        divisor = self.operands[1]
        return isinstance(divisor, int) and divisor != 0

    def __str__(self) -> str:
        words = [str(each) for each in self.operands + self.targets]
        if self.opcode in ARITHMETIC:
            text = f" {self.opcode} ".join(words)
        elif self.opcode == "call":
            text = f"{self.callee}({', '.join(words)})"
        else:
            text = f"{self.opcode} {', '.join(words)}"
        return f"{self.result} = {text}" if self.result else text


@dataclass(frozen=True)
class Function:
    """Control starts at the first block."""

    parameters: tuple[str, ...]
    blocks: dict[str, list[Instruction]]

    @property
    def entry(self) -> str:
        return next(iter(self.blocks))

    def add_block(self, hint: str, *code: Instruction) -> str:
        """Add a block and return its label, which is `hint` with a number if that is taken."""
        label, number = hint, len(self.blocks)
        while label in self.blocks:
            label, number = f"{hint}{number}", number + 1
        self.blocks[label] = list(code)
        return label


Program = dict[str, Function]


def wrap(number: int) -> int:
    """The signed 64-bit number with the same low bits."""
    return (number + 2**63) % 2**64 - 2**63


def jump(target: str) -> Instruction:
    return Instruction("jump", targets=(target,))


def branch(condition: Operand, if_true: str, if_false: str) -> Instruction:
    return Instruction("branch", (condition,), (if_true, if_false))
