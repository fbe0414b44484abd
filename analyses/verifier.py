"""The verifier: the rules that every function of the SSA core obeys between passes.

1. Each block ends in exactly one terminator, and its phis come first.
2. Every block that an instruction names is in this function.
3. Each block's predecessor list agrees with the terminators, and the entry's is empty.
4. Each phi has one entry for each predecessor, of the phi's own type.
5. Every operand, of an instruction or a debug record, is a constant or a value of this function
   that has not been erased.
6. Each value's use list agrees with the operands.
7. Each instruction obeys the rules of its dialect.
8. Each definition dominates its uses. A phi uses a value at the end of the predecessor, and the
   result of an invoke exists only along its normal edge. Unreachable code may use anything.
9. On request, loops are closed: reachable code outside a loop uses the loop's values only through
   phis at its exits. Values that no phi can carry, such as tokens, are exempt.

The rules are checked in this order, each in linear time, and each may rely on those before it.
No cached analysis is consulted, since a faulty pass may have spoiled it.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain

from looppm.analyses.dominance.dominators import DominatorTree
from looppm.analyses.loop_forest.forest import LoopForest
from looppm.core.errors import VerificationError
from looppm.ir import Argument, Block, Function, Instruction, LocalValue

_Problems = Iterator[tuple[Block | Instruction, str]]
"""Culprits, each with the rule that it breaks."""

_Code = dict[Block, list[Instruction]]
_Users = dict[LocalValue, Collection[Instruction]]
"""Each value of the function, with its use list."""


def verify_function(function: Function, *, lcssa: bool = False) -> None:
    """Raise `VerificationError` at the first rule that `function` breaks."""
    if function.entry is not None:
        for culprit, rule in _problems(function, lcssa):
            raise VerificationError(_message(function, culprit, rule))


def verify_parsed(function: Function) -> None:
    """The same for a function fresh from LLVM's reader, which cannot break rules 2, 5 and 6."""
    if function.entry is not None:
        for culprit, rule in _problems(function, lcssa=False, checks_links=False):
            raise VerificationError(_message(function, culprit, rule))


def normal_successor(definition: Instruction) -> Block | None:
    """For an invoke, the target of the one edge along which its result exists; otherwise None."""
    return definition.successors[0] if definition.opcode == "invoke" else None


def _problems(function: Function, lcssa: bool, checks_links: bool = True) -> _Problems:
    code = {block: list(block) for block in function.blocks}
    instructions = list(chain.from_iterable(code.values()))
    yield from _check_layout(code, function.dialect.terminators)
    if checks_links:
        yield from _check_targets(instructions, code)
        yield from _check_predecessors(list(code))
    for source in next(iter(code)).predecessors:
        yield source.terminator, "no edge may lead to the entry block"
    for block in code:
        if code[block][0].opcode == "phi":
            yield from _check_phis(block)
    if checks_links:
        values = (*function.arguments, *code, *instructions)
        users: _Users = {value: value.users for value in values}
        yield from _check_operands(instructions, users)
        yield from _check_use_lists(instructions, users)
    yield from function.dialect.problems(function)
    domtree: DominatorTree[Block] = DominatorTree(_Edges(), function)
    uses = list(_uses_in_doubt(code, domtree))
    yield from _check_dominance(uses, domtree)
    if lcssa:
        yield from _check_loops_are_closed(uses, LoopForest(domtree))


def _message(function: Function, culprit: Block | Instruction, rule: str) -> str:
    if isinstance(culprit, Block):
        return f"in function {function!r}, block {culprit!r}: {rule}"
    text = function.dialect.instruction_text(culprit).strip()
    return f"in function {function!r}, block {culprit.block!r}: {rule}\n  {text}"


# Blocks and edges


def _check_layout(code: _Code, terminators: frozenset[str]) -> _Problems:
    for block, instructions in code.items():
        if block.last is None:
            yield block, "a block must end in a terminator, but this one is empty"
        elif block.last.opcode not in terminators:
            yield block.last, "a block must end in a terminator, but this is its last instruction"
        are_phis_over = False
        for instruction in instructions:
            if instruction.opcode in terminators:
                if instruction is not block.last:
                    yield instruction, "a terminator must be the last instruction of its block"
            elif instruction.opcode != "phi":
                are_phis_over = True
                if instruction.blocks:
                    yield instruction, "only a terminator or a phi may name a block"
            elif are_phis_over:
                yield instruction, "a phi must come before the other instructions of its block"


def _check_targets(instructions: list[Instruction], blocks: Collection[Block]) -> _Problems:
    for instruction in instructions:
        for block in instruction.blocks:
            if block not in blocks:
                yield instruction, f"the block {_absence(block, instruction)}"


def _check_predecessors(blocks: list[Block]) -> _Problems:
    edges: dict[Block, dict[Block, int]] = {block: {} for block in blocks}
    for block in blocks:
        for successor in block.successors:
            counts = edges[successor]
            counts[block] = counts.get(block, 0) + 1
    for block, counts in edges.items():
        if {source: block.edge_count_from(source) for source in block.predecessors} != counts:
            listed, sources = list(block.predecessors), list(Counter(counts).elements())
            rule = f"its predecessor list is {listed}, but edges come from {sources}"
            yield block, f"{rule}; change targets with set_blocks, and never assign to blocks"


def _check_phis(block: Block) -> _Problems:
    predecessors = block.predecessors
    for phi in block.phis:
        if len(phi.operands) != len(phi.blocks):
            yield block, f"the phi {phi!r} must have as many values as it has blocks"
        sources = set()
        for value, source in phi.incoming:
            if source not in predecessors:
                yield phi, f"the phi has an entry for {source!r}, which is not a predecessor"
            if source in sources:
                yield phi, f"the phi has more than one entry for {source!r}"
            if value.type is not phi.type and value.type != phi.type:
                yield phi, f"the value from {source!r} must have type {phi.type}, not {value.type}"
            sources.add(source)
        for source in predecessors:
            if source not in sources:
                yield phi, f"the phi has no entry for the predecessor {source!r}"


# Operands and use lists


def _check_operands(instructions: list[Instruction], values: Collection[LocalValue]) -> _Problems:
    for instruction in instructions:
        for operand in instruction.operands:
            if isinstance(operand, LocalValue) and operand not in values:
                yield instruction, f"the operand {_absence(operand, instruction)}"
        for record in instruction.debug_records:
            for operand in record.operands:
                if isinstance(operand, LocalValue) and operand not in values:
                    yield instruction, f"in a debug record here, {_absence(operand, instruction)}"


def _absence(value: LocalValue, user: Instruction) -> str:
    """Say where `value` is, given that it is not in the function of `user`."""
    place = value.parent if isinstance(value, Instruction) else value
    if isinstance(place, Argument | Block) and place.function is not user.block.function:
        return f"{value!r} belongs to another function, {place.function!r}"
    return f"{value!r} was erased, or never inserted"


def _check_use_lists(instructions: list[Instruction], users: _Users) -> _Problems:
    advice = "change operands with set_operands, and never assign to operands"
    uses: set[tuple[LocalValue, Instruction]] = set()
    for instruction in instructions:
        for operand in instruction.operands:
            if isinstance(operand, LocalValue):
                uses.add((operand, instruction))
                if instruction not in users[operand]:
                    yield instruction, f"the use list of {operand!r} lacks this user; {advice}"
    if len(uses) == sum(map(len, users.values())):
        return  # Each use is listed, so there is no room for anything else.
    for value, listed in users.items():
        for user in listed:
            if user not in users:
                rule = f"{value!r} is used by the {user.opcode} {user!r} outside this function"
                yield _place_of(value), f"{rule}; insert that here, or erase it"
            elif (value, user) not in uses:
                yield user, f"it is on the use list of {value!r}, but does not use it; {advice}"


def _place_of(value: LocalValue) -> Block | Instruction:
    place = value.function.entry if isinstance(value, Argument) else value
    assert isinstance(place, Block | Instruction)
    return place


# Dominance


class _Edges:
    """As much of a host as dominators and loops need."""

    def entry(self, function: Function) -> Block | None:
        return function.entry

    def successors(self, function: Function, block: Block) -> tuple[Block, ...]:
        return block.successors


_Use = tuple[Instruction, Instruction, Block]
"""A definition, its user, and where the value is read: for a phi, that is the predecessor."""


def _uses_in_doubt(code: _Code, domtree: DominatorTree) -> Iterator[_Use]:
    """The reachable uses, but for the many that follow their definition in its own block."""
    for block in filter(domtree.__contains__, code):
        earlier = set()
        for user in code[block]:
            if user.opcode == "phi":
                for value, source in user.incoming:
                    if isinstance(value, Instruction) and source in domtree:
                        yield value, user, source
            else:
                for value in user.operands:
                    if isinstance(value, Instruction) and value not in earlier:
                        yield value, user, block
            earlier.add(user)


def _check_dominance(uses: list[_Use], domtree: DominatorTree) -> _Problems:
    only_ways_in: dict[Block, bool] = {}
    for definition, user, block in uses:
        home = definition.block
        if (normal := normal_successor(definition)) is not None:
            is_on_edge = user.is_phi and block is home and user.block is normal
            if home not in only_ways_in:
                only_ways_in[home] = _is_only_way_in(domtree, home, normal)
            is_past_edge = only_ways_in[home] and domtree.dominates(normal, block)
            if not is_on_edge and not is_past_edge:
                rule = f"{definition!r} exists only along the edge {home!r} -> {normal!r}"
                yield user, f"{rule}, which does not dominate this use"
        elif home is block:
            if not user.is_phi:
                yield user, f"{definition!r} is used before it is defined"
        elif not domtree.dominates(home, block):
            rule = f"{definition!r} does not dominate this use"
            yield user, f"{rule}: control can reach {block!r} without passing {home!r}"


def _is_only_way_in(domtree: DominatorTree, source: Block, target: Block) -> bool:
    """Whether control first reaches `target` along the one edge from `source`."""
    others = (other for other in target.predecessors if other is not source)
    return target.edge_count_from(source) == 1 and all(
        domtree.dominates(target, other) for other in others
    )


def _check_loops_are_closed(uses: list[_Use], forest: LoopForest[Function, Block]) -> _Problems:
    for definition, user, block in uses:
        loop = forest.loop_of(definition.block)
        if loop is None or block in loop.blocks:
            continue
        if block.function.dialect.can_phi_carry(definition):
            rule = f"{definition!r} leaves the loop {loop.header!r} without a phi at the exit"
            yield user, f"{rule}, so the loop is not closed; run lcssa"
