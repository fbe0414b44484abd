"""For indvars: exits that are never taken, or are taken the first time they are reached.

    for (i = 0; i < n; i++) {                   for (i = 0; i < n; i++) {
      if (i == n) abort();              ->        if (false) abort();
      a[i] = 0;                                   a[i] = 0;
    }                                           }

Scalar evolution has a count for each exit: the iteration in which it would be taken if there were
no other. The lowest count wins, and of equal ones, that of the exit which comes first in the body.
"""

from looppm.analyses import Loop
from looppm.analyses.scalar_evolution import BackedgeCount, Expression, ScalarEvolution
from looppm.core.remarks import Remarks
from looppm.ir import BOOLEAN, Block, Constant, IntegerConstant, cleanup

_MOST_RIVALS = 8


def fold_exits(loop: Loop, evolution: ScalarEvolution, remarks: Remarks) -> bool:
    """Give each exit whose outcome is certain a constant condition. Return whether any was."""
    outcomes = _certain_exits(loop, evolution)
    for block, leaves in outcomes.items():
        remarks.applied(block, f"{'always' if leaves else 'never'} leaves the loop")
        branch = block.terminator
        (condition,), leaves_if_true = branch.operands, branch.blocks[0] not in loop.blocks
        branch.set_operand(0, IntegerConstant(BOOLEAN, leaves == leaves_if_true))
        cleanup.erase_dead([condition], loop.blocks)
    return bool(outcomes)


def _certain_exits(loop: Loop, evolution: ScalarEvolution) -> dict[Block, bool]:
    """Whether control leaves the loop, for each exiting block where that is certain."""
    whole = evolution.backedge_count(loop)
    # An exit is never taken if its count reaches one of these.
    too_late = _iterations_never_run(whole)
    outcomes = {}
    for block, count in whole.exits.items():
        if count.is_endless:
            outcomes[block] = False
        elif count.exact is None:
            continue
        elif count.exact.constant == 0:
            outcomes[block] = True
        elif any(evolution.is_not_negative(count.exact - each, loop.header) for each in too_late):
            outcomes[block] = False
        elif len(too_late) < _MOST_RIVALS:
            too_late.append(count.exact)
    return {
        block: leaves
        for block, leaves in outcomes.items()
        if not isinstance(block.terminator.operands[0], Constant)
    }


def _iterations_never_run(count: BackedgeCount) -> list[Expression]:
    maximum = None if count.maximum is None else Expression.number(count.maximum)
    return [last + 1 for last in (count.exact, maximum) if last is not None]
