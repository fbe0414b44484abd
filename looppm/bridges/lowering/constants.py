"""Placing constants, in an IR where each is the result of an instruction.

A constant must be made on every path to each of its uses, and should be made as rarely as can be.

Algorithm: the *home* of a block is its dominator that runs least often, the nearest if several do.
Each use wants the constant in its block's home. A home that another dominates needs no copy of its
own. If the rest together run as often as the home of their common dominator, that alone gets one.
"""

from looppm import ir
from looppm.analyses import DominatorTree
from looppm.bridges.dialect import Opaque, OpaqueValue
from looppm.bridges.lowering.maker import LegalFunction
from looppm.hosts import SsaHost
from looppm.ir import Block, Instruction, Value

_ROUNDING = 1.001
"""Frequencies that are the same on paper differ in their last digits."""

_Use = tuple[Instruction, Block]


def needs_instruction(value: Value, legal: LegalFunction) -> bool:
    """Whether `value` is a constant that cannot be an operand."""
    if isinstance(value, ir.OpaqueConstant):
        return isinstance(value.details, OpaqueValue) and value.details.is_assigned
    is_number = isinstance(value, ir.IntegerConstant | ir.FloatConstant)
    return is_number and not legal.bridge.has_immediates


def place_constants(legal: LegalFunction) -> None:
    """Replace each constant that cannot be an operand by the result of a `const` operation."""
    uses = _uses_of_constants(legal)
    if uses:
        placer = _Placer(legal)
        for constant, its_uses in uses.items():
            placer.place(constant, its_uses)
        for phi in (each for each in legal.function.instructions() if each.is_phi):
            phi.set_operands([placer.at_hand(value, source) for value, source in phi.incoming])


def _uses_of_constants(legal: LegalFunction) -> dict[Value, list[_Use]]:
    uses: dict[Value, list[_Use]] = {}
    for user in legal.function.instructions():
        # A copy of a constant is no dearer than making it, and a switch has its cases built in.
        if user.opcode == "set" or (user.is_phi and legal.bridge.form == "copies"):
            continue
        operands = user.operands[:1] if user.opcode == "switch" else user.operands
        for index, operand in enumerate(operands):
            if needs_instruction(operand, legal):
                block = user.blocks[index] if user.is_phi else user.block
                uses.setdefault(operand, []).append((user, block))
    return uses


class _Placer:
    def __init__(self, legal: LegalFunction) -> None:
        self._legal = legal
        self._frequencies = legal.frequencies
        self._domtree = DominatorTree(SsaHost(), legal.function)
        self._positions = {block: position for position, block in enumerate(self._domtree)}
        self._made: dict[Value, dict[Block, Instruction]] = {}
        self._homes: dict[Block, Block] = {}
        for block in self._domtree:
            above = self._homes.get(self._domtree.immediate_dominator(block), block)
            is_rarer = self._frequencies[above] * _ROUNDING < self._frequencies[block]
            self._homes[block] = above if is_rarer else block

    def place(self, constant: Value, uses: list[_Use]) -> None:
        makers = self._makers([self._homes[block] for _, block in uses])
        made = self._made[constant] = dict[Block, Instruction]()
        first_users: dict[Block, Instruction] = {}
        for user, block in uses:
            if not user.is_phi:
                first_users.setdefault(block, user)
        for user, block in uses:
            maker = makers[self._homes[block]]
            if maker not in made:
                made[maker] = self._make(constant, first_users.get(maker) or maker.terminator)
            if user.is_phi:
                user.set_value_from(block, made[maker])
            elif user.opcode == "switch":
                user.set_operand(0, made[maker])
            else:
                user.replace_operand(constant, made[maker])

    def at_hand(self, value: Value, edge: Block) -> Value:
        """What was made of the constant `value` just before `edge`, so a phi may take that over."""
        made = self._made.get(value, {})
        return made.get(edge) or made.get(self._domtree.immediate_dominator(edge)) or value

    def _makers(self, homes: list[Block]) -> dict[Block, Block]:
        """For each home, the block that makes the constant for it."""
        makers: dict[Block, Block] = {}
        top = None
        for home in sorted(set(homes), key=self._positions.__getitem__):
            top = top if top and self._domtree.dominates(top, home) else home
            makers[home] = top
        tops = list(dict.fromkeys(makers.values()))
        shared = self._homes[self._domtree.nearest_common_dominator(*tops)]
        if self._frequencies[shared] <= sum(map(self._frequencies.__getitem__, tops)) * _ROUNDING:
            return dict.fromkeys(makers, shared)
        return makers

    def _make(self, constant: Value, before: Instruction) -> Instruction:
        details = Opaque(self._legal.spelling("const", constant.type))
        made = Instruction("const", constant.type, [constant], name="c", details=details)
        return before.block.insert(made, before)
