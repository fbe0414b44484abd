"""SSA construction on the SSA core. `ssa_construction` has the algorithm.

mem2reg, LCSSA and every pass that copies a definition use this.
"""

from collections.abc import Iterable

from looppm.ir import Block, Instruction, Poison, Type, Value
from looppm.transforms.ssa_construction import SsaConstruction


class SsaUpdater(SsaConstruction[Block, Value]):
    """Places the phis for a variable that has several definitions.

    Give it all the definitions first, then ask. `undefined` is the value before any of them.
    """

    def __init__(self, type: Type, name: str = "", undefined: Value | None = None) -> None:
        super().__init__(Poison(type) if undefined is None else undefined, Poison(type))
        self.inserted_phis: list[Instruction] = []
        """The phis that it has made so far."""
        self._type = type
        self._name = name

    def define_by_phi(self, phi: Instruction) -> None:
        """Say that the variable holds `phi` throughout its block."""
        self._at_start[phi.block] = self._at_end[phi.block] = phi

    def rewrite_uses(self, old: Value, uses: Iterable[tuple[Instruction, Block]]) -> None:
        """Replace `old` in each user, given with the block where it reads: see `uses_of`.

        An ordinary user gets the value at the start of its block, a phi that at the end of the
        predecessor.
        """
        uses = list(uses)
        self.values_at_start(
            block for user, block in uses if not (user.is_phi and block in self._at_end)
        )
        for user, block in uses:
            if user.is_phi:
                user.set_value_from(block, self._leaving(block))
            else:
                user.replace_operand(old, self._at_start[block])

    def _predecessors(self, block: Block) -> Iterable[Block]:
        return block.predecessors

    def _is_entry(self, block: Block) -> bool:
        return block is block.function.entry

    def _add_phi(self, block: Block) -> Instruction:
        self.inserted_phis.append(add_phi(block, self._type, self._name))
        return self.inserted_phis[-1]

    def _fill_phi(self, phi: Instruction, incoming: Iterable[tuple[Value, Block]]) -> None:
        phi.set_incoming(incoming)


def add_phi(block: Block, type: Type, name: str) -> Instruction:
    """A phi without entries. It goes first, because finding the last phi takes a search."""
    return block.insert(Instruction("phi", type, name=name), before=block.first)


def uses_of(value: Instruction) -> list[tuple[Instruction, Block]]:
    """Each user of `value`, with the block where it reads: for a phi, the predecessor."""
    uses = []
    for user in value.users:
        if user.opcode == "phi":
            # The tuple's own search is far quicker, and a phi may have thousands of entries.
            index = -1
            for _ in range(user.operands.count(value)):
                index = user.operands.index(value, index + 1)
                uses.append((user, user.blocks[index]))
        else:
            uses.append((user, user.block))
    return uses
