"""instcombine: replace instructions with fewer, cheaper or more canonical ones.

    %next = add nsw i32 %x, 1
    %after = add nsw i32 %next, 2               %after = add nsw i32 %x, 3
    %wide = sext i32 %after to i64      ->      %test = icmp slt i32 %after, 100
    %test = icmp slt i64 %wide, 100

Algorithm: keep a stack of the instructions to look at, at first all of them with definitions on
top. Erase one if it is dead; else ask `looppm.fold` for an existing value or an alternative; else
try the few edits that are more than an expression. After a change, look again at its neighbors.
At the end, move instructions toward their users.

Invariant: no edge comes or goes, and no alternative costs more than what it replaces.
"""

from collections.abc import Iterable

from looppm.analyses import DominatorTree, DominatorTreeAnalysis, reverse_postorder
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.core.remarks import Remarks
from looppm.fold import alternatives, simplify
from looppm.ir import Block, Function, Instruction, Value
from looppm.ir.cleanup import is_removable
from looppm.ir.dialect import SsaCore
from looppm.passes.scalar.instcombine import control_flow, memory
from looppm.passes.scalar.instcombine.calls import without_overflow_test
from looppm.passes.scalar.instcombine.making import make, obstacle_to_making

_MOST_REWRITES = 32
"""For each instruction of the function. Only rules that undo each other could need as many."""


@function_pass("instcombine", needs=[SsaCore], class_name="InstCombinePass")
def instcombine(
    function: Function,
    analyses: AnalysisManager,
    *,
    max_iterations: int = 1,
    verify_fixpoint: bool = False,
) -> PreservedAnalyses:
    """Rewrite chains of arithmetic, casts, comparisons and addresses into simpler ones.

    It also turns small copies into loads and stores, removes stack slots that are only written,
    and sinks instructions into the block that uses them. The options change nothing.
    """
    version = function.version
    domtree = analyses.get_result(DominatorTreeAnalysis, function)
    blocks = reverse_postorder(analyses.host, function)
    _Combiner(blocks, domtree, analyses.remarks).run()
    control_flow.sink_toward_users(blocks, analyses.remarks)
    if function.version == version:
        return PreservedAnalyses.all()
    return PreservedAnalyses.none().preserve_set(AnalysisSet.CFG)


class _Combiner:
    """The instructions of the reachable blocks that are yet to be looked at."""

    def __init__(self, blocks: list[Block], domtree: DominatorTree, remarks: Remarks) -> None:
        self._ranks = {block: rank for rank, block in enumerate(blocks)}
        self._domtree = domtree
        self._remarks = remarks
        self._pending = dict.fromkeys(reversed([each for block in blocks for each in block]))
        self._rewrites_left = _MOST_REWRITES * len(self._pending)

    def run(self) -> None:
        while self._pending:
            instruction, _ = self._pending.popitem()
            if instruction.parent in self._ranks:
                self._visit(instruction)

    def _look_again(self, values: Iterable[Value]) -> None:
        self._pending.update((each, None) for each in values if isinstance(each, Instruction))

    def _visit(self, instruction: Instruction) -> None:
        if not instruction.users:
            self._visit_unused(instruction)
        elif simpler := simplify(instruction, domtree=self._domtree):
            self._replace(instruction, simpler, "replaced by a simpler value")
        elif instruction.opcode == "alloca":
            for each in memory.only_writers(instruction):
                self._erase(each, "removed, since nothing reads its stack slot")
        elif branches := control_flow.branches_on_negation(instruction):
            for branch in branches:
                self._remarks.applied(branch, "swaps its targets instead of negating")
                control_flow.invert(branch, instruction.operands[0])
            self._look_again([instruction])
        elif select := memory.as_select_of_values(instruction):
            self._commit(instruction, select, [select], "replaced by a choice of loaded values")
        elif self._rewrites_left:
            self._rewrite(instruction)

    def _visit_unused(self, instruction: Instruction) -> None:
        if is_removable(instruction):
            self._erase(instruction, "removed, since nothing reads it")
        elif accesses := memory.as_plain_accesses(instruction):
            self._erase(instruction, "replaced by plain accesses of memory")
            self._look_again(accesses)

    def _rewrite(self, instruction: Instruction) -> None:
        obstacle = None
        for alternative in (*without_overflow_test(instruction), *alternatives(instruction)):
            obstacle = obstacle_to_making(alternative, instruction)
            if obstacle is None:
                made: list[Instruction] = []
                value = make(alternative, instruction, made)
                self._commit(instruction, value, made, "rewritten in a simpler form")
                return
        if made := control_flow.fold_into_phi(instruction, self._ranks):
            self._commit(instruction, made[-1], made, "computed on the ways into its phi")
        elif obstacle:
            self._remarks.declined(instruction, because=obstacle)

    def _commit(self, old: Instruction, new: Value, made: list[Instruction], what: str) -> None:
        self._rewrites_left -= 1
        self._replace(old, new, what)
        self._look_again(reversed(made))

    def _replace(self, old: Instruction, new: Value, what: str) -> None:
        self._look_again(old.users)
        old.replace_all_uses_with(new)
        if is_removable(old):
            self._erase(old, what)

    def _erase(self, instruction: Instruction, what: str) -> None:
        self._remarks.applied(instruction, what)
        operands = [each for each in instruction.operands if isinstance(each, Instruction)]
        instruction.erase()
        # Some rules are only for an operand that has one user.
        for operand in operands:
            if operand.has_one_use:
                self._look_again(operand.users)
        self._look_again(each for each in operands if not each.users or each.opcode == "alloca")
