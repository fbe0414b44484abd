"""What a function does with the pointers that it is given, and whether it returns a new one.

Algorithm: follow the uses of a pointer, and of those derived from it. Passing it within the
component counts as nothing at first; afterward each parameter inherits from those it is passed to.
"""

from collections import defaultdict
from enum import Flag, auto

from looppm.analyses import AliasAnalysis, Reach
from looppm.core.analysis_manager import AnalysisManager
from looppm.ir import (
    Argument,
    Attributes,
    Captures,
    Function,
    FunctionType,
    Instruction,
    NullConstant,
    PointerType,
    Poison,
    Undef,
    Value,
    opcodes,
)
from looppm.ir.calls import direct_callee
from looppm.passes.ipo.function_attrs.summary import is_call_within


class _Use(Flag):
    NONE = 0
    READ = auto()
    WRITTEN = auto()
    COMPARED = auto()
    RETURNED = auto()
    KEPT = auto()
    """A copy goes where it cannot be followed, so anything may be done with it."""


_DERIVATIONS = frozenset({"getelementptr", "bitcast", "addrspacecast", "phi", "select"})
_ACCESSES = opcodes.MEMORY_TRANSFERS | opcodes.LIFETIME_MARKERS | {"load", "store"}
_ADDRESS = frozenset({"address", "address_is_null"})
_ACCESS_NAMES = {_Use.NONE: "readnone", _Use.READ: "readonly", _Use.WRITTEN: "writeonly"}


def mark_parameters(functions: list[Function]) -> None:
    """Add `captures`, and `readnone`, `readonly` or `writeonly`, to a component's parameters."""
    component = set(functions)
    uses: dict[Argument, _Use] = {}
    givers = defaultdict(list)
    for parameter in (each for function in functions for each in function.arguments):
        if isinstance(parameter.type, PointerType):
            uses[parameter], receivers = _uses_of(parameter, component)
            for receiver in receivers:
                givers[receiver].append(parameter)
    pending = list(uses)
    while pending:
        receiver = pending.pop()
        # What the receiver returns is not followed in the giver.
        inherited = _Use.KEPT if _Use.RETURNED in uses[receiver] else uses[receiver]
        for giver in givers[receiver]:
            if inherited not in uses[giver]:
                uses[giver] |= inherited
                pending.append(giver)
    for parameter, use in uses.items():
        if (new := _improved(parameter.attributes, use)) != parameter.attributes:
            parameter.attributes = new


def mark_new_results(functions: list[Function], analyses: AnalysisManager) -> None:
    """Add `noalias` to the results of a component that only returns memory it has just obtained."""
    candidates = [each for each in functions if isinstance(each.signature.result, PointerType)]
    if all(_returns_new_memory(each, candidates, analyses) for each in candidates):
        for function in candidates:
            if "noalias" not in function.result_attributes:
                function.result_attributes = function.result_attributes.with_("noalias")


def _returns_new_memory(
    function: Function, assumed: list[Function], analyses: AnalysisManager
) -> bool:
    aliasing = analyses.get_result(AliasAnalysis, function)

    def is_new(origin: Value) -> bool:
        if not isinstance(origin, Instruction) or origin.opcode not in function.dialect.calls:
            return isinstance(origin, NullConstant | Undef | Poison)
        is_allocation = aliasing.pointee(origin).is_owned or direct_callee(origin) in assumed
        return is_allocation and _Use.KEPT not in _uses_of(origin, set())[0]

    returns = (each.terminator for each in function.blocks if each.terminator.opcode == "ret")
    return all(all(map(is_new, aliasing.underlying_objects(ret.operands[0]))) for ret in returns)


def _improved(attributes: Attributes, use: _Use) -> Attributes:
    if _Use.KEPT in use or not attributes.keys().isdisjoint(("inalloca", "preallocated")):
        return attributes
    if _Use.COMPARED not in use and _Use.RETURNED not in use:
        attributes = attributes.with_("captures", Captures())
    elif _Use.RETURNED not in use and "captures" not in attributes:
        address = frozenset({"address"})
        attributes = attributes.with_("captures", Captures(address, address))
    access = use & (_Use.READ | _Use.WRITTEN)
    for allowed, name in _ACCESS_NAMES.items():
        if name in attributes:
            access &= allowed
    if access not in _ACCESS_NAMES:
        return attributes
    outdated = [*_ACCESS_NAMES.values(), *(() if access else ("writable", "initializes"))]
    if access is _Use.READ:
        outdated.append("writable")
    return attributes.without(*outdated).with_(_ACCESS_NAMES[access])


def _uses_of(root: Argument | Instruction, component: set[Function]) -> tuple[_Use, list[Argument]]:
    """What is done with `root`, and the parameters of `component` that it is passed to."""
    use, receivers = _Use.NONE, []
    pending, seen = [root], {root}
    for pointer in pending:
        for user in pointer.users:
            if user.opcode in _DERIVATIONS and isinstance(user.type, PointerType):
                pending += [] if user in seen else [user]
                seen.add(user)
            elif is_call_within(user, component) and _is_only_an_argument(pointer, user):
                callee = user.operands[0]
                assert isinstance(callee, Function)
                pairs = zip(user.operands[1:], callee.arguments, strict=False)
                receivers += [parameter for argument, parameter in pairs if argument is pointer]
            else:
                use |= _use_by(user, pointer)
            if _Use.KEPT in use:
                return use, []
    return use, receivers


def _use_by(user: Instruction, pointer: Value) -> _Use:
    dialect = user.block.function.dialect
    if user.opcode in ("icmp", "ret"):
        return _Use.COMPARED if user.opcode == "icmp" else _Use.RETURNED
    if user.opcode in _ACCESSES and not dialect.pointers.may_capture(user, pointer):
        use = _Use.NONE
    elif user.opcode in dialect.calls and _is_only_an_argument(pointer, user):
        use = _captures_by(user, pointer)
    else:
        return _Use.KEPT
    if user.opcode == "load" and not user.effects.is_ordered:
        return _Use.READ
    read, written = dialect.pointers.footprint(user)
    for access, region in ((_Use.READ, read), (_Use.WRITTEN, written)):
        is_named = any(location.pointer is pointer for location in region.locations)
        if is_named or region.reach is Reach.EVERYTHING:
            use |= access
    return use


def _is_only_an_argument(pointer: Value, call: Instruction) -> bool:
    """Whether it is not the callee, nor among the variable arguments, nor in a bundle."""
    assert isinstance(call.element_type, FunctionType)
    count = len(call.element_type.parameters)
    return pointer is not call.operands[0] and pointer not in call.operands[1 + count :]


def _captures_by(call: Instruction, pointer: Value) -> _Use:
    callee, use = direct_callee(call), _Use.NONE
    for index, argument in enumerate(call.operands[1:]):
        if argument is not pointer:
            continue
        inherited = callee.arguments[index].attributes if callee else {}
        promises = {**inherited, **call.argument_attributes(index)}
        captures = Captures() if "byval" in promises else promises.get("captures")
        if not isinstance(captures, Captures) or "returned" in promises:
            return _Use.KEPT
        if parts := captures.kept | captures.returned:
            use |= _Use.COMPARED if parts <= _ADDRESS else _Use.KEPT
    return use
