"""Small counting loops of every shape, and the brute force that scalar evolution must agree with.

Integers have three or four bits, so a loop can be run on all its arguments, and wraps around often.
"""

import itertools
from math import comb, prod
from typing import NamedTuple

import looppm
from looppm.analyses import DominatorTree, LoopForest
from looppm.analyses.scalar_evolution import ScalarEvolution
from looppm.analyses.scalar_evolution.atoms import Extension, Iteration, Quotient, Unknown
from looppm.hosts.ssa import SsaHost
from looppm.ir import IntegerConstant, IntegerType
from looppm.ir.predicates import inverse, swapped
from looppm.transforms.expander import Expander
from support.interpreter import Interpreter
from support.semantics import PREDICATES, signed

FORMS = (
    *("plain", "zext", "sext", "trunc", "two variables", "pointer"),
    *("two exits", "and", "or", "select", "masked", "halved"),
)


class Shape(NamedTuple):
    """`for (i = start; i predicate bound; i += step)`. None stands for an argument."""

    width: int = 3
    predicate: str = "slt"
    step: int = 1
    start: int | None = None
    bound: int | None = None
    flag: str = ""
    tests_next: bool = False
    is_guarded: bool = False
    is_swapped: bool = False
    form: str = "plain"


def choices(width):
    """The values of each field of a `Shape`."""
    numbers, both = range(-(1 << (width - 1)), 1 << (width - 1)), (False, True)
    operands = [None, *numbers]
    flags = ("", "nsw", "nuw")
    return [[width], PREDICATES, numbers, operands, operands, flags, both, both, both, FORMS]


def all_shapes(width, **fixed):
    """Every shape of `width` whose fields are as `fixed` says."""
    fields = dict(zip(Shape._fields, choices(width), strict=True))
    fields.update({name: [value] for name, value in fixed.items()})
    return itertools.starmap(Shape, itertools.product(*fields.values()))


def random_shape(random, width):
    shape = Shape(*map(random.choice, choices(width)))
    return shape._replace(**{name: None for name in ("start", "bound") if random.random() < 0.5})


def text_of(shape):
    """The loop also sums its variable, and those sums, for a quadratic and a cubic."""
    is_pointer = shape.form == "pointer"
    variable = "ptr" if is_pointer else "T"
    start = "%a" if shape.start is None or is_pointer else shape.start
    bound = "%b" if shape.bound is None or is_pointer else shape.bound
    advance = f"add {shape.flag} T %i, {shape.step}"
    if is_pointer:
        advance = f"getelementptr {shape.flag and 'inbounds'} i8, ptr %i, i8 {shape.step}"
    guard = f"icmp {shape.predicate} {variable} {start}, {bound}"
    text = f"""
        target datalayout = "p:8:8-n8"
        define T @f({variable} %a, {variable} %b) {{
        entry:
          %enters = {guard if shape.is_guarded else "and i1 true, true"}
          br i1 %enters, label %preheader, label %skip
        preheader:
          br label %loop
        loop:
          %i = phi {variable} [ {start}, %preheader ], [ %next, %latch ]
          %j = phi T [ {0 if is_pointer else bound}, %preheader ], [ %j.next, %latch ]
          %sum = phi T [ 1, %preheader ], [ %sum.next, %latch ]
          %sums = phi T [ 0, %preheader ], [ %sums.next, %latch ]
          %next = {advance}
          %j.next = add {shape.flag * (shape.form == "two variables")} T %j, -1
          %sum.next = add T %sum, {"%j" if is_pointer else "%i"}
          %sums.next = add T %sums, %sum
          {_tests(shape, variable, bound)}
        exit:
          %result = phi T [ %sums.next, %latch ]
          ret T %result
        skip:
          ret T 0
        }}"""
    return text.replace("T", f"i{shape.width}")


def _tests(shape, type, bound):
    form, value, lines = shape.form, "%next" if shape.tests_next else "%i", []
    if form in ("zext", "sext", "trunc"):
        type = f"i{shape.width + (-1 if form == 'trunc' else 2)}"
        other = "sext" if form == "zext" and shape.is_swapped else form
        lines += [f"%x = {form} T {value} to {type}", f"%y = {other} T {bound} to {type}"]
        value, bound = "%x", "%y"
    predicate, pair = shape.predicate, [value, "%j" if form == "two variables" else bound]
    if shape.is_swapped:
        predicate, pair = swapped(predicate), pair[::-1]
    predicate = inverse(predicate) if form == "or" else predicate
    lines.append(f"%c = icmp {predicate} {type} {pair[0]}, {pair[1]}")
    return "\n".join(lines + _branches(form))


def _branches(form):
    """The second test of some forms is poison for some arguments."""
    latch = ["br label %latch", "latch:"]
    second = ["%k = sub T %j, %b", "%limit = sub nsw T %a, 2", "%d = icmp sgt T %k, %limit"]
    if form in ("masked", "halved"):
        shrink = "and T %far, 3" if form == "masked" else "lshr T %far, 1"
        second = ["%far = sub nuw T %a, %b", f"%limit = {shrink}", "%k = sub T %b, %j"]
        second.append("%d = icmp ne T %k, %limit")
    if form in ("two exits", "masked", "halved"):
        return ["br i1 %c, label %latch, label %skip", "latch:", *second, _loop_if("%d")]
    if form == "or":
        return [*latch, *second, "%e = or i1 %c, %d", "br i1 %e, label %exit, label %loop"]
    both = {"and": "and i1 %c, %d", "select": "select i1 %c, i1 %d, i1 false"}.get(form)
    return [*latch, *second, f"%e = {both}", _loop_if("%e")] if both else [*latch, _loop_if("%c")]


def _loop_if(condition):
    return f"br i1 {condition}, label %loop, label %exit"


def arguments_of(shape):
    """All the arguments that matter. Pointers come from both ends and the middle of memory."""
    if shape.form == "pointer":
        return list(itertools.product((0, 1, 6, 127, 128, 250, 255), repeat=2))
    numbers, uses_both = range(1 << shape.width), FORMS.index(shape.form) > FORMS.index("pointer")
    first = numbers if shape.start is None or uses_both else [0]
    if shape.bound is not None:
        return list(itertools.product(first, [shape.bound % len(numbers)]))
    return list(itertools.product(first, numbers))


def most_blocks(shape):
    """Enough to see every value of the variable, or of the part of memory that is tried."""
    return 2 * (16 if shape.form == "pointer" else 1 << shape.width) + 6


def analyze(text):
    """The last function of `text`, and its scalar evolution."""
    *_, function = looppm.llvm.parse(text).functions.values()
    domtree = DominatorTree(SsaHost(), function)
    return function, ScalarEvolution(LoopForest(domtree), domtree)


def value_of(expression, values, iteration=None):
    """What `expression` means, given the bits of its unknowns."""

    def of_atom(atom):
        operands = [value_of(operand, values, iteration) for operand in atom.operands]
        match atom:
            case Unknown():
                bits = values[atom.value] or 0
                return signed(bits, atom.width) if atom.is_signed else bits
            case Iteration():
                return comb(iteration, atom.degree)
            case Extension():
                return signed(*operands, atom.operand.width) if atom.is_signed else operands[0]
            case Quotient():
                return operands[0] // operands[1]
        return max(operands) if atom.is_maximum else min(operands)

    total = sum(n * prod(map(of_atom, product)) for product, n in expression.terms.items())
    return total if expression.width is None else total % (1 << expression.width)


class Claims:
    """All that scalar evolution says about one shape, with code that the expander made for it."""

    def __init__(self, shape):
        function, evolution = analyze(text_of(shape))
        (self.loop,) = evolution.forest
        self.shape, self.header = shape, self.loop.header
        self.count = evolution.backedge_count(self.loop)
        body = [each for block in self.loop.blocks for each in block if evolution.of(each)]
        self.readings = [
            (each, is_signed, evolution.exact(each, is_signed=is_signed))
            for each in body
            for is_signed in (True, False)
        ] + [(each, False, evolution.of(each)) for each in body]
        self.outcomes = {each: evolution.outcome(each) for each in body if each.opcode == "icmp"}
        self.exit_values = {
            (each, exiting): final
            for exiting in self.count.exits
            for each in body
            if evolution.domtree.dominates(each.block, exiting)
            and (final := evolution.exit_value(each, self.loop, exiting))
        }
        self._expand(evolution)
        self.interpreter = Interpreter(function)

    def _expand(self, evolution):
        expander = Expander(evolution, self.loop.preheader.terminator, self.count.tested)
        self.computed = {
            key: expander.expand(final, key[0].type)
            for key, final in self.exit_values.items()
            if not expander.obstacle(final)
        }
        exact = self.count.exact
        self.computed_count = exact and expander.expand(exact, IntegerType(32))

    def check(self):
        for arguments in arguments_of(self.shape):
            run = self.interpreter.run(arguments, most_blocks(self.shape))
            if run.ending != "undefined" and self.header in dict(run.trace):
                try:
                    self._check_run(run)
                except AssertionError as failure:
                    failure.add_note(f"{self.shape} on {arguments}: {self.count}")
                    raise

    def _check_run(self, run):
        iteration, exiting = -1, None
        for block, values in run.trace:
            iteration += block is self.header
            if block in self.loop.blocks:
                exiting = block
                self._check_block(block, values, iteration)
        self._check_counts(run, iteration, exiting if run.ending == "returned" else None)
        for (value, block), final in self.exit_values.items() if run.ending == "returned" else ():
            if block is exiting and run.values[value] is not None:
                assert value_of(final, run.values) == run.values[value], (value, final)
                if (value, block) in self.computed:
                    assert _bits(self.computed[value, block], run) == run.values[value], value

    def _check_block(self, block, values, iteration):
        for value, is_signed, expression in self.readings:
            if value.block is block and (bits := values[value]) is not None:
                actual = signed(bits, self.interpreter.width_of(value.type)) if is_signed else bits
                assert value_of(expression, values, iteration) == actual, (value, expression)
        for comparison, outcome in self.outcomes.items():
            if comparison.block is block and outcome is not None:
                assert values[comparison] in (outcome, None), comparison

    def _check_counts(self, run, taken, exiting):
        """A run that was cut short, and so has no `exiting` block, gives only a lower limit."""
        count = self.count
        if exiting is None and self.shape.form != "pointer":
            assert count.maximum is None
        if exiting is None and self.shape.flag:
            return  # It may yet branch on poison.
        reached = [(block, count.exits[block]) for block in dict(run.trace) if block in count.exits]
        for block, own in [(exiting, count), *reached]:
            assert own.maximum is None or taken <= own.maximum
            if own.exact is not None:
                number = value_of(own.exact, run.values)
                assert number == taken if exiting and block is exiting else number >= taken
        if exiting is not None:
            assert not count.exits[exiting].is_endless
            assert count.exact is None or _bits(self.computed_count, run) == taken


def _bits(value, run):
    return value.value if isinstance(value, IntegerConstant) else run.values[value]
