"""The way back from scalar evolution: making instructions that compute an expression.

Sums and products can be computed in the width of the result, because wrapping around does not
disturb low bits. A quotient, minimum or maximum needs all the bits of its operands, so it is
computed in the narrowest machine integer that their bounds fit.

The code never traps and carries no flags, so it may be put wherever its unknowns are available.
It may read an unknown that the program would not have read, or not yet, so each is frozen unless
it is well defined or the caller vouches for it.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from looppm.analyses import Loop, costs
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.analyses.scalar_evolution.algebra import Bounds, bounds_by_opcode
from looppm.analyses.scalar_evolution.atoms import (
    Atom,
    Extension,
    Extremum,
    Iteration,
    Quotient,
    Unknown,
)
from looppm.ir import Builder, Instruction, IntegerConstant, IntegerType, PointerType, Type, Value
from looppm.ir.poison import is_well_defined

_WIDTHS = (32, 64, 128)
_BYTE = IntegerType(8)


class _Plan(NamedTuple):
    """An operation, in a machine integer that holds both operands after adding `shift` to each."""

    opcode: str
    width: int
    is_signed: bool
    shift: Expression


class Expander:
    """Computes expressions just before `position`, sharing what they have in common.

    `trusted` values are used without freezing: those that cannot be poison there, since the
    program has branched on them, or whose poison would have reached the value being replaced.
    """

    def __init__(
        self, evolution: ScalarEvolution, position: Instruction, trusted: Collection[Value] = ()
    ) -> None:
        self._evolution = evolution
        self._algebra = evolution.algebra
        self._builder = Builder(position)
        self._trusted = trusted
        self._dialect = position.block.function.dialect
        self._layout = self._dialect.layout
        self._made: dict[object, Value] = {}
        self._plans: dict[Atom, _Plan | None] = {}

    def obstacle(self, expression: Expression, type: IntegerType | None = None) -> str | None:
        """Say why `expression` cannot be computed here, as a `type` if given, or return None."""
        if type is not None and not self._fits(expression, type.width):
            return f"computing it as {type} needs a cast that this IR lacks"
        block, has_integers_of = self._builder.block, self._layout.has_integers_of
        for atom in expression.atoms:
            if isinstance(atom, Iteration):
                loop = atom.loop
                if block not in loop.blocks or loop.preheader is None or loop.latch is None:
                    return f"it needs an induction variable for loop {loop.name}"
            elif isinstance(atom, Quotient | Extremum) and self._plan(atom) is None:
                return "computing it needs more bits than any integer has, or a missing operation"
            elif isinstance(atom, Extension) and not has_integers_of(atom.operand.width or 0):
                return f"computing it needs integers of {atom.operand.width} bits"
            elif isinstance(atom, Extension) and self._cost_of(atom) is None:
                return "computing it needs a cast that this IR lacks"
        return None

    def cost(self, expression: Expression) -> int:
        """Roughly how many simple instructions it takes, at the prices of `Dialect.cost`."""
        sums = [expression, *(each for atom in expression.atoms for each in atom.operands)]
        operations = sum(self._cost_of(atom) or 0 for atom in expression.atoms)
        return operations + sum(map(_steps_in, sums))

    def _cost_of(self, atom: Atom) -> int | None:
        """The cost of the atom's own operation, or None if it cannot be made."""
        if isinstance(atom, Extension):
            opcode = "sext" if atom.is_signed else "zext"
            return self._dialect.cost(opcode, IntegerType(atom.operand.width or 0))
        if isinstance(atom, Quotient | Extremum):
            plan = self._plan(atom)
            return None if plan is None else self._cost_of_plan(plan)
        return 0

    def expand(self, expression: Expression, type: Type) -> Value:
        """Compute `expression`, which is exact or as wide as `type`, as an integer or pointer."""
        if isinstance(type, PointerType):
            return self._pointer(expression, type)
        assert isinstance(type, IntegerType)
        bits = self._integer(self._algebra.as_integer(expression), type.width)
        return resize(self._builder, bits, type, is_signed=False)

    def induction_variable(
        self, expression: Expression, type: Type, loop: Loop, name: str = ""
    ) -> Instruction:
        """A new phi in the header of `loop` that follows the recurrence `expression`."""
        recurrence = expression.recurrence(loop)
        assert recurrence is not None
        before, at_latch = self._at(loop.preheader.terminator), self._at(loop.latch.terminator)
        start = before.expand(recurrence.start, type)
        width = loop.function.dialect.layout.width_of(type)
        assert width is not None
        stepper = before if recurrence.step.is_invariant_in(loop) else at_latch
        step = stepper.expand(
            recurrence.step, type if isinstance(type, IntegerType) else IntegerType(width)
        )
        phi = Builder(loop.header).phi(type, [(start, loop.preheader)], name)
        following = advance(at_latch._builder, phi, step, name and f"{name}.next")
        phi.set_value_from(loop.latch, following)
        return phi

    def _at(self, position: Instruction) -> "Expander":
        """An expander for `position` that keeps the plans that `obstacle` has approved."""
        if position is self._builder.before:
            return self
        other = Expander(self._evolution, position, self._trusted)
        other._plans = self._plans
        return other

    # Polynomials

    def _integer(self, expression: Expression, width: int) -> Value:
        bits = expression.truncated(width)
        if bits not in self._made:
            self._made[bits] = self._sum(bits, IntegerType(width))
        return self._made[bits]

    def _sum(self, bits: Expression, type: IntegerType) -> Value:
        total: Value | None = None
        # Positive terms go first, so that the others can be subtracted, and the constant last.
        for product, n in sorted(bits.terms.items(), key=lambda term: (not term[0], term[1] < 0)):
            is_subtracted = total is not None and n < 0 and bool(product)
            term = self._product(product, -n if is_subtracted else n, type)
            opcode = "sub" if is_subtracted else "add"
            total = term if total is None else self._builder.binary(opcode, total, term)
        return IntegerConstant(type, 0) if total is None else total

    def _product(self, product: tuple[Atom, ...], coefficient: int, type: IntegerType) -> Value:
        factors = [self._atom(atom, type) for atom in product]
        if coefficient != 1 or not factors:
            factors.append(IntegerConstant(type, coefficient))
        result = factors[0]
        for factor in factors[1:]:
            result = self._builder.binary("mul", result, factor)
        return result

    def _pointer(self, expression: Expression, type: PointerType) -> Value:
        base = next(a for a in expression.atoms if isinstance(a, Unknown) and a.is_base)
        offset = expression - Expression.of_atom(base, expression.width)
        # A pointer that is only offset, and never tested, needs no freezing.
        pointer = base.value
        if offset.terms:
            pointer = advance(self._builder, pointer, self._integer(offset, base.width))
        return _as(self._builder, pointer, type)

    # Atoms

    def _atom(self, atom: Atom, type: IntegerType) -> Value:
        if (atom, type) not in self._made:
            self._made[atom, type] = self._make_atom(atom, type)
        return self._made[atom, type]

    def _make_atom(self, atom: Atom, type: IntegerType) -> Value:
        match atom:
            case Unknown():
                return resize(self._builder, self._unknown(atom), type, atom.is_signed)
            case Iteration(loop):
                return self.induction_variable(
                    Expression.of_atom(atom, type.width), type, loop, "iteration"
                )
            case Extension(operand, is_signed):
                return resize(
                    self._builder, self._integer(operand, operand.width or 0), type, is_signed
                )
        assert isinstance(atom, Quotient | Extremum)
        plan = self._plan(atom)
        assert plan is not None, "ask Expander.obstacle before expanding"
        opcode, width, is_signed, shift = plan
        first, second = (self._integer(operand + shift, width) for operand in atom.operands)
        if opcode == "lshr":
            assert isinstance(second, IntegerConstant)
            second = IntegerConstant(second.type, second.value.bit_length() - 1)
        result = resize(self._builder, self._builder.binary(opcode, first, second), type, is_signed)
        if shift.terms:
            return self._builder.binary("sub", result, self._integer(shift, type.width))
        return result

    def _plan(self, atom: Quotient | Extremum) -> _Plan | None:
        """The best plan. It is kept, since the analysis forgets at every new instruction."""
        if atom not in self._plans:
            self._plans[atom] = self._best_plan(atom)
        return self._plans[atom]

    def _best_plan(self, atom: Quotient | Extremum) -> _Plan | None:
        """The narrowest plan whose operation is native, or else the cheapest that can be made."""
        prices = {}
        for width in self._widths_for(atom):
            for plan in self._plans_in(width, atom):
                if costs.is_native(self._dialect, plan.opcode, IntegerType(width)):
                    return plan
                if (price := self._cost_of_plan(plan)) is not None:
                    prices[plan] = price
        return min(prices, key=prices.__getitem__, default=None)

    def _widths_for(self, atom: Atom) -> list[int]:
        """The machine integers that the values in `atom` can be brought to."""
        widths = filter(self._layout.has_integers_of, _WIDTHS)
        return [width for width in widths if all(self._fits(e, width) for e in atom.operands)]

    def _fits(self, expression: Expression, width: int) -> bool:
        """Whether the values in `expression` have that `width`, or can be cast to it."""
        given = {atom.width for atom in expression.atoms if isinstance(atom, Unknown)} - {width}
        return all(
            costs.can_make(self._dialect, cast, IntegerType(each))
            for each in given
            for cast in ("trunc", "zext", "sext")
        )

    def _cost_of_plan(self, plan: _Plan) -> int | None:
        return self._dialect.cost(plan.opcode, IntegerType(plan.width))

    def _plans_in(self, width: int, atom: Quotient | Extremum) -> Iterator[_Plan]:
        bounds = self._algebra.bounds
        if isinstance(atom, Quotient):
            bits = max(bounds(each).high for each in atom.operands).bit_length()
            if bits <= width:
                if (atom.divisor.constant or 0).bit_count() == 1:
                    yield _Plan("lshr", width, False, Expression(None))
                yield _Plan("udiv", width, False, Expression(None))
            if bits < width:
                yield _Plan("sdiv", width, False, Expression(None))
            return
        choice = "max" if atom.is_maximum else "min"
        for shift in _shifts(atom):
            for opcode, is_signed in ((f"s{choice}", True), (f"u{choice}", False)):
                allowed = Bounds.of_type(width, is_signed)
                if all(bounds(each + shift).is_within(allowed) for each in atom.operands):
                    yield _Plan(opcode, width, is_signed, shift)

    def _unknown(self, atom: Unknown) -> Value:
        """The value as an integer. Freezing once keeps all its uses in agreement."""
        value = atom.value
        if value not in self._made:
            is_safe = value in self._trusted or is_well_defined(value)
            result = value if is_safe else self._frozen(value)
            if isinstance(value.type, PointerType):
                result = self._builder.cast("ptrtoint", result, IntegerType(atom.width))
            self._made[value] = result
        return self._made[value]

    def _frozen(self, value: Value) -> Value:
        """Frozen poison can be anything, so a mask or remainder that bounds it is applied again."""
        frozen = self._builder.freeze(value)
        if isinstance(value, Instruction) and bounds_by_opcode(value):
            return self._builder.binary(value.opcode, frozen, value.operands[1])
        return frozen


def advance(builder: Builder, value: Value, step: Value, name: str = "") -> Value:
    """Add `step` to an integer, or that many bytes to a pointer. It may wrap around."""
    if not isinstance(value.type, PointerType):
        return builder.binary("add", value, step, name)
    to_bytes = PointerType(value.type.address_space, value.type.pointee and _BYTE)
    moved = builder.getelementptr(_BYTE, _as(builder, value, to_bytes), [step], name)
    return _as(builder, moved, value.type)


def resize(builder: Builder, value: Value, type: Type, is_signed: bool) -> Value:
    """Extend or truncate an integer to `type`."""
    assert isinstance(value.type, IntegerType)
    assert isinstance(type, IntegerType)
    if value.type == type:
        return value
    if isinstance(value, IntegerConstant):
        return IntegerConstant(type, value.signed if is_signed else value.value)
    if value.type.width == type.width:  # Some IRs tell signed types from unsigned ones.
        return builder.cast("bitcast", value, type)
    extension = "sext" if is_signed else "zext"
    return builder.cast("trunc" if value.type.width > type.width else extension, value, type)


def _steps_in(polynomial: Expression) -> int:
    """How many additions and multiplications join its atoms and constants."""
    terms = polynomial.terms.items()
    constants = [n for product, n in terms if abs(n) != 1 or not product]
    return sum(len(product) for product, _ in terms) + len(constants) - 1


def _as(builder: Builder, pointer: Value, type: PointerType) -> Value:
    return pointer if pointer.type == type else builder.cast("bitcast", pointer, type)


def _shifts(extremum: Extremum) -> Iterator[Expression]:
    """What to add to both operands: max(n - s, 0) may overflow where max(n, s) - s does not."""
    yield Expression(None)
    for operand in extremum.operands:
        subtracted = Expression(None, ((p, -n) for p, n in operand.terms.items() if p and n < 0))
        yield subtracted
        yield subtracted - operand.constant_term
