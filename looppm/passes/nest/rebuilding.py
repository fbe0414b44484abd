"""Visiting the points of a band in another order: the rewrite behind interchange and tiling.

The old loops are not rearranged. New loops are put around them, and count the points in the new
order. Each old loop then runs just once, with its induction variables set for the current point:

    for (i = 1; i < n; i++)              if (n - 1 > 0 && m > 0)
      for (j = 0; j < m; j++)     ->       for (v = 0; v < m; v++)
        body(i, j);                          for (u = 0; u < n - 1; u++)
                                               body(1 + u, 0 + v);

So it does not matter whether the old loops were rotated, or what stands between them. Later passes
hoist what is now repeated. Each old header becomes the header of the first new loop for its level,
and that keeps the loops' identities.
"""

from typing import Annotated, NamedTuple

from looppm.analyses import CountedLoop, Loop
from looppm.analyses.loop_facts import is_invariant
from looppm.ir import VOID, Block, Builder, Instruction, IntegerConstant, Value, cleanup, edges
from looppm.loops import synchronize
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.unroll.chain import forget_final_values
from looppm.passes.nest.bands import Band
from looppm.passes.nest.ranges import Range, Ranges
from looppm.transforms import control_flow

TileSize = Annotated[int, range(1, 1 << 31)]


class Sweep(NamedTuple):
    """A new loop. It steps through a level's tiles, or else through the iterations in one."""

    level: CountedLoop
    tile_size: int | None = None


def rebuild(
    band: Band, sweeps: list[Sweep], standard: StandardAnalyses, updater: LoopUpdater
) -> list[Loop]:
    """Run `band` as these `sweeps`, outermost first, and return the loop for each.

    Ask `obstacle_to_ranges` first. Whether the new order is legal is for you to know.
    """
    edited = [band.outermost.preheader, *band.outermost.blocks]
    forget_final_values(band.outermost.blocks)
    if len(band.levels) > 1:
        _drop_promises_about_partial_results(band, standard)
    rebuilder = _Rebuilder(band, Ranges(band, standard.scalar_evolution))
    headers = rebuilder.build(sweeps)
    synchronize(standard, edited, updater, remove_unreachable=True)
    loops = [loop for header in headers if (loop := standard.loops.loop_of(header))]
    cleanup.erase_dead(rebuilder.leftovers, within=loops[0].blocks)
    synchronize(standard, control_flow.merge_into_predecessors(list(loops[0].blocks)), updater)
    return loops


def _drop_promises_about_partial_results(band: Band, standard: StandardAnalyses) -> None:
    """A sum that never overflowed on the way may do so in another order."""
    for phi in band.levels[0].carried:
        reduction = standard.induction.reduction(phi, band.outermost)
        assert reduction is not None
        for each in reduction.partial_results:
            each.drop_promises()


class _Rebuilder:
    """Edits edges behind the back of the analyses, and so asks them nothing once it has begun."""

    def __init__(self, band: Band, ranges: Ranges) -> None:
        self._band, self._ranges, first = band, ranges, band.levels[0]
        self._preheader, self._exit = first.loop.preheader, first.exit
        self._latches = {level: level.loop.latch for level in band.levels}
        self._dialect = self._preheader.function.dialect
        self._hints = {
            level: self._dialect.loop_properties(latch.terminator)
            for level, latch in self._latches.items()
        }
        self._starts = {phi: first.start_of(phi) for phi in first.carried}
        self._results = _phis_for_results(first)
        self.leftovers = [
            level.next_of(each.value) for level in band.levels for each in level.variables
        ]
        """What only the old loops needed. It is erased last, since the ranges may be among it."""
        self._tiles: dict[CountedLoop, tuple[Value, Value]] = {}

    def build(self, sweeps: list[Sweep]) -> list[Block]:
        """Make the new loops, from the outside in, and return their headers."""
        for guard in self._band.guards:
            self._jump(guard.branch.block, guard.branch.blocks[0 if guard.outcome else 1])
        for level in reversed(self._band.levels):
            self._run_once(level)
        above, below, headers = self._preheader, self._exit, []
        for sweep in sweeps:
            above, below = self._wrap(sweep, above, below)
            headers.append(above)
        for level in self._band.levels:
            cleanup.fold_trivial_phis(level.loop.header)
        self._skip_if_empty(headers[0])
        for level in self._band.levels:
            place = [sweep.level for sweep in sweeps].index(level)
            headers[place] = _take_over(headers[place], level.loop.header)
        return headers

    def _jump(self, block: Block, target: Block) -> None:
        self.leftovers += block.terminator.operands
        edges.end_with_jump(block, target)

    def _run_once(self, level: CountedLoop) -> None:
        """Drop the test, and leave after one iteration. The phis keep only their starts."""
        header, latch, exit = level.loop.header, self._latches[level], level.exit
        if latch is level.exiting:
            self._jump(latch, exit)
            return
        nexts: dict[Value, Value] = {phi: phi.value_from(latch) for phi in header.phis}
        leaving = [nexts.get(value, value) for value in edges.values_along(header, exit)]
        edges.redirect_edge(latch, header, exit, leaving)
        self._jump(header, next(each for each in header.successors if each is not exit))

    def _wrap(self, sweep: Sweep, above: Block, below: Block) -> tuple[Block, Block]:
        """Make a loop of all between two blocks, and return its header and its latch."""
        level, (inside,) = sweep.level, above.successors
        name = f"{level.loop.header.name or 'loop'}.{'tile' if sweep.tile_size else 'step'}"
        header = edges.insert_block(name, [above], inside)
        (source,) = below.predecessors
        latch = edges.insert_block(f"{name}.next", [source], below)
        for phi, result in self._results.items():
            entries = [(phi.operands[0], above), (result.operands[0], latch)]
            phi.set_operand(0, Builder(header).phi(phi.type, entries, phi.name))
        count = self._count_tiles if sweep.tile_size else self._count_iterations
        has_more = count(sweep, above, header, latch)
        edges.replace_terminator(latch, Instruction("br", VOID, [has_more], [header, below]))
        self._inherit(sweep, header, latch)
        return header, latch

    def _inherit(self, sweep: Sweep, header: Block, latch: Block) -> None:
        """New branches get the old loop's location. Its hints go to the loop over iterations."""
        for block in (header, latch):
            block.terminator.derive_from(self._latches[sweep.level].terminator)
        if sweep.tile_size is None:
            self._dialect.set_loop_properties(latch.terminator, self._hints[sweep.level])

    def _count_tiles(self, sweep: Sweep, above: Block, header: Block, latch: Block) -> Value:
        whole, builder = self._ranges.of[sweep.level], Builder(header)
        size, flags = IntegerConstant(self._ranges.index, sweep.tile_size or 1), _flags(whole)
        first = self._from_zero(builder, above, "tile.first")
        rest = builder.binary("sub", whole.trips, first, "tile.rest", flags)
        length = builder.binary(_ordering(whole, "min"), rest, size, "tile.length")
        self._tiles[sweep.level] = first, length
        builder = Builder(latch)
        first.set_value_from(latch, builder.binary("add", first, size, "tile.first.next", flags))
        return builder.icmp(_ordering(whole, "gt"), rest, size, "tile.more")

    def _count_iterations(self, sweep: Sweep, above: Block, header: Block, latch: Block) -> Value:
        whole, builder = self._ranges.of[sweep.level], Builder(header)
        first, length = self._tiles.get(sweep.level, (None, whole.trips))
        iteration = index = self._from_zero(builder, above, "count")
        if first is not None:
            iteration = builder.binary("add", first, index, "iteration", _flags(whole))
        for variable in whole.variables:
            phi = variable.phi
            before = Builder(phi.block.insertion_point or phi.block)
            phi.replace_with(variable.value_in(iteration, phi.operands[0], before))
        builder = Builder(latch)
        following = builder.binary("add", index, 1, "count.next", _flags(whole))
        index.set_value_from(latch, following)
        return builder.icmp(_ordering(whole, "lt"), following, length, "more")

    def _from_zero(self, builder: Builder, above: Block, name: str) -> Instruction:
        index = self._ranges.index
        return builder.phi(index, [(IntegerConstant(index, 0), above)], name)

    def _skip_if_empty(self, first: Block) -> None:
        if (condition := self._ranges.is_entered) is not None:
            for phi, result in self._results.items():
                result.set_value_from(self._preheader, self._starts[phi])
            branch = Instruction("br", VOID, [condition], [first, self._exit])
            edges.replace_terminator(self._preheader, branch)


def _flags(whole: Range) -> list[str]:
    return ["nuw", "nsw"] if whole.is_signed else ["nuw"]


def _ordering(whole: Range, relation: str) -> str:
    return ("s" if whole.is_signed else "u") + relation


def _phis_for_results(level: CountedLoop) -> dict[Instruction, Instruction]:
    """Leave the exit with one phi for each carried value, and no others."""
    old, builder = level.exit.phis, Builder(level.exit)
    results = {
        phi: builder.phi(phi.type, [(level.result_of(phi), level.exiting)], phi.name)
        for phi in level.carried
    }
    by_value = {result.operands[0]: result for result in results.values()}
    for phi in old:
        value = phi.operands[0]
        phi.replace_with(value if is_invariant(value, level.loop) else by_value[value])
    return results


def _take_over(new: Block, old: Block) -> Block:
    """Have the block `old` do the job of `new`, once another has been given its own."""
    function = old.function
    heir = function.add_block(old.name and f"{old.name}.point", before=old)
    for source, target in ((old, heir), (new, old)):
        assert source.first is not None
        target.take_instructions_from(source.first)
        for predecessor in list(source.predecessors):
            predecessor.terminator.replace_block(source, target)
        for successor in dict.fromkeys(target.successors):
            for phi in successor.phis:
                phi.replace_block(source, target)
    function.place_block(old, before=new)
    function.erase_blocks([new])
    return old
