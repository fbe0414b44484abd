"""function-attrs: sum up what a function does, so that its callers need not assume the worst.

    define @square(%x) {                define @square(%x) memory(none) nounwind willreturn {
      ret (mul %x, %x)          ->        ret (mul %x, %x)
    }                                   }

Other passes can then merge, hoist or delete a call of it, and keep values in registers across one.

Callees are visited first, so their attributes are there to build on. Within a component the pass is
optimistic: if nothing *but* the calls among its functions may throw, for instance, then nothing
does. That reasoning fails for `willreturn`, since those calls may go on forever.

Nothing is concluded from a body that the linker may replace. Even another copy of the same inline
function may do more than this one, from which the optimizer has removed a load.
"""

from looppm.analyses import (
    AliasAnalysis,
    CallGraph,
    CallGraphAnalysis,
    Component,
    depth_first_search,
)
from looppm.cgscc.updater import CGSCCUpdater
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import cgscc_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.ir import Attributes, Block, Function, Instruction, ModRef
from looppm.ir.calls import calls_in, direct_callee
from looppm.ir.dialect import SsaCore
from looppm.passes.ipo.function_attrs import pointers
from looppm.passes.ipo.function_attrs.summary import Summary, summarize


@cgscc_pass("function-attrs", needs=[SsaCore], class_name="PostOrderFunctionAttrsPass")
def function_attrs(
    component: Component[Function],
    analyses: AnalysisManager,
    graph: CallGraph[Function],
    updater: CGSCCUpdater[Function],
    *,
    skip_non_recursive_function_attrs: bool = False,
) -> PreservedAnalyses:
    """Infer what functions do to memory and to their pointers, and whether they throw or return.

    In an IR without attributes, the findings go to `dialect.call_effects`. With
    skip-non-recursive-function-attrs, a function that is not recursive gets only the attributes of
    its parameters.
    """
    for function in component:
        if reason := _obstacle(function):
            analyses.remarks.declined(function, because=reason)
            return PreservedAnalyses.all()
    functions, inner = component.functions, analyses.inner(component)
    before = list(map(_findings, functions))
    if functions[0].dialect.annotations.has_attributes:
        pointers.mark_parameters(functions)
    if component.is_recursive or not skip_non_recursive_function_attrs:
        _sum_up(functions, inner)
    changed = [f for f, old in zip(functions, before, strict=True) if _findings(f) != old]
    if not changed:
        return PreservedAnalyses.all()
    for function in changed:
        analyses.remarks.applied(function, _describe(function), kind="learned what a call does")
    callers = (caller for function in changed for caller in graph.users(function))
    kept = PreservedAnalyses.none().preserve_set(AnalysisSet.CFG).abandon(AliasAnalysis)
    for function in dict.fromkeys([*changed, *callers]):
        inner.invalidate(function, kept)
    untouched = PreservedAnalyses.none().preserve_set(AnalysisSet.ALL_FUNCTION)
    return untouched.preserve(CallGraphAnalysis)


def _obstacle(function: Function) -> str | None:
    if function.may_be_replaced:
        return "the linker may choose another body for it"
    for name in ("optnone", "naked", "presplitcoroutine"):
        if name in function.attributes:
            return f"it is marked {name}"
    return None


def _sum_up(functions: list[Function], analyses: AnalysisManager) -> None:
    summary, dialect = summarize(functions, analyses), functions[0].dialect
    if not dialect.annotations.has_attributes:
        dialect.call_effects.update(dict.fromkeys(functions, summary.effects))
        return
    for function in functions:
        _mark_function(function, summary, is_alone=len(functions) == 1)
    pointers.mark_new_results(functions, analyses)


def _findings(function: Function) -> object:
    own = (function.attributes, function.result_attributes)
    parameters = [each.attributes for each in function.arguments]
    return own, parameters, function.dialect.call_effects.get(function)


def _mark_function(function: Function, summary: Summary, *, is_alone: bool) -> None:
    old, effects = function.attributes, summary.effects
    memory = old.memory & summary.memory
    must_return = "mustprogress" in old and ModRef.WRITE not in memory.overall
    found = Attributes(
        memory=memory != old.memory and memory,
        nounwind=not effects.may_throw,
        nosync=not effects.is_ordered and not effects.is_convergent,
        willreturn=must_return or not effects.may_not_return,
        noreturn=not _can_return(function),
        norecurse=is_alone and all(map(_cannot_call_back, calls_in(function))),
    )
    if (new := Attributes({**old, **found})) != old:
        function.attributes = new
    for parameter in () if ModRef.WRITE in memory.arguments else function.arguments:
        if "writable" in parameter.attributes:  # LLVM takes the two for a contradiction.
            parameter.attributes = parameter.attributes.without("writable")


def _can_return(function: Function) -> bool:
    def is_stuck(block: Block) -> bool:
        return any(each.opcode == "call" and function.dialect.never_returns(each) for each in block)

    assert function.entry is not None
    search = depth_first_search(function.entry, lambda b: () if is_stuck(b) else b.successors)
    return any(b.terminator.opcode == "ret" and not is_stuck(b) for b in search.postorder)


def _cannot_call_back(call: Instruction) -> bool:
    """A `norecurse` callee is on no cycle of calls, so it cannot lead back to its caller."""
    callee = direct_callee(call)
    if callee is None:
        return False
    return ("nocallback" if callee.entry is None else "norecurse") in callee.attributes


def _describe(function: Function) -> str:
    attributes, effects = function.attributes, function.dialect.call_effects.get(function)
    access = attributes.memory.overall
    facts = {
        "read memory": effects.reads if effects else ModRef.READ in access,
        "write memory": effects.writes if effects else ModRef.WRITE in access,
        "throw": effects.may_throw if effects else "nounwind" not in attributes,
        "fail to return": effects.may_not_return if effects else "willreturn" not in attributes,
    }
    ruled_out = [what for what, is_possible in facts.items() if not is_possible]
    return f"a call cannot {' or '.join(ruled_out)}" if ruled_out else "has been summed up"
