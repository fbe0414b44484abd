"""Checking that the call graph keeps up with the passes that run while it is being walked.

Building a fresh graph after each pass would take quadratic time. So only the functions that a pass
was given, or was seen to edit, are read again; the whole graph is compared when the walk ends.
"""

from typing import Any

from looppm.analyses import CallGraph, CallGraphAnalysis
from looppm.analyses.calls.graph import functions_used_by
from looppm.checks.claims.watch import States
from looppm.core import events
from looppm.core.errors import VerificationError
from looppm.core.level import Level
from looppm.core.preserved import AnalysisSet
from looppm.pipeline.fingerprint import Fingerprint

_Edges = tuple[set[int], set[int]]
"""The identities of a function's callees, and of all that it calls or mentions."""


class CallLedger:
    """The functions that one call-graph or function pass was given, and their edges then."""

    def __init__(self, event: events.PassStarted, graph: CallGraph[Any]) -> None:
        self._context, self._graph = event.analyses.context, graph
        functions = event.unit.functions if event.level is Level.CGSCC else [event.unit]
        self._before = {id(each): (each, self._edges(each)) for each in functions}

    def check(
        self, event: events.PassReturned, edited: list[Fingerprint], admitted: States
    ) -> None:
        """`admitted` has the functions that the pass invalidated by itself, as they were then."""
        self._check_claim(event)
        for state in edited:
            self._check_edit(event, state.function, admitted.get(id(state.function)) is state)

    def _check_claim(self, event: events.PassReturned) -> None:
        """The managers read a function again only if the claim says that they must."""
        preserved = event.preserved
        if event.level is Level.CGSCC:
            is_followed = not preserved.are_all_preserved
        else:
            is_followed = not preserved.is_preserved(CallGraphAnalysis, AnalysisSet.ALL_MODULE)
        for function, edges in () if is_followed else self._before.values():
            if self._is_outdated(function) and self._edges(function) != edges:
                raise VerificationError(
                    f"{event.pass_.name} on {event.where} changed what {self._name(function)} "
                    f"calls or mentions, but claims to preserve {preserved}, so the call graph "
                    "will not hear of it.\nReturn PreservedAnalyses.none() after such an edit."
                )

    def _check_edit(self, event: events.PassReturned, function: Any, is_admitted: bool) -> None:
        """A pass that edits a function outside its component must do the bookkeeping itself."""
        if event.level is not Level.CGSCC or id(function) in self._before:
            return
        culprit = f"{event.pass_.name} on {event.where} edited {self._name(function)}"
        if not is_admitted:
            raise VerificationError(
                f"{culprit}, which is outside its component, so that function's cached results "
                "will not hear of it.\nAfter the edit, call analyses.inner(component).invalidate("
                "function, PreservedAnalyses.none()) and updater.sync([function])."
            )
        if self._is_outdated(function):
            raise VerificationError(
                f"{culprit}, which is outside its component, and changed what it calls or "
                "mentions.\nCall updater.sync([function]), so that the call graph hears of it."
            )

    def _is_outdated(self, function: Any) -> bool:
        if function not in self._graph:
            return False
        callees = set(map(id, self._graph.callees(function)))
        used = callees | set(map(id, self._graph.references(function)))
        return (callees, used) != self._edges(function)

    def _edges(self, function: Any) -> _Edges:
        host, module = self._context.host, self._context.module
        used = functions_used_by(host, module, function)
        defined = {id(each) for each in used if host.entry(each) is not None}
        return defined & set(map(id, host.callees(module, function))), defined

    def _name(self, function: Any) -> str:
        return f"function {self._context.function_name(function)}"
