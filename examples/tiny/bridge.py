"""What Tiny's instructions mean. With that, every pass of looppm runs on them.

Tiny's / and % round down, which no neutral operation does, so they are opaque: passes know only
that they may trap.
"""

from looppm import ir
from looppm.bridges import Block, Body, Bridge, Constant, Effect, Operation

from .ir import Function, Instruction, Program


class TinyBridge(Bridge):
    has_immediates = True
    types = {"int": ir.IntegerType(64)}
    operations = {
        None: {opcode: opcode for opcode in ("copy", "call", "jump", "branch", "return")},
        "int": {"+": "add", "-": "sub", "*": "mul", "<": "slt", ">": "sgt", "==": "eq", "!=": "ne"},
    }
    effects = {"/": Effect.TRAPS, "%": Effect.TRAPS, "print": Effect.OUTPUT}

    def functions(self, program: Program) -> Program:
        return program

    def read(self, function: Function) -> Body:
        blocks = [Block(label, code) for label, code in function.blocks.items()]
        return Body(dict.fromkeys(function.parameters, "int"), "int", blocks)

    def lift(self, instruction: Instruction) -> Operation:
        return Operation(
            instruction.opcode,
            [Constant(x, "int") if isinstance(x, int) else x for x in instruction.operands],
            {instruction.result: "int"} if instruction.result else {},
            instruction.targets,
            callee=instruction.callee,
            effect=Effect.PURE if instruction.is_safe_division else None,
        )

    def lower(self, function: Function, body: Body) -> Function:
        blocks = {block.label: list(map(instruction, block.instructions)) for block in body.blocks}
        return Function(tuple(body.parameters), blocks)

    def replace(self, program: Program, old: Function, new: Function) -> None:
        program.update({name: new for name in program if program[name] is old})


def instruction(operation: Operation) -> Instruction:
    return Instruction(
        str(operation.opcode),
        tuple(x.value if isinstance(x, Constant) else x for x in operation.operands),
        tuple(operation.targets),
        result=next(iter(operation.results), ""),
        callee=operation.callee,
    )
