"""For loop-parallelize: whether the iterations of a loop may run in any order, on any threads.

An iteration can learn of an earlier one through the phis of the header, or through memory. So each
phi must be an induction variable, which can be computed from the number of the iteration, and the
loop must carry no dependence. Besides, every iteration must be certain to take place, or a thread
would run one that the program never reached.

Values that are used after the loop are no obstacle: see `sharing`.
"""

from collections.abc import Collection
from dataclasses import dataclass

from looppm.analyses import InductionVariable, Loop
from looppm.analyses.dependence import Access, Assumptions, Dependences
from looppm.analyses.finishing import obstacle_to_finishing
from looppm.analyses.loop_facts import instructions_in, is_invariant
from looppm.analyses.memory.addresses import is_derived
from looppm.analyses.scalar_evolution import Expression
from looppm.core.remarks import Declined
from looppm.ir import FloatType, Instruction, opcodes
from looppm.ir.pointers import Reach
from looppm.llvm import intrinsics
from looppm.llvm.openmp.calls import Calls
from looppm.llvm.outlining import obstacle_to_outlining
from looppm.loops import obstacle_to_copying
from looppm.loops.standard import StandardAnalyses

_MOST_PAIRS = 1000
_MOST_PRIVATE_BYTES = 1 << 16
"""Other threads may have small stacks."""
_KEEP_NO_ADDRESS = opcodes.MEMORY_TRANSFERS | opcodes.LIFETIME_MARKERS | {"load"}
_PLAIN = (
    opcodes.COMPUTATIONS
    | opcodes.MEMORY_TRANSFERS
    | opcodes.LIFETIME_MARKERS
    | {"load", "store", "assume", "phi", "br", "switch"}
)


@dataclass(frozen=True)
class Independence:
    """Why the iterations of a loop are independent."""

    backedge_count: Expression
    variables: list[InductionVariable]
    """All the phis of the header."""
    private: list[Instruction]
    """The stack slots of which each thread needs its own."""
    assumptions: Assumptions


def independence_of(
    loop: Loop, standard: StandardAnalyses, dependences: Dependences, calls: Calls
) -> Independence:
    """Prove the iterations of `loop` independent, or decline."""
    evolution = standard.scalar_evolution
    Declined.raise_if(_obstacle_in_code(loop, calls) or obstacle_to_finishing(loop, evolution))
    count = evolution.backedge_count(loop).exact
    if count is None or any(block not in loop.own_blocks for block in loop.exiting_blocks):
        raise Declined("its trip count is not known when it starts")
    if carried := standard.induction.carried(loop):
        raise Declined(_carried_value(carried[0]))
    private = _private_slots(loop, standard)
    accesses = dependences.accesses(loop)
    if len(accesses) * sum(each.is_write for each in accesses) > _MOST_PAIRS:
        raise Declined(f"it has over {_MOST_PAIRS} pairs of accesses to test")
    assumptions = Assumptions(loop)
    for each in dependences.in_loop(loop, assumptions):
        if each.is_carried_by(loop) and not _stays_within(each.source, private, standard):
            raise Declined(f"it carries {each}")
    return Independence(count, standard.induction.variables(loop), private, assumptions)


def _carried_value(phi: Instruction) -> str:
    reason = f"each iteration hands {phi!r} on to the next"
    if isinstance(phi.type.scalar, FloatType):
        return f"{reason}, and floating-point arithmetic in another order would round differently"
    return f"{reason}, and that is not an induction variable"


def _obstacle_in_code(loop: Loop, calls: Calls) -> str | None:
    if not loop.is_simplified:
        return "it lacks a preheader, a single latch or exits of its own"
    for each in instructions_in(loop):
        if reason := _obstacle_in_effects(each) or calls.obstacle_to_changing_threads(each):
            return reason
    return obstacle_to_copying(loop) or obstacle_to_outlining(dict.fromkeys(loop.blocks))


def _obstacle_in_effects(instruction: Instruction) -> str | None:
    opcode, effects = instruction.opcode, instruction.effects
    if opcode in ("call", "invoke"):
        callee = instruction.operands[0]
        is_inert = not (effects.is_observable or effects.is_pinned or effects.is_convergent)
        is_marker = opcode == "call" and intrinsics.base_name(callee) in intrinsics.MARKERS
        return None if is_inert or is_marker else f"its call of {callee!r} may have an effect"
    if effects.is_ordered:
        return f"its volatile or atomic {opcode} must keep its place"
    return None if opcode in _PLAIN else f"its {opcode} cannot move to another thread"


# Scratch memory


def _private_slots(loop: Loop, standard: StandardAnalyses) -> list[Instruction]:
    """The variables that are declared in the body of `loop`, as their lifetime markers show."""
    markers = (each for each in instructions_in(loop) if each.opcode in opcodes.LIFETIME_MARKERS)
    slots, total = [], 0
    for slot in dict.fromkeys(marker.operands[0] for marker in markers):
        size = standard.aliasing.pointee(slot).size
        if size is None or not isinstance(slot, Instruction) or not _is_fresh(slot, loop, standard):
            raise Declined(f"its variable {slot!r} may be seen outside the iteration that uses it")
        slots.append(slot)
        total += size
    if total > _MOST_PRIVATE_BYTES:
        raise Declined(f"its variables would take {total} bytes of each thread's stack")
    return slots


def _is_fresh(slot: Instruction, loop: Loop, standard: StandardAnalyses) -> bool:
    """Whether only `loop` can reach `slot`, and starts its life anew before each access."""
    starts = [user for user in slot.users if user.opcode == "lifetime.start"]
    dominates = standard.domtree.instruction_dominates
    pointers, seen = [slot], {slot}
    for pointer in pointers:
        for user in pointer.users:
            if is_invariant(user, loop):
                return False
            if is_derived(user):
                pointers += [] if user in seen else [user]
                seen.add(user)
                continue
            is_written = user.opcode == "store" and user.operands[0] is not pointer
            if not is_written and user.opcode not in _KEEP_NO_ADDRESS:
                return False
            is_marker = user.opcode in opcodes.LIFETIME_MARKERS
            if not is_marker and not any(dominates(each, user) for each in starts):
                return False
    return True


def _stays_within(
    access: Access, slots: Collection[Instruction], standard: StandardAnalyses
) -> bool:
    return access.region.reach is Reach.NOTHING and all(
        each in slots
        for location in access.region.locations
        for each in standard.aliasing.underlying_objects(location.pointer)
    )
