"""licm as `default` runs it on a host: on the loops as they are, not in canonical form.

The blocks that loop-simplify adds cost a jump each, some of them in every iteration, and most hosts
have no way to take them out again. Hoisting needs only a preheader, so this pass makes one at the
moment when something is to be put in it. Outer loops go first: an instruction then moves once, to
its final place, and leaves no preheader empty behind it.

What only some iterations compute stays, since it may be that none does. So the one price left is
that of a loop which ends in its first iteration: it has paid for the preheader in vain.
"""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

from looppm.analyses import Assignments, Liveness, Loop, ReachingDefinitions
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import InstructionAccess
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.loops import LoopWalk, insert_preheader
from looppm.loops.standard import StandardAnalyses
from looppm.passes.loop.licm.hoisting import PortableHoister


@function_pass("licm", needs=[InstructionAccess], class_name="LICMPass")
def licm_in_place(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Move computations that do not change between iterations out of every loop."""
    walk = LoopWalk(function, analyses, canonicalize=False)
    loops = walk.outer_first(walk.standard.loops.top_level)
    variables = _SolvedAssignments(walk.standard)
    changes = [_hoist(loop, walk.standard, variables, analyses.remarks) for loop in loops]
    return walk.preserved(any(changes))


class _SolvedAssignments(Assignments):
    """Answers for loop headers from dataflow problems that are solved once, before the first move.

    Hoisting changes liveness only within the loop, and only for a variable that the loop no longer
    assigns, about which nobody asks. That this variable now has a value there is kept in `hoisted`.
    """

    def __init__(self, standard: StandardAnalyses) -> None:
        super().__init__(standard.domtree.graph)
        self._standard = standard
        self.hoisted: dict[Hashable, Loop] = {}

    @cached_property
    def _solutions(self) -> tuple[Liveness, ReachingDefinitions]:
        host, function = self._standard.host, self._standard.function
        return Liveness(host, function), ReachingDefinitions(host, function)

    def is_live_into(self, variable: Hashable, start: Any) -> bool:
        liveness, _ = self._solutions
        return variable in liveness.live_in(start) or self._is_read_by_phi(variable, start)

    def _is_read_by_phi(self, variable: Hashable, header: Any) -> bool:
        """Such a read comes after the preheader's code, though `live_in` leaves it out."""
        host = self._standard.host
        if not hasattr(host, "phi_inputs"):
            return False
        phis = filter(host.phi_inputs, host.instructions(self._standard.function, header))
        return any(variable in host.operands(phi) for phi in phis)

    def may_be_unassigned_after(self, variable: Hashable, end: Any) -> bool:
        if variable in self.hoisted and end in self.hoisted[variable].blocks:
            return False
        _, definitions = self._solutions
        return None in definitions.at_end(variable, end) and not self.is_input(variable)


def _hoist(
    loop: Loop, standard: StandardAnalyses, variables: _SolvedAssignments, remarks: Remarks
) -> bool:
    hoister = PortableHoister(loop, standard, variables, may_speculate=True)
    is_changed = False
    for block in list(loop.blocks):
        for instruction in list(standard.host.instructions(loop.function, block)):
            if not hoister.is_candidate(instruction):
                continue
            reason = hoister.obstacle_to_hoisting(instruction, block)
            if reason is None and not _runs_in_every_iteration(block, loop, standard):
                reason = "only some iterations compute it"
            if reason is not None:
                if block in loop.own_blocks:  # Otherwise an inner loop is still to have its say.
                    remarks.declined(instruction, because=reason)
                continue
            if loop.preheader is None and not insert_preheader(loop, standard):
                remarks.declined(loop, because="it has no preheader to hoist into")
                return False
            remarks.applied(instruction, "hoisted out of the loop")
            hoister.move(instruction, block, loop.preheader)
            variables.hoisted |= dict.fromkeys(standard.host.results(instruction), loop)
            is_changed = True
    return is_changed


def _runs_in_every_iteration(block: Any, loop: Loop, standard: StandardAnalyses) -> bool:
    """Whether each way around `loop` passes `block`, if the loops between them go around too."""
    inner = standard.loops.loop_of(block)
    while inner is not None and all(standard.domtree.dominates(block, b) for b in inner.latches):
        if inner is loop:
            return True
        block, inner = inner.header, inner.parent
    return False
