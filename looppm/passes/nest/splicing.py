"""What distribution and fusion share: the loops they leave alone.

Both interleave the work of whole loops differently. That is unobservable only if every iteration
runs to its end, and if memory and operands are all that ties an instruction to its place.
"""

from looppm.analyses import Loop
from looppm.analyses.dependence import Dependences
from looppm.analyses.finishing import obstacle_to_finishing
from looppm.analyses.loop_facts import instructions_in, is_disabled, must_progress, size_of
from looppm.ir import Instruction
from looppm.loops.standard import StandardAnalyses
from looppm.passes.nest.bands import MOST_ACCESSES, MOST_LOOPS

LARGEST = 2000
"""The most instructions that a loop may have, and that its distribution may add."""


def obstacle_to_splicing(loop: Loop, transformation: str, standard: StandardAnalyses) -> str | None:
    """Say why `loop` can be neither split nor joined, whatever its dependences are."""
    evolution, name = standard.scalar_evolution, loop.name
    if is_disabled(loop, transformation):
        return f"a hint on loop {name} forbids it"
    if any(each.depth - loop.depth >= MOST_LOOPS for each in standard.loops.tree.preorder(loop)):
        return f"loop {name} is more than {MOST_LOOPS} loops deep"
    if size_of(loop) > LARGEST:
        return f"loop {name} has more than {LARGEST} instructions"
    if len(Dependences(evolution, standard.aliasing).accesses(loop)) > MOST_ACCESSES:
        return f"loop {name} accesses memory in more than {MOST_ACCESSES} places"
    if reason := obstacle_to_finishing(loop, evolution):
        return reason
    if fixed := next(filter(_must_keep_its_place, instructions_in(loop)), None):
        return f"the {fixed.opcode_text} in {fixed.block!r} must keep its place"
    if not all(each.is_simplified for each in loop.preorder()):
        return f"loop {name}, or one in it, lacks a preheader, a single latch or exits of its own"
    is_finite = must_progress(loop) or evolution.backedge_count(loop).maximum is not None
    return None if is_finite and loop.exit_edges else f"loop {name} may never end"


def _must_keep_its_place(instruction: Instruction) -> bool:
    """A pinned write, such as a lifetime marker, is held in place by its dependences."""
    if instruction.opcode in ("phi", "br", "switch"):
        return False
    effects = instruction.effects
    is_pinned = effects.is_pinned and not effects.writes
    return is_pinned or effects.is_convergent or instruction.is_terminator
