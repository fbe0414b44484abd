"""Checking that a pass edited only what it was given, and admitted what it edited."""

from typing import Any

from looppm import ir
from looppm.analyses import Loop
from looppm.analyses.orders import depth_first_search
from looppm.core import events
from looppm.core.errors import VerificationError
from looppm.core.host import block_name
from looppm.core.level import Level
from looppm.core.preserved import AnalysisSet
from looppm.core.proxies import FunctionProxy
from looppm.pipeline.fingerprint import Fingerprint, Step

Change = tuple[Fingerprint, Fingerprint]
"""A function before and after."""


def check_own_function(event: events.PassReturned, changes: list[Change]) -> None:
    """A function or loop pass may edit only its own function."""
    if event.function is None:
        return
    for before, _ in changes:
        if before.function is not event.function:
            other = event.analyses.context.function_name(before.function)
            raise VerificationError(
                f"{event.pass_.name} on {event.where} edited another function, {other}, whose "
                "cached results will not hear of it.\nMake it a module pass, or leave the other "
                "function until the pass is run on that."
            )


def check_function_list(
    event: events.PassReturned, added: list[Fingerprint], removed: list[Fingerprint]
) -> None:
    """Only a module or call-graph pass may define or remove a function. Any may declare one."""
    context = event.analyses.context
    if event.level is Level.CGSCC:
        return
    if event.level is not Level.MODULE:
        defined = [each for each in added if each.entry is not None]
        if defined or removed:
            function = (defined or removed)[0].function
            raise VerificationError(
                f"{event.pass_.name} on {event.where} {'added' if defined else 'removed'} function "
                f"{context.function_name(function)}, while an adaptor is walking the "
                "module's functions.\nMake it a module pass."
            )
    elif event.preserved.is_preserved(FunctionProxy, AnalysisSet.ALL_MODULE):
        for each in removed:
            if any(unit is each.function for _, unit in event.analyses.inside(event.unit)):
                raise VerificationError(
                    f"{event.pass_.name} removed function {context.function_name(each.function)}, "
                    "but claims to preserve function-proxy, so its results stay cached.\nCall "
                    "analyses.inner(module).clear(function) first, or return "
                    "PreservedAnalyses.none()."
                )


def check_admitted(event: events.PassReturned, change: Change) -> None:
    """A pass that edited a function must let that function's results be asked."""
    before, after = change
    preserved, host = event.preserved, event.analyses.host
    if event.level is Level.MODULE and not preserved.is_preserved(
        FunctionProxy, AnalysisSet.ALL_MODULE
    ):
        return
    function = event.analyses.context.function_name(before.function)
    culprit = f"{event.pass_.name} on {event.where} changed"
    instead = "loop_standard()" if event.level is Level.LOOP else "none()"
    if preserved.is_set_preserved(AnalysisSet.ALL_FUNCTION):
        blocks = [block for block in before.changed_blocks(after) if block in after.code]
        place = f"block {block_name(host, after.function, blocks[0])} of " if blocks else ""
        raise VerificationError(
            f"{culprit} {place}function {function}, but claims to preserve {preserved}, so no "
            f"result for that function will be recomputed.\nReturn PreservedAnalyses.{instead} "
            "after an edit, and all() only when nothing changed."
        )
    if preserved.is_set_preserved(AnalysisSet.CFG) and not before.has_same_edges(after):
        raise VerificationError(
            f"{culprit} the edges of function {function}, but claims to preserve the CFG.\n"
            "Leave AnalysisSet.CFG out of the preserved set when any block or edge changes."
        )


def check_module_admitted(event: events.PassReturned) -> None:
    """A module pass that edited anything must let the module's results be asked."""
    if event.preserved.is_set_preserved(AnalysisSet.ALL_MODULE):
        raise VerificationError(
            f"{event.pass_.name} changed the module, but claims to preserve {event.preserved}, so "
            "no result for the module will be recomputed.\nReturn PreservedAnalyses.none() after "
            "an edit, and all() only when nothing changed."
        )


def editable_blocks_of(loop: Loop) -> set[Any]:
    """The blocks that a pass on `loop` may edit: its whole nest, and the blocks that border it."""
    nest = loop.outermost
    return {*nest.blocks, *nest.entering_blocks, *nest.exit_blocks}


def check_own_nest(event: events.PassReturned, change: Change, editable: set[Any]) -> None:
    """A loop pass may edit other blocks only to replace the values that its nest gives them.

    It may also add stack slots to the entry block, which change nothing that another loop does.
    """
    before, after = change
    outside = [b for b in before.changed_blocks(after) if b in before.code and b not in editable]
    if not outside:
        return
    own = {
        value for block in editable for step in before.code.get(block, ()) for value in step.results
    }
    reachable = depth_first_search(after.entry, after.successors.__getitem__).numbers
    for block in filter(reachable.__contains__, outside):
        has_same_edges = before.successors[block] == after.successors[block]
        old, new = before.code[block], after.code[block]
        if block is after.entry:
            new = _without_new_slots(new, old)
        if not has_same_edges or not _is_same_code(old, new, own):
            name = block_name(event.analyses.host, after.function, block)
            raise VerificationError(
                f"{event.pass_.name} on {event.where} edited block {name}, which is not in that "
                "loop's nest, nor its preheader or an exit. Other loops' results will not hear of "
                "it.\nMake it a function pass, or keep the edit within the nest."
            )


def _without_new_slots(code: list[Step], earlier: list[Step]) -> list[Step]:
    known = {step.results for step in earlier if _is_slot(step)}
    return [step for step in code if not _is_slot(step) or step.results in known]


def _is_slot(step: Step) -> bool:
    match step.results:
        case [ir.Instruction(opcode="alloca", operands=[])]:
            return True
    return False


def _is_same_code(before: list[Step], after: list[Step], replaceable: set[Any]) -> bool:
    # Phis are exempt, since they change with the edges that leave the nest's exits.
    old, new = ([step for step in code if not step.is_phi] for code in (before, after))
    return len(old) == len(new) and all(
        (was.kind, was.results, len(was.operands)) == (now.kind, now.results, len(now.operands))
        and all(a == b or a in replaceable for a, b in zip(was.operands, now.operands, strict=True))
        for was, now in zip(old, new, strict=True)
    )
