"""The slips of a call-graph pass that are cheap to notice, and so are errors in every run.

The checker finds the rest: edits to other components, and changed calls that no claim admits.
"""

from typing import Any

from looppm.analyses.calls.graph import functions_used_by
from looppm.core.context import Context
from looppm.core.errors import ContractError
from looppm.core.store import ResultStore


def require_present(analyses: ResultStore, culprit: str, functions: list[Any]) -> None:
    """The functions that the call graph has must still be in the module, with their bodies."""
    context = analyses.context
    for function in (each for each in functions if not _is_defined(context, each)):
        raise ContractError(
            f"{culprit} removed function {context.function_name(function)} or its body, but the "
            "call graph still has it. Call updater.mark_function_as_deleted(function) first."
        )


def require_deleted(analyses: ResultStore, culprit: str, function: Any, users: list[Any]) -> None:
    """A function that was marked as deleted must be gone, and its former `users` done with it."""
    context = analyses.context
    marked = f"{culprit} marked function {context.function_name(function)} as deleted"
    for user in users:
        if any(each is function for each in functions_used_by(context.host, context.module, user)):
            raise ContractError(
                f"{marked}, but {context.function_name(user)} still uses it. Delete a function "
                "only when graph.users(function) has none that stays."
            )
    if context.host.entry(function) is not None and _has_usual_name(context, function):
        raise ContractError(f"{marked}, but left it in the module. Remove it before returning.")


def _is_defined(context: Context, function: Any) -> bool:
    # The slow search is for a function that was renamed.
    is_member = _has_usual_name(context, function) or any(
        each is function for each in context.functions(context.module)
    )
    return is_member and context.host.entry(function) is not None


def _has_usual_name(context: Context, function: Any) -> bool:
    return context.host.functions(context.module).get(context.function_name(function)) is function
