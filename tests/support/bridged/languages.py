"""A family of IRs, and Bril as one of them.

A module maps names to `Body`s, and each opcode is its own meaning, so one generator and one
interpreter serve them all.
"""

from dataclasses import dataclass, replace

from looppm import ir
from looppm.bridges import Block, Body, Bridge, BrilBridge, Constant, Effect, Operation

ORDERS = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FLOAT_ORDERS = ("oeq", "olt", "ole", "ogt", "oge")
FLOAT_ARITHMETIC = ("fadd", "fsub", "fmul", "fdiv")
FEW = ("add", "mul", "slt")
USUAL = ("add", "sub", "mul", "sdiv", "eq", "slt", "sle", "sgt", "sge")
MANY = (*USUAL, "srem", "udiv", "urem", "and", "or", "xor", "shl", "lshr", "ashr", "neg", "not")
MANY += ("smin", "smax", "umin", "umax", "ne", "ult", "ule", "ugt", "uge")


@dataclass
class Language(Bridge):
    """By default, it has what Bril has."""

    width: int = 64
    arithmetic: tuple = USUAL
    logic: tuple | None = ("and", "or", "not")
    """None if there is no boolean type."""
    extras: tuple = ()
    addresses: str = "elements"
    has_long: bool = False
    """Whether offsets have a wider type of their own."""
    has_stranger: bool = False
    """Whether there is another integer type, with no conversions."""
    form: str = "copies"
    has_immediates: bool = False
    falls_through: bool = True
    compares_in_branches: bool = False
    traps_are_undefined: bool = False
    signed_overflow_is_undefined: bool = False
    loops_must_progress: bool = False

    effects = {"char2int": Effect.PURE, "clt": Effect.PURE, "int2char": Effect.TRAPS}
    effects |= {"print": Effect.OUTPUT, "alloc": Effect.ALLOCATES}

    def __post_init__(self):
        self.truth = "int" if self.logic is None else "bool"
        self.index = "long" if self.has_long else "int"
        self.pointer = self.index if self.addresses == "integers" else "ptr"
        self.stride = 1 if self.addresses == "elements" else self.width // 8
        integer = ir.IntegerType(self.width)
        self.types = {"int": integer, "float": ir.FloatType("double", 64)}
        general = ("const", "jump", "branch", "return", "call", "load", "store", *self.extras)
        general += {"copies": ("copy",), "phis": ("phi",), "arguments": ()}[self.form]
        tables = {None: general, "int": self.arithmetic, "float": FLOAT_ARITHMETIC + FLOAT_ORDERS}
        if self.logic is not None:
            self.types["bool"], tables["bool"] = ir.BOOLEAN, self.logic
        if self.has_long:
            self.types["long"] = ir.IntegerType(64)
            tables["int"] = tables["long"] = (*self.arithmetic, "convert.signed")
        elif self.has_stranger:
            self.types["long"], tables["long"] = ir.IntegerType(96 - max(self.width, 32)), MANY
        if self.pointer == "ptr":
            pointee = integer if self.addresses == "elements" else None
            self.types["ptr"], tables[None] = ir.PointerType(pointee=pointee), (*general, "offset")
        self.operations = {type: {name: name for name in tables[type]} for type in tables}

    def functions(self, module):
        return module

    def read(self, function):
        return function

    def lift(self, instruction):
        return instruction

    def lower(self, function, body):
        blocks = [replace(block, instructions=list(block.instructions)) for block in body.blocks]
        return replace(body, blocks=blocks)

    def replace(self, module, old, new):
        module.update({name: new for name in module if module[name] is old})


def random_language(random):
    """Each trait is chosen by itself."""
    form = random.choice(["copies", "copies", "phis", "arguments"])
    width = random.choice([8, 32, 32, 64])
    some = (*FEW, *random.sample(MANY, random.randrange(12)))
    return Language(
        width=width,
        arithmetic=random.choice([FEW, USUAL, MANY, MANY, tuple(dict.fromkeys(some))]),
        logic=random.choice([None, None, (), ("and", "or", "not"), ("and", "or", "xor")]),
        extras=tuple(e for e in ("select", "switch", "unreachable") if random.random() < 0.4),
        addresses=random.choice(["elements", "bytes", "integers"]),
        has_long=width < 64 and random.random() < 0.3,
        has_stranger=random.random() < 0.3,
        form=form,
        has_immediates=random.random() < 0.5,
        falls_through=form == "copies" and random.random() < 0.5,
        compares_in_branches=random.random() < 0.25,
        traps_are_undefined=random.random() < 0.5,
        signed_overflow_is_undefined=random.random() < 0.25,
        loops_must_progress=random.random() < 0.25,
    )


def listing(module):
    """The module as text, for whoever has to find a fault."""
    lines = []
    for name, body in module.items():
        lines.append(f"@{name}({', '.join(body.parameters)})")
        for block in body.blocks:
            lines.append(f"{block.label}: {' '.join(block.parameters)}")
            for each in block.instructions:
                operands = [getattr(operand, "value", operand) for operand in each.operands]
                words = [each.opcode, each.callee, *operands, *each.targets, *each.arguments]
                results = "".join(f"{variable} = " for variable in each.results)
                lines.append(f"  {results}{' '.join(str(word) for word in words if word != '')}")
    return "\n".join(lines)


# Bril's JSON

_TO_BRIL = {"copy": "id", "jump": "jmp", "branch": "br", "return": "ret", "offset": "ptradd"}
_TO_BRIL |= {"sdiv": "div", "slt": "lt", "sle": "le", "sgt": "gt", "sge": "ge"}
_TO_BRIL |= {order: f"f{order[1:]}" for order in FLOAT_ORDERS}
_FROM_BRIL = {theirs: ours for ours, theirs in _TO_BRIL.items()}
_POINTER = {"ptr": "int"}


def bril_bridge(language):
    """The real bridge, with the promise that `language` makes."""
    bridge = BrilBridge()
    bridge.traps_are_undefined = language.traps_are_undefined
    return bridge


def to_bril(module):
    """A module of the default `Language`, as Bril's JSON."""

    def typed(type):
        return {"type": _POINTER if type == "ptr" else type} if type else {}

    def instruction(operation):
        made = {"op": _TO_BRIL.get(operation.opcode, operation.opcode)}
        for name, type in operation.results.items():
            made |= {"dest": name, **typed(type)}
        if operation.opcode == "const":
            return made | {"value": operation.operands[0].value}
        fields = {"args": operation.operands, "labels": operation.targets}
        return made | fields | {"funcs": operation.callee.split()}

    def function(name, body):
        code = []
        for block in body.blocks:
            code += [{"label": block.label}, *map(instruction, block.instructions)]
        parameters = [{"name": each, **typed(type)} for each, type in body.parameters.items()]
        return {"name": name, "args": parameters, "instrs": code, **typed(body.result)}

    return {"functions": [function(name, body) for name, body in module.items()]}


def from_bril(program):
    """The inverse of `to_bril`."""

    def type_of(item):
        return "ptr" if item.get("type") == _POINTER else item.get("type")

    def body(function):
        blocks = [Block("<start>", [])]
        for item in function["instrs"]:
            if "label" in item:
                blocks.append(Block(item["label"], []))
                continue
            opcode, type = _FROM_BRIL.get(item["op"], item["op"]), type_of(item)
            operands = [Constant(item["value"], type)] if "value" in item else item.get("args", [])
            results = {item["dest"]: type} if "dest" in item else {}
            operation = Operation(opcode, operands, results, item.get("labels", []))
            operation.callee = "".join(item.get("funcs", []))
            blocks[-1].instructions.append(operation)
        return Body({e["name"]: type_of(e) for e in function["args"]}, type_of(function), blocks)

    return {function["name"]: body(function) for function in program["functions"]}
