"""From SSA values to expressions.

A value is read in one of three ways: as bits, or as the exact signed or unsigned integer that the
bits stand for. An `add nsw` is poison if it wraps, so its signed value is the sum of its
operands' signed values. Without the flag, the bits are read first and then extended, which stays
a polynomial only where bounds show that nothing wraps.

Invariant: an expression equals its value *whenever that value is not poison*. So code computed
from the expression may replace the value. Another value with the same expression may not, because
it could be poison more often. No expression carries a flag that a later edit could make stale.

A header phi is first read as an unknown. If its next value then comes out as "itself plus a step",
it is the sum of its start and all the steps so far.
"""

from collections.abc import Callable
from itertools import islice

from looppm.analyses.dominance.dominators import DominatorTree
from looppm.analyses.loop_forest.forest import LoopForest
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution.algebra import Algebra
from looppm.analyses.scalar_evolution.atoms import Atom, Extension, Iteration, Unknown
from looppm.analyses.scalar_evolution.expression import Expression
from looppm.ir import (
    ConstantExpression,
    Instruction,
    IntegerConstant,
    IntegerType,
    NullConstant,
    PointerType,
    Value,
)
from looppm.ir.cleanup import known_successor
from looppm.ir.layout import DataLayout

Signedness = bool | None
"""None for bits; otherwise whether the exact integer is the signed one."""

_DEEPEST = 40
_WIDEST = 128
_NO_WRAP = {True: "nsw", False: "nuw"}


class Reader:
    """Reads values of one function, and remembers the answers."""

    def __init__(self, forest: LoopForest, domtree: DominatorTree, algebra: Algebra) -> None:
        self._domtree = domtree
        self._forest = forest
        self._algebra = algebra
        self._layout: DataLayout = forest.function.dialect.layout
        self._known: dict[tuple[Value, Signedness], Expression] = {}
        self._depth = 0

    def width_of(self, value: Value) -> int | None:
        """The bits in `value`, or None unless it is an integer or address that can be read."""
        type = value.type
        width = type.width if isinstance(type, IntegerType) else self._layout.width_of(type)
        return width if width is not None and width <= _WIDEST else None

    def read(self, value: Value, signedness: Signedness = None) -> Expression:
        """The expression for `value`, which must have a width."""
        expression = self._known.get((value, signedness))
        if expression is None:
            if self._depth == _DEEPEST:
                return self._unknown(value, signedness)
            self._depth += 1
            try:
                expression = self._read(value, signedness)
            finally:
                self._depth -= 1
            if not expression.is_small:
                expression = self._unknown(value, signedness)
            self._known[value, signedness] = expression
        return expression

    def read_operand(self, user: Instruction, operand: Value, signedness: Signedness) -> Expression:
        """The same, as `user` sees it: outside its loop, a value no longer evolves."""
        home = self._forest.loop_of(operand.block) if isinstance(operand, Instruction) else None
        if home is not None and user.block not in home.blocks:
            return self._unknown(operand, signedness)
        return self.read(operand, signedness)

    def provisionally(self) -> Callable[[Callable[[Atom], bool]], None]:
        """Return a function that forgets the answers given from now on that hold certain atoms."""
        mark = len(self._known)

        def forget(is_provisional: Callable[[Atom], bool]) -> None:
            for key in list(islice(reversed(self._known), max(0, len(self._known) - mark))):
                if any(map(is_provisional, self._known[key].atoms)):
                    del self._known[key]

        return forget

    def _read(self, value: Value, signedness: Signedness) -> Expression:
        width = self._width(value, signedness)
        expression = None
        match value:
            case IntegerConstant():
                expression = Expression.number(value.signed if signedness else value.value, width)
            case NullConstant():
                expression = Expression(width) if signedness is not None else None
            case ConstantExpression(opcode="getelementptr") if signedness is None:
                expression = self._address(value, self.read, signedness)
            case Instruction() if value.block in self._forest.graph.successors:
                expression = self._instruction(value, signedness)
        if expression is not None:
            return expression
        if signedness is None:
            return self._unknown(value, signedness)
        return self._algebra.extend(self.read(value), signedness)

    def _instruction(self, instruction: Instruction, signedness: Signedness) -> Expression | None:
        def read(operand: Value, how: Signedness = signedness) -> Expression:
            return self.read_operand(instruction, operand, how)

        if instruction.is_phi:
            return self._phi(instruction, signedness)
        if instruction.opcode == "getelementptr":
            return self._address(instruction, read, signedness)
        is_on_integers = all(map(self.width_of, instruction.operands))
        return self._operation(instruction, read, signedness) if is_on_integers else None

    def _operation(
        self, instruction: Instruction, read: Callable[..., Expression], signedness: Signedness
    ) -> Expression | None:
        if signedness is None or _cannot_wrap(instruction, signedness):
            if (expression := _arithmetic(instruction, read)) is not None:
                return expression
        elif signedness is False and "nsw" in instruction.flags:
            return self._if_not_negative(self.read(instruction, True))
        if (exact := self._exact_operation(instruction, read)) is None:
            return self._resized(instruction, read) if signedness is None else None
        integer, its_signedness = exact
        if signedness is None:
            return integer.truncated(self.width_of(instruction) or 0)
        return integer if its_signedness in (signedness, None) else None

    def _resized(
        self, instruction: Instruction, read: Callable[..., Expression]
    ) -> Expression | None:
        width = self.width_of(instruction) or 0
        match instruction.opcode, instruction.operands:
            case "trunc" | "ptrtoint", [source] if width <= (self.width_of(source) or 0):
                return self._algebra.as_integer(read(source)).truncated(width)
            case "bitcast", [source] if isinstance(instruction.type, PointerType):
                return read(source)
        return None

    def _exact_operation(
        self, instruction: Instruction, read: Callable[..., Expression]
    ) -> tuple[Expression, Signedness] | None:
        """The integer that an operation yields, and the signedness that gives it; None for both."""
        algebra = self._algebra
        match instruction.opcode, instruction.operands:
            case "zext", [source]:
                return read(source, "nneg" in instruction.flags), None
            case "trunc", [source] if "nsw" in instruction.flags:
                return read(source, True), True
            case "sext", [source]:
                return read(source, True), True
            case "udiv", [left, IntegerConstant(value=divisor)] if divisor:
                return algebra.quotient(read(left, False), Expression.number(divisor)), False
            case "lshr", [left, IntegerConstant(value=shift) as amount] if (
                shift < amount.type.width
            ):
                return algebra.quotient(read(left, False), Expression.number(1 << shift)), False
            case "and", [left, IntegerConstant(value=mask)] if mask and not mask & (mask + 1):
                return algebra.extend(read(left, None).truncated(mask.bit_length()), False), False
            case "smin" | "smax" | "umin" | "umax" as name, [left, right]:
                is_signed = name[0] == "s"
                pair = read(left, is_signed), read(right, is_signed)
                return algebra.extremum(name[1:] == "max", *pair), is_signed
        return None

    def _address(
        self,
        address: Instruction | ConstantExpression,
        read: Callable[[Value, Signedness], Expression],
        signedness: Signedness,
    ) -> Expression | None:
        pointer, *indices = address.operands
        offset = address.element_type and self._layout.offset_of(address.element_type, indices)
        stays_inside = not address.flags.isdisjoint(("inbounds", "nusw"))
        if not offset or signedness is True or (signedness is False and not stays_inside):
            return None
        width = self.width_of(pointer) or 0
        if any((self.width_of(index) or _WIDEST + 1) > width for index in indices):
            return None
        distance = Expression.number(offset.constant)
        for index, stride in offset.scaled:
            number = read(index, True)
            is_unsigned = "nuw" in address.flags and self.width_of(index) == width
            if signedness is False and is_unsigned and isinstance(number.atom, Extension):
                # A `size_t` index may pass the largest signed number, but then this is poison.
                unsigned = read(index, False)
                number = number if isinstance(unsigned.atom, Extension) else unsigned
            distance += number * stride
        return read(pointer, signedness) + (
            distance.truncated(width) if signedness is None else distance
        )

    # Phis

    def _phi(self, phi: Instruction, signedness: Signedness) -> Expression | None:
        loop = self._forest.loop_of(phi.block)
        if loop is None or loop.header is not phi.block:
            return self._decided_phi(phi, signedness)
        starts = {value for value, source in phi.incoming if source not in loop.blocks}
        nexts = {value for value, source in phi.incoming if source in loop.blocks}
        if len(starts) != 1 or len(nexts) != 1:
            return None
        start = self.read_operand(phi, starts.pop(), signedness)
        forget = self.provisionally()
        itself = self._known[phi, signedness] = self._unknown(phi, signedness)
        following = self.read_operand(phi, nexts.pop(), signedness)
        forget(lambda atom: isinstance(atom, Unknown) and atom.value is phi)
        step = following - itself
        evolution = _sum_of_steps(start, step, loop) or _lagging(start, following, loop)
        if evolution is None and signedness is False:
            return self._if_not_negative(self.read(phi, True))
        return evolution

    def _decided_phi(self, phi: Instruction, signedness: Signedness) -> Expression | None:
        """A phi that constant branches leave only one value, as after a guard that always holds."""
        values = {
            value
            for value, source in phi.incoming
            if known_successor(source.terminator) in (None, phi.block)
        }
        if len(values) != 1:
            return None
        expression = self.read_operand(phi, values.pop(), signedness)
        is_available = all(self._is_available(each, phi) for each in expression.unknowns)
        return expression if is_available else None

    def _is_available(self, value: Value, phi: Instruction) -> bool:
        """Whether code that uses `phi` could use `value`, and still be in LCSSA form."""
        if not isinstance(value, Instruction):
            return True
        # An invoke has a result on only one of its edges, however much its block dominates.
        if value.is_terminator or value.block is phi.block:
            return False
        is_earlier = self._domtree.dominates(value.block, phi.block)
        home = self._forest.loop_of(value.block)
        return is_earlier and (home is None or phi.block in home.blocks)

    def _if_not_negative(self, signed: Expression) -> Expression | None:
        return signed if self._algebra.bounds(signed).low >= 0 else None

    def _width(self, value: Value, signedness: Signedness) -> int | None:
        return self.width_of(value) if signedness is None else None

    def _unknown(self, value: Value, signedness: Signedness) -> Expression:
        is_base = signedness is None and isinstance(value.type, PointerType)
        atom = Unknown(value, self.width_of(value) or 0, signedness is not False, is_base)
        return Expression.of_atom(atom, self._width(value, signedness))


def _cannot_wrap(instruction: Instruction, is_signed: bool) -> bool:
    return _NO_WRAP[is_signed] in instruction.flags or "disjoint" in instruction.flags


def _arithmetic(instruction: Instruction, read: Callable[[Value], Expression]) -> Expression | None:
    """The operations that are the same on bits and, unless they wrap, on integers."""
    match instruction.opcode, instruction.operands:
        case "add", [left, right]:
            return read(left) + read(right)
        case "or", [left, right] if "disjoint" in instruction.flags:
            return read(left) + read(right)
        case "sub", [left, right]:
            return read(left) - read(right)
        case "mul", [left, right]:
            return read(left) * read(right)
        case "shl", [left, IntegerConstant(value=shift) as amount] if shift < amount.type.width:
            return read(left) * (1 << shift)
        case "xor", [left, IntegerConstant(signed=-1)]:
            return -read(left) - 1
    return None


def _sum_of_steps(start: Expression, step: Expression, loop: Loop) -> Expression | None:
    """`start` plus `step` as it was in each earlier iteration, if the step is a polynomial."""
    total, degree = start, 1
    while step.terms:
        if (recurrence := step.recurrence(loop)) is None:
            return None
        total += recurrence.start * Expression.of_atom(Iteration(loop, degree), start.width)
        step, degree = recurrence.step, degree + 1
    return total


def _lagging(start: Expression, following: Expression, loop: Loop) -> Expression | None:
    """A phi that takes another recurrence's value, and starts just one step behind it."""
    recurrence = following.affine(loop)
    if recurrence is None or recurrence.start - recurrence.step != start:
        return None
    return following - recurrence.step
