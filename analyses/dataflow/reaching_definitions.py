"""Reaching definitions: which assignments may have given a variable the value that it has.

An assignment reaches a point if some path leads from it to there without passing another one to the
same variable. Only the last in a block can leave it, so a definition is a variable and a block.

It is a forward problem: reaching the end = made in the block, or reaching the start and not
overwritten. Each variable has one more definition, made before the function starts.
"""

from collections import defaultdict
from collections.abc import Hashable
from operator import or_
from typing import Any

from looppm.analyses.dataflow.bit_sets import BitSet, Universe
from looppm.analyses.dataflow.solver import solve_forward
from looppm.analyses.orders import reverse_postorder
from looppm.core.host import InstructionAccess, assigned_in, require_methods


class ReachingDefinitions:
    """The definitions in one function as it is now, on a host with `InstructionAccess`."""

    def __init__(self, host: Any, function: Any) -> None:
        require_methods(host, "reaching definitions", InstructionAccess)
        assigned = {
            block: dict.fromkeys(assigned_in(host, function, block))
            for block in reverse_postorder(host, function)
        }
        self._homes: dict[Hashable, list[Any]] = defaultdict(lambda: [None])
        for block, variables in assigned.items():
            for variable in variables:
                self._homes[variable].append(block)
        self._definitions = definitions = Universe(
            (variable, home) for variable, homes in self._homes.items() for home in homes
        )
        made = {b: definitions.bits((each, b) for each in assigned[b]) for b in assigned}
        overwritten = {b: sum(map(self._all_of, assigned[b])) for b in assigned}

        def transfer(block: Any, reaching: int) -> int:
            return made[block] | (reaching & ~overwritten[block])

        before = definitions.bits((variable, None) for variable in self._homes)
        self._solution = solve_forward(
            host, function, transfer, join=or_, initial=0, boundary=before
        )

    def at_start(self, variable: Hashable, block: Any) -> list[Any]:
        """The blocks whose last assignment to `variable` may reach the reachable `block`.

        None among them stands for what the variable held, if anything, when the function started.
        """
        return self._homes_among(variable, self._solution.at_start[block])

    def at_end(self, variable: Hashable, block: Any) -> list[Any]:
        """As `at_start`, after the last instruction of `block`."""
        return self._homes_among(variable, self._solution.at_end[block])

    def _all_of(self, variable: Hashable) -> int:
        """The definitions of one variable have neighboring bits."""
        ones = (1 << len(self._homes[variable])) - 1
        return ones << self._definitions.positions[variable, None]

    def _homes_among(self, variable: Hashable, bits: int) -> list[Any]:
        if variable not in self._homes:
            return [None]
        reaching = BitSet(self._definitions, bits)
        return [home for home in self._homes[variable] if (variable, home) in reaching]
