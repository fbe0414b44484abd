"""What licm may hoist: the rules for any host, and the bolder ones for the SSA core.

Both guard against the same two dangers. The preheader runs even on executions that never reach the
instruction, and it runs before everything else in the loop.
"""

from collections import Counter
from functools import partial
from typing import Any, Protocol

from looppm.analyses import Assignments, Loop
from looppm.core.host import assigned_in
from looppm.ir import VOID, Block, Instruction
from looppm.loops.standard import StandardAnalyses
from looppm.passes.loop.licm.memory import LoopMemory

_NO_SPECULATION = "it may not run, and speculation is turned off"


class Hoister(Protocol):
    """What the hoisting sweep asks about the instructions of one loop."""

    def is_candidate(self, instruction: Any) -> bool:
        """Whether `instruction` yields or stores something, and its operands are invariant."""

    def obstacle_to_hoisting(self, instruction: Any, block: Any) -> str | None:
        """Say what keeps a candidate in the loop, or return None."""

    def move(self, instruction: Any, block: Any, preheader: Any) -> None:
        """Hoist `instruction`, whose results are invariant from then on."""


class PortableHoister:
    """Knows only `InstructionAccess`, and that variables may be assigned more than once."""

    def __init__(
        self, loop: Loop, standard: StandardAnalyses, variables: Assignments, *, may_speculate: bool
    ) -> None:
        self._loop = loop
        self._host = standard.host
        self._may_speculate = may_speculate
        self._variables = variables
        self._assigned = Counter(
            value
            for block in loop.blocks
            for value in assigned_in(self._host, loop.function, block)
        )

    def is_candidate(self, instruction: Any) -> bool:
        has_results = bool(list(self._host.results(instruction)))
        return has_results and not any(map(self._assigned.get, self._host.operands(instruction)))

    def obstacle_to_hoisting(self, instruction: Any, block: Any) -> str | None:
        host, loop = self._host, self._loop
        if not host.is_pure(instruction):
            return "it may trap, or depend on or affect more than its operands"
        if not self._may_speculate and block != loop.header:
            return _NO_SPECULATION
        if getattr(host, "is_ssa", False):
            return None
        for result in host.results(instruction):
            if self._assigned[result] > 1:
                return f"the loop assigns {result} elsewhere too"
            if self._variables.is_live_into(result, loop.header):
                return f"the value that {result} has before the loop may still be read"
        for operand in host.operands(instruction):
            if self._variables.may_be_unassigned_after(operand, loop.header):
                return f"{operand} may have no value yet before the loop"
        return None

    def move(self, instruction: Any, block: Any, preheader: Any) -> None:
        self._assigned.subtract(list(self._host.results(instruction)))
        self._host.move_instruction(self._loop.function, instruction, block, preheader)


class SsaHoister:
    """Also hoists loads, stores, calls that only read, and what may trap."""

    def __init__(self, memory: LoopMemory, standard: StandardAnalyses) -> None:
        self._memory = memory
        self._domtree = standard.domtree
        self._dialect = standard.function.dialect

    def is_candidate(self, instruction: Instruction) -> bool:
        return (
            (instruction.type != VOID or instruction.opcode == "store")
            and not instruction.is_phi
            and all(map(self._memory.is_invariant, instruction.operands))
        )

    def obstacle_to_hoisting(self, instruction: Instruction, block: Block) -> str | None:
        memory, effects = self._memory, instruction.effects
        if effects.is_ordered and instruction.opcode in ("load", "store"):
            return "it is volatile or atomic"
        if instruction.opcode == "store":
            return self._obstacle_to_storing_early(instruction)
        if effects.may_throw and self._dialect.is_checked(instruction):
            if instruction not in memory.must_execute:
                return "it may trap, and something else may be seen to happen first"
        elif effects.is_observable:
            return "it may write memory, throw or never return"
        if effects.is_pinned or effects.is_convergent:
            return "its place is part of its meaning"
        if not memory.can_run_early(instruction):
            return "it may trap, and may not run" if memory.may_speculate else _NO_SPECULATION
        if effects.reads and memory.may_affect(instruction):
            return "the loop may write the memory that it reads"
        return None

    def _obstacle_to_storing_early(self, store: Instruction) -> str | None:
        memory, location = self._memory, self._dialect.pointers.location_of(store)
        if store not in memory.must_execute:
            return "it writes memory, and may not run"
        if memory.may_write(location, ignoring=(store,)):
            return "something else in the loop may write the same memory"
        if not memory.readers_are_all(
            location, partial(self._domtree.instruction_dominates, store)
        ):
            return "the loop may read the value that it overwrites"
        return None

    def move(self, instruction: Instruction, block: Block, preheader: Block) -> None:
        is_speculated = instruction not in self._memory.must_execute
        instruction.move_before(preheader.terminator, is_speculated=is_speculated)
