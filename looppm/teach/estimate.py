"""An estimate of how long a module runs, in simple instructions, without running it.

Each instruction counts its time in the cost model, as often as its block and its function run.
Block frequencies alone would let every loop of unknown length run 32 times, so that unrolling one
would seem to multiply its work. Here the numbers that trip counts depend on get *typical values*,
and all versions of a loop then do the same work:

- an argument is the most that a caller passes, an iteration is its loop's middle one, a phi is what
  its likeliest edge brings, and whatever else is unknown is 100;
- a test that orders such numbers goes the way that they say, as does a rotated loop's guard.

An access also pays for a cache miss if its loop steps over whole cache lines, through more memory
than the cache holds. That is what interchange saves.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import comb, prod
from typing import Any

from looppm import ir
from looppm.analyses import (
    BranchProbabilities,
    CallGraph,
    DominatorTree,
    Loop,
    LoopForest,
    reverse_postorder,
)
from looppm.analyses.costs import running_time
from looppm.analyses.frequency.frequencies import frequencies_from
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.analyses.scalar_evolution import atoms as kinds
from looppm.hosts import SsaHost

_TYPICAL_NUMBER = 100
_LONGEST_LOOP = 1 << 26
_ALMOST_CERTAIN = 4095 / 4096
_DEEPEST_COUNTED = 16  # Counting looks at the whole loop, which is quadratic in a very deep nest.
_CACHE_LINE, _CACHE_SIZE, _MISS_TIME = 64, 32 << 10, 40
_HIGHEST = 1e18


def estimated_time(module: ir.Module) -> float:
    """The time of one call of `main`, or if there is none, of each function that has no caller."""
    graph = CallGraph(SsaHost(), module)
    functions = [function for component in graph.bottom_up() for function in component]
    main = module.functions.get("main")
    if main in functions:
        roots = [main, *(each for function in functions for each in graph.references(function))]
    else:
        roots = _uncalled(graph, functions)
    calls: dict[ir.Value, float] = defaultdict(float, dict.fromkeys(roots, 1.0))
    numbers: dict[ir.Value, int] = {}
    total = 0.0
    for function in reversed(functions):  # Callers come first, and recursion counts once.
        if times := min(calls[function], _HIGHEST):
            run = _TypicalRun(function, numbers)
            total += times * run.time()
            for call, callee, frequency in run.calls():
                calls[callee] += times * frequency
                run.pass_arguments(call, callee)
    return total


def _uncalled(graph: CallGraph, functions: list[ir.Function]) -> list[ir.Function]:
    called = {
        callee
        for function in functions
        for callee in graph.callees(function)
        if graph.component_of(callee) is not graph.component_of(function)
    }
    return [function for function in functions if function not in called]


class _TypicalRun:
    """One call of a function, with typical values for what is not known."""

    def __init__(self, function: ir.Function, numbers: dict[ir.Value, int]) -> None:
        domtree = DominatorTree(SsaHost(), function)
        self._forest = LoopForest(domtree)
        self._evolution = ScalarEvolution(self._forest, domtree)
        self._guesses = BranchProbabilities(self._forest, domtree)
        self._numbers = numbers
        self._back_edges: dict[Loop, int] = {}
        self._edges: dict[ir.Block, Mapping[ir.Block, float]] = {}
        blocks = reverse_postorder(SsaHost(), function)
        self._bounds = self._find_bounds(blocks)
        for block in blocks:  # Typical values depend on those of earlier blocks.
            self._visit(block)
        self._frequencies = frequencies_from(blocks, self._forest, self._edges.__getitem__)

    def time(self) -> float:
        """How long it takes, apart from what it calls."""
        blocks = self._frequencies.items()
        work = sum(frequency * sum(map(running_time, block)) for block, frequency in blocks)
        return work + _MISS_TIME * sum(map(self._misses, self._back_edges))

    def calls(self) -> Iterator[tuple[ir.Instruction, ir.Function, float]]:
        """Each direct call, with its callee and how often it is made."""
        for block, frequency in self._frequencies.items():
            for each in block:
                if each.opcode == "call" and isinstance(each.operands[0], ir.Function):
                    yield each, each.operands[0], frequency

    def pass_arguments(self, call: ir.Instruction, callee: ir.Function) -> None:
        """Note what `call` typically passes."""
        for parameter, argument in zip(callee.arguments, call.operands[1:], strict=False):
            number = self._number(argument, call.block)
            self._numbers[parameter] = max(number, self._numbers.get(parameter, number))

    def _find_bounds(self, blocks: list[ir.Block]) -> set[ir.Value]:
        """The phis and freezes that trip counts depend on."""
        loops = dict.fromkeys(filter(None, map(self._forest.loop_of, blocks)))
        counted = (each for each in loops if each.depth <= _DEEPEST_COUNTED)
        pending = [self._evolution.backedge_count(each).exact for each in counted]
        bounds: set[ir.Value] = set()
        for expression in pending:
            for value in sorted(expression.unknowns - bounds, key=repr) if expression else ():
                if isinstance(value, ir.Instruction) and value.opcode in ("phi", "freeze"):
                    bounds.add(value)
                    pending += map(self._evolution.of, value.operands)
        return bounds

    def _visit(self, block: ir.Block) -> None:
        loop = self._forest.loop_of(block)
        self._edges[block] = self._guesses.leaving(block)
        if loop is not None and loop.depth > _DEEPEST_COUNTED:
            return
        if loop is not None and block is loop.header:
            self._back_edges[loop] = self._count(self._evolution.backedge_count(loop).exact, block)
        elif sources := [each for each in block.predecessors if each in self._edges]:
            # What a loop ends with is often where the next starts, as after unrolling.
            source = max(sources, key=lambda each: self._likelihood(each, block))
            for phi in filter(self._bounds.__contains__, block.phis):
                self._numbers[phi] = self._number(phi.value_from(source), block)
        for each in filter(self._bounds.__contains__, block):
            if each.opcode == "freeze":
                self._numbers[each] = self._number(each.operands[0], block)
        is_open = block.terminator.opcode == "br" and len(self._edges[block]) == 2
        if is_open and not SsaHost().branch_weights(block.function, block):
            first, second = block.successors
            if (chance := self._chance(block, loop)) is not None:
                self._edges[block] = {first: chance, second: 1 - chance}

    def _likelihood(self, source: ir.Block, target: ir.Block) -> float:
        loop = self._forest.loop_of(source)
        return 1 if loop and target not in loop.blocks else self._edges[source][target]

    def _chance(self, block: ir.Block, loop: Loop | None) -> float | None:
        """How likely the branch that ends `block` is to be taken, if typical values tell."""
        first, second = block.successors
        if loop is not None and not (first in loop.blocks and second in loop.blocks):
            count = self._evolution.backedge_count(loop).exits[block].exact
            if count is None:
                return None
            leaving = 1 / (self._count(count, block) + 1)
            return 1 - leaving if first in loop.blocks else leaving
        slack = self._evolution.slack(block.terminator.operands[0], True)
        if slack is not None and all(isinstance(each, ir.Argument) for each in slack.unknowns):
            is_taken = self._typical(slack, block) >= 0
        elif self._is_guard(first, second) != self._is_guard(second, first):
            is_taken = self._is_guard(first, second)
        else:
            return None
        return _ALMOST_CERTAIN if is_taken else 1 - _ALMOST_CERTAIN

    def _is_guard(self, onward: ir.Block, bypass: ir.Block) -> bool:
        """Whether a branch to these two only decides if a rotated loop runs at all."""
        for header in (onward, *onward.successors):
            loop = self._forest.loop_of(header)
            if loop and header is loop.header and onward in (header, loop.preheader) and loop.latch:
                exits = [each for each in loop.latch.successors if each not in loop.blocks]
                return any(bypass in (each, *each.successors) for each in exits)
        return False

    def _misses(self, loop: Loop) -> float:
        """How many cache misses the accesses in `loop` itself have."""
        streams: dict[Any, dict[int, float]] = defaultdict(dict)
        for block in loop.own_blocks:
            for each in block:
                is_access = each.opcode in ("load", "store")
                if is_access and (address := self._evolution.of(each.operands[-1])):
                    here, there = (self._typical(address, block, {loop: n}) for n in (0, 1))
                    lines = streams[address.unknowns, abs(_signed(there - here, address.width))]
                    lines[here // _CACHE_LINE] = self._frequencies[block]
        # A loop that walks along memory touches every line of its stride, even when unrolled.
        return sum(
            sum(lines.values())
            for (_, stride), lines in streams.items()
            if stride > _CACHE_LINE * len(lines) and stride * self._back_edges[loop] > _CACHE_SIZE
        )

    # Typical values

    def _count(self, count: Expression | None, block: ir.Block) -> int:
        number = _TYPICAL_NUMBER if count is None else max(self._typical(count, block), 0)
        has_wrapped = count is not None and count.constant is None and number > _LONGEST_LOOP
        return _TYPICAL_NUMBER if has_wrapped else min(number, int(_HIGHEST))

    def _number(self, value: ir.Value, block: ir.Block) -> int:
        bits = self._evolution.of(value)
        return _TYPICAL_NUMBER if bits is None else _signed(self._typical(bits, block), bits.width)

    def _typical(
        self, expression: Expression, block: ir.Block, iterations: Mapping[Loop, int] | None = None
    ) -> int:
        """The typical value of `expression` in `block`, if some loops are in these `iterations`."""

        def of_atom(atom: kinds.Atom) -> int:
            operands = [self._typical(each, block, iterations) for each in atom.operands]
            match atom:
                case kinds.Iteration(loop, degree):
                    last = self._back_edges.get(loop, _TYPICAL_NUMBER)
                    usual = last // 2 if block in loop.blocks else last
                    return comb((iterations or {}).get(loop, usual), degree)
                case kinds.Extension(bits, is_signed=True):
                    return _signed(operands[0], bits.width)
                case kinds.Extension(bits):
                    return operands[0] % (1 << (bits.width or 0))
                case kinds.Quotient():
                    return operands[0] // max(operands[1], 1)
                case kinds.Extremum(is_maximum):
                    return max(operands) if is_maximum else min(operands)
                case kinds.Unknown(value, is_base=False):
                    return self._numbers.get(value, _TYPICAL_NUMBER)
            return 0

        terms = expression.terms.items()
        return sum(factor * prod(map(of_atom, product)) for product, factor in terms)


def _signed(bits: int, width: int | None) -> int:
    half = 1 << ((width or 1) - 1)
    return (bits + half) % (2 * half) - half
