"""Liveness: the variables or values that must be held at the start and the end of each block.

A variable is live at a point if some path leads from there to a read without passing an assignment.
A phi reads its operand at the end of the predecessor, and is itself defined after its block starts.

It is a backward problem: live at the start = read before any assignment, or live at the end and
not assigned.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Set
from itertools import chain
from operator import or_
from typing import Any

from looppm.analyses.dataflow.bit_sets import BitSet, Universe
from looppm.analyses.dataflow.solver import solve_backward
from looppm.analyses.orders import known_blocks
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import InstructionAccess, require_methods
from looppm.ir import Function, LocalValue, Value


class Liveness:
    """What is live in one function, on a host with `InstructionAccess`.

    On the SSA core it follows edits. Elsewhere it describes the function as it was.
    """

    def __init__(self, host: Any, function: Any) -> None:
        require_methods(host, "liveness", InstructionAccess)
        self._host = host
        self._function = function
        self._solve()

    def live_in(self, block: Any) -> Set[Any]:
        """What is live before the first instruction of `block`."""
        self._catch_up()
        return BitSet(self._variables, self._solution.at_start[block])

    def live_out(self, block: Any) -> Set[Any]:
        """What is live after the last instruction of `block`."""
        self._catch_up()
        passed_on = self._variables.bits(self._passed_on[block])
        return BitSet(self._variables, self._solution.at_end[block] | passed_on)

    def _catch_up(self) -> None:
        if self._version != _version_of(self._function):
            self._solve()

    def _solve(self) -> None:
        host, function = self._host, self._function
        self._version = _version_of(function)
        self._passed_on: dict[Any, list[Hashable]] = defaultdict(list)
        accesses = {block: self._accesses(block) for block in known_blocks(host, function)}
        # Most variables never outlive their block, and need no bit.
        reads = chain(*(read for read, _ in accesses.values()), *self._passed_on.values())
        self._variables = variables = Universe(filter(_is_variable, reads))
        generated, killed = {}, {}
        for block, (read, assigned) in accesses.items():
            killed[block] = variables.bits(assigned)
            passed_through = variables.bits(self._passed_on[block]) & ~killed[block]
            generated[block] = variables.bits(read) | passed_through

        def transfer(block: Any, live: int) -> int:
            return generated[block] | (live & ~killed[block])

        self._solution = solve_backward(host, function, transfer, join=or_, initial=0, boundary=0)

    def _accesses(self, block: Any) -> tuple[list[Hashable], set[Hashable]]:
        """What `block` reads before assigning it, and what it assigns. Phis' reads are noted."""
        host, function = self._host, self._function
        read: list[Hashable] = []
        has_arguments = hasattr(host, "block_arguments")
        assigned = set(host.block_arguments(function, block) if has_arguments else ())
        for instruction in host.instructions(function, block):
            operands: Iterable[Hashable] = host.operands(instruction)
            if inputs := hasattr(host, "phi_inputs") and host.phi_inputs(instruction):
                variables = set(operands)
                for predecessor, value in inputs.items():
                    if value in variables:
                        self._passed_on[predecessor].append(value)
            else:
                read += [operand for operand in operands if operand not in assigned]
            assigned.update(host.results(instruction))
        return read, assigned


def _is_variable(operand: Hashable) -> bool:
    """The SSA core lists constants among the operands."""
    return isinstance(operand, LocalValue) or not isinstance(operand, Value)


def _version_of(function: Any) -> int | None:
    return function.version if isinstance(function, Function) else None


class LivenessAnalysis(Analysis[Liveness]):
    """Which values are still needed at the start and the end of each block."""

    name = "liveness"
    is_checked = False  # On the SSA core it notices edits by itself.

    def run(self, function: Any, analyses: AnalysisManager) -> Liveness:
        return Liveness(analyses.host, function)
