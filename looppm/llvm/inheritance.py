"""What an instruction keeps of its metadata and call attributes when a pass edits it.

Most of them are promises about one operation, on its operands, in its place. Three edits can make
a promise false, and the tables below say what survives each:

    derive      a new instruction does the work of another, perhaps with another opcode
    merge       an instruction takes over the users of an equal one
    speculate   an instruction runs where it did not

Invariant: metadata may always be dropped, so a kind that is not in the table survives none of them.
The facts are those of the Language Reference; LLVM acts on them in `combineMetadata` and
`dropUBImplyingAttrsAndMetadata`. Flags are the same in every dialect; see `Dialect.note_merged`.

The last table is for code that moves to a function of its own, as with LLVM's `CodeExtractor`.
"""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from looppm.ir import Attributes, Block, Function, Instruction, opcodes
from looppm.llvm import intrinsics, syntax
from looppm.llvm.attributes import calling_convention, expand_groups
from looppm.llvm.details import PLAIN_CALL, CallDetails, Words, heading_of
from looppm.llvm.metadata import MetadataTable, attached, line_zero, only, with_attachment

# Metadata

_Test = Callable[[Instruction, Instruction, str], bool]
"""Whether an instruction may have a kind of metadata, given the one that it stands for."""


def _always(own: Instruction, other: Instruction, kind: str) -> bool:
    return True


def _never(own: Instruction, other: Instruction, kind: str) -> bool:
    return False


def _if_shared(own: Instruction, other: Instruction, kind: str) -> bool:
    return attached(own.metadata, kind) == attached(other.metadata, kind)


def _if_same_choice(own: Instruction, other: Instruction, kind: str) -> bool:
    """Only branches, switches and selects choose, and their odds are those of one condition."""
    if own.opcode == other.opcode == "switch":
        return own.operands == other.operands
    is_two_way = {own.opcode, other.opcode} <= {"br", "select"} and bool(own.operands)
    return is_two_way and own.operands[:1] == other.operands[:1]


class _Rule(NamedTuple):
    """When a kind of metadata survives each edit."""

    derive: _Test
    merge: _Test
    speculate: bool


_RULES = {
    kind: rule
    for kinds, rule in {
        # Where it came from. Any instruction may say that.
        "!dbg !annotation !pcsections": _Rule(_always, _always, True),
        "!nosanitize": _Rule(_always, _if_shared, True),
        # Which one it is, among its kind.
        "!DIAssignID !srcloc !heapallocsite !llvm.loop": _Rule(_never, _always, True),
        # How likely each outcome is.
        "!prof !unpredictable": _Rule(_if_same_choice, _always, True),
        # If these are false, the result is poison or less exact, which harms only its users.
        "!range !nonnull !align !nofpclass !fpmath": _Rule(_never, _if_shared, True),
        # If these are false, the behavior is undefined.
        "!noundef !dereferenceable !dereferenceable_or_null !callees !invariant.load "
        "!invariant.group !tbaa !tbaa.struct !alias.scope !noalias !noalias.addrspace "
        "!llvm.access.group !llvm.mem.parallel_loop_access": _Rule(_never, _if_shared, False),
        # How to access memory.
        "!nontemporal !mmra": _Rule(_never, _if_shared, False),
    }.items()
    for kind in kinds.split()
}
_UNKNOWN = _Rule(_never, _never, False)

# Attributes of a call's result and arguments

_UNDEFINED_IF_FALSE = frozenset({"noundef", "dereferenceable", "dereferenceable_or_null"})
_POISON_IF_FALSE = frozenset({"nonnull", "range", "nofpclass"})
_PASSED_IN_MEMORY = frozenset({"byval", "byref", "sret", "inalloca", "preallocated"})
_HOW_TO_PASS = _PASSED_IN_MEMORY | (
    {"zeroext", "signext", "noext", "inreg", "nest", "alignstack", "addrspace"}
    | {"elementtype", "immarg", "swiftself", "swiftasync", "swifterror"}
)
"""These promise nothing, and the call would be another without them."""

# Attributes of a function

_OF_EVERY_PART = (
    *("nounwind", "mustprogress", "convergent", "noduplicate", "null_pointer_is_valid"),
    *("strictfp", "denormal_fpenv", "vscale_range", "noimplicitfloat", "noredzone", "uwtable"),
    *("optsize", "minsize", "optnone", "optdebug", "optforfuzzing", "hot", "cold", "nonlazybind"),
    *("alwaysinline", "inlinehint", "noinline", "nooutline", "noprofile", "skipprofile"),
    *("ssp", "safestack", "shadowcallstack", "speculative_load_hardening", "fn_ret_thunk_extern"),
    *("sanitize_", "nosanitize_", "disable_sanitizer_instrumentation"),
    '"',
)
"""How those start that say how to compile any part of it. The quoted ones are the target's."""

_OF_THE_WHOLE = (
    *('"thunk"', '"interrupt"', '"signal"', '"cmse_', '"aarch64_', '"wasm-', '"hlsl.', '"kernel"'),
    *('"alloc-', '"dontcall-', '"modular-format"', '"coroutine.', '"vector-function-', '"_ZGV'),
)
"""The exceptions among the quoted ones. They say how it is called, or what a call of it does."""


# The edits


def derive(new: Instruction, models: Sequence[Instruction]) -> None:
    """Give `new` what stays true of the first of its `models`."""
    model = models[0]
    for kind, node in model.metadata or ():
        if _RULES.get(kind, _UNKNOWN).derive(new, model, kind):
            new.metadata = with_attachment(new.metadata, kind, attached(new.metadata, kind) or node)
    if new.opcode in opcodes.MEMORY_TRANSFERS and new.details is None:
        new.details = CallDetails(arguments=tuple(_alignments(new, models)))


def merge(kept: Instruction, removed: Instruction) -> None:
    """Leave `kept` with what is true for the users of `removed` as well."""
    kinds = [kind for kind, _ in kept.metadata or ()]
    kinds = [kind for kind in kinds if _RULES.get(kind, _UNKNOWN).merge(kept, removed, kind)]
    kept.metadata = only(kept.metadata, kinds)
    if isinstance(site := kept.details, CallDetails):
        other = removed.details if isinstance(removed.details, CallDetails) else PLAIN_CALL
        # Promises about arguments go by position, so they do not match if those are commuted.
        theirs = dict(enumerate(other.arguments)) if kept.operands == removed.operands else {}
        kept.details = site._replace(
            prefix=_common(site.prefix, other.prefix),
            arguments=tuple(
                _common(own, theirs.get(index, ())) for index, own in enumerate(site.arguments)
            ),
        )


def speculate(instruction: Instruction) -> None:
    """Forget what was known only in the old place, and is undefined behavior if false."""
    kinds = [kind for kind, _ in instruction.metadata or () if _RULES.get(kind, _UNKNOWN).speculate]
    instruction.metadata = only(instruction.metadata, kinds)
    if isinstance(site := instruction.details, CallDetails):
        instruction.details = _without(_UNDEFINED_IF_FALSE, site)


def drop_location(instruction: Instruction, table: MetadataTable) -> None:
    """Its old line would make a debugger jump. But a call needs a scope in case it is inlined."""
    if attached(instruction.metadata, "!dbg") is None:
        return
    scope = attached(heading_of(instruction.block.function).metadata, "!dbg")
    is_call = instruction.opcode in syntax.CALLS
    may_be_inlined = is_call and intrinsics.base_name(instruction.operands[0]) is None
    location = table.add(line_zero(scope)) if scope and may_be_inlined else None
    instruction.metadata = with_attachment(instruction.metadata, "!dbg", location)


def retarget(branch: Instruction, targets: Sequence[Block]) -> None:
    """Weights go by position, so they are lost when edges come, go or change places."""
    old = branch.blocks
    if len(targets) != len(old) or (tuple(targets) != old and set(targets) == set(old)):
        branch.metadata = with_attachment(branch.metadata, "!prof", None)


def separate_scopes(copies: Mapping[Any, Any]) -> None:
    """A noalias scope that is declared again promises nothing about accesses under its old self."""
    pairs = [pair for pair in copies.items() if isinstance(pair[1], Instruction)]
    callees = (copy.operands[0] for _, copy in pairs if copy.opcode == "call")
    if "experimental.noalias.scope.decl" not in map(intrinsics.base_name, callees):
        return
    affected = [copy for _, copy in pairs]
    if not any(isinstance(each, Block) for each in copies):
        # A part of a block is copied in order to rotate it: the original then follows what it led.
        affected += [original for original, _ in pairs]
    for instruction in affected:
        for kind in ("!alias.scope", "!noalias"):
            instruction.metadata = with_attachment(instruction.metadata, kind, None)


def fitted_to_caller(site: CallDetails, call: Instruction) -> CallDetails:
    """The details of a call that a pass made. In a `strictfp` function, every call says so."""
    if call.parent is None:
        return site
    caller = call.parent.function
    is_strict = "strictfp" in expand_groups(heading_of(caller).attributes, caller.module.details)
    return site._replace(attributes=(*site.attributes, "strictfp")) if is_strict else site


def outlined_attributes(function: Function) -> Attributes:
    """The attributes of a new function that holds a part of `function`."""
    return Attributes(
        {
            name: value
            for name, value in function.attributes.items()
            if name.startswith(_OF_EVERY_PART) and not name.startswith(_OF_THE_WHOLE)
        }
    )


def essential_details(instruction: Instruction) -> Hashable:
    """Its `details` without the promises that `merge` can drop; None if none remain."""
    site: CallDetails | None = instruction.details
    if not isinstance(site, CallDetails):
        return site
    if instruction.opcode in intrinsics.NEUTRAL:
        return site.arguments if any(site.arguments) else None
    site = _without(_UNDEFINED_IF_FALSE | _POISON_IF_FALSE, site)
    site = site._replace(
        tail="", is_new=False, arguments=site.arguments if any(site.arguments) else ()
    )
    return None if site == PLAIN_CALL else site


def _name(attribute: str) -> str:
    return re.split(r"[ (]", attribute, maxsplit=1)[0]


def _without(names: frozenset[str], site: CallDetails) -> CallDetails:
    def rest(attributes: Words) -> Words:
        return tuple(word for word in attributes if _name(word) not in names)

    return site._replace(prefix=rest(site.prefix), arguments=tuple(map(rest, site.arguments)))


def _common(own: Words, other: Words) -> Words:
    """Those of `own` that `other` has too, or that say how the value is passed."""
    is_in_memory = not _PASSED_IN_MEMORY.isdisjoint(map(_name, own))
    needed = _HOW_TO_PASS | {"align"} if is_in_memory else _HOW_TO_PASS
    allowed = (*other, *calling_convention(own))
    return tuple(word for word in own if word in allowed or _name(word) in needed)


def _alignments(transfer: Instruction, accesses: Sequence[Instruction]) -> list[Words]:
    """What the writer, and then any reader, say about the addresses of a memset or copy."""
    alignments: list[Words] = []
    for index, access in enumerate(accesses[: 1 if transfer.opcode == "memset" else 2]):
        if access.opcode in opcodes.MEMORY_TRANSFERS:
            arguments = (access.details or PLAIN_CALL).arguments
            words = arguments[index] if index < len(arguments) else ()
            alignments.append(tuple(word for word in words if _name(word) == "align"))
        else:
            alignments.append((f"align {access.alignment}",) if access.alignment else ())
    return alignments
