"""Running the IR, and counting what that costs.

Numbers are 64 bits wide and wrap. Dividing by zero traps, and an optimizer must keep that trap.
Reading a variable that has no value traps too; an optimizer may drop such a read, but not add one.
"""

from collections.abc import Callable

from .ir import ARITHMETIC, Operand, Program, wrap


class TrapError(Exception):
    """The program did something that has no meaning."""


class Interpreter:
    def __init__(self, program: Program, write: Callable[[int], object] = print) -> None:
        self.program = program
        self.write = write
        self.executed = 0
        """The instructions run so far. Jumps are free, as most would be after block layout."""

    def call(self, name: str, *arguments: int) -> int:
        function = self.program.get(name)
        if function is None or len(function.parameters) != len(arguments):
            raise TrapError(f"there is no function {name} with {len(arguments)} parameters")
        variables = dict(zip(function.parameters, arguments, strict=True))
        label = function.entry
        while True:
            for instruction in function.blocks[label]:
                self.executed += instruction.opcode != "jump"
                values = [read(operand, variables) for operand in instruction.operands]
                match instruction.opcode:
                    case "jump":
                        label = instruction.targets[0]
                    case "branch":
                        label = instruction.targets[0 if values[0] else 1]
                    case "return":
                        return values[0]
                    case "print":
                        self.write(values[0])
                    case "call":
                        variables[instruction.result] = self.call(instruction.callee, *values)
                    case opcode:
                        variables[instruction.result] = compute(opcode, values)


def read(operand: Operand, variables: dict[str, int]) -> int:
    if isinstance(operand, int):
        return operand
    if operand not in variables:
        raise TrapError(f"{operand} has no value")
    return variables[operand]


def compute(opcode: str, values: list[int]) -> int:
    if opcode in ("/", "%") and values[1] == 0:
        raise TrapError("division by zero")
    return values[0] if opcode == "copy" else wrap(int(ARITHMETIC[opcode](*values)))
