"""What a call into a component may do: the union of what its instructions do, as a caller sees it.

A caller cannot see the callee's stack slots, so accesses to those do not count.
"""

from dataclasses import dataclass

from looppm.analyses import (
    AliasAnalysis,
    Aliasing,
    Footprint,
    LoopAnalysis,
    LoopForest,
    Reach,
    Region,
    loop_facts,
    reverse_postorder,
)
from looppm.analyses.scalar_evolution import ScalarEvolutionAnalysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.ir import (
    Argument,
    Effects,
    Function,
    GlobalVariable,
    Instruction,
    MemoryEffects,
    ModRef,
    PointerType,
    Value,
    opcodes,
)
from looppm.ir.calls import direct_callee

_NOTHING = MemoryEffects()
_ARGUMENTS = MemoryEffects(arguments=ModRef.READ_WRITE)
_HIDDEN = MemoryEffects(inaccessible=ModRef.READ_WRITE)
_OTHER = MemoryEffects(other=ModRef.READ_WRITE)
_WITHIN = {
    Reach.NOTHING: _NOTHING,
    Reach.HIDDEN: _HIDDEN,
    Reach.ERRNO: _HIDDEN | MemoryEffects(errno=ModRef.READ_WRITE),
}
_ANYTHING = _ARGUMENTS | _HIDDEN | _OTHER
_PRIVATE = opcodes.LIFETIME_MARKERS | {"phi", "alloca", "assume", "br", "switch", "ret"}
"""These mean nothing outside their function."""


@dataclass
class Summary:
    """What is known so far. It starts with the best case, and each instruction can only add."""

    memory: MemoryEffects = _NOTHING
    passed_on: MemoryEffects = _NOTHING
    """Where the pointers lead that the component's functions give to each other."""
    is_ordered: bool = False
    may_throw: bool = False
    may_not_return: bool = False
    is_pinned: bool = False
    is_convergent: bool = False

    @property
    def effects(self) -> Effects:
        """Those of a call. It always counts as one that may trap, so it is never speculated."""
        writes = ModRef.WRITE in self.memory.overall
        return Effects(
            reads=ModRef.READ in self.memory.overall,
            writes=writes,
            reaches_any_memory=self.memory & _ARGUMENTS != self.memory,
            is_ordered=self.is_ordered,
            may_throw=self.may_throw,
            may_not_return=self.may_not_return,
            may_trap=True,
            is_pinned=self.is_pinned and not writes,  # A write keeps the call in its place anyway.
            is_convergent=self.is_convergent,
        )


def summarize(functions: list[Function], analyses: AnalysisManager) -> Summary:
    """What a call of any of `functions`, which form a component, may do."""
    summary, component = Summary(), set(functions)
    for function in functions:
        aliasing = analyses.get_result(AliasAnalysis, function)
        for parameter in function.arguments:
            if not parameter.attributes.keys().isdisjoint(("inalloca", "preallocated")):
                summary.memory |= _ARGUMENTS
        for instruction in function.instructions():
            if is_call_within(instruction, component):
                _add_recursion(summary, instruction, aliasing)
            elif instruction.opcode not in _PRIVATE:
                _add(summary, instruction, aliasing)
    summary.memory |= summary.passed_on & MemoryEffects.everywhere(summary.memory.arguments)
    if not summary.may_not_return:
        summary.may_not_return = _may_loop_forever(functions[0], summary, analyses)
    return summary


def is_call_within(instruction: Instruction, component: set[Function]) -> bool:
    """Whether all that `instruction` does is to run a function of `component`."""
    if instruction.opcode not in instruction.block.function.dialect.calls:
        return False
    callee = direct_callee(instruction)
    if callee is None or callee not in component:
        return False
    # An operand bundle may make a call do anything, and `byval` makes it read.
    is_copying = any("byval" in each.attributes for each in callee.arguments)
    return not is_copying and not instruction.effects.is_convergent


def _add_recursion(summary: Summary, call: Instruction, aliasing: Aliasing) -> None:
    summary.may_not_return = True
    for argument in call.operands[1:]:
        if isinstance(argument.type, PointerType):
            summary.passed_on |= _memory_behind(argument, aliasing)


def _add(summary: Summary, instruction: Instruction, aliasing: Aliasing) -> None:
    effects = instruction.effects
    if not any(effects) or aliasing.pointee(instruction).is_on_stack:
        return
    summary.is_ordered |= effects.is_ordered
    summary.may_throw |= effects.may_throw
    summary.may_not_return |= effects.may_not_return
    summary.is_convergent |= effects.is_convergent
    summary.is_pinned |= effects.is_pinned and instruction.opcode != "unreachable"
    if effects.touches_memory and summary.memory != _ANYTHING:
        summary.memory |= _memory_of(instruction, effects, aliasing)


def _memory_of(instruction: Instruction, effects: Effects, aliasing: Aliasing) -> MemoryEffects:
    footprint = aliasing.footprint(instruction)
    if footprint == Footprint():
        # It is a marker that must not be lost, or a load that is only safe from writes.
        return _HIDDEN if effects.writes else MemoryEffects.everywhere(ModRef.READ)
    read, written = (_memory_in(region, aliasing) for region in footprint)
    if "volatile" in instruction.flags:
        return read | written | _HIDDEN
    reads, writes = MemoryEffects.everywhere(ModRef.READ), MemoryEffects.everywhere(ModRef.WRITE)
    return (read & reads) | (written & writes)


def _memory_in(region: Region, aliasing: Aliasing) -> MemoryEffects:
    memory = _WITHIN.get(region.reach, _ANYTHING)
    for location in region.locations:
        memory |= _memory_behind(location.pointer, aliasing)
    return memory


def _memory_behind(pointer: Value, aliasing: Aliasing) -> MemoryEffects:
    """The kinds of the caller's memory that `pointer` may lead into."""
    memory = _NOTHING
    for origin in aliasing.underlying_objects(pointer):
        pointee = aliasing.pointee(origin)
        if isinstance(origin, Argument):
            memory |= _ARGUMENTS
        elif not (
            pointee.is_on_stack or (isinstance(origin, GlobalVariable) and pointee.is_constant)
        ):
            memory |= _OTHER if pointee.is_distinct else _OTHER | _ARGUMENTS
    return memory


def _may_loop_forever(function: Function, summary: Summary, analyses: AnalysisManager) -> bool:
    order = reverse_postorder(analyses.host, function)
    positions = {block: position for position, block in enumerate(order)}
    retreating = [(b, s) for b in order for s in b.successors if positions[s] <= positions[b]]
    if not retreating:
        return False
    if summary.effects.is_observable or summary.is_convergent:
        return True  # Its calls must stay in any case, so a closer look would gain little.
    forest: LoopForest = analyses.get_result(LoopAnalysis, function)
    loops = {loop.header: loop for loop in forest}
    if not all(header in loops and latch in loops[header].blocks for latch, header in retreating):
        return True  # A cycle with several entries is no loop, and has no trip count.
    doubtful = [loop for loop in loops.values() if not loop_facts.must_progress(loop)]
    return any(
        analyses.get_result(ScalarEvolutionAnalysis, function).backedge_count(loop).maximum is None
        for loop in doubtful
    )
