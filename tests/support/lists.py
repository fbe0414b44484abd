"""A small IR of lists, with its bridge, host and interpreter."""

import copy
import operator

from looppm import ir
from looppm.bridges import Block, Body, Bridge, Constant, Effect, Operation

PROGRAM = {
    "f": [
        ["n"],
        {
            "top": [("i", "=", [0]), ("", "goto", [], "for.test")],
            "for.test": [("more", "<", ["i", "n"]), ("", "if", ["more"], "body", "done")],
            "body": [
                *[("k", "*", ["n", "n"]), ("x", "+", ["k", "i"]), ("t", "tick", [])],
                *[("", "print", ["x", "t"]), ("i", "+", ["i", 1]), ("", "goto", [], "for.test")],
            ],
            "done": [("", "poke", ["i"]), ("a", "peek", []), ("", "return", ["a"])],
        },
    ],
    "g": [["a", "b"], {"top": [("q", "/", ["a", "b"]), ("", "return", ["q"])]}],
}


def program():
    return copy.deepcopy(PROGRAM)


class Lists(Bridge):
    types = {"int": ir.IntegerType(32)}
    operations = {
        None: {"=": "copy", "goto": "jump", "if": "branch", "return": "return"},
        "int": {"+": "add", "-": "sub", "*": "mul", "/": "sdiv", "<": "slt", "==": "eq"},
    }
    effects = {"print": Effect.OUTPUT, "peek": Effect.READS}
    has_immediates = True

    def functions(self, module):
        return module

    def read(self, function):
        parameters, blocks = function
        return Body(dict.fromkeys(parameters, "int"), "int", [Block(*b) for b in blocks.items()])

    def lift(self, instruction):
        result, opcode, operands, *targets = instruction
        operands = [Constant(x, "int") if isinstance(x, int) else x for x in operands]
        return Operation(opcode, operands, {result: "int"} if result else {}, targets)

    def lower(self, function, body):
        def instruction(operation):
            operands = [x.value if isinstance(x, Constant) else x for x in operation.operands]
            return ("".join(operation.results), operation.opcode, operands, *operation.targets)

        blocks = {block.label: [*map(instruction, block.instructions)] for block in body.blocks}
        return [list(body.parameters), blocks]

    def replace(self, module, old, new):
        module.update({name: new for name in module if module[name] is old})


class ListHost:
    def functions(self, module):
        return module

    def entry(self, function):
        return next(iter(function[1]))

    def successors(self, function, block):
        return function[1][block][-1][3:]

    def print_function(self, function):
        return repr(function)

    def insert_block(self, function, name, sources, target):
        blocks = function[1]
        while name in blocks:
            name += "_"
        for source in sources:
            last = blocks[source][-1]
            blocks[source][-1] = (*last[:3], *(name if t == target else t for t in last[3:]))
        blocks[name] = [("", "goto", [], target)]
        return name


def wrapped(number):
    return (number + 2**31) % 2**32 - 2**31


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "=": operator.pos,
    "/": lambda a, b: int(a / b),
    "<": operator.lt,
    "==": operator.eq,
}


def interpret(module, name, arguments, wrap=wrapped, **operators):
    parameters, blocks = module[name]
    values, memory, ticks = dict(zip(parameters, arguments, strict=True)), [0], iter(range(999))
    table = OPERATORS | {"print": print, "tick": ticks.__next__, "poke": memory.append}
    table |= {"peek": lambda: memory[-1], **operators}
    label = next(iter(blocks))
    while True:
        for result, opcode, operands, *targets in blocks[label]:
            given = [values[x] if isinstance(x, str) else x for x in operands]
            if opcode == "return":
                return given[0]
            if targets:
                label = targets[0] if opcode == "goto" or given[0] else targets[1]
            elif result:
                values[result] = wrap(table[opcode](*given))
            else:
                table[opcode](*given)
