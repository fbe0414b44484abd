"""Reductions: values such as `sum` that a loop accumulates, and that any order leaves the same.

One associative and commutative operation adds to the phi, perhaps conditionally or several times,
and nothing else in the loop looks at the partial results. Floating-point sums do not qualify,
since they round.
"""

from collections.abc import Collection
from dataclasses import dataclass

from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import Bounds
from looppm.ir import Instruction, IntegerType, opcodes

_OPERATIONS = opcodes.MINIMA_AND_MAXIMA | {"add", "mul", "and", "or", "xor"}


@dataclass(frozen=True, eq=False)
class Reduction:
    """An integer, or a vector of them, that a loop accumulates and does not otherwise read."""

    phi: Instruction
    """Its phi in the header."""
    operation: str
    """add, mul, and, or, xor, smin, smax, umin or umax. Subtracting from it counts as add."""
    partial_results: Collection[Instruction]
    """The phi and all that the loop computes from it. In another order, their flags are void."""

    @property
    def updates(self) -> list[Instruction]:
        """The partial results that apply the operation. The others only choose among those."""
        return [each for each in self.partial_results if _is_update(each)]

    @property
    def identity(self) -> int:
        """The number that the operation leaves others unchanged by, such as 0 for a sum."""
        scalar = self.phi.type.scalar
        assert isinstance(scalar, IntegerType)
        signed, unsigned = (Bounds.of_type(scalar.width, each) for each in (True, False))
        identities = {
            "mul": 1,
            "and": unsigned.high,
            "umin": unsigned.high,
            "smin": signed.high,
            "smax": signed.low,
        }
        return identities.get(self.operation, 0)


def find_reduction(phi: Instruction, loop: Loop) -> Reduction | None:
    """The reduction of a phi in the header of `loop`, if it is one."""
    results = _computed_from(phi, loop)
    if any(phi.value_from(latch) not in results for latch in loop.latches):
        return None
    if not all(_only_accumulates(each, loop, results) for each in results if each is not phi):
        return None
    operations = {
        "add" if each.opcode == "sub" else each.opcode for each in results if _is_update(each)
    }
    if len(operations) != 1 or not operations <= _OPERATIONS:
        return None
    return Reduction(phi, operations.pop(), results.keys())


def _computed_from(phi: Instruction, loop: Loop) -> dict[Instruction, None]:
    found, pending = {phi: None}, [phi]
    while pending:
        users = [u for u in pending.pop().users if u not in found and u.block in loop.blocks]
        found |= dict.fromkeys(users)
        pending += users
    return found


def _is_update(result: Instruction) -> bool:
    return result.opcode not in ("phi", "select")


def _only_accumulates(result: Instruction, loop: Loop, results: Collection[Instruction]) -> bool:
    """Whether `result` passes on exactly one partial result, with or without adding to it."""
    is_partial = [operand in results for operand in result.operands]
    if result.is_phi:
        return all(is_partial) and result.block is not loop.header
    if result.opcode == "select":
        return is_partial == [False, True, True]
    if result.opcode == "sub":
        return is_partial == [True, False]
    return is_partial.count(True) == 1
