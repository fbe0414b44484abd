"""gvn's loads: replace each by what memory is known to hold, with phis where paths join.

A load is *fully redundant* if every path to it supplies its value. It is *partially redundant* if
one edge into the join above it does not. Loading on that edge then makes it fully redundant, and no
path loads more often than before. In a loop, that carries `a[i - 1]` round in a register:

                                            entry:
    loop:                                     %first = load a[0]
      %old = load a[%i - 1]                 loop:
      %new = add %old, 1            ->        %old = phi [%first, %entry], [%new, %loop]
      store %new, a[%i]                       %new = add %old, 1
                                              store %new, a[%i]
"""

from collections.abc import Iterator

from looppm.analyses import Aliasing, DominatorTree, costs
from looppm.core.remarks import Remarks
from looppm.fold import simplify
from looppm.ir import Block, Builder, FloatType, Instruction, IntegerType, Type, Value, edges
from looppm.loops import SsaUpdater
from looppm.passes.scalar.contents import ContentSearch, Join, Supply


class LoadElimination:
    """Replaces the loads of one function, one at a time."""

    def __init__(
        self, aliasing: Aliasing, domtree: DominatorTree, remarks: Remarks, *, may_insert: bool
    ) -> None:
        self._aliasing, self._domtree, self._remarks = aliasing, domtree, remarks
        self._most_gaps = 1 if may_insert else 0
        self.has_split_edges = False
        self.leftovers: list[Value] = []
        """The addresses of the loads that have gone. They may be unused now."""

    def replace(self, load: Instruction) -> bool:
        """Replace `load` if its value is known or can be made so, and say whether it was."""
        with ContentSearch(load, self._aliasing, self._domtree) as search:
            found = search.run(most_gaps=self._most_gaps)
            if found is None:
                return False
            if reason := self._obstacle(load, found):
                self._remarks.declined(load, because=reason)
                return False
            self.leftovers += load.operands
            if isinstance(found, Join):
                self._replace_by_phis(load, found)
            else:
                self._remarks.applied(load, "replaced by what memory is known to hold")
                load.replace_with(_value_for(load, found))
            return True

    # Deciding

    def _obstacle(self, load: Instruction, found: Supply | Join) -> str | None:
        dialect = load.block.function.dialect
        supplies = list(found.supplies.values()) if isinstance(found, Join) else [found]
        if not all(_can_stand_for(load, each) for each in supplies):
            return "this IR cannot use the value in memory in its place"
        if not isinstance(found, Join):
            return None
        values = {each.value for each in supplies} - {load}
        if (found.gaps or len(values) > 1) and not all(map(dialect.can_phi_carry, (load, *values))):
            return "no phi can carry its value"
        for source in found.gaps:
            return self._obstacle_to_loading_on(source, found, load)
        return None

    def _obstacle_to_loading_on(self, source: Block, join: Join, load: Instruction) -> str | None:
        dialect, target = load.block.function.dialect, join.block
        if source not in self._domtree or self._domtree.dominates(target, source):
            return "its value is unknown on a back edge, so every iteration would still load it"
        if not _is_certain_to_run(load, target):
            return "its value is unknown on one edge, after which it may not run"
        if source.terminator.is_jump:
            return None
        if not any(self._domtree.dominates(target, each) for each in target.predecessors):
            return "its value is unknown on one edge, which has no block to load it in"
        if not dialect.can_redirect_edge(source, target):
            return "its value is unknown on the edge into the loop, which cannot be split"
        return None

    # Rewriting

    def _replace_by_phis(self, load: Instruction, join: Join) -> None:
        if join.gaps:
            self._remarks.applied(load, "moved to the one edge where its value is unknown")
        else:
            self._remarks.applied(load, "replaced by what memory holds on each path to it")
        updater = SsaUpdater(load.type, load.name)
        for block, supply in join.supplies.items():
            updater.define(block, _value_for(load, supply))
        for source, address in join.gaps.items():
            block = self._block_on_edge(source, join.block)
            updater.define(block, _load_at_end(block, load, address))
        load.replace_with(updater.values_at_start([join.block])[join.block])
        for phi in updater.inserted_phis:
            if simpler := simplify(phi, domtree=self._domtree) or _twin_of(phi):
                phi.replace_with(simpler)

    def _block_on_edge(self, source: Block, target: Block) -> Block:
        if source.terminator.is_jump:
            return source
        block = edges.insert_block(f"{target.name or 'loop'}.preheader", [source], target)
        self._domtree.update([source])
        self.has_split_edges = True
        return block


def _is_certain_to_run(load: Instruction, join: Block) -> bool:
    """Whether nothing can be seen to happen instead of `load`, once control is at `join`."""
    may_throw = load.effects.may_throw
    for each in _instructions_before(load, join):
        effects = each.effects
        if len(each.successors) > 1 or effects.may_stop or (may_throw and effects.is_observable):
            return False
    return True


def _instructions_before(load: Instruction, join: Block) -> Iterator[Instruction]:
    """Those from `load` back to the top of `join`, which is a path without other joins."""
    instruction = load
    while instruction is not join.first:
        instruction = instruction.previous or next(iter(instruction.block.predecessors)).terminator
        yield instruction


def _load_at_end(block: Block, load: Instruction, address: Value) -> Instruction:
    _insert_drafts(address, block)
    copy = load.copy()
    copy.set_operand(0, address)
    copy.name = f"{load.name}.pre" if load.name else ""
    return block.insert(copy, block.terminator, is_speculated=False)


def _insert_drafts(value: Value, block: Block) -> None:
    """Insert the parts of a translated address that are in no block. They are few."""
    if isinstance(value, Instruction) and value.parent is None:
        for operand in value.operands:
            _insert_drafts(operand, block)
        block.insert(value, block.terminator)


def _twin_of(phi: Instruction) -> Instruction | None:
    entries = dict(zip(phi.blocks, phi.operands, strict=True))
    others = (each for each in phi.block.phis if each is not phi and each.type == phi.type)
    return next((o for o in others if all(entries[b] == v for v, b in o.incoming)), None)


# A value of one type, read as another


def _conversions(load: Instruction, supply: Supply) -> list[tuple[str, Type]]:
    """The operations that turn what was stored into what `load` reads, each with its type."""
    stored, wanted = supply.value.type, load.type
    if stored == wanted:
        return []
    assert isinstance(stored, IntegerType | FloatType)
    assert isinstance(wanted, IntegerType | FloatType)
    whole, part = IntegerType(stored.width), IntegerType(wanted.width)
    steps: list[tuple[str, Type]] = [] if stored == whole else [("bitcast", whole)]
    if part != whole:
        steps += [("lshr", whole), ("trunc", part)]
    return steps if wanted == part else [*steps, ("bitcast", wanted)]


def _can_stand_for(load: Instruction, supply: Supply) -> bool:
    dialect = load.block.function.dialect
    if steps := _conversions(load, supply):
        is_laid_out = dialect.layout.is_big_endian is not None
        return is_laid_out and all(costs.is_native(dialect, *step) for step in steps)
    return supply.origin is supply.value or dialect.allows_fold(load, supply.value)


def _value_for(load: Instruction, supply: Supply) -> Value:
    value = supply.value
    if supply.origin is value and value is not load:
        # The earlier load serves these users too, so it may promise no more than `load` does.
        load.block.insert(load.copy(), load).merge_into(supply.origin)
    for opcode, type in _conversions(load, supply):
        builder = Builder(supply.origin)
        if opcode == "lshr":
            step = builder.binary(opcode, value, _bits_below(load, supply))
        else:
            step = builder.cast(opcode, value, type)
        value = simplify(step) or step
        if value is not step:
            step.erase()
    return value


def _bits_below(load: Instruction, supply: Supply) -> int:
    """How many bits of the stored number are less significant than those that `load` reads."""
    layout = load.block.function.dialect.layout
    spare = (layout.stored_size(supply.value.type) or 0) - (layout.stored_size(load.type) or 0)
    return 8 * (spare - supply.offset if layout.is_big_endian else supply.offset)
