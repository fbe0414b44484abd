"""Random programs of a `Language`, rich in loops.

A program is made with variables that are assigned again and again. For an IR in SSA form, every
block then gets every live variable as a phi or a parameter. A *wild* program may well trap,
overflow or never end; a tame one seldom does, so that it keeps the promises of its language.
"""

import math
from dataclasses import replace

from looppm.bridges import Block, Body, Constant, Operation
from support.bridged.interpreter import wrapped
from support.bridged.languages import FLOAT_ARITHMETIC, FLOAT_ORDERS, ORDERS

CELLS = 20
_FLOATS = (0.0, -0.0, 1.0, -1.0, 2.0, 0.1, 1e308, math.inf, math.nan)


def random_number(random, width, is_wild):
    """Mostly a small one."""
    if is_wild and random.random() < 0.25:
        top = 1 << width - 1
        return wrapped(random.choice([top, top - 1, top + 1, top - 3, -1, 0, top // 2]), width)
    return random.randint(-3, 7)


def random_module(random, language, is_wild):
    """`main` takes two integers, and may call `helper`."""
    module = {"main": _Writer(random, language, is_wild).main()}
    if any(each.callee for block in module["main"].blocks for each in block.instructions):
        module["helper"] = _Writer(random, language, is_wild).helper()
    if language.form == "copies":
        return module
    return {name: _in_ssa_form(body, language.form) for name, body in module.items()}


class _Writer:
    def __init__(self, random, language, is_wild):
        self.random, self.language, self.is_wild = random, language, is_wild
        self.blocks, self.count = [Block("start", [])], 0
        self.indices, self.exits, self.arrays = [], [], []
        self.variables = {"int": ["x", "y"]}
        self.is_main = False

    def main(self):
        self.is_main = True
        self.arrays = [self.emit("alloc", self.number(CELLS), type=self.language.pointer)]
        self.arrays.append(self.emit("alloc", self.number(CELLS), type=self.language.pointer))
        self.start()
        is_initialized = self.random.random() < 0.85
        if is_initialized:
            self.loop(self.initialize, limit=CELLS)
        self.statements(self.random.randint(1, 3), 3)
        for type, names in self.variables.items():
            if type != self.language.pointer or type == "int":
                self.emit("print", *(name for name in names if self.random.random() < 0.7))
        if is_initialized:
            self.loop(lambda: self.emit("print", *map(self.load_current, self.arrays)), CELLS)
        self.emit("return")
        return Body({"n": "int", "m": "int"}, None, self.blocks)

    def helper(self):
        self.arrays = ["array"]
        self.start()
        self.statements(1, 1)
        if not (self.language.falls_through and self.rarely(0.3)):
            self.emit("return", "x")
        return Body({"n": "int", "m": "int", "array": self.language.pointer}, "int", self.blocks)

    def start(self):
        self.emit("copy", "n", type="int", name="x")
        self.emit("copy", self.number(), type="int", name="y")
        others = {"float", "char", self.language.truth, self.language.pointer} - {"int", "long"}
        for type in ["int", *sorted(others)]:
            if self.random.random() < 0.35:
                if not (self.language.form == "copies" and self.rarely(0.3)):
                    self.emit("copy", self.fresh_value(type), type=type, name=f"a_{type}")
                else:
                    self.maybe(lambda t=type: self.assign(t, f"a_{t}"))
                self.variables.setdefault(type, []).append(f"a_{type}")

    # Pieces

    def rarely(self, probability):
        return self.is_wild and self.random.random() < probability

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def emit(self, opcode, *operands, type=None, name=None, targets=(), callee=""):
        name = name or self.name("t")
        results = {name: type} if type else {}
        operation = Operation(opcode, list(operands), results, list(targets), callee=callee)
        self.blocks[-1].instructions.append(operation)
        return name

    def jump(self, target, then):
        if not (target == then and self.language.falls_through):
            self.emit("jump", targets=[target])
        self.blocks.append(Block(then, []))

    def constant(self, value, type):
        if self.language.has_immediates and type != "char":
            return Constant(value, type)
        return self.emit("const", Constant(value, type), type=type)

    def number(self, value=None):
        if value is None:
            value = random_number(self.random, self.language.width, self.is_wild)
        return self.constant(value, "int")

    def has(self, *opcodes):
        return [each for each in opcodes if each in self.language.arithmetic]

    # Expressions

    def value(self, type, depth=2):
        if type == "int":
            return self.integer(depth)
        if type in self.variables and (depth <= 0 or self.random.random() < 0.5):
            return self.random.choice(self.variables[type])
        return self.fresh_value(type, depth)

    def fresh_value(self, type, depth=1):
        random = self.random
        match type:
            case "int":
                return self.integer(depth)
            case "float" if depth <= 0 or random.random() < 0.4:
                return self.constant(random.choice(_FLOATS), type)
            case "float":
                operands = [self.value(type, depth - 1) for _ in "ab"]
                return self.emit(random.choice(FLOAT_ARITHMETIC), *operands, type=type)
            case "char" if self.rarely(0.4):
                return self.emit("int2char", self.integer(0), type=type)
            case "char":
                return self.constant(random.choice("az"), type)
            case "bool":
                return self.truth(depth)
        return self.address()

    def integer(self, depth=2):
        random, chance = self.random, self.random.random()
        if depth <= 0 or chance < 0.25:
            names = [*self.variables["int"], "n", "m", *self.indices, *self.indices]
            return self.number() if random.random() < 0.25 else random.choice(names)
        if chance < 0.4:
            return self.emit("load", self.address(), type="int")
        if chance < 0.43:
            return self.emit("char2int", self.value("char"), type="int")
        if chance < 0.48 and "select" in self.language.extras:
            return self.emit("select", self.truth(0), self.integer(0), self.integer(0), type="int")
        arithmetic = [each for each in self.language.arithmetic if each not in ORDERS]
        opcode = random.choice([*arithmetic, "add", "add", "mul"])
        operands = [self.integer(depth - 1)]
        if opcode in ("shl", "lshr", "ashr"):
            operands.append(self.number(random.choice([0, 1, 2, self.language.width - 1])))
        elif opcode[1:] in ("div", "rem") and not self.rarely(0.6):
            operands.append(self.number(random.choice([-1, 1, 2, 3, 4, -2])))
        elif opcode not in ("neg", "not"):
            operands.append(self.integer(depth - 1))
        return self.emit(opcode, *operands, type="int")

    def comparison(self):
        if self.random.random() < 0.1:
            return self.random.choice(FLOAT_ORDERS), self.value("float", 1), self.value("float", 1)
        first = "n" if self.random.random() < 0.3 else self.integer(1)
        return self.random.choice(self.has(*ORDERS)), first, self.integer(0)

    def truth(self, depth):
        language, chance = self.language, self.random.random()
        if language.compares_in_branches or chance < 0.1:
            return self.emit("clt", self.value("char"), self.value("char"), type=language.truth)
        if depth > 0 and language.logic and chance < 0.45:
            opcode = self.random.choice(language.logic)
            operands = [self.value("bool", depth - 1) for _ in range(1 if opcode == "not" else 2)]
            return self.emit(opcode, *operands, type="bool")
        if chance > 0.95:
            return self.constant(bool(self.random.getrandbits(1)), language.truth)
        return self.emit(*self.comparison(), type=language.truth)

    def address(self, array=None, index=None):
        language, random = self.language, self.random
        if array is None and "ptr" in self.variables and random.random() < 0.2:
            return "a_ptr"
        if index is None and self.rarely(0.08):
            index = self.integer(0)
        elif index is None and self.indices and random.random() < 0.75:
            index = random.choice(self.indices)
            if len(self.indices) > 1 and random.random() < 0.7:
                row, column = random.sample(self.indices, 2)
                scaled = self.emit("mul", row, self.number(4), type="int")
                index = self.emit("add", scaled, column, type="int")
            if random.random() < 0.3:
                index = self.emit("add", index, self.number(random.randint(1, 2)), type="int")
        elif index is None:
            index = self.number(random.randrange(3))
        if language.has_long:
            index = self.emit("convert.signed", index, type="long")
        if language.stride != 1:
            stride = self.constant(language.stride, language.index)
            index = self.emit("mul", index, stride, type=language.index)
        opcode = "offset" if language.pointer == "ptr" else "add"
        return self.emit(opcode, array or random.choice(self.arrays), index, type=language.pointer)

    def load_current(self, array):
        return self.emit("load", self.address(array, self.indices[-1]), type="int")

    # Statements

    def branch(self, yes, no, then, comparison=None):
        if self.language.compares_in_branches:
            self.emit(*(comparison or self.comparison()), targets=[yes, no])
        else:
            truth = self.language.truth
            test = self.emit(*comparison, type=truth) if comparison else self.value(truth, 1)
            self.emit("branch", test, targets=[yes, no])
        self.blocks.append(Block(then, []))

    def assign(self, type, name):
        self.emit("copy", self.fresh_value(type, 2), type=type, name=name)

    def store(self):
        self.emit("store", self.address(), self.integer(self.random.randint(0, 2)))

    def initialize(self):
        for array in self.arrays:
            self.emit("store", self.address(array, self.indices[-1]), self.indices[-1])

    def maybe(self, then, otherwise=None):
        yes, no, join = self.name("yes"), self.name("no"), self.name("join")
        self.branch(yes, no if otherwise else join, yes)
        then()
        if otherwise:
            self.jump(join, no)
            otherwise()
        self.jump(join, join)

    def statements(self, count, depth):
        for _ in range(count):
            if depth > 0 and self.random.random() < (0.4 if self.indices else 0.85):
                self.compound(depth - 1)
            else:
                self.simple()

    def simple(self):
        random, chance = self.random, self.random.random()
        if chance < 0.2:
            name = random.choice(self.variables["int"])
            self.emit("add", name, self.integer(1), type="int", name=name)
        elif chance < 0.45:
            type = random.choice(list(self.variables))
            self.assign(type, random.choice(self.variables[type]))
        elif chance < 0.5:
            for name, source in (("spare", "x"), ("x", "y"), ("y", "spare")):
                self.emit("copy", source, type="int", name=name)
        elif chance < 0.62:
            self.emit("print", self.value(random.choice(["int", "float", self.language.truth]), 1))
        elif chance < 0.67 and self.is_main:
            arguments = self.integer(0), self.integer(0), random.choice(self.arrays)
            self.emit("call", *arguments, type="int", name="y", callee="helper")
        elif chance < 0.77 and self.exits:
            rest = self.name("rest")
            self.branch(random.choice(self.exits), rest, rest)
        elif chance < 0.82:
            address = self.address()
            self.emit("store", address, self.integer(0))
            self.emit("store", self.address(), self.integer(0))
            self.emit("load", address, type="int", name="y")
        elif self.rarely(0.03):
            self.emit("free", random.choice(self.arrays))
        else:
            self.store()

    def compound(self, depth):
        def body():
            self.statements(self.random.randint(1, 2), depth)

        chance = self.random.random()
        if chance < 0.2:
            self.maybe(body, self.random.choice([None, body]))
        elif chance < 0.25:
            self.irreducible(body)
        elif chance < 0.3 and "switch" in self.language.extras:
            self.switch()
        elif chance < (0.65 if self.language.traps_are_undefined else 0.4) and not self.indices:
            self.nest()
        elif self.rarely(0.1):
            self.endless()
        else:
            self.odd_loop(body) if self.random.random() < 0.5 else self.loop(body)

    def nest(self):
        """What the nest passes like: loops with the same bounds, and only stores in them."""

        def stores():
            for _ in range(self.random.randint(1, 2)):
                self.store()

        limit = self.random.choice([3, 4, 4, "n"])
        if self.random.random() < 0.6:
            inner = self.random.choice([4, 4, "m"])
            self.loop(lambda: self.loop(stores, limit=inner), limit=limit)
        else:
            self.loop(stores, limit=limit)
            self.loop(stores, limit=limit)

    def loop(self, body, limit=None, first=0, step=1, order="slt"):
        limit = self.random.choice([2, 4, 9, "n", "m", *self.indices]) if limit is None else limit
        index, test, top, latch, done = map(self.name, ("i", "test", "top", "latch", "done"))
        self.emit("copy", self.operand(first), type="int", name=index)
        self.jump(*[top if self.random.random() < 0.15 else test], test)
        self.branch(top, done, top, (order, index, self.operand(limit)))
        self.indices, self.exits = [*self.indices, index], [*self.exits, latch, done]
        body()
        self.indices, self.exits = self.indices[:-1], self.exits[:-2]
        self.jump(latch, latch)
        self.emit("add", index, self.operand(step), type="int", name=index)
        self.jump(test, done)
        return index

    def operand(self, given):
        return self.number(given) if isinstance(given, int) else given

    def odd_loop(self, body):
        random = self.random
        order, step = random.choice(self.has(*ORDERS)), random.choice([1, 1, 2, 3])
        first, limit = random.choice([0, 1, "m"]), random.choice([6, 12, "n"])
        if order[1:] in ("gt", "ge"):
            first, limit, step = limit, first, -step
        if self.rarely(0.5):
            first, limit = self.integer(0), self.integer(0)
            step = random.choice([step, step, -step, "m"])
        index = self.loop(body, limit, first, step, order)
        self.emit("add", "x", index, type="int", name="x")

    def endless(self):
        top, done = self.name("spin"), self.name("done")
        self.jump(top, top)
        self.simple() if self.random.random() < 0.5 else self.integer()
        self.branch(top, done, done)

    def irreducible(self, body):
        left, right, done, count = map(self.name, ("left", "right", "done", "k"))
        self.emit("copy", self.number(0), type="int", name=count)
        self.branch(left, right, left)
        body()
        self.jump(right, right)
        self.emit("add", count, self.number(1), type="int", name=count)
        self.branch(left, done, done, ("slt", count, self.number(3)))

    def switch(self):
        labels = [self.name("case") for _ in range(3)]
        cases = [Constant(each, "int") for each in self.random.sample(range(-1, 4), 3)]
        targets = [self.random.choice(labels) for _ in range(4)]
        self.emit("switch", self.integer(0), *cases, targets=targets)
        self.blocks.append(Block(labels[0], []))
        for following in labels[1:]:
            self.simple()
            self.jump(self.random.choice([following, labels[-1]]), following)


def _in_ssa_form(body, form):
    types = dict(body.parameters)
    for block in body.blocks:
        types |= {name: type for each in block.instructions for name, type in each.results.items()}
    blocks = {block.label: block for block in _reachable(body.blocks)}
    live = _live_variables(blocks)
    made, phis = [], {label: {name: ([], []) for name in live[label]} for label in blocks}
    for label, block in blocks.items():
        names = {name: f"{name}_{label}" if made else name for name in live[label]}
        made.append(Block(label, [], {names[n]: types[n] for n in live[label]} if made else {}))
        for position, each in enumerate(block.instructions):
            operands = [e if isinstance(e, Constant) else names[e] for e in each.operands]
            if each.opcode == "copy":
                names |= dict.fromkeys(each.results, operands[0])
                continue
            names |= {name: f"{name}_{label}_{position}" for name in each.results}
            results = {names[name]: type for name, type in each.results.items()}
            passed = [[names[name] for name in live[target]] for target in each.targets]
            arguments = passed if form == "arguments" else ()
            new = replace(each, operands=operands, results=results, arguments=arguments)
            made[-1].instructions.append(new)
            for target in dict.fromkeys(each.targets):
                for name, (values, sources) in phis[target].items():
                    values.append(names[name])
                    sources.append(label)
    for block in made[1:] if form == "phis" else ():
        entries = zip(block.parameters.items(), phis[block.label].values(), strict=True)
        block.instructions[:0] = [Operation("phi", v, dict([p]), s) for p, (v, s) in entries]
        block.parameters = {}
    return replace(body, blocks=made)


def _reachable(blocks):
    by_label, found = {block.label: block for block in blocks}, [blocks[0].label]
    for label in found:
        found += [
            e for e in dict.fromkeys(by_label[label].instructions[-1].targets) if e not in found
        ]
    return [block for block in blocks if block.label in found]


def _live_variables(blocks):
    live, before = {label: [] for label in blocks}, None
    while live != before:
        before = dict(live)
        for label, block in reversed(blocks.items()):
            names = {name for target in block.instructions[-1].targets for name in live[target]}
            for each in reversed(block.instructions):
                names -= set(each.results)
                names |= {operand for operand in each.operands if isinstance(operand, str)}
            live[label] = sorted(names)
    return live
