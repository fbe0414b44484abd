"""Which values of an xDSL function may be poison that the function itself has made.

A branch on poison is undefined, and `arith` has no `freeze` to make it harmless. So a branch on
such a value must run only where the program ran it.

Algorithm: start from the operations that can make poison, and follow uses, through block arguments
too. Overflow flags are no source, since the bridge drops them.
"""

from collections.abc import Iterator
from typing import Any

from xdsl import ir as mlir
from xdsl.dialects import arith, builtin

from looppm.hosts.xdsl.edges import edges_of

_SHIFTS = ("arith.shli", "arith.shrsi", "arith.shrui")
_PARTIAL = ("ub.poison", "arith.fptosi", "arith.fptoui")


def possible_poison(function: mlir.Operation) -> set[mlir.SSAValue]:
    """The values of `function` that may be such poison."""
    pending: list[mlir.SSAValue] = [
        result for each in function.walk() if _makes_poison(each) for result in each.results
    ]
    found = set(pending)
    while pending:
        heirs = set(_heirs(pending.pop())) - found
        found |= heirs
        pending += heirs
    return found


def _makes_poison(operation: mlir.Operation) -> bool:
    if operation.name in _SHIFTS:
        return not _is_short_distance(operation.operands[1])
    has_fast_math = bool(getattr(operation.properties.get("fastmath"), "data", None))
    return has_fast_math or operation.name in _PARTIAL


def _is_short_distance(amount: Any) -> bool:
    match amount.owner:
        case arith.ConstantOp(value=builtin.IntegerAttr() as number):
            # An `index` has at least 32 bits.
            return 0 <= number.value.data < int(getattr(amount.type, "bitwidth", 32))
    return False


def _heirs(value: mlir.SSAValue) -> Iterator[mlir.SSAValue]:
    for use in value.uses:
        user = use.operation
        yield from user.results
        for edge in edges_of(user.parent) if user.parent and user.successors else ():
            passed = zip(edge.values, edge.target.args, strict=False)
            yield from (argument for given, argument in passed if given is value)
