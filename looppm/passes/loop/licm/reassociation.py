"""licm's reassociation: regroup two operations so that one of them is invariant.

With `v` changing in the loop, and `a`, `b` and `p` not:

    (v + a) + b          ->    v + (a + b)          likewise *, and, or, xor
    (p + v) + a          ->    (p + a) + v          for addresses
    p + (v + a)          ->    (p + a) + v          if that stays inside the object
    v + a < b            ->    v < b - a            if that cannot overflow
    v < a and v < b      ->    v < min(a, b)

Each rule asks that nothing else uses the inner operations, so the loop gets shorter.
"""

from collections.abc import Iterable

from looppm.analyses import costs, joined_by, range_of
from looppm.analyses.scalar_evolution import Bounds, ScalarEvolution
from looppm.core.remarks import Remarks
from looppm.fold import simplify
from looppm.ir import (
    Builder,
    Constant,
    Instruction,
    IntegerConstant,
    IntegerType,
    PointerType,
    Value,
)
from looppm.ir.cleanup import erase_dead
from looppm.ir.opcodes import POISON_FLAGS
from looppm.ir.predicates import swapped
from looppm.passes.loop.licm.memory import LoopMemory

_ASSOCIATIVE = frozenset({"add", "mul", "and", "or", "xor"})
_ASSOCIATIVE_IF_ALLOWED = frozenset({"fadd", "fmul"})
_ALLOWING_FLAGS = frozenset({"reassoc", "nsz"})


def reassociate(memory: LoopMemory, evolution: ScalarEvolution, remarks: Remarks) -> bool:
    """Apply the rules to the loop's own blocks, and say whether anything changed."""
    rules = _Rules(memory, evolution)
    is_changed = False
    for block in memory.own_blocks:
        for instruction in block:
            if (replacement := rules.regrouped(instruction)) is None:
                continue
            remarks.applied(instruction, "regrouped, so that a part of it could be hoisted")
            operands = instruction.operands
            replacement.name = instruction.name
            instruction.replace_with(replacement)
            erase_dead(operands, within=memory.blocks)
            is_changed = True
    return is_changed


class _Rules:
    """Each rule returns None and changes nothing, or inserts the replacement and returns it."""

    def __init__(self, memory: LoopMemory, evolution: ScalarEvolution) -> None:
        self._evolution = evolution
        self._is_invariant = memory.is_invariant
        self._preheader = Builder(memory.loop.preheader.terminator)

    def regrouped(self, outer: Instruction) -> Instruction | None:
        """An instruction that equals `outer` and leaves less to do in the loop."""
        if outer.opcode == "getelementptr":
            return self._address(outer) or self._subscript(outer)
        if outer.opcode == "icmp":
            return self._comparison(outer)
        if outer.opcode == "select":
            return self._two_bounds(outer)
        if outer.opcode in _ASSOCIATIVE or outer.opcode in _ASSOCIATIVE_IF_ALLOWED:
            return self._arithmetic(outer) or self._two_bounds(outer)
        return None

    def _arithmetic(self, outer: Instruction) -> Instruction | None:
        opcode = outer.opcode
        if not (second := self._split(outer)) or not (inner := self._private(second[0], opcode)):
            return None
        flags = outer.flags & inner.flags
        if not (first := self._split(inner)) or not (
            opcode in _ASSOCIATIVE or flags >= _ALLOWING_FLAGS
        ):
            return None
        # Only if no operand can cancel another is each partial result in range when the whole is.
        if opcode == "add":
            pairs = ((first[0], invariant) for invariant in (first[1], second[1]))
            if flags == {"nsw"} and not any(self._are_not_negative(each, outer) for each in pairs):
                flags -= POISON_FLAGS
        elif opcode != "or":
            flags -= POISON_FLAGS
        invariant = self._hoisted(opcode, first[1], second[1], flags)
        return Builder(outer).binary(opcode, first[0], invariant, flags=flags)

    def _address(self, outer: Instruction) -> Instruction | None:
        inner, indices = self._private(outer.operands[0], "getelementptr"), outer.operands[1:]
        # A typed pointer's steps cannot be swapped, and a constant offset is free in an access.
        if inner is None or not isinstance(outer.type, PointerType) or outer.type.pointee:
            return None
        if all(isinstance(index, IntegerConstant) for index in indices):
            return None
        base, *changing = inner.operands
        if not all(map(self._is_invariant, (base, *indices))):
            return None
        if all(map(self._is_invariant, changing)):
            return None
        assert inner.element_type is not None
        assert outer.element_type is not None
        is_in_between = self._are_not_negative((*indices, *changing), outer)
        start = self._preheader.getelementptr(outer.element_type, base, indices, "invariant.gep")
        address = Builder(outer).getelementptr(inner.element_type, start, changing)
        if is_in_between:
            start.flags = address.flags = inner.flags & outer.flags & {"inbounds"}
        return address

    def _subscript(self, outer: Instruction) -> Instruction | None:
        base, *indices = outer.operands
        total = self._private(indices[0], "add") if len(indices) == 1 else None
        if total is None or not self._is_invariant(base) or not (terms := self._split(total)):
            return None
        layout, (changing, invariant) = outer.block.function.dialect.layout, terms
        if isinstance(invariant, Constant) or not isinstance(outer.type, PointerType):
            return None
        if layout.index_width(outer.type) != layout.width_of(total.type) or outer.details:
            return None
        # Dependence analysis needs the flags, and they hold if both steps go forward.
        is_forward = "nuw" in outer.flags & total.flags or (
            "nsw" in total.flags and self._are_not_negative(terms, outer)
        )
        if outer.flags and not is_forward:
            return None
        assert outer.element_type is not None
        start = self._preheader.getelementptr(
            outer.element_type, base, [invariant], "invariant.gep"
        )
        address = Builder(outer).getelementptr(outer.element_type, start, [changing])
        start.flags = address.flags = outer.flags
        return address

    def _comparison(self, outer: Instruction) -> Instruction | None:
        if (bound := self._as_bound(outer)) is None:
            return None
        predicate, left, limit = bound
        is_signed = predicate[0] == "s"
        inner = self._private(left, "add") or self._private(left, "sub")
        if inner is None or ("nsw" if is_signed else "nuw") not in inner.flags:
            return None
        parts = self._split(inner)
        if parts is None or (inner.opcode == "sub" and parts[0] is not inner.operands[0]):
            return None
        opposite = "sub" if inner.opcode == "add" else "add"
        if _may_overflow(opposite, limit, parts[1], is_signed):
            return None
        moved = self._hoisted(opposite, limit, parts[1], ["nsw" if is_signed else "nuw"])
        return Builder(outer).icmp(predicate, parts[0], moved)

    def _two_bounds(self, outer: Instruction) -> Instruction | None:
        connective = "or" if joined_by("or", outer) else "and"
        if not (conditions := joined_by(connective, outer)):
            return None
        tests = [self._private(condition, "icmp") for condition in conditions]
        first, second = (test and self._as_bound(test) for test in tests)
        if not first or not second or first[:2] != second[:2]:
            return None
        predicate, value, limit = second
        extreme = "min" if (predicate[1] == "l") == (connective == "and") else "max"
        if not costs.can_make(outer.block.function.dialect, predicate[0] + extreme, limit.type):
            return None
        # The second limit may be poison where it was not looked at.
        if outer.opcode == "select" and outer.block.function.dialect.has_poison:
            limit = self._preheader.freeze(limit)
        merged = self._hoisted(predicate[0] + extreme, first[2], limit)
        return Builder(outer).icmp(predicate, value, merged)

    def _are_not_negative(self, values: Iterable[Value], user: Instruction) -> bool:
        """Whether none is negative when `user` runs. Dependence analysis needs the flags kept."""
        exact = (self._evolution.exact(value, is_signed=True) for value in values)
        return all(each and self._evolution.is_not_negative(each, user.block) for each in exact)

    def _private(self, value: Value, opcode: str) -> Instruction | None:
        """`value`, if it is such an operation, is in the loop and has only one use."""
        if not isinstance(value, Instruction) or value.opcode != opcode:
            return None
        return value if value.has_one_use and not self._is_invariant(value) else None

    def _split(self, binary: Instruction) -> tuple[Value, Value] | None:
        """The changing operand and the invariant one, if there is one of each."""
        left, right = binary.operands
        if self._is_invariant(left) == self._is_invariant(right):
            return None
        return (right, left) if self._is_invariant(left) else (left, right)

    def _as_bound(self, test: Instruction) -> tuple[str, Value, Value] | None:
        """An ordering of integers as a predicate, a changing value and an invariant limit."""
        parts = self._split(test)
        if (
            not parts
            or test.predicate in ("eq", "ne")
            or not isinstance(parts[0].type, IntegerType)
        ):
            return None
        return test.predicate if parts[0] is test.operands[0] else swapped(test.predicate), *parts

    def _hoisted(self, opcode: str, left: Value, right: Value, flags: Iterable[str] = ()) -> Value:
        operation = self._preheader.binary(opcode, left, right, "invariant.op", flags)
        folded = simplify(operation)
        if not isinstance(folded, Constant):
            return operation
        operation.erase()
        return folded


def _may_overflow(opcode: str, left: Value, right: Value, is_signed: bool) -> bool:
    assert isinstance(left.type, IntegerType)
    sign = 1 if opcode == "add" else -1
    lefts, rights = range_of(left, is_signed), range_of(right, is_signed)
    results = [one + sign * other for one in lefts for other in rights]
    allowed = Bounds.of_type(left.type.width, is_signed)
    return not Bounds(min(results), max(results)).is_within(allowed)
