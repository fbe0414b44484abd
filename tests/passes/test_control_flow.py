"""The passes that change control flow, on random graphs and on very long and wide ones."""

import cProfile
import ctypes
import itertools
import pstats
from random import Random

import llvmlite.binding
import pytest

import looppm

VARIABLES = "xyz"


class RandomFunction:
    """Any graph, with variables in stack slots. Going back costs fuel, so it always returns."""

    def __init__(self, name, random):
        self.random, self.size = random, random.randint(2, 14)
        self.lines = [
            f"define i32 @{name}(i32 %x.in, i32 %y.in, i32 %z.in, ptr %log) {{ entry:",
            *(f"%{each} = alloca i32 store i32 %{each}.in, ptr %{each}" for each in VARIABLES),
            "%flag = alloca i1 store i1 false, ptr %flag",
            "%fuel = alloca i32 store i32 5, ptr %fuel br label %b0",
        ]
        for block in range(self.size):
            self.lines.append(f"b{block}:")
            for _ in range(random.choice([0, 0, 0, 1, 1, 2])):
                self.lines.append(self.statement())
            self.lines.append(self.terminator(block))
        self.lines.append(f"b{self.size}:")
        self.lines.append(f"ret i32 {self.read()} }}")

    def emit(self, text):
        name = f"%t{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def read(self, variable=None):
        return self.emit(f"load i32, ptr %{variable or self.random.choice(VARIABLES)}")

    def condition(self):
        random = self.random
        if random.random() < 0.3:
            return random.choice(["true", "false", *[self.emit("load i1, ptr %flag")] * 6])
        predicate = random.choice(["eq", "eq", "ne", "slt", "sge"])
        other = self.read() if random.random() < 0.2 else random.randrange(3)
        return self.emit(f"icmp {predicate} i32 {self.read(random.choice('xxyz'))}, {other}")

    def statement(self):
        random, kind = self.random, self.random.randrange(4)
        if kind == 0:
            return f"store i1 {random.choice(['true', 'false', self.condition()])}, ptr %flag"
        if kind == 1:
            total = self.emit(f"mul i32 {self.read('log')}, 31")
            return f"store i32 {self.emit(f'add i32 {total}, {self.read()}')}, ptr %log"
        value = self.emit(f"xor i32 {self.read()}, 1") if kind == 2 else random.randrange(3)
        return f"store i32 {value}, ptr %{random.choice(VARIABLES)}"

    def terminator(self, block):
        random = self.random

        def ahead():
            return f"label %b{min(self.size, block + random.choice([1, 1, 1, 2, 2, 3, 5]))}"

        kind = random.choice(["jump"] * 4 + ["branch"] * 7 + ["switch", "back", "back", "return"])
        if kind == "switch":
            cases = " ".join(f"i32 {case}, {ahead()}" for case in range(random.randrange(4)))
            return f"switch i32 {self.read()}, {ahead()} [{cases}]"
        if kind == "back":
            fuel = self.emit(f"sub i32 {self.read('fuel')}, 1")
            has_fuel = self.emit(f"icmp sgt i32 {fuel}, 0")
            return (
                f"store i32 {fuel}, ptr %fuel br i1 {has_fuel}, label %back{block}, {ahead()} "
                f"back{block}: br label %b{random.randint(0, block)}"
            )
        if kind == "branch":
            return f"br i1 {self.condition()}, {ahead()}, {ahead()}"
        return f"br {ahead()}" if kind == "jump" else f"ret i32 {self.read()}"


def behavior(module):
    """For each function, what it returns and logs on all small arguments."""
    binding = llvmlite.binding
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    compiled = binding.parse_assembly(str(module))
    compiled.verify()
    machine = binding.Target.from_default_triple().create_target_machine(opt=0)
    signature = ctypes.CFUNCTYPE(*[ctypes.c_int32] * 4, ctypes.POINTER(ctypes.c_int32))
    results = {}
    with binding.create_mcjit_compiler(compiled, machine) as engine:
        engine.finalize_object()
        for name in module.functions:
            function = signature(engine.get_function_address(name))
            for arguments in itertools.product(range(3), repeat=3):
                log = ctypes.c_int32(1)
                results[name, arguments] = function(*arguments, log), log.value
    return results


def random_module(seed):
    random = Random(seed)
    functions = [RandomFunction(f"f{number}", random) for number in range(150)]
    return looppm.llvm.parse("\n".join(line for each in functions for line in each.lines))


PIPELINES = [
    "simplifycfg",
    "simplifycfg<no-keep-loops;no-speculate-blocks;bonus-inst-threshold=3>",
    "adce",
    "loop(loop-simplifycfg)",
    "adce,loop-simplify,lcssa,simplifycfg",
    "loop(loop-rotate,licm,simple-loop-unswitch)",
    "loop(licm,simple-loop-unswitch<nontrivial>,loop-rotate)",
]


@pytest.mark.parametrize(("seed", "pipeline"), list(enumerate(PIPELINES)))
def test_random_functions_do_what_they_did(seed, pipeline):
    module = random_module(seed)
    expected = behavior(module)
    checker = looppm.observe.Checker(quiet=True)
    looppm.run(f"function(mem2reg,dce,{pipeline})", module, listeners=[checker])
    assert behavior(module) == expected


def test_a_second_run_of_simplifycfg_finds_nothing():
    module = random_module(0)
    looppm.run("mem2reg,simplifycfg", module)
    text = str(module)
    looppm.run("simplifycfg", module)
    assert str(module) == text


def joined(lines, sources):
    """`lines`, and then a block that returns a different number for each of the `sources`."""
    entries = ", ".join(f"[{number}, %{source}]" for number, source in enumerate(sources))
    return [*lines, f"join: %result = phi i32 {entries} ret i32 %result"]


def wide_switch(size):
    cases = " ".join(f"i32 {n}, label %a{n}" for n in range(size))
    lines = [f"b0: switch i32 %x, label %join [{cases}]"]
    for n in range(size):
        store = "store i32 0, ptr %p" * (n % 2)
        lines += [f"a{n}: br label %m{n}", f"m{n}: {store} br label %c{n}", f"c{n}: br label %join"]
    return joined(lines, ["b0", *(f"c{n}" for n in range(size))])


def else_if_chain(size):
    lines = [
        f"b{n}: %t{n} = icmp eq i32 %x, {n} br i1 %t{n}, label %c{n}, label %b{n + 1} "
        f"c{n}: store i32 {n}, ptr %p br label %join"
        for n in range(size)
    ]
    return joined(
        [*lines, f"b{size}: br label %join"], [f"b{size}", *map("c{}".format, range(size))]
    )


def nested_ifs(size):
    lines = [
        f"b{n}: %t{n} = load i1, ptr %p br i1 %t{n}, label %b{n + 1}, label %c{n} "
        f"c{n}: %v{n} = phi i32 [{n}, %b{n}], [%v{n + 1}, %c{n + 1}] "
        + (f"br label %c{n - 1}" if n else "store i32 %v0, ptr %p ret i32 0")
        for n in range(size)
    ]
    return [
        *lines,
        f"b{size}: %v{size} = add i32 %x, 1 br label %c{size}",
        f"c{size}: br label %c{size - 1}",
    ]


def constants_that_decide_each_other(size):
    lines = ["b0: %v0 = and i1 true, true br label %b1", "b1: br i1 true, label %b2, label %c1"]
    for n in range(2, size):
        lines += [
            f"c{n - 1}: store i32 0, ptr %p br label %b{n}",
            f"b{n}: %v{n} = phi i1 [true, %b{n - 1}], [%v0, %c{n - 1}]",
            f"br i1 %v{n}, label %b{n + 1}, label %c{n}",
        ]
    return [*lines, f"c{size - 1}: br label %b{size}", f"b{size}: ret i32 0"]


def long_loop(size):
    lines = [f"b{n}: store i32 {n}, ptr %p br label %b{n + 1}" for n in range(size)]
    return [*lines, f"b{size}: br label %b1"]


def module_of(lines):
    return looppm.llvm.parse("\n".join(["define i32 @f(i32 %x, ptr %p) {", *lines, "}"]))


def calls_made(pipeline, lines):
    module, profile = module_of(lines), cProfile.Profile()
    profile.runcall(looppm.run, pipeline, module)
    looppm.run("verify", module)
    return pstats.Stats(profile).total_calls


SHAPES = [wide_switch, else_if_chain, nested_ifs, constants_that_decide_each_other, long_loop]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("pipeline", ["simplifycfg", "adce", "loop(loop-simplifycfg)"])
def test_four_times_the_blocks_take_about_four_times_the_steps(pipeline, shape):
    assert calls_made(pipeline, shape(400)) < 5 * calls_made(pipeline, shape(100))
