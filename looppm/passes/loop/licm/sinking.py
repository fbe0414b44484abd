"""licm's sinking: compute after the loop what is used only there.

    loop:                               loop:
      %last = mul %i, 3                   br %more, %loop, %exit
      br %more, %loop, %exit      ->    exit:
    exit:                                 %i.lcssa = phi [%i, %loop]
      %out = phi [%last, %loop]           %last.le = mul %i.lcssa, 3

In loop-closed form every use outside the loop is a phi in an exit block, and a copy takes the place
of each. The sweep runs backward, so the operands of what has sunk can follow it out.
"""

from looppm.core.remarks import Remarks
from looppm.ir import Block, Instruction, Value
from looppm.ir.cleanup import is_removable
from looppm.ir.cloning import copy_instruction
from looppm.passes.loop.licm.memory import LoopMemory


def sink_and_delete(memory: LoopMemory, remarks: Remarks) -> bool:
    """Sink what only the exits use, delete what nothing uses, and say whether anything changed."""
    exits = _Exits(memory)
    is_changed = False
    for block in reversed(memory.own_blocks):
        for instruction in reversed(block):
            if any(user.parent in memory.blocks for user in instruction.users):
                continue
            if not is_removable(instruction) or (instruction.is_phi and instruction.users):
                continue
            if not instruction.users:
                remarks.applied(instruction, "deleted, since nothing uses it")
            elif reason := _obstacle_to_sinking(instruction, memory):
                remarks.declined(instruction, because=reason)
                continue
            else:
                remarks.applied(instruction, "sunk to the exits of the loop")
                exits.sink(instruction)
            instruction.erase()
            is_changed = True
    return is_changed


def _obstacle_to_sinking(instruction: Instruction, memory: LoopMemory) -> str | None:
    """Say what keeps an unobservable instruction from its users outside the loop, if anything."""
    effects, dialect = instruction.effects, memory.loop.function.dialect
    if effects.is_pinned or effects.is_convergent or not dialect.can_duplicate(instruction):
        return "its place is part of its meaning"
    for user in instruction.users:
        if not _is_exit_phi_of(user, instruction, memory):
            return f"its user {user!r} is not a phi that always yields it at an exit"
        # A handler's leading instruction may forbid calls after it, or everything.
        last = user.block.terminator
        if last.opcode in dialect.leaders or (instruction.opcode == "call" and _is_handler(user)):
            return f"the exit {user.block!r} handles an exception, and cannot take it"
    operands = instruction.operands
    if any(isinstance(o, Instruction) and not dialect.can_phi_carry(o) for o in operands):
        return "no phi can carry its operand out of the loop"
    # Even memory that never changes may be freed, so a load is asked about by its location.
    location = memory.aliasing.location_of(instruction)
    if memory.may_write(location) if location else memory.may_affect(instruction):
        return "the loop may write the memory that it reads"
    return None


def _is_exit_phi_of(user: Instruction, value: Value, memory: LoopMemory) -> bool:
    return user.is_phi and all(
        incoming is value and source in memory.blocks for incoming, source in user.incoming
    )


def _is_handler(phi: Instruction) -> bool:
    return not phi.block.function.dialect.can_redirect_edge(phi.blocks[0], phi.block)


class _Exits:
    """Puts copies in exit blocks, each before the copies made so far, which may use it."""

    def __init__(self, memory: LoopMemory) -> None:
        self._memory = memory
        self._first: dict[Block, Instruction | None] = {}
        self._phis: dict[Block, dict[Value, Instruction]] = {}

    def sink(self, instruction: Instruction) -> None:
        """Replace each phi that uses `instruction` with a copy."""
        copies: dict[Block, Instruction] = {}
        for phi in list(instruction.users):
            if phi.block not in copies:
                copies[phi.block] = self._copy_into(phi.block, instruction)
            phi.replace_with(copies[phi.block])

    def _copy_into(self, exit: Block, instruction: Instruction) -> Instruction:
        if exit not in self._first:
            self._first[exit] = exit.insertion_point
            self._phis[exit] = {
                phi.operands[0]: phi
                for phi in exit.phis
                if not phi.flags and _is_exit_phi_of(phi, phi.operands[0], self._memory)
            }
        copy = copy_instruction(instruction, ".le")
        copy.debug_records = ()
        copy.set_operands([self._closed(operand, exit) for operand in instruction.operands])
        self._first[exit] = exit.insert(copy, before=self._first[exit], is_speculated=False)
        return copy

    def _closed(self, value: Value, exit: Block) -> Value:
        """`value` as `exit` may use it: through a phi, if the exit leaves the value's loop."""
        if not isinstance(value, Instruction):
            return value
        home = self._memory.loop.forest.loop_of(value.block)
        if home is None or exit in home.blocks:
            return value
        phis = self._phis[exit]
        if value not in phis:
            phi = Instruction("phi", value.type, name=value.name and f"{value.name}.lcssa")
            phis[value] = exit.insert(phi, before=exit.first)
            phis[value].set_incoming((value, source) for source in exit.predecessors)
        return phis[value]
