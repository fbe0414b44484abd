"""`looppm.run`: bind a pipeline to a module and its host, and run it."""

from collections.abc import Iterable, Mapping
from typing import Any

from looppm.bridges.bridge import Bridge
from looppm.core import events
from looppm.core.analysis import AnalysisLike
from looppm.core.budget import Budget
from looppm.core.context import checked_listeners
from looppm.core.errors import HostError
from looppm.core.events import Listener
from looppm.core.host import Host, lack, require_methods
from looppm.core.level import Level
from looppm.core.pass_manager import ModulePassManager
from looppm.core.passes import Pass, as_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.hosts import SsaHost, default_host, is_xdsl_host
from looppm.levels import AnalysisManagers, nest_into
from looppm.pipeline.binding import bind
from looppm.pipeline.parser import parse_pipeline


def run(
    pipeline: Any,
    module: Any,
    *,
    host: Host | Bridge | None = None,
    passes: Iterable[Any] = (),
    analyses: Iterable[AnalysisLike[Any]] = (),
    listeners: Iterable[Listener] = (),
    managers: AnalysisManagers | None = None,
    budget: Budget | None = None,
) -> PreservedAnalyses:
    """Run `pipeline` on `module`, editing it in place, and return what was preserved.

    `pipeline` is `-passes=` text, or a pass or manager of any level. `passes` and `analyses` lend
    their names to the text. `host` is a host or a bridge for your own IR. Each listener is called
    with every event. `managers` keeps the cached results from one run to the next.
    """
    root = as_pipeline(pipeline, passes, analyses)
    managers = managers or AnalysisManagers()
    given: Any = managers.host if host is None else host
    host = _default_for(module) if given is None else given
    require_host(host, module)
    if isinstance(host, Bridge):
        return _run_on_bridge(root, module, host, managers, listeners, budget)
    return _run_on_host(root, module, host, managers, listeners, budget)


def _run_on_bridge(
    root: Pass,
    module: Any,
    bridge: Bridge,
    managers: AnalysisManagers,
    listeners: Iterable[Listener],
    budget: Budget | None,
) -> PreservedAnalyses:
    # Most runs have no bridge, and do not pay for importing this.
    from looppm.bridges.crossing import Crossing
    from looppm.bridges.own_passes import with_own_passes

    crossing = Crossing(module, bridge)
    if bridge.host is not None:
        root = with_own_passes(root, crossing)
    context = managers.module.context
    managers.clear()
    context.has_sigils = False
    try:
        preserved = _run_on_host(root, crossing.lifted, SsaHost(), managers, listeners, budget)
        return PreservedAnalyses.none() if crossing.finish(root) else preserved
    except BaseException:
        crossing.undo()
        raise
    finally:
        managers.clear()  # The results are about a lifted module that nobody has any more.
        context.host, context.module, context.has_sigils = bridge.view(), module, True


def _run_on_host(
    root: Pass,
    module: Any,
    host: Host,
    managers: AnalysisManagers,
    listeners: Iterable[Listener],
    budget: Budget | None,
) -> PreservedAnalyses:
    if is_xdsl_host(host):
        from looppm.pipeline.xdsl import fit_to_xdsl  # It needs an extra.

        root = fit_to_xdsl(root, module)
    root, left_out = bind(root, host)

    context = managers.module.context
    standing = context.listeners
    context.host, context.module, context.budget = host, module, budget
    context.listeners = [*standing, *checked_listeners(listeners)]
    try:
        return _run(root, module, managers, left_out)
    except BaseException as error:
        # A listener can stop a run between a pass's edits and the invalidation that follows.
        context.listeners = []
        managers.clear()
        error.add_note(f"in pipeline {_abridged(str(root))}")
        raise
    finally:
        context.listeners = standing


def _abridged(text: str, longest: int = 300) -> str:
    """A default pipeline, written out, would push the error off the screen."""
    return text if len(text) <= longest else f"{text[:longest]}..."


def as_pipeline(
    pipeline: Any, passes: Iterable[Any], analyses: Iterable[AnalysisLike[Any]]
) -> Pass:
    """Text, a pass or a manager, as a manager of the whole module."""
    if isinstance(pipeline, str):
        return parse_pipeline(pipeline, passes=passes, analyses=analyses)
    return ModulePassManager(nest_into(as_pass(pipeline), Level.MODULE))


def _run(
    root: Pass, module: Any, managers: AnalysisManagers, left_out: list[Pass]
) -> PreservedAnalyses:
    analyses = managers.module
    context = analyses.context
    if any(map(managers.function.cached_results, context.functions(module))):
        # Results fetched before the run must hear about module passes too.
        analyses.inner(module)
    context.emit(events.RunStarted(analyses, module, root))
    for pass_ in left_out:
        reason = lack(context.host, *pass_.needs)
        context.emit(events.Remark(analyses, module, pass_, module, reason, is_declined=True))
    preserved = root.run(module, analyses)
    context.emit(events.RunFinished(analyses, module, root, preserved))
    return preserved


def host_of(module: Any, host: Any) -> Any:
    """`host` or, if that is None, the host or bridge that looppm has for `module`."""
    if host is None and isinstance(module, str | list):
        raise HostError(
            f"the module comes after the passes, and cannot be a {type(module).__name__}; "
            "read a file with looppm.llvm.read, or text with looppm.llvm.parse"
        )
    return _default_for(module) if host is None else host


def _default_for(module: Any) -> Any:
    if isinstance(module, Mapping) and isinstance(module.get("functions"), list):
        from looppm.bridges.bril import BrilBridge

        return BrilBridge()
    return default_host(module)


def require_host(host: Any, module: Any) -> None:
    """Refuse a host on which no pipeline can run."""
    if isinstance(host, type):
        raise HostError(f"host= takes an object, not its class; write host={host.__name__}()")
    if isinstance(host, Bridge):
        return
    require_methods(host, "every pipeline", Host)
    first, second = host.functions(module), host.functions(module)
    for name, function in first.items() if hasattr(first, "items") else ():
        if second.get(name) is not function:
            raise HostError(
                f"{type(host).__name__}.functions made a new object for {name!r} on its second "
                "call, but results are cached by identity. Return the same objects every time."
            )
