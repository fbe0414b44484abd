"""Which functions of LLVM IR can share one body, and what the attributes of that body are.

A function's attributes say how to compile all of its code. So where those of caller and callee
differ, either the caller takes the more careful one, or the call stays. LLVM has these rules in
`Attributes.td` and `isInlineViable`.
"""

from collections.abc import Sequence

from looppm.ir import Attributes, Function, InlinedBody, Instruction, Type, VectorType
from looppm.ir.attributes import AttributeValue
from looppm.llvm import intrinsics, syntax
from looppm.llvm.details import PLAIN_CALL, CallDetails, heading_of

# The first two hold how the names start.
_MUST_AGREE = (
    *("sanitize_", "safestack", "shadowcallstack", "strictfp", "noprofile", "denormal_fpenv"),
    *('"denormal-fp-math', '"use-sample-profile"', '"use-soft-float"', '"aarch64_', '"ptrauth-'),
    *('"sign-return-address', '"branch-protection-pauth-lr"', "vscale_range"),
)
_CALLER_MUST_HAVE = ("null_pointer_is_valid", '"null-pointer-is-valid"', '"no-builtin')
_TAKEN_OVER = ("noimplicitfloat", "speculative_load_hardening", '"no-jump-tables"', '"probe-stack"')
_KEPT_IF_SHARED = tuple(
    f'"{name}-fp-math"'
    for name in ("no-infs", "no-nans", "no-signed-zeros", "unsafe", "approx-func")
)
_STACK_PROTECTORS = ("sspreq", "sspstrong", "ssp")
"""The strongest comes first."""
_CPU, _FEATURES, _WIDTH = '"target-cpu"', '"target-features"', '"min-legal-vector-width"'

_PART_OF_THE_CALL = ("inalloca", "preallocated", "swifterror")
_BOUND_TO_THE_FRAME = (
    *("va_start", "returnaddress", "addressofreturnaddress", "frameaddress", "sponentry"),
    *("eh.sjlj", "eh.return", "eh.unwind", "eh.dwarf", "gcroot", "coro.", "icall.branch.funnel"),
    *("experimental.deoptimize", "experimental.guard", "experimental.gc", "experimental.patch"),
    *("stackprotector", "call.preallocated", "seh.", "swift.async", "wasm."),
)
"""How the names of the intrinsics start that look at their function's frame, or end it."""


def obstacle(call: Instruction, callee: Function, code: Sequence[Instruction]) -> str | None:
    """Say why `code` of `callee` would mean something else in the place of `call`."""
    caller = call.block.function
    return (
        _obstacle_at_the_call(call, callee)
        or _obstacle_in_attributes(caller, callee)
        or _obstacle_in_target(caller, callee, code)
        or next(filter(None, map(_obstacle_in_code, code)), None)
    )


def _obstacle_at_the_call(call: Instruction, callee: Function) -> str | None:
    site: CallDetails = call.details or PLAIN_CALL
    if site.bundles:
        return f"it has the operand bundle {site.bundles[0][0]}"
    if call.opcode == "callbr":
        return "it is a callbr"
    dialect = callee.dialect
    for index, parameter in enumerate(callee.arguments):
        own, passed = parameter.attributes, call.argument_attributes(index)
        if way := next((each for each in _PART_OF_THE_CALL if each in own or each in passed), None):
            return f"it passes an argument as {way}"
        if ("byval" in own) != ("byval" in passed):
            return "it and the callee disagree on whether an argument is byval"
        if "byval" in own:
            type, space = own["byval"], getattr(parameter.type, "address_space", None)
            is_sized = isinstance(type, Type) and dialect.layout.allocated_size(type) is not None
            if not is_sized or space != (dialect.symbols.stack_address_space() or 0):
                return "no stack slot can hold a copy of its byval argument"
    return None


def _obstacle_in_attributes(caller: Function, callee: Function) -> str | None:
    ours, theirs = caller.attributes, callee.attributes
    for name in ("naked", "presplitcoroutine", "returns_twice"):
        if name in theirs:
            return f"the callee is {name}"
    if "prologue" in heading_of(callee).constants:
        return "the callee has prologue data"
    if _collector(callee) not in (None, _collector(caller)):
        return "the callee has a garbage collector that the caller does not"
    for name in (*ours, *theirs):
        matters = name.startswith(_MUST_AGREE) or (
            name.startswith(_CALLER_MUST_HAVE) and name in theirs
        )
        if matters and ours.get(name) != theirs.get(name):
            return f"caller and callee differ in the attribute {name}"
    return None


def _collector(function: Function) -> str | None:
    words = heading_of(function).attributes
    return words[words.index("gc") + 1] if "gc" in words[:-1] else None


def _obstacle_in_target(
    caller: Function, callee: Function, code: Sequence[Instruction]
) -> str | None:
    ours, theirs = caller.attributes, callee.attributes
    if all(ours.get(name) == theirs.get(name) for name in (_CPU, _FEATURES)):
        return None
    # On x86, a feature only adds instructions. Elsewhere it may choose a mode, such as Thumb.
    is_x86 = any('triple = "x86_64' in line for line in caller.module.details.header)
    is_covered = theirs.get(_CPU) in (None, ours.get(_CPU)) and _features(theirs) <= _features(ours)
    if not is_x86 or not is_covered:
        return "the callee is compiled for another processor, or with other features"
    calls = (each for each in code if each.opcode in syntax.CALLS)
    for call in (each for each in calls if intrinsics.base_name(each.operands[0]) is None):
        if any(isinstance(each.type, VectorType) for each in (call, *call.operands)):
            return "the callee passes vectors, which the caller's features would pass differently"
    return None


def _features(attributes: Attributes) -> set[str]:
    return set(str(attributes.get(_FEATURES, "")).split(",")) - {""}


def _obstacle_in_code(instruction: Instruction) -> str | None:
    if instruction.opcode not in syntax.CALLS:
        return None
    target, site = instruction.operands[0], instruction.details or PLAIN_CALL
    if site.tail == "musttail":
        return "the callee has a musttail call"
    if (intrinsics.base_name(target) or "").startswith(_BOUND_TO_THE_FRAME):
        return f"the callee's call of {target!r} depends on the function that it is in"
    inherited = target.attributes if isinstance(target, Function) else ()
    if "returns_twice" in instruction.attributes or "returns_twice" in inherited:
        return "the callee calls a function that returns twice"
    return None


def merge_attributes(body: InlinedBody) -> None:
    """Give the caller attributes that are right for the callee's code too."""
    caller, theirs = body.call.block.function, body.callee.attributes
    ours = caller.attributes
    merged: dict[str, AttributeValue] = dict(ours)
    merged |= {name: theirs[name] for name in _TAKEN_OVER if name in theirs}
    merged |= {name: False for name in _KEPT_IF_SHARED if ours.get(name) != theirs.get(name)}
    if any(name in ours for name in _STACK_PROTECTORS):
        strongest = next(name for name in _STACK_PROTECTORS if name in ours or name in theirs)
        merged |= {name: name == strongest for name in _STACK_PROTECTORS}
    if _WIDTH in ours:
        widths = [str(ours[_WIDTH]), str(theirs.get(_WIDTH, ""))]
        merged[_WIDTH] = max(widths, key=int) if all(map(str.isdigit, widths)) else False
    if not caller.dialect.must_progress(body.callee) and _may_loop(body):
        merged["mustprogress"] = False
    if (new := Attributes(merged)) != ours:
        caller.attributes = new


def _may_loop(body: InlinedBody) -> bool:
    """Every cycle has an edge that goes backward in the layout."""
    place = {block: index for index, block in enumerate(body.blocks)}
    return any(place[each] <= place[block] for block in body.blocks for each in block.successors)
