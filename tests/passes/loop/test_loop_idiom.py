"""loop-idiom on random fills and copies within one buffer, which overlap in every way."""

from collections import Counter
from random import Random

import looppm
from looppm.ir.opcodes import MEMORY_TRANSFERS
from support.interpreter import Interpreter


class Machine(Interpreter):
    """An interpreter with a little memory, whose bytes all differ at first."""

    def run_on(self, arguments):
        self.memory = bytearray(range(256))
        run = self.run(arguments, 100)
        return run.ending, run.calls, self.memory

    def _compile(self, instruction):
        opcode, operands = instruction.opcode, instruction.operands
        if opcode in MEMORY_TRANSFERS:
            return instruction, operands, getattr(self, f"_{opcode}")
        if opcode not in ("load", "store"):
            return super()._compile(instruction)
        size = (instruction if opcode == "load" else operands[0]).type.width // 8
        return instruction, operands, lambda *inputs: getattr(self, f"_{opcode}")(*inputs, size)

    def _load(self, address, size):
        return int.from_bytes(self.memory[address : address + size])

    def _store(self, value, address, size):
        assert address + size <= len(self.memory)
        self.memory[address : address + size] = value.to_bytes(size)

    def _memset(self, target, byte, size):
        self._store(int.from_bytes(bytes([byte]) * size), target, size)

    def _memmove(self, target, source, size):
        self._store(self._load(source, size), target, size)

    def _memcpy(self, target, source, size):
        assert abs(target - source) >= size
        self._memmove(target, source, size)


def random_statement(random, number, stride):
    type, lines = f"i{8 * random.choice((abs(stride), abs(stride), 1))}", []
    for name in (f"%p{number}", f"%q{number}"):
        offset = random.choice((0, 0, 1, -1, 2, -2, 4, -4, 8, -8, 9, 16, -16))
        lines += [
            f"{name}.offset = add nsw i16 {random.choice(['%j'] * 7 + ['0'])}, {offset}",
            f"{name} = getelementptr inbounds i8, ptr %a, i16 {name}.offset",
        ]
    load, use = f"%v{number} = load {type}, ptr %q{number}", f"call void @use({type} %v{number})"
    copy = f"store {type} %v{number}, ptr %p{number}"
    fill = f"store {type} {random.choice((0, 0, 0, -1, 1))}, ptr %p{number}"
    return lines + random.choice([[fill], [fill], [load, copy], [load, copy, use], [load, use]])


def random_loop(random):
    stride = random.choice((1, 2, 4, -1, -2, -4))
    statements = [random_statement(random, n, stride) for n in range(random.randint(1, 3))]
    body = "\n".join(line for statement in statements for line in statement)
    return f"""
        target datalayout = "p:16:16"
        declare void @use(...) memory(inaccessiblemem: write) nosync nounwind willreturn
        define void @f(ptr %a, i16 %n) {{
        entry:
          br label %loop
        loop:
          %i = phi i16 [ 0, %entry ], [ %next, %loop ]
          %j = mul nsw i16 %i, {stride}
          {body}
          %next = add nsw i16 %i, 1
          %more = icmp slt i16 %next, {random.choice(("%n", 2, 4, 5))}
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }}"""


def test_memory_and_loaded_values_stay_the_same():
    random, made = Random(0), Counter()
    for _ in range(250):
        text = random_loop(random)
        module = looppm.llvm.parse(text)
        function, arguments = module.functions["f"], [(128, n) for n in (0, 1, 3, 9)]
        expected = list(map(Machine(function).run_on, arguments))
        looppm.run("function(loop(loop-idiom))", module)
        assert list(map(Machine(function).run_on, arguments)) == expected, text
        made.update(each.opcode for each in function.entry)
    assert all(made[opcode] for opcode in MEMORY_TRANSFERS), made
