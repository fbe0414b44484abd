"""What one run of sroa has made, so that it can tidy up after itself.

A value that is taken apart has often just been put together, with a slot in between. That shows
only when the slot has been promoted, so the new instructions are remembered and folded then.
"""

from dataclasses import dataclass, field

from looppm.fold import simplify
from looppm.ir import Builder, DebugRecord, Instruction, Type, cleanup


@dataclass
class Edits:
    """The changes to one function."""

    may_branch: bool
    has_branched: bool = False
    new_slots: set[Instruction] = field(default_factory=set)
    stale_records: set[DebugRecord] = field(default_factory=set)
    """Those that declared a variable to live in a slot that is gone."""
    untidy: list[Instruction] = field(default_factory=list)

    def before(self, access: Instruction) -> Builder:
        """A builder for the code that takes the place of `access`."""
        return _Replacing(access, self.untidy)

    def add_slot(self, old: Instruction, type: Type, suffix: object) -> Instruction:
        """A slot for a part of `old`."""
        slot = Builder(old).alloca(type, old.name and f"{old.name}.{suffix}")
        self.new_slots.add(slot)
        return slot

    def erase_slot(self, slot: Instruction) -> None:
        """Erase `slot`, which has been split."""
        self.stale_records.update(each for each in slot.mentions if each.kind == "declare")
        slot.erase()

    def tidy(self) -> None:
        """Fold the new instructions, and erase those that nothing needs."""
        for instruction in self.untidy:
            if instruction.parent and instruction.users and (value := simplify(instruction)):
                instruction.replace_all_uses_with(value)
        cleanup.erase_dead(self.untidy)
        self.untidy.clear()


class _Replacing(Builder):
    """Notes what it makes, and gives that the source line of the access."""

    def __init__(self, access: Instruction, made: list[Instruction]) -> None:
        super().__init__(access)
        self._access, self._made = access, made

    def insert(self, instruction: Instruction) -> Instruction:
        super().insert(instruction).derive_from(self._access)
        self._made.append(instruction)
        return instruction
