"""The edges of the branches of `cf` and `llvm`, with the values that they carry.

Where LLVM has a phi, MLIR has a block argument, and each edge passes it a value as a call would.
The branches lay their operands out alike: the condition, if any, then each edge's values in
the order of the successors. Branches are edited in place, and so keep their attributes.
"""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from xdsl.dialects import arith, cf, llvm
from xdsl.dialects.builtin import DenseArrayBase, IntegerAttr, i1, i32
from xdsl.ir import Block, Operation, SSAValue

_JUMPS = (cf.BranchOp, llvm.BrOp)
_FORKS = (cf.ConditionalBranchOp, llvm.CondBrOp)


class Edge(NamedTuple):
    """Where a branch may go, and what it gives to the arguments of that block."""

    target: Block
    values: Sequence[SSAValue]


def terminator(block: Block) -> Operation:
    """The last operation of `block`."""
    assert block.last_op is not None, "every block of a function ends in a terminator"
    return block.last_op


def successors(block: Block) -> tuple[Block, ...]:
    """The blocks that `block` may branch to, one per edge."""
    return () if block.last_op is None else tuple(block.last_op.successors)


def predecessors(block: Block) -> list[Block]:
    """The blocks that branch to `block`, each once. xDSL lists the newest edge first."""
    return list(dict.fromkeys(reversed(block.predecessors())))


def has_known_edges(block: Block) -> bool:
    """Whether the edges of `block` can be edited, as those of another dialect's branch cannot."""
    is_known = isinstance(block.last_op, (*_JUMPS, *_FORKS, cf.SwitchOp))
    return is_known or not successors(block)


def edges_of(block: Block) -> list[Edge]:
    """The edges that leave `block`, in order."""
    branch = terminator(block)
    values = islice(branch.operands, len(_condition(branch)), None)
    counts = _value_counts(branch)
    return [
        Edge(target, tuple(islice(values, count)))
        for target, count in zip(branch.successors, counts, strict=True)
    ]


def set_edges(block: Block, edges: list[Edge]) -> None:
    """Replace the edges that leave `block` with as many others."""
    branch = terminator(block)
    branch.operands = [*_condition(branch), *(value for edge in edges for value in edge.values)]
    if successors(block) != tuple(edge.target for edge in edges):
        branch.successors = [edge.target for edge in edges]
    first, *others = (len(edge.values) for edge in edges)
    if not isinstance(branch, _JUMPS):
        sizes = [1, first, sum(others)]
        branch.properties["operandSegmentSizes"] = DenseArrayBase.from_list(i32, sizes)
    if isinstance(branch, cf.SwitchOp):
        branch.properties["case_operand_segments"] = DenseArrayBase.from_list(i32, others)


def redirect(
    source: Block, old: Block, new: Block, values: Sequence[SSAValue] | None = None
) -> None:
    """Make the edges from `source` to `old` go to `new`, with `values` or else with their own."""
    edges = edges_of(source)
    for index, edge in enumerate(edges):
        if edge.target is old:
            edges[index] = Edge(new, edge.values if values is None else values)
    set_edges(source, edges)


def values_along(source: Block, target: Block) -> list[Sequence[SSAValue]]:
    """What each edge from `source` to `target` carries. Unlike LLVM's, they need not agree."""
    return [edge.values for edge in edges_of(source) if edge.target is target]


def jump(function: Operation, target: Block, values: Sequence[SSAValue]) -> Operation:
    """A new jump, in the dialect that suits `function`."""
    return (llvm.BrOp if isinstance(function, llvm.FuncOp) else cf.BranchOp)(target, *values)


def fork(
    function: Operation, condition: SSAValue | Operation | None, yes: Edge, no: Edge
) -> list[Operation]:
    """The operations of a new conditional branch. Without a condition, it always takes `no`."""
    is_llvm, false = isinstance(function, llvm.FuncOp), IntegerAttr(0, i1)
    if condition is None:
        constant = llvm.ConstantOp(false, i1) if is_llvm else arith.ConstantOp(false)
        return [constant, *fork(function, constant, yes, no)]
    return [(llvm.CondBrOp if is_llvm else cf.ConditionalBranchOp)(condition, *yes, *no)]


def _condition(branch: Operation) -> Sequence[SSAValue]:
    return () if isinstance(branch, _JUMPS) else branch.operands[:1]


def _value_counts(branch: Operation) -> list[int]:
    match branch:
        case cf.BranchOp() | llvm.BrOp():
            return [len(branch.arguments)]
        case cf.ConditionalBranchOp() | llvm.CondBrOp():
            return [len(branch.then_arguments), len(branch.else_arguments)]
        case cf.SwitchOp():
            return [len(branch.default_operands), *branch.case_operand_segments.get_values()]
    return []
