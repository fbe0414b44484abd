"""lower-expect and lower-constant-intrinsics: remove the calls that only speak to the compiler.

    %likely = call @llvm.expect.i1(%test, true)
    br %likely, %then, %else                        ->      br %test, %then, %else, !prof {2000, 1}

The first runs early, since such a call hides its argument from every other pass. The second runs
late, since it answers "unknown" to whatever inlining and folding have not settled by then.
"""

from collections.abc import Iterator

from looppm.analyses import Address, AliasAnalysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import (
    TRUE,
    FloatConstant,
    Function,
    Instruction,
    IntegerConstant,
    NullConstant,
    constant_of,
)
from looppm.ir.dialect import SsaCore

_LIKELY, _UNLIKELY = 2000, 1
_CERTAIN = (1 << 31) - 2
"""The weight that stands for a probability of one."""


@function_pass("lower-expect", needs=[SsaCore], class_name="LowerExpectIntrinsicPass")
def lower_expect(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Turn `llvm.expect` into weights on the branches and switches that test its result."""
    calls = _calls_of(function, "llvm.expect.")
    for call in calls:
        for branch, index in list(_expected_edges(call)):
            count = len(branch.blocks)
            likely, unlikely = _weights(call, count)
            branch.branch_weights = [likely if each == index else unlikely for each in range(count)]
        analyses.remarks.applied(call, "replaced by its argument")
        call.replace_with(call.operands[1])
    return _preserved_after(calls)


@function_pass(
    "lower-constant-intrinsics", needs=[SsaCore], class_name="LowerConstantIntrinsicsPass"
)
def lower_constant_intrinsics(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Answer `llvm.is.constant` and `llvm.objectsize`. It leaves the branches to simplifycfg."""
    calls = _calls_of(function, "llvm.is.constant.", "llvm.objectsize.")
    for call in calls:
        if len(call.operands) == 2:
            is_number = isinstance(call.operands[1], IntegerConstant | FloatConstant | NullConstant)
            answer = constant_of(call.type, is_number)
        else:
            address = analyses.get_result(AliasAnalysis, function).address_of(call.operands[1])
            size, wants_lower_bound = _bytes_from(address, function), call.operands[2] == TRUE
            unknown = 0 if wants_lower_bound else -1
            answer = constant_of(call.type, unknown if size is None else size)
        analyses.remarks.applied(call, "replaced by its answer")
        call.replace_with(answer)
    return _preserved_after(calls)


def _calls_of(function: Function, *prefixes: str) -> list[Instruction]:
    calls = (each for each in function.instructions() if each.opcode == "call")
    return [
        call
        for call in calls
        if isinstance(callee := call.operands[0], Function) and callee.name.startswith(prefixes)
    ]


def _preserved_after(calls: list[Instruction]) -> PreservedAnalyses:
    return (
        PreservedAnalyses.none().preserve_set(AnalysisSet.CFG) if calls else PreservedAnalyses.all()
    )


def _expected_edges(call: Instruction) -> Iterator[tuple[Instruction, int]]:
    """Each terminator that the call decides, and which of its edges it is expected to take."""
    expected = call.operands[2]
    for user in call.users if isinstance(expected, IntegerConstant) else ():
        match user.opcode, user.operands:
            case "br", _:
                yield user, 0 if expected == TRUE else 1
            case "switch", [_, *cases]:
                yield user, cases.index(expected) + 1 if expected in cases else 0
            case "icmp", [_, IntegerConstant() as other] if user.predicate in ("eq", "ne"):
                holds = (other == expected) == (user.predicate == "eq")
                yield from ((each, 0 if holds else 1) for each in user.users if each.opcode == "br")


def _weights(call: Instruction, edges: int) -> tuple[int, int]:
    """That of the expected edge, and that of each other."""
    match call.operands[3:]:
        case [FloatConstant(value=chance)] if 0 <= chance <= 1:
            rest = (1 - chance) / max(edges - 1, 1)
            return round(chance * _CERTAIN) + 1, round(rest * _CERTAIN) + 1
    return _LIKELY, _UNLIKELY


def _bytes_from(address: Address, function: Function) -> int | None:
    """How many bytes lie between `address` and the end of its object."""
    size = function.dialect.pointers.pointee(address.base).size
    if size is None or address.strides:
        return None
    return size - address.constant if 0 <= address.constant <= size else 0
