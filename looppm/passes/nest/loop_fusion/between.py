"""The code between two loops, which has to make way if they are to be fused.

Most of it stays where it is, and so runs after the fused loop. What the second loop needs, or might
disturb, is hoisted above the first, together with all that must precede it. That is impossible if
it needs a result of the first loop, or touches memory that the first loop does.

One result may be handed from loop to loop: the start of a reduction. The second loop then starts
from zero, or whatever its operation leaves unchanged, and the two results are combined afterward.
"""

from dataclasses import dataclass
from itertools import product

from looppm.analyses import Loop, Reduction
from looppm.analyses.dependence import Access, Dependences, accesses_of
from looppm.analyses.loop_facts import instructions_in
from looppm.core.remarks import Declined
from looppm.ir import Builder, Instruction, IntegerConstant, IntegerType, Poison, Value, opcodes
from looppm.loops.standard import StandardAnalyses
from looppm.passes.nest.bands import MOST_ACCESSES
from looppm.passes.nest.loop_fusion.neighbors import Neighbors

_MOVABLE_THOUGH_PINNED = opcodes.LIFETIME_MARKERS | {"phi", "assume"}


@dataclass(frozen=True)
class Clearing:
    """What makes the second of two loops independent of the code before it."""

    hoisted: list[Instruction]
    """In program order."""
    restarted: dict[Instruction, Reduction]
    """The reductions that go on from the first loop, by their phis."""


def plan_clearing(neighbors: Neighbors, standard: StandardAnalyses) -> Clearing:
    """How to clear the way. Declines if something cannot be moved."""
    first, second = neighbors.first, neighbors.second
    code = _code_and_inputs(neighbors)
    for each in code:
        if not _is_movable(each, is_copied=neighbors.shared is not None):
            raise Declined(
                f"the {each.opcode_text} in {each.block!r}, between the loops, must keep its place"
            )
    results: set[Value] = set(instructions_in(first))
    for each, inputs in code.items():
        if not results.isdisjoint(inputs):
            results.add(each)
    restarted = {
        phi: reduction
        for phi in second.header.phis
        if phi.value_from(second.preheader) in results
        and (reduction := _restartable(phi, second, standard))
    }
    needed: set[Value] = set()
    for each in instructions_in(second):
        inputs = (each.value_from(second.latch),) if each in restarted else each.operands
        if result := next((value for value in inputs if value in results), None):
            raise Declined(f"loop {second.name} needs {result!r}, a result of loop {first.name}")
        needed.update(inputs)
    return Clearing(_to_hoist(code, needed, results, neighbors, standard), restarted)


def clear(clearing: Clearing, neighbors: Neighbors) -> None:
    """Carry out the plan, once the guards are merged. This changes no edge."""
    first, second = neighbors.first, neighbors.second
    # Merging the guards may have erased it, or hoisted it further.
    for each in (each for each in clearing.hoisted if each.parent in neighbors.line):
        each.move_before(first.preheader.terminator, is_speculated=False)
    _hoist_debug_records(neighbors)
    for reduction in clearing.restarted.values():
        _restart(reduction, second)


def _hoist_debug_records(neighbors: Neighbors) -> None:
    """Left behind, the record of `sum = 0` would hide what the second loop has made of `sum`."""
    staying = [each for block in neighbors.line for each in block]
    late = {*staying, *instructions_in(neighbors.first)}
    for each in staying:
        early = tuple(record for record in each.debug_records if late.isdisjoint(record.operands))
        each.debug_records = tuple(record for record in each.debug_records if record not in early)
        neighbors.first.preheader.terminator.debug_records += early


def _code_and_inputs(neighbors: Neighbors) -> dict[Instruction, tuple[Value, ...]]:
    """Each instruction between the loops, with the operands that it reads if they run."""
    sources = [*neighbors.first.exiting_blocks, *neighbors.line]
    return {
        each: (each.value_from(source),) if each.is_phi else each.operands
        for source, block in zip(sources, neighbors.line, strict=False)
        for each in block
        if each is not block.terminator
    }


def _is_movable(instruction: Instruction, *, is_copied: bool) -> bool:
    effects, dialect = instruction.effects, instruction.block.function.dialect
    if effects.may_stop or effects.is_ordered or effects.is_convergent:
        return False
    if is_copied and not dialect.can_duplicate(instruction):
        return False
    return not effects.is_pinned or instruction.opcode in _MOVABLE_THOUGH_PINNED


def _to_hoist(
    code: dict[Instruction, tuple[Value, ...]],
    needed: set[Value],
    results: set[Value],
    neighbors: Neighbors,
    standard: StandardAnalyses,
) -> list[Instruction]:
    """Going backward, whatever something that will run earlier than now depends on."""
    first, second = neighbors.first, neighbors.second
    evolution, aliasing = standard.scalar_evolution, standard.aliasing
    analysis = Dependences(evolution, aliasing)
    accesses = {each: list(accesses_of(each, evolution, aliasing)) for each in code}
    if sum(map(len, accesses.values())) > MOST_ACCESSES:
        raise Declined(
            f"the code between the loops accesses memory in more than {MOST_ACCESSES} places"
        )

    def conflict(instruction: Instruction, others: list[Access], loop: Loop) -> Access | None:
        pairs = product(accesses[instruction], others)
        return next((pair[1] for pair in pairs if analysis.may_conflict(*pair, loop)), None)

    earlier, later, hoisted = analysis.accesses(first), analysis.accesses(second), []
    for each in reversed(code):
        if each in needed or conflict(each, later, second):
            source = f"loop {first.name}" if each in results else conflict(each, earlier, first)
            if source:
                subject = f"the {each.opcode_text} in {each.block!r}"
                raise Declined(
                    f"{subject} must precede loop {second.name}, but depends on {source}"
                )
            needed.update(code[each])
            later += accesses[each]
            hoisted.append(each)
    return [each for each in reversed(hoisted) if not each.is_phi]


def _restartable(phi: Instruction, loop: Loop, standard: StandardAnalyses) -> Reduction | None:
    """A scalar reduction without calls' attributes, which might hold for one start only."""
    reduction = standard.induction.reduction(phi, loop)
    if reduction is None or any(each.details for each in reduction.partial_results):
        return None
    return reduction if isinstance(phi.type, IntegerType) else None


def _restart(reduction: Reduction, loop: Loop) -> None:
    phi, partial = reduction.phi, reduction.partial_results
    assert isinstance(phi.type, IntegerType)
    start = phi.value_from(loop.preheader)
    phi.set_value_from(loop.preheader, IntegerConstant(phi.type, reduction.identity))
    for each in partial:
        # It is no longer the value that the source had here, and might overflow where that did not.
        each.drop_promises()
        for record in each.mentions:
            record.replace_operand(each, Poison(each.type))
    (exit,) = loop.exit_blocks
    for result in (each for each in exit.phis if each.operands[0] in partial):
        assert exit.insertion_point is not None
        total = Builder(exit.insertion_point).binary(reduction.operation, start, start, phi.name)
        result.replace_all_uses_with(total)
        total.set_operand(1, result)
