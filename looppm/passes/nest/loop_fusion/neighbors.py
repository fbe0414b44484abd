"""Neighbors: two loops of which the second runs exactly when the first has, and right after it.

A straight line of blocks leads from one to the other. Rotation puts a guard before each loop, and
then the line passes the block where the first guard's paths meet, and the second guard:

    if (0 < n) { first }                 if (0 < n) { first; between; second }
    between                       ->     else between
    if (0 < n) { second }

If both guards make the same test, `merge_guards` gives the path that skips the loops its own copy
of the code between them. Where simplifycfg has sent that path past both loops already, the second
guard merely repeats a test that is known to pass. Either way, what remains is a straight line.
"""

from dataclasses import dataclass
from itertools import islice, pairwise, permutations

from looppm.analyses import DominatorTree, Loop
from looppm.core.remarks import Declined
from looppm.ir import PURE, Block, Instruction, cleanup, cloning, edges
from looppm.ir.predicates import inverse
from looppm.loops import SsaUpdater, synchronize, uses_of
from looppm.loops.standard import StandardAnalyses

_LONGEST_LINE = 64
_MOST_DOMINATORS = 24


@dataclass(frozen=True)
class Neighbors:
    """Two loops with the same parent."""

    first: Loop
    second: Loop
    line: list[Block]
    """From the exit of the first to the preheader of the second."""
    shared: slice | None
    """The blocks of the line that also run if the loops do not. The last is the second guard."""


def neighbors_of(first: Loop, standard: StandardAnalyses) -> Neighbors:
    """`first`, which has one exit, and the loop that follows it. Declines if none does."""
    forest, line = standard.loops, list(first.exit_blocks)
    join: int | None = None
    shared = None
    while len(line) < _LONGEST_LINE and (block := line[-1]).terminator.opcode == "br":
        if len(block.predecessors) > 1:
            if join is not None or shared:
                break
            join = len(line) - 1
        following: Block | None = block.successors[0]
        if len(block.successors) > 1:
            if join is None:
                above = standard.domtree.tree.ancestors(first.header)
                entries = list(islice(above, _MOST_DOMINATORS))
            else:
                entries = _entry_of_arm(first, line[join - 1], line[join], standard.domtree)
                join, shared = None, slice(join, len(line))
            following = _successor_after(entries, block, standard)
        if following is None:
            break
        if (second := forest.loop_of(following)) is not first.parent:
            if second is None or second.parent is not first.parent or join is not None:
                break
            return Neighbors(first, second, line, shared)
        line.append(following)
    raise Declined("no loop follows it directly and runs under the same condition")


def merge_guards(neighbors: Neighbors, standard: StandardAnalyses) -> None:
    """Leave `neighbors.line` with no other way in or out, and no phis but for the first block's."""
    line, edited = neighbors.line, []
    tests = [test for block in line for test in block.terminator.operands]
    if neighbors.shared is not None:
        shared = line[neighbors.shared]
        _hoist_computations(shared, standard.domtree.immediate_dominator(shared[0]))
        edited += _copy_for_skipping(line, neighbors.shared)
    for block, following in pairwise(line):
        if block.terminator.operands:
            edges.end_with_jump(block, following)
            edited.append(block)
    if edited:
        synchronize(standard, edited, remove_unreachable=True)
    cleanup.erase_dead(tests)
    for block in line[1:]:
        cleanup.fold_trivial_phis(block)


def _hoist_computations(shared: list[Block], fork: Block) -> None:
    """A phi of two copies would hide from scalar evolution what they compute, such as `i + 1`."""
    staying = {each for block in shared for each in block}
    for each in [each for block in shared for each in block]:
        if each.effects == PURE and staying.isdisjoint(each.operands):
            staying.remove(each)
            each.move_before(fork.terminator, is_speculated=False)


def _copy_for_skipping(line: list[Block], span: slice) -> list[Block]:
    """Take the path that skips the loops off the line, and return the blocks with new edges."""
    shared, before, after = line[span], line[span.start - 1], line[span.stop]
    join, guard = shared[0], shared[-1]
    (skipping,) = (each for each in join.predecessors if each is not before)
    (beyond,) = (each for each in guard.successors if each is not after)
    copies = cloning.copy_blocks(shared, ".skip", before=beyond)
    skipping.terminator.replace_block(join, copies[join])
    cloning.drop_stale_entries([join, copies[join]])
    tests = copies[guard].terminator.operands
    # The old tests stay for now, since each may yet have to be merged with its copy.
    edges.end_with_jump(guard, after)
    edges.end_with_jump(copies[guard], beyond)
    for value in [each for block in shared for each in block]:
        if uses := [use for use in uses_of(value) if use[1] not in shared]:
            variable = SsaUpdater(value.type, value.name)
            variable.define(value.block, value)
            variable.define(copies[value.block], copies[value])
            variable.rewrite_uses(value, uses)
    cleanup.erase_dead(tests)
    cleanup.fold_trivial_phis(copies[join])
    return [skipping, guard]


def _entry_of_arm(loop: Loop, last: Block, join: Block, domtree: DominatorTree) -> list[Block]:
    """The first block of the arm with `loop` and `last`, if `join` ends a branch with two arms."""
    fork = domtree.immediate_dominator(join)
    others = [each for each in join.predecessors if each is not last]

    def leads_to(entry: Block, block: Block) -> bool:
        return list(entry.predecessors) == [fork] and domtree.dominates(entry, block)

    if (
        len(others) != 1
        or len(fork.successors) != 2
        or loop.forest.loop_of(fork) is not loop.parent
    ):
        return []
    return [
        entry
        for entry, other in permutations(fork.successors)
        if leads_to(entry, loop.header) and (others == [fork] or leads_to(other, others[0]))
    ]


def _successor_after(
    entries: list[Block], guard: Block, standard: StandardAnalyses
) -> Block | None:
    """Where `guard` goes, if it repeats the test that led into one of `entries`."""
    home = standard.loops.loop_of(guard)
    if any(standard.loops.loop_of(each) is not home for each in guard.successors):
        return None
    passed = [
        _meaning(source, entry, standard)
        for entry in entries
        if len(entry.predecessors) == 1
        for source in entry.predecessors
    ]
    meanings = ((each, _meaning(guard, each, standard)) for each in guard.successors)
    return next((each for each, meaning in meanings if meaning and meaning in passed), None)


def _meaning(source: Block, target: Block, standard: StandardAnalyses) -> object:
    """Something that is equal for two edges only if equivalent tests lead along them; or None."""
    branch, evolution = source.terminator, standard.scalar_evolution
    if branch.opcode != "br" or len(set(branch.blocks)) != 2:
        return None
    condition, outcome = branch.operands[0], branch.blocks[0] is target
    if not isinstance(condition, Instruction) or condition.opcode != "icmp":
        return condition, outcome
    if (slack := evolution.slack(condition, outcome)) is not None:
        return slack
    operands = [evolution.of(each) or each for each in condition.operands]
    return operands, condition.predicate if outcome else inverse(condition.predicate)
