"""close-loops: LCSSA with block arguments. A value leaves its loop only along an exit edge.

    ^loop(%i):                              ^loop(%i):
      %next = arith.addi %i, %one             %next = arith.addi %i, %one
      cf.cond_br %more, ^loop(%next),  ->     cf.cond_br %more, ^loop(%next),
                        ^exit                                   ^exit(%next)
    ^exit:                                  ^exit(%next.lcssa):
      func.return %next                       func.return %next.lcssa

A copy of a closed loop hands its own values to the same exits, so nothing after it needs repair.

Algorithm: SSA construction for a variable that holds the value at the end of each exiting block,
with an argument forced at each exit. The new arguments may be in other loops, and are closed in
the next round. Each round rewrites a branch once, however many values its edges gain.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache

from xdsl.dialects import ub
from xdsl.ir import Block, BlockArgument, ErasedSSAValue, Operation, SSAValue, Use

from looppm.analyses import Loop, LoopAnalysis, LoopForest
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.hosts.xdsl import edges
from looppm.hosts.xdsl.flow import Node, home
from looppm.loops.standard import standard_preserved
from looppm.transforms.ssa_construction import SsaConstruction

_Additions = defaultdict[Block, defaultdict[Block, list[SSAValue]]]
"""By source and target, the values that edges must carry on top of those they do."""


@function_pass("close-loops", class_name="CloseLoopsPass")
def close_all_loops(function: Operation, analyses: AnalysisManager) -> PreservedAnalyses:
    """Pass every value that is used outside its loop as an argument to the loop's exits."""
    forest = analyses.get_result(LoopAnalysis, function)
    if not close_loops(forest, forest):
        return PreservedAnalyses.all()
    return standard_preserved().preserve_set(AnalysisSet.CFG)


def close_loops(
    loops: Iterable[Loop[Operation, Node]], forest: LoopForest[Operation, Node]
) -> bool:
    """Close whatever is defined in the own blocks of `loops`, and say whether anything changed."""
    # A structured loop is closed by its nature: no value is visible outside its region.
    nodes = (node for loop in loops if loop.operation is None for node in loop.own_blocks)
    values = [value for node in nodes if isinstance(node, Block) for value in defined_in(node)]
    escaping = _escaping(values, forest)
    regions = {_home(value).parent for value, _, _ in escaping}
    blocks = (block for region in regions if region is not None for block in region.blocks)
    # Another dialect's branch cannot be given more values. Its loops stay open, and are not copied.
    if not escaping or not all(map(edges.has_known_edges, blocks)):
        return False
    exit_edges = cache(lambda loop: [(home(source), to) for source, to in loop.exit_edges])
    while escaping:
        additions: _Additions = defaultdict(lambda: defaultdict(list))
        arguments = []
        for value, loop, uses in escaping:
            closing = _Closing(value, exit_edges(loop), additions)
            closing.rewrite(uses)
            arguments += closing.arguments
        _extend_edges(additions)
        escaping = _escaping(arguments, forest)
    return True


def defined_in(block: Block) -> list[SSAValue]:
    """The arguments of `block`, and the results of its operations."""
    return [*block.args, *(result for operation in block.ops for result in operation.results)]


def uses_outside(value: SSAValue, blocks: Container[Node]) -> list[tuple[Use, Block]]:
    """Each use of `value` that is in none of `blocks`, with the function's block that holds it."""
    region, found = _home(value).parent, []
    assert region is not None
    for use in value.uses:
        block = use.operation.parent and region.find_ancestor_block_in_region(use.operation.parent)
        if block is not None and block not in blocks:
            found.append((use, block))
    return found


def poison_like(value: SSAValue, block: Block) -> SSAValue:
    """A stand-in for `value` in a `block` that never runs."""
    poison = ub.PoisonOp(value.type)
    block.insert_op_before(poison, block.first_op or edges.terminator(block))
    return poison.result


def _home(value: SSAValue) -> Block:
    block = value.owner if isinstance(value.owner, Block) else value.owner.parent
    assert block is not None
    return block


def _escaping(
    values: Iterable[SSAValue], forest: LoopForest[Operation, Node]
) -> list[tuple[SSAValue, Loop[Operation, Node], list[tuple[Use, Block]]]]:
    """Those of `values` that are used outside their innermost loop, with that loop and the uses."""
    return [
        (value, loop, uses)
        for value in values
        if (loop := forest.loop_of(_home(value))) and (uses := uses_outside(value, loop.blocks))
    ]


def _extend_edges(additions: _Additions) -> None:
    for source, added in additions.items():
        old = edges.edges_of(source)
        edges.set_edges(source, [edges.Edge(to, [*values, *added[to]]) for to, values in old])


class _Closing(SsaConstruction[Block, SSAValue]):
    """The closing of one value."""

    def __init__(
        self, value: SSAValue, exit_edges: list[tuple[Block, Block]], additions: _Additions
    ) -> None:
        missing = ErasedSSAValue(value.type, value)
        super().__init__(missing, missing, forced={exit for _, exit in exit_edges})
        self.arguments: list[BlockArgument] = []
        self._value = value
        self._additions = additions
        for exiting, _ in exit_edges:
            self.define(exiting, value)

    def rewrite(self, uses: list[tuple[Use, Block]]) -> None:
        """Make each of `uses` read what has reached its block."""
        at_start = self.values_at_start(block for _, block in uses)
        for use, block in uses:
            use.operation.operands[use.index] = self._usable(at_start[block], block)

    def _usable(self, value: SSAValue, block: Block) -> SSAValue:
        return poison_like(value, block) if isinstance(value, ErasedSSAValue) else value

    def _predecessors(self, block: Block) -> list[Block]:
        return edges.predecessors(block)

    def _is_entry(self, block: Block) -> bool:
        return block.prev_block is None

    def _add_phi(self, block: Block) -> SSAValue:
        argument = block.insert_arg(self._value.type, len(block.args))
        if name := self._value.name_hint:
            argument.name_hint = f"{name.removesuffix('.lcssa')}.lcssa"
        self.arguments.append(argument)
        return argument

    def _fill_phi(self, phi: BlockArgument, incoming: Iterable[tuple[SSAValue, Block]]) -> None:
        for value, source in incoming:
            self._additions[source][phi.block].append(self._usable(value, source))
