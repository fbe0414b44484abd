"""Random programs print the same after random pipelines.

The programs reassign variables, assign some on only some paths, and divide by what may be zero.
That makes this the test of licm and dce on IR that is not in SSA form.
"""

from collections import Counter
from random import Random

import pytest

import looppm
from examples.tiny.interpreter import Interpreter, TrapError
from examples.tiny.ir import ARITHMETIC
from examples.tiny.parser import parse
from looppm import loops as tools
from looppm.observe import Checker
from support.tiny_editing import TinyHost, unswitch

ARGUMENTS = [(0, 0), (0, 3), (1, 0), (2, 1), (5, 7)]


def expression(random, depth=2):
    if depth == 0 or random.random() < 0.3:
        return random.choice("ppqqabcd0123")
    left, right = expression(random, depth - 1), expression(random, depth - 1)
    return f"({left} {random.choice([*ARITHMETIC, *'+-*<+-*<'])} {right})"


def statement(random, depth, is_in_loop):
    def value():
        return expression(random)

    def body(is_in_loop=is_in_loop):
        count = random.randint(1, 3)
        return "\n".join(statement(random, depth + 1, is_in_loop) for _ in range(count))

    def loop():
        # Nothing else assigns the induction variable, and it steps before any continue.
        i, bound = f"i{depth}", expression(random, 1)
        return f"{i} = 0 while {i} < {bound} % 4 {{ {i} = {i} + 1 {body(True)} }}"

    choices = [
        *[lambda: f"{random.choice('abcdq')} = {value()}"] * 4,
        # Any value may be given to a variable that is read only where it is known to have one.
        lambda: f"if p {{ some = {value()} }}",
        lambda: f"if p {{ some = 1 {body()} }}" if depth < 3 else "a = 1",
        lambda: f"if p {{ {random.choice('abcd')} = some + 1 }}",
        lambda: f"print {value()}",
        lambda: f"a = show({value()})",
        *[lambda: f"if {value()} {{ {body()} }} else {{ {body()} }}", loop, loop] * (depth < 3),
        *[lambda: f"if {value()} {{ {random.choice(['break', 'continue', 'return a'])} }}"]
        * (2 * is_in_loop),
    ]
    return random.choice(choices)()


def random_program(random):
    statements = "\n".join(statement(random, 0, False) for _ in range(5))
    observed = " ".join(f"print {variable}" for variable in random.sample("abcdq", 2))
    return f"""
        function show(x) {{ print x return x + 1 }}
        function f(p, q) {{
          a = 1 b = 2 c = p d = 3
          if p {{ some = 4 }}
          {statements}
          {observed}
        }}"""


def editing_passes(random):
    """The editing tools as passes, which share an allowance so that they come to an end."""
    allowance = [None] * 6

    def as_pass(name, edit):
        @looppm.loop_pass(name)
        def run(loop, analyses, standard, updater):
            if not allowance or random.random() < 0.5:
                return looppm.PreservedAnalyses.all()
            allowance.pop()
            analyses.remarks.applied(loop, "edited")
            edit(loop, standard, updater)
            return looppm.PreservedAnalyses.loop_standard()

        return run

    def edge(loop):
        source = random.choice(list(loop.blocks))
        return source, random.choice(loop.function.blocks[source][-1].targets)

    def place(loop):
        label = random.choice(list(loop.blocks))
        return label, random.choice([None, *loop.function.blocks[label]])

    return [
        as_pass("peel", tools.peel_loop),
        as_pass("version", lambda loop, *rest: tools.version_loop(loop, "q", *rest)),
        as_pass("split-edge", lambda loop, *rest: tools.split_edge(*edge(loop), *rest)),
        as_pass("split-block", lambda loop, *rest: tools.split_block(*place(loop), *rest)),
        as_pass("insert-loop", lambda loop, *rest: tools.insert_loop(*edge(loop), *rest)),
    ]


def random_pipeline(random, passes):
    names = ["licm"] * 4 + ["unswitch"] + [each.name for each in passes]
    stages = [f"loop({','.join(random.choices(names, k=3))})" for _ in range(2)]
    return ",".join(random.sample([*stages, "dce", "dce", "loop-simplify"], 5))


def behavior(program, arguments):
    output = []
    try:
        output.append(Interpreter(program, output.append).call("f", *arguments))
    except TrapError as trap:
        output.append(str(trap))
    return output


def check_random_program(random, applied):
    def count(event):
        if isinstance(event, looppm.events.Remark) and not event.is_declined:
            applied[event.pass_.name] += 1

    source = random_program(random)
    passes = [unswitch, *editing_passes(random)]
    pipeline = random_pipeline(random, passes)
    original, optimized = parse(source), parse(source)
    listeners = [Checker(quiet=True), count]
    looppm.run(pipeline, optimized, host=TinyHost(), passes=passes, listeners=listeners)
    for arguments in ARGUMENTS:
        assert behavior(optimized, arguments) == behavior(original, arguments), (pipeline, source)


@pytest.mark.parametrize("seed", range(4))
def test_random_pipelines_keep_output_and_traps(seed):
    random, applied = Random(seed), Counter()
    for _ in range(20):
        check_random_program(random, applied)
    assert set(applied) == {"licm", "dce", "unswitch", *(p.name for p in editing_passes(random))}
