"""`XdslHost`: every host protocol, for the `func.func` operations of an xDSL module.

Blocks and values are xDSL's own objects, and an instruction is an operation together with its
regions. So the loops that passes see are cycles of `cf` branches, and an `scf.for` is one step.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from xdsl.dialects import arith, cf
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i1
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from looppm.analyses import Loop
from looppm.core.errors import ContractError
from looppm.core.passes import Pass
from looppm.hosts.xdsl import closing, edges, operations
from looppm.loops.simplify import loop_simplify
from looppm.loops.standard import StandardAnalyses


class XdslHost:
    """Reads and edits an xDSL `ModuleOp`. `looppm.run` picks it by itself."""

    is_ssa = True

    def __init__(self) -> None:
        self._names: dict[FuncOp, _BlockNames] = {}

    # The basic questions

    def functions(self, module: ModuleOp) -> dict[str, FuncOp]:
        """Each function by name. One in a nested module is `inner::f`, or else `0::f`."""
        found = {}
        pending = [("", module)]
        for prefix, table in pending:
            for position, operation in enumerate(table.ops):
                if isinstance(operation, FuncOp):
                    found[prefix + self.function_name(operation)] = operation
                elif isinstance(operation, ModuleOp):
                    name = position if operation.sym_name is None else operation.sym_name.data
                    pending.append((f"{prefix}{name}::", operation))
        return found

    def function_name(self, function: FuncOp) -> str:
        return function.sym_name.data

    def entry(self, function: FuncOp) -> Block | None:
        return function.body.first_block

    def successors(self, function: FuncOp, block: Block) -> tuple[Block, ...]:
        return edges.successors(block)

    def predecessors(self, function: FuncOp, block: Block) -> list[Block]:
        return edges.predecessors(block)

    def blocks(self, function: FuncOp) -> list[Block]:
        return list(function.body.blocks)

    def block_name(self, function: FuncOp, block: Block) -> str:
        if function not in self._names:
            self._names[function] = _BlockNames(function.body.blocks)
        return self._names[function][block]

    def print_function(self, function: FuncOp) -> str:
        return f"{function!s}\n"

    def copy(self, module: ModuleOp) -> ModuleOp:
        # A deep copy would recurse along xDSL's linked lists, and `clone` drops block names.
        copy = module.clone()
        for block, original in zip(copy.walk_blocks(), module.walk_blocks(), strict=True):
            block.name_hint = original.name_hint
        return copy

    # Canonical form

    def canonicalization_passes(self) -> list[Pass]:
        return [loop_simplify, closing.close_all_loops]

    def close_loops(
        self, loops: list[Loop[FuncOp, Block]], standard: StandardAnalyses[FuncOp, Block]
    ) -> None:
        closing.close_loops(loops, standard.loops)

    # Editing edges

    def can_redirect_edge(self, function: FuncOp, source: Block, target: Block) -> bool:
        return edges.has_known_edges(source)

    def insert_block(
        self, function: FuncOp, name: str, sources: list[Block], target: Block
    ) -> Block:
        # The new block has the arguments of `target` and passes them on, so edges keep theirs.
        block = _block_like(target, name)
        block.add_op(cf.BranchOp(target, *block.args))
        if sources:
            function.body.insert_block_after(block, sources[-1])
        else:
            function.body.insert_block_before(block, target)
        for source in sources:
            edges.redirect(source, target, block)
        return block

    def set_entry(self, function: FuncOp, block: Block) -> None:
        if (entry := function.body.first_block) is not None and entry is not block:
            function.body.insert_block_before(function.body.detach_block(block), entry)

    def redirect_edge(self, function: FuncOp, source: Block, old: Block, new: Block) -> None:
        if new.args and new.arg_types != old.arg_types:
            raise ContractError(
                f"the edge from ^{self.block_name(function, source)} does not carry what "
                f"^{self.block_name(function, new)} takes; use redirect_edge_like, and name a "
                "block whose edge does"
            )
        edges.redirect(source, old, new, None if new.args else ())

    def redirect_edge_like(
        self, function: FuncOp, source: Block, old: Block, new: Block, model: Block
    ) -> None:
        edges.redirect(source, old, new, edges.values_along(model, new)[0])

    def add_edge(
        self, function: FuncOp, source: Block, target: Block, condition: SSAValue | Operation | None
    ) -> None:
        ((old, values),) = edges.edges_of(source)
        source.erase_op(edges.terminator(source))
        if condition is None:
            condition = arith.ConstantOp(IntegerAttr(0, i1))
            source.add_op(condition)
        carried = values if target.args else ()
        source.add_op(cf.ConditionalBranchOp(condition, target, carried, old, values))

    def remove_blocks(self, function: FuncOp, blocks: list[Block]) -> None:
        doomed = set(blocks)
        for value in (value for block in blocks for value in closing.defined_in(block)):
            # Only a block that was unreachable all along can still be using it.
            for use, block in closing.uses_outside(value, doomed):
                use.operation.operands[use.index] = closing.poison_like(value, block)
        for block in blocks:
            function.body.detach_block(block).drop_all_references()

    def obstacle_to_bypassing(self, loop: Loop[FuncOp, Block], exit: Block) -> str | None:
        """What `exit` and the code after it would miss if the loop did not run."""
        sources = [source for source in edges.predecessors(exit) if source in loop.blocks]
        first, *others = (each for source in sources for each in edges.values_along(source, exit))
        if any(values != first for values in others):
            return "the arguments of its exit depend on which way it is left"
        for value in (value for block in loop.blocks for value in closing.defined_in(block)):
            if value in first or closing.uses_outside(value, loop.blocks):
                return f"{_described(value)} is computed in it and used after it"
        return None

    def split_block(
        self, function: FuncOp, block: Block, before: Operation | None, name: str
    ) -> Block:
        # `Block.split_before` would count its way through the function to place the new block.
        rest = _named(Block(), name)
        function.body.insert_block_after(rest, block)
        operation: Operation | None = edges.terminator(block) if before is None else before
        while operation is not None:
            following = operation.next_op
            rest.add_op(block.detach_op(operation))
            operation = following
        block.add_op(cf.BranchOp(rest))
        return rest

    # Copying

    def obstacle_to_copying(self, function: FuncOp, blocks: list[Block]) -> str | None:
        if not all(map(edges.has_known_edges, blocks)):
            return "it holds a branch that is not of the cf dialect"
        inside = set(blocks)
        for value in (value for block in blocks for value in closing.defined_in(block)):
            if closing.uses_outside(value, inside):
                return f"{_described(value)} is used after it, but not as an argument of its exit"
        return None

    def copy_blocks(self, function: FuncOp, blocks: list[Block], suffix: str) -> dict[Block, Block]:
        copies = {b: _block_like(b, self.block_name(function, b) + suffix) for b in blocks}
        function.body.insert_block_after(copies.values(), blocks[-1])
        values: dict[SSAValue, SSAValue] = {}
        targets = dict(copies)  # xDSL adds the blocks of nested regions to it.
        for block, copy in copies.items():
            values.update(zip(block.args, copy.args, strict=True))
            copy.add_ops(operation.clone(values, targets) for operation in block.ops)
        # A use may have been copied before its definition.
        for operation in (each for copy in copies.values() for each in copy.walk()):
            operation.operands = [values.get(value, value) for value in operation.operands]
        return copies

    # Describing instructions

    def instructions(self, function: FuncOp, block: Block) -> Iterable[Operation]:
        return block.ops

    def block_arguments(self, function: FuncOp, block: Block) -> Sequence[SSAValue]:
        return block.args

    def operands(self, operation: Operation) -> Sequence[SSAValue]:
        return operations.values_read(operation)

    def results(self, operation: Operation) -> Sequence[SSAValue]:
        return operation.results

    def phi_inputs(self, operation: Operation) -> None:
        return None

    def is_pure(self, operation: Operation) -> bool:
        return operations.is_pure(operation)

    def is_removable(self, operation: Operation) -> bool:
        return operations.is_removable(operation)

    def move_instruction(
        self, function: FuncOp, operation: Operation, source: Block, target: Block
    ) -> None:
        target.insert_op_before(source.detach_op(operation), edges.terminator(target))

    def remove_instruction(self, function: FuncOp, operation: Operation, block: Block) -> None:
        block.detach_op(operation).drop_all_references()


class _BlockNames:
    """What xDSL would print for each block when first asked. Later edits rename no loop."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._names: dict[Block, str] = {}
        self._counts: Counter[str] = Counter()
        for block in blocks:
            self._add(block)

    def __getitem__(self, block: Block) -> str:
        if block not in self._names:
            self._add(block)
        return self._names[block]

    def _add(self, block: Block) -> None:
        stem = block.name_hint or f"bb{len(self._names)}"
        self._names[block] = f"{stem}_{self._counts[stem]}" if self._counts[stem] else stem
        self._counts[stem] += 1


def _block_like(model: Block, name: str) -> Block:
    """An empty block with arguments like those of `model`."""
    block = _named(Block(arg_types=model.arg_types), name)
    for argument, original in zip(block.args, model.args, strict=True):
        argument.name_hint = original.name_hint
    return block


def _named(block: Block, name: str) -> Block:
    """Give `block` the nearest name that xDSL can print without a clash."""
    # Its printer tells namesakes apart with `_1`, `_2`, and calls unnamed blocks `bb1`, `bb2`.
    name = re.sub(r"(_\d+)+$", "", re.sub(r"[^\w$.-]|^\d", "_", name, flags=re.ASCII))
    block.name_hint = name if name and not Block.is_default_block_name(name) else None
    return block


def _described(value: SSAValue) -> str:
    if value.name_hint:
        return f"%{value.name_hint}"
    owner = value.owner
    return "a block argument" if isinstance(owner, Block) else f"the result of {owner.name}"
