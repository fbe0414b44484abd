"""What unswitching looks for: tests inside a loop whose outcome is settled before it starts.

A branch or switch is *invariant* if its condition is. A branch on a chain of `or`s is *partly*
invariant if some link of the chain is: when that link is true, so is the condition, whatever the
other links are. Likewise for a chain of `and`s and false.
"""

from collections.abc import Container, Iterator, Mapping
from functools import reduce
from typing import NamedTuple

from looppm.analyses import Loop, joined_by
from looppm.analyses.loop_facts import is_invariant
from looppm.ir import (
    FALSE,
    TRUE,
    Block,
    Builder,
    Constant,
    Instruction,
    IntegerConstant,
    Value,
    cleanup,
    cloning,
    is_well_defined,
)
from looppm.loops.standard import StandardAnalyses
from looppm.transforms import control_flow, simplify_blocks


class Links(NamedTuple):
    """The invariant links of a chain of `and`s or of `or`s."""

    opcode: str
    values: list[Value]

    @property
    def decisive(self) -> IntegerConstant:
        """The value with which one link settles the whole chain."""
        return TRUE if self.opcode == "or" else FALSE

    @property
    def neutral(self) -> IntegerConstant:
        """The value with which a link leaves the outcome to the others."""
        return FALSE if self.opcode == "or" else TRUE

    def target(self, branch: Instruction) -> Block:
        """Where `branch` goes when one of these links is decisive."""
        return branch.blocks[0 if self.opcode == "or" else 1]

    def test_before(self, position: Instruction) -> Value:
        """Chain these links alone. The program may never look at one, so each is frozen."""
        builder = Builder(position)
        links = [frozen(value, builder) for value in self.values]
        return reduce(lambda left, right: builder.binary(self.opcode, left, right), links)


def has_invariant_condition(terminator: Instruction, loop: Loop) -> bool:
    """Whether `terminator` is a branch or switch that goes the same, unknown way every time."""
    if terminator.opcode not in ("br", "switch") or not terminator.operands:
        return False
    condition = terminator.operands[0]
    return not isinstance(condition, Constant) and is_invariant(condition, loop)


def invariant_links(terminator: Instruction, loop: Loop) -> Links | None:
    """What makes `terminator` a partly invariant branch, or None if it is not one."""
    if terminator.opcode != "br" or not terminator.operands:
        return None
    root = terminator.operands[0]
    opcode = "or" if joined_by("or", root) else "and"
    values, pending, seen = [], [root], {root}
    for value in pending:
        if not is_invariant(value, loop):
            links = [link for link in dict.fromkeys(joined_by(opcode, value)) if link not in seen]
            pending += links
            seen.update(links)
        elif value is not root and not isinstance(value, Constant):
            values.append(value)
    return Links(opcode, values) if values else None


def frozen(value: Value, builder: Builder) -> Value:
    """`value`, made safe to branch on where the program did not."""
    if is_well_defined(value):
        return value
    name = getattr(value, "name", "")
    return builder.freeze(value, name and f"{name}.fr")


def straight_path(loop: Loop) -> Iterator[Block]:
    """The header, and the blocks that must follow it. Each is looked at after it is yielded."""
    block: Block | None = loop.header
    seen = set()
    while block is not None and block in loop.own_blocks and block not in seen:
        seen.add(block)
        yield block
        block = cleanup.known_successor(block.terminator)


def drop_edges(switch: Instruction, unwanted: Container[Block]) -> Instruction:
    """A new switch that lacks the edges to `unwanted`. If need be, a case becomes the default."""
    selector, *values = switch.operands
    default, *targets = switch.blocks
    cases = [case for case in zip(values, targets, strict=True) if case[1] not in unwanted]
    if default in unwanted:
        _, default = cases.pop()
    operands = [selector, *(value for value, _ in cases)]
    return Instruction("switch", switch.type, operands, [default, *(block for _, block in cases)])


def specialize(
    blocks: list[Block], known: Mapping[Value, Value], standard: StandardAnalyses
) -> None:
    """Put the `known` values into `blocks`, and fold what that settles. This changes edges."""
    for block in blocks:
        for instruction in block:
            if instruction.debug_records or any(each in known for each in instruction.operands):
                cloning.remap(instruction, known)
    simplify_blocks(blocks, standard.loops)
    for block in blocks:
        control_flow.fold_terminator(block)
