"""The meaning of the operations whose result depends on their operands alone.

Most are a function of known scalars that gives None for poison, as in `looppm.fold`. `lanewise`
extends such a function to vectors and to unknown operands, so the rules for poison exist once.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from looppm import ir
from looppm.fold import floats, integers
from looppm.interpreter.addresses import address_function
from looppm.interpreter.encoding import from_bits, reinterpret, rounding, width_of
from looppm.interpreter.values import (
    Kind,
    Meaning,
    Unknown,
    known,
    map_scalars,
    member_types,
    undefined,
    unsupported,
)
from looppm.ir import opcodes

if TYPE_CHECKING:
    from looppm.interpreter.machine import Machine

Scalar = Callable[..., Any]


class Computation(NamedTuple):
    """An instruction or a constant expression, as far as its meaning depends on it."""

    opcode: str
    type: ir.Type
    operands: Sequence[ir.Value]
    flags: frozenset[str]
    predicate: str
    element_type: ir.Type | None
    layout: ir.DataLayout
    place: str

    @classmethod
    def of(cls, source: Any, layout: ir.DataLayout, place: str) -> Computation:
        """That of an `Instruction` or a `ConstantExpression`."""
        predicate = source.predicate if isinstance(source, ir.Instruction) else source.details
        fields = (source.opcode, source.type, source.operands, source.flags, predicate)
        return cls(*fields, source.element_type, layout, place)

    @property
    def poison(self) -> Unknown:
        """Poison that is born here."""
        return Unknown(Kind.POISON, self.place)


def meaning_of(computation: Computation) -> Meaning:
    """What one of `opcodes.COMPUTATIONS` does."""
    opcode, type, operands = computation[:3]
    if opcode in _SPECIAL:
        return _SPECIAL[opcode](computation)
    if opcode in opcodes.DIVISIONS:
        return _division(computation)
    if compute := on_integers(computation):
        may_be_poison = bool(computation.flags) or opcode in opcodes.SHIFTS
        return lanewise(compute, computation, may_be_poison=may_be_poison)
    if opcode in floats.OPERATIONS:
        return float_function(floats.OPERATIONS[opcode], computation)
    if opcode == "fneg":
        return float_function(operator.neg, computation)
    if opcode in ("sitofp", "uitofp", "fptosi", "fptoui"):
        return lanewise(_conversion(computation, operands[0].type.scalar, type.scalar), computation)
    raise unsupported(opcode)


def across_lanes(one_lane: Meaning, result: ir.Type) -> Meaning:
    """`one_lane` for each lane, if the `result` is a vector. A scalar operand serves them all."""
    if not isinstance(result, ir.VectorType):
        return one_lane
    count = len(member_types(result) or ())

    def meaning(machine: Machine, *values: Any) -> Any:
        columns = [each if type(each) is tuple else (each,) * count for each in values]
        return tuple(one_lane(machine, *row) for row in zip(*columns, strict=True))

    return meaning


def lanewise(compute: Scalar, computation: Computation, *, may_be_poison: bool = True) -> Meaning:
    """The meaning that applies `compute` to each lane, and lets poison spread."""
    lane = _strict(lambda _, *values: compute(*values), computation, may_be_poison)
    return across_lanes(lane, computation.type)


def _strict(compute: Meaning, computation: Computation, may_be_poison: bool) -> Meaning:
    poison, types = computation.poison, [each.type.scalar for each in computation.operands]

    def one_lane(machine: Machine, *values: Any) -> Any:
        if Unknown in map(type, values):
            unknowns = [each for each in values if type(each) is Unknown]
            if result := machine.spread(unknowns, may_be_poison=may_be_poison):
                return result
            values = tuple(map(machine.settle, values, types))
        result = compute(machine, *values)
        return poison if result is None else result

    return one_lane


# Integers and pointers


def on_integers(computation: Computation) -> Scalar | None:
    """Its function of one lane, if it takes integers and yields one."""
    opcode, type, operands, flags = computation[:4]
    source = operands[0].type.scalar if operands else None
    if not isinstance(source, ir.IntegerType) or not isinstance(type.scalar, ir.IntegerType):
        return None
    if opcode in opcodes.INTEGER_ARITHMETIC:
        return integers.operation(opcode, source.width, flags)
    if opcode == "icmp":
        return integers.comparison(computation.predicate, source.width, flags)
    if opcode in ("trunc", "zext", "sext"):
        return _resize(opcode, flags, source.width, type.scalar.width)
    return None


def _resize(opcode: str, flags: frozenset[str], old: int, new: int) -> Scalar:
    mask, top = (1 << new) - 1, 1 << (old - 1)
    if opcode == "sext":
        return lambda a: ((a ^ top) - top) & mask
    if opcode == "zext":
        return lambda a: None if a >= top and "nneg" in flags else a

    def truncate(a: int) -> int | None:
        if "nsw" in flags and integers.signed(a & mask, new) != integers.signed(a, old):
            return None
        return None if "nuw" in flags and a > mask else a & mask

    return truncate


def _division(computation: Computation) -> Meaning:
    opcode, scalar = computation.opcode, computation.type.scalar
    width = width_of(scalar, computation.layout)
    unflagged = integers.operation(opcode, width)
    divide = integers.operation(opcode, width, computation.flags)
    strict = _strict(lambda _, a, b: divide(a, b), computation, bool(computation.flags))

    def one_lane(machine: Machine, a: Any, b: Any) -> Any:
        # An unknown dividend may be the least number, which overflows if divided by -1.
        worst = 1 << (width - 1) if type(a) is Unknown else a
        if unflagged(worst, known(b, "a division by")) is None:
            raise undefined("a division that overflows" if b else "a division by zero")
        return strict(machine, a, b)

    return across_lanes(one_lane, computation.type)


def _integer_comparison(computation: Computation) -> Meaning:
    width = width_of(computation.operands[0].type.scalar, computation.layout)
    compare = integers.comparison(computation.predicate, width, computation.flags)
    mask = (1 << width) - 1

    def on_pointers(a: Any, b: Any) -> int | None:
        return compare(a.address & mask, b.address & mask)

    compute = on_integers(computation) or on_pointers
    return lanewise(compute, computation, may_be_poison=bool(computation.flags))


def _pointer_cast(computation: Computation) -> Meaning:
    result = computation.type.scalar

    def cast(machine: Machine, value: Any) -> Any:
        if computation.opcode == "inttoptr":
            return from_bits(value, result, machine)
        machine.expose(value.target)
        return from_bits(value.address, result, machine)

    return across_lanes(_strict(cast, computation, False), computation.type)


def _bitcast(computation: Computation) -> Meaning:
    source, result = computation.operands[0].type, computation.type
    if isinstance(result.scalar, ir.PointerType):
        return lambda _, value: value
    return lambda machine, value: reinterpret(machine, value, source, result)


# Floating point


def float_function(compute: Scalar, computation: Computation, *, is_exact: bool = True) -> Meaning:
    """The meaning that rounds what `compute` gives, and respects the fast-math flags."""
    nearest, flags = rounding(computation.type.scalar), computation.flags
    has_liberty = not is_exact or not flags.isdisjoint(opcodes.LIBERTIES)

    def one_lane(machine: Machine, *values: Any) -> Any:
        result = nearest(compute(*values))
        if flags and _breaks_flags(flags, (*values, result)):
            return None
        if has_liberty or math.isnan(result):  # The bits of a NaN are a free choice.
            return machine.approximate(result, computation.place)
        return result

    may_be_poison = not flags.isdisjoint(opcodes.POISON_FLAGS)
    return across_lanes(_strict(one_lane, computation, may_be_poison), computation.type)


def _breaks_flags(flags: frozenset[str], values: Sequence[Any]) -> bool:
    numbers = [each for each in values if isinstance(each, float)]
    has_nan, has_infinity = any(map(math.isnan, numbers)), any(map(math.isinf, numbers))
    return (has_nan and "nnan" in flags) or (has_infinity and "ninf" in flags)


def _float_comparison(computation: Computation) -> Meaning:
    flags, predicate = computation.flags, computation.predicate

    def compare(a: float, b: float) -> int | None:
        is_poison = flags and _breaks_flags(flags, (a, b))
        return None if is_poison else int(floats.compare(predicate, a, b))

    return lanewise(compare, computation, may_be_poison=bool(flags))


def _conversion(computation: Computation, source: Any, result: Any) -> Scalar:
    opcode = computation.opcode
    nearest = rounding(result if isinstance(result, ir.FloatType) else source)

    def to_float(bits: int) -> float | None:
        if "nneg" in computation.flags and bits >> (source.width - 1):
            return None
        number = integers.signed(bits, source.width) if opcode == "sitofp" else bits
        is_a_double = abs(number) < 1 << 53
        return nearest(float(number)) if is_a_double else floats.from_number(result, number).value

    def to_integer(number: float) -> int | None:
        return floats.to_integer(number, result.width, is_signed=opcode == "fptosi")

    return to_integer if isinstance(result, ir.IntegerType) else to_float


# Choices


def _select(computation: Computation) -> Meaning:
    condition_type, flags = computation.operands[0].type, computation.flags
    chosen = (
        computation.type.scalar if condition_type != condition_type.scalar else computation.type
    )

    def one_lane(machine: Machine, condition: Any, if_true: Any, if_false: Any) -> Any:
        if type(condition) is Unknown:
            if condition.kind is Kind.ARBITRARY:
                return if_true if machine.decide(condition, 2) else if_false
            if result := machine.spread([condition], may_be_poison=False):
                return map_scalars(lambda *_: result, if_true, chosen)
            condition = machine.settle(condition, ir.BOOLEAN)
        value = if_true if condition else if_false
        return computation.poison if flags and _breaks_flags(flags, [value]) else value

    return across_lanes(one_lane, condition_type)


def _freeze(computation: Computation) -> Meaning:
    def meaning(machine: Machine, value: Any) -> Any:
        def frozen(scalar: Any, scalar_type: ir.Type) -> Any:
            if type(scalar) is not Unknown or scalar.kind is Kind.ARBITRARY:
                return scalar
            return machine.approximate(machine.settle(scalar, scalar_type), computation.place)

        return map_scalars(frozen, value, computation.type)

    return meaning


# Members


def _extract_value(machine: Machine, aggregate: Any, *path: int) -> Any:
    for index in path:
        aggregate = aggregate[index]
    return aggregate


def _insert_value(machine: Machine, aggregate: Any, member: Any, *path: int) -> Any:
    if not path:
        return member
    inner = _insert_value(machine, aggregate[path[0]], member, *path[1:])
    return (*aggregate[: path[0]], inner, *aggregate[path[0] + 1 :])


def _lane_access(computation: Computation) -> Meaning:
    poison = computation.poison

    def extract(machine: Machine, vector: Any, index: Any) -> Any:
        return vector[index] if type(index) is int and index < len(vector) else poison

    def insert(machine: Machine, vector: Any, lane: Any, index: Any) -> Any:
        if type(index) is int and index < len(vector):
            return _insert_value(machine, vector, lane, index)
        return (poison,) * len(vector)

    def shuffle(machine: Machine, first: Any, second: Any, mask: Any) -> Any:
        return tuple(extract(machine, first + second, index) for index in mask)

    meanings: dict[str, Meaning] = {"extractelement": extract, "insertelement": insert}
    return meanings.get(computation.opcode, shuffle)


def _address(computation: Computation) -> Meaning:
    assert computation.element_type is not None
    compute = address_function(
        computation.element_type, computation.operands, computation.flags, computation.layout
    )
    return lanewise(compute, computation, may_be_poison=bool(computation.flags))


_SPECIAL: dict[str, Callable[[Computation], Meaning]] = {
    **dict.fromkeys(("ptrtoint", "ptrtoaddr", "inttoptr"), _pointer_cast),
    **dict.fromkeys(("bitcast", "addrspacecast"), _bitcast),
    **dict.fromkeys(("extractelement", "insertelement", "shufflevector"), _lane_access),
    "extractvalue": lambda _: _extract_value,
    "insertvalue": lambda _: _insert_value,
    "getelementptr": _address,
    "icmp": _integer_comparison,
    "fcmp": _float_comparison,
    "select": _select,
    "freeze": _freeze,
}
