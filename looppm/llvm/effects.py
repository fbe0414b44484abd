"""The effects of the instructions that only LLVM has, above all of calls.

A call may do anything, less what its own attributes and those of its callee promise.
"""

from looppm.ir import (
    Effects,
    Function,
    Instruction,
    ModRef,
    OpaqueConstant,
    PointerType,
    Value,
    VectorType,
)
from looppm.ir.effects import PINNED, PURE, UNKNOWN
from looppm.ir.types import TOKEN
from looppm.llvm import intrinsics
from looppm.llvm.attributes import expand_groups, memory_effects
from looppm.llvm.details import PLAIN_CALL, CallDetails, ModuleDetails, Words, heading_of

# It writes nothing that the program can name; claiming a write keeps it alive.
_MARKER = Effects(writes=True, may_trap=True, is_pinned=True)
_ANY_ACCESS = UNKNOWN._replace(may_throw=False, is_convergent=False)
_RUNTIME_ACCESS = _ANY_ACCESS._replace(is_ordered=False, may_not_return=False)

FIXED_EFFECTS = {
    **dict.fromkeys(("fence", "atomicrmw", "cmpxchg"), _ANY_ACCESS),
    **dict.fromkeys(("va_arg", "catchpad", "catchret"), _RUNTIME_ACCESS),
    **dict.fromkeys(("landingpad", "cleanuppad"), _MARKER),
    **dict.fromkeys(("resume", "catchswitch", "cleanupret"), PINNED._replace(may_throw=True)),
    "indirectbr": PINNED,
}

_INERT_BUNDLES = frozenset({'"funclet"', '"ptrauth"', '"kcfi"', '"convergencectrl"'})
_PINNING_ATTRIBUTES = frozenset({"returns_twice", "strictfp", "nomerge"})
_COPIED_ARGUMENTS = ("byval", "inalloca", "preallocated")


def known_callee(call: Instruction) -> Value | None:
    """The function or assembly that `call` runs, unless it is unknown or called as another type."""
    callee = call.operands[0]
    if isinstance(callee, Function):
        signature = callee.signature
        return callee if signature is call.element_type or signature == call.element_type else None
    return callee if isinstance(callee, OpaqueConstant) else None


def call_attributes(site: CallDetails, callee: Value | None, module: ModuleDetails) -> Words:
    """The function attributes of a call site and its callee together."""
    inherited = () if callee is None else heading_of(callee).attributes
    return expand_groups(site.attributes + inherited, module)


def call_effects(site: CallDetails | None, callee: Value | None, module: ModuleDetails) -> Effects:
    """What a call with the details `site` may do."""
    site = site or PLAIN_CALL
    attributes = call_attributes(site, callee, module)
    intrinsic = callee and intrinsics.base_name(callee)
    if intrinsic in intrinsics.MARKERS:
        return _MARKER
    if any(tag not in _INERT_BUNDLES for tag, _ in site.bundles) or _has_side_effects(callee):
        return UNKNOWN._replace(may_throw="nounwind" not in attributes)
    if intrinsic in intrinsics.PURE:
        effects = PURE
    elif callee and intrinsic and not heading_of(callee).attributes:
        return UNKNOWN  # LLVM supplies the attributes, and they may include `convergent`.
    else:
        effects = _promised_effects(attributes, site, callee)
    is_pinned = (
        site.tail == "musttail"
        or bool(site.bundles)
        or not _PINNING_ATTRIBUTES.isdisjoint(attributes)
        or (isinstance(callee, Function) and callee.signature.result == TOKEN)
        # A coroutine may resume on another thread, where even a pure call can answer otherwise.
        or (module.has_coroutines and intrinsic not in intrinsics.PURE)
    )
    return effects._replace(is_pinned=is_pinned)


def _promised_effects(attributes: Words, site: CallDetails, callee: Value | None) -> Effects:
    memory = memory_effects(attributes)
    writes = ModRef.WRITE in memory.overall
    # Memory that only callees can reach counts as any memory, since two calls may meet there.
    reaches_any_memory = bool(memory.inaccessible | memory.errno)
    return Effects(
        reads=ModRef.READ in memory.overall or _copies_argument(site, callee),
        writes=writes,
        reaches_any_memory=reaches_any_memory or (bool(memory.overall) and _may_take_lanes(callee)),
        # To LLVM a volatile or ordered load is also a write.
        is_ordered=writes and "nosync" not in attributes,
        may_throw="nounwind" not in attributes,
        may_not_return="willreturn" not in attributes or "noreturn" in attributes,
        may_trap="speculatable" not in attributes,
        is_convergent="convergent" in attributes,
    )


def _has_side_effects(callee: Value | None) -> bool:
    """Whether it is inline assembly that does more than its constraints say."""
    if not isinstance(callee, OpaqueConstant):
        return False
    return "sideeffect" in str(callee.details).partition('"')[0]


def _copies_argument(site: CallDetails, callee: Value | None) -> bool:
    """Whether the call itself reads memory, to pass it by value, whatever the callee promises."""
    parameters = (
        [each.details or () for each in callee.arguments] if isinstance(callee, Function) else []
    )
    lists = (*site.arguments, *parameters)
    return any(word.startswith(_COPIED_ARGUMENTS) for words in lists for word in words)


def _may_take_lanes(callee: Value | None) -> bool:
    """Whether an argument may be a vector of pointers, which is not a pointer operand."""
    if not isinstance(callee, Function):
        return True
    return any(
        isinstance(type, VectorType) and isinstance(type.element, PointerType)
        for type in callee.signature.parameters
    )
