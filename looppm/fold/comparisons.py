"""Deciding a comparison of integers: from the bounds of its operands, or from another one.

Each function answers True or False if the comparison must come out so, and None if it cannot tell.
"""

from typing import NamedTuple

from looppm.fold.bounds import Bounds, bounds_of
from looppm.fold.integers import COMPARISONS
from looppm.fold.lanes import common_lane
from looppm.ir import Block, Constant, Instruction, IntegerConstant, IntegerType, Value, predicates

# Two integers are equal, or in one of two orders when read as signed and when read as unsigned.
_ORDERINGS = [
    (IntegerConstant(IntegerType(2), a), IntegerConstant(IntegerType(2), b))
    for a, b in ((0, 0), (0, 1), (1, 0), (0, -1), (-1, 0))
]


class Comparison(NamedTuple):
    """A claim about two values."""

    predicate: str
    left: Value
    right: Value

    def swapped(self) -> "Comparison":
        """The same claim, with the operands in each other's places."""
        return Comparison(predicates.swapped(self.predicate), self.right, self.left)

    def inverse(self) -> "Comparison":
        """The opposite claim."""
        return Comparison(predicates.inverse(self.predicate), self.left, self.right)


def compare(predicate: str, left: Value, right: Value) -> bool | None:
    """How two integers compare, going by their bounds."""
    a, b = bounds_of(left), bounds_of(right)
    if _always_holds(predicate, a, b):
        return True
    return False if _always_holds(predicates.inverse(predicate), a, b) else None


def _always_holds(predicate: str, a: Bounds, b: Bounds) -> bool:
    match predicate:
        case "eq":
            return a.is_exact and b.is_exact and a.low == b.low
        case "ne":
            differ_in_a_bit = a.certain & ~b.possible or b.certain & ~a.possible
            return bool(differ_in_a_bit) or a.high < b.low or b.high < a.low
        case "slt":
            return a.high < b.low
        case "sle":
            return a.high <= b.low
        case "ult":
            return a.unsigned_high < b.unsigned_low
        case "ule":
            return a.unsigned_high <= b.unsigned_low
    return _always_holds(predicates.swapped(predicate), b, a)


def implies(premise: Value, conclusion: Value, *, holds: bool = True) -> bool | None:
    """What `conclusion` is, given that `premise` is `holds`. Both must be `icmp`s to tell."""
    if (known := _comparison(premise)) is None or (asked := _comparison(conclusion)) is None:
        return None
    known = known if holds else known.inverse()
    asked = asked if asked.left == known.left else asked.swapped()
    if asked.left != known.left:
        return None
    if _follows(known, asked):
        return True
    return False if _follows(known, asked.inverse()) else None


def condition_on_entry(block: Block) -> tuple[Value, bool] | None:
    """If one edge of a branch is the only way into `block`: the condition, and what it was."""
    if len(block.predecessors) != 1:
        return None
    (predecessor,) = block.predecessors
    branch = predecessor.terminator
    if branch.opcode != "br" or not branch.operands or block.edge_count_from(predecessor) != 1:
        return None
    return branch.operands[0], branch.blocks[0] is block


def _comparison(value: Value) -> Comparison | None:
    if not isinstance(value, Instruction) or value.opcode != "icmp":
        return None
    comparison = Comparison(value.predicate, *value.operands)
    return comparison.swapped() if isinstance(comparison.left, Constant) else comparison


def _follows(known: Comparison, asked: Comparison) -> bool:
    """Whether `asked` holds wherever `known` does. They have the same left operand."""
    if known.right == asked.right:
        is_known, is_asked = COMPARISONS[known.predicate], COMPARISONS[asked.predicate]
        if all(is_asked(*pair) for pair in _ORDERINGS if is_known(*pair)):
            return True
    known_limit, asked_limit = common_lane(known.right), common_lane(asked.right)
    if not isinstance(known_limit, IntegerConstant) or not isinstance(asked_limit, IntegerConstant):
        return False
    start, length = _arc(known.predicate, known_limit)
    outer_start, outer_length = _arc(asked.predicate, asked_limit)
    circle = 1 << known_limit.type.width
    return outer_length == circle or (start - outer_start) % circle + length <= outer_length


def _arc(predicate: str, limit: IntegerConstant) -> tuple[int, int]:
    """The start and length of the values that compare so with `limit`, on the circle of all."""
    circle = 1 << limit.type.width
    least = circle // 2 if predicate[0] == "s" else 0
    below = (limit.value - least) % circle
    return {
        "eq": (limit.value, 1),
        "ne": (limit.value + 1, circle - 1),
        "lt": (least, below),
        "le": (least, below + 1),
        "gt": (limit.value + 1, circle - below - 1),
        "ge": (limit.value, circle - below),
    }[predicate[-2:]]
