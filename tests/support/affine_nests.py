"""Small random loop nests over arrays, and a way to run them that logs every access.

    void nest(int *a, int *b, int n, int m)

A nest is written as clang would write it, and `prepared` puts it into one of several forms.
"""

import random
from collections import defaultdict
from dataclasses import dataclass, field

import looppm
from support.interpreter import Interpreter
from support.semantics import signed

FORMS = {
    "plain": "mem2reg,loop-simplify,lcssa",
    "rotated": "mem2reg,simplifycfg,loop(loop-rotate)",
    "optimized": "mem2reg,simplifycfg,early-cse,loop(loop-rotate,licm,indvars)",
}
A = 1 << 20
ROW = 6


class _Writer:
    def __init__(self, seed, is_regular, is_crowded):
        self.is_crowded = is_crowded
        self.random, self.is_regular = random.Random(seed), is_regular
        self.lines, self.slots, self.count = ["  store i32 7, ptr %sum"], ["%sum"], 0
        self.is_transposed = self.random.random() < 0.5
        pick = self.random.choice
        self.shape = pick(["rows", "rows", "flat", "sized", "line"])
        self.flag = pick([" nsw"] * (9 if is_regular else 3) + [""])

    def is_odd(self, chance):
        """Regular nests, which passes can often restructure, have a quarter of the oddities."""
        return self.random.random() < chance / (4 if self.is_regular else 1)

    def value(self, text):
        self.count += 1
        self.lines.append(f"  %v{self.count} = {text}")
        return f"%v{self.count}"

    def arithmetic(self, opcode, left, right):
        return self.value(f"{opcode}{self.flag} i32 {left}, {right}")

    def read(self, variable):
        return self.value(f"load i32, ptr {variable}") if variable in self.slots else variable

    def loop(self, indices, depth):
        pick, name = self.random.choice, f"L{len(self.slots)}"
        self.slots.append(index := f"%{name}.index")
        low = self.read(pick(indices) if indices and self.is_odd(0.2) else pick([0, 0, 1]))
        high = pick(indices) if indices and self.is_odd(0.2) else pick([3, 4, 5, "%n", "%m"])
        step = pick([2, -1]) if self.is_odd(0.3) else 1
        first = low if step > 0 else self.arithmetic("sub", self.read(high), 1)
        self.lines += [f"  store i32 {first}, ptr {index}", f"  br label %{name}", f"{name}:"]
        predicate, bound = ("slt", self.read(high)) if step > 0 else ("sge", low)
        more = self.value(f"icmp {predicate} i32 {self.read(index)}, {bound}")
        self.lines += [f"  br i1 {more}, label %{name}.body, label %{name}.end", f"{name}.body:"]
        self.body([*indices, index], depth - 1)
        following = self.arithmetic("add", self.read(index), step)
        self.lines += [f"  store i32 {following}, ptr {index}", f"  br label %{name}"]
        self.lines.append(f"{name}.end:")

    def body(self, indices, depth):
        if depth == 0:
            for _ in range(self.random.choice([1, 1, 2])):
                self.statement(indices)
            return
        if indices and self.is_odd(0.3):
            self.statement(indices)
        state = self.random.getstate()
        self.loop(indices, depth)
        if self.random.random() < 0.15 * (1 if indices else 2):
            # Starting from the same state gives the neighbor the same bounds.
            self.neighbor(state, indices, depth)
        elif self.is_crowded:
            self.crowd(state, indices, depth)
        if indices and self.is_odd(0.2):
            self.statement(indices)

    def crowd(self, state, indices, depth):
        """More neighbors, sometimes with a statement in between."""
        pick = random.Random(self.count).choice
        for _ in range(pick([0, 0, 0, 1] if indices else [1, 1, 2])):
            if pick([False, False, True]):
                self.statement(indices or ["%n"])
            self.neighbor(state, indices, depth)

    def neighbor(self, state, indices, depth):
        statement, own = self.statement, random.Random(self.count)

        def another_statement(indices):
            shared, self.random = self.random, own
            statement(indices)
            self.random = shared

        self.random.setstate(state)
        self.statement = another_statement
        self.loop(indices, depth)
        self.statement = statement

    def statement(self, indices):
        skip = f"skip{self.count}" if self.is_odd(0.15) else None
        if skip:
            test = self.value(f"icmp ne i32 {self.read(self.random.choice(indices))}, 2")
            self.lines += [f"  br i1 {test}, label %{skip}.not, label %{skip}", f"{skip}.not:"]
        target = self.address(indices)
        total = self.read(self.random.choice(indices))
        for _ in range(self.random.choice([0, 1, 1, 2])):
            source = target if self.random.random() < 0.3 else self.address(indices)
            tripled = self.value(f"mul i32 {total}, 3")
            total = self.value(f"add i32 {tripled}, {self.value(f'load i32, ptr {source}')}")
        if self.random.random() < 0.25:
            self.accumulate(total)
        elif self.is_odd(0.1):
            self.lines.append(
                f"  store i16 {self.value(f'trunc i32 {total} to i16')}, ptr {target}"
            )
        else:
            self.lines.append(f"  store i32 {total}, ptr {target}")
        if skip:
            self.lines += [f"  br label %{skip}", f"{skip}:"]

    def accumulate(self, amount):
        """Mostly a reduction, but `sum = amount - sum` depends on the order."""
        operands = [self.read("%sum"), amount]
        opcode = self.random.choice(["add", "add", "sub", "xor"])
        left, right = operands[::-1] if self.is_odd(0.9) else operands
        self.lines.append(f"  store i32 {self.value(f'{opcode} i32 {left}, {right}')}, ptr %sum")

    def publish(self):
        """Use the sum after the nest, and sometimes the outermost index."""
        for place, slot in enumerate(self.slots[: self.random.choice([1, 1, 2])]):
            target = self.element("i32", "%b", 1000 + place)
            self.lines.append(f"  store i32 {self.read(slot)}, ptr {target}")

    def address(self, indices):
        base = self.random.choice(["%a", "%a", "%b"])
        picks = self.random.sample(indices * (2 if len(indices) == 1 else 1), 2)
        if not self.is_odd(0.6):
            picks.sort(reverse=self.is_transposed)
        row, column = (self.subscript(index, indices) for index in picks)
        match self.shape:
            case "rows":
                return self.element(f"[{ROW} x i32]", base, self.wide(row), self.wide(column))
            case "sized":
                length = self.value("zext i32 %m to i64")
                start = self.value(f"mul nsw i64 {self.wide(row)}, {length}")
                return self.element("i32", self.element("i32", base, start), self.wide(column))
            case "flat":
                column = self.arithmetic("add", self.arithmetic("mul", row, "%m"), column)
        if self.is_odd(0.1):
            base = self.element("i8", base, 2)
        return self.element("i32", base, self.wide(column))

    def subscript(self, index, indices):
        pick, index = self.random.choice, self.read(index)
        if self.is_odd(0.25):
            index = self.arithmetic("mul", index, pick([-1, 0, 2, 3]))
        if self.is_odd(0.25):
            other = self.read(pick([*indices, "%n", "%m"]))
            index = self.arithmetic(pick(["add", "sub"]), index, other)
        return self.arithmetic("add", index, pick([0, 0, 0, 0, 1, -1, 2]))

    def wide(self, index):
        return self.value(f"sext i32 {index} to i64")

    def element(self, type, base, *indices):
        flag = " inbounds" if self.flag else ""
        return self.value(
            ", i64 ".join([f"getelementptr{flag} {type}, ptr {base}", *map(str, indices)])
        )


def random_nest(seed, *, is_regular=False, is_crowded=False, may_overlap=False):
    """The text of a function with one or two nests, or more if crowded, up to three deep."""
    writer, attribute = _Writer(seed, is_regular, is_crowded), "" if may_overlap else "noalias "
    writer.body([], writer.random.choice([1, 1, 2] if is_crowded else [1, 2, 2, 2, 3]))
    writer.publish()
    return "\n".join(
        [
            f"define void @nest(ptr {attribute}%a, ptr {attribute}%b, i32 %n, i32 %m) {{\nentry:",
            *(f"  {slot} = alloca i32" for slot in writer.slots),
            *writer.lines,
            "  ret void\n}",
        ]
    )


def prepared(text, form):
    """The module, in one of `FORMS`."""
    module = looppm.llvm.parse(text)
    looppm.run(FORMS[form], module)
    return module


def arguments_for(seed, *, may_overlap=False):
    """A few argument lists, with sizes that are sometimes zero, or longer than a row."""
    pick = random.Random(seed).choice
    sizes = [(4, 4), (pick([0, 1, 2, 7]), pick([3, 5])), (pick([3, 5]), pick([0, 1, 2, 7]))]
    return [(A, A + pick([0, 4, -24, A] if may_overlap else [A]), n, m) for n, m in sizes]


@dataclass
class Outcome:
    """`log` has (instruction, the bytes it touched, the number of blocks run before)."""

    memory: dict = field(default_factory=dict)
    log: list = field(default_factory=list)
    blocks: list = field(default_factory=list)
    values: dict = field(default_factory=dict)


class NestInterpreter(Interpreter):
    """Adds memory, in which each byte starts as a function of its address."""

    def execute(self, arguments):
        self.outcome = Outcome()
        run = self.run(arguments, most_blocks=20_000)
        assert run.ending == "returned"
        self.outcome.values = defaultdict(int, run.values)
        return self.outcome

    def _compile(self, instruction):
        if instruction.is_terminator:
            return None
        compute = {"load": self._load, "store": self._store, "getelementptr": self._address}
        if instruction.opcode not in compute:
            return super()._compile(instruction)
        meaning = compute[instruction.opcode]
        return instruction, instruction.operands, lambda *inputs: meaning(instruction, *inputs)

    def note_block(self, block):
        self.outcome.blocks.append(block)

    def _touch(self, instruction, address, type):
        span = range(address, address + self.width_of(type) // 8)
        self.outcome.log.append((instruction, span, len(self.outcome.blocks) - 1))
        return span

    def _load(self, load, address):
        span = self._touch(load, address, load.type)
        return int.from_bytes([self.outcome.memory.get(at, _initial(at)) for at in span], "little")

    def _store(self, store, value, address):
        span = self._touch(store, address, store.operands[0].type)
        for at, byte in zip(span, value.to_bytes(len(span), "little"), strict=True):
            self.outcome.memory[at] = byte
            if byte == _initial(at):
                del self.outcome.memory[at]

    def _address(self, instruction, base, *inputs):
        indices = instruction.operands[1:]
        offset = self.function.dialect.layout.offset_of(instruction.element_type, indices)
        if base is None or None in inputs:
            return None
        numbers = {
            each: signed(n, each.type.width) for each, n in zip(indices, inputs, strict=True)
        }
        return (base + offset.constant + sum(numbers[i] * n for i, n in offset.scaled)) % (1 << 64)


def _initial(address):
    return address * 37 % 251
