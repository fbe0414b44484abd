"""One small IR in three forms, with variables, phis or block arguments; its hosts and interpreter.

A value is a string, and a constant is a number. A block ends in a "go", which takes the edge whose
position its operand gives, or returns if there is none.
"""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from types import SimpleNamespace


@dataclass(eq=False)
class Op:
    opcode: str
    result: str | None
    operands: list
    sources: list = field(default_factory=list)
    """For a phi, where each operand comes from."""


@dataclass
class Edge:
    target: str
    values: list = field(default_factory=list)


@dataclass
class Block:
    code: list
    edges: list
    selector: object = 0
    arguments: list = field(default_factory=list)

    @property
    def phis(self):
        return [op for op in self.code if op.opcode == "phi"]


@dataclass
class Function:
    blocks: dict
    entry: str = "start"

    def fresh(self, hint):
        taken = {*self.blocks}
        for block in self.blocks.values():
            taken.update(block.arguments, (op.result for op in block.code))
        return next(name for number in count() if (name := f"{hint}{number or ''}") not in taken)

    def predecessors(self, label):
        return [
            source
            for source, block in self.blocks.items()
            if any(edge.target == label for edge in block.edges)
        ]


class VariableHost:
    def functions(self, module):
        return module

    def entry(self, function):
        return function.entry

    def successors(self, function, label):
        return [edge.target for edge in function.blocks[label].edges]

    def blocks(self, function):
        return list(function.blocks)

    def predecessors(self, function, label):
        return function.predecessors(label)

    def instructions(self, function, label):
        block = function.blocks[label]
        carried = [value for edge in block.edges for value in edge.values]
        return [*block.code, Op("go", None, [block.selector, *carried])]

    def operands(self, op):
        return [each for each in op.operands if isinstance(each, str)]

    def results(self, op):
        return [op.result] if op.result else []

    def is_pure(self, op):
        return op.opcode == "add"

    def move_instruction(self, function, op, source, target):
        function.blocks[source].code.remove(op)
        function.blocks[target].code.append(op)

    def remove_instruction(self, function, op, label):
        function.blocks[label].code.remove(op)

    def insert_block(self, function, name, sources, target):
        label = function.fresh(name)
        function.blocks[label] = Block([], [Edge(target)])
        for source in sources:
            retarget(function.blocks[source], {target: label})
        return label

    def redirect_edge(self, function, source, old, new):
        retarget(function.blocks[source], {old: new})

    def add_edge(self, function, source, target, condition):
        block = function.blocks[source]
        block.edges.insert(0, Edge(target, list(block.edges[0].values)))
        block.selector = 1 if condition is None else condition

    def remove_blocks(self, function, labels):
        for label in labels:
            del function.blocks[label]
        for block in function.blocks.values():
            drop_entries(block, labels)

    def copy_blocks(self, function, labels, suffix):
        copies = {}
        for label in labels:
            copies[label] = function.fresh(label + suffix)
            function.blocks[copies[label]] = deepcopy(function.blocks[label])
        for copy in copies.values():
            retarget(function.blocks[copy], copies)
        return copies

    def split_block(self, function, label, before, name):
        block, rest = function.blocks[label], function.fresh(name)
        start = block.code.index(before) if before in block.code else len(block.code)
        for target in set(self.successors(function, label)):
            for phi in function.blocks[target].phis:
                phi.sources = [rest if each == label else each for each in phi.sources]
        function.blocks[rest] = Block(block.code[start:], block.edges, block.selector)
        function.blocks[label] = Block(block.code[:start], [Edge(rest)], 0, block.arguments)
        return rest


class ArgumentHost(VariableHost):
    is_ssa = True

    def block_arguments(self, function, label):
        return function.blocks[label].arguments

    def insert_block(self, function, name, sources, target):
        label = super().insert_block(function, name, sources, target)
        block = function.blocks[label]
        for argument in function.blocks[target].arguments:
            block.arguments.append(function.fresh(argument))
        block.edges[0].values = list(block.arguments)
        return label

    def redirect_edge_like(self, function, source, old, new, model):
        values = next(edge.values for edge in function.blocks[model].edges if edge.target == new)
        edges = function.blocks[source].edges
        edges[:] = [Edge(new, list(values)) if edge.target == old else edge for edge in edges]

    def copy_blocks(self, function, labels, suffix):
        copies = super().copy_blocks(function, labels, suffix)
        rename_apart(function, copies.values())
        return copies


class PhiHost(VariableHost):
    is_ssa = True

    def __init__(self, keeps_loops_closed=True):
        self._keeps_loops_closed = keeps_loops_closed

    def phi_inputs(self, op):
        return dict(zip(op.sources, op.operands, strict=True)) if op.opcode == "phi" else None

    def insert_block(self, function, name, sources, target):
        label = super().insert_block(function, name, sources, target)
        for phi in function.blocks[target].phis:
            values = [value_from(phi, source) for source in sources]
            if len(sources) > 1 or self._keeps_loops_closed:
                merge = Op("phi", function.fresh(phi.result), values, list(sources))
                function.blocks[label].code.append(merge)
                values = [merge.result]
            add_entry(phi, label, values[0])
        drop_entries(function.blocks[target], sources)
        return label

    def redirect_edge(self, function, source, old, new):
        self._move(function, source, old, new, carried(function, source, old))

    def redirect_edge_like(self, function, source, old, new, model):
        self._move(function, source, old, new, carried(function, model, new))

    def _move(self, function, source, old, new, values):
        drop_entries(function.blocks[old], [source])
        drop_entries(function.blocks[new], [source])
        for index, phi in enumerate(function.blocks[new].phis):
            add_entry(phi, source, values[index])
        retarget(function.blocks[source], {old: new})

    def add_edge(self, function, source, target, condition):
        values = carried(function, source, *self.successors(function, source))
        for index, phi in enumerate(function.blocks[target].phis):
            add_entry(phi, source, values[index])
        super().add_edge(function, source, target, condition)

    def copy_blocks(self, function, labels, suffix):
        copies = super().copy_blocks(function, labels, suffix)
        names = rename_apart(function, copies.values())
        for label, block in function.blocks.items():
            if label in copies.values():
                drop_entries(block, [each for each in function.blocks if each not in copies])
                for phi in block.phis:
                    phi.sources = [copies[each] for each in phi.sources]
            elif label not in copies:
                for phi in block.phis:
                    for source in [each for each in phi.sources if each in copies]:
                        value = value_from(phi, source)
                        add_entry(phi, copies[source], names.get(value, value))
        return copies


def without(host, *names):
    """`host`, less some of its optional members."""
    kept = [name for name in dir(host) if not name.startswith("_") and name not in names]
    return SimpleNamespace(**{name: getattr(host, name) for name in kept})


def retarget(block, labels):
    for edge in block.edges:
        edge.target = labels.get(edge.target, edge.target)


def value_from(phi, source):
    return phi.operands[phi.sources.index(source)]


def carried(function, source, target):
    return [value_from(phi, source) for phi in function.blocks[target].phis]


def add_entry(phi, source, value):
    phi.sources.append(source)
    phi.operands.append(value)


def drop_entries(block, sources):
    for phi in block.phis:
        kept = [index for index, source in enumerate(phi.sources) if source not in sources]
        phi.sources, phi.operands = [phi.sources[i] for i in kept], [phi.operands[i] for i in kept]


def rename_apart(function, labels):
    names, blocks = {}, [function.blocks[label] for label in labels]
    for block in blocks:
        for index, argument in enumerate(block.arguments):
            names[argument] = block.arguments[index] = function.fresh(argument)
        for op in block.code:
            if old := op.result:
                names[old] = op.result = function.fresh(old)
    replace_reads(blocks, names)
    return names


def replace_reads(blocks, names):
    for block in blocks:
        block.selector = names.get(block.selector, block.selector)
        for values in [op.operands for op in block.code] + [edge.values for edge in block.edges]:
            values[:] = [names.get(value, value) for value in values]


# Random functions


def random_function(random, form):
    """Any CFG at all: irreducible, with parallel edges, with blocks that nothing reaches."""
    labels = [f"b{number}" for number in range(random.randint(3, 6))]
    start = Block([Op("add", name, ["p", random.randrange(4)]) for name in "xyz"], [Edge("b0")])
    function = Function({"start": start})

    def operand():
        return random.choice(["x", "y", "z", "p", "p", 1, 2])

    for index, label in enumerate(labels):
        code = [
            Op(random.choice(["add", "add", "show"]), random.choice("xyz"), [operand(), operand()])
            for _ in range(random.randrange(3))
        ]
        code.insert(random.randint(0, len(code)), Op("show", None, [operand(), index]))
        targets = labels[index + 1 : index + 2] if random.random() < 0.9 else []
        targets += random.choices(labels, k=random.choice([0, 1, 1, 2])) if targets else []
        function.blocks[label] = Block(code, [Edge(each) for each in targets], operand())
    function.blocks["dead"] = Block([], [Edge(random.choice(labels))])
    if form != "variables":
        _into_ssa(function, random, form)
    return function


def _into_ssa(function, random, form):
    """Give each block a phi for each variable, and then fold most of those that merge nothing."""
    at_end = {}
    for label, block in function.blocks.items():
        is_entered = bool(function.predecessors(label))
        names = {name: f"{name}.{label}" if is_entered else 0 for name in "xyz"}
        phis = [Op("phi", each, []) for each in names.values()] if is_entered else []
        for index, op in enumerate(block.code):
            op.operands = [names.get(each, each) for each in op.operands]
            if old := op.result:
                names[old] = op.result = f"{old}.{label}.{index}."
        block.code[:0], block.selector = phis, names.get(block.selector, block.selector)
        at_end[label] = names
    for label, block in function.blocks.items():
        for phi, name in zip(block.phis, "xyz", strict=False):
            for source in function.predecessors(label):
                add_entry(phi, source, at_end[source][name])
    _fold_trivial_phis(function, random)
    if form == "arguments":
        _into_arguments(function)


def _fold_trivial_phis(function, random):
    share = random.choice([0, 0.5, 1])
    for block in [*function.blocks.values()] * 2:
        for phi in block.phis:
            others = set(phi.operands) - {phi.result}
            if len(others) == 1 and random.random() < share:
                block.code.remove(phi)
                replace_reads(function.blocks.values(), {phi.result: others.pop()})


def _into_arguments(function):
    for label, block in function.blocks.items():
        for edge in block.edges:
            edge.values = carried(function, label, edge.target)
    for block in function.blocks.values():
        block.arguments = [phi.result for phi in block.phis]
        del block.code[: len(block.arguments)]


# Running


@dataclass
class Detour:
    """What a loop is expected to do once it is edited: run twice, or be skipped along an edge."""

    preheader: str
    blocks: set
    exit_edge: tuple | None = None


def execute(function, p, detour=None, most_output=30):
    """What it shows, up to a limit, and the number of instructions and jumps that this takes."""
    values, output, steps = {"p": p}, [], 0
    label, before_loop = function.entry, None

    def read(operand):
        return values[operand] if isinstance(operand, str) else operand

    while steps < 100 * most_output:
        block = function.blocks[label]
        for op in block.code[len(block.phis) :]:
            total = sum(map(read, op.operands)) % 7
            steps += 1
            values[op.result] = total
            if op.opcode == "show":
                output.append(list(map(read, op.operands)))
                if len(output) == most_output:
                    return output, steps
        if not block.edges:
            return output, steps
        edge, steps = block.edges[read(block.selector) % len(block.edges)], steps + 1
        if detour and label == detour.preheader and detour.exit_edge:
            label, edge = detour.exit_edge
        elif detour and label == detour.preheader:
            before_loop = dict(values)
        elif before_loop and edge.target not in detour.blocks:
            values, before_loop, label = before_loop, None, detour.preheader
            (edge,) = function.blocks[label].edges
        target = function.blocks[edge.target]
        arriving = [read(each) for each in edge.values + carried(function, label, edge.target)]
        names = target.arguments + [phi.result for phi in target.phis]
        values.update(zip(names, arriving, strict=True))
        label = edge.target
    return output, steps
