"""Neighbors: two loops of which the second runs exactly when the first has, and right after it.

A straight line of blocks leads from one to the other. Rotation puts a guard before each loop, and
then the line passes the block where the first guard's paths meet, and the second guard:

    if (0 < n) { first }                 if (0 < n) { first; between; second }
    between                       ->     else between
    if (0 < n) { second }

If both guards make the same test, `merge_guards` gives the path that skips the loops its own copy
of the code between them. What remains is a straight line again.
"""

from dataclasses import dataclass

from looppm.analyses import Loop
from looppm.ir import VOID, Block, Instruction, Value, cleanup, cloning, edges
from looppm.ir.predicates import inverse
from looppm.loops import SsaUpdater, synchronize
from looppm.loops.ssa_updater import uses_of
from looppm.loops.standard import StandardAnalyses

_LONGEST_LINE = 64


@dataclass(frozen=True)
class Neighbors:
    """Two loops with the same parent."""

    first: Loop
    second: Loop
    line: list[Block]
    """From the exit of the first to the preheader of the second."""
    guarded: slice | None
    """The blocks of the line that also run if the loops do not. The last is the second guard."""


def neighbors_of(first: Loop, standard: StandardAnalyses) -> Neighbors | str:
    """`first`, which has one exit, and the loop that follows it; or why none does."""
    forest, line = standard.loops, list(first.exit_blocks)
    join: int | None = None
    guarded = None
    while len(line) < _LONGEST_LINE and forest.loop_of(block := line[-1]) is first.parent:
        if len(block.predecessors) > 1:
            if join is not None or guarded:
                break
            join = len(line) - 1
        following = block.successors[0] if block.terminator.opcode == "br" else None
        if len(block.successors) > 1 and following:
            if join is None:
                break
            following = _guarded_successor(block, line[join], line[join - 1], first, standard)
            join, guarded = None, slice(join, len(line))
        if following is None:
            break
        if (second := forest.loop_of(following)) and second.header is following:
            if join is not None or second.parent is not first.parent:
                break
            return Neighbors(first, second, line, guarded)
        line.append(following)
    return "no loop follows it directly and runs under the same condition"


def merge_guards(neighbors: Neighbors, standard: StandardAnalyses) -> None:
    """Leave `neighbors.line` with no other way in or out, and no phis but for the first block's."""
    line, guarded = neighbors.line, neighbors.guarded
    if guarded is not None:
        shared, before, after = line[guarded], line[guarded.start - 1], line[guarded.stop]
        join, guard = shared[0], shared[-1]
        (skipping,) = (each for each in join.predecessors if each is not before)
        (beyond,) = (each for each in guard.successors if each is not after)
        copies = cloning.copy_blocks(shared, ".skip", before=beyond)
        skipping.terminator.replace_block(join, copies[join])
        cloning.drop_stale_entries([join, copies[join]])
        tests: list[Value] = []
        for source, target in ((guard, after), (copies[guard], beyond)):
            tests += source.terminator.operands
            edges.replace_terminator(source, Instruction("br", VOID, blocks=[target]))
        for value in [each for block in shared for each in block]:
            if uses := [use for use in uses_of(value) if use[1] not in shared]:
                variable = SsaUpdater(value.type, value.name)
                variable.define(value.block, value)
                variable.define(copies[value.block], copies[value])
                variable.rewrite_uses(value, uses)
        cleanup.erase_dead(tests)
        cleanup.fold_trivial_phis(copies[join])
        synchronize(standard, [skipping, guard])
    for block in line[1:]:
        cleanup.fold_trivial_phis(block)


def _guarded_successor(
    guard: Block, join: Block, before: Block, first: Loop, standard: StandardAnalyses
) -> Block | None:
    """Where `guard` goes if `first` ran, provided that it goes the other way if not."""
    domtree = standard.domtree
    fork = domtree.immediate_dominator(join)
    others = [each for each in join.predecessors if each is not before]
    if len(others) != 1 or fork.terminator.opcode != "br" or len(set(fork.successors)) != 2:
        return None

    def leads_to(target: Block, block: Block) -> bool:
        return list(target.predecessors) == [fork] and domtree.dominates(target, block)

    outcome = leads_to(fork.successors[0], first.header)
    taken, skipped = fork.successors if outcome else fork.successors[::-1]
    is_skipped = others[0] is fork or leads_to(skipped, others[0])
    is_local = all(standard.loops.loop_of(each) is first.parent for each in guard.successors)
    if leads_to(taken, first.header) and is_skipped and is_local:
        known = _meaning(fork.terminator.operands[0], outcome, standard)
        for target, its_outcome in zip(guard.successors, (True, False), strict=True):
            if _meaning(guard.terminator.operands[0], its_outcome, standard) == known:
                return target if target.edge_count_from(guard) == 1 else None
    return None


def _meaning(condition: Value, outcome: bool, standard: StandardAnalyses) -> object:
    """Something that is equal for two tests only if they are equivalent."""
    evolution = standard.scalar_evolution
    if not isinstance(condition, Instruction) or condition.opcode != "icmp":
        return condition, outcome
    if (slack := evolution.slack(condition, outcome)) is not None:
        return slack
    operands = [evolution.of(each) or each for each in condition.operands]
    return operands, condition.predicate if outcome else inverse(condition.predicate)
