"""Tiny's IR as it stands, for passes that are written for it. A block's handle is its label.

The host inherits from nothing. Each group of methods is one of `looppm.protocols`.
"""

from dataclasses import replace

from looppm.analyses import reverse_postorder

from .ir import ARITHMETIC, Function, Instruction, Program, jump


class TinyHost:
    # Host: enough for dominators, loops and passes of our own

    def functions(self, program: Program) -> Program:
        return program

    def entry(self, function: Function) -> str:
        return function.entry

    def successors(self, function: Function, label: str) -> tuple[str, ...]:
        return function.blocks[label][-1].targets

    def blocks(self, function: Function) -> list[str]:
        return list(function.blocks)

    # EdgeSplitting: loop-simplify

    def insert_block(self, function: Function, name: str, sources: list[str], target: str) -> str:
        label = function.add_block(name, jump(target))
        for source in sources:
            retarget(function.blocks[source], {target: label})
        return label

    # InstructionAccess: dce and licm

    def instructions(self, function: Function, label: str) -> list[Instruction]:
        return function.blocks[label]

    def inputs(self, function: Function) -> tuple[str, ...]:
        return function.parameters

    def operands(self, instruction: Instruction) -> list[str]:
        return [operand for operand in instruction.operands if isinstance(operand, str)]

    def results(self, instruction: Instruction) -> list[str]:
        return [instruction.result] if instruction.result else []

    def is_pure(self, instruction: Instruction) -> bool:
        if instruction.opcode in ("/", "%"):
            return instruction.is_safe_division
        return instruction.opcode in ARITHMETIC or instruction.opcode == "copy"

    def move_instruction(
        self, function: Function, instruction: Instruction, source: str, target: str
    ) -> None:
        self.remove_instruction(function, instruction, source)
        function.blocks[target].insert(-1, instruction)

    def remove_instruction(self, function: Function, instruction: Instruction, label: str) -> None:
        code = function.blocks[label]
        del code[position(instruction, code)]

    # Printing: -print-changed

    def print_function(self, function: Function) -> str:
        return "".join(
            f"{label}:\n" + "".join(f"  {instruction}\n" for instruction in function.blocks[label])
            for label in reverse_postorder(self, function)
        )


def position(instruction: Instruction, code: list[Instruction]) -> int:
    # `code.index` would stop at an earlier instruction that is merely equal.
    return next(index for index, each in enumerate(code) if each is instruction)


def retarget(code: list[Instruction], labels: dict[str, str]) -> None:
    targets = tuple(labels.get(target, target) for target in code[-1].targets)
    code[-1] = replace(code[-1], targets=targets)
