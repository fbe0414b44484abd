from random import Random

import pytest
from xdsl.context import Context
from xdsl.transforms.convert_scf_to_cf import ConvertScfToCf

import looppm
from looppm.bridges.xdsl import XdslBridge
from looppm.checks.claims.listener import Checker
from support import mlir
from support.editing import random_nests
from support.small import keeping_all

STEPS = [
    *("default", "instsimplify", "simplifycfg", "early-cse", "adce", "loop-unroll"),
    *(f"loop({name})" for name in ("loop-rotate", "licm", "indvars", "loop-deletion")),
    *(f"loop({name})" for name in ("loop-unroll-full", "loop-reduce", "loop-idiom")),
    "loop(simple-loop-unswitch<nontrivial>)",
]
NUMBERS = (0, 1, 2, 3, 7, -1, -5, 2**31 - 1)


class Program:
    """A random `@f(%n, %a, %b)` of scf loops and conditionals, around a 4 by 4 memref."""

    def __init__(self, random):
        self.random, self.count = random, 0
        self.lines = ["func.func @f(%n: index, %a: i32, %b: i32) -> (i32, i32) {"]
        self.lines += [f"%x{k} = arith.constant {k} : index" for k in range(4)]
        self.lines += ["%m = memref.alloc() : memref<4x4xi32>"]
        values = ["%a", "%b", *(self.add(f"arith.constant {k} : i32") for k in NUMBERS)]
        result = self.code(values, ["%x1", "%x2"], depth=0)
        stored = self.add("memref.load %m[%x1, %x2] : memref<4x4xi32>")
        self.lines += [f"func.return {result}, {stored} : i32, i32", "}"]

    def add(self, text):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def code(self, values, indices, depth):
        values = list(values)
        for _ in range(3):
            kinds = ["arithmetic", "arithmetic", "memory", "index", "divide"]
            kind = self.random.choice(kinds + ["loop", "loop", "choice"] * (2 - depth))
            value = getattr(self, kind)(values, indices, depth)
            values.append(self.add(f"arith.addi {values[-1]}, {value} : i32"))
        return values[-1]

    def pair(self, values):
        return ", ".join(self.random.choices(values, k=2))

    def arithmetic(self, values, *_):
        name = self.random.choice(["addi", "subi", "muli", "andi", "ori", "xori"])
        return self.add(f"arith.{name} {self.pair(values)} : i32")

    def divide(self, values, *_):
        name, three = (
            self.random.choice(["divsi", "remsi", "shli", "shrsi", "floordivsi"]),
            values[5],
        )
        return self.add(f"arith.{name} {self.random.choice(values)}, {three} : i32")

    def index(self, values, indices, _):
        return self.add(f"arith.index_cast {indices[-1]} : index to i32")

    def memory(self, values, indices, _):
        if self.random.random() < 0.5:
            place = f"%m[{self.pair(indices)}]"
            self.lines.append(f"memref.store {values[-1]}, {place} : memref<4x4xi32>")
        return self.add(f"memref.load %m[{self.pair(indices)}] : memref<4x4xi32>")

    def loop(self, values, indices, depth):
        i, carried = f"%i{self.count}", f"%c{self.count}"
        end, step = self.random.choice(["%n", "%x3", indices[-1]]), self.random.choice("112")
        head = f"scf.for {i} = %x0 to {end} step %x{step} iter_args({carried} = {values[-1]})"
        result = self.add(f"{head} -> (i32) {{")
        last = self.code([*values, carried], [*indices, i], depth + 1)
        self.lines.append(f"scf.yield {last} : i32 }}")
        return result

    def choice(self, values, indices, depth):
        predicate = self.random.choice(["eq", "slt", "ult", "sge"])
        test = self.add(f"arith.cmpi {predicate}, {self.pair(values)} : i32")
        result = self.add(f"scf.if {test} -> (i32) {{")
        last = self.code(values, indices, depth + 1)
        self.lines.append(f"scf.yield {last} : i32 }} else {{ scf.yield %a : i32 }}")
        return result


def lowered(text):
    module = mlir.parse(text)
    ConvertScfToCf().apply(Context(), module)
    return module


def check(module, inputs, pipeline, **options):
    expected = [mlir.call(module, *each) for each in inputs]
    looppm.run(pipeline, module, **options)
    module = mlir.parse(str(module))
    assert [mlir.call(module, *each) for each in inputs] == expected, pipeline
    return module


# The last has an exit value that would need a cast, in a function without any.
@pytest.mark.parametrize("seed", [*range(7), 170])
def test_random_loops_compute_the_same(seed):
    random = Random(seed)
    text = "\n".join(Program(random).lines)
    inputs = [(n, random.choice(NUMBERS), random.choice(NUMBERS)) for n in (0, 1, 4)]
    check(mlir.parse(text), inputs, "default")
    mlir.verify(check(lowered(text), inputs, "default"))
    module, pipeline = lowered(text), f"function({','.join(random.choices(STEPS, k=5))})"
    host = XdslBridge(module) if seed % 2 else None
    mlir.verify(check(module, inputs, pipeline, host=host))


@pytest.mark.parametrize("seed", range(3))
def test_random_branches_and_switches_compute_the_same(seed):
    module = mlir.hashing_program(random_nests(Random(seed)))
    mlir.verify(check(module, [(0, 5), (1, 77)], "default"))


SUM = """func.func @NAME(%a: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %sum = scf.for %i = %zero to %four step %one iter_args(%s = %zero) -> (index) {
    %square = arith.muli %a, %a : index
    %t = arith.addi %s, %square : index
    scf.yield %t : index
  }
  func.return %sum : index
}"""


def mixed():
    return mlir.parse(SUM.replace("NAME", "g") + str(lowered(SUM.replace("NAME", "f")).ops.first))


def test_default_gives_each_function_what_it_can_take():
    module, seen, events = mixed(), [], []
    structured, flat = module.ops
    mine = keeping_all(looppm.function_pass, "mine", lambda function, *_: seen.append(function))
    listeners = [Checker(quiet=True), events.append]
    check(module, [(3,)], "default,mine", passes=[mine], listeners=listeners)
    assert seen == [structured, flat]
    assert len(flat.body.blocks) == 1
    assert str(structured).index("arith.muli") < str(structured).index("scf.for")
    assert any("it holds scf.for" in getattr(each, "message", "") for each in events)


def test_a_pass_that_was_asked_for_and_cannot_run_is_reported():
    with pytest.warns(UserWarning, match="did not run loop-rotate on g: it holds scf.for"):
        looppm.run("loop(loop-rotate)", mixed())


def test_the_call_graph_is_walked_callees_first():
    caller = """func.func @f(%a: index) -> index {
        %r = func.call @g(%a) : (index) -> index
        func.return %r : index }"""
    module, seen = lowered(caller + SUM.replace("NAME", "g")), []
    mine = keeping_all(looppm.function_pass, "mine", lambda function, *_: seen.append(function))
    check(module, [(3,)], "cgscc(function(default,mine))", passes=[mine])
    assert [(each.sym_name.data, len(each.body.blocks)) for each in seen] == [("g", 1), ("f", 1)]


def test_casts_calls_floats_and_flags_come_back():
    module = mlir.parse("""func.func private @g(i64) -> i8
      func.func @f(%a: i8, %x: f32) -> (index, f32) {
        %wide = arith.extui %a : i8 to i64
        %narrow = func.call @g(%wide) : (i64) -> i8
        %unused = func.call @g(%wide) : (i64) -> i8
        %twice = arith.addi %narrow, %narrow overflow<nsw> : i8
        %index = arith.index_cast %twice : i8 to index
        %half = arith.constant 0.5 : f32
        %y = arith.mulf %x, %half fastmath<fast> : f32
        %z = arith.divf %y, %x : f32
        func.return %index, %z : index, f32 }""")
    looppm.run("default", module)
    looppm.run("default", module, host=XdslBridge(module))
    text = str(mlir.parse(str(module)))
    assert text.count("func.call") == 2
    assert all(each in text for each in ("extui", "index_cast", "fastmath<fast>", "divf"))


GUARDED_BRANCH = """
func.func private @work()
func.func private @ask() -> i1
func.func @f(%n: i32, %m: i32) {
  %s = arith.OPCODE %m, %n : i32
  cf.br ^start(%s : i32)
^start(%passed: i32):
  %is_less = arith.cmpi ult, %passed, %m : i32
  cf.br ^header
^header:
  %guard = func.call @ask() : () -> i1
  cf.cond_br %guard, ^test, ^latch
^test:
  cf.cond_br %is_less, ^then, ^latch
^then:
  func.call @work() : () -> ()
  cf.br ^latch
^latch:
  %more = func.call @ask() : () -> i1
  cf.cond_br %more, ^header, ^exit
^exit:
  func.return
}
"""


@pytest.mark.parametrize(("opcode", "ending"), [("addi", "cf.cond_br"), ("shli", "cf.br")])
def test_a_branch_on_possible_poison_stays_behind_its_guard(opcode, ending):
    module = mlir.parse(GUARDED_BRANCH.replace("OPCODE", opcode))
    looppm.run("default", module)
    module.verify()
    assert module.body.block.last_op.body.first_block.last_op.name == ending
