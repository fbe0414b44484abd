"""LLVM's rules for single instructions: those that a faulty pass is likely to break.

Each instruction has the right number of operands and blocks, only flags that its opcode allows,
and operand and result types that suit the opcode. Calls match their signatures, switches have
distinct cases, and exception pads start their blocks and are reached only by unwinding. The rules
that hold in every dialect, such as dominance, are not here.

A rule returns what is wrong, or None. It may assume that the counts are right.
"""

from collections.abc import Callable, Iterator

from looppm.ir import (
    BOOLEAN,
    VOID,
    FloatType,
    Function,
    FunctionType,
    Instruction,
    IntegerConstant,
    IntegerType,
    NamedStructType,
    OpaqueType,
    PointerType,
    Poison,
    Type,
    VectorType,
    opcodes,
)
from looppm.ir.builder import indexed_type, member_at
from looppm.ir.instruction import NO_FLAGS
from looppm.ir.types import LABEL, TOKEN, with_scalar
from looppm.llvm import syntax
from looppm.llvm.results import result_type
from looppm.llvm.rules_for_calls import check_call, check_pad

_CASTS: dict[str, tuple[type[Type], type[Type]]] = {
    **dict.fromkeys(("trunc", "zext", "sext"), (IntegerType, IntegerType)),
    **dict.fromkeys(("fptrunc", "fpext"), (FloatType, FloatType)),
    **dict.fromkeys(("fptosi", "fptoui"), (FloatType, IntegerType)),
    **dict.fromkeys(("sitofp", "uitofp"), (IntegerType, FloatType)),
    **dict.fromkeys(("ptrtoint", "ptrtoaddr"), (PointerType, IntegerType)),
    "inttoptr": (IntegerType, PointerType),
    "addrspacecast": (PointerType, PointerType),
}
_PLAIN_DATA = (PointerType, IntegerType, FloatType)
_NO_DATA = (VOID, LABEL, TOKEN, syntax.METADATA)


def problems(function: Function) -> Iterator[tuple[Instruction, str]]:
    """Each instruction of `function` that breaks a rule, with the first rule it breaks."""
    for block in function.blocks:
        for instruction in block:
            problem = _check_form(instruction)
            if problem is None and instruction.opcode in _RULES:
                problem = _RULES[instruction.opcode](instruction)
            if problem is not None:
                yield instruction, problem


def _check_form(instruction: Instruction) -> str | None:
    opcode, alignment = instruction.opcode, instruction.alignment
    if not syntax.has_right_counts(instruction):
        if opcode not in syntax.OPERAND_COUNTS:
            return f"LLVM has no instruction '{opcode}'"
        operands, blocks = len(instruction.operands), len(instruction.blocks)
        return f"{opcode} cannot have {operands} operands and {blocks} blocks"
    flags = instruction.flags
    if flags and (strangers := flags - syntax.FLAGS.get(opcode, NO_FLAGS)):
        return f"{opcode} cannot have the flag '{min(strangers)}'"
    if alignment is not None and alignment.bit_count() != 1:
        return f"an alignment must be a power of two, not {alignment}"
    return None


def _differ(what: str, actual: Type, expected: Type | None) -> str | None:
    if actual is expected or actual == expected:
        return None
    return f"{what} must have type {expected}, not {actual}"


def _is_not(what: str, type: Type, kind: type[Type]) -> str | None:
    if isinstance(type, kind):
        return None
    names = {IntegerType: "an integer", FloatType: "a floating-point number"}
    names |= {PointerType: "a pointer", VectorType: "a vector"}
    return f"{what} must be {names[kind]}, not {type}"


def _check_result(instruction: Instruction) -> str | None:
    expected = result_type(instruction.opcode, instruction.operands, instruction.element_type)
    if expected is None:
        return f"the operands of this {instruction.opcode} reach no member"
    return _differ("the result", instruction.type, expected)


# Computations


def _check_arithmetic(instruction: Instruction) -> str | None:
    opcode, first = instruction.opcode, instruction.operands[0].type
    kind: type[Type] = FloatType if opcode[0] == "f" else IntegerType
    if opcode == "icmp" and isinstance(first.scalar, PointerType):
        kind = PointerType
    if opcode in syntax.PREDICATES and instruction.predicate not in syntax.PREDICATES[opcode]:
        return f"{opcode} has no predicate '{instruction.predicate}'"
    return (
        _is_not(f"an operand of {opcode}", first.scalar, kind)
        or _differ("the second operand", instruction.operands[-1].type, first)
        or _check_result(instruction)
    )


def _check_cast(cast: Instruction) -> str | None:
    source, target = cast.operands[0].type, cast.type
    if cast.opcode == "bitcast":
        is_valid = _can_bitcast(source, target)
    else:
        from_kind, to_kind = _CASTS[cast.opcode]
        old, new = source.scalar, target.scalar
        growth = (_width(new) or 0) - (_width(old) or 0)
        is_valid = (
            isinstance(old, from_kind)
            and isinstance(new, to_kind)
            and ((old is source and new is target) or with_scalar(source, new) == target)
            and (growth < 0 or not cast.opcode.endswith("trunc"))
            and (growth > 0 or not cast.opcode.endswith("ext"))
        )
    return None if is_valid else f"{cast.opcode} cannot convert {source} to {target}"


def _can_bitcast(source: Type, target: Type) -> bool:
    old, new = source.scalar, target.scalar
    if isinstance(old, PointerType) and isinstance(new, PointerType):
        return old.address_space == new.address_space
    if isinstance(old, OpaqueType) or isinstance(new, OpaqueType):
        return old not in _NO_DATA and new not in _NO_DATA
    return _width(source) is not None and _width(source) == _width(target)


def _width(type: Type) -> int | None:
    """The bits in a number or a vector of numbers."""
    scalar = type.scalar
    if not isinstance(scalar, (IntegerType, FloatType)):
        return None
    return scalar.width * (type.count if isinstance(type, VectorType) else 1)


def _check_select(select: Instruction) -> str | None:
    condition, if_true, if_false = (operand.type for operand in select.operands)
    is_scalar = not isinstance(condition, VectorType)
    return (
        _differ("the condition", condition, BOOLEAN if is_scalar else with_scalar(if_true, BOOLEAN))
        or _differ("the second choice", if_false, if_true)
        or _check_result(select)
        or _check_data(select.type)
    )


def _check_phi(phi: Instruction) -> str | None:
    mismatches = (_differ("each value", operand.type, phi.type) for operand in phi.operands)
    if syntax.is_token_like(phi.type):
        return f"a value of type {phi.type} cannot be chosen by a phi"
    return next(filter(None, mismatches), None) or _check_data(phi.type)


def _check_getelementptr(address: Instruction) -> str | None:
    pointer, *indices = address.operands
    if address.element_type is None:
        return "getelementptr needs an element type"
    if indexed_type(address.element_type, indices[1:]) is None:
        return f"the indices reach no member of {address.element_type}"
    problem = _check_pointer(pointer.type.scalar, address.element_type)
    for index in indices:
        problem = problem or _is_not("an index", index.type.scalar, IntegerType)
    return problem or _check_result(address)


def _check_insertvalue(insertion: Instruction) -> str | None:
    aggregate, member, *indices = insertion.operands
    expected = member_at(aggregate.type, indices)
    if expected is None:
        return f"the indices reach no member of {aggregate.type}"
    return _differ("the member", member.type, expected) or _check_result(insertion)


def _check_lane_access(access: Instruction) -> str | None:
    vector, second, last = (access.operands[index].type for index in (0, 1, -1))
    expected = {"insertelement": vector.scalar, "shufflevector": vector}.get(access.opcode, second)
    return (
        _is_not("the first operand", vector, VectorType)
        or _differ("the second operand", second, expected)
        or _is_not("an index", last.scalar, IntegerType)
        or _check_result(access)
    )


# Memory


def _check_data(type: Type) -> str | None:
    """Check that values of `type` can be chosen between and kept in memory."""
    if isinstance(type, _PLAIN_DATA):
        return None
    is_unsized = isinstance(type, NamedStructType) and type.body is None
    is_special = isinstance(type, OpaqueType) and type in _NO_DATA
    if is_unsized or is_special or isinstance(type, FunctionType):
        return f"a value of type {type} cannot be stored, loaded or chosen"
    return None


def _check_pointer(type: Type, accessed: Type | None = None) -> str | None:
    if not isinstance(type, PointerType):
        return _is_not("the address", type, PointerType)
    if type.pointee is None or accessed is None:
        return None
    return _differ("the address", type, PointerType(type.address_space, accessed))


def _check_alloca(alloca: Instruction) -> str | None:
    counts = alloca.operands
    return (
        _check_data(alloca.element_type or VOID)
        or _check_pointer(alloca.type, alloca.element_type)
        or (_is_not("the count", counts[0].type, IntegerType) if counts else None)
    )


def _check_access(access: Instruction) -> str | None:
    if access.alignment is None and "atomic" in access.flags:
        return f"an atomic {access.opcode} needs an alignment"
    type = access.type if access.opcode == "load" else access.operands[0].type
    return _check_pointer(access.operands[-1].type, type) or _check_data(type)


def _check_atomic_update(update: Instruction) -> str | None:
    pointer, value, last = (update.operands[index].type for index in (0, 1, -1))
    return (
        _check_pointer(pointer, value)
        or _differ("the new value", last, value)
        or _check_result(update)
    )


def _check_transfer(transfer: Instruction) -> str | None:
    destination, source, length = (operand.type for operand in transfer.operands)
    is_fill = transfer.opcode == "memset"
    return (
        _check_pointer(destination)
        or (_differ("the byte", source, IntegerType(8)) if is_fill else _check_pointer(source))
        or _is_not("the length", length, IntegerType)
    )


def _check_lifetime_marker(marker: Instruction) -> str | None:
    pointer = marker.operands[0]
    is_alloca = isinstance(pointer, Instruction) and pointer.opcode == "alloca"
    is_of_llvm_22 = marker.details is not None and marker.details.size is None
    if is_of_llvm_22 and not is_alloca and not isinstance(pointer, Poison):
        return f"the operand of {marker.opcode} must be an alloca or poison"
    return _check_pointer(pointer.type)


# Control flow


def _check_condition(instruction: Instruction) -> str | None:
    if instruction.opcode == "br" and len(instruction.blocks) != len(instruction.operands) + 1:
        return "a branch has one target, or a condition and two"
    operands = instruction.operands
    return _differ("the condition", operands[0].type, BOOLEAN) if operands else None


def _check_switch(switch: Instruction) -> str | None:
    selector, *cases = switch.operands
    if len(switch.blocks) != len(switch.operands):
        return "a switch has a default target and one more for each case"
    seen = set()
    for case in cases:
        if not isinstance(case, IntegerConstant) or case.type != selector.type:
            return f"each case must be a constant of type {selector.type}"
        if case.value in seen:
            return f"the case {case!r} occurs twice"
        seen.add(case.value)
    return _is_not("the selector", selector.type, IntegerType)


def _check_return(instruction: Instruction) -> str | None:
    type = instruction.operands[0].type if instruction.operands else VOID
    return _differ("the returned value", type, instruction.block.function.signature.result)


_RULES: dict[str, Callable[[Instruction], str | None]] = {
    **dict.fromkeys(opcodes.ARITHMETIC, _check_arithmetic),
    **dict.fromkeys(opcodes.COMPARISONS | {"fneg"}, _check_arithmetic),
    **dict.fromkeys(opcodes.CASTS, _check_cast),
    **dict.fromkeys(("freeze", "extractvalue"), _check_result),
    **dict.fromkeys(("extractelement", "insertelement", "shufflevector"), _check_lane_access),
    **dict.fromkeys(("load", "store"), _check_access),
    **dict.fromkeys(("atomicrmw", "cmpxchg"), _check_atomic_update),
    **dict.fromkeys(opcodes.MEMORY_TRANSFERS, _check_transfer),
    **dict.fromkeys(opcodes.LIFETIME_MARKERS, _check_lifetime_marker),
    **dict.fromkeys(("br", "assume"), _check_condition),
    **dict.fromkeys(syntax.CALLS, check_call),
    **dict.fromkeys(syntax.PADS, check_pad),
    "select": _check_select,
    "phi": _check_phi,
    "getelementptr": _check_getelementptr,
    "insertvalue": _check_insertvalue,
    "alloca": _check_alloca,
    "switch": _check_switch,
    "ret": _check_return,
}
