"""The host for the SSA core, and so for every dialect built on it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from looppm.analyses import AliasAnalysis, Loop
from looppm.analyses.scalar_evolution import ScalarEvolutionAnalysis
from looppm.ir import (
    BOOLEAN,
    VOID,
    Block,
    Dialect,
    Function,
    Instruction,
    IntegerConstant,
    Module,
    Value,
    calls,
    cleanup,
    cloning,
    edges,
)
from looppm.ir.library import library_function
from looppm.loops.lcssa import close_loops, close_values, lcssa
from looppm.loops.simplify import loop_simplify
from looppm.loops.standard import StandardAnalyses


class SsaHost:
    """Implements every protocol for `looppm.ir` modules. `looppm.run` picks it by itself."""

    is_ssa = True

    # The basic questions

    def functions(self, module: Module) -> Mapping[str, Function]:
        return module.functions

    def entry(self, function: Function) -> Block | None:
        return function.entry

    def successors(self, function: Function, block: Block) -> tuple[Block, ...]:
        return block.successors

    def predecessors(self, function: Function, block: Block) -> Collection[Block]:
        return block.predecessors

    def blocks(self, function: Function) -> list[Block]:
        return function.blocks

    def block_name(self, function: Function, block: Block) -> str:
        return block.name or repr(block)

    def branch_weights(self, function: Function, block: Block) -> Iterable[int] | None:
        return function.dialect.branch_weights(block.terminator)

    def is_optnone(self, function: Function) -> bool:
        return function.dialect.is_optnone(function)

    def ssa_dialect(self, module: Module) -> Dialect:
        return module.dialect

    def print_function(self, function: Function) -> str:
        return str(function)

    def loop_analyses(self) -> dict[str, Any]:
        return {"aliasing": AliasAnalysis, "scalar_evolution": ScalarEvolutionAnalysis}

    # Calls

    def callees(self, module: Module, function: Function) -> Iterable[Function]:
        return filter(None, map(calls.direct_callee, calls.calls_in(function)))

    def references(self, module: Module, function: Function) -> list[Function]:
        return calls.functions_mentioned_by(function)

    def entry_points(self, module: Module) -> list[Function]:
        return calls.entry_points(module)

    def library_functions(self, module: Module) -> list[Function]:
        functions = module.functions.values()
        return [f for f in functions if (known := library_function(f)) and known.fits(f)]

    def call_sites(self, function: Function) -> list[tuple[Instruction, bool]]:
        return [(each, bool(calls.direct_callee(each))) for each in calls.calls_in(function)]

    # Canonical form

    def canonicalization_passes(self) -> list[Any]:
        return [loop_simplify, lcssa]

    def close_loops(self, loops: list[Loop], standard: StandardAnalyses) -> None:
        close_loops(loops, standard)

    def close_blocks(self, blocks: list[Block], standard: StandardAnalyses) -> None:
        close_values([value for block in blocks for value in block if value.users], standard)

    # Editing edges

    def can_redirect_edge(self, function: Function, source: Block, target: Block) -> bool:
        return function.dialect.can_redirect_edge(source, target)

    def can_reroute(self, function: Function, sources: list[Block], target: Block) -> bool:
        return function.dialect.structure.can_reroute(sources, target)

    def insert_block(
        self, function: Function, name: str, sources: list[Block], target: Block
    ) -> Block:
        return edges.insert_block(name, sources, target)

    def redirect_edge(self, function: Function, source: Block, old: Block, new: Block) -> None:
        edges.redirect_edge(source, old, new, edges.values_along(source, old) if new.phis else ())

    def redirect_edge_like(
        self, function: Function, source: Block, old: Block, new: Block, model: Block
    ) -> None:
        edges.redirect_edge(source, old, new, edges.values_along(model, new))

    def add_edge(
        self, function: Function, source: Block, target: Block, condition: Value | None
    ) -> None:
        (old,) = source.successors
        for phi, model in zip(target.phis, old.phis, strict=False):
            phi.set_value_from(source, model.value_from(source))
        condition = IntegerConstant(BOOLEAN, 0) if condition is None else condition
        edges.replace_terminator(source, Instruction("br", VOID, [condition], [target, old]))

    def remove_blocks(self, function: Function, blocks: list[Block]) -> None:
        function.erase_blocks(blocks)

    def obstacle_to_bypassing(self, loop: Loop, exit: Block) -> str | None:
        """What `exit` and the code after it would miss if the loop did not run."""
        blocks = loop.blocks
        for phi in exit.phis:
            values = [value for value, source in phi.incoming if source in blocks]
            if any(value != values[0] for value in values):
                return f"{phi!r} depends on which way the loop is left"
            if isinstance(values[0], Instruction) and values[0].block in blocks:
                return f"{values[0]!r} is computed in it and used after it"
        for block in blocks:
            if block.is_address_taken:
                return f"the address of its block {block!r} is taken"
            for value in block:
                if any(user.block not in blocks and not user.is_phi for user in value.users):
                    return f"{value!r} is computed in it and used after it"
        return exit.function.dialect.structure.obstacle_to_skipping(loop.header, exit)

    def split_block(
        self, function: Function, block: Block, before: Instruction | None, name: str
    ) -> Block:
        return edges.split_block(before or block.terminator, name)

    # Copying

    def obstacle_to_copying(self, function: Function, blocks: list[Block]) -> str | None:
        for block in blocks:
            if block.is_address_taken:
                return f"the address of its block {block!r} is taken"
            for instruction in block:
                if not function.dialect.can_duplicate(instruction):
                    return f"a {instruction.opcode_text} in {block!r} must not be copied"
        return None

    def copy_blocks(self, function: Function, blocks: list[Block], suffix: str) -> dict[Any, Any]:
        return cloning.copy_blocks(blocks, suffix, before=blocks[0])

    # Describing instructions

    def instructions(self, function: Function, block: Block) -> Iterable[Instruction]:
        return block

    def operands(self, instruction: Instruction) -> tuple[Value, ...]:
        return instruction.operands

    def results(self, instruction: Instruction) -> tuple[Value, ...]:
        return () if instruction.type == VOID else (instruction,)

    def phi_inputs(self, instruction: Instruction) -> dict[Block, Value] | None:
        if not instruction.is_phi:
            return None
        return {source: value for value, source in instruction.incoming}

    def is_pure(self, instruction: Instruction) -> bool:
        return not any(instruction.effects)

    def is_removable(self, instruction: Instruction) -> bool:
        return cleanup.is_removable(instruction)

    def move_instruction(
        self, function: Function, instruction: Instruction, source: Block, target: Block
    ) -> None:
        instruction.move_before(target.terminator)

    def remove_instruction(
        self, function: Function, instruction: Instruction, block: Block
    ) -> None:
        instruction.erase()
