"""An estimate of how long a module runs, in simple instructions, without running it.

Each instruction counts its time in the cost model, as often as its block and its function run.
Block frequencies alone would let every loop of unknown length run 32 times, so that unrolling one
would seem to multiply its work. Here the numbers that trip counts depend on get *typical values*,
and all versions of a loop then do the same work:

- an argument is the most that a caller passes, an iteration is its loop's middle one, and whatever
  else is unknown is 100;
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
_LONGEST_LOOP = 1 << 32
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
    arguments: dict[ir.Value, int] = {}
    total = 0.0
    for function in reversed(functions):  # Callers come first, and recursion counts once.
        if times := min(calls[function], _HIGHEST):
            run = _TypicalRun(function, arguments)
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

    def __init__(self, function: ir.Function, arguments: dict[ir.Value, int]) -> None:
        domtree = DominatorTree(SsaHost(), function)
        self._forest = LoopForest(domtree)
        self._evolution = ScalarEvolution(self._forest, domtree)
        self._guesses = BranchProbabilities(self._forest, domtree)
        self._arguments = arguments
        self._iterations: dict[Loop, int] = {}
        self._edges: dict[ir.Block, Mapping[ir.Block, float]] = {}
        blocks = reverse_postorder(SsaHost(), function)
        for block in blocks:  # A loop's length may depend on the iteration of one further out.
            self._edges[block] = self._leaving(block)
        self._frequencies = frequencies_from(blocks, self._forest, self._edges.__getitem__)

    def time(self) -> float:
        """How long it takes, apart from what it calls."""
        return sum(
            frequency * sum(map(running_time, block))
            for block, frequency in self._frequencies.items()
        ) + _MISS_TIME * sum(map(self._misses, self._iterations))

    def calls(self) -> Iterator[tuple[ir.Instruction, ir.Function, float]]:
        """Each direct call, with its callee and how often it is made."""
        for block, frequency in self._frequencies.items():
            for each in block:
                if each.opcode == "call" and isinstance(each.operands[0], ir.Function):
                    yield each, each.operands[0], frequency

    def pass_arguments(self, call: ir.Instruction, callee: ir.Function) -> None:
        """Note what `call` typically passes."""
        for parameter, argument in zip(callee.arguments, call.operands[1:], strict=False):
            if isinstance(argument.type, ir.IntegerType):
                exact = self._evolution.exact(argument, is_signed=True)
                number = _TYPICAL_NUMBER if exact is None else self._typical(exact)
                self._arguments[parameter] = max(number, self._arguments.get(parameter, number))

    def _leaving(self, block: ir.Block) -> Mapping[ir.Block, float]:
        loop, guess = self._forest.loop_of(block), self._guesses.leaving(block)
        if loop is not None and loop.depth > _DEEPEST_COUNTED:
            return guess
        if loop is not None and block is loop.header:
            count = self._evolution.backedge_count(loop).exact
            self._iterations[loop] = (_TYPICAL_NUMBER if count is None else self._trips(count)) // 2
        has_profile = SsaHost().branch_weights(block.function, block)
        if block.terminator.opcode != "br" or len(guess) != 2 or has_profile:
            return guess
        first, second = block.successors
        chance = self._chance(block, loop)
        return guess if chance is None else {first: chance, second: 1 - chance}

    def _chance(self, block: ir.Block, loop: Loop | None) -> float | None:
        """How likely the branch that ends `block` is to be taken, if typical values tell."""
        first, second = block.successors
        if loop is not None and not (first in loop.blocks and second in loop.blocks):
            count = self._evolution.backedge_count(loop).exits[block].exact
            if count is None:
                return None
            leaving = 1 / (self._trips(count) + 1)
            return 1 - leaving if first in loop.blocks else leaving
        slack = self._evolution.slack(block.terminator.operands[0], True)
        if slack is not None and all(isinstance(each, ir.Argument) for each in slack.unknowns):
            is_taken = self._typical(slack) >= 0
        elif self._is_guard_of(first, second) or self._is_guard_of(second, first):
            is_taken = self._is_guard_of(first, second)
        else:
            return None
        return _ALMOST_CERTAIN if is_taken else 1 - _ALMOST_CERTAIN

    def _is_guard_of(self, preheader: ir.Block, bypass: ir.Block) -> bool:
        """Whether a branch to these two only decides if a rotated loop runs at all."""
        loop = self._forest.loop_of(preheader.successors[0]) if preheader.successors else None
        if loop is None or loop.preheader is not preheader or loop.latch is None:
            return False
        exits = [each for each in loop.latch.successors if each not in loop.blocks]
        return any(bypass in (each, *each.successors) for each in exits)

    def _misses(self, loop: Loop) -> float:
        """How many cache misses the accesses in `loop` itself have."""
        streams: dict[Any, dict[int, float]] = defaultdict(dict)
        for block in loop.own_blocks:
            for each in block:
                is_access = each.opcode in ("load", "store")
                if is_access and (address := self._evolution.of(each.operands[-1])):
                    here = self._typical(address, loop, 0)
                    stride = abs(_signed(self._typical(address, loop, 1) - here, address.width))
                    streams[address.unknowns, stride][here // _CACHE_LINE] = self._frequencies[
                        block
                    ]
        trips = 2 * self._iterations[loop] + 2
        # A loop that walks along memory touches every line of its stride, even when unrolled.
        return sum(
            sum(lines.values())
            for (_, stride), lines in streams.items()
            if stride > _CACHE_LINE * len(lines) and stride * trips > _CACHE_SIZE
        )

    def _trips(self, count: Expression) -> int:
        return min(max(self._typical(count), 0), _LONGEST_LOOP)

    def _typical(self, expression: Expression, loop: Loop | None = None, iteration: int = 0) -> int:
        """The typical value of `expression`, if `loop` is in this iteration."""

        def of_atom(atom: kinds.Atom) -> int:
            operands = [self._typical(each, loop, iteration) for each in atom.operands]
            match atom:
                case kinds.Iteration():
                    middle = self._iterations.get(atom.loop, _TYPICAL_NUMBER // 2)
                    return comb(iteration if atom.loop is loop else middle, atom.degree)
                case kinds.Extension(is_signed=True):
                    return _signed(operands[0], atom.operand.width)
                case kinds.Extension():
                    return operands[0] % (1 << (atom.operand.width or 0))
                case kinds.Quotient():
                    return operands[0] // max(operands[1], 1)
                case kinds.Extremum():
                    return max(operands) if atom.is_maximum else min(operands)
                case kinds.Unknown(is_base=False):
                    return self._arguments.get(atom.value, _TYPICAL_NUMBER)
            return 0

        terms = expression.terms.items()
        return sum(factor * prod(map(of_atom, product)) for product, factor in terms)


def _signed(bits: int, width: int | None) -> int:
    half = 1 << ((width or 1) - 1)
    return (bits + half) % (2 * half) - half
