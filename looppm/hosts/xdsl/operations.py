"""What an operation reads and does, counting the operations in its regions.

xDSL's traits give most of the answers, and an operation without them may do anything. But they
call a few operations pure that fail on some operands, so those are listed here.
"""

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation, SSAValue
from xdsl.traits import (
    ConstantLike,
    IsTerminator,
    MemoryEffectKind,
    SymbolOpInterface,
    get_effects,
    is_side_effect_free,
    is_speculatable,
)

_SIGNED_DIVISIONS = {"arith.divsi", "arith.remsi", "arith.floordivsi", "arith.ceildivsi"}
_SIGNED_DIVISIONS |= {f"index.{name}s" for name in ("div", "rem", "floordiv", "ceildiv")}
_SIGNED_DIVISIONS |= {"llvm.sdiv", "llvm.srem"}
_UNSIGNED_DIVISIONS = {"arith.divui", "arith.remui", "arith.ceildivui"}
_UNSIGNED_DIVISIONS |= {"index.divu", "index.remu", "index.ceildivu", "llvm.udiv", "llvm.urem"}

# MLIR calls these pure, and xDSL only free of effects. At worst they yield poison.
_TOTAL = {f"llvm.{name}" for name in ("add", "sub", "mul", "and", "or", "xor", "icmp")}
_TOTAL |= {f"llvm.{name}" for name in ("shl", "lshr", "ashr", "trunc", "zext", "sext")}
_TOTAL |= {"llvm.mlir.constant", "llvm.getelementptr"}

# These are undefined if an index is out of bounds, or a shape or address is not as promised.
_PARTIAL = {
    "memref.assume_alignment",
    "tensor.cast",
    "tensor.concat",
    "tensor.expand_shape",
    "tensor.extract",
    "tensor.extract_slice",
    "tensor.insert",
    "tensor.insert_slice",
    "tensor.reshape",
}


def values_read(operation: Operation) -> list[SSAValue]:
    """Its operands, and the values from outside it that its regions use."""
    if not operation.regions:
        return list(operation.operands)
    inner: set[SSAValue] = {value for block in operation.walk_blocks() for value in block.args}
    inner.update(result for each in operation.walk() for result in each.results)
    return [value for each in operation.walk() for value in each.operands if value not in inner]


def is_pure(operation: Operation) -> bool:
    """Whether it may run anywhere, any number of times, with the same results and no harm."""
    if _is_structural(operation) or not is_side_effect_free(operation):
        return False
    return not any(_may_fail(each) or _may_not_end(each) for each in operation.walk())


def is_removable(operation: Operation) -> bool:
    """Whether it may go if unused. Unlike a pure operation, it may read memory or trap."""
    effects = get_effects(operation)
    if effects is None or _is_structural(operation) or any(map(_may_not_end, operation.walk())):
        return False
    return all(effect.kind is MemoryEffectKind.READ for effect in effects)


def _is_structural(operation: Operation) -> bool:
    """Whether it ends a block, or is referred to by name rather than through its results."""
    return operation.has_trait(IsTerminator) or operation.has_trait(SymbolOpInterface)


def _may_not_end(operation: Operation) -> bool:
    return operation.name == "scf.while" or len(operation.successors) > 0


def _may_fail(operation: Operation) -> bool:
    if operation.name in _UNSIGNED_DIVISIONS:
        return _constant(operation.operands[1]) in (None, 0)
    if operation.name in _SIGNED_DIVISIONS:
        # The least integer divided by -1 overflows.
        return _constant(operation.operands[1]) in (None, 0, -1)
    if operation.name in _TOTAL:
        return False
    return operation.name in _PARTIAL or not is_speculatable(operation)


def _constant(value: SSAValue) -> int | None:
    attribute = ConstantLike.get_constant_value(value)
    return attribute.value.data if isinstance(attribute, IntegerAttr) else None
