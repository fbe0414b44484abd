"""Which attributes and metadata a proof can allow.

One that the formulas ignore, such as `noalias`, might be what makes the second version wrong. So
each must be modeled, or be known to mean nothing in a function that returns and makes no calls.
"""

from collections.abc import Iterator
from contextlib import suppress

from looppm import ir
from looppm.checks.refinement.solver.unknowns import is_modeled

_MODELED = frozenset({"noundef", "nonnull", "align", "dereferenceable", "range"})
_CONVENTIONS = frozenset({"signext", "zeroext", "inreg"})
"""These only say how a value is passed, which must not change."""
_IDLE_ATTRIBUTES = frozenset(
    {"nounwind", "willreturn", "mustprogress", "norecurse", "nofree", "nosync", "nocallback"}
    | {"noinline", "alwaysinline", "inlinehint", "optnone", "optsize", "minsize", "cold", "hot"}
    | {"uwtable", "ssp", "sspstrong", "sspreq"}
)
_IDLE_METADATA = frozenset({"dbg", "prof", "llvm.loop"})


def unmodeled(before: ir.Function, after: ir.Function) -> Iterator[str]:
    """What the two versions say that the formulas do not."""
    if _convention(before) != _convention(after):
        yield "calling conventions"
    for old, new in zip(_passed(before), _passed(after), strict=True):
        yield from sorted({*old, *new} - _MODELED - (_CONVENTIONS & {*old} & {*new}))
    yield from (f"the type {each.type}" for each in after.arguments if not is_modeled(each.type))
    for function in (before, after):
        instructions = [each for block in function.blocks for each in block]
        has_accesses = any(each.opcode in ("load", "store") for each in instructions)
        yield from _of_code(function.attributes, has_accesses)
        for each in instructions:
            yield from (f"!{e}" for e in sorted({*each.attachments} - _MODELED - _IDLE_METADATA))
            yield from _of_code(each.attributes, has_accesses=False)
            yield from sorted({*each.result_attributes} - _MODELED)
            yield from sorted(set().union(*operand_attributes(each)) - _MODELED)


def operand_attributes(instruction: ir.Instruction) -> list[ir.Attributes]:
    """What a call says of each argument. An operation such as `smax` may have been one."""
    found = [ir.Attributes()] * len(instruction.operands)
    with suppress(IndexError):
        for index in range(len(found)):
            found[index] = instruction.argument_attributes(index)
    return found


def _convention(function: ir.Function) -> list[str]:
    return [word for word in getattr(function.details, "prefix", ()) if "cc" in word]


def _passed(function: ir.Function) -> list[ir.Attributes]:
    return [function.result_attributes, *(each.attributes for each in function.arguments)]


def _of_code(attributes: ir.Attributes, has_accesses: bool) -> Iterator[str]:
    for name in attributes:
        is_for_a_target = name.startswith('"') and name != '"null-pointer-is-valid"'
        if not (
            name in _IDLE_ATTRIBUTES or is_for_a_target or (name == "memory" and not has_accesses)
        ):
            yield name
