"""For indvars: removing induction variables that nothing reads, or that agree with another.

    for (i = 0, j = 0; i < n; i++, j++)    ->      for (i = 0; i < n; i++)
      a[i] = b[j];                                    a[i] = b[i];

Two phis are *congruent* if they start with the same value and are advanced by the same operation.
Equal expressions in scalar evolution would not be enough: one of the two could be poison where the
other is not. For the same reason, the step that stays keeps only the flags that both steps had.
"""

from collections.abc import Hashable

from looppm.analyses import DominatorTree, Loop
from looppm.core.remarks import Remarks
from looppm.ir import Instruction
from looppm.transforms import erase_dead_phis

_STEPS = frozenset({"add", "sub", "getelementptr"})


def remove_dead_variables(loop: Loop, remarks: Remarks) -> bool:
    """Erase the header phis that feed only themselves. Return whether there were any."""
    phis = loop.header.phis
    erase_dead_phis(loop.header, loop.blocks)
    dead = [phi for phi in phis if phi.parent is None]
    for phi in dead:
        remarks.applied(phi, "removed, since nothing reads it")
    return bool(dead)


def merge_variables(loop: Loop, domtree: DominatorTree, remarks: Remarks) -> bool:
    """Keep one of each set of congruent induction variables. Return whether any went."""
    leaders: dict[Hashable, Instruction] = {}
    is_changed = False
    for phi in loop.header.phis:
        step = _step_of(phi, loop)
        if step is None:
            continue
        key = phi.value_from(loop.preheader), step.opcode, step.element_type, step.operands[1:]
        leader = leaders.setdefault(key, phi)
        if leader is not phi:
            remarks.applied(
                phi,
                f"replaced by {leader!r}, which it always equals",
                kind="replaced by an equal induction variable",
            )
            leading_step = _step_of(leader, loop)
            assert leading_step is not None
            _merge_steps(leading_step, step, domtree)
            phi.merge_into(leader)
            is_changed = True
    return is_changed


def _step_of(phi: Instruction, loop: Loop) -> Instruction | None:
    """The instruction that makes the next value of `phi` from the current one, if there is one."""
    step = phi.value_from(loop.latch)
    if isinstance(step, Instruction) and step.opcode in _STEPS and step.operands[0] is phi:
        return step if step.block in loop.own_blocks else None
    return None


def _merge_steps(first: Instruction, second: Instruction, domtree: DominatorTree) -> None:
    """Both run in every iteration, so one comes before the other, and can stand for it."""
    is_in_order = domtree.instruction_dominates(first, second)
    kept, removed = (first, second) if is_in_order else (second, first)
    removed.merge_into(kept)
