"""For indvars: counting in the width of an address, so that no iteration extends its index.

                                                  %limit = sext %n to i64
    loop:                                       loop:
      %i = phi i32 [0, ..], [%next, %loop]        %i = phi i64 [0, ..], [%next, %loop]
      %index = sext %i to i64               ->    %narrow = trunc %i to i32
      store %i, (getelementptr %a, %index)        store %narrow, (getelementptr %a, %i)
      %next = add nsw %i, 1                       %next = add nsw %i, 1
      br (icmp slt %next, %n), %loop, %exit       br (icmp slt %next, %limit), %loop, %exit

The members of an induction variable's family that lead to an extension or a comparison get a wide
*twin*. Those users take the twin, and all others a truncation of it, which costs a machine nothing.

Invariant: unless a member is poison, its twin is the integer that it stands for. That fits the
narrow type, so the twin may promise `nsw`, and later passes can still count the loop's trips.
"""

from functools import reduce

from looppm.analyses import DominatorTree, Loop
from looppm.analyses.loop_facts import is_invariant
from looppm.core.remarks import Remarks
from looppm.ir import Block, Builder, Instruction, IntegerConstant, IntegerType, Poison, Value
from looppm.loops import uses_of
from looppm.loops.standard import StandardAnalyses
from looppm.passes.loop.indvars.family import EXTENSIONS, Family

_MOST_VARIABLES = 16
"""Each one that is widened makes scalar evolution start afresh."""


def widen_variables(loop: Loop, standard: StandardAnalyses, remarks: Remarks) -> bool:
    """Widen each induction variable of `loop` that is extended in it. Return whether any was."""
    evolution, extender, count = standard.scalar_evolution, _Extender(loop), 0
    for phi in loop.header.phis:
        if count == _MOST_VARIABLES or not isinstance(phi.type, IntegerType):
            continue
        # Each is asked for in its turn, since widening one may replace the step of the next.
        if (variable := standard.induction.variable(phi, loop)) is None:
            continue
        families = [Family(variable, evolution, is_signed=each) for each in (True, False)]
        family = max(families, key=lambda each: len(each.extensions()))
        if wide := _widest_type(family):
            remarks.applied(phi, f"widened to {wide}", kind="widened")
            _Widening(family, wide, extender, evolution.domtree).carry_out()
            count += 1
        elif any(user.opcode in EXTENSIONS for user in phi.users):
            remarks.declined(phi, because="it may wrap around, or no register is as wide as needed")
    return count > 0


def _widest_type(family: Family) -> IntegerType | None:
    """The widest register that is filled by an extension which would go, and not just move."""
    layout = family.loop.function.dialect.layout
    saved = [each for each in family.extensions() if family.is_self_contained(each.operands[0])]
    widths = filter(layout.is_native_width, map(_width, saved))
    return IntegerType(widest) if (widest := max(widths, default=0)) else None


def _width(value: Value) -> int:
    assert isinstance(value.type, IntegerType)
    return value.type.width


class _Extender:
    """Extends the operands that are outside a family, once each, in as few loops as possible."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._made: dict[tuple[Value, IntegerType, bool], Value] = {}

    def extend(self, value: Value, wide: IntegerType, is_signed: bool, user: Instruction) -> Value:
        if isinstance(value, IntegerConstant):
            return IntegerConstant(wide, value.signed if is_signed else value.value)
        opcode = "sext" if is_signed else "zext"
        if not is_invariant(value, self._loop):
            return Builder(user).cast(opcode, value, wide)
        key = value, wide, is_signed
        if key not in self._made:
            self._made[key] = Builder(self._outermost_preheader(value)).cast(opcode, value, wide)
        return self._made[key]

    def _outermost_preheader(self, value: Value) -> Block:
        loop = self._loop
        while loop.parent and loop.parent.preheader and is_invariant(value, loop.parent):
            loop = loop.parent
        preheader: Block = loop.preheader
        return preheader


class _Widening:
    """The rewriting of one family. It asks scalar evolution everything before its first edit."""

    def __init__(
        self, family: Family, wide: IntegerType, extender: _Extender, domtree: DominatorTree
    ) -> None:
        self._family, self._loop, self._wide = family, family.loop, wide
        self._extender, self._domtree = extender, domtree
        self._extensions = [each for each in family.extensions() if _width(each) <= wide.width]
        self._comparisons = self._find_comparisons()
        self._chosen = self._choose_members()
        self._twins: dict[Value, Instruction] = {}

    def _find_comparisons(self) -> dict[Instruction, bool]:
        """Those that can be widened, and whether an operand from outside is then read as signed."""
        family, found = self._family, {}
        for user in dict.fromkeys(user for member in family.members for user in member.users):
            if user.opcode != "icmp" or user.block not in self._loop.own_blocks:
                continue
            inside = [each for each in user.operands if each in family.members]
            is_signed = {"s": True, "u": False}.get(user.predicate[0], family.is_signed)
            if all(family.can_be_read(each, user, is_signed=is_signed) for each in inside):
                found[user] = is_signed
            elif family.is_signed:
                found[user] = True  # Extending the sign keeps the unsigned order too.
        return found

    def _choose_members(self) -> list[Instruction]:
        members, phi = self._family.members, self._family.phi
        wanted = {phi, *self._extensions, *self._comparisons}
        for member in reversed(members):
            if not wanted.isdisjoint(member.users):
                wanted.add(member)
        return [member for member in members if member in wanted]

    def carry_out(self) -> None:
        self._make_twins()
        for comparison, is_signed in self._comparisons.items():
            comparison.set_operands(self._wide_operands(comparison, is_signed))
            comparison.flags = frozenset()
        for extension in self._extensions:
            twin = self._twins[extension.operands[0]]
            is_narrower = extension.type != self._wide
            extension.replace_with(
                Builder(extension).cast("trunc", twin, extension.type) if is_narrower else twin
            )
        for member in self._chosen:
            self._serve_narrow_users(member)
        for member in self._chosen:
            for record in member.mentions:
                record.replace_operand(member, self._twins[member])
            member.replace_with(Poison(member.type))

    def _make_twins(self) -> None:
        family, loop = self._family, self._loop
        phi, *operations = self._chosen
        wide_phi = self._twins[phi] = Builder(loop.header).phi(self._wide, name=phi.name)
        for member in operations:
            left, right = self._wide_operands(member, family.reads_as_signed[member])
            opcode = "add" if member.opcode == "or" else member.opcode
            twin = Builder(member).binary(opcode, left, right, member.name, ["nsw"])
            twin.derive_from(member)
            self._twins[member] = twin
        start = phi.value_from(loop.preheader)
        start = self._extender.extend(start, self._wide, family.is_signed, phi)
        following = self._twins[phi.value_from(loop.latch)]
        wide_phi.set_incoming([(start, loop.preheader), (following, loop.latch)])

    def _wide_operands(self, user: Instruction, is_signed: bool) -> list[Value]:
        return [
            self._twins.get(each) or self._extender.extend(each, self._wide, is_signed, user)
            for each in user.operands
        ]

    def _serve_narrow_users(self, member: Instruction) -> None:
        twin, others = self._twins[member], []
        for user in [user for user in member.users if user not in self._twins]:
            if user.opcode == "trunc":
                user.set_operand(0, twin)
                user.flags = frozenset()
            elif self._is_closing_phi(user):
                _truncate_after_loop(user, twin)
            else:
                others.append(user)
        if others:
            narrow = Builder(self._place_before(set(others), member)).cast(
                "trunc", twin, member.type
            )
            for user in others:
                user.replace_operand(member, narrow)

    def _is_closing_phi(self, user: Instruction) -> bool:
        is_after_loop = user.is_phi and user.block not in self._loop.blocks
        return is_after_loop and len(user.operands) == 1 and user.block.insertion_point is not None

    def _place_before(self, users: set[Instruction], member: Instruction) -> Instruction:
        """A place that dominates `users`, is in no inner loop, and runs as seldom as can be."""
        blocks = [block for user, block in uses_of(member) if user in users]
        reachable = [block for block in blocks if block in self._domtree] or [member.block]
        block = reduce(self._domtree.nearest_common_dominator, reachable)
        while block not in self._loop.own_blocks or block.insertion_point is None:
            block = self._domtree.immediate_dominator(block)
        position: Instruction = block.insertion_point
        return member if block is member.block and not member.is_phi else position


def _truncate_after_loop(phi: Instruction, twin: Instruction) -> None:
    """Let the wide value leave the loop, so that it is truncated only once."""
    assert phi.block.insertion_point is not None
    builder = Builder(phi.block.insertion_point)
    closed = builder.phi(twin.type, [(twin, phi.blocks[0])], phi.name)
    phi.replace_with(builder.cast("trunc", closed, phi.type))
