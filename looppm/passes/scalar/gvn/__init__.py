"""gvn, global value numbering: compute and load each value once.

      store %a, %p                              store %a, %p
      br %c, %then, %join                       br %c, %then, %join
    then:                                     then:
      store %b, %p                    ->        store %b, %p
    join:                                     join:
      %x = load %p                              %x = phi [%a, %entry], [%b, %then]

It is early-cse's walk down the dominator tree, and knows three things more. Equal phis are one
value. A branch on `x == 7` tells what `x` is, and what the opposite comparison yields. And a load
is looked up with alias analysis, across joins and round loops: see `loads`.
"""

from collections.abc import Iterable

from looppm.analyses import (
    AliasAnalysis,
    DominatorTreeAnalysis,
    computation_key,
    depth_first_search,
    is_repeatable,
)
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import (
    BOOLEAN,
    Block,
    Effects,
    Function,
    Instruction,
    IntegerConstant,
    LocalValue,
    Value,
    predicates,
)
from looppm.ir.cleanup import erase_dead
from looppm.ir.dialect import SsaCore
from looppm.passes.scalar.gvn.loads import LoadElimination
from looppm.passes.scalar.redundancy import RedundancyWalk


@function_pass("gvn", needs=[SsaCore], class_name="GVNPass")
def gvn(
    function: Function,
    analyses: AnalysisManager,
    *,
    load_pre: bool = True,
    memdep: bool | None = None,
) -> PreservedAnalyses:
    """Reuse values that were computed, loaded or stored earlier, across joins and round loops.

    With `load-pre`, a load whose value is known on all edges into a join but one moves to that
    edge. The search for one load gives up after 500 instructions, or 100 that touch memory. With
    `no-memdep`, it leaves loads alone.
    """
    version = function.version
    domtree = analyses.get_result(DominatorTreeAnalysis, function)
    aliasing = analyses.get_result(AliasAnalysis, function)
    loads = LoadElimination(aliasing, domtree, analyses.remarks, may_insert=load_pre)
    _Numbering(function, analyses, None if memdep is False else loads).run()
    erase_dead(loads.leftovers)
    if function.version == version:
        return PreservedAnalyses.all()
    preserved = PreservedAnalyses.none()
    if loads.has_split_edges:
        return preserved.preserve(DominatorTreeAnalysis)
    return preserved.preserve_set(AnalysisSet.CFG)


class _Numbering(RedundancyWalk):
    def __init__(
        self, function: Function, analyses: AnalysisManager, loads: LoadElimination | None
    ) -> None:
        domtree = analyses.get_result(DominatorTreeAnalysis, function)
        super().__init__(function, domtree, analyses.remarks)
        self._loads = loads
        postorder = depth_first_search(domtree.root, lambda block: block.successors).postorder
        self._ranks = {block: rank for rank, block in enumerate(postorder)}

    def _children(self, block: Block) -> Iterable[Block]:
        # In reverse postorder, what leads to a join has been numbered before the join is.
        # A block that was made to hold a load has no rank, and nothing in it to number.
        return sorted(super()._children(block), key=lambda child: self._ranks.get(child, 0))

    def _visit_live(self, instruction: Instruction, effects: Effects) -> None:
        if instruction.is_phi:
            self._merge_phi(instruction)
        elif self._loads is None:
            if instruction.opcode != "load":
                super()._visit_live(instruction, effects)
        elif not (self._needs_search(instruction, effects) and self._loads.replace(instruction)):
            super()._visit_live(instruction, effects)

    def _needs_search(self, instruction: Instruction, effects: Effects) -> bool:
        """Whether it is a plain load that the table has no answer for."""
        if instruction.opcode != "load" or not is_repeatable(instruction, effects):
            return False
        return self._contents(instruction.operands[0], instruction) not in self._available

    def _merge_phi(self, phi: Instruction) -> None:
        twin = self._available.remember((phi.block, frozenset(phi.incoming)), phi)
        if twin is not phi:
            self._remarks.applied(phi, "replaced by an earlier value")
            phi.replace_with(twin)

    def _settle(self, condition: Value, truth: bool) -> None:
        super()._settle(condition, truth)
        if not isinstance(condition, Instruction) or condition.opcode != "icmp":
            return
        opposite = Instruction("icmp", BOOLEAN, predicate=predicates.inverse(condition.predicate))
        key = computation_key(opposite, condition.operands), None
        self._available.remember(key, IntegerConstant(BOOLEAN, not truth))
        # Only integers: equal pointers may lead into different objects, and 0.0 equals -0.0.
        match condition.operands:
            case [LocalValue() as value, IntegerConstant() as constant]:
                if condition.predicate == ("eq" if truth else "ne"):
                    self._conditions.remember(value, constant)
