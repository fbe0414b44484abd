"""`XdslHost`: every host protocol, for the functions of an xDSL module.

Values and instructions are xDSL's own objects, and blocks are the nodes of `flow`. Only the edges
of branches can be edited; those into and out of a region are fixed.
"""

from collections.abc import Iterable, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue

from looppm.analyses import Loop
from looppm.core.errors import ContractError
from looppm.core.passes import Pass
from looppm.hosts.xdsl import closing, edges, flow, functions, operations
from looppm.hosts.xdsl.flow import Node, home
from looppm.hosts.xdsl.names import BlockNames, named
from looppm.loops.simplify import loop_simplify
from looppm.loops.standard import StandardAnalyses


class XdslHost:
    """Reads and edits an xDSL `ModuleOp`. `looppm.run` picks it by itself."""

    is_ssa = True

    def __init__(self) -> None:
        self._names: dict[Operation, BlockNames] = {}
        self._flow = flow.Flow()

    # The basic questions

    def functions(self, module: ModuleOp) -> dict[str, Operation]:
        """Each function by name. One in a nested module is `inner::f`, or else `0::f`."""
        return functions.functions_in(module)

    def function_name(self, function: Operation) -> str:
        return functions.symbol_of(function) or ""

    def entry(self, function: Operation) -> Block | None:
        return function.regions[0].first_block

    def successors(self, function: Operation, block: Node) -> tuple[Node, ...]:
        return self._flow.successors(block)

    def predecessors(self, function: Operation, block: Node) -> list[Node]:
        return self._flow.predecessors(block)

    def blocks(self, function: Operation) -> list[Node]:
        return list(self._flow.nodes(list(function.regions[0].blocks)))

    def block_name(self, function: Operation, block: Node) -> str:
        if function not in self._names:
            nodes = [*function.regions[0].blocks, *self.blocks(function)]
            self._names[function] = BlockNames(nodes)
        return self._names[function][block]

    def loop_operation(self, function: Operation, header: Node) -> Operation | None:
        return header.operation if isinstance(header, flow.Start) else None

    def callees(self, module: ModuleOp, function: Operation) -> list[Operation]:
        return functions.callees_of(function)

    def print_function(self, function: Operation) -> str:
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
        self, loops: list[Loop[Operation, Node]], standard: StandardAnalyses[Operation, Node]
    ) -> None:
        closing.close_loops(loops, standard.loops)

    # Editing edges

    def can_redirect_edge(self, function: Operation, source: Node, target: Node) -> bool:
        end = self._flow.end(source)
        is_branch = end is not None and len(end.successors) > 0
        return is_branch and edges.has_known_edges(home(source))

    def insert_block(
        self, function: Operation, name: str, sources: list[Node], target: Block
    ) -> Block:
        # The new block has the arguments of `target` and passes them on, so edges keep theirs.
        block, region = _block_like(target, name), _region_of(target)
        block.add_op(edges.jump(function, target, block.args))
        if sources:
            region.insert_block_after(block, home(sources[-1]))
        else:
            region.insert_block_before(block, target)
        for source in sources:
            edges.redirect(home(source), target, block)
        return block

    def set_entry(self, function: Operation, block: Block) -> None:
        body = function.regions[0]
        if (entry := body.first_block) is not None and entry is not block:
            body.insert_block_before(body.detach_block(block), entry)

    def redirect_edge(self, function: Operation, source: Node, old: Block, new: Block) -> None:
        if new.args and new.arg_types != old.arg_types:
            raise ContractError(
                f"the edge from ^{self.block_name(function, source)} does not carry what "
                f"^{self.block_name(function, new)} takes; use redirect_edge_like, and name a "
                "block whose edge does"
            )
        edges.redirect(home(source), old, new, None if new.args else ())

    def redirect_edge_like(
        self, function: Operation, source: Node, old: Block, new: Block, model: Node
    ) -> None:
        edges.redirect(home(source), old, new, edges.values_along(home(model), new)[0])

    def add_edge(
        self,
        function: Operation,
        source: Node,
        target: Block,
        condition: SSAValue | Operation | None,
    ) -> None:
        block = home(source)
        ((old, values),) = edges.edges_of(block)
        block.erase_op(edges.terminator(block))
        new = edges.Edge(target, values if target.args else ())
        block.add_ops(edges.fork(function, condition, new, edges.Edge(old, values)))

    def remove_blocks(self, function: Operation, blocks: list[Node]) -> None:
        doomed = dict.fromkeys(flow.outermost(blocks))
        for value in (value for block in doomed for value in closing.defined_in(block)):
            # Only a block that was unreachable all along can still be using it.
            for use, block in closing.uses_outside(value, doomed):
                use.operation.operands[use.index] = closing.poison_like(value, block)
        for block in doomed:
            _region_of(block).detach_block(block).drop_all_references()

    def obstacle_to_bypassing(self, loop: Loop[Operation, Node], exit: Node) -> str | None:
        """What `exit` and the code after it would miss if the loop did not run."""
        if not isinstance(exit, Block):
            return "it is a structured operation"
        sources = [source for source in edges.predecessors(exit) if source in loop.blocks]
        first, *others = (each for source in sources for each in edges.values_along(source, exit))
        if any(values != first for values in others):
            return "the arguments of its exit depend on which way it is left"
        for block in flow.outermost(list(loop.blocks)):
            for value in closing.defined_in(block):
                if value in first or closing.uses_outside(value, loop.blocks):
                    return f"{_described(value)} is computed in it and used after it"
        return None

    def can_split_block(self, function: Operation, block: Node) -> bool:
        return not isinstance(block, flow.Start) and not _is_fixed(home(block))

    def split_block(
        self, function: Operation, block: Node, before: Operation | None, name: str
    ) -> Block:
        whole = home(block)
        # `Block.split_before` would count its way through the function to place the new block.
        rest = named(Block(), name)
        _region_of(whole).insert_block_after(rest, whole)
        operation = self._flow.end(block) if before is None else before
        while operation is not None:
            following = operation.next_op
            rest.add_op(whole.detach_op(operation))
            operation = following
        whole.add_op(edges.jump(function, rest, ()))
        return rest

    # Copying

    def obstacle_to_copying(self, function: Operation, blocks: list[Node]) -> str | None:
        inside = dict.fromkeys(flow.outermost(blocks))
        if set(self._flow.nodes(list(inside))) != set(blocks) or any(map(_is_fixed, inside)):
            return "it is only a part of a structured operation, or of the block around one"
        if not all(map(edges.has_known_edges, inside)):
            return "it holds a branch that is not of the cf or llvm dialect"
        for value in (value for block in inside for value in closing.defined_in(block)):
            if closing.uses_outside(value, inside):
                return f"{_described(value)} is used after it, but not as an argument of its exit"
        return None

    def copy_blocks(self, function: Operation, blocks: list[Node], suffix: str) -> dict[Node, Node]:
        wholes = flow.outermost(blocks)
        copies = {b: _block_like(b, self.block_name(function, b) + suffix) for b in wholes}
        _region_of(wholes[-1]).insert_block_after(copies.values(), wholes[-1])
        values: dict[SSAValue, SSAValue] = {}
        targets = dict(copies)  # xDSL adds the blocks of nested regions to it.
        for block, copy in copies.items():
            values.update(zip(block.args, copy.args, strict=True))
            copy.add_ops(operation.clone(values, targets) for operation in block.ops)
        # A use may have been copied before its definition.
        for operation in (each for copy in copies.values() for each in copy.walk()):
            operation.operands = [values.get(value, value) for value in operation.operands]
        return dict(pair for each in copies.items() for pair in self._flow.copy_nodes(*each))

    # Describing instructions. An open operation is only the test that its `Start` makes.

    def instructions(self, function: Operation, block: Node) -> Iterable[Operation]:
        return self._flow.operations(block)

    def block_arguments(self, function: Operation, block: Node) -> Sequence[SSAValue]:
        if isinstance(block, Block):
            return block.args
        return block.operation.results if isinstance(block, flow.After) else ()

    def operands(self, operation: Operation) -> Sequence[SSAValue]:
        is_open = self._flow.is_open(operation)
        return list(operation.operands) if is_open else operations.values_read(operation)

    def results(self, operation: Operation) -> Sequence[SSAValue]:
        return () if self._flow.is_open(operation) else operation.results

    def phi_inputs(self, operation: Operation) -> None:
        return None

    def is_pure(self, operation: Operation) -> bool:
        return not self._flow.is_open(operation) and operations.is_pure(operation)

    def is_removable(self, operation: Operation) -> bool:
        return not self._flow.is_open(operation) and operations.is_removable(operation)

    def move_instruction(
        self, function: Operation, operation: Operation, source: Node, target: Node
    ) -> None:
        home(source).detach_op(operation)
        end = self._flow.end(target)
        assert end is not None, "every block ends in a terminator"
        home(target).insert_op_before(operation, end)

    def remove_instruction(self, function: Operation, operation: Operation, block: Node) -> None:
        home(block).detach_op(operation).drop_all_references()


def _is_fixed(block: Block) -> bool:
    """Whether it must remain the only block of its region."""
    owner = block.parent_op()
    return owner is not None and owner.name in (flow.LOOPS | flow.CHOICES) - {"scf.execute_region"}


def _region_of(block: Block) -> Region:
    assert block.parent is not None
    return block.parent


def _block_like(model: Block, name: str) -> Block:
    """An empty block with arguments like those of `model`."""
    block = named(Block(arg_types=model.arg_types), name)
    for argument, original in zip(block.args, model.args, strict=True):
        argument.name_hint = original.name_hint
    return block


def _described(value: SSAValue) -> str:
    if value.name_hint:
        return f"%{value.name_hint}"
    owner = value.owner
    return "a block argument" if isinstance(owner, Block) else f"the result of {owner.name}"
